"""Straight lines so short that they follow any function as smooth as the members are.

A line can follow a function whose second differences are at most d to within d L² / 16, over L
inputs. To keep the order, the line on which a function turns must be level, which takes
d L² / 2 below 1 LSB. A function counts as it is before it saturates, as a clamp follows the line.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.expression.exact import ball_arithmetic
from sspu_golden.formats import Array, Float

from ..from_float import PatternGoal
from ..goal import NEAREST, aim
from ..survey import NarrowSurvey, Survey

_FLOAT_ZONE_BITS = 5
_SAMPLES_IN_A_BLOCK = 5
_BETWEEN_SAMPLES = 1.1
"""How much more a difference may be than at the samples of a wide input."""


@dataclass(frozen=True)
class Lines:
    """`zones` are a polynomial's. No line rises by more than `rise` from its middle to its end."""

    zones: tuple[int, ...]
    offset_bits: int
    guard_bits: int
    rise: float


def _narrow_differences(survey: NarrowSurvey) -> tuple[Array, Array]:
    """The size of the first and second at each input. They are zero where the result saturates."""
    ideal, result = survey.whole.ideal, survey.goal.result
    steps = np.diff(ideal)
    before, after = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
    counts = (ideal >= result.min) & (ideal <= result.max)
    return np.maximum(np.abs(before), np.abs(after)) * counts, np.abs(after - before) * counts


def _wide_differences(survey: Survey) -> tuple[Array, Array]:
    """Likewise at a few inputs of each stretch on which the function is smooth."""
    goal, first = survey.goal, survey.first[:, None]
    shares = np.arange(_SAMPLES_IN_A_BLOCK)
    codes = first + (survey.last[:, None] - first) * shares // (_SAMPLES_IN_A_BLOCK - 1)
    codes = np.unique(codes.clip(goal.operand.min + 1, goal.operand.max - 1))
    values = (goal.curve(0).exact((codes + by).tolist(), survey.effort) for by in (-1, 0, 1))
    with ball_arithmetic():
        found = [
            (max(abs(float(b - a)), abs(float(c - b))), abs(float(a - 2 * b + c)))
            for a, b, c in zip(*values, strict=True)
            if goal.result.min <= float(b) <= goal.result.max
        ]
    first, second = np.nan_to_num(_BETWEEN_SAMPLES * np.array(found or [(0, 0)]), nan=math.inf).T
    return first, second


def _longest(first: float, second: float, bend: float, swing: float, most: int) -> int:
    """The bits of the longest segment within which a function bends and swings by no more."""

    def suits(bits: int) -> bool:
        steps = (1 << bits) - 1
        return (bits < 2 or second * steps**2 <= bend) and first * steps <= swing

    return next(filter(suits, range(most, -1, -1)))


def _of_float(surveys: Sequence[NarrowSurvey], fmt: Float, bend: float, swing: float) -> Lines:
    """A zone of binades is sized for itself and for its opposite, unless nothing changes in it."""
    span, binade = fmt.bits - _FLOAT_ZONE_BITS, 1 << fmt.mantissa

    def by_zone(values: Array) -> Array:
        return values.reshape(len(surveys) * 2, -1, 1 << span)

    both = zip(*map(_narrow_differences, surveys), strict=True)
    inside = np.arange(1 << fmt.bits) % binade % (binade - 1) > 0
    firsts, seconds = (by_zone(np.array(each) * inside).max(axis=(0, 2)) for each in both)
    changes = np.ptp(by_zone(np.array([survey.whole.ideal for survey in surveys])), axis=2)
    zones = np.array(
        [_longest(*pair, bend, swing, fmt.mantissa) for pair in zip(firsts, seconds, strict=True)]
    )
    is_level = changes.max(axis=0) < NEAREST / 2
    rise = float((firsts * 2.0**zones).max() / 2)
    offset_bits = int(zones[~is_level].max(initial=1))
    return Lines(tuple(np.where(is_level, span, zones).tolist() * 2), offset_bits, 3, rise)


def lines_for(surveys: Sequence[Survey], error: float) -> Lines:
    goal = surveys[0].goal
    # Beyond this, the function is not sampled past the ends of the result's range.
    swing = (goal.result.max - goal.result.min) / 4
    narrow = [survey for survey in surveys if isinstance(survey, NarrowSurvey)]
    spare = (min(error, aim(1)) if narrow else error) - NEAREST
    bend = 3.9 * spare if narrow else 9.6 * spare
    if isinstance(goal, PatternGoal):
        return _of_float(narrow, goal.floats, bend, swing)
    each = map(_narrow_differences, narrow) if narrow else map(_wide_differences, surveys)
    first, second = np.max([[sizes.max() for sizes in pair] for pair in each], axis=0)
    bits = _longest(first, second, bend, swing, goal.operand.bits)
    guard_bits = max(1 - math.frexp(0.3 * spare)[1], 0)
    return Lines((bits,), bits, guard_bits, first * 2.0**bits / 2)
