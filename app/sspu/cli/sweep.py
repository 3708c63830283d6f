"""`sspu sweep`."""

import re
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from sspu_golden.errors import HardwareError, InputError
from sspu_verif.dut.faults import FAULTS
from sspu_verif.signoff.sweep import Sweep, Tally, run_sweep
from sspu_verif.signoff.workers import Workers

from ..checking.results import OutputFiles
from .common.core_command import CoreCommand
from .common.data import plot_option, within_option
from .common.groups import fresh_option, worker_options
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, compiler_option, name_option

_DRAWN = 1 << 16  # Inputs.


def _share(sweep: Sweep, shard: str) -> range:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard must be I/N with I from 1 to N, such as 2/8, not {shard!r}")
    if int(found[2]) > len(sweep.shards):
        raise InputError(f"--shard {shard}: this sweep splits at most {len(sweep.shards)} ways")
    return sweep.shards[int(found[1]) - 1 :: int(found[2])]


def _details(tally: Tally) -> list[str]:
    faults = [
        fault if fault.endswith(FAULTS["spare"]) else f"handshake fault: {fault}"
        for fault in tally.handshake
    ]
    if tally.grade:
        return [*tally.grade.lines(), *faults]
    examples = [example for example in tally.examples if example not in tally.handshake]
    if tally.worst_error:
        examples.append(f"worst at {tally.worst_at}")
    return examples + faults


@click.command(cls=CoreCommand)
@compiler_option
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
    design, plot_file = selection.design, OutputFiles(None, plot)
    sweep = Sweep(design, backend=sim, sample=sample, state=state, within=within)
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
    written = []
    if plot:
        with suppress(HardwareError):  # The verdict names the fault, and there is nothing to draw.
            written = plot_file.save_plot(sweep.spec, *sweep.sample(_DRAWN), within)
    if as_json:
        with suppress(HardwareError):
            sim = sweep.backend or sweep.simulator().backend
        fields = {
            "passed": tally.clean,
            "core": design.spec.kind,
            "options": design.spec.options,
            "verilog_sha256": design.sha256,
            "sim": sim,
            "exhaustive": tally.inputs - tally.not_sent == 1 << sweep.bits,
            "shards": len(shards),
            "shards_resumed": resumed,
        }
        fields |= msgspec.to_builtins(tally) | {"grade": tally.grade and tally.grade.fields()}
        print_json("sweep", fields | ({"limits": sweep.limits.text} if sweep.limits else {}))
        return tally.clean
    click.echo(f"{'PASS' if tally.clean else 'FAIL'} {title}: {sweep.describe(tally)}")
    lines = [*_details(tally), f"Verilog SHA-256: {design.sha256}"]
    lines += map(str.strip, plot_file.lines(written))
    if resumed:
        lines.append(f"{resumed} of {len(shards)} shards were on record; --fresh runs them again")
    for line in lines:
        click.echo(f"  {line}")
    return tally.clean
