"""The one gain that stands for the step of a fixed format, in a conversion to or from a float."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Self

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.target import Factor, Target

from .plan import GOOD_ERROR, MOST_ERROR

_DOUBLE_BITS, _PRODUCT_BITS = 53, 63


def floor_log2(number: Fraction) -> int:
    guess = number.numerator.bit_length() - number.denominator.bit_length()
    return guess - (number < Fraction(2) ** guess)


@dataclass(frozen=True)
class Gain:
    """`factor * 2**exponent`. Only the factor takes a multiplier, and 1 takes none."""

    factor: int
    exponent: int

    @classmethod
    def near(cls, ratio: Fraction, factor: int = 1) -> Self:
        """This factor, times the power of two that brings it nearest to `ratio`."""
        return cls(factor, floor_log2(ratio / factor * Fraction(4, 3)))

    def error(self, ratio: Fraction) -> Fraction:
        """Relative to the true `ratio`."""
        return abs(self.factor * Fraction(2) ** self.exponent / ratio - 1)

    def fits(self, bits: int) -> bool:
        """Whether `times` can take integers of so many bits."""
        return bits + self.factor.bit_length() <= _PRODUCT_BITS

    def times(self, integers: Array) -> Array:
        """As doubles that round to 42 bits or fewer just as the exact products do."""
        product = integers * self.factor
        # Where a double is too short, the low bits become one sticky bit.
        low = (1 << _PRODUCT_BITS - _DOUBLE_BITS) - 1
        sticky = (product | (product & low) + low) & ~low
        product = np.where(np.abs(product) >> _DOUBLE_BITS, sticky, product)
        return np.asarray(product * 2.0**self.exponent)


def _finer_and_finer(ratio: Fraction) -> Iterator[Gain]:
    for bits in count():
        factor = round(ratio * Fraction(2) ** (bits - floor_log2(ratio)))
        yield Gain.near(ratio, factor // (factor & -factor))


def choose_gain(ratio: Fraction, reach: int, operand_bits: int, target: Target) -> Gain:
    """For results of up to `reach` units in their last place, from unsigned operands."""

    def cost(gain: Gain) -> tuple[int, Fraction]:
        factors = (Factor(bits, signed=False) for bits in (operand_bits, gain.factor.bit_length()))
        return target.dsp_blocks(*factors) if gain.factor > 1 else 0, gain.error(ratio)

    allowed = []
    for gain in _finer_and_finer(ratio):
        if gain.error(ratio) * reach <= MOST_ERROR:
            allowed.append(gain)
        if gain.error(ratio) * reach <= GOOD_ERROR:
            break
    return min(allowed, key=cost)
