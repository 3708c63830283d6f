"""The ways to cut the input into segments that polynomials of some degree can follow."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from sspu_golden.formats import Array

from .pieces import MAX_DEGREE, Pieces

ZONE_COUNTS = (1, 2, 4, 8, 16)
MAX_ZONES = 256
_EVERY_SEGMENT = 1 << 13
"""While there are no more segments of a size than this, all are tried."""
_SOME_SEGMENTS, _MOST_SEGMENTS = 1 << 9, 1 << 15
_WASTES = (1.3, 2.5)
"""The most rows that a zone may spend for each that it needs, to keep its segments equal."""


class Segments(Protocol):
    input_bits: int

    def level(self, bits: int, places: Array) -> list[Pieces]:
        """The segments of `2**bits` inputs with these numbers, at each degree from 0 up."""


class Segmentation(NamedTuple):
    """The zones and segment sizes of an input range, in the form that a `Polynomial` stores."""

    zones: tuple[int, ...]
    spans: tuple[int, ...] = ()


def _to_halve(errors: Array, finest: float, *, every: bool) -> Array:
    """The segments that fail at the lowest degree that is still worth following."""
    failing = errors > finest
    if every and failing[0].any():
        return np.ones(failing.shape[1], bool)
    for degree, flags in enumerate(failing):
        if 2 * flags.sum() <= (_SOME_SEGMENTS if degree < MAX_DEGREE else _MOST_SEGMENTS):
            return np.asarray(flags)
    return np.asarray(errors[-1] > 16 * finest)


class Tree:
    """The whole input as one segment, its halves, their halves and so on, as far as any need."""

    def __init__(self, segments: Segments, error: float, curves: int = 1) -> None:
        """`error` is the most that any cut will allow. Each of the `curves` gets its own zones."""
        self.input_bits, self._curves = segments.input_bits, curves
        places: Array = np.zeros(1, np.int64)
        coarser: Array = np.full((MAX_DEGREE + 1, 1), np.inf)
        levels, numbers, best_coarser = [], [], []
        for depth, bits in enumerate(range(self.input_bits, -1, -1)):
            levels.append(segments.level(bits, places))
            numbers.append(places + (1 << depth))
            best_coarser.append(coarser)
            errors = np.array([pieces.error for pieces in levels[-1]])
            halve = _to_halve(errors, error / 32, every=2 << depth <= _EVERY_SEGMENT)
            if not 0 < 2 * halve.sum() <= _MOST_SEGMENTS:
                break
            places = (2 * places[halve, None] + [0, 1]).reshape(-1)
            coarser = np.minimum(coarser, errors)[:, halve].repeat(2, axis=1)

        # A segment's number is its place, under a leading one that gives its size.
        self._numbers = np.concatenate(numbers)
        self._pieces = [Pieces.join(parts) for parts in zip(*levels, strict=True)]
        sizes = self._pieces[0].bits
        first = (self._numbers << sizes) - (1 << self.input_bits)
        order = np.argsort(first, kind="stable")
        self._first, self._bits = first[order], sizes[order]
        self._errors = [pieces.error[order] for pieces in self._pieces]
        self._best_coarser = np.concatenate(best_coarser, axis=1)[:, order]

    def _rows(self, first: int, span: int, bits: int) -> range | None:
        """Where the segments of one zone are kept, if all of them are."""
        number, count = (first + (1 << self.input_bits)) >> bits, 1 << (span - bits)
        start, stop = self._numbers.searchsorted([number, number + count]).tolist()
        return range(start, stop) if stop - start == count else None

    def _all_rows(self, cut: Segmentation) -> list[range | None]:
        equal = self.input_bits - (len(cut.zones).bit_length() - 1)
        found, first = [], 0
        for bits, span in zip(cut.zones, cut.spans or [equal] * len(cut.zones), strict=True):
            found.append(self._rows(first, span, bits))
            first += 1 << span
        return found

    def pieces(self, cut: Segmentation, degree: int) -> Pieces:
        rows = [np.arange(kept.start, kept.stop) for kept in self._all_rows(cut) if kept]
        return self._pieces[degree][np.concatenate(rows)]

    def _equal_zones(self, first: Array, bits: Array) -> Iterator[Segmentation]:
        for count in sorted({1, *(count * self._curves for count in ZONE_COUNTS)}):
            if (span := self.input_bits - (count.bit_length() - 1)) >= 0:
                starts = first.searchsorted(np.arange(count) << span, "right") - 1
                zones = np.minimum(np.minimum.reduceat(bits, starts), span).tolist()
                # The longest segments may save fewer rows than their own size costs.
                for longest in sorted(set(zones))[-2:]:
                    cut = Segmentation(tuple(min(size, longest) for size in zones))
                    if (count == 1 or len(set(cut.zones)) > 1) and all(self._all_rows(cut)):
                        yield cut

    def _unequal_zones(self, first: Array, bits: Array, waste: float) -> Segmentation | None:
        zones: list[tuple[int, int]] = []
        waiting = [(0, self.input_bits, 0, len(first))]
        while waiting and len(zones) < MAX_ZONES:
            start, span, low, high = waiting.pop()
            finest = int(bits[low:high].min())
            if 1 << (span - finest) <= waste * (high - low) + 4 and self._rows(start, span, finest):
                zones.append((finest, span))
            else:
                middle = start + (1 << (span - 1))
                split = int(first.searchsorted(middle))
                waiting += [(middle, span - 1, split, high), (start, span - 1, low, split)]
        return None if waiting or len(zones) == 1 else Segmentation(*zip(*zones, strict=True))

    def cuts(self, degree: int, error: float) -> Iterator[Segmentation]:
        """Cuts with the longest segments that approximate within `error`."""
        longest = (self._errors[degree] <= error) & (self._best_coarser[degree] > error)
        first, bits = self._first[longest], self._bits[longest]
        if (1 << bits).sum() != 1 << self.input_bits:
            return
        fewest = np.inf
        for cut in self._equal_zones(first, bits):
            fewest = sum(1 << (self.input_bits - size) for size in cut.zones) / len(cut.zones)
            yield cut
        if fewest > 2 * len(first):
            yield from filter(None, (self._unequal_zones(first, bits, waste) for waste in _WASTES))
