"""`sspu calibrate`."""

import shlex
from pathlib import Path

import click

from sspu_golden.errors import InputError
from sspu_golden.formats import FP32, Array

from .. import files
from ..calibration import calibration
from ..checking.operands import Reading, require_column, reshaped
from ..deliverables import bundle
from ..files.contents import Entries
from ..files.saving import save_together
from .common.core_command import CoreCommand
from .common.data import reading_options
from .common.reporting import json_option, print_json, progress, warn_of
from .common.selection import Selection, name_option


def _real_values(path: Path, reading: Reading) -> Array:
    encoding = reading.of(FP32)
    found = files.read(path, encoding)
    require_column(encoding.column, [(path, found)])
    if found.reals is None or isinstance(found.elements, Entries):
        raise InputError(f"{path}: calibrate needs real values, in a .npy or text file")
    warn_of(found.notes)
    values = found.reals.reshape(found.elements.shape)
    if reading.shape:
        return reshaped(path, values, reading.shape)
    return values.reshape(-1) if found.in_lines and 1 in values.shape else values


@click.command(cls=CoreCommand)
@click.argument("data", metavar="DATA...", nargs=-1, required=True, type=Path)
@click.option("--bits", type=int, required=True, help="The width of each format to choose.")
@click.option(
    "--headroom",
    type=float,
    default=1,
    help="Make each range this many times as wide, for data yet to come. 1.5 suits 16 bits.",
)
@click.option("-o", "--output", metavar="DIR", type=Path, help="Also generate the core there.")
@reading_options
@name_option
@json_option
def command(
    selection: Selection,
    data: tuple[Path, ...],
    bits: int,
    headroom: float,
    output: Path | None,
    reading: Reading,
    as_json: bool,
) -> None:
    """Choose the formats that give the least error on your data.

    Give a DATA file of real values for each operand. The error is taken from real inputs to real
    results, so rare outliers are clipped where that wins. A format that you give is kept.
    """
    arrays = [_real_values(path, reading) for path in data]
    with progress("trying formats"):
        options = {**selection.chosen_options, "name": selection.name}
        found = calibration(
            selection.core,
            arrays[0] if len(arrays) == 1 else arrays,
            bits,
            options,
            headroom=headroom,
        )
        (rms, worst), clipped, core = found.errors(), found.clipped_shares(), found.core
        written = {output / n: text for n, text in bundle(core._design).items()} if output else {}
    save_together(written)
    formats = {name: fmt.text for name, fmt in core._spec.ends.items()}
    if as_json:
        fields = {"core": core.kind, "options": core.options, "formats": formats}
        errors = {"clipped": clipped, "rms_error": rms, "worst_error": worst}
        print_json("calibrate", {**fields, **errors, "files": list(map(str, written))})
        return
    click.echo(shlex.join(core._spec.flags))
    for name, text in formats.items():
        click.echo(f"  {name}: {text}, which clips {clipped[name]:.3%} of the values")
    click.echo(f"  end-to-end error of the model: RMS {rms:.4g}, worst {worst:.4g}")
    for path in written:
        click.echo(f"  wrote {path}")
