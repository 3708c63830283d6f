"""Whether a default result format holds a core's results, and which format would.

A default is never swapped for another format. One that would be wrong or useless is refused, with
the flag that would serve.
"""

import math
from dataclasses import dataclass

from sspu_golden.errors import InputError

from .base import Fixed
from .ranges import format_holding, span
from .text import FRACTION_RANGE, SCALE_RANGE

LEAST_CODES = 4
"""Rounded results that fall on fewer codes than this say next to nothing."""
_OVERSHOOT = 0.01
"""The share of a format's range by which a result may pass its end, where that is over 1 LSB."""


@dataclass(frozen=True)
class Results:
    """The range of a core's finite true results, and the coarsest step that resolves them."""

    low: float
    high: float
    coarsest_step: float = math.inf

    def excess(self, fmt: Fixed) -> float:
        """How far the results pass an end of this format."""
        least, most = span(fmt)
        return max(least - self.low, self.high - most, 0)

    def overflow(self, fmt: Fixed) -> bool:
        return self.excess(fmt) > slack(fmt)

    def fault(self, default: Fixed) -> str | None:
        """Why this format cannot be the default, if it cannot."""
        if self.overflow(default):
            least, most = span(default)
            return (
                f"holds {least:.6g} to {most:.6g}, but the results run from {self.low:.6g} to "
                f"{self.high:.6g}"
            )
        if default.step > self.coarsest_step:
            return (
                f"has a step of {float(default.step):.6g}, but the results need one of at most "
                f"{self.coarsest_step:.3g}"
            )
        return None

    def finest_format(self, bits: int) -> Fixed | None:
        """The finest format of this width that holds the results, with no scale if one does."""
        reach, (least, most) = max(-self.low, self.high), FRACTION_RANGE
        if reach > SCALE_RANGE[1]:
            return None
        finest = min(bits + 1 - math.frexp(reach)[1], most)
        for fraction in range(finest, least - 1, -1):
            fmt = Fixed(bits, fraction, signed=self.low < 0)
            if self.excess(fmt) <= fmt.step:
                return fmt
        return format_holding(self.low, self.high, bits)

    def serving_format(self, bits: int, most_bits: int) -> Fixed | None:
        """Likewise, but wider if that is what it takes to resolve them."""
        formats = (self.finest_format(width) for width in range(bits, most_bits + 1))
        fine = (fmt for fmt in formats if fmt and fmt.step <= self.coarsest_step)
        return next(fine, self.finest_format(most_bits if self.coarsest_step else bits))

    def default(self, operand: Fixed, default: Fixed, most_bits: int = 32) -> Fixed:
        """`default`, if it serves. An operand with a scale has no default."""
        fault = self.fault(default)
        if fault or operand.has_scale:
            remedy = would_hold(self.serving_format(operand.bits, most_bits))
            raise refusal(operand, default, fault, remedy)
        return default


def slack(fmt: Fixed) -> float:
    """How far a result may pass an end of a default format."""
    least, most = span(fmt)
    return max(float(fmt.step), _OVERSHOOT * (most - least))


def would_hold(fmt: Fixed | None) -> str:
    if fmt is None:
        return "no format holds the results, and they saturate in one that --out-format names"
    return f"--out-format {fmt.text} would hold the results"


def refusal(operand: Fixed, default: Fixed, fault: str | None, remedy: str) -> InputError:
    if operand.has_scale:
        return InputError(f"an input with a scale needs out_format; {remedy}")
    return InputError(f"the default result format, {default.name}, {fault}; {remedy}")
