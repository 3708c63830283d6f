"""The plans of the norms on floats.

Once a row, with the steps of `RootPlan`:

    exponent  E = the largest of the elements' exponents, and least_exponent
    codes         each element with `fraction` bits below the binade of E, rounded down
    total     T = floor(V * 2**total_fraction) + (eps >> 2 * (E - least_exponent))
    inverse   r, and the leading zeros z, as for fixed formats

Then each element becomes an integer and a power of two, in one of two ways, and is rounded once.

What differs between layers is `least_exponent`, `eps`, and the columns `gains`, `exponents` and
`biases`. A column has an entry for each place of a row, or one for all places. Every other field
follows from the types and the length, and from whether `least_exponent` is over 1.
"""

from fractions import Fraction
from typing import Self

from msgspec.structs import replace

from ..budget import aligned_unit
from ..exact import floor_log2
from ..plan import RootPlan, require_widths

_FARTHEST = 4096  # Beyond the exponents of doubles.
_WIDEST_GAIN = 40


class FloatPlan(RootPlan, frozen=True):
    """What both ways share."""

    least_exponent: int
    """Biased. It is about that of the root of eps, and may lie beyond the operand's range."""
    fraction: int
    zeros_bits: int
    root_fraction: int
    """r is about 2**root_fraction / sqrt(1 to 4), and for rmsnorm times the root of the length."""
    gains: tuple[int, ...]
    exponents: tuple[int, ...]
    product_cut: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_widths(
            positive=[self.least_exponent, self.fraction, self.zeros_bits - 1],
            others=[self.root_fraction, self.product_cut],
        )
        if not self.gains or max(map(abs, self.gains)) >> _WIDEST_GAIN:
            raise ValueError("the norm's gains are out of range")
        if not self.exponents or max(map(abs, self.exponents)) > _FARTHEST:
            raise ValueError("the norm's exponents are out of range")

    @property
    def columns(self) -> list[tuple[int, ...]]:
        return [self.gains, self.exponents]

    def blank(self) -> Self:
        """Without the numbers in which layers differ."""
        return replace(self, least_exponent=1, eps=0, gains=(0,), exponents=(0,))

    @property
    def most_shift(self) -> int:
        """The largest z // 2."""
        return (1 << (self.zeros_bits - 1)) - 1

    @property
    def inverse_unit(self) -> Fraction:
        """The norm before its weights is about this, times d << z // 2, times r."""
        return aligned_unit(self.total_bits, self.total_fraction) / (1 << self.root_fraction)


class ProductPlan(FloatPlan, frozen=True):
    """For rmsnorm with no bias. An element stays a float, with significand m and exponent e.

        factor    r * abs(gain) >> factor_cut
        product   m * factor >> product_cut
        result    product * 2**(e - E + z // 2 + exponent + offset), with both signs

    A weight is about gain * 2**exponent. Ties round away from zero.
    """

    KIND = "float product"

    factor_cut: int
    factor_bits: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_widths(positive=[self.factor_bits - self.product_cut], others=[self.factor_cut])

    def offset(self, mantissa: int) -> int:
        """For an operand with a mantissa of so many bits."""
        cuts = self.factor_cut + self.product_cut
        return floor_log2(self.inverse_unit) + self.fraction - mantissa + cuts


class SumPlan(FloatPlan, frozen=True):
    """For the other norms. d comes from finer codes than V does, and u from d as in `NormPlan`.

        sum       (u * gain >> product_cut) + bias
        result    sum * 2**exponent

    Ties round up.
    """

    KIND = "float sum"

    fine_fraction: int
    aligned_cut: int
    aligned_bits: int
    normal_cut: int
    normal_bits: int
    biases: tuple[int, ...]
    sum_bits: int
    """With the sign."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_widths(
            positive=[self.fine_fraction, self.aligned_bits, self.normal_bits, self.sum_bits],
            others=[self.aligned_cut, self.normal_cut, self.fine_fraction - self.fraction],
        )

    @property
    def columns(self) -> list[tuple[int, ...]]:
        return [self.gains, self.exponents, self.biases]

    def blank(self) -> Self:
        return replace(super().blank(), biases=(0,))

    @property
    def normal_unit(self) -> Fraction:
        """One step of u, as a value of the norm before its weights."""
        cuts = self.aligned_cut + self.normal_cut
        return self.inverse_unit * (1 << cuts) / (1 << (self.fine_fraction - self.fraction))
