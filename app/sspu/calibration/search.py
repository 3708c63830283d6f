"""The search for the formats with the least error, from real inputs to real results.

Each trial rounds the inputs, applies the true function and rounds the results, so it needs no plan.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.ranges import format_spanning

_ELEMENTS = 1 << 15
_LEAST_ROWS = 128
_OUTLIER_SHARE = 16  # One row in so many goes to each kind of extreme.


@dataclass(frozen=True)
class Sample:
    """Each operand as a matrix of rows, and how many rows of the data each row stands for."""

    operands: tuple[Array, ...]
    weights: Array


def _highest(matrix: Array) -> Array:
    return np.asarray(matrix.max(axis=1, where=np.isfinite(matrix), initial=-np.inf))


def sample_of(matrices: Sequence[Array], results: Array) -> Sample:
    """The rows with extreme inputs or results, as themselves, and an even spread of the others."""
    rows, length = results.shape
    most = max(_ELEMENTS // length, _LEAST_ROWS)
    weights = np.ones(rows)
    if rows > most:
        each, extreme = most // _OUTLIER_SHARE, np.zeros(rows, bool)
        for matrix in (*matrices, results):
            peaks = _highest(matrix)
            # A softmax can lose its low inputs, but not in a row that has only such.
            for rank in (peaks, -peaks, _highest(-matrix))[: 2 + (length > 1)]:
                extreme[np.argpartition(rank, -each)[-each:]] = True
        others = np.flatnonzero(~extreme)
        count = most - int(extreme.sum())
        ordered = others[np.argsort(matrices[0].max(axis=1)[others])]
        drawn = ordered[((np.arange(count) + 0.5) * others.size / count).astype(int)]
        weights = extreme.astype(np.float64)
        weights[drawn] = others.size / drawn.size
    kept = np.flatnonzero(weights)
    return Sample(tuple(matrix[kept].astype(np.float64) for matrix in matrices), weights[kept])


Formats = tuple[Fixed, ...]
"""One for each operand, and then the result's."""

_KNEE = 10
"""Past so many times the results' RMS, an error counts in proportion and not by its square."""
_OCTAVES = 14  # How far in from the data's extremes a range may end.
_MOVES = (range(-_OCTAVES, 2), range(-2, 2), np.arange(-3, 4) / 4)
"""For each round, the octaves by which to try moving an end outwards."""
_FINE_MOVES, _ROUGH_BITS = tuple(np.arange(-4, 5) / parts for parts in (16, 16, 64)), 10
"""In narrow formats the error depends on just where the codes fall, so a finer scan pays."""


@dataclass(frozen=True)
class End:
    """An operand or the result. `given` is the format that the user has fixed, if any."""

    bits: int
    given: Fixed | None = None
    masked: bool = False


def extent(values: Array) -> tuple[float, float]:
    """The range of the finite values, and of zero."""
    finite = values[np.isfinite(values)]
    return float(finite.min(initial=0)), float(finite.max(initial=0))


def span(fmt: Fixed) -> tuple[float, float]:
    low, high = fmt.values([fmt.min + fmt.masked, fmt.max]).tolist()
    return low, high


def _rounded(fmt: Fixed, values: Array) -> Array:
    step = float(fmt.step)
    nearest = np.clip(np.rint(values / step) * step, *span(fmt))
    return np.where(np.isneginf(values), values, nearest) if fmt.masked else nearest


class Search:
    """Moves the ends of the ranges in turn, for as long as the error falls."""

    def __init__(self, function: Callable[..., Array], sample: Sample, ends: Sequence[End]) -> None:
        self._function, self._sample, self._ends = function, sample, ends
        truth = function(*sample.operands)
        self._extents = [extent(values) for values in (*sample.operands, truth)]
        self._weights = np.isfinite(truth) * sample.weights[:, None]
        self._truth = np.where(self._weights > 0, truth, 0)
        self._knee = _KNEE * math.sqrt(np.average(self._truth**2, weights=self._weights))
        self._results = lru_cache(maxsize=2)(self._unrounded_results)

    def _unrounded_results(self, inputs: Formats) -> Array:
        results = self._function(*map(_rounded, inputs, self._sample.operands))
        return np.nan_to_num(results)

    def _error(self, formats: Formats) -> float:
        results = _rounded(formats[-1], self._results(formats[:-1]))
        errors = np.abs(results - self._truth)
        squared = np.minimum(errors, self._knee)
        return float(np.sum(self._weights * squared * (2 * errors - squared)))

    def _spanning(self, index: int, low: float, high: float) -> Fixed:
        end = self._ends[index]
        return end.given or format_spanning(low, high, end.bits, masked=end.masked)

    def _binary(self, index: int) -> Iterator[Fixed]:
        """The formats with no scale, from the one that holds everything inwards."""
        end, (low, high) = self._ends[index], self._extents[index]
        widest = end.bits - 2 - math.frexp(max(-low, high))[1]
        for fraction in range(widest, widest + _OCTAVES):
            for signed in (True, False) if low == 0 else (True,):
                yield Fixed(end.bits, min(max(fraction, -32), 64), signed, end.masked)

    def _moved(self, formats: Formats, indices: Sequence[int], side: int, by: float) -> Formats:
        """With the low (0) or high (1) ends of some formats moved out by so many octaves."""
        moved = list(formats)
        for index in indices:
            low, high = span(formats[index])
            ends = (low, high * 2.0**by) if side else (low * 2.0**by, high)
            moved[index] = self._spanning(index, *ends)
        return tuple(moved)

    def _aligned(self, formats: Formats) -> Formats:
        """With the first input's step in the result too, where a slope of 1 rounds only once."""
        if self._ends[-1].given:
            return formats
        low, steps = self._extents[-1][0], (1 << self._ends[-1].bits) - 1
        step = float(formats[0].step)
        result = format_spanning(low, low + step * steps, self._ends[-1].bits, scale=step)
        return (*formats[:-1], result)

    def _descend(self, formats: Formats, *, aligned: bool = False) -> Formats:
        free = [i for i, end in enumerate(self._ends[: -1 if aligned else None]) if not end.given]
        # An input clipped alone gains little while the result can still hold the outliers.
        groups = [([i], side) for i in free for side in (0, 1)]
        if len(free) > 1:
            groups.insert(0, (free, 1))
        is_rough = min(end.bits for end in self._ends) <= _ROUGH_BITS
        for moves in _MOVES + _FINE_MOVES * is_rough:
            for indices, side in groups:
                trials = [formats, *(self._moved(formats, indices, side, by) for by in moves)]
                formats = self._best(map(self._aligned, trials) if aligned else trials)
        return formats

    def _best(self, trials: Iterable[Formats]) -> Formats:
        return min(dict.fromkeys(trials), key=self._error)

    def run(self) -> Formats:
        whole = tuple(self._spanning(index, *ends) for index, ends in enumerate(self._extents))
        binary = whole
        for index, end in enumerate(self._ends):
            if not end.given:
                before, after = binary[:index], binary[index + 1 :]
                binary = self._best((*before, fmt, *after) for fmt in self._binary(index))
        # On a tie the first wins: formats with no scale make the smallest cores.
        aligned = self._descend(whole, aligned=True)
        return self._best((binary, self._descend(whole), self._descend(aligned)))


def widened(fmt: Fixed, factor: float) -> Fixed:
    """A format of the same width that reaches `factor` times as far from zero."""
    if factor == 1:
        return fmt
    low, high = span(fmt)
    return format_spanning(low * factor, high * factor, fmt.bits, masked=fmt.masked)
