"""Tolerance bands: the lowest and highest acceptable result for every input of a narrow format."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from sspu_golden.formats import Array

from .pieces import MAX_DEGREE, Pieces
from .plan import Polynomial, last_total, locate

FREE = 1 << 40
"""A limit that is no limit."""


@dataclass(frozen=True)
class ToleranceBand:
    """The result for input i is from `low[i]` to `high[i]`, and best is `ideal[i]`.

    The step from it to the next result is from `least_step[i]` to `most_step[i]`.
    """

    ideal: Array
    low: Array
    high: Array
    least_step: Array
    most_step: Array

    @staticmethod
    def between(ideal: Array, low: Array, high: Array) -> "ToleranceBand":
        """With no rule for the steps."""
        free = np.full(len(ideal) - 1, FREE)
        return ToleranceBand(ideal, low, high, -free, free)

    def __len__(self) -> int:
        return len(self.ideal)

    @property
    def is_closed(self) -> Array:
        """Which results have both limits."""
        return np.asarray((self.low > -FREE // 2) & (self.high < FREE // 2))

    def part(self, first: int, count: int) -> "ToleranceBand":
        points, steps = slice(first, first + count), slice(first, first + count - 1)
        limits = self.low[points], self.high[points], self.least_step[steps], self.most_step[steps]
        return ToleranceBand(self.ideal[points], *limits)

    def reversed(self) -> "ToleranceBand":
        points = self.ideal[::-1], self.low[::-1], self.high[::-1]
        return ToleranceBand(*points, -self.most_step[::-1], -self.least_step[::-1])

    def coarsened(self, shift: int) -> "ToleranceBand":
        """For results that count in units of `2**shift`."""

        def inward(limits: Array, sign: int) -> Array:
            return np.where(np.abs(limits) > FREE // 2, limits, sign * (sign * limits >> shift))

        steps = inward(self.least_step, -1), inward(self.most_step, 1)
        return ToleranceBand(
            self.ideal / (1 << shift), inward(self.low, -1), inward(self.high, 1), *steps
        )

    def faults(self, results: Array) -> Array:
        """Which results are out of range, or at either end of a step that is."""
        steps = np.diff(results)
        wrong = (steps < self.least_step) | (steps > self.most_step)
        outside = (results < self.low) | (results > self.high)
        return np.asarray(outside | np.r_[False, wrong] | np.r_[wrong, False])


@cache
def _basis(bits: int) -> list[tuple[Array, Array, Array]]:
    """Polynomials that are orthogonal on a segment's inputs, under Chebyshev's weight.

    For each: its coefficients, its values, and the weights that find how much of it a curve has.
    """
    count = 1 << bits
    centred = (2 * np.arange(count) + 1) / count - 1
    weight = 1 / np.sqrt(1 - centred * centred)
    terms, values = np.eye(MAX_DEGREE + 1)[0], np.ones(count)
    found: list[tuple[Array, Array, Array]] = []
    for _ in range(min(count, MAX_DEGREE + 1)):
        for other_terms, other_values, other_weights in found[-2:]:
            share = (values * other_weights).sum()
            terms, values = terms - share * other_terms, values - share * other_values
        found.append((terms, values, weight * values / (weight * values * values).sum()))
        terms, values = np.roll(terms, 1), values * (centred - 1 / count)
    return found


class BandSegments:
    """Segments fitted to a band's ideal by least squares, with errors measured at every input."""

    def __init__(self, band: ToleranceBand, error: float) -> None:
        self.input_bits = len(band).bit_length() - 1
        self._ideal = band.ideal
        open_above, open_below = band.high > FREE // 2, band.low < -FREE // 2
        # How far a polynomial may stray from the ideal at no cost, because logic will clamp it.
        spare_below = np.where(open_above, np.maximum(band.ideal - band.low - error, 0), 0)
        spare_above = np.where(open_below, np.maximum(band.high - error - band.ideal, 0), 0)
        self._above = np.where(open_above, math.inf, spare_above)
        self._below = np.where(open_below, math.inf, spare_below)
        self._is_open = bool(open_above.any() or open_below.any())

    def level(self, bits: int, places: Array) -> list[Pieces]:
        def rows(values: Array) -> Array:
            return values.reshape(-1, 1 << bits)[places]

        ideal, sizes = rows(self._ideal), np.full(len(places), bits)
        above, below = (rows(self._above), rows(self._below)) if self._is_open else (None, None)
        base = np.floor(ideal[:, 0])
        miss, series = base[:, None] - ideal, np.zeros((MAX_DEGREE + 1, len(places)))
        found = []
        for degree in range(MAX_DEGREE + 1):
            if degree < len(basis := _basis(bits)):
                terms, values, weights = basis[degree]
                share = (miss * weights).sum(axis=1)
                miss -= share[:, None] * values
                series = series - terms[:, None] * share
            over = (miss if above is None else miss - above).max(axis=1)
            under = (-miss if below is None else -miss - below).max(axis=1)
            closed = np.isfinite(over + under)
            over, under = np.where(closed, over, 0), np.where(closed, under, 0)
            centred = np.vstack([series[0] - (over - under) / 2, series[1 : degree + 1]])
            found.append(Pieces(base, centred, np.maximum(over + under, 0) / 2, sizes))
        if above is None or below is None:
            return found
        over_the_top = np.isinf(above).all(axis=1)
        level = np.where(over_the_top, (ideal - below).max(axis=1), (ideal + above).min(axis=1))
        level = np.rint(np.where(np.isfinite(level), level, base))
        return [pieces.levelled(~closed, level) for pieces in found]


class Trial:
    """Runs every input of a band through plans that share their segments.

    `row` is each input's row of the table, and `starts` is each row's first input.
    """

    def __init__(self, plan: Polynomial, band: ToleranceBand) -> None:
        self.band = band
        self.row, self._offset = locate(plan, np.arange(len(band)))
        self.starts = np.flatnonzero(np.diff(self.row, prepend=-1))

    def totals(self, plan: Polynomial, nudge: tuple[int, ...] = ()) -> Array:
        """The results with their guard bits, if the columns from the slopes up are nudged."""
        nudged = plan.moved((0, *nudge)) if any(nudge) else plan
        return last_total(nudged, self.row, self._offset)

    def slack(self, plan: Polynomial, totals: Array) -> tuple[Array, Array]:
        """The least and the most that each row's constant can move with its results in range."""
        least, most = self.band.low << plan.guard_bits, (self.band.high + 1 << plan.guard_bits) - 1
        up = np.maximum.reduceat(least - totals, self.starts)
        return up, np.minimum.reduceat(most - totals, self.starts)
