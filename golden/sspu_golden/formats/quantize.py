"""Between real values and number formats: round once, to nearest even, and saturate."""

import math
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.validation import switch, whole

from .base import ML_DTYPES, Array, Fixed, Float, Format, Integer, Scaled, as_array, position
from .ieee import largest_finite

MAX_CODE_BITS = 33
LONG_CODE = 2.0**50
"""From here up, a double has too few fraction bits to tell which way a code should round."""

MASK_LEVEL = -5000
"""Frameworks mask an element by adding −1e4, −1e9 or the least float to it."""

Exact = Callable[[int], Any]
"""Gives the number that the double at a flat index stands for: an int, Decimal or long double."""


def quantize(values: ArrayLike, *, n: int, b: int, mask: bool = False) -> Array:
    """The nearest signed `n`-bit codes with `b` fraction bits, as int64. Ties go to even.

    Values beyond the range saturate, with a warning that counts them. NaN is refused. With
    `mask`, the lowest code is for −∞, and for values from `MASK_LEVEL` down that no code holds.
    """
    n = whole("n", n, 2, 32)
    fmt = Fixed(n, whole("b", b, 0, n - 1), masked=switch("mask", mask))
    return to_elements(fmt, values)


def as_reals(name: str, values: ArrayLike) -> Array:
    reals = as_array(name, values)
    if not is_real(reals.dtype):
        raise InputError(f"{name} must be real numbers, not {reals.dtype.name}")
    return reals


def to_elements(fmt: Format, values: ArrayLike, name: str = "values") -> Array:
    """A caller's real values in any format. The warning points at that caller's line."""
    reals = as_reals(name, values)
    if isinstance(fmt, Fixed) and np.isnan(reals).any():
        raise InputError(f"{name}{position(np.isnan(reals))} is NaN, which {fmt.name} cannot hold")
    elements, clipped = round_to(fmt, reals)
    if clipped.any():
        warnings.warn(describe_clipping(fmt, reals, clipped), stacklevel=3)
    return elements


def dequantize(codes: ArrayLike, *, b: int) -> Array:
    """The values of integer codes with `b` fraction bits, as float64."""
    array = as_array("codes", codes)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"codes must be integers, not {array.dtype.name}")
    return np.asarray(np.ldexp(array.astype(np.float64), -whole("b", b, 0, MAX_CODE_BITS)))


