"""CSV, TSV and other text: rows of numbers, under any title and column names."""

import array
import csv
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from . import radix, source
from .column import find_header
from .contents import BATCH, Contents, Encoding, batches, quoted, require_within_limit
from .dialect import (
    Dialect,
    Line,
    find_dialect,
    is_blank,
    without_comments,
    without_narrow_spaces,
    without_simulator_lines,
)
from .elements import to_numbers
from .headings import (
    data_columns,
    heading_notes,
    is_numbered_header,
    require_no_words_as_headings,
    split_top,
)
from .numerals import TEXT, Cells

SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " "}


def _blocks(path: Path, simulator_lines: list[str] | None = None) -> Iterator[str]:
    for block in source.blocks(path):
        if simulator_lines is not None:
            block = without_simulator_lines(block, simulator_lines)
        yield without_narrow_spaces(without_comments(block))


def _noting_empty(lines: Iterable[Line], empty: list[Line]) -> Iterator[Line]:
    """Keep aside each line of bare separators: a blank row, or one whose values are all missing."""
    for line in lines:
        if line[1].endswith((",", ";", "\t")) and is_blank(line[1]):
            empty.append(line)
        yield line


def read_rows(lines: Iterable[Line], dialect: Dialect) -> tuple[Array, Array]:
    """The words of the lines that have any, as a 2-D array, and the number of each row's line."""
    done: list[Array] = []
    words: list[str] = []
    numbers, width, split = array.array("q"), 0, dialect.split
    for number, line in lines:
        if not line[-1:].isdigit() and is_blank(line):
            continue
        try:
            cells = split(line)
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from error
        width = width or len(cells)
        if len(cells) != width:
            raise InputError(
                f"line {number}: {quoted(line.strip())} has {len(cells)} "
                f"value{'s' * (len(cells) != 1)} where line {numbers[0]} has {width}"
            )
        numbers.append(number)
        words += cells
        if len(words) >= BATCH:
            require_within_limit(len(numbers) * width)
            done.append(np.array(words, TEXT))
            words = []
    cells_read = np.strings.strip(np.concatenate([*done, np.array(words, TEXT)]))
    return cells_read.reshape(len(numbers), width), np.asarray(numbers)


def read(path: Path, encoding: Encoding) -> Contents:
    skipped: list[str] = []
    lines = source.numbered_lines(_blocks(path, skipped if encoding.capture else None))
    if header := find_header(path, encoding):
        empty: list[Line] = []
        words, numbers = header.read(_noting_empty(lines, empty))
        cells = Cells(words, lambda index: f"line {numbers[index]}")
        found = _numbers(cells, encoding, header.dialect)
        found.is_column = True
        below = [at for at in _empty_rows(empty, header.dialect) if at > header.number]
        found.notes += _gap_notes(below, numbers, encoding)
        if header.width == 1:
            found.notes += _column_notes(path, numbers, header.number, encoding, is_named=True)
    else:
        found = _whole_table(path, lines, encoding)
    if skipped:
        more = f", and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        found.notes.append(f"skipped the simulator's own line {quoted(skipped[0])}{more}")
    return found


def _numbers(cells: Cells, encoding: Encoding, dialect: Dialect) -> Contents:
    radix.require_decimal(cells.words, encoding, cells.locate)
    found = cells.read(encoding, "," if dialect.separator == ";" else None)
    found.in_lines = True
    return found


def _empty_rows(empty: Iterable[Line], dialect: Dialect) -> list[int]:
    return [number for number, line in empty if (dialect.separator or "\t") in line]


def _blank_lines(path: Path, numbers: Array, top: int) -> list[int]:
    """In a table of one column, an empty cell is saved as a blank line."""
    if not numbers.size or numbers[-1] - top == numbers.size:
        return []
    below = itertools.islice(source.numbered_lines(source.blocks(path)), top, None)
    return [number for number, line in below if line.strip() in ("", '""')]


