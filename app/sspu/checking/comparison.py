"""Where an output differs from the model's, and whether it has merely slipped."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sspu_golden.formats import Array, Float, Format
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.compare.chunks import model_in_chunks
from sspu_verif.compare.grading import rank

from ..files.contents import Contents

LONGEST_SHIFT = 64
_WINDOW = 1 << 14
_BLOCK = 1 << 18


def distance(fmt: Format, one: Array, other: Array) -> Array:
    """How many codes apart two elements are. A NaN is infinitely far from any number."""
    if isinstance(fmt, Float):
        with np.errstate(invalid="ignore"):
            nans = np.isnan(one), np.isnan(other)
        apart = np.abs(rank(fmt, one) - rank(fmt, other)).astype(np.float64)
        return np.where(nans[0] & nans[1], 0, np.where(nans[0] | nans[1], np.inf, apart))
    high, low = np.maximum(one, other), np.minimum(one, other)
    return (high.astype(np.uint64) - low.astype(np.uint64)).astype(np.float64)


@dataclass(frozen=True)
class Shift:
    """From the element `start` on, the output is `by` elements late; or early, if negative."""

    start: int
    by: int


@dataclass(frozen=True)
class Comparison:
    """An output beside the model's.

    `actual` is flat and may have any length. The other arrays describe its elements.

    `unknown`, `outside`, `excess` and `faults` are those of `Contents`.
    """

    spec: StreamSpec
    expected: Array
    actual: Array
    unknown: Array
    outside: Array
    excess: Array
    tolerance: float = 0
    faults: tuple[str, ...] = ()

    @classmethod
    def of(cls, spec: StreamSpec, job: Job, actual: Contents, tolerance: float = 0) -> "Comparison":
        flat = actual.elements.reshape(-1)
        unknown, outside, excess = (
            np.broadcast_to(False, flat.size) if array is None else array.reshape(-1)
            for array in (actual.unknown, actual.outside, actual.excess)
        )
        expected, faults = model_in_chunks(spec, job), tuple(actual.faults)
        return cls(spec, expected, flat, unknown, outside, excess, tolerance, faults)

    @property
    def overlap(self) -> int:
        return min(self.expected.size, self.actual.size)

    def _distance(self, expected: Array, theirs: slice) -> Array:
        actual = self.actual[theirs]
        apart = distance(self.spec.result, expected, actual)
        with np.errstate(invalid="ignore"):
            return np.abs(np.where(actual < expected, -apart, apart) + self.excess[theirs])

    def _wrong(self, expected_from: int, actual_from: int, most: int) -> Array:
        count = min(most, self.expected.size - expected_from, self.actual.size - actual_from)
        theirs = slice(actual_from, actual_from + max(count, 0))
        actual = self.actual[theirs]
        expected = self.expected.reshape(-1)[expected_from : expected_from + actual.size]
        if self.tolerance:
            differs = self._distance(expected, theirs) > self.tolerance
        else:
            differs = self.spec.differs(expected, actual) | (self.excess[theirs] != 0)
        return np.asarray(differs | self.unknown[theirs] | self.outside[theirs])

    @cached_property
    def mismatches(self) -> Array:
        """Flat indices, among the elements that both have."""
        starts = range(0, max(self.overlap, 1), _BLOCK)
        return np.concatenate([at + np.flatnonzero(self._wrong(at, at, _BLOCK)) for at in starts])

    @cached_property
    def is_complete(self) -> bool:
        """Whether every element that is due has a value, and there are no others."""
        lost = self.unknown.any() or self.outside.any()
        return self.actual.size == self.expected.size and not lost

    @property
    def agrees(self) -> bool:
        return self.is_complete and not self.mismatches.size and not self.faults

    def largest_distance(self) -> float:
        usable = ~(self.unknown | self.outside)[: self.overlap]
        apart = self._distance(self.expected.reshape(-1)[: self.overlap], slice(self.overlap))
        return float(apart[usable].max(initial=0))

    def shift(self) -> Shift | None:
        """The smallest slip that explains nearly all the mismatches after the first."""
        if not self.mismatches.size:
            return None
        start = int(self.mismatches[0])
        in_place = self._wrong(start, start, _WINDOW)
        best, fewest = None, _WINDOW
        for size in range(1, LONGEST_SHIFT + 1):
            # One wrong element in a run of equal ones is no slip, so those jumped do not count.
            explained = np.count_nonzero(in_place[size:])
            for by in (size, -size):
                shifted = self._wrong(start + max(-by, 0), start + max(by, 0), _WINDOW)
                left = int(np.count_nonzero(shifted))
                if shifted.size >= 3 and explained >= 10 * left + 2 and left < fewest:
                    best, fewest = Shift(start, by), left
        return best
