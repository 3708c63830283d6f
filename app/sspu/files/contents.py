"""What every file format shares: the encoding of its numbers, its contents, and the size limit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format
from sspu_golden.spec.wire import Stream

MAX_ELEMENTS = 1 << 28
BATCH = 1 << 16
"""Elements that are converted at a time, so that no temporary array is as long as a file."""


@dataclass(frozen=True)
class Encoding:
    """How a file's numbers stand for elements."""

    fmt: Format
    codes: bool = False
    """Text and .npy hold codes (for floats, bit patterns) instead of real values."""
    container: int | None = None
    decimal: str | None = None
    """The decimal mark of text, if the user named it."""
    capture: bool = False
    """Hardware wrote the file, so it may hold X, and a fault in it is a finding."""
    radix: int | None = None
    """The base of the codes in text, if the user named it."""
    column: str | None = None
    """The name, or the number from 1, of the one column to take from a table that has it."""

    @property
    def stream(self) -> Stream:
        return Stream((self.fmt,), container=self.container)


@dataclass(frozen=True)
class Entries:
    """A matrix as the positions and values of the elements that a file gives."""

    shape: tuple[int, int]
    rows: Array
    columns: Array
    values: Array

    def sparse(self) -> object:
        from scipy.sparse import coo_array  # Slow to import, and seldom needed.

        return coo_array((self.values, (self.rows, self.columns)), self.shape)

    def dense(self) -> Array:
        matrix = np.zeros(self.shape, self.values.dtype)
        matrix[self.rows, self.columns] = self.values
        return matrix


@dataclass
class Contents:
    """A file's elements, and what the user should be told about the reading."""

    elements: Any
    """An array of the format, or `Entries`."""
    notes: list[str] = field(default_factory=list)
    in_lines: bool = False
    """The shape is only that of the text: one row, or one column, may just be a list."""
    names: list[str] = field(default_factory=list)
    """A table's column names, as far as they are known."""
    is_column: bool = False
    """The elements are those of the column that was asked for."""
    unknown: Array | None = None
    """The elements of a capture that hold X or Z."""
    outside: Array | None = None
    """The elements of a capture that lie beyond the format's range."""
    excess: Array | None = None
    """For a capture of real values, how far in LSB each lies above its element."""
    reals: Array | None = None
    """The values as given, if the file holds real values."""
    faults: list[str] = field(default_factory=list)
    """What else is wrong with a capture. Each fails it."""


def batches(elements: Array, fmt: Format, width: int = 1) -> Iterator[Array]:
    """The elements in C order and in the format's own type, in whole rows of `width`."""
    flat, step = elements.reshape(-1), width * max(1, BATCH // width)
    for start in range(0, flat.size, step):
        yield flat[start : start + step].astype(fmt.dtype, copy=False)


def require_within_limit(count: int, what: str = "holds") -> None:
    if count > MAX_ELEMENTS:
        raise InputError(f"{what} more than the limit of {MAX_ELEMENTS:,} elements; split it")


def quoted(text: str) -> str:
    """An excerpt of a file, short enough for a one-line message."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
