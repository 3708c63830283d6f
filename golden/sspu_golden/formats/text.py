"""Number formats as users write them."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from sspu_golden.errors import InputError
from sspu_golden.validation import whole

from .base import ALL_FLOATS, Fixed, Format, Scaled

SCALE_RANGE = 1e-100, 1e100
"""Far beyond any network's, and narrow enough that no product of scales overflows a double."""

FRACTION_RANGE = -32, 64

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
_RATIO = re.compile(rf"({_NUMBER})(?:/({_NUMBER}))?", re.ASCII)
_BINARY = re.compile(r"(u?)(\d{1,9})/([-+]?\d{1,9})", re.ASCII)
_SCALED = re.compile(r"(u?)int(\d{1,9}):([^:]*)(?::([^:]*))?", re.ASCII)
_LONGEST = 200
_FIXED_EXAMPLES = "16/12, u8/8, int8:0.047:-3"


def parse_scale(name: str, text: str) -> float:
    """The double nearest to a positive number or ratio, such as 3e-6 or 1/256."""
    found = _RATIO.fullmatch(text.lower()) if len(text) <= _LONGEST else None
    if not found or not (divisor := Fraction(found[2] or 1)):
        raise InputError(f"{name} must be a number or a ratio such as 1/256, not {text[:40]!r}")
    scale, (least, most) = Fraction(found[1]) / divisor, SCALE_RANGE
    if scale <= 0:
        raise InputError(f"{name} must be positive, not {text}")
    if not least / 2 < scale < most * 2 or not least <= float(scale) <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {text}")
    return float(scale)


def _scaled(bits: int, signed: bool, scale: str, zero_point: str | None) -> Scaled:
    fmt = Scaled(bits, signed=signed, scale=parse_scale("the scale", scale))
    if zero_point is None:
        return fmt
    if not re.fullmatch(r"[-+]?\d{1,20}", zero_point, re.ASCII):
        raise InputError(f"the zero point must be an integer, not {zero_point!r}")
    return replace(fmt, zero_point=whole("the zero point", int(zero_point), fmt.min, fmt.max))


@lru_cache(maxsize=256)
def _parsed(text: str) -> Format:
    if text in ALL_FLOATS:
        return ALL_FLOATS[text]
    if found := _BINARY.fullmatch(text):
        bits = whole("the width", int(found[2]), 2, 32)
        return Fixed(bits, whole("the fraction bits", int(found[3]), *FRACTION_RANGE), not found[1])
    if found := _SCALED.fullmatch(text):
        return _scaled(whole("the width", int(found[2]), 2, 32), not found[1], found[3], found[4])
    raise InputError(f"write one like {_FIXED_EXAMPLES} or {', '.join(ALL_FLOATS)}")


def parse_format(text: object, name: str = "format") -> Format:
    if not isinstance(text, str):
        raise InputError(f"{name} must be text such as '16/12', not {text!r}")
    try:
        return _parsed(text.strip().lower().replace("−", "-"))
    except InputError as error:
        raise InputError(f"{name} {text[:_LONGEST]!r} is no format: {error}") from None


def parse_fixed(text: object, name: str = "format") -> Fixed:
    if not isinstance(fmt := parse_format(text, name), Fixed):
        raise InputError(
            f"{name} must be a fixed format for this core, not {fmt.name}; "
            f"write one like {_FIXED_EXAMPLES}"
        )
    return fmt
