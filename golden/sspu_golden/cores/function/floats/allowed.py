"""The range of acceptable results for each of a 16-bit float's 65,536 bit patterns."""

import math
from dataclasses import dataclass

import numpy as np
from flint import ctx

from sspu_golden.errors import InputError
from sspu_golden.expression import Expression
from sspu_golden.expression.exact import POINT_RULES, Ball, ball, ball_arithmetic, exact_values
from sspu_golden.expression.ieee import ieee_values
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import last_place, nearest
from sspu_golden.formats.quantize import largest_finite

_MARGIN = 2.0**-10
"""In units of the last place. Results keep this far inside the bound, as measuring rounds too."""
_SOUND_BITS, _SECOND_PRECISION = 53, 1024


def _is_vague(value: Ball) -> bool:
    return bool(value.is_finite() and value.rel_accuracy_bits() < _SOUND_BITS)


def _sharpened(expression: Expression, x: float) -> Ball:
    """The value again, where cancellation has left a ball that is clear of zero but wide."""
    with ball_arithmetic():
        ctx.prec = _SECOND_PRECISION
        value = expression.value(POINT_RULES | {"number": ball}, ball(x))
        if _is_vague(value):
            raise InputError(
                f"expr loses too many digits at x = {x:g} to be worked out in "
                f"{_SECOND_PRECISION} bits; rewrite it, or leave that input out with domain"
            )
        return value


def _doubles(expression: Expression, fmt: Float, x: Array) -> Array:
    """The values at finite points, as doubles that round to `fmt` as the values themselves do."""
    points = x.tolist()
    balls = [
        _sharpened(expression, point) if _is_vague(value) else value
        for point, value in zip(points, exact_values(expression, points), strict=True)
    ]
    with ball_arithmetic(), np.errstate(all="ignore"):
        values = np.array([float(value) for value in balls])
        for index in np.flatnonzero(np.abs(values) / last_place(fmt, values) % 1 == 0.5):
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


def every_value(expression: Expression, fmt: Float, *, far: float | None) -> Array:
    """By bit pattern. Logic answers NaN inputs, so they get what suits the table best.

    Where IEEE 754 has no value at ±∞, that at ±`far` stands for the limit.
    """
    patterns = np.arange(1 << fmt.bits)
    with np.errstate(invalid="ignore"):
        x = fmt.from_bits(patterns).astype(np.float64)
    values, finite = np.empty_like(x), np.isfinite(x)
    values[finite] = _doubles(expression, fmt, x[finite])
    ends = ieee_values(expression, [math.inf, -math.inf])
    if far:
        ends = np.where(np.isnan(ends), _doubles(expression, fmt, np.array([far, -far])), ends)
    values[~finite] = ends[patterns[~finite] >> fmt.bits - 1]
    return values


@dataclass(frozen=True)
class AllowedResults:
    """For each input, the result's sign, and bounds on the rest of its bit pattern.

    `no_fall` and `no_rise` bind the pattern from each input to the next. A result always has the
    true value's sign, so the order across a change of sign needs no rule.
    """

    negative: Array
    nearest: Array
    low: Array
    high: Array
    no_fall: Array
    no_rise: Array

    def in_segments(self, size: int) -> tuple[Array, Array]:
        """`low` and `high`, a segment to a row, such that any two neighbours keep the order.

        The results on either side of a joint are held to either side of one pivot. The nearest
        results always obey, so segments of one input never fail.
        """
        low, high = self.low.copy(), self.high.copy()
        last = np.arange(size - 1, len(low) - 1, size)
        for rule, lesser, greater in (
            (self.no_fall, last, last + 1),
            (self.no_rise, last + 1, last),
        ):
            below, above = lesser[rule[last]], greater[rule[last]]
            between = (self.high[below] + self.low[above]) // 2
            pivot = np.clip(between, self.nearest[below], self.nearest[above])
            high[below], low[above] = np.minimum(high[below], pivot), np.maximum(low[above], pivot)
        return low.reshape(-1, size), high.reshape(-1, size)

    def breaches(self, negative: Array, magnitudes: Array) -> Array:
        """Which inputs' results are not allowed, or step the wrong way to the next."""
        step = np.diff(magnitudes, append=0)
        wrong = (negative != self.negative) | (magnitudes < self.low) | (magnitudes > self.high)
        return np.asarray(wrong | (self.no_fall & (step < 0)) | (self.no_rise & (step > 0)))


def _pattern_at_most(fmt: Float, sizes: Array) -> Array:
    sizes = np.clip(sizes, 0, largest_finite(fmt))
    ulp = last_place(fmt, sizes)
    return fmt.to_bits(nearest(fmt, np.floor(sizes / ulp) * ulp)).astype(np.int64)


def allowed_results(fmt: Float, values: Array, max_error: float) -> AllowedResults:
    sign, rounded = 1 << fmt.bits - 1, fmt.to_bits(nearest(fmt, values)).astype(np.int64)
    negative, closest, sizes = rounded // sign, rounded % sign, np.abs(values)

    # There is no choice at an input of zero or infinity, nor for zero, NaN or an overflow.
    inputs, infinity = np.arange(len(values)) % sign, sign - (1 << fmt.mantissa)
    free = (inputs > 0) & (inputs < infinity) & (sizes > 0) & (closest < infinity)
    size = np.where(free, sizes, 0)
    ulp, reach = last_place(fmt, size), max_error - _MARGIN
    low = np.minimum(_pattern_at_most(fmt, np.ceil(size / ulp - reach) * ulp), closest)
    high = np.maximum(_pattern_at_most(fmt, np.floor(size / ulp + reach) * ulp), closest)

    following = np.roll(sizes, -1)
    linked = (negative == np.roll(negative, -1)) & (inputs < infinity)
    return AllowedResults(
        negative,
        closest,
        np.where(free, low, closest),
        np.where(free, high, closest),
        no_fall=linked & (following >= sizes),
        no_rise=linked & (following <= sizes),
    )
