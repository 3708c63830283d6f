"""A banded matrix in LAPACK's storage, and the parts of it that tiles use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import FP32, Array

MAX_STORED_WORDS = 1 << 28


@dataclass(frozen=True)
class BandMatrix:
    """An m × n matrix with A(i, j) in `columns[j, ku + i - j]`.

    A diagonal is named by its offset i - j, from -ku to kl. A strip that lies wholly to one side
    of the main diagonal has a negative `kl` or `ku`.
    """

    m: int
    n: int
    kl: int
    ku: int
    columns: Array

    @property
    def width(self) -> int:
        return self.kl + self.ku + 1

    @property
    def offsets(self) -> range:
        """The diagonals that have an entry, from the top one down."""
        return range(max(-self.ku, 1 - self.n), min(self.kl, self.m - 1) + 1)

    def columns_of(self, offsets: range) -> range:
        """The columns in which some of these diagonals have an entry."""
        return range(max(0, -offsets[-1]), min(self.n, self.m - offsets[0]))

    def rows_of(self, offsets: range, columns: range) -> range:
        return range(max(0, columns[0] + offsets[0]), min(self.m, columns[-1] + offsets[-1] + 1))

    def diagonals(self, *, upward: bool) -> Iterator[tuple[slice, slice, Array]]:
        """Each diagonal's rows, columns and entries."""
        for offset in reversed(self.offsets) if upward else self.offsets:
            first, end = max(0, -offset), min(self.n, self.m - offset)
            entries = self.columns[first:end, self.ku + offset]
            yield slice(first + offset, end + offset), slice(first, end), entries

    def tile(self, offsets: range, rows: range, columns: range) -> "BandMatrix":
        """These diagonals of a submatrix, as a view."""
        top, moved = self.ku + offsets[0], rows[0] - columns[0]
        stored = self.columns[columns.start : columns.stop, top : top + len(offsets)]
        return BandMatrix(len(rows), len(columns), offsets[-1] - moved, moved - offsets[0], stored)


def empty_band(m: int, n: int) -> BandMatrix:
    """A matrix with no entries: its one diagonal passes just below or just right of it."""
    offset = m if m <= n else -n
    return BandMatrix(m, n, offset, -offset, np.zeros((n, 1), np.float32))


def find_band(matrix: Any) -> BandMatrix:
    """The narrowest band that holds a dense or COO matrix's nonzero entries.

    A -0 keeps its sign inside the band but does not widen it: a negated matrix is full of them.
    """
    if matrix.ndim != 2:
        raise InputError(f"a must be a matrix, not an array of shape {matrix.shape}")
    m, n = map(int, matrix.shape)
    if isinstance(matrix, np.ndarray):
        matrix = FP32.check("a", matrix)
        rows, columns = np.nonzero(FP32.to_bits(matrix))
        values = matrix[rows, columns]
    else:
        summed = matrix.tocoo(copy=True)
        summed.sum_duplicates()
        rows, columns, values = summed.row, summed.col, FP32.check("a", summed.data)
    offsets = rows.astype(np.int64) - columns
    nonzero = offsets[FP32.to_bits(values) << 1 != 0]
    kl, ku = int(nonzero.max(initial=0)), -int(nonzero.min(initial=0))
    if n * (kl + ku + 1) > MAX_STORED_WORDS:
        raise InputError(
            f"a has {kl} diagonals below the main one and {ku} above, so its band would fill "
            f"{n * (kl + ku + 1):,} words; the limit for a file is {MAX_STORED_WORDS:,}"
        )
    stored = np.zeros((n, kl + ku + 1), np.float32)
    inside = (-ku <= offsets) & (offsets <= kl)
    stored[columns[inside], ku + offsets[inside]] = values[inside]
    return BandMatrix(m, n, kl, ku, stored)
