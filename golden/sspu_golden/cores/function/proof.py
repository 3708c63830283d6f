"""The proof that a finished plan keeps its bound on every input. It owes nothing to the search.

On each segment and each tail, the hardware's result is a real polynomial, give or take what its
truncations can lose. Ball arithmetic bounds the gap between that polynomial and the function.
Where the bound is not enough the stretch is halved, and the last few inputs are tried one by one.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import arb, arb_poly

from sspu_golden.expression.exact import HALF, TERMS, Ball, ball_arithmetic
from sspu_golden.formats import Array
from sspu_golden.polynomial.blocks import sample
from sspu_golden.polynomial.curve import USUAL_EFFORT, Effort
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS
from sspu_golden.polynomial.rounding import real_rows, spread

from .goal import Goal
from .plan import ActivationPlan, LinearMap

_EFFORT_A_ROW = 1000
_FEW_INPUTS = 16
_TOO_MANY_TO_TRY = 1 << 12


class UnprovedError(ValueError):
    """A plan breaks its bound, or cannot be shown to keep it."""


@dataclass(frozen=True)
class _Stretch:
    """From `first` to `last`, a result is within `slack` of `real(x)`, before the clamps."""

    first: int
    last: int
    real: arb_poly
    slack: Ball
    clamps: tuple[bool, bool]
    line: LinearMap | None = None
    """Of a tail, whose results are known exactly."""


def _real_line(line: LinearMap) -> tuple[arb_poly, Ball]:
    unit = arb(1) / (1 << line.shift)
    slack = (1 - unit) / 2
    return arb_poly([line.offset * unit - slack, line.gain * unit]), slack


class _Proof:
    def __init__(self, goal: Goal, plan: ActivationPlan, effort: Effort) -> None:
        self._goal, self._plan, self._effort = goal, plan, effort
        self._curve, self._least, self._most = goal.curve(0), goal.result.min, goal.result.max
        self._clamps = plan.layout.clamp_low, plan.layout.clamp_high

    def _tails(self) -> Iterator[_Stretch]:
        layout = self._plan.layout
        for first, last, line in layout.tails(self._goal.operand):
            clamps = self._clamps if layout.mirror else (True, True)
            yield _Stretch(first, last, *_real_line(line), clamps, line)

    def _segments(self) -> Iterator[_Stretch]:
        origin, mirror = self._plan.layout.origin, self._plan.layout.mirror
        for first, last, real, slack in real_rows(self._plan.polynomial):
            real, slack = real * (1 << self._plan.shift), slack * (1 << self._plan.shift)
            upward = real(arb_poly([-origin, 1]))
            if mirror:
                downward = real(arb_poly([origin, -1]))
                if last:
                    yield _Stretch(
                        origin - last, origin - max(first, 1), downward, slack, self._clamps
                    )
                upward = _real_line(mirror.line)[0] + mirror.sign * upward
            yield _Stretch(origin + first, origin + last, upward, slack, self._clamps)

    def _measured(self, codes: Array, ideal: Array, doubt: Array) -> float:
        """The worst error of the model itself at these inputs."""
        results = self._plan.results(codes, self._goal.result)
        errors = np.abs(results - ideal.clip(self._least, self._most))
        errors += doubt + np.abs(results) * 2.0**-51
        errors[(results < self._least) | (results > self._most)] = math.inf
        if not errors[worst := int(errors.argmax())] < self._goal.max_error:
            raise UnprovedError(
                f"the input code {codes[worst]} gives {results[worst]}, "
                f"where the true result is {ideal[worst]:.3f}"
            )
        return float(errors[worst])

    def _tried(self, codes: range) -> float:
        values = self._curve.exact(codes, self._effort)
        doubt = [0 if v < self._least or v > self._most else float(v.rad()) for v in values]
        return self._measured(np.array(codes), np.array([*map(float, values)]), np.array(doubt))

    def _every_served_input(self) -> float:
        layout = self._plan.layout
        bits = layout.bits + bool(layout.mirror)
        first = layout.served[1] + 1 - (1 << bits)
        ideal, doubt = sample(self._goal.curve(first), bits, self._goal.limits, self._effort)
        codes, served = first + np.arange(1 << bits), slice(bool(layout.mirror), None)
        return self._measured(codes[served], ideal[served], doubt[served])

    def _clamped(self, value: float) -> float:
        return min(max(value, self._least), self._most)

    def _bound(self, stretch: _Stretch, first: int, last: int) -> tuple[float, bool]:
        """A bound on the error between these inputs, and whether halving them is hopeless."""
        half = (last - first) * HALF
        true = self._curve.enclose(first, last, half, self._effort)
        if true.low.is_nan():
            return math.inf, False
        real = stretch.real(arb_poly([first + half, half]))
        if real.degree() >= TERMS:
            raise UnprovedError("the polynomial's degree is too high to prove")
        terms = [real[k] for k in range(TERMS)]
        gaps = [term - ideal for term, ideal in zip(terms, true.terms, strict=True)]
        under, over = spread(gaps, stretch.slack + true.remainder)
        lowest, highest = spread(terms, stretch.slack)
        if stretch.line:
            lowest, highest = sorted((stretch.line.at(first), stretch.line.at(last)))
        true_low = math.nextafter(float(true.low.lower()), -math.inf)
        true_high = math.nextafter(float(true.high.upper()), math.inf)

        # A result is a whole number, so one that is less than 1 past a limit is not past it.
        above_least = stretch.clamps[0] or max(lowest, true_low + under) > self._least - 1
        below_most = stretch.clamps[1] or min(highest, true_high + over) < self._most + 1
        bound = max(
            min(over, self._clamped(highest) - self._clamped(true_low)),
            min(-under, self._clamped(true_high) - self._clamped(lowest)),
        )
        error = self._goal.max_error
        unclamped = self._least + error < true_low and true_high < self._most - error
        hopeless = unclamped and true.remainder < 2.0**-10 and abs(gaps[0]) + stretch.slack > error
        return bound if above_least and below_most else math.inf, hopeless

    def _proved(self, stretch: _Stretch) -> float:
        worst, waiting = 0.0, [(stretch.first, stretch.last)]
        while waiting:
            first, last = waiting.pop()
            if last - first < _FEW_INPUTS:
                worst = max(worst, self._tried(range(first, last + 1)))
                continue
            bound, hopeless = self._bound(stretch, first, last)
            middle = (first + last) // 2
            if bound < self._goal.max_error:
                worst = max(worst, bound)
            elif hopeless and last - first > _TOO_MANY_TO_TRY:
                self._tried(range(first, last + 1, (last - first) // 255))
                raise UnprovedError(f"the bound cannot be proved near the input code {middle}")
            else:
                self._tried(range(middle, middle + 1))
                waiting += [(middle + 1, last), (first, middle)]
        return worst

    def worst(self) -> float:
        tails = max(map(self._proved, self._tails()), default=0.0)
        if self._plan.layout.bits <= MAX_EXHAUSTIVE_BITS:
            return max(tails, self._every_served_input())
        if self._plan.round_ups:
            raise UnprovedError("round_ups are for a polynomial of few inputs")
        return max(tails, *map(self._proved, self._segments()))


def _effort_for(plan: ActivationPlan) -> Effort:
    """A loadable core's table may have far more rows than a search would choose."""
    return Effort(max(USUAL_EFFORT, _EFFORT_A_ROW * sum(plan.polynomial.zone_rows)))


def prove(goal: Goal, plan: ActivationPlan, effort: Effort | None = None) -> float:
    """A bound on every input's error that is less than the goal's. Otherwise UnprovedError."""
    with ball_arithmetic():
        return _Proof(goal, plan, effort or _effort_for(plan)).worst()
