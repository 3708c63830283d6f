"""An operand or the result of a core, and the formats that it may take."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Fixed, Scaled
from sspu_golden.formats.ranges import format_holding, format_spanning, short_scale, span
from sspu_golden.formats.text import FRACTION_RANGE

SCALES = ("any", "symmetric", "pow2")
"""Any scale and zero point; no zero point; or no zero point, and a step that is a power of two."""

Range = tuple[float, float]
"""From a value that is not positive to one that is not negative."""


def extent(values: Array) -> Range:
    """The range of the finite values, and of zero."""
    finite = values[np.isfinite(values)]
    return float(finite.min(initial=0)), float(finite.max(initial=0))


def holds(fmt: Fixed, low: float, high: float) -> bool:
    least, most = span(fmt)
    return least <= low and high <= most


@dataclass(frozen=True)
class End:
    """`given` is the format that the user has fixed, if any. `scales` is one of `SCALES`."""

    bits: int
    given: Fixed | None = None
    masked: bool = False
    scales: str = "any"

    def binary(self, low: float, high: float, count: int) -> Iterator[Fixed]:
        """So many sizes of format with no scale, from one that holds this range inwards."""
        widest, (least, most) = self.bits - 2 - math.frexp(max(-low, high))[1], FRACTION_RANGE
        for fraction in range(widest, widest + count):
            for signed in (True, False) if low == 0 and not self.masked else (True,):
                yield Fixed(self.bits, min(max(fraction, least), most), signed, self.masked)

    def finest_binary(self, low: float, high: float) -> Fixed:
        formats = list(self.binary(low, high, 4))
        holding = (fmt for fmt in formats if holds(fmt, low, high))
        return min(holding, key=lambda fmt: fmt.step, default=formats[0])

    def _symmetric(self, low: float, high: float, scale: float | None = None) -> Scaled:
        signed = low < 0 or self.masked
        codes = Fixed(self.bits, signed=signed)
        below = max(-codes.min - self.masked, 1)
        finest = max(-low / below, high / codes.max)
        scale = scale or short_scale(finest, digits=len(str(codes.max)) + 1)
        return Scaled(self.bits, signed=signed, masked=self.masked, scale=scale)

    def holding(self, low: float, high: float) -> Fixed:
        """The finest format that holds all of this range."""
        if self.given:
            return self.given
        if self.scales == "pow2":
            return self.finest_binary(low, high)
        if self.scales == "symmetric":
            return self._symmetric(low, high)
        return format_holding(low, high, self.bits, masked=self.masked)

    def spanning(self, low: float, high: float) -> Fixed:
        """Likewise, but an end may fall short by a fraction of a step."""
        if self.given or self.scales != "any":
            return self.holding(low, high)
        return format_spanning(low, high, self.bits, masked=self.masked)

    def with_step(self, low: float, step: float) -> Fixed:
        """The format with this step that goes down to `low`."""
        if self.scales != "any":
            return self._symmetric(low, 0, step)
        return format_spanning(low, low + step * ((1 << self.bits) - 1), self.bits, scale=step)

    def widened(self, fmt: Fixed, factor: float) -> Fixed:
        """A format that reaches `factor` times as far from zero."""
        if factor == 1:
            return fmt
        low, high = span(fmt)
        return self.spanning(low * factor, high * factor)
