"""`sspu board`."""

import shlex
from pathlib import Path
from typing import Any

import click

from sspu_hdl.design import Design
from sspu_verif.cores.device.board import BOARDS, build_bitstream, sources

from ..files.authorship import sealed
from ..files.folder import fill, require_fillable
from .common.core_command import device_options
from .common.output import force_option
from .common.reporting import json_option, print_json, progress


@click.command()
@click.argument("board_name", metavar="|".join(BOARDS), type=click.Choice(list(BOARDS)))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder to fill.",
)
@force_option
@click.option("--seed", type=click.IntRange(1, 1 << 30), default=1, help="The placer's seed.")
@json_option
@device_options
def command(
    board_name: str, output: Path, force: bool, seed: int, as_json: bool, options: dict[str, Any]
) -> None:
    """Write a bitstream of the device behind a board's serial port.

    Its manifest, Verilog and pin constraints go with it. The device's options override the board's
    defaults. The exit status is 1, and nothing is written, if it does not fit or misses timing.
    """
    board = BOARDS[board_name]
    design = Design(board.device(**options), board.module)
    stem, toolchain = Path(design.name), board.toolchain
    bits, manifest = stem.with_suffix(toolchain.bitstream_suffix), stem.with_suffix(".json")
    pins = stem.with_suffix(toolchain.constraints_suffix)
    with progress(board.name) as update:

        def begin(step: str) -> None:
            # These take minutes, so a log shows them too.
            click.echo(f"{board.name}: {step}", err=True)
            update(description=step)

        begin("generating Verilog")
        verilog = sources(board, design)
        texts: dict[Path, str | bytes] = {manifest: design.manifest()}
        for name, text in verilog.items():
            # The manifest has the hash of the device's own Verilog.
            texts[Path(name)] = text if text == design.verilog else sealed(name, text)
        texts[pins] = sealed(pins, board.constraints)
        require_fillable(output, texts | {bits: b""}, force=force)  # Before the minutes of work.
        bitstream = build_bitstream(board, design, verilog, seed, begin)

    files = fill(output, {bits: bitstream.data} | texts, force=force)
    load = shlex.join([*board.loader, str(output / bits)])
    if as_json:
        usage = {name: {"used": n, "available": of} for name, (n, of) in bitstream.usage.items()}
        facts = {"board": board.name, "options": design.spec.options, "usage": usage}
        clocks = {"mhz": round(bitstream.mhz, 1), "oscillator_mhz": board.hertz / 1e6}
        print_json("board", {**facts, **clocks, "files": list(map(str, files)), "load": load})
        return
    click.echo(f"{board.name}: {design.spec.summary}")
    for resource, (used, available) in bitstream.usage.items():
        click.echo(f"  {resource:13}{used:,} of {available:,}")
    click.echo(f"  {'clock':13}meets {board.hertz / 1e6:g} MHz, and reaches {bitstream.mhz:.1f}")
    for path in files:
        click.echo(f"  wrote {path}")
    click.echo(f"Load it with:\n  {load}")
    click.echo(
        f"Then check it with:\n  sspu selftest PORT --core {shlex.quote(str(output / manifest))}"
    )