def is_real(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biuf" or dtype.name in ML_DTYPES.values()


def are_masks(fmt: Fixed, reals: Array) -> Array:
    """Which values are −∞, or are from `MASK_LEVEL` down and below every code of the format."""
    lowest = float(fmt.values(fmt.min + fmt.masked - 0.5))
    return np.asarray(np.less(reals, np.float64(min(lowest, math.nextafter(MASK_LEVEL, 0)))))


def to_reals(fmt: Format, elements: Array) -> Array:
    """What the elements stand for, in one of numpy's own types."""
    if isinstance(fmt, Float):
        return elements.astype(np.float32) if fmt.name in ML_DTYPES else elements
    reals = elements if fmt.is_whole and not fmt.masked else fmt.values(elements)
    return np.where(elements == fmt.min, -np.inf, reals) if fmt.masked else reals


def round_to(fmt: Format, reals: Array, exact: Exact | None = None) -> tuple[Array, Array]:
    """The nearest elements of `fmt`, and which of them saturated. Only a float format takes NaN.

    If `reals` were themselves rounded from something longer, `exact` decides the close calls.
    """
    if isinstance(fmt, Float) and reals.dtype.name == fmt.dtype.name:
        return reals.astype(fmt.dtype), np.zeros(reals.shape, bool)
    flat = reals.reshape(-1)
    if isinstance(fmt, Integer) and flat.dtype.kind in "iu":
        held = np.iinfo(flat.dtype)
        limited = np.clip(flat, max(fmt.min, held.min), min(fmt.max, held.max))
        elements, clipped = limited.astype(fmt.dtype), limited != flat
    else:
        if exact is None and flat.dtype.itemsize >= 8 and flat.dtype.name != "float64":
            exact = flat.item
        with np.errstate(over="ignore", invalid="ignore"):
            doubles = flat.astype(np.float64)
            if exact is not None and not isinstance(fmt, Scaled):
                _step_off_false_ties(fmt, doubles, exact)
            if isinstance(fmt, Float):
                elements, clipped = _to_float(fmt, doubles)
            else:
                elements, clipped = _to_fixed(fmt, doubles, exact or doubles.item)
    return elements.reshape(reals.shape), clipped.reshape(reals.shape)


def _last_place(fmt: Format, doubles: Array) -> Any:
    """The exponent of the format's spacing around each value."""
    if isinstance(fmt, Fixed):
        return -fmt.fraction
    return np.maximum(np.frexp(doubles)[1] - 1, 1 - fmt.bias) - fmt.mantissa


def _step_off_false_ties(fmt: Format, doubles: Array, exact: Exact) -> None:
    """Rounding twice goes wrong only where the first lands on a tie of the second, or overflows."""
    steps = np.abs(np.ldexp(doubles, -_last_place(fmt, doubles)))
    for index in np.flatnonzero((steps % 1 == 0.5) | np.isinf(doubles)).tolist():
        true, double = exact(index), doubles.item(index)
        if true != double:
            doubles[index] = math.nextafter(double, math.inf if true > double else -math.inf)


def _to_float(fmt: Float, doubles: Array) -> tuple[Array, Array]:
    place = _last_place(fmt, doubles)
    rounded = np.ldexp(np.rint(np.ldexp(doubles, -place)), place)
    largest = largest_finite(fmt)
    clipped = (fmt.saturates | np.isfinite(doubles)) & (np.abs(rounded) > largest)
    rounded[clipped] = np.copysign(largest, rounded[clipped])
    return rounded.astype(fmt.dtype), clipped


def _nearest_steps(fmt: Fixed, doubles: Array, exact: Exact) -> Array:
    if not fmt.has_scale:
        return np.asarray(np.rint(np.ldexp(doubles, fmt.fraction)))
    steps = doubles / float(fmt.step)
    rounded = np.rint(steps)
    # The division has rounded once already, so a close call is made again in exact arithmetic.
    close = (np.abs(steps - rounded) >= 0.5 - np.abs(steps) * 2.0**-50) & (np.abs(steps) < 2.0**34)
    for index in np.flatnonzero(close).tolist():
        rounded[index] = round(Fraction(*exact(index).as_integer_ratio()) / fmt.step)
    return np.asarray(rounded)


def _to_fixed(fmt: Fixed, doubles: Array, exact: Exact) -> tuple[Array, Array]:
    low, high = fmt.min + fmt.masked, fmt.max
    rounded = _nearest_steps(fmt, doubles, exact) + fmt.zero
    below, above = rounded < low, rounded > high
    long = (np.abs(rounded) >= LONG_CODE) & ~below & ~above
    codes = np.where(below | above | long, 0, rounded).astype(fmt.dtype)
    codes[below], codes[above] = low, high
    clipped = below | above
    for index in np.flatnonzero(long).tolist():
        code = int(round(exact(index)))  # noqa: RUF046 (a long double rounds to a long double)
        codes[index], clipped[index] = min(max(code, low), high), not low <= code <= high
    if fmt.masked:
        masked = np.isneginf(doubles) | (below & (doubles <= MASK_LEVEL))
        codes[masked], clipped[masked] = fmt.min, False
    return codes, clipped


def describe_clipping(fmt: Format, reals: Array, clipped: Array) -> str:
    """One line that counts the saturated values, and says where to get a better format."""
    with np.errstate(over="ignore"):
        lost = reals[clipped].astype(np.float64)
    finite = lost[np.isfinite(lost)]
    parts = [f"{lost.size} of {reals.size} values clipped to the range of {fmt.name}"]
    if finite.size:
        parts.append(f"they reach {finite[np.argmax(np.abs(finite))]:g}")
    if finite.size < lost.size:
        parts.append(f"{lost.size - finite.size} infinite")
    if isinstance(fmt, Fixed) and not isinstance(fmt, Integer) and are_masks(fmt, lost).any():
        parts.append("if they are masked scores, a softmax needs mask")
    if finite.size and isinstance(fmt, Fixed) and not isinstance(fmt, Integer):
        # A format that holds the rarest outlier often does more harm than clipping it.
        parts.append("`sspu calibrate` finds the format that suits the data")
    return "; ".join(parts)
