"""One line for each segment of one size, through the allowed results where there is such a line."""

from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Float

from .allowed import AllowedResults
from .plan import magnitude_of


@dataclass(frozen=True)
class Lines:
    """`rows` has each segment's sign, exponent, start and rise. They count only where it `fits`."""

    rows: Array
    fits: Array


def _best_rise(low: Array, high: Array, span: int) -> Array:
    """The rise, rounded down, of the line that has the widest margin to these bounds.

    The margin is concave in the rise, and the two points that pinch it say which way it grows.
    """
    size = low.shape[1]
    t = np.arange(size) / size
    rise, step = np.full(len(low), -2 * span), 2 * span
    while step:
        line = (rise + step)[:, None] * t
        rise += step * ((low - line).argmax(axis=1) > (high - line).argmin(axis=1))
        step //= 2
    return rise


def fit_lines(
    fmt: Float, allowed: AllowedResults, size: int, guard_bits: int, *, sloped: bool
) -> Lines:
    """`size` inputs make a segment. Unless `sloped`, every line is level."""
    unit, span = 1 << fmt.mantissa, 4 << fmt.mantissa + guard_bits
    negative, nearest, no_fall, no_rise = (
        array.reshape(-1, size)
        for array in (allowed.negative, allowed.nearest, allowed.no_fall, allowed.no_rise)
    )
    exponent = np.maximum(nearest.min(axis=1) // unit - 1, 0)

    def least_line(pattern: Array) -> Array:
        within = pattern - exponent[:, None] * unit
        return np.where(within < 2 * unit, within, 2 * (within - unit)) << guard_bits

    low, high = allowed.in_segments(size)
    # Below 1, a significand stands for a subnormal.
    low = np.maximum(least_line(low), (unit << guard_bits) * (exponent[:, None] > 0))
    high = np.minimum(least_line(high + 1), span) - 1
    middle = (least_line(nearest) + least_line(nearest + 1) - 1) / 2

    rises = [np.zeros_like(exponent)]
    if sloped and size > 1:
        best = _best_rise(low, high, span)
        rises += [best, best + 1]
    rows = np.column_stack([negative[:, 0], exponent, rises[0], rises[0]])
    fits, one_sign = np.zeros(len(rows), bool), (negative == negative[:, :1]).all(axis=1)
    for rise in rises:
        gain = rise[:, None] * np.arange(size) // size
        least, most = (low - gain).max(axis=1), (high - gain).min(axis=1)
        start = np.clip(np.rint((middle - gain).mean(axis=1)).astype(np.int64), least, most)
        steps = np.diff(magnitude_of(fmt, np.array(0), start[:, None] + gain >> guard_bits))
        against = (no_fall[:, :-1] & (steps < 0)) | (no_rise[:, :-1] & (steps > 0))
        found = ~fits & one_sign & (least <= most) & ~against.any(axis=1)
        rows[found, 2], rows[found, 3] = start[found], rise[found]
        fits |= found
    return Lines(rows, fits)
