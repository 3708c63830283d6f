"""The search for the formats with the least error, from real inputs to real results.

Each trial rounds the inputs, applies the true function and rounds the results, so it needs no plan.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.ranges import span

from .ends import End, Range, extent, holds
from .sample import Sample, Truth

Formats = tuple[Fixed, ...]
"""One for each operand, and then the result's."""

_KNEE = 10
"""Past so many times the results' RMS, an error counts in proportion and not by its square."""
_OCTAVES = 14  # How far in from the data's extremes a range may end.
_MOVES = (range(-_OCTAVES, 2), range(-2, 2), np.arange(-3, 4) / 4)
"""For each round, the octaves by which to try moving an end outwards."""
_FINE_MOVES, _ROUGH_BITS = tuple(np.arange(-4, 5) / parts for parts in (16, 16, 64)), 10
"""In narrow formats the error depends on just where the codes fall, so a finer scan pays."""


def _rounded(fmt: Fixed, values: Array) -> Array:
    step = float(fmt.step)
    nearest = np.clip(np.rint(values / step) * step, *span(fmt))
    return np.where(np.isneginf(values), values, nearest) if fmt.masked else nearest


class Search:
    """Tries formats on a sample. A tie goes to those with no scale, whose cores are smallest."""

    def __init__(self, function: Truth, sample: Sample, ends: Sequence[End]) -> None:
        self._function, self._sample, self._ends = function, sample, ends
        self._scales = ends[-1].scales
        self._extents = [extent(values) for values in sample.ends]
        self._weights = np.isfinite(sample.results) * sample.weights[:, None]
        self._truth = np.where(self._weights > 0, sample.results, 0)
        self._knee = _KNEE * math.sqrt(np.average(self._truth**2, weights=self._weights))
        self._results = lru_cache(maxsize=2)(self._unrounded_results)
        self._error = lru_cache(maxsize=None)(self._loss)

    def _unrounded_results(self, inputs: Formats) -> Array:
        results = self._function(*map(_rounded, inputs, self._sample.operands))
        return np.nan_to_num(results)

    def _loss(self, formats: Formats) -> float:
        results = _rounded(formats[-1], self._results(formats[:-1]))
        errors = np.abs(results - self._truth)
        squared = np.minimum(errors, self._knee)
        return float(np.sum(self._weights * squared * (2 * errors - squared)))

    def _best(self, trials: Iterable[Formats]) -> Formats:
        return min(dict.fromkeys(trials), key=self._error)

    def _moved(self, formats: Formats, indices: Sequence[int], side: int, by: float) -> Formats:
        """With the low (0) or high (1) ends of some formats moved out by so many octaves."""
        moved = list(formats)
        for index in indices:
            ends = list(span(formats[index]))
            for end in (side,) if self._scales == "any" else (0, 1):
                ends[end] *= 2.0**by
            moved[index] = self._ends[index].spanning(*ends)
        return tuple(moved)

    def _aligned(self, formats: Formats, low: float | None = None) -> Formats:
        """With the first input's step in the result too, where a slope of 1 rounds only once."""
        if self._ends[-1].given:
            return formats
        low = self._extents[-1][0] if low is None else low
        return (*formats[:-1], self._ends[-1].with_step(low, float(formats[0].step)))

    def _descend(self, formats: Formats, *, aligned: bool = False) -> Formats:
        free = [i for i, end in enumerate(self._ends[: -1 if aligned else None]) if not end.given]
        sides = (0, 1) if self._scales == "any" else (1,)
        # An input clipped alone gains little while the result can still hold the outliers.
        groups = [([i], side) for i in free for side in sides]
        if len(free) > 1:
            groups.insert(0, (free, 1))
        is_rough = min(end.bits for end in self._ends) <= _ROUGH_BITS
        for moves in _MOVES + _FINE_MOVES * is_rough:
            for indices, side in groups:
                trials = [formats, *(self._moved(formats, indices, side, by) for by in moves)]
                formats = self._best(map(self._aligned, trials) if aligned else trials)
        return formats

    def _best_binary(self, formats: Formats) -> Formats:
        for index, end in enumerate(self._ends):
            if not end.given:
                before, after = formats[:index], formats[index + 1 :]
                trials = end.binary(*self._extents[index], _OCTAVES)
                formats = self._best((*before, fmt, *after) for fmt in trials)
        return formats

    def least_error(self) -> Formats:
        """Moves the ends of the ranges in turn, for as long as the error falls."""
        pairs = zip(self._ends, self._extents, strict=True)
        whole = tuple(end.spanning(*extent) for end, extent in pairs)
        binary = self._best_binary(whole)
        if self._scales == "pow2":
            return self._best_binary(binary)
        aligned = self._descend(whole, aligned=True)
        return self._best((binary, self._descend(whole), self._descend(aligned)))

    def holding(self, ranges: Sequence[Range]) -> Formats:
        """The best of the formats that hold all of these ranges."""
        pairs = list(zip(self._ends, ranges, strict=True))
        whole = tuple(end.holding(*wanted) for end, wanted in pairs)
        if self._scales == "pow2":
            return whole
        binary = tuple(end.given or end.finest_binary(*wanted) for end, wanted in pairs)
        aligned = self._aligned(whole, ranges[-1][0] - float(whole[0].step) * bool(ranges[-1][0]))
        # Where results pile up at a limit, as tanh's do, a code should stand right on it.
        result, limits = pairs[-1]
        on_limits = [
            (*whole[:-1], end.spanning(*limits))
            for end in (result, replace(result, scales="symmetric"))
        ]

        def serves(formats: Formats) -> bool:
            ends = zip(formats, pairs, strict=True)
            return all(end.given or holds(fmt, *wanted) for fmt, (end, wanted) in ends)

        return self._best((*filter(serves, (binary, aligned, *on_limits)), whole))
