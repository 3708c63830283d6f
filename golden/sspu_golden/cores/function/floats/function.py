"""A function of a 16-bit float: its plan, its model and its error."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.polynomial.cost import Resources
from sspu_golden.spec import Plan

from ..implementation import Implementation
from .plan import FloatPlan, evaluate

FAR = 2.0**200
"""Here every named function is at its limit, as far as a 16-bit float can show."""


@dataclass(frozen=True)
class FloatFunction(Implementation[FloatPlan]):
    """`expression` in the format `fmt`, less than `max_error` units of the last place off.

    A `max_error` of 0.5 asks for the nearest result. At ±∞, a `named` function gives its limit,
    and any other what IEEE 754 arithmetic gives.
    """

    expression: Expression
    fmt: Float
    named: bool = False
    max_error: float = 1.0
    resources: Resources = field(default_factory=Resources)
    plan_type = FloatPlan

    def make_plan(self) -> FloatPlan:
        # Only those who fit a plan wait for the ball arithmetic to load.
        from .allowed import allowed_results, every_value
        from .search import cheapest_plan

        values = every_value(self.expression, self.fmt, far=FAR if self.named else None)
        allowed = allowed_results(self.fmt, values, self.max_error)
        plan = cheapest_plan(self.fmt, allowed, self.resources)

        patterns = np.arange(1 << self.fmt.bits)
        results = np.divmod(evaluate(plan, self.fmt, patterns), 1 << self.fmt.bits - 1)
        if (allowed.breaches(*results) & ~np.isnan(self._reals(patterns))).any():
            raise AssertionError(f"the plan for {self.expression.text} breaks its own bounds")
        return plan

    def check_plan(self, plan: Plan) -> None:
        plan = self.own(plan)
        if plan.zone_bits > self.fmt.mantissa:
            raise ValueError(f"its zones are longer than a binade of {self.fmt.name}")
        if not self.resources.dsp and plan.dsp:
            raise ValueError("it uses DSP blocks, although no_dsp is set")
        if not self.resources.block_ram and (plan.zones.block_ram or plan.rows.block_ram):
            raise ValueError("it uses block RAM, although no_bram is set")

    def model(self, plan: Plan, x: Array) -> Array:
        return self.fmt.from_bits(evaluate(self.own(plan), self.fmt, self.fmt.to_bits(x)))

    def _reals(self, patterns: Array) -> Array:
        with np.errstate(invalid="ignore"):
            # The sum quietens a signalling NaN, and takes the sign off zero.
            return self.fmt.from_bits(patterns).astype(np.float64) + 0.0

    def true_values(self, x: Array, *, precise: bool = False) -> Array:
        """Of doubles, to 2**-24 of the last place, or with `precise` to a double's last bit."""
        from sspu_golden.expression.truth import true_values

        least = 2.0 ** (1 - self.fmt.bias - self.fmt.mantissa)
        absolute, relative = (0.0, 0.0) if precise else (least * 2.0**-24, 2.0**-40)
        values = true_values(self.expression, x, absolute=absolute, relative=relative)
        if self.named and (limits := np.isinf(x) & np.isnan(values)).any():
            values[limits] = true_values(self.expression, np.copysign(FAR, x[limits]))
        return np.where(np.isnan(x), np.nan, values)

    @cached_property
    def _known(self) -> tuple[Array, Array]:
        """Which patterns' true values have been needed so far, and those values."""
        return np.zeros(1 << self.fmt.bits, bool), np.zeros(1 << self.fmt.bits)

    def error(self, x: Array, output: Array) -> Array:
        patterns, (known, values) = self.fmt.to_bits(x), self._known
        new = np.unique(patterns[~known[patterns]])
        values[new], known[new] = self.true_values(self._reals(new)), True
        error = ulp_error(self.fmt, output, values[patterns])

        # The rounding of doubles must not decide on which side of a bound an error lies.
        with np.errstate(invalid="ignore"):
            from_half = np.abs(error - np.rint(2 * error) / 2)
        close = (from_half > 0) & (from_half < 2.0**-20) & (np.abs(error) > 0.25)
        if close.any():
            precise = self.true_values(self._reals(patterns[close]), precise=True)
            error[close] = ulp_error(self.fmt, output[close], precise)

        # At the edge of what 256 bits can tell from zero, the whole truth is right as well.
        reals = self._reals(patterns)
        beyond = (np.abs(error) > 0.5) & (np.abs(error) >= self.max_error) & np.isfinite(reals)
        if beyond.any():
            second = ulp_error(self.fmt, output[beyond], self._whole_truth(reals[beyond]))
            error[beyond] = np.where(np.abs(second) < np.abs(error[beyond]), second, error[beyond])
        return error

    def _whole_truth(self, x: Array) -> Array:
        from sspu_golden.expression.truth import precise_value

        points, places = np.unique(x, return_inverse=True)
        values = [float(precise_value(self.expression, Fraction(p), bits=1024)) for p in points]
        return np.asarray(np.array(values)[places])
