"""A function's value at every input of a narrow format, from ball arithmetic, for planners."""

import math
from fractions import Fraction

import numpy as np
from flint import ctx

from sspu_golden.errors import InputError
from sspu_golden.expression import Expression
from sspu_golden.expression.exact import POINT_RULES, Ball, ball, ball_arithmetic, exact_values
from sspu_golden.expression.ieee import ieee_values
from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.formats.ieee import last_place

from .inputs import FAR, every_input, in_steps, step_of

_SOUND_BITS, _SECOND_PRECISION = 53, 1024


def _is_vague(value: Ball) -> bool:
    return bool(value.is_finite() and value.rel_accuracy_bits() < _SOUND_BITS)


def _sharpened(expression: Expression, x: Fraction | float) -> Ball:
    """The value again, where cancellation has left a ball that is clear of zero but wide."""
    with ball_arithmetic():
        ctx.prec = _SECOND_PRECISION
        value = expression.value(POINT_RULES | {"number": ball}, ball(x))
        if _is_vague(value):
            raise InputError(
                f"expr loses too many digits at x = {float(x):g} to be worked out in "
                f"{_SECOND_PRECISION} bits; rewrite it, or leave that input out with domain"
            )
        return value


def _doubles(expression: Expression, steps: Array, step: Fraction, result: Format) -> Array:
    """The values at the finite points `steps * step`, as doubles that round as the values do."""
    x = steps * float(step)
    points = x.tolist() if step == 1 else [int(count) * step for count in steps.tolist()]
    balls = [
        _sharpened(expression, point) if _is_vague(value) else value
        for point, value in zip(points, exact_values(expression, points), strict=True)
    ]
    with ball_arithmetic(), np.errstate(all="ignore"):
        if isinstance(result, Fixed):
            lsb = ball(result.step)
            balls = [value / lsb for value in balls]
        values = np.array([float(value) for value in balls])
        spacing = last_place(result, values) if isinstance(result, Float) else 1
        for index in np.flatnonzero(np.abs(values) / spacing % 1 == 0.5):
            value, tie = balls[index], values.item(index)
            if value > tie or value < tie:
                values[index] = math.nextafter(tie, math.inf if value > tie else -math.inf)
        # What underflows keeps its sign. An exact zero has none, and takes IEEE 754's.
        zeros = np.flatnonzero(values == 0)
        for index, ieee in zip(zeros, ieee_values(expression, x[zeros]).tolist(), strict=True):
            if balls[index].is_zero():
                values[index] = 0.0 if ieee else ieee
            else:
                values[index] = -0.0 if balls[index] < 0 else 0.0
    return values


def every_value(expression: Expression, operand: Format, result: Format, *, named: bool) -> Array:
    """By the input's address, and in steps from the zero point if `result` is fixed.

    Logic answers NaN inputs, so they repeat the value before them, which suits a table best.
    A `named` function has its limits at ±∞.
    """
    steps = in_steps(operand, every_input(operand))
    values, finite, infinite = np.empty_like(steps), np.isfinite(steps), np.isinf(steps)
    values[finite] = _doubles(expression, steps[finite], step_of(operand), result)
    if infinite.any():
        ends = ieee_values(expression, steps[infinite]) / float(step_of(result))
        if named:
            far = _doubles(expression, np.copysign(FAR, steps[infinite]), Fraction(1), result)
            ends = np.where(np.isnan(ends), far, ends)
        values[infinite] = ends
    return values[np.maximum.accumulate(np.arange(len(steps)) * (finite | infinite))]
