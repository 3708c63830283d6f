"""`sspu sweep`."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import msgspec

from sspu_golden.errors import HardwareError, InputError
from sspu_verif.dut.design import VhdlDesign
from sspu_verif.dut.faults import FAULTS
from sspu_verif.signoff.sweep import MOST_BITS, SAMPLE_BITS, Sweep, Tally, run_sweep
from sspu_verif.signoff.sweep.inputs import sweepable_bits
from sspu_verif.signoff.workers import Workers
from sspu_verif.sim.compiled.simulator import UNKNOWN_RESULT
from sspu_verif.sim.readings import explained, readings_of

from ..checking.results import OutputFiles
from .common.data import plot_option, within_option
from .common.groups import fresh_option, worker_options
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, compiler_option, member_option, name_option
from .common.verdicts import (
    CheckCommand,
    coverage_lines,
    point_to,
    rtl_reading_option,
    waves_option,
)

_DRAWN = 1 << 16  # Inputs.
_NOT_OF_THE_HANDSHAKE = (FAULTS["spare"], UNKNOWN_RESULT, "the simulat")
_RESTATED = ("failure", "failed_shard", "differences", "others")


def _share(sweep: Sweep, shard: str) -> range:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard must be I/N with I from 1 to N, such as 2/8, not {shard!r}")
    if int(found[2]) > len(sweep.shards):
        raise InputError(f"--shard {shard}: this sweep splits at most {len(sweep.shards)} ways")
    return sweep.shards[int(found[1]) - 1 :: int(found[2])]


def _details(tally: Tally) -> list[str]:
    faults = [
        fault
        if any(words in fault for words in _NOT_OF_THE_HANDSHAKE)
        else f"handshake fault: {fault}"
        for fault in tally.handshake
    ]
    if tally.grade:
        return [*tally.grade.lines(), *faults]
    examples = [example for example in tally.examples if example not in tally.handshake]
    if tally.worst_error:
        examples.append(f"worst at {tally.worst_at}")
    return examples + faults


@click.command(cls=CheckCommand)
@member_option
@compiler_option
@rtl_reading_option
@waves_option
@click.option("--shard", default="1/1", metavar="I/N", help="Run only the Ith of N equal shares.")
@click.option("--sample", type=int, metavar="COUNT", help="Run this many inputs, evenly spread.")
@click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that records finished shards (default: in the cache).",
)
@fresh_option
@worker_options
@within_option
@plot_option
@hardware_options
@name_option
@json_option
def command(
    selection: Selection,
    sim: str | None,
    only_reading: str | None,
    waves: bool,
    shard: str,
    sample: int | None,
    state: Path | None,
    fresh: bool,
    workers: Workers,
    within: float | None,
    plot: Path | None,
    as_json: bool,
) -> bool:
    """Run every input through the Verilog, against the model and the true function.

    A sweep that is stopped carries on from its last finished shard.
    """
    selection, checked = selection.with_its_verilog()
    design, plot_file = selection.design, OutputFiles(None, plot, selection.files)
    sweepable_bits(design.spec, MOST_BITS if sample is None else SAMPLE_BITS)
    limits = selection.limits
    readings = readings_of(design, only_reading, sim)
    sweep = Sweep(design, readings=readings, sample=sample, state=state, within=within)
    shards = _share(sweep, shard)
    if fresh:
        sweep.forget(shards)
    title = " ".join(design.spec.flags)
    with progress(title, 1) as update:
        tally, resumed = run_sweep(
            sweep,
            shards,
            workers=workers,
            on_progress=lambda f: update(completed=f),
        )
    found, pointer, written = tally.decisive, None, []
    if found.failure:
        record = partial(sweep.record_waves, found.failure, found.failed_shard)
        alone = f"{found.failed_shard + 1}/{len(sweep.shards)}"
        pointer = point_to(found.failure, design.name, record, "--shard", alone, "--fresh")
    if plot:
        with suppress(HardwareError):  # The verdict names the fault, and there is nothing to draw.
            written = plot_file.save_plot(sweep.spec, *sweep.sample(_DRAWN), within)
    if as_json:
        with suppress(HardwareError):
            sim = readings[0].sim or sweep.simulator().backend
        fields = {
            "passed": tally.clean,
            "core": design.spec.kind,
            "options": design.spec.options,
            "verilog_sha256": design.sha256,
            "sim": sim,
            "exhaustive": tally.inputs - tally.not_sent == sweep.count,
            "shards": len(shards),
            "shards_resumed": resumed,
        }
        figures = msgspec.to_builtins(found) | {"grade": found.grade and found.grade.fields()}
        fields |= {name: value for name, value in figures.items() if name not in _RESTATED}
        others = {name: other.inputs - other.not_sent for name, other in tally.others.items()}
        fields |= {
            "checked": checked,
            "readings": explained(readings),
            "inputs_of_slower_readings": others,
            "differences": tally.differences,
            "first_failure": pointer and pointer.fields(),
        }
        print_json("sweep", fields | ({"limits": limits.text} if limits else {}))
        return tally.clean
    click.echo(f"{'PASS' if tally.clean else 'FAIL'} {title}: {sweep.describe(tally)}")
    lines = [*_details(found), *tally.differences, *(pointer.lines() if pointer else ())]
    language = "VHDL" if isinstance(design, VhdlDesign) else "Verilog"
    lines += [*coverage_lines(checked, readings), f"{language} SHA-256: {design.sha256}"]
    lines += map(str.strip, plot_file.lines(written))
    if resumed:
        lines.append(f"{resumed} of {len(shards)} shards were done earlier; --fresh reruns them")
    for line in lines:
        click.echo(f"  {line}")
    return tally.clean