def _gap_notes(gaps: list[int], numbers: Array, encoding: Encoding) -> list[str]:
    """Lines with no values are refused among the rows at `numbers`, as the rest would move up.

    They do no harm after every row alike, nor in a capture, whose length is checked.
    """
    among = [at for at in gaps if numbers.size and numbers[0] < at < numbers[-1]]
    if among and not encoding.capture:
        after_each = np.bincount(np.searchsorted(numbers, among), minlength=numbers.size)[1:]
        is_alone = after_each.size == 1 and gaps[-1] < numbers[-1]
        if after_each.min() != after_each.max() or is_alone:
            first = numbers[np.argmax(after_each > after_each.min())]
            raise _missing(next(at for at in among if at > first))
    more = f", and {len(gaps) - 1} more like it" if len(gaps) > 1 else ""
    return [f"skipped line {number}, a row with no values{more}" for number in gaps[:1]]


def _missing(number: int) -> InputError:
    return InputError(
        f"line {number} is blank, and may be a missing value; fill it in, or remove the line"
    )


def _column_notes(
    path: Path, numbers: Array, top: int, encoding: Encoding, *, is_named: bool
) -> list[str]:
    """For a table of one column under line `top`. A title may stand apart, but a name does not."""
    blank = _blank_lines(path, numbers, top)
    above = [at for at in blank if at < numbers[-1]]
    if is_named and above and above[-1] < numbers[0] and not encoding.capture:
        raise _missing(blank[0])
    return _gap_notes(blank, numbers, encoding) if above else []


def _whole_table(path: Path, text: Iterable[Line], encoding: Encoding) -> Contents:
    empty: list[Line] = []
    lines = _noting_empty(text, empty)
    headings, first_rows = split_top(lines, encoding)
    if not first_rows:
        return Contents(np.empty(0, encoding.fmt.dtype))
    dialect = find_dialect(first_rows, headings, encoding)
    separators = dialect.separator or ""
    heading_words = sum(len(line.replace(separators or " ", " ").split()) for _, line in headings)
    source.require_few_words(path, _blocks(path), separators, less=heading_words)

    try:
        numbered = [first_rows.pop(0)] if is_numbered_header(first_rows, dialect) else []
        dialect.require_no_data(headings, len(dialect.split(first_rows[0][1])))
        require_no_words_as_headings(headings, first_rows, dialect, encoding)
        headings += numbered
        names = [dialect.split(line) for _, line in headings]
    except csv.Error as error:
        raise InputError(f"its first lines are no table: {error}") from error
    words, numbers = read_rows(itertools.chain(first_rows, lines), dialect)
    notes = heading_notes(headings) + _gap_notes(_empty_rows(empty, dialect), numbers, encoding)
    width = words.shape[1]
    if width == 1:
        top, heading = headings[-1] if headings else (0, "")
        notes += _column_notes(path, numbers, top, encoding, is_named=len(heading.split()) == 1)
    wanted = encoding.column or ""
    is_column = wanted.isdecimal() and len(wanted) < 19 and 1 <= int(wanted) <= width
    columns = np.array([int(wanted) - 1]) if is_column else data_columns(words, names, notes)

    def place(index: int) -> str:
        row, column = divmod(index, columns.size)
        return f"line {numbers[row]}" + (
            f", column {columns[column] + 1}" if words.shape[1] > 1 else ""
        )

    cells = Cells(words if columns.size == words.shape[1] else words[:, columns], place)
    found = _numbers(cells, encoding, dialect)
    found.notes, found.is_column = notes + found.notes, is_column
    found.names = [name.strip() for name in names[-1]] if names else []
    return found


def render(elements: Array, encoding: Encoding, separator: str) -> Iterator[bytes]:
    """A line for each row of the last axis, or for each element of a list."""
    width = elements.shape[-1] if elements.ndim > 1 else 1
    line = separator.join(["%r"] * width) + "\n"
    for batch in batches(elements, encoding.fmt, width):
        yield (line * (batch.size // width) % tuple(to_numbers(batch, encoding).tolist())).encode()
