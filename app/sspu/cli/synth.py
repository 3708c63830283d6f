"""`sspu synth`."""

from dataclasses import asdict

import click

from sspu_golden.spec import RegisterMapped
from sspu_verif.synthesis import FAMILIES, Synthesis, synthesize

from .common.core_command import CoreCommand
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection

_LABELS = {"cells": "logic cells", "registers": "registers", "dsp": "DSP", "bram": "block RAM"}


def _print(result: Synthesis) -> None:
    for figure, count in result.area.items():
        click.echo(f"  {_LABELS[figure]:13}{count}")
    click.echo(f"  {'netlist':13}{', '.join(f'{n} {c}' for c, n in result.breakdown.items())}")
    for cell, available in result.overfull.items():
        click.echo(f"  does not fit: the part has only {available} {cell}")
    if result.path:
        seeds = ", ".join(f"seed {seed}: {mhz}" for seed, mhz in result.mhz_by_seed.items())
        click.echo(f"  {'clock':13}{result.mhz:.1f} MHz ({seeds})")
        click.echo(
            f"  critical path: {result.path.logic_ns} ns of logic, "
            f"{result.path.routing_ns} ns of routing"
        )
        start, *between, end = result.path.signals
        for word, signals in (("from", [start]), ("through", between), ("to", [end])):
            for signal in signals:
                click.echo(f"    {word:8}{signal}")


@click.command(cls=CoreCommand)
@click.option("--family", type=click.Choice(list(FAMILIES)), help="By default, the core's target.")
@click.option(
    "--seeds",
    type=click.IntRange(1),
    help="Placer seeds to take the median of (default 3, and 1 for the device).",
)
@click.option("--area-only", is_flag=True, help="Skip place and route.")
@json_option
def command(
    selection: Selection, family: str | None, seeds: int | None, area_only: bool, as_json: bool
) -> bool:
    """Measure area, and the clock where an open placer exists (ecp5 and ice40).

    The core is measured with its handshake, inside one register on every port. The exit status
    is 1 if it does not fit the part.
    """
    design = selection.design
    family = family or design.spec.target
    count = 0 if area_only else seeds or (1 if isinstance(design.spec, RegisterMapped) else 3)
    with progress("synthesis") as update:
        result = synthesize(design, family, range(1, count + 1), lambda s: update(description=s))
    if as_json:
        identity = {"core": design.spec.kind, "options": design.spec.options}
        print_json("synth", {**identity, **asdict(result), "mhz": result.mhz})
    else:
        click.echo(f"{' '.join(design.spec.flags)} on {FAMILIES[family].part}")
        _print(result)
    return not result.overfull
