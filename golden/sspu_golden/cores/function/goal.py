"""The accuracy required of a function between fixed formats, for its planner and its proof."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.exact import nearest_whole
from sspu_golden.formats import Array, Fixed, Format
from sspu_golden.polynomial import Curve, ToleranceBand
from sspu_golden.polynomial.band import FREE
from sspu_golden.polynomial.blocks import Bounds, sample
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS

NEAREST = 0.5
ALWAYS_NEAREST_BITS = 8


def aim(max_error: float) -> float:
    """Short of the promise by far more than a reference on doubles can be wrong."""
    return max_error - min(max_error - NEAREST, NEAREST) / 32


def asks_for_nearest(operand: Format, max_error: float) -> bool:
    return max_error <= (1 if operand.bits <= ALWAYS_NEAREST_BITS else NEAREST)


@dataclass(frozen=True)
class Goal:
    """Each result is less than `max_error` LSB from the function, clamped to the result's range."""

    expression: Expression
    operand: Fixed
    result: Fixed
    max_error: float

    @property
    def is_narrow(self) -> bool:
        """Whether every input is tried, and results keep the function's order."""
        return self.operand.bits <= MAX_EXHAUSTIVE_BITS

    @property
    def is_nearest(self) -> bool:
        return asks_for_nearest(self.operand, self.max_error)

    @property
    def error(self) -> float:
        return aim(self.max_error)

    @property
    def limits(self) -> Bounds:
        """Well outside the result's range: a polynomial follows the function through a clamp."""
        margin = math.ceil((self.result.max - self.result.min) / 4 + 2 * self.error)
        return self.result.min - margin, self.result.max + margin

    def curve(self, first: int, direction: int = 1) -> Curve:
        """The ideal result code, from the input code `first` going up or down."""
        step, scale = self.operand.step, Fraction(1) / self.result.step
        start = step * (first - self.operand.zero)
        return Curve(self.expression, start, direction * step, scale, self.result.zero)

    def _sampled(self, first: int, bits: int, effort: Effort) -> tuple[Array, Array, Array]:
        """The ideal results, the most that each is off, and the nearest codes, all unclamped."""
        curve = self.curve(first)
        ideal, doubt = sample(curve, bits, self.limits, effort)
        nearest = np.rint(ideal)
        close = np.flatnonzero(np.abs(ideal - nearest) >= NEAREST - doubt - 2.0**-16)
        # A tie goes to an even number of steps from the zero point, as in ONNX.
        steps = replace(curve, offset=0).exact(close.tolist(), effort)
        nearest[close] = [nearest_whole(value) + self.result.zero for value in steps]
        doubt[close] += 2.0**-17
        return ideal, doubt, nearest

    def band(self, first: int, bits: int, effort: Effort) -> ToleranceBand:
        """What results may be, for the `2**bits` inputs from `first`. The ideal is unclamped."""
        ideal, doubt, nearest = self._sampled(first, bits, effort)
        # So that the ideal rounds to the nearest code, however close the call.
        ideal = np.clip(ideal, nearest - (NEAREST - 2.0**-17), nearest + (NEAREST - 2.0**-17))

        ends = self.result.min, self.result.max
        reach = 0 if self.is_nearest else self.error - doubt
        clamped, codes = ideal.clip(*ends), nearest.clip(*ends)
        low = np.minimum(np.ceil(clamped - reach), codes).clip(*ends).astype(np.int64)
        high = np.maximum(np.floor(clamped + reach), codes).clip(*ends).astype(np.int64)
        if self.is_nearest or not self.is_narrow:
            return ToleranceBand.between(ideal, low, high)
        # Where the direction is too close to call, results stay level, which suits either.
        rise, margin, turn = np.diff(ideal), doubt[1:] + doubt[:-1], np.diff(nearest)
        falls, rises = (rise < -margin) | (turn < 0), (rise > margin) | (turn > 0)
        return ToleranceBand(ideal, low, high, -FREE * falls, FREE * rises)
