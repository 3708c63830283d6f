"""Functions as the fitter sees them: from a count of inputs to the ideal result, in LSB."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from sspu_golden.formats import Array

from ..errors import InputError
from ..expression import Expression, parse
from ..expression.exact import POINT_RULES, Ball, ball, ball_arithmetic
from ..expression.series import Enclosure, enclose

EXP, EXP2, RECIPROCAL = parse("exp(x)"), parse("2 ** x"), parse("1 / x")

USUAL_EFFORT = 10_000_000
_OPERATION_WORK = {
    "erf": 10,
    "erf1p": 10,
    "softplus": 3,
    "pow": 3,
    "sigmoid": 2,
    "number": 0,
    "x": 0,
}
_SERIES_WORK = 12
"""Beside a simple operation at one point, which takes a few microseconds."""


class Effort:
    """A limit on ball arithmetic. It counts work and not time, so every machine stops alike."""

    def __init__(self, limit: int = USUAL_EFFORT) -> None:
        self._left = limit

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise InputError(
                "the function is too rough to plan within a minute; "
                "try a narrower input, a domain or a shorter expression"
            )


@dataclass(frozen=True)
class Curve:
    """`scale * function(start + step * code) + offset`: the ideal result for an input code."""

    function: Expression
    start: Fraction | float
    step: Fraction | float
    scale: Fraction | float
    offset: float = 0

    @cached_property
    def _balls(self) -> tuple[Ball, Ball, Ball, Ball]:
        # As a count of steps, a start leads to an exact zero wherever there should be one.
        steps = Fraction(self.start) / Fraction(self.step)
        with ball_arithmetic():
            return ball(steps), ball(self.step), ball(self.scale), ball(self.offset)

    @cached_property
    def _work(self) -> int:
        return 2 + sum(_OPERATION_WORK.get(step.name, 1) for step in self.function.operations)

    def coarsened(self, shift: int) -> "Curve":
        """For results that count in units of `2**shift`."""
        return replace(self, scale=self.scale / (1 << shift), offset=self.offset / (1 << shift))

    def x(self, code: int) -> float:
        return float(Fraction(self.start) + Fraction(self.step) * code)

    def exact(self, codes: Iterable[int], effort: Effort | None = None) -> list[Ball]:
        steps, step, scale, offset = self._balls
        codes = list(codes)
        (effort or Effort()).spend(self._work * len(codes))
        with ball_arithmetic():
            values = (self.function.value(POINT_RULES, (steps + code) * step) for code in codes)
            return [value * scale + offset for value in values]

    def at(self, codes: Array) -> Array:
        return np.array([float(value) for value in self.exact(codes.tolist())])

    def enclose(self, first: int, last: int, half: Ball, effort: Effort) -> Enclosure:
        """The curve from `first` to `last`, as a series in t, where code = first + half * (1 + t).

        Call it inside `ball_arithmetic`.
        """
        steps, step, scale, offset = self._balls
        effort.spend(self._work * _SERIES_WORK)
        ends = (steps + first) * step, (steps + last) * step
        found = enclose(self.function, (steps + first + half) * step, half * step, ends)
        low, high = (end * scale + offset for end in (found.low, found.high))
        terms = [term * scale for term in found.terms]
        terms[0] += offset
        low, high = (low, high) if self.scale > 0 else (high, low)
        return Enclosure(low, high, terms, found.remainder * abs(scale))
