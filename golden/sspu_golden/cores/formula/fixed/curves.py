"""What ball arithmetic proves of a function over a range: its own range, and its slope."""

import heapq
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.exact import POINT_RULES, Ball, ball, ball_arithmetic
from sspu_golden.expression.series import Enclosure, enclose
from sspu_golden.formats import Array

from ..statement import PartError

HUGE = 2.0**300
"""A range that reaches this far counts as having no end."""

_SPLITS, _SPLITS_TO_FIND_A_VALUE = 100, 1000
_MOST_PIECES = 4000
_LEVEL = 2.0**-8
"""A change of this share of the tolerance is too small to follow."""


def _above(value: Ball) -> float:
    """A double that the ball does not pass."""
    upper = value.upper()
    return float(upper) if float(upper) >= upper else math.nextafter(float(upper), math.inf)


def _enclosed(function: Expression, first: float, last: float) -> Enclosure:
    ends = ball(first), ball(last)
    return enclose(function, (ends[0] + ends[1]) / 2, (ends[1] - ends[0]) / 2, ends)


def _is_shortest(first: float, last: float) -> bool:
    return last - first <= max(abs(first), abs(last), 2.0**-72) * 2.0**-48


def _no_value(function: Expression, x: float) -> PartError:
    place = f"{function.variables[0]} is {x if abs(x) > 1e-30 else 0:.6g}"
    return PartError(function.text, f"has no value, or no bound, where {place}")


def _greatest(function: Expression, first: float, last: float, sign: int) -> float:
    """A bound on `sign` times the function, from halving whichever piece bounds it worst."""

    def piece(a: float, b: float) -> tuple[float, float, float, float]:
        found = _enclosed(function, a, b)
        end = found.high if sign > 0 else -found.low
        return -math.inf if end.is_nan() else -min(_above(end), HUGE), b - a, a, b

    def value(x: float) -> float:
        y = sign * float(function.value(POINT_RULES, ball(x)))
        return -HUGE if math.isnan(y) else min(max(y, -HUGE), HUGE)

    pieces, seen = [piece(first, last)], max(value(first), value(last))
    for splits in range(_SPLITS_TO_FIND_A_VALUE):
        worst, _, a, b = pieces[0]
        is_close = -worst - seen <= abs(seen) * 2.0**-10
        if _is_shortest(a, b) or is_close or (splits >= _SPLITS and worst > -math.inf):
            break
        middle = (a + b) / 2
        heapq.heapreplace(pieces, piece(a, middle))
        heapq.heappush(pieces, piece(middle, b))
        seen = max(seen, value(middle))
    if pieces[0][0] == -math.inf:
        raise _no_value(function, pieces[0][2])
    return max(-pieces[0][0], -HUGE)


@lru_cache(maxsize=64)
def range_of(function: Expression, first: float, last: float) -> tuple[float, float]:
    with ball_arithmetic():
        return -_greatest(function, first, last, -1), _greatest(function, first, last, 1)


class _Piece(NamedTuple):
    """Here the function is from `low` to `high`. Over a distance d it moves `slope * d + jump`."""

    first: float
    last: float
    low: float
    high: float
    slope: float
    jump: float


@dataclass(frozen=True)
class Profile:
    """A function that is clamped to limits, in pieces that have the fields of `_Piece`."""

    first: Array
    last: Array
    low: Array
    high: Array
    slope: Array
    jump: Array
    level: float

    def domain(self) -> tuple[float, float]:
        """Beyond these inputs the function is all but level."""
        counts = []
        for way in (1, -1):
            swing = np.maximum.accumulate(self.high[::way]) - np.minimum.accumulate(self.low[::way])
            counts.append(int(np.count_nonzero(swing <= 4 * self.level)))
        edges = np.r_[self.first, self.last[-1]]
        start = min(counts[0], len(edges) - 2)
        return float(edges[start]), float(edges[max(len(edges) - 1 - counts[1], start + 1)])

    def beyond(self, domain: tuple[float, float]) -> float:
        """How far the function moves, from an end of the domain outwards."""
        tails = self.first < domain[0], self.last > domain[1]
        return max(float(self.high[t].max() - self.low[t].min()) if t.any() else 0 for t in tails)

    def moved(
        self, domain: tuple[float, float], absolute: float, floor: float, ratio: float
    ) -> float:
        """How far the function moves within the domain, for an input with these errors."""
        inside = (self.last >= domain[0]) & (self.first <= domain[1])
        first, last = self.first[inside].clip(*domain), self.last[inside].clip(*domain)
        error = np.minimum(absolute, floor + ratio * np.maximum(np.abs(first), np.abs(last)))
        starts = last.searchsorted(np.nextafter(first - error, -np.inf))
        stops = first.searchsorted(np.nextafter(last + error, np.inf), "right")
        reach = np.column_stack([starts, stops]).reshape(-1)

        def over(combine: np.ufunc, values: Array) -> Array:
            """For each piece, over all those that the error can reach from it."""
            return np.asarray(combine.reduceat(np.r_[values[inside], 0], reach)[::2])

        by_slope = error * over(np.maximum, self.slope) + over(np.add, self.jump)
        by_range = over(np.maximum, self.high) - over(np.minimum, self.low)
        return float(np.minimum(by_slope, by_range).max())


def _piece(
    function: Expression, first: float, last: float, limits: tuple[float, float], level: float
) -> _Piece | None:
    """None if halves would say much more."""
    found, is_shortest = _enclosed(function, first, last), _is_shortest(first, last)
    if found.low.is_nan():
        if is_shortest:
            raise _no_value(function, first)
        return None
    ends = -_above(-found.low), _above(found.high)
    low, high = (min(max(end, limits[0]), limits[1]) for end in ends)
    if high - low <= level or is_shortest:
        return _Piece(first, last, low, high, 0, high - low)
    jump = 2 * _above(sum((term.rad() for term in found.terms), found.remainder))
    if not jump <= level:
        return None
    _, line, *bends = (power * _above(abs(term)) for power, term in enumerate(found.terms))
    width = limits[1] - limits[0]
    passes_far = ends[0] < limits[0] - width / 16 or ends[1] > limits[1] + width / 16
    if passes_far or sum(bends) > max(line / 8, width / 512):
        return None
    return _Piece(first, last, low, high, 2 * (line + sum(bends)) / (last - first), jump)


@lru_cache(maxsize=64)
def profile_of(
    function: Expression, first: float, last: float, limits: tuple[float, float], tolerance: float
) -> Profile:
    pieces, waiting = [], [(first, last)]
    with ball_arithmetic():
        while waiting:
            a, b = waiting.pop()
            if piece := _piece(function, a, b, limits, tolerance * _LEVEL):
                pieces.append(piece)
            else:
                waiting += [((a + b) / 2, b), (a, (a + b) / 2)]
            if len(pieces) > _MOST_PIECES:
                raise PartError(function.text, "is too rough to follow over its argument's range")
    starts, ends, low, high, slope, jump = np.array(pieces).T
    return Profile(starts, ends, low, high, slope, jump, tolerance * _LEVEL)
