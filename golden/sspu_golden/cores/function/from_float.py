"""A function from a float to a fixed format: a piecewise polynomial of the input's bit pattern.

Within a binade the value is linear in the pattern, so the planner of fixed formats serves as it is.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from sspu_golden.formats import Array, Fixed, Float
from sspu_golden.polynomial import ToleranceBand
from sspu_golden.polynomial.curve import Effort
from sspu_golden.spec import Plan

from .fixed import FixedFunction
from .goal import Goal
from .inputs import address_of, every_input, fill_in_limits, in_steps
from .plan import ActivationPlan, Layout
from .planner import Planner
from .values import every_value

_DOUBT = 2.0**-16
"""In LSB. It covers a double's rounding of any result, and the nudge away from a tie."""


def patterns_of(fmt: Float) -> Fixed:
    """The polynomial's operand."""
    return Fixed(fmt.bits, signed=False)


@dataclass(frozen=True)
class PatternGoal(Goal):
    """Its `operand` holds the bit patterns of `floats`. A `named` function has limits at ±∞."""

    floats: Float
    named: bool

    @cached_property
    def _values(self) -> Array:
        return every_value(self.expression, self.floats, self.result, named=self.named)

    def _sampled(self, first: int, bits: int, effort: Effort) -> tuple[Array, Array, Array]:
        zero, (low, high) = self.result.zero, self.limits
        steps = np.nan_to_num(self._values[first:][: 1 << bits]).clip(low - zero, high - zero)
        return steps + zero, np.full(len(steps), _DOUBT), np.rint(steps) + zero

    def band(self, first: int, bits: int, effort: Effort) -> ToleranceBand:
        """There is no choice without a value, nor at ±0, which keeps the order across the signs."""
        band, part = super().band(first, bits, effort), slice(first, first + (1 << bits))
        is_zero = in_steps(self.floats, every_input(self.floats)) == 0
        forced = (is_zero | np.isnan(self._values))[part]
        nearest = np.rint(band.ideal).clip(band.low, band.high).astype(np.int64)
        low, high = (np.where(forced, nearest, limit) for limit in (band.low, band.high))
        return replace(band, low=low, high=high)


@dataclass(frozen=True)
class FunctionOfFloat(FixedFunction):
    """NaN, and an input at which the function has no value, give the code of zero."""

    goal: PatternGoal

    def make_plan(self) -> ActivationPlan:
        # Tails and folds follow the order of values, which bit patterns do not have.
        return Planner(self.goal, self.resources).plan([Layout(0, self.goal.operand.bits)])

    def model(self, plan: Plan, x: Array) -> Array:
        fmt = self.goal.floats
        results = super().model(plan, address_of(fmt, x))
        return np.where(np.isnan(in_steps(fmt, x)), self.goal.result.zero, results)

    def _defined(self, x: Array, values: Array) -> Array:
        if self.goal.named:
            fill_in_limits(self.goal.expression, x, values)
        return np.where(np.isnan(x) | np.isnan(values), 0.0, values)

    def true_values(self, reals: Array) -> Array:
        return self._defined(reals, super().true_values(reals))

    def _truth(self, x: Array, step: Fraction) -> Array:
        return self._defined(x, super()._truth(x, step))

    def error(self, x: Array, output: Array) -> Array:
        # The sum takes the sign off zero.
        return self._error(in_steps(self.goal.floats, x) + 0.0, Fraction(1), output)
