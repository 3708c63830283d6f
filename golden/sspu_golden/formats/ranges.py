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


def short_scale(scale: float, digits: int) -> float:
    """This scale, rounded up to so many significant digits. In place of 0 it gives 1."""
    finest = min(max(scale or 1.0, SCALE_RANGE[0]), SCALE_RANGE[1] / 2)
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
        scale = short_scale((high - low) / steps, digits=len(str(steps)) + 1)
    return replace(fmt, scale=scale, zero_point=least + round(min(-low / scale, steps)))


def format_holding(low: float, high: float, bits: int, *, masked: bool = False) -> Scaled:
    """The finest signed format with a short scale that holds these values, and zero."""
    low, high = min(low, 0.0), max(high, 0.0)
    # One code is spare, as the zero point is rounded.
    scale = short_scale((high - low) / ((1 << bits) - 2 - masked), digits=3)
    fmt = Scaled(bits, masked=masked, scale=scale)
    least = fmt.min + masked
    return replace(fmt, zero_point=least + math.ceil(min(-low / scale, fmt.max - least)))


def missing_output(low: float, high: float, bits: int) -> InputError:
    """The refusal of an input with a scale and no out_format, whose results have this range."""
    return InputError(
        "an input with a scale needs out_format; "
        f"--out-format {format_holding(low, high, bits).text} would hold the results"
    )
