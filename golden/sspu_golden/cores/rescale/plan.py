"""Each channel's factor as a multiplier and a shift, and the arithmetic that uses them."""

from typing import Self

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Plan

MULTIPLIER_BITS = 31
LONGEST_SHIFT = 62
NUDGE_PLACE = 30
"""Rounding twice equals rounding once, after moving the product 2**30 away from zero."""
_LOW_BITS = 16


class RescalePlan(Plan, frozen=True):
    """A channel's factor is `multiplier / 2**shift`, as in TOSA. LiteRT's shift is 31 less this."""

    KIND = "multipliers"

    multipliers: tuple[int, ...]
    shifts: tuple[int, ...]

    @classmethod
    def nearest(cls, factors: Array) -> Self:
        """As LiteRT's `QuantizeMultiplier`: ties go up, and a factor under 2**-32 becomes zero."""
        fractions, exponents = np.frexp(factors)
        multipliers = np.floor(np.ldexp(fractions, MULTIPLIER_BITS) + 0.5).astype(np.int64)
        carries = multipliers >> MULTIPLIER_BITS
        shifts = MULTIPLIER_BITS - exponents - carries
        vanishes = (shifts > LONGEST_SHIFT) | (multipliers == 0)
        return cls(
            tuple(np.where(vanishes, 0, multipliers >> carries).tolist()),
            tuple(np.where(vanishes, LONGEST_SHIFT, shifts).tolist()),
        )

    def shifting_at_least(self, least: int) -> tuple[Array, Array]:
        """Multipliers and shifts for the same factors, with no shift shorter than this."""
        shifts = np.maximum(self.shifts, least)
        return np.array(self.multipliers) << shifts - self.shifts, shifts

    def rounds_twice(self, rounding: str) -> Array:
        """For each channel. A factor of a half or more leaves nothing for a second rounding."""
        return (np.array(self.shifts) > MULTIPLIER_BITS) & (rounding == "double")


def saturating_place(shift: int, result_bits: int) -> int:
    """From 2 to this power up, a sum's product is beyond every result, unless it is zero."""
    return max(shift - (MULTIPLIER_BITS - 1) + result_bits, 0)


class Scaling:
    """Sums times their factors, rounded. Beyond `result_bits`, a result is only large enough.

    A product may need 65 bits, so each multiplier is taken in two halves.
    """

    def __init__(self, plan: RescalePlan, rounding: str, result_bits: int) -> None:
        multipliers, shifts = plan.shifting_at_least(_LOW_BITS)
        self._high, self._low = np.divmod(multipliers, 1 << _LOW_BITS)
        self._half, self._shift = 1 << shifts - 1, shifts - _LOW_BITS
        self._nudge = plan.rounds_twice(rounding).astype(np.int64) << NUDGE_PLACE
        places = [saturating_place(shift, result_bits) for shift in plan.shifts]
        self._limit = 1 << np.minimum(places, LONGEST_SHIFT)

    def __call__(self, sums: Array, channels: Array) -> Array:
        limit, away = self._limit[channels], sums >> 63 | 1
        sums = np.minimum(np.maximum(sums, -limit), limit)
        low = sums * self._low[channels] + self._half[channels] + away * self._nudge[channels]
        return np.asarray(sums * self._high[channels] + (low >> _LOW_BITS) >> self._shift[channels])
