"""Number formats: what an element means, which arrays may hold it, and its bits."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sspu_golden.errors import InputError

Array = NDArray[Any]


def as_array(name: str, values: ArrayLike) -> Array:
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise InputError(f"{name} has masked elements; give them a value with .filled()")
    try:
        return np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is not a rectangular array of numbers") from error


def position(flags: Array) -> str:
    """The index of the first true flag, as a user would type it."""
    return str([int(i) for i in np.unravel_index(int(np.argmax(flags)), flags.shape)])


def word_dtype(bits: int, *, signed: bool = False) -> np.dtype[Any]:
    """The smallest numpy integer type with at least `bits` bits."""
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bits)
    return np.dtype(f"{'i' if signed else 'u'}{size}")


def _exactly(name: str, values: ArrayLike, dtype: np.dtype[Any]) -> Array:
    array = as_array(name, values)
    if array.dtype.name != dtype.name:
        raise InputError(f"{name} must have dtype {dtype.name}, not {array.dtype.name}")
    return array.astype(dtype, copy=False)


@dataclass(frozen=True)
class Fixed:
    """A `bits`-wide code that stands for code / 2**fraction. Arrays of codes are int64.

    With `masked`, the lowest code stands for minus infinity.
    """

    bits: int
    fraction: int = 0
    signed: bool = True
    masked: bool = False

    @property
    def name(self) -> str:
        return f"{'signed' if self.signed else 'unsigned'} {self.bits}/{self.fraction}"

    @property
    def error_unit(self) -> str:
        return "LSB"

    @property
    def text(self) -> str:
        """The format as --in-format takes it."""
        return f"{'' if self.signed else 'u'}{self.bits}/{self.fraction}"

    @property
    def step(self) -> Fraction:
        """One LSB, exactly. A code stands for `step * (code - zero)` in every fixed format."""
        return Fraction(2) ** -self.fraction

    @property
    def zero(self) -> int:
        return 0

    @property
    def has_scale(self) -> bool:
        return False

    @property
    def has_binary_step(self) -> bool:
        return (self.step.numerator * self.step.denominator).bit_count() == 1

    @property
    def is_whole(self) -> bool:
        """Whether each code stands for itself."""
        return self.step == 1 and not self.zero

    def values(self, codes: ArrayLike) -> Array:
        """What these codes stand for, as the nearest doubles. It knows nothing of masks."""
        return np.asarray((np.asarray(codes, np.float64) - self.zero) * float(self.step))

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int64)

    @property
    def min(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def max(self) -> int:
        return (1 << (self.bits - self.signed)) - 1

    def check(self, name: str, values: ArrayLike) -> Array:
        """`values` as an array of this format, which may share their memory."""
        codes = as_array(name, values)
        if codes.size and codes.dtype.kind not in "iu":
            raise InputError(
                f"{name} must hold integer codes, not {codes.dtype.name}; "
                "sspu.quantize converts real values"
            )
        if codes.size and (int(codes.min()) < self.min or int(codes.max()) > self.max):
            outside = (codes < self.min) | (codes > self.max)
            raise InputError(
                f"{name}{position(outside)} is {codes[outside][0]}, outside the range "
                f"{self.min} to {self.max} of {self.name}"
            )
        return codes.astype(self.dtype, copy=False)

    def to_bits(self, codes: Array) -> Array:
        """Each code's bit pattern, in the smallest unsigned type that holds it."""
        word = word_dtype(self.bits)
        return codes.astype(word) & word.type((1 << self.bits) - 1)

    def from_bits(self, patterns: Array) -> Array:
        """The codes with these patterns. Higher bits are ignored."""
        spare = 64 - self.bits
        top = patterns.astype(np.uint64)  # Shifted in place: a copy would cost more than a shift.
        top <<= np.uint64(spare)
        codes = top.view(np.int64) if self.signed else top
        codes >>= codes.dtype.type(spare)
        return codes.astype(self.dtype, copy=False)


