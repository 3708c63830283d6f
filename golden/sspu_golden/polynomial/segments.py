"""Cutting curves into segments, and a real polynomial for each with a bound on its error.

A segment's variable t runs from -1 to 1. Its polynomial is a long Taylor series, shortened by
Chebyshev economisation, which is within a few percent of the best possible.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..formats import Array
from .smooth import Curve, power

MAX_DEGREE = 5
MAX_ROW_BITS = 13
ZONE_COUNTS = (1, 2, 4, 8, 16)
_SERIES_LENGTHS = (6, 8, 12, 16, 24)
_NEGLIGIBLE = 2.0**-12

Zones = tuple[int, ...]


@cache
def _chebyshev(k: int) -> tuple[int, ...]:
    if k < 2:
        return (0,) * k + (1,)
    return tuple(
        2 * a - b for a, b in zip((0, *_chebyshev(k - 1)), (*_chebyshev(k - 2), 0, 0), strict=True)
    )


def economise(series: Array, top: Array) -> Array:
    """Add to `series` the nearest match for the next power, `top * t**len(series)`.

    Returns the most by which they differ.
    """
    *lower, leading = _chebyshev(len(series))
    series -= np.array(lower)[:, None] * (top / leading)
    return np.asarray(np.abs(top) / leading)


@dataclass(frozen=True)
class Pieces:
    """For each segment, the curve is within `error` of `base + sum(series[k] * t**k)`.

    The whole number `base` is kept apart, so that work on the series does not round it.
    """

    base: Array
    series: Array
    error: Array
    bits: Array

    def __getitem__(self, rows: slice) -> "Pieces":
        return Pieces(self.base[rows], self.series[:, rows], self.error[rows], self.bits[rows])

    @staticmethod
    def join(parts: Sequence["Pieces"]) -> "Pieces":
        fields = zip(*((p.base, p.series, p.error, p.bits) for p in parts), strict=True)
        return Pieces(*(np.concatenate(field, axis=-1) for field in fields))


def _taylor(curve: Curve, input_bits: int, bits: int) -> Pieces:
    """The series about the middle of each segment of `2**bits` inputs."""
    half = (1 << bits) // 2
    reach = curve.step * half
    ends = sorted((curve.start, curve.start + curve.step * (1 << input_bits)))
    for terms in _SERIES_LENGTHS:
        left_out = abs(curve.scale) * curve.function.bound(terms, *ends) * power(abs(reach), terms)
        if left_out < _NEGLIGIBLE:
            break
    travelled = curve.step * (np.arange(0, 1 << input_bits, 1 << bits) + half)
    middle = curve.start + travelled
    if left_out >= 2.0**40:
        nothing = np.zeros((terms, len(middle)))
        return Pieces(nothing[0], nothing, nothing[0] + math.inf, np.full(len(middle), bits))
    raw = curve.function.series(middle, terms)
    series = np.array([term * power(reach, k) * curve.scale for k, term in enumerate(raw)])

    # The rounding of doubles: in the value, in the other terms, and in `middle` itself.
    noise = abs(curve.scale) * curve.function.NOISE + np.abs(series[0]) * 2.0**-51
    for term in series[1:]:
        noise += np.abs(term) * 2.0**-46
    misplaced = np.abs(middle - curve.start - travelled) + np.abs(middle - travelled - curve.start)
    noise += 2 * misplaced * np.abs(raw[1] * curve.scale)

    base = np.floor(series[0])
    series[0] -= base
    return Pieces(base, series, left_out + noise, np.full(len(base), bits))


def _by_degree(pieces: Pieces) -> list[Pieces]:
    """The same segments at each degree from 0 up."""
    found = [pieces]
    while len(pieces.series) > 1:
        series = pieces.series[:-1].copy()
        error = pieces.error + economise(series, pieces.series[-1])
        pieces = Pieces(pieces.base, series, error, pieces.bits)
        found.append(pieces)
    return found[::-1][: MAX_DEGREE + 1]


class Expansion:
    """Curves side by side on one input, cut at every size of segment that a table could hold."""

    def __init__(self, curves: Sequence[Curve], curve_bits: int) -> None:
        choice_bits = (len(curves) - 1).bit_length()
        unused = Curve(curves[0].function, curves[0].start, curves[0].step, 0.0)
        self._curves = [*curves, *[unused] * ((1 << choice_bits) - len(curves))]
        self._curve_bits = curve_bits
        self.input_bits = curve_bits + choice_bits
        self._shortest = min(curve_bits, max(0, self.input_bits - MAX_ROW_BITS))
        self._levels: dict[int, list[Pieces]] = {}

    def _level(self, bits: int, degree: int) -> Pieces:
        if bits not in self._levels:
            each = [_by_degree(_taylor(curve, self._curve_bits, bits)) for curve in self._curves]
            self._levels[bits] = [Pieces.join(parts) for parts in zip(*each, strict=True)]
        return self._levels[bits][degree]

    def pieces(self, zones: Zones, degree: int) -> Pieces:
        parts = []
        for index, bits in enumerate(zones):
            rows = (1 << (self.input_bits - bits)) // len(zones)
            parts.append(self._level(bits, degree)[index * rows : (index + 1) * rows])
        return Pieces.join(parts)

    def cuts(self, degree: int, error: float) -> Iterator[Zones]:
        """For each count of zones, the longest segments that approximate within `error`."""
        counts = sorted({1, *(count * len(self._curves) for count in ZONE_COUNTS)})
        for count in counts:
            longest = min(self._curve_bits, self.input_bits - (count.bit_length() - 1))
            zones = np.full(count, -1)
            for bits in range(longest, self._shortest - 1, -1):
                worst = self._level(bits, degree).error.reshape(count, -1).max(axis=1)
                zones[(zones < 0) & (worst <= error)] = bits
                if zones.min() >= 0:
                    if count == 1 or zones.min() < zones.max():
                        yield tuple(zones.tolist())
                    break
