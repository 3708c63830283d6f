"""Turning the tolerance band of a core's results into that of its polynomial, for one layout."""

import numpy as np

from sspu_golden.polynomial import ToleranceBand
from sspu_golden.polynomial.band import FREE

from .goal import Goal
from .plan import Layout, Mirror
from .survey import Survey


def _beside_tails(band: ToleranceBand, first: int, layout: Layout, survey: Survey) -> ToleranceBand:
    """The two outermost results must also keep their order with the tails' nearest ones."""
    goal = survey.goal
    if not goal.is_narrow:
        return band
    low, high = band.low.copy(), band.high.copy()
    for start, end, line in layout.tails(goal.operand):
        outer, inner = (end, end + 1) if end < layout.origin else (start, start - 1)
        value = min(max(line.at(outer), goal.result.min), goal.result.max)
        pair = survey.band(min(outer, inner), 1)
        pair = pair if outer < inner else pair.reversed()
        low[inner - first] = max(low[inner - first], value + pair.least_step[0])
        high[inner - first] = min(high[inner - first], value + pair.most_step[0])
    return ToleranceBand(band.ideal, low, high, band.least_step, band.most_step)


def _before_clamps(band: ToleranceBand, layout: Layout, goal: Goal) -> ToleranceBand:
    """Where logic clamps, anything beyond the limit will do. Elsewhere the table must clamp."""
    least, most = goal.result.min, goal.result.max
    ideal, low, high, held = band.ideal, band.low, band.high, np.zeros(len(band), bool)
    if layout.clamp_high:
        low = np.where((ideal >= most + goal.error) & (high == most), most, low)
        held |= low == most
    if layout.clamp_low:
        high = np.where((ideal <= least - goal.error) & (low == least), least, high)
        held |= high == least
    level = held[1:] & held[:-1] & (low[1:] == low[:-1])
    return ToleranceBand(
        ideal.clip(-FREE if layout.clamp_low else least, FREE if layout.clamp_high else most),
        np.where(layout.clamp_low & (low == least), -FREE, low),
        np.where(layout.clamp_high & (high == most), FREE, high),
        np.where(level, -FREE, band.least_step),
        np.where(level, FREE, band.most_step),
    )


def _folded(band: ToleranceBand, origin: int, mirror: Mirror) -> ToleranceBand:
    """What suits both halves of a band whose middle is the origin."""
    count = len(band) // 2
    left, right = band.part(1, count).reversed(), band.part(count, count)
    line, sign = mirror.line.at(origin + np.arange(count)), mirror.sign
    low, high = (sign * (limit - line) for limit in (right.low, right.high)[::sign])
    steps = (right.least_step, right.most_step)[::sign]
    least_step, most_step = (sign * (step - mirror.line.gain) for step in steps)
    return ToleranceBand(
        np.where(left.is_closed, left.ideal, sign * (right.ideal - line)),
        np.maximum(left.low, low),
        np.minimum(left.high, high),
        np.maximum(left.least_step, least_step),
        np.minimum(left.most_step, most_step),
    )


def polynomial_band(survey: Survey, layout: Layout) -> ToleranceBand | None:
    """None if no polynomial could serve."""
    first = layout.origin - (1 << layout.bits) if layout.mirror else layout.origin
    band = survey.band(first, layout.bits + bool(layout.mirror))
    band = _before_clamps(_beside_tails(band, first, layout, survey), layout, survey.goal)
    band = _folded(band, layout.origin, layout.mirror) if layout.mirror else band
    return None if (band.low > band.high).any() else band
