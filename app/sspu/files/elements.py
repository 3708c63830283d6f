"""From the numbers in a text or .npy file to the elements of a format, and back."""

from collections.abc import Callable

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Float, Format, Integer
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.formats.quantize import Exact, describe_clipping, round_to, to_reals

from .contents import BATCH, Contents, Encoding

Locate = Callable[[int], str]
"""Names the place, and the value, at a flat index: "line 3: '1.5'"."""
LastDigit = Callable[[int], float]
"""What the last digit of the number at a flat index is worth: 0.01 for 2.50."""


def _refuse(flags: Array, locate: Locate, cause: str) -> None:
    if flags.any():
        raise InputError(f"{locate(int(np.argmax(flags)))} {cause}")


def to_elements(
    numbers: Array,
    encoding: Encoding,
    locate: Locate,
    exact: Exact | None = None,
    last_digit: LastDigit | None = None,
) -> Contents:
    if encoding.codes:
        return _from_codes(numbers, encoding, locate, exact)
    fmt = encoding.fmt
    if isinstance(fmt, Fixed):
        _refuse(np.isnan(numbers), locate, f"is NaN, which {fmt.name} cannot hold")
    elements, clipped = _rounded(fmt, numbers, exact)
    found = Contents(elements, reals=numbers)
    if encoding.capture:
        found.excess = np.where(clipped, 0, _excess(fmt, elements, numbers, last_digit))
    if not clipped.any():
        return found
    flag = "--actual-codes" if encoding.capture else "--codes"
    hint = f"; if the file holds codes, add {flag}" if _could_be_codes(fmt, numbers) else ""
    if encoding.capture:
        note = f"{np.count_nonzero(clipped)} values are outside the range of {fmt.name}"
        found.notes, found.outside = [note + hint], clipped
    else:
        found.notes = [describe_clipping(fmt, numbers, clipped) + hint]
    return found


def _rounded(fmt: Format, numbers: Array, exact: Exact | None) -> tuple[Array, Array]:
    flat = numbers.reshape(-1)
    elements, clipped = np.empty(flat.size, fmt.dtype), np.empty(flat.size, bool)

    def exact_from(start: int) -> Exact | None:
        return None if exact is None else lambda index: exact(start + index)

    for start in range(0, flat.size, BATCH):
        span = slice(start, start + BATCH)
        elements[span], clipped[span] = round_to(fmt, flat[span], exact_from(start))
    return elements.reshape(numbers.shape), clipped.reshape(numbers.shape)


def _excess(fmt: Format, elements: Array, numbers: Array, last_digit: LastDigit | None) -> Array:
    """How far in LSB each number lies above its element; 0 if it is that element, as printed."""
    with np.errstate(all="ignore"):
        doubles, values = numbers.astype(np.float64), to_reals(fmt, elements).astype(np.float64)
        apart: Array = np.nan_to_num(doubles - values, posinf=0, neginf=0).reshape(-1)
        if isinstance(fmt, Fixed) and fmt.has_scale:
            # A scale times a code is seldom a float, and frameworks work it out in float32.
            apart[np.abs(apart) <= np.abs(values).reshape(-1) * 2.0**-22] = 0
        if last_digit is not None:
            off = np.flatnonzero(apart)
            units = np.fromiter(map(last_digit, off.tolist()), np.float64, off.size)
            apart[off[np.abs(apart[off]) < 0.999 * units]] = 0  # Rounded, or cut, in print.
        apart = apart.reshape(numbers.shape)
        if isinstance(fmt, Fixed):
            return apart / float(fmt.step)
        return np.where(apart == 0, 0, -ulp_error(fmt, elements, doubles))


def _could_be_codes(fmt: Format, numbers: Array) -> bool:
    if not isinstance(fmt, Fixed) or fmt.is_whole:
        return False
    flat = numbers.reshape(-1)
    with np.errstate(over="ignore"):
        parts = (flat[at : at + BATCH].astype(np.float64) for at in range(0, flat.size, BATCH))
        return all(np.all((p == np.rint(p)) & (np.abs(p) < 1 << fmt.bits)) for p in parts)


def _from_codes(
    numbers: Array, encoding: Encoding, locate: Locate, exact: Exact | None
) -> Contents:
    fmt = encoding.fmt
    if numbers.dtype.kind == "f":
        fractional = ~np.isfinite(numbers) | (numbers != np.rint(numbers))
        _refuse(fractional, locate, "is no integer code; leave out --codes for real values")
    patterns, no_pattern = round_to(Integer(64, signed=False), numbers, exact)
    if isinstance(fmt, Float):
        outside = no_pattern | (patterns > (1 << fmt.bits) - 1)
        cause = f"is no {fmt.bits}-bit pattern of {fmt.name}"
        return within_range(fmt.from_bits(patterns), outside, encoding, locate, cause)
    codes, outside = round_to(Integer(64, signed=fmt.signed), numbers, exact)
    outside |= (codes < fmt.min) | (codes > fmt.max)
    unsigned = encoding.capture and fmt.signed and outside.any() and not no_pattern.any()
    if unsigned and _are_wire_values(patterns, encoding):
        note = f"no code is negative and some pass {fmt.max}, so they are read as two's complement"
        return Contents(fmt.from_bits(patterns), [note])
    cause = f"is outside the range {fmt.min} to {fmt.max} of {fmt.name} codes"
    return within_range(codes.astype(fmt.dtype), outside, encoding, locate, cause)


def _are_wire_values(patterns: Array, encoding: Encoding) -> bool:
    """Whether these are codes as Verilog's %d prints an unsigned wire: without their sign."""
    fmt, bits = encoding.fmt, encoding.container or encoding.fmt.bits
    codes = fmt.from_bits(patterns)
    return any(np.array_equal(patterns, wire.to_bits(codes)) for wire in (fmt, Fixed(bits)))


def within_range(
    elements: Array, outside: Array, encoding: Encoding, locate: Locate, cause: str
) -> Contents:
    """A code that is `outside` the format is refused in an input, and a finding in a capture."""
    if not encoding.capture or not outside.any():
        _refuse(outside, locate, cause)
        return Contents(elements)
    return Contents(elements, [f"{locate(int(np.argmax(outside)))} {cause}"], outside=outside)


def to_numbers(elements: Array, encoding: Encoding) -> Array:
    fmt = encoding.fmt
    if not encoding.codes:
        return to_reals(fmt, elements)
    return fmt.to_bits(elements) if isinstance(fmt, Float) else elements
