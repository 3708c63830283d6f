"""A weighted sample of the data's rows, which stands for all of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array

Truth = Callable[..., Array]
"""The true results of real operands, each a matrix of rows."""

_ELEMENTS = 1 << 15
_LEAST_ROWS = 128
_OUTLIER_SHARE = 16  # One row in so many goes to each kind of extreme.
_MOST_SORTED = 1 << 22
_BLOCK = 1 << 18


@dataclass(frozen=True)
class Sample:
    """Some rows of each operand and of the true results, with their places in the data.

    Each row stands for `weights` rows of the data.
    """

    operands: tuple[Array, ...]
    results: Array
    rows: Array
    weights: Array

    @property
    def ends(self) -> tuple[Array, ...]:
        return *self.operands, self.results

    def only(self, kept: Array) -> "Sample":
        operands = tuple(matrix[kept] for matrix in self.operands)
        return Sample(operands, self.results[kept], self.rows[kept], self.weights[kept])


def blocks(rows: range, length: int) -> Iterator[slice]:
    """These rows, few enough at a time that no temporary array is large."""
    step = max(_BLOCK // length, 1)
    return (slice(start, min(start + step, rows.stop)) for start in rows[::step])


def _highest(matrix: Array) -> Array:
    if matrix.shape[1] == 1:  # Much quicker than a reduction.
        return np.where(np.isfinite(matrix[:, 0]), matrix[:, 0], -np.inf)
    return np.asarray(matrix.max(axis=1, where=np.isfinite(matrix), initial=-np.inf))


def _ranks(matrix: Array) -> Iterator[Array]:
    """Each way in which a row can be extreme."""
    yield _highest(matrix)
    yield _highest(-matrix)
    if matrix.shape[1] > 1:
        # A softmax can lose its low inputs, but not in a row that has only such.
        yield -_highest(matrix)


def _top(rank: Array, count: int) -> Array:
    count = min(count, rank.size)
    return np.argpartition(rank, -count)[-count:]


def _extreme_rows(matrices: Sequence[Array], truth: Truth, each: int) -> Array:
    rows, length = matrices[0].shape
    leaders: dict[int, list[tuple[Array, Array]]] = {}
    for block in blocks(range(rows), length):
        operands = [matrix[block] for matrix in matrices]
        ranks = (rank for matrix in (*operands, truth(*operands)) for rank in _ranks(matrix))
        for way, rank in enumerate(ranks):
            top = _top(rank, each)
            leaders.setdefault(way, []).append((rank[top], top + block.start))
    extremes = []
    for found in leaders.values():
        rank, places = map(np.concatenate, zip(*found, strict=True))
        extremes.append(places[_top(rank, each)])
    return np.unique(np.concatenate(extremes))


def _spread(matrix: Array, extreme: Array, count: int) -> Array:
    """So many of the other rows, evenly spaced in the order of their peaks."""
    rows = len(matrix)
    pool = np.ones(rows, bool)
    if rows > _MOST_SORTED:
        pool = np.random.default_rng(0).integers(256, size=rows, dtype=np.uint8) < 32
    pool[extreme] = False
    others = np.flatnonzero(pool)
    order = np.argsort(matrix.max(axis=1)[others] if matrix.shape[1] > 1 else matrix[others, 0])
    return np.asarray(others[order[((np.arange(count) + 0.5) * others.size / count).astype(int)]])


def sample_of(matrices: Sequence[Array], truth: Truth) -> Sample:
    """The rows with extreme inputs or results, as themselves, and an even spread of the others."""
    rows, length = matrices[0].shape
    most = max(_ELEMENTS // length, _LEAST_ROWS)
    if rows <= most:
        kept, weights = np.arange(rows), np.ones(rows)
    else:
        extreme = _extreme_rows(matrices, truth, most // _OUTLIER_SHARE)
        drawn = _spread(matrices[0], extreme, most - extreme.size)
        kept = np.sort(np.r_[extreme, drawn])
        weights = np.where(np.isin(kept, extreme), 1, (rows - extreme.size) / drawn.size)
    operands = tuple(matrix[kept].astype(np.float64) for matrix in matrices)
    return Sample(operands, truth(*operands), kept, weights)
