"""A function between fixed formats: its plan, its model and its error."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from sspu_golden.expression.truth import precise_value, true_values
from sspu_golden.formats import Array
from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS
from sspu_golden.spec import Plan

from .goal import NEAREST, Goal
from .implementation import Implementation
from .plan import ActivationPlan
from .planner import Planner
from .proof import prove

_TOLERANCE = 2.0**-12
"""Of a true value, in LSB. An error that comes this near to the bound is worked out again."""


@dataclass(frozen=True)
class FixedFunction(Implementation[ActivationPlan]):
    goal: Goal
    resources: Resources
    plan_type = ActivationPlan

    def make_plan(self) -> ActivationPlan:
        return Planner(self.goal, self.resources).plan()

    def check_plan(self, plan: Plan) -> None:
        plan = self.own(plan)
        plan.layout.check(self.goal.operand)
        if not self.resources.dsp and any(step.dsp for step in plan.polynomial.steps):
            raise ValueError("it uses DSP blocks, although no_dsp is set")
        if not self.resources.block_ram and (plan.polynomial.block_ram or plan.round_ups_in_ram):
            raise ValueError("it uses block RAM, although no_bram is set")

    def proved_error(self, plan: Plan) -> float | None:
        wide = self.goal.operand.bits > MAX_EXHAUSTIVE_BITS
        return prove(self.goal, self.own(plan)) if wide else None

    def model(self, plan: Plan, x: Array) -> Array:
        return self.own(plan).results(x, self.goal.result)

    def true_values(self, reals: Array) -> Array:
        tolerance = float(self.goal.result.step) * _TOLERANCE
        return true_values(self.goal.expression, reals, absolute=tolerance)

    def error(self, x: Array, output: Array) -> Array:
        operand = self.goal.operand
        return self._error(x - operand.zero, operand.step, output)

    def _truth(self, x: Array, step: Fraction) -> Array:
        """Of `x * step`. It owes nothing to the planner's arithmetic."""
        result = self.goal.result
        lsb, least, most = float(result.step), result.min - result.zero, result.max - result.zero
        return true_values(
            self.goal.expression,
            x,
            step=step,
            absolute=lsb * _TOLERANCE / 2,
            relative=0,
            limits=(least * lsb, most * lsb),
        )

    def _error(self, x: Array, step: Fraction, output: Array) -> Array:
        result = self.goal.result
        lsb, least, most = float(result.step), result.min - result.zero, result.max - result.zero
        error = output - result.zero - (self._truth(x, step) / lsb).clip(least, most)
        if self.goal.max_error < NEAREST + 64 * _TOLERANCE:
            close = np.abs(np.abs(error) - self.goal.max_error) < _TOLERANCE
            for index in np.flatnonzero(close & np.isfinite(x)):
                value = precise_value(self.goal.expression, Fraction(x.item(index)) * step)
                steps = value * result.step.denominator / result.step.numerator
                error[index] = int(output[index]) - result.zero - min(max(steps, least), most)
        return np.asarray(error)
