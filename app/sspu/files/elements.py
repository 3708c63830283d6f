"""From the numbers in a text or .npy file to the elements of a format, and back."""

from collections.abc import Callable

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Float, Format, Integer
from sspu_golden.quantize import Exact, describe_clipping, round_to, to_reals

from .contents import Contents, Meaning

Locate = Callable[[int], str]
"""Names the place, and the value, at a flat index: "line 3: '1.5'"."""


def _refuse(flags: Array, locate: Locate, cause: str) -> None:
    if flags.any():
        raise InputError(f"{locate(int(np.argmax(flags)))} {cause}")


def to_elements(
    numbers: Array, meaning: Meaning, locate: Locate, exact: Exact | None = None
) -> Contents:
    if meaning.codes:
        return _from_codes(numbers, meaning, locate, exact)
    fmt = meaning.fmt
    if isinstance(fmt, Fixed):
        _refuse(np.isnan(numbers), locate, f"is NaN, which {fmt.name} cannot hold")
    elements, clipped = round_to(fmt, numbers, exact)
    if not clipped.any():
        return Contents(elements)
    hint = "; if the file holds codes, add --codes" if _could_be_codes(fmt, numbers) else ""
    if meaning.capture:
        note = f"{np.count_nonzero(clipped)} values are outside the range of {fmt.name}"
        return Contents(elements, [note + hint], outside=clipped)
    return Contents(elements, [describe_clipping(fmt, numbers, clipped) + hint])


def _could_be_codes(fmt: Format, numbers: Array) -> bool:
    if not isinstance(fmt, Fixed) or not fmt.fraction:
        return False
    with np.errstate(over="ignore"):
        doubles = numbers.astype(np.float64)
    return bool(np.all((doubles == np.rint(doubles)) & (np.abs(doubles) < 1 << fmt.bits)))


def _from_codes(numbers: Array, meaning: Meaning, locate: Locate, exact: Exact | None) -> Contents:
    fmt = meaning.fmt
    if numbers.dtype.kind == "f":
        fractional = ~np.isfinite(numbers) | (numbers != np.rint(numbers))
        _refuse(fractional, locate, "is no integer code; leave out --codes for real values")
    patterns, no_pattern = round_to(Integer(64, signed=False), numbers, exact)
    no_pattern |= patterns > (1 << fmt.bits) - 1
    if isinstance(fmt, Float):
        _refuse(no_pattern, locate, f"is no {fmt.bits}-bit pattern of {fmt.name}")
        return Contents(fmt.from_bits(patterns))
    codes, outside = round_to(Integer(64, signed=fmt.signed), numbers, exact)
    outside |= (codes < fmt.min) | (codes > fmt.max)
    cause = f"is outside the range {fmt.min} to {fmt.max} of {fmt.name} codes"
    if meaning.capture and outside.any() and not no_pattern.any():
        # Verilog's %d prints a plain wire without its sign.
        note = f"no code is negative and some pass {fmt.max}, so they are read as two's complement"
        return Contents(fmt.from_bits(patterns), [note])
    _refuse(outside, locate, cause)
    return Contents(codes.astype(fmt.dtype))


def to_numbers(elements: Array, meaning: Meaning) -> Array:
    fmt = meaning.fmt
    if not meaning.codes:
        return to_reals(fmt, elements)
    return fmt.to_bits(elements) if isinstance(fmt, Float) else elements
