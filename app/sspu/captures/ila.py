"""The CSV that Vivado's Integrated Logic Analyzer exports: a row a cycle, and a column a probe."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from ..files import ILA_MARK, source
from ..files.contents import BATCH, quoted
from ..files.numerals import TEXT
from .recording import Recording, Signal
from .samples import Samples

_OWN_COLUMNS = ("sample in buffer", "sample in window", "trigger", "gap")
_BASES = {"HEX": 16, "BINARY": 2, "OCTAL": 8, "UNSIGNED": 10, "SIGNED": 10}
_RANGE = re.compile(r"(.+?) *\[(\d{1,4})(?::(\d{1,4}))?\]")


def _signal(heading: str, column: int) -> Signal:
    found = _RANGE.fullmatch(heading)
    if not found:
        return Signal(heading, 1, column)
    low, high = sorted((int(found[2]), int(found[3] or found[2])))
    return Signal(found[1], high - low + 1, column, low)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """From the names down. A spreadsheet may have saved the export again, under a title."""
    lines = source.numbered_lines(source.blocks(path))
    top, names = next(line for line in lines if re.search(ILA_MARK, line[1], re.IGNORECASE))
    below = (line for _, line in lines if not line.startswith("```"))
    separator = next((mark for mark in ";\t" if mark in names), ",")
    reader = csv.reader(itertools.chain([names], below), delimiter=separator)
    try:
        yield from ((top - 1 + reader.line_num, row) for row in reader if "".join(row).strip())
    except csv.Error as error:
        raise InputError(f"line {top - 1 + reader.line_num}: {error}") from error


class IlaExport(Recording):
    """A recording read from an ILA export.

    `radix` is the base of the buses in an export that has no radix row.
    """

    needs_clock = False

    def __init__(self, path: Path, radix: int | None = None) -> None:
        super().__init__()
        self._radix, rows = radix, _rows(path)
        headings = [heading.strip() for heading in next(rows)[1]]
        self.signals = [
            _signal(heading, column)
            for column, heading in enumerate(headings)
            if heading.lower() not in _OWN_COLUMNS
        ]
        self._radixes: list[str] = []
        lines = [np.empty(0, int)]
        tables: list[Array] = [np.empty((0, len(headings)), TEXT)]
        while batch := list(itertools.islice(rows, BATCH)):
            for number, row in batch:
                if len(row) != len(headings):
                    raise InputError(
                        f"line {number} has {len(row)} values where there are {len(headings)} names"
                    )
            if len(tables) == 1 and "UNSIGNED" in ",".join(batch[0][1]).upper():
                self._radixes = [word.strip().upper() for word in batch.pop(0)[1]]
            lines.append(np.array([number for number, _ in batch], int))
            tables.append(np.array([row for _, row in batch], TEXT).reshape(-1, len(headings)))
        self._lines, self._cells = np.concatenate(lines), np.strings.strip(np.concatenate(tables))
        self._drop_gaps([heading.lower() for heading in headings])

    def _drop_gaps(self, headings: list[str]) -> None:
        """Leave out the rows that hold no data, and mark those that follow cycles not captured."""

        def rows_with(heading: str, word: str) -> Array:
            return (self._cells[:, np.array(headings) == heading] == word).any(axis=1)

        starts, gaps = rows_with("sample in window", "0"), rows_with("gap", "1")
        if (windows := np.count_nonzero(starts)) > 1:
            self.notes.append(f"has {windows} windows; beats between them were not captured")
        if gaps.any():
            self.notes.append(f"has {np.count_nonzero(gaps)} rows with no data, marked as GAP")
        self._after_a_break = (starts | np.roll(gaps, 1))[~gaps]
        self._lines, self._cells = self._lines[~gaps], self._cells[~gaps]

    def _base(self, signal: Signal, column: int) -> int:
        if self._radixes:
            if self._radixes[column] not in _BASES:
                radix = quoted(self._radixes[column])
                raise InputError(f"{signal.name} has the radix {radix}; export it as HEX")
            return _BASES[self._radixes[column]]
        if signal.width == 1 or self._radix:
            return self._radix or 2
        lengths = set(np.unique(np.strings.str_len(self._cells[:, column])).tolist())
        if lengths <= {-(-signal.width // 4)}:
            self.notes.append(f"has no radix row, so {signal.name} is read as hex; see --radix")
            return 16
        raise InputError(f"has no radix row for {signal.name}; give --radix hex, bin or dec")

    def sample(self, signal: Signal) -> Samples:
        assert isinstance(signal.key, int)
        base, width = self._base(signal, signal.key), signal.width
        words, places = np.unique(self._cells[:, signal.key], return_inverse=True)
        values: list[int | str] = []
        for index, word in enumerate(words.tolist()):
            if re.fullmatch("[xzu]+", word, re.IGNORECASE):
                values.append("x" * width)
            elif (value := _integer(word, base, width)) is not None:
                values.append(value)
            else:
                line = self._lines[np.argmax(places == index)]
                raise InputError(
                    f"line {line}: {quoted(word)} is no value of the {width}-bit {signal.name} "
                    f"in base {base}"
                )
        return Samples.of(width, values)[places]

    def when(self, cycle: int) -> str:
        return f"on line {self._lines[cycle]}"

    def follows_on(self, cycles: Array) -> Array:
        return np.asarray(~self._after_a_break[cycles])


def _integer(word: str, base: int, width: int) -> int | None:
    try:
        value = int(word, base)
    except ValueError:
        return None
    lowest = -(1 << (width - 1)) if base == 10 else 0
    return value % (1 << width) if lowest <= value < 1 << width else None
