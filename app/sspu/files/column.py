"""One named column of a text table. The other columns may hold anything."""

import csv
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import source
from .contents import quoted, require_within_limit
from .dialect import Dialect, Line
from .numerals import TEXT

_SEARCHED_LINES = 2000


@dataclass(frozen=True)
class ColumnHeader:
    """The line that names the columns, and the place of the one that is wanted."""

    number: int
    dialect: Dialect
    width: int
    place: int

    def read(self, lines: Iterable[Line]) -> tuple[Array, Array]:
        """The column's words below the header, and the number of each one's line."""
        words, numbers = [], []
        for number, line in lines:
            if number <= self.number or not line.strip(" ,;\t"):
                continue
            cells = _cells(self.dialect, number, line)
            # Empty cells at the end of a row leave only their separators, and spaces leave none.
            marks = line.count(self.dialect.separator) if self.dialect.separator else 0
            if len(cells) > self.width or max(len(cells), marks + 1) < self.width:
                raise InputError(
                    f"line {number}: {quoted(line.strip())} has {len(cells)} values where "
                    f"line {self.number} has {self.width} names"
                )
            if cells:
                words.append(cells[self.place] if self.place < len(cells) else "")
                numbers.append(number)
                require_within_limit(len(words))
        return np.array(words, TEXT).reshape(-1, 1), np.array(numbers)


def _cells(dialect: Dialect, number: int, line: str) -> list[str]:
    try:
        return [cell.strip() for cell in dialect.split(line)]
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from error


def find_header(path: Path, name: str) -> ColumnHeader | None:
    """numpy.savetxt writes the names as a comment, so comments are searched too."""
    found = None
    for number, line in itertools.islice(
        source.numbered_lines(source.blocks(path)), _SEARCHED_LINES
    ):
        bare = line.lstrip("#%/ ")
        dialect = Dialect(next((mark for mark in ";|\t," if mark in bare), None))
        names = _cells(dialect, number, bare) if name in bare else []
        if names.count(name) > 1:
            raise InputError(f"line {number}: two columns are called {quoted(name)}")
        if name in names:
            found = ColumnHeader(number, dialect, len(names), names.index(name))
        if found and bare and bare == line.lstrip():
            break
    return found
