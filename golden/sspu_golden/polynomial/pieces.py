"""Real polynomials on segments of the input, each with a bound on its error.

A segment's variable t runs from -1 to 1. A plan must come out the same on every machine, and libm
and BLAS differ in their last bits, so the fitter uses only what IEEE 754 rounds correctly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sspu_golden.formats import Array

MAX_DEGREE = 5
NOISE = 2.0**-47
"""A bound on the rounding in one pass over a series, for each unit of its coefficients."""

_NODES = (-0.98, 0.98, -0.2, 0.2, -0.83, 0.83, -0.56, 0.56)
"""Near Chebyshev's. Any would do, as the error is bounded afterwards."""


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


def size(series: Array) -> Array:
    """The sum of the coefficients' magnitudes."""
    return sum(np.abs(series), np.zeros(series.shape[1]))


def horner(series: Array, t: Array | float) -> Array:
    total = series[-1]
    for term in series[-2::-1]:
        total = total * t + term
    return np.asarray(total)


@dataclass(frozen=True)
class Pieces:
    """For each segment of `2**bits` inputs, the curve is within `error` of `base + series(t)`.

    The whole number `base` is kept apart, so that work on the series does not round it.
    """

    base: Array
    series: Array
    error: Array
    bits: Array

    def __getitem__(self, rows: slice | Array) -> "Pieces":
        return Pieces(self.base[rows], self.series[:, rows], self.error[rows], self.bits[rows])

    @staticmethod
    def join(parts: Sequence["Pieces"]) -> "Pieces":
        fields = zip(*((p.base, p.series, p.error, p.bits) for p in parts), strict=True)
        return Pieces(*(np.concatenate(field, axis=-1) for field in fields))

    @property
    def ranges(self) -> tuple[Array, Array]:
        """What the curve cannot leave."""
        middle, swing = self.base + self.series[0], size(self.series[1:]) + self.error
        return middle - swing, middle + swing

    def rebased(self) -> "Pieces":
        whole = np.floor(self.series[0])
        series = np.vstack([self.series[0] - whole, self.series[1:]])
        return Pieces(self.base + whole, series, self.error, self.bits)

    def levelled(self, rows: Array, values: Array | float) -> "Pieces":
        """With whole constants in the rows that are flagged."""
        base, error = np.where(rows, values, self.base), np.where(rows, 0, self.error)
        return Pieces(base, np.where(rows, 0, self.series), error, self.bits)

    def by_degree(self) -> list["Pieces"]:
        """At each degree from 0 up. Economisation is within a few percent of the best possible."""
        found = [Pieces(self.base, self.series, self.error + NOISE * size(self.series), self.bits)]
        while len((last := found[-1]).series) > 1:
            series = last.series[:-1].copy()
            error = last.error + economise(series, last.series[-1])
            found.append(Pieces(self.base, series, error, self.bits))
        return found[::-1][: MAX_DEGREE + 1]

    def halves(self) -> "Pieces":
        """Each segment as two, in order."""
        series, side = self.series.repeat(2, axis=1), np.tile([-0.5, 0.5], len(self.base))
        bits = self.bits.repeat(2) - 1
        # A segment of one input is a constant, found at the start of that half.
        side = np.where(bits, side, side - 0.5)
        for done in range(len(series) - 1):
            for k in range(len(series) - 2, done - 1, -1):
                series[k] += side * series[k + 1]
        series[1:] *= np.where(bits, np.ldexp(1.0, -np.arange(1, len(series)))[:, None], 0)
        error = (self.error + NOISE * size(self.series)).repeat(2)
        return Pieces(self.base.repeat(2), series, error, bits).rebased()

    def doubled(self) -> "Pieces":
        """Each two segments as one. It passes through a few points of theirs, even at a kink."""
        left, right = self[0::2], self[1::2]
        rise = right.base - left.base
        values = [
            horner(left.series, 2 * t + 1) if t < 0 else rise + horner(right.series, 2 * t - 1)
            for t in _NODES
        ]
        series = np.zeros_like(left.series)
        series[: len(_NODES)] = _through_nodes(values)
        # Two single inputs lie at t = -1 and t = 0.
        line = np.zeros_like(series)
        line[0] = rise + right.series[0]
        line[1] = line[0] - left.series[0]
        series = np.where(left.bits, series, line)

        whole = Pieces(left.base, series, np.zeros_like(rise), left.bits + 1)
        again = whole.halves()
        gap = again.series - self.series
        gap[0] += again.base - self.base
        (flat, *_) = Pieces(again.base, gap, again.error + self.error, self.bits).by_degree()
        error = flat.error + np.abs(flat.series[0]) + NOISE * size(self.series)
        return Pieces(left.base, series, np.maximum(error[0::2], error[1::2]), whole.bits).rebased()


def _through_nodes(values: list[Array]) -> Array:
    """The coefficients of the polynomial with these values at `_NODES`, by Newton's differences."""
    terms, nodes = np.array(values), np.array(_NODES)[:, None]
    for order in range(1, len(terms)):
        terms[order:] = (terms[order:] - terms[order - 1 : -1]) / (nodes[order:] - nodes[:-order])
    for k in range(len(terms) - 2, -1, -1):
        terms[k:-1] -= nodes[k] * terms[k + 1 :]
    return terms
