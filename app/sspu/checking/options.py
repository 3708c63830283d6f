"""The command-line options that say how data files are meant."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from .operands import Reading, parse_shape

F = TypeVar("F", bound=Callable[..., Any])

FILES_HELP = """\
Give an INPUT file for each operand. Text (.csv, .tsv, .txt), .npy and Matrix Market (.mtx) files
hold real values, which round to nearest even and saturate. Packed .bin and $readmemh .hex files
hold codes.
"""
_MARKS = {"point": ".", "comma": ","}
_OPTIONS = (
    click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=Path),
    click.option(
        "--codes",
        is_flag=True,
        help="Text and .npy files hold integer codes, or the bit patterns of floats.",
    ),
    click.option("--shape", metavar="SIZES", help="Give rows to a flat file: 12,32 or -1,197."),
    click.option(
        "--decimal",
        type=click.Choice(list(_MARKS)),
        help="The decimal mark, for a text file that leaves it in doubt.",
    ),
)


def data_options(function: F) -> F:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def chosen_reading(codes: bool, shape: str | None, decimal: str | None) -> Reading:
    return Reading(codes, None if shape is None else parse_shape(shape), _MARKS.get(decimal or ""))


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn_explicit(note, UserWarning, __file__, 0)
