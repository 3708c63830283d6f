"""A norm restated on codes, in exact arithmetic. With L the length, and S the sum of a row's codes:

                    layernorm            rmsnorm
    deviation d     L * x - S            x - zero point
    spread V        L * sum(x**2) - S**2 sum(d**2)

    result = d / sqrt(V + eps) * weight + bias

d and V are integers, so nothing is lost where a row is all but constant. The formats' steps and
the powers of L go into eps, the weights and the biases.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed

ROOT_ERROR = Fraction(1, 1 << 62)
"""`root` is too large by less than this share."""
MAX_REACH_BITS = 30


def power_of_two(exponent: int) -> Fraction:
    return Fraction(2) ** exponent


def floor_log2(value: Fraction) -> int:
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return exponent - (value < power_of_two(exponent))


def root(value: Fraction) -> Fraction:
    """The square root of a positive value, rounded up."""
    unit = power_of_two(floor_log2(value) // 2 - 64)
    return (math.isqrt(math.ceil(value / unit**2) - 1) + 1) * unit


class Place(NamedTuple):
    """What one place of a row does to d / sqrt(V + eps), in LSB of the result."""

    weight: Fraction
    bias: Fraction
    reach: Fraction
    """The largest product that counts: a larger one either cannot occur, or saturates."""


@dataclass(frozen=True)
class CodeRows:
    """Rows of codes, and the ranges of their d and V. `centred` is layernorm."""

    centred: bool
    codes: Fixed
    length: int

    @property
    def largest_deviation(self) -> int:
        low, high, zero = self.codes.min, self.codes.max, self.codes.zero
        return (self.length - 1) * (high - low) if self.centred else max(zero - low, high - zero)

    @property
    def least_spread(self) -> int:
        """Short of zero, where every d is zero too. In any row, d**2 <= least_spread * V."""
        return self.length - 1 if self.centred else 1

    @property
    def largest_spread(self) -> int:
        if self.centred:
            return self.length**2 // 4 * (self.codes.max - self.codes.min) ** 2
        return self.length * self.largest_deviation**2


@dataclass(frozen=True)
class ExactNorm(CodeRows):
    """The options of a core in fixed formats, and the ranges that follow from them."""

    result: Fixed
    real_eps: float | Fraction
    real_weights: Sequence[float]
    real_biases: Sequence[float]

    @cached_property
    def eps(self) -> Fraction:
        return Fraction(self.real_eps) * self.length ** (1 + self.centred) / self.codes.step**2

    @cached_property
    def largest_ratio(self) -> Fraction:
        """A bound on d / sqrt(V + eps)."""
        square = Fraction(self.largest_deviation**2)
        return root(square / (square / self.least_spread + self.eps))

    @cached_property
    def places(self) -> list[Place]:
        pairs = list(zip(self.real_weights, self.real_biases, strict=True))
        distinct = {pair: self._place(*pair) for pair in dict.fromkeys(pairs)}
        return [distinct[pair] for pair in pairs]

    @cached_property
    def reach(self) -> Fraction:
        """The most LSB that a relative error of 1 can move any result by."""
        return max(place.reach for place in self.places)

    @cached_property
    def weight_unit(self) -> Fraction:
        """A place's weight, for a real weight of 1."""
        return (1 if self.centred else root(Fraction(self.length))) / self.result.step

    @cached_property
    def saturating_weight(self) -> Fraction:
        """With this weight, even the least d in the widest row makes a product of 2."""
        return 2 * root(self.largest_spread + self.eps)

    def _place(self, real_weight: float, real_bias: float) -> Place:
        """Values that only ever saturate give way to smaller ones with the same results."""
        low, high = self.result.min, self.result.max
        weight = Fraction(real_weight) * self.weight_unit
        bias = Fraction(real_bias) / self.result.step + self.result.zero
        swing = abs(weight) * self.largest_ratio
        if bias - swing >= high or bias + swing <= low:
            return Place(Fraction(0), Fraction(high if bias >= high else low), Fraction(0))
        farthest = max(high - bias, bias - low)
        if swing <= farthest:
            return Place(weight, bias, swing)
        limit = farthest * self.saturating_weight
        return Place(max(-limit, min(weight, limit)), bias, farthest)

    def require_reachable(self) -> None:
        """A bias far outside the range has to cancel against a product of as many more bits."""
        near = float(self.result.step) * (1 << MAX_REACH_BITS) / 2
        for index, bias in enumerate(self.real_biases):
            if abs(bias) > near and self.places[index].reach > 1 << MAX_REACH_BITS:
                raise InputError(
                    f"bias[{index}] is {bias:g}, over 2^{MAX_REACH_BITS} LSB "
                    f"outside the range of {self.result.name}; choose an out_format nearer to it"
                )
