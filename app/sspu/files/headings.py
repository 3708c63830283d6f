"""What in a text table is not data: titles, column names and row numbers."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import radix
from .contents import Encoding, quoted
from .dialect import Dialect, Line, is_blank, is_heading

_SAMPLE_ROWS = 2000


def _counts_up(words: Sequence[str] | Array) -> bool:
    first = int(words[0]) if len(words) and words[0] in ("0", "1") else None
    return first is not None and all(word == str(n) for n, word in enumerate(words, first))


def is_numbered_header(rows: Sequence[Line], dialect: Dialect) -> bool:
    """Whether the first row is the ",0,1,2" that pandas writes above an indexed table."""
    first, second = (dialect.split(line) for _, line in [*rows[:2], (0, "")][:2])
    return first[:2] == ["", "0"] and _counts_up(first[1:]) and second[:1] == ["0"]


def data_columns(words: Array, names: Sequence[list[str]], notes: list[str]) -> Array:
    """The columns that are neither empty nor an index, which is a column with no name."""
    width = words.shape[1]
    keep = (words != "").any(axis=0) | (width == 1)
    if not keep[int(np.argmax(keep)) :].all():
        notes.append("skipped empty columns")
    full = [row for row in names if len(row) == width]
    if width > 1 and keep[0] and full:
        if not any(row[0].strip() for row in full) and np.strings.isdigit(words[:, 0]).all():
            keep[0] = False
            notes.append("skipped column 1, which has no name and holds row numbers")
        elif len(words) > 2 and _counts_up(words[:, 0]):
            raise InputError(
                "column 1 may be row numbers or data; take a column with --column, remove this "
                "one's name to skip it, or start the heading with # to read it"
            )
    decimals_below = len(words) > 1 and (np.strings.find(words[1], ".") >= 0).all()
    if width > 1 and not full and decimals_below and words[0, 0] == "0" and _counts_up(words[0]):
        raise InputError(
            "the first row may be column numbers or data; start it with # to skip it, or write "
            "its 0 as 0.0 to read it"
        )
    return np.flatnonzero(keep)


def split_top(lines: Iterator[Line], encoding: Encoding) -> tuple[list[Line], list[Line]]:
    """The headings, and the first rows after them."""
    filled = (line for line in lines if not is_blank(line[1]))
    headings: list[Line] = []
    for line in filled:
        if headings and line[1].strip() == '""':  # How a table of one column saves a blank row.
            continue
        if not is_heading(line[1], encoding):
            return headings, [line, *itertools.islice(filled, _SAMPLE_ROWS)]
        headings.append(line)
        if len(headings) > _SAMPLE_ROWS:
            break
    if headings and not (encoding.capture and len(headings) == 1):
        number, text = headings[0]
        hint = (
            "; for hexadecimal codes, give --radix hex" if radix.is_word(text.strip(), 16) else ""
        )
        raise InputError(f"line {number}: {quoted(text.strip())} is not a row of numbers{hint}")
    return headings, []


def require_no_words_as_headings(
    headings: Sequence[Line], rows: Sequence[Line], dialect: Dialect, encoding: Encoding
) -> None:
    """A name such as "face" is a hexadecimal word too. Only its length can tell which."""
    top = rows[:2] if encoding.radix == 16 and not headings else [*headings[-1:], *rows[:1]]
    if encoding.radix in (2, 10) or len(top) < 2:
        return
    first, second = ([cell.strip() for cell in dialect.split(line)] for _, line in top)
    alike = list(map(len, first)) == list(map(len, second))
    number, line = top[0]
    letters = all(len(cell) == 1 and cell.isalpha() for cell in first)
    padded = any(len(cell) > 1 and cell.startswith("0") for cell in second)
    if (
        encoding.radix
        and not headings
        and not alike
        and "".join(first).isalpha()
        and (letters or padded)
    ):
        raise InputError(
            f"line {number}: {quoted(line.strip())} may be a heading or a row; "
            "start a heading with #, or give --column"
        )
    full = all(radix.is_word(cell, 16) and 4 * len(cell) >= encoding.fmt.bits for cell in first)
    if not encoding.radix and alike and full and all(map(str.isalnum, second)) and encoding.codes:
        raise InputError(
            f"line {number}: {quoted(line.strip())} may be a heading or hexadecimal; "
            "give --radix hex or dec"
        )


def heading_notes(headings: Sequence[Line]) -> list[str]:
    if not headings:
        return []
    (first, _), (last, text) = headings[0], headings[-1]
    if first == last:
        return [f"skipped line {last} as a heading: {quoted(text.strip())}"]
    return [f"skipped lines {first} to {last} as headings, down to {quoted(text.strip())}"]
