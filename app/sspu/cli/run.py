"""sspu run"""

from functools import partial
from pathlib import Path

import click
import numpy as np

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.spec import Elementwise
from sspu_verif.dut.limits import InputLimits, only_inside
from sspu_verif.sim.readings import explained, readings_of, scope

from ..checking.operands import Inputs, Reading, read_inputs
from ..checking.results import OutputFiles
from ..checking.rtl import RtlCheck
from .common.data import FILES_HELP, inputs_argument, reading_options, within_option
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress, warn_of
from .common.selection import Selection, compiler_option, member_option, name_option
from .common.verdicts import (
    CheckCommand,
    coverage_lines,
    point_to,
    rtl_reading_option,
    waves_option,
)


def _admitted(selection: Selection, given: Inputs, limits: InputLimits) -> Inputs:
    spec = selection.spec.for_jobs()
    inside = limits.inside(spec, given.job)
    if inside.all():
        return given
    if not inside.any():
        raise InputError(f"no input is left to send, as {limits.text}")
    job = only_inside(spec, given.job, inside)
    reals = given.reals and tuple(array[inside] for array in given.reals)
    left_out = (
        f"{np.count_nonzero(~inside)} {'inputs' if isinstance(spec, Elementwise) else 'rows'}"
    )
    return Inputs(job, [*given.notes, f"{left_out} are not sent, and have no result"], reals)


class _RunCommand(CheckCommand):
    takes_jobs = True


@click.command(cls=_RunCommand, epilog=FILES_HELP)
@inputs_argument
@member_option
@reading_options
@click.option("-o", "--output", metavar="FILE", type=Path, help="Write the result, if it passes.")
@click.option(
    "--plot", metavar="FILE", type=Path, help="Draw the result and its error: .png, .svg, .pdf."
)
@within_option
@compiler_option
@rtl_reading_option
@waves_option
@hardware_options
@name_option
@json_option
def command(
    selection: Selection,
    inputs: tuple[Path, ...],
    reading: Reading,
    output: Path | None,
    plot: Path | None,
    within: float | None,
    sim: str | None,
    only_reading: str | None,
    waves: bool,
    as_json: bool,
) -> bool:
    """Run data through compiled RTL, and check the result.

    It must equal the model's bit for bit and meet the core's error bound, unless you give --within.
    """
    selection, checked = selection.with_its_verilog(needs_tools=False)
    spec, limits = selection.spec.for_jobs(), selection.limits
    results = OutputFiles(output, plot, [*inputs, *selection.files])
    given = read_inputs(spec, inputs, reading, selection.arguments)
    given = _admitted(selection, given, limits) if limits else given
    warn_of(given.notes)

    design = selection.design
    with progress(f"compiling {design.name}") as update:
        readings = readings_of(design, only_reading, sim)
        check = RtlCheck(readings, given, within, lambda n: update(description=f"cycle {n:,}"))
        attempt, differences = check.run()
        report, failure = attempt.report, attempt.failure
        pointer = failure and point_to(failure, design.name, partial(check.record_waves, failure))
    written = results.save(report, reading) if report else []

    if as_json:
        fields = {"core": spec.kind, "options": spec.options, "passed": False}
        fields |= report.fields() if report else {"failure": failure and failure.cause}
        fields |= {"sim": attempt.sim, "warnings": given.notes, "files": list(map(str, written))}
        fields |= {"checked": checked, "readings": explained(readings), "differences": differences}
        fields["first_failure"] = pointer and pointer.fields()
        print_json("run", fields | ({"limits": limits.text} if limits else {}))
    else:
        verdict, *details = report.lines() if report else [f"FAIL {' '.join(spec.flags)}"]
        verdict = "; ".join([verdict, *([limits.text] if limits else []), *scope(readings)])
        notes = [*differences, *(pointer.lines() if pointer else ())]
        notes += coverage_lines(checked, readings)
        details += [f"  {note}" for note in notes]
        click.echo("\n".join([verdict, *details, *results.lines(written)]))
    if isinstance(attempt.outcome.output, HardwareError):
        raise attempt.outcome.output
    return failure is None
