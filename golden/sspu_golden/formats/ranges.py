"""Formats that hold a given range of real values."""

import math
from dataclasses import replace

from sspu_golden.errors import InputError

from .base import Fixed, Scaled
from .text import SCALE_RANGE


def span(fmt: Fixed) -> tuple[float, float]:
    """The least and the greatest finite value of a format."""
    low, high = fmt.values([fmt.min + fmt.masked, fmt.max]).tolist()
    return low, high


def _short_scale(span: float, steps: int, digits: int) -> float:
    """The scale that covers `span` in so many steps, rounded up to so many significant digits."""
    finest = min(max(span / steps or 1.0, SCALE_RANGE[0]), SCALE_RANGE[1] / 2)
    exponent = math.floor(math.log10(finest)) - (digits - 1)
    return float(f"{math.ceil(finest / 10.0**exponent)}e{exponent}")


def format_spanning(
    low: float, high: float, bits: int, *, masked: bool = False, scale: float | None = None
) -> Scaled:
    """The signed format whose ends are nearest to these values, which must have zero between."""
    fmt = Scaled(bits, masked=masked)
    least, steps = fmt.min + masked, fmt.max - fmt.min - masked
    if scale is None:
        # So many digits leave the ends within a fraction of a step.
        scale = _short_scale(high - low, steps, digits=len(str(steps)) + 1)
    return replace(fmt, scale=scale, zero_point=least + round(min(-low / scale, steps)))


def format_holding(low: float, high: float, bits: int) -> Scaled:
    """The finest signed format with a short scale that holds these values, and zero."""
    low, high = min(low, 0.0), max(high, 0.0)
    # One code is spare, as the zero point is rounded.
    fmt = Scaled(bits, scale=_short_scale(high - low, (1 << bits) - 2, digits=3))
    return replace(fmt, zero_point=fmt.min + math.ceil(min(-low / fmt.scale, fmt.max - fmt.min)))


def missing_output(low: float, high: float, bits: int) -> InputError:
    """The refusal of an input with a scale and no out_format, whose results have this range."""
    return InputError(
        "an input with a scale needs out_format; "
        f"--out-format {format_holding(low, high, bits).text} would hold the results"
    )
