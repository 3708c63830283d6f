"""The range of acceptable float results for each input of a narrow format."""

from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Float, Format
from sspu_golden.formats.ieee import largest_finite, last_place, nearest, saturated

from ..inputs import every_input, in_steps

_MARGIN = 2.0**-10
"""In units of the last place. Results keep this far inside the bound, as measuring rounds too."""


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


def allowed_results(operand: Format, fmt: Float, values: Array, max_error: float) -> AllowedResults:
    """`values` are the true results, by the input's address."""
    sign, rounded = 1 << fmt.bits - 1, fmt.to_bits(nearest(fmt, values)).astype(np.int64)
    negative, closest, sizes = rounded // sign, rounded % sign, np.abs(saturated(fmt, values))

    # There is no choice at an input of zero or infinity, nor for zero, NaN or an overflow.
    x = in_steps(operand, every_input(operand))
    free = np.isfinite(x) & (x != 0) & (sizes > 0) & (closest <= fmt.last_finite)
    size = np.where(free, sizes, 0)
    ulp, reach = last_place(fmt, size), max_error - _MARGIN
    low = np.minimum(_pattern_at_most(fmt, np.ceil(size / ulp - reach) * ulp), closest)
    high = np.maximum(_pattern_at_most(fmt, np.floor(size / ulp + reach) * ulp), closest)

    following = np.roll(sizes, -1)
    linked = (
        (negative == np.roll(negative, -1)) & np.isfinite(x) & ~np.isnan(np.append(x[1:], np.nan))
    )
    return AllowedResults(
        negative,
        closest,
        np.where(free, low, closest),
        np.where(free, high, closest),
        no_fall=linked & (following >= sizes),
        no_rise=linked & (following <= sizes),
    )
