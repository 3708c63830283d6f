"""The command-line options for data files and for judging and drawing results."""

from pathlib import Path

import click

from sspu.checking.operands import Reading, parse_shape
from sspu.files.radix import RADIXES
from sspu_verif.compare.grading import require_bound

from .groups import option_group

FILES_HELP = """\
Give an INPUT file for each operand. Text (.csv, .tsv, .txt), .npy and Matrix Market (.mtx) files
hold real values, which round to nearest even and saturate. Packed .bin and $readmemh .hex files
hold codes.
"""
_MARKS = {"point": ".", "comma": ","}


def _reading(
    codes: bool, shape: str | None, decimal: str | None, radix: str | None, column: tuple[str, ...]
) -> Reading:
    sizes = None if shape is None else parse_shape(shape)
    return Reading(codes, sizes, _MARKS.get(decimal or ""), RADIXES.get(radix or ""), column)


within_option = click.option(
    "--within",
    metavar="LSB",
    type=float,
    callback=lambda context, option, value: None if value is None else require_bound(value),
    help="Pass results less than this far from the true function, whatever the model says.",
)
plot_option = click.option(
    "--plot", metavar="FILE", type=Path, help="Draw the results and their error: .png, .svg, .pdf."
)
inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=Path)
reading_options = option_group(
    "reading",
    _reading,
    click.option(
        "--codes",
        is_flag=True,
        help="Text and .npy files hold integer codes, or the bit patterns of floats.",
    ),
    click.option("--shape", metavar="SIZES", help="Reshape a flat file, as in 12,32 or -1,197."),
    click.option(
        "--decimal",
        type=click.Choice(list(_MARKS)),
        help="The decimal mark, for a text file where it is ambiguous.",
    ),
    click.option(
        "--radix",
        type=click.Choice(list(RADIXES)),
        help="The base of the words in a text file. Those in hex or bin are codes.",
    ),
    click.option(
        "--column",
        metavar="NAME",
        multiple=True,
        help="Take this column of a table, by name or from 1. Repeat it to give each file its own.",
    ),
)
