"""The layouts that a function allows: its tails, the windows between them, and its symmetry.

Each is guessed from a few values. None is trusted: the finished plan is checked on every input.
A layout turns the tolerance band of the core's results into that of its polynomial.
"""

import math
from collections.abc import Iterator

import numpy as np

from sspu_golden.expression.exact import Ball, ball_arithmetic, nearest_whole
from sspu_golden.polynomial import ToleranceBand
from sspu_golden.polynomial.band import FREE

from .goal import Goal
from .plan import MAX_GAIN_BITS, MAX_OFFSET_BITS, Layout, LinearMap, Mirror
from .survey import Survey

_UNALIGNED_BITS = 3
"""Of a window's origin. So few need no adder to take it from the input."""
_MIRROR_SLACK = 2.0**-8


def _values(survey: Survey, *codes: int) -> list[Ball]:
    return survey.goal.curve(0).exact(codes, survey.effort)


def _ramp(end: int, value: Ball, slope: float) -> LinearMap | None:
    """The line through this value whose slope is the nearest power of two."""
    power = math.frexp(slope * 1.5)[1] - 1
    if not (0 < abs(slope) < math.inf and abs(value) < 2.0**50 and -32 <= power < MAX_GAIN_BITS):
        return None
    gain, shift = (1 if slope > 0 else -1) << max(power, 0), max(-power, 0)
    offset = nearest_whole(value * (1 << shift)) - gain * end + (1 << shift >> 1)
    return LinearMap(offset, gain, shift) if offset.bit_length() <= MAX_OFFSET_BITS else None


def _lines_from(survey: Survey, end: int, inward: int) -> list[LinearMap]:
    """The constants and the ramp that pass by the result at one end of the inputs."""
    result, (value, inner) = survey.goal.result, _values(survey, end, end + inward)
    clamped = min(max(float(value), result.min), result.max)
    constants = dict.fromkeys((round(clamped), math.floor(clamped), math.ceil(clamped)))
    with ball_arithmetic():
        ramp = _ramp(end, value, float((inner - value) * inward))
    return [*map(LinearMap, constants), *([ramp] if ramp else [])]


def _origin(least: int, most: int, bits: int) -> int | None:
    """The roundest origin in this range for a window of `2**bits` codes, if any is round enough."""
    zeros = range(bits, max(bits - _UNALIGNED_BITS, 0) - 1, -1)
    return next((most >> low << low for low in zeros if most >> low << low >= least), None)


def _windows(survey: Survey, belows: list[LinearMap], aboves: list[LinearMap]) -> Iterator[Layout]:
    operand = survey.goal.operand
    below = max(belows, key=lambda line: survey.unserved(line)[0])
    above = min(aboves, key=lambda line: survey.unserved(line)[1])
    # The window holds `first` and `last`. If the tails overlap, it need only touch the overlap.
    first, last = survey.unserved(below)[0], survey.unserved(above)[1]
    bits = operand.bits
    for bits in range(max(last - first, 1).bit_length(), operand.bits):
        highest = operand.max + 1 - (1 << bits)
        origin = _origin(max(last + 1 - (1 << bits), operand.min), min(first, highest), bits)
        if origin is not None:
            tails = below if origin > operand.min else None, above if origin < highest else None
            yield Layout(origin, bits, *tails)
            if origin % (1 << (bits - 1)) == 0:
                break
    # Rows for a short tail may cost less than the logic that detects it.
    if bits + 2 >= operand.bits:
        yield Layout(operand.min, operand.bits)


def _mirror(survey: Survey, centre: int, reach: int) -> Mirror | None:
    """f(centre + d) as a line, plus or minus f(centre - d), if a few values of d agree."""
    distances = sorted({max(reach * share // 97, 1) for share in (1, 13, 41, 67, 89)})
    lefts = _values(survey, *(centre - d for d in distances))
    rights = _values(survey, *(centre + d for d in distances))
    for sign in (-1, 1):
        with ball_arithmetic():
            rests = [float(right - sign * left) for left, right in zip(lefts, rights, strict=True)]
        if len(rests) < 2 or not all(abs(rest) < 2.0**50 for rest in rests):
            continue
        gain = round((rests[-1] - rests[0]) / (distances[-1] - distances[0]))
        total = round(rests[0] - gain * distances[0])
        gaps = (abs(rest - total - gain * d) for rest, d in zip(rests, distances, strict=True))
        if (
            max(gaps) < _MIRROR_SLACK
            and gain.bit_count() <= 1
            and gain.bit_length() <= MAX_GAIN_BITS
        ):
            return Mirror(LinearMap(total - gain * centre, gain), sign)
    return None


def _folds(survey: Survey, belows: list[LinearMap]) -> Iterator[Layout]:
    operand = survey.goal.operand
    tail = max((line for line in belows if not line.gain), key=lambda c: survey.unserved(c)[0])
    for centre in dict.fromkeys((operand.zero, (operand.min + operand.max + 1) // 2)):
        slack = min(centre - operand.min, operand.max + 1 - centre)
        for bits in range(
            max(centre - survey.unserved(tail)[0], 2).bit_length(), slack.bit_length()
        ):
            if not (mirror := _mirror(survey, centre, (1 << bits) - 1)):
                break
            layout = Layout(centre, bits, tail, mirror=mirror)
            uppers = (line for first, _, line in layout.tails(operand) if first > centre)
            if all(survey.unserved(line)[1] <= layout.served[1] for line in uppers):
                yield layout
                break


def layouts(survey: Survey) -> Iterator[Layout]:
    """Without their clamps."""
    operand = survey.goal.operand
    belows = _lines_from(survey, operand.min, 1)
    yield from _windows(survey, belows, _lines_from(survey, operand.max, -1))
    yield from _folds(survey, belows)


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
