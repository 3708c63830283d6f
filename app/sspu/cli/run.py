"""sspu run"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.spec import Elementwise
from sspu_verif.compare.chunks import exchange_in_chunks
from sspu_verif.dut.limits import InputLimits
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.compiled.disturbance import disturb

from ..checking.comparison import Comparison
from ..checking.operands import Inputs, Reading, read_inputs
from ..checking.report import Report
from ..checking.results import OutputFiles
from ..files.contents import Contents
from .common.core_command import JobCommand
from .common.data import FILES_HELP, inputs_argument, reading_options, within_option
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress, warn_of
from .common.selection import Selection, compiler_option, name_option


def _admitted(selection: Selection, given: Inputs, limits: InputLimits) -> Inputs:
    spec = selection.spec.for_jobs()
    inside = limits.inside(spec, given.job)
    if inside.all():
        return given
    if not inside.any():
        raise InputError(f"no input is left to send, as {limits.text}")
    job = spec.job_from_files(
        [array[inside] for array in given.job.operands], **selection.arguments
    )
    reals = given.reals and tuple(array[inside] for array in given.reals)
    left_out = (
        f"{np.count_nonzero(~inside)} {'inputs' if isinstance(spec, Elementwise) else 'rows'}"
    )
    return Inputs(job, [*given.notes, f"{left_out} are not sent, and have no result"], reals)


def _simulate(
    selection: Selection, given: Inputs, sim: str | None, within: float | None
) -> tuple[Report, str]:
    spec, design, job = selection.spec.for_jobs(), selection.design, given.job
    with progress(f"compiling {design.name}") as update:
        simulator = Simulator(design, sim)
        simulator.on_progress = lambda cycle: update(description=f"cycle {cycle:,}")
        run = simulator.run(exchange_in_chunks(spec, job))
        comparison = Comparison.of(spec, job, Contents(run.output))
        try:
            if design.own_verilog is not None:
                disturb(simulator, design, job, run.output, within)
        except HardwareError as fault:
            comparison = replace(comparison, faults=(f"handshake fault: {fault}",))
    return Report(job, comparison, run.cycles, within, given.reals), simulator.backend


@click.command(cls=JobCommand, epilog=FILES_HELP)
@inputs_argument
@reading_options
@click.option("-o", "--output", metavar="FILE", type=Path, help="Write the result, if it passes.")
@click.option("--plot", metavar="FILE", type=Path, help="Draw it, and its error: .png, .svg, .pdf.")
@within_option
@compiler_option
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
    as_json: bool,
) -> bool:
    """Run data through compiled RTL, and check the result.

    It must equal the model's bit for bit, and keep the accuracy promise; or else be `--within`.
    """
    spec, limits = selection.spec.for_jobs(), selection.limits
    results = OutputFiles(output, plot, [*inputs, *selection.files])
    given = read_inputs(spec, inputs, reading, selection.arguments)
    given = _admitted(selection, given, limits) if limits else given
    warn_of(given.notes)

    try:
        report, sim = _simulate(selection, given, sim, within)
    except HardwareError as error:
        if as_json:
            fields = {"core": spec.kind, "options": spec.options, "passed": False}
            print_json("run", {**fields, "failure": str(error), "warnings": given.notes})
        raise
    written = results.save(report, reading)

    if as_json:
        extra = {"sim": sim, "warnings": given.notes, "files": list(map(str, written))}
        print_json("run", report.fields() | extra | ({"limits": limits.text} if limits else {}))
    else:
        verdict, *details = report.lines()
        verdict += f"; {limits.text}" if limits else ""
        click.echo("\n".join([verdict, *details, *results.lines(written)]))
    return report.passed
