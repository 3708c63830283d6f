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
from ..files.folder import fill
from .common.calibrating import headroom_option, scales_option
from .common.core_command import CoreCommand
from .common.data import reading_options
from .common.output import force_option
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
@headroom_option
@scales_option
@click.option("-o", "--output", metavar="DIR", type=Path, help="Also generate the core there.")
@force_option
@reading_options
@name_option
@json_option
def command(
    selection: Selection,
    data: tuple[Path, ...],
    bits: int,
    headroom: float | None,
    scales: str,
    output: Path | None,
    force: bool,
    reading: Reading,
    as_json: bool,
) -> None:
    """Choose the formats that suit your data.

    Give a DATA file of real values for each operand. From 12 bits up, each range is twice what
    the data need. Below that, rare outliers are clipped where that lowers the error. A format that
    you give is kept.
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
            scales=scales,
        )
        seen, unseen = found.errors(), found.unseen_errors()
        clipped, core = found.clipped_shares(), found.core
        texts = bundle(core._design) if output else {}
    sources = [*data, *selection.option_files]
    written = fill(output, texts, force=force, sources=sources) if output else []
    formats = {name: fmt.text for name, fmt in core._spec.ends.items()}
    if as_json:
        fields = {"core": core.kind, "options": core.options, "formats": formats}
        measured = {
            "clipped": clipped,
            "rms_error": (unseen or seen).rms,
            "worst_error": (unseen or seen).worst,
            "held_back": unseen.count if unseen else 0,
            "seen": {"rms_error": seen.rms, "worst_error": seen.worst},
        }
        print_json("calibrate", {**fields, **measured, "files": list(map(str, written))})
        return
    click.echo(shlex.join(core._spec.flags))
    for name, text in formats.items():
        click.echo(f"  {name}: {text}, which clips {clipped[name]:.3%} of the values")
    click.echo("  end-to-end error of the model:")
    if unseen:
        held = f"on {unseen.count:,} values held back from the choice"
        click.echo(f"    {held}: RMS {unseen.rms:.4g}, worst {unseen.worst:.4g}")
    click.echo(f"    on the data that chose: RMS {seen.rms:.4g}, worst {seen.worst:.4g}")
    if not unseen:
        click.echo("    there was too little data to hold any back, and other data may fare worse")
    for path in written:
        click.echo(f"  wrote {path}")
