"""A function with a float result: its plan, its model and its error."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.truth import precise_value, true_values
from sspu_golden.formats import Array, Float, Format
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.polynomial.cost import Resources
from sspu_golden.spec import Plan

from ..goal import NEAREST, asks_for_nearest
from ..implementation import Implementation
from ..inputs import address_of, every_input, fill_in_limits, in_steps, input_at, step_of
from ..values import every_value
from .allowed import AllowedResults, allowed_results
from .plan import FloatPlan, evaluate
from .search import cheapest_plan


@dataclass(frozen=True)
class FloatFunction(Implementation[FloatPlan]):
    """`expression` of an `operand`, in `fmt`, less than `max_error` units of the last place off.

    A `max_error` of 0.5 asks for the nearest result. At ±∞, a `named` function gives its limit,
    and any other what IEEE 754 arithmetic gives.
    """

    expression: Expression
    operand: Format
    fmt: Float
    named: bool = False
    max_error: float = 1.0
    resources: Resources = field(default_factory=Resources)
    plan_type = FloatPlan

    @cached_property
    def allowed(self) -> AllowedResults:
        values = every_value(self.expression, self.operand, self.fmt, named=self.named)
        error = NEAREST if asks_for_nearest(self.operand, self.max_error) else self.max_error
        return allowed_results(self.operand, self.fmt, values, error)

    def make_plan(self) -> FloatPlan:
        return self.checked(cheapest_plan(self.operand, self.fmt, self.allowed, self.resources))

    def checked(self, plan: FloatPlan) -> FloatPlan:
        """A new plan, once every input has been tried."""
        operand, fmt, allowed = self.operand, self.fmt, self.allowed
        x = every_input(operand)
        results = np.divmod(fmt.to_bits(self.model(plan, x)).astype(np.int64), 1 << fmt.bits - 1)
        if (allowed.breaches(*results) & ~np.isnan(in_steps(operand, x))).any():
            raise AssertionError(f"the plan for {self.expression.text} breaks its own bounds")
        return plan

    def check_plan(self, plan: Plan) -> None:
        plan = self.own(plan)
        if len(plan.zones.first) << plan.zone_bits != 1 << self.operand.bits:
            raise ValueError(f"its zones do not cover the inputs of {self.operand.name}")
        if not self.resources.dsp and plan.dsp:
            raise ValueError("it uses DSP blocks, although no_dsp is set")
        if not self.resources.block_ram and (plan.zones.block_ram or plan.rows.block_ram):
            raise ValueError("it uses block RAM, although no_bram is set")

    def model(self, plan: Plan, x: Array) -> Array:
        addresses = address_of(self.operand, x)
        return self.fmt.from_bits(evaluate(self.own(plan), self.operand, self.fmt, addresses))

    def _steps(self, addresses: Array) -> Array:
        # The sum takes the sign off zero.
        return in_steps(self.operand, input_at(self.operand, addresses)) + 0.0

    def _truth(self, x: Array, step: Fraction, *, precise: bool = False) -> Array:
        """Of `x * step`, to 2**-24 of the last place, or with `precise` to a double's last bit."""
        least = 2.0 ** (1 - self.fmt.bias - self.fmt.mantissa)
        absolute, relative = (0.0, 0.0) if precise else (least * 2.0**-24, 2.0**-40)
        values = true_values(self.expression, x, step=step, absolute=absolute, relative=relative)
        if self.named:
            fill_in_limits(self.expression, x, values)
        return np.where(np.isnan(x), np.nan, values)

    def true_values(self, x: Array) -> Array:
        return self._truth(x, Fraction(1))

    @cached_property
    def _known(self) -> tuple[Array, Array]:
        """Which addresses' true values have been needed so far, and those values."""
        return np.zeros(1 << self.operand.bits, bool), np.zeros(1 << self.operand.bits)

    def error(self, x: Array, output: Array) -> Array:
        addresses, (known, values) = address_of(self.operand, x), self._known
        new, step = np.unique(addresses[~known[addresses]]), step_of(self.operand)
        values[new], known[new] = self._truth(self._steps(new), step), True
        error = ulp_error(self.fmt, output, values[addresses])

        # The rounding of doubles must not decide on which side of a bound an error lies.
        with np.errstate(invalid="ignore"):
            from_half = np.abs(error - np.rint(2 * error) / 2)
        close = (from_half > 0) & (from_half < 2.0**-20) & (np.abs(error) > 0.25)
        if close.any():
            precise = self._truth(self._steps(addresses[close]), step, precise=True)
            error[close] = ulp_error(self.fmt, output[close], precise)

        # At the edge of what 256 bits can tell from zero, the whole truth is right as well.
        steps = self._steps(addresses)
        beyond = (np.abs(error) > 0.5) & (np.abs(error) >= self.max_error) & np.isfinite(steps)
        if beyond.any():
            second = ulp_error(self.fmt, output[beyond], self._whole_truth(steps[beyond], step))
            error[beyond] = np.where(np.abs(second) < np.abs(error[beyond]), second, error[beyond])
        return error

    def _whole_truth(self, x: Array, step: Fraction) -> Array:
        points, places = np.unique(x, return_inverse=True)
        values = [
            float(precise_value(self.expression, Fraction(p) * step, bits=1024)) for p in points
        ]
        return np.asarray(np.array(values)[places])
