"""`sspu synth`."""

from dataclasses import asdict
from typing import Any

import click

from sspu_golden.spec import RegisterMapped
from sspu_hdl.design import Design
from sspu_verif.synthesis import FAMILIES, Synthesis, synthesize

from ..checking.accuracy import Accuracy, accuracies
from .common.core_command import CoreCommand
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, name_option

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


def _fields(result: Synthesis, accuracy: Accuracy | None) -> dict[str, Any]:
    return {**asdict(result), "mhz": result.mhz} | ({"error": asdict(accuracy)} if accuracy else {})


def _column(result: Synthesis, accuracy: Accuracy | None) -> dict[str, str]:
    column = {}
    for name, lsb in (("worst", accuracy.worst), ("mean", accuracy.mean)) if accuracy else ():
        column[f"{name} error"] = "unbounded" if lsb is None else f"{lsb:.3f} LSB"
    column |= {_LABELS[figure]: str(count) for figure, count in result.area.items()}
    if result.mhz:
        column["clock"] = f"{result.mhz:.1f} MHz"
    return column | ({"fits the part": "no"} if result.overfull else {})


def _print_beside(name: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    width = max(len(name), 14) + 2
    click.echo(f"  {'':15}{name:{width}}SSPU's core")
    for label in theirs | ours:
        click.echo(f"  {label:15}{theirs.get(label, '-'):{width}}{ours.get(label, '-')}")


def _extent(selection: Selection, accuracy: Accuracy | None) -> str:
    if accuracy is None:
        return "the error is not measured, as this core's inputs are too many to enumerate"
    count = f"{'all' if accuracy.exhaustive else 'a sample of'} {accuracy.inputs:,} inputs"
    limits = f"; {selection.limits.text}" if selection.limits else ""
    return f"both errors come from simulating {count}{limits}"


@click.command(cls=CoreCommand)
@click.option("--family", type=click.Choice(list(FAMILIES)), help="By default, the core's target.")
@click.option(
    "--seeds",
    type=click.IntRange(1),
    help="Placer seeds to take the median of (default 3, and 1 for the device).",
)
@click.option("--area-only", is_flag=True, help="Skip place and route.")
@hardware_options
@name_option
@json_option
def command(
    selection: Selection, family: str | None, seeds: int | None, area_only: bool, as_json: bool
) -> bool:
    """Measure area, and the clock where an open placer exists (ecp5 and ice40).

    The core is measured with its handshake, inside one register on every port. The exit status
    is 1 if it does not fit the part. With --rtl, it compares your module's error, area and clock
    with those of SSPU's equivalent core.
    """
    design = selection.design
    family = family or design.spec.target
    count = 0 if area_only else seeds or (1 if isinstance(design.spec, RegisterMapped) else 3)
    ours, errors = None, None
    with progress("synthesis") as update:
        result = synthesize(design, family, range(1, count + 1), lambda s: update(description=s))
        if design.own_verilog is not None:
            core = Design(design.spec)
            ours = synthesize(core, family, range(1, count + 1), lambda s: update(description=s))
            errors = accuracies(design, core)
    their_error, our_error = errors or (None, None)
    if as_json:
        fields = {"core": design.spec.kind, "options": design.spec.options}
        fields |= _fields(result, their_error)
        print_json("synth", fields | ({"ours": _fields(ours, our_error)} if ours else {}))
        return not result.overfull
    click.echo(f"{' '.join(design.spec.flags)} on {FAMILIES[family].part}")
    if ours:
        _print_beside(design.name, _column(result, their_error), _column(ours, our_error))
        click.echo(f"  {_extent(selection, their_error)}\n{design.name} in full:")
    _print(result)
    return not result.overfull
