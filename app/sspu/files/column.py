"""One column of a text table. The other columns may hold anything."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import source
from .contents import Encoding, quoted, require_within_limit
from .dialect import Dialect, Line, is_blank, is_heading, without_comments, without_simulator_lines
from .numerals import TEXT, is_number

_SEARCHED_LINES = 2000
_TOTAL = re.compile(r"(grand |sub[- ]?)?totals?( .*|:)?", re.IGNORECASE)
_STATISTIC = re.compile(r"(sum|mean|average|avg):?", re.IGNORECASE)
_SPACE_THEN_COMMA = re.compile(r"[^\s,] +[-+−]?\d+,\d")


@dataclass(frozen=True)
class ColumnHeader:
    """The last line above the rows, or 0, and the place of the column that is wanted."""

    number: int
    dialect: Dialect
    width: int
    place: int
    is_comment: bool = False

    @property
    def layout(self) -> tuple[Dialect, int]:
        return self.dialect, self.width

    def read(self, lines: Iterable[Line]) -> tuple[Array, Array]:
        """The column's words below the header, and the number of each one's line."""
        words, numbers = [], []
        last: tuple[int, list[str]] = 0, []
        for number, line in lines:
            if number <= self.number or not line.strip(" ,;\t"):
                continue
            cells = _cells(self.dialect, number, line)
            # Empty cells at the end of a row leave only their separators, and spaces leave none.
            marks = line.count(self.dialect.separator) if self.dialect.separator else 0
            if len(cells) > self.width or max(len(cells), marks + 1) < self.width:
                raise InputError(
                    f"line {number}: {quoted(line.strip())} has {len(cells)} values where "
                    f"the table has {self.width} columns"
                )
            if cells:
                last = number, cells
                if "total" in line.casefold():
                    self._require_no_summary(number, cells, _TOTAL)
                words.append(cells[self.place] if self.place < len(cells) else "")
                numbers.append(number)
                require_within_limit(len(words))
        # Higher up, "sum" is more likely to name a row of data.
        self._require_no_summary(*last, _STATISTIC)
        return np.array(words, TEXT).reshape(-1, 1), np.array(numbers)

    def _require_no_summary(self, number: int, cells: list[str], label: re.Pattern[str]) -> None:
        for place, cell in enumerate(cells):
            if place != self.place and label.fullmatch(cell):
                raise InputError(
                    f"line {number}: the row {quoted(cell)} may be data or a summary of it; "
                    "start the line with # to skip it, or change that word to read it"
                )


def _cells(dialect: Dialect, number: int, line: str) -> list[str]:
    try:
        return [cell.strip() for cell in dialect.split(line)]
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from error


def _dialect_of(line: str) -> Dialect:
    """A line with words in it shows its separator plainly, as one of bare numbers may not."""
    return Dialect(next((mark for mark in ";|\t," if mark in line), None))


def _first_lines(path: Path) -> Iterator[Line]:
    return itertools.islice(source.numbered_lines(source.blocks(path)), _SEARCHED_LINES)


def _places(names: list[str], name: str) -> list[int]:
    """Where this name stands; or if nowhere, where it does in another case."""
    exact = [place for place, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]


def _by_name(path: Path, name: str) -> ColumnHeader | None:
    """The last line above the data that has this name. numpy.savetxt writes it as a comment."""
    found = None
    for number, line in _first_lines(path):
        bare = line.lstrip("#%/ ")
        if found and bare == line.lstrip():
            cells = _cells(found.dialect, number, line)
            if len(cells) > found.place and is_number(cells[found.place]):
                break
        dialect = _dialect_of(bare)
        names = _cells(dialect, number, bare) if name.casefold() in bare.casefold() else []
        places = _places(names, name)
        if len(places) > 1:
            raise InputError(f"line {number}: two columns are called {quoted(name)}")
        # A heading that comes again, in the same layout, does not make titles of the rows above it.
        is_repeat = found and not found.is_comment and (dialect, len(names)) == found.layout
        if places and not is_repeat:
            found = ColumnHeader(number, dialect, len(names), places[0], bare != line.lstrip())
    return found


def _by_number(path: Path, place: int, encoding: Encoding) -> ColumnHeader | None:
    """For rows that start with a word, which only this column can tell from headings."""
    bare = (
        (n, without_comments(without_simulator_lines(line, []))) for n, line in _first_lines(path)
    )
    lines = [line for line in bare if not is_blank(line[1])]
    if place < 1 or not lines or not is_heading(lines[-1][1], encoding):
        return None
    dialect = _dialect_of(lines[-1][1])

    def cells_of(number: int, line: str) -> list[str]:
        cells = _cells(dialect, number, line)
        marks = line.count(dialect.separator) if dialect.separator and '"' not in line else 0
        return cells + [""] * (marks + 1 - len(cells))

    width, named_at = len(cells_of(*lines[-1])), 0
    for number, line in lines:
        cells = cells_of(number, line)
        if len(cells) != width or place >= width:
            continue
        if not named_at and is_heading(cells[place], encoding):
            named_at = number
        elif named_at or cells[place]:
            if not named_at and dialect.separator == "," and _SPACE_THEN_COMMA.search(line):
                raise InputError(
                    f"line {number}: {quoted(line.strip())} may be parted by spaces or by commas; "
                    "give --column the column's name"
                )
            return ColumnHeader(named_at or number - 1, dialect, width, place)
    return None


def find_header(path: Path, encoding: Encoding) -> ColumnHeader | None:
    """None if the table lacks the column, or if it is one of numbers that can be read whole."""
    column = encoding.column or ""
    if column.isdecimal():
        return _by_number(path, int(column[:19]) - 1, encoding)
    return _by_name(path, column) if column else None