@dataclass(frozen=True)
class Scaled(Fixed):
    """A code that stands for scale * (code - zero_point), as in ONNX and TFLite.

    Its `fraction` is 0 and means nothing: code that serves every fixed format uses `step`.
    """

    scale: float = 1.0
    zero_point: int = 0

    @property
    def name(self) -> str:
        zero = f":{self.zero_point}" if self.zero_point else ""
        return f"{'' if self.signed else 'u'}int{self.bits}:{self.scale!r}{zero}"

    text = name

    @property
    def step(self) -> Fraction:
        return Fraction(self.scale)

    @property
    def zero(self) -> int:
        return self.zero_point

    @property
    def has_scale(self) -> bool:
        return True


@dataclass(frozen=True)
class Integer(Fixed):
    """A machine integer. Its arrays have exactly its numpy type."""

    @property
    def name(self) -> str:
        return self.dtype.name

    @property
    def dtype(self) -> np.dtype[Any]:
        return word_dtype(self.bits, signed=self.signed)

    def check(self, name: str, values: ArrayLike) -> Array:
        return _exactly(name, values, self.dtype)


ML_DTYPES = {"bf16": "bfloat16", "fp8_e4m3": "float8_e4m3fn", "fp8_e5m2": "float8_e5m2"}
"""The float types that numpy lacks, and their names in ml_dtypes."""


@dataclass(frozen=True)
class Float:
    """A binary float, laid out as in IEEE 754. `mantissa` leaves out the hidden bit.

    A magnitude is a bit pattern without its sign.

    Parameters:
        saturates: Too large a result, ±∞ included, becomes the largest number.
        has_infinity: Without one, the top exponent holds numbers, and only all ones is NaN.
    """

    name: str
    exponent: int
    mantissa: int
    saturates: bool = False
    has_infinity: bool = True

    @property
    def error_unit(self) -> str:
        return "ulp"

    @property
    def text(self) -> str:
        return self.name

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.name not in ML_DTYPES:
            return np.dtype(f"float{self.bits}")
        import ml_dtypes  # Takes over a second, so only those who use its types wait for it.

        return np.dtype(getattr(ml_dtypes, ML_DTYPES[self.name]))

    @property
    def bits(self) -> int:
        return 1 + self.exponent + self.mantissa

    @property
    def bias(self) -> int:
        return (1 << (self.exponent - 1)) - 1

    @property
    def last_ordered(self) -> int:
        """The greatest magnitude that is not NaN."""
        sign = 1 << (self.bits - 1)
        return sign - (1 << self.mantissa) if self.has_infinity else sign - 2

    @property
    def last_finite(self) -> int:
        """The magnitude of the largest number."""
        return self.last_ordered - self.has_infinity

    @property
    def overflow(self) -> int:
        """The magnitude of a result that is too large."""
        return self.last_finite if self.saturates else self.last_ordered

    @property
    def top_exponent(self) -> int:
        """That of the largest number, as it is stored."""
        return self.last_finite >> self.mantissa

    @property
    def quiet_nan(self) -> int:
        """The pattern of the positive canonical quiet NaN."""
        return self.last_ordered + (1 << (self.mantissa - 1) if self.has_infinity else 1)

    def check(self, name: str, values: ArrayLike) -> Array:
        return _exactly(name, values, self.dtype)

    def to_bits(self, values: Array) -> Array:
        return values.view(word_dtype(self.bits))

    def from_bits(self, patterns: Array) -> Array:
        return patterns.astype(word_dtype(self.bits)).view(self.dtype)


Format = Fixed | Float

FP16 = Float("fp16", 5, 10)
BF16 = Float("bf16", 8, 7)
FP32 = Float("fp32", 8, 23)
FP8_E4M3 = Float("fp8_e4m3", 4, 3, saturates=True, has_infinity=False)
FP8_E5M2 = Float("fp8_e5m2", 5, 2, saturates=True)
FLOATS = {fmt.name: fmt for fmt in (FP16, BF16, FP32)}
"""The types that follow IEEE 754 in everything, which every core on floats takes."""
ALL_FLOATS = FLOATS | {fmt.name: fmt for fmt in (FP8_E4M3, FP8_E5M2)}
INTEGERS = {
    fmt.name: fmt
    for fmt in (Integer(bits, signed=sign) for bits in (8, 16, 32, 64) for sign in (True, False))
}
