"""A float norm's promise, and what aligning a row does to it, in exact arithmetic.

A row's exponent E is the largest of its elements', or a least one that eps decides. Each element
becomes a code with `fraction` bits below the binade of E, by dropping the bits below those. So a
normal number of that binade has a code of at least M = 2**fraction.

Only elements far below M lose bits. So a row that is all but constant is exact, and a row that is
not exact has a spread that dwarfs the loss. Where E comes from eps, eps dwarfs it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from sspu_golden.formats import Array, Fixed, Float
from sspu_golden.formats.ieee import last_place, ulp_error

from ..budget import root_error
from ..exact import CodeRows, power_of_two, root

WEIGHT_OVER_FLOOR = 256
"""A result that is less than its weight over this has only the accuracy of one that large."""


@dataclass(frozen=True)
class FloatNorm:
    """The options of a core on floats. `centred` is layernorm."""

    centred: bool
    operand: Float
    result: Float
    eps: float
    weights: Sequence[float]
    biases: Sequence[float]

    @property
    def length(self) -> int:
        return len(self.weights)

    @cached_property
    def is_product(self) -> bool:
        """Whether nothing is added or subtracted, so that nothing can cancel."""
        return not self.centred and not any(self.biases)

    def with_bias(self, bias: float) -> Self:
        return replace(self, biases=[bias] * self.length)

    @property
    def precision(self) -> int:
        """A unit in the last place is more than any result over 2 to this power."""
        return self.result.mantissa + 1

    @property
    def reach(self) -> int:
        """The most ulp that a relative error of 1 in a product can move a result by.

        A product is the result less the bias, so it is up to twice the larger of those.
        """
        return (1 if self.is_product else 2) << self.precision

    @property
    def weight_reach(self) -> int:
        """The most ulp that an error as large as its weight can move a result by."""
        return WEIGHT_OVER_FLOOR << self.precision

    @cached_property
    def stretch(self) -> Fraction:
        """The norm before its weights is this, times d / sqrt(V + eps). It is rounded up."""
        return Fraction(1) if self.centred else root(Fraction(self.length))

    @cached_property
    def largest_normal(self) -> Fraction:
        """A bound on the norm before its weights."""
        return root(Fraction(self.length - self.centred))

    def floor(self, weight: float, bias: float) -> Fraction:
        """A result of this place is judged in the ulp of a number that is at least so large."""
        least_normal = power_of_two(1 - self.result.bias)
        return max(abs(Fraction(weight)) / WEIGHT_OVER_FLOOR, abs(Fraction(bias)), least_normal)

    def rows(self, fraction: int, *, signed: bool) -> CodeRows:
        """Aligned rows. Unless they are `signed`, the codes are of the elements' magnitudes."""
        return CodeRows(self.centred, Fixed(fraction + 1 + signed, 0, signed), self.length)

    @cached_property
    def _least_ulps(self) -> Array:
        """The ulp of each place's floor. It goes on growing beyond the type's largest number."""
        floors = np.maximum(np.abs(self.weights) / WEIGHT_OVER_FLOOR, np.abs(self.biases))
        return np.where(floors > 0, np.ldexp(1.0, np.frexp(floors)[1] - self.precision), 0)

    def error(self, output: Array, true: Array) -> Array:
        """`output` less the float64 `true`, in the ulp that the promise names."""
        errors = ulp_error(self.result, output, true)
        if self.is_product:
            return errors
        own = last_place(self.result, true)
        scales = own / np.maximum(own, self._least_ulps)
        return np.asarray(np.multiply(errors, scales, out=errors, where=np.isfinite(errors)))


@dataclass(frozen=True)
class Alignment:
    """Bounds for every row of `norm`, once aligned. `fraction` exceeds the operand's mantissa."""

    norm: FloatNorm
    least_exponent: int
    fraction: int

    @property
    def rows(self) -> CodeRows:
        return self.norm.rows(self.fraction, signed=self.norm.centred)

    @cached_property
    def eps(self) -> Fraction:
        """In the units of V, for a row of the least exponent."""
        norm = self.norm
        step = power_of_two(self.least_exponent - norm.operand.bias - self.fraction)
        return Fraction(norm.eps) * norm.length ** (1 + norm.centred) / step**2

    @property
    def _inexact(self) -> int:
        """Every element that loses bits has a smaller code than this."""
        return 1 << self.norm.operand.mantissa

    @cached_property
    def least_total(self) -> Fraction:
        """The least V + eps of a row in which any d is not zero."""
        one, least = 1 << self.fraction, self.rows.least_spread
        ulp = Fraction(one, self._inexact)
        # The nearest neighbour of M lies in the binade below.
        with_a_normal = least * (ulp / 2) ** 2 if self.norm.centred else Fraction(one**2)
        return min(with_a_normal, self.eps if self.least_exponent > 1 else least * ulp**2)

    def _or_eps(self, spread: Fraction) -> Fraction:
        """The least total of a row that loses bits, if it is `spread` for those that reach M."""
        return min(spread, self.eps) if self.least_exponent > 1 else spread

    @cached_property
    def spread_share(self) -> Fraction:
        """The largest share by which the lost bits move 1 / sqrt(V + eps)."""
        length, one = self.norm.length, 1 << self.fraction
        if not self.norm.centred:
            share = 2 * self._inexact * length / self._or_eps(Fraction(one**2))
            return root_error(share) if share < 1 else share
        # If k elements lose bits, V is at least L * gap**2 * k / (k + 1), and the V of the losses
        # is at most k * (L - k), or L**2 / 4. The root of V moves by no more than the latter's.
        gap = one - self._inexact
        worst = Fraction(length**3 * gap**2, (length + 1) ** 2)
        share = length * root(1 / self._or_eps(worst)) / 2
        return share / (1 - share) if share < 1 else share

    def element_error(self, fraction: int) -> Fraction:
        """The most that an element's norm moves, if its d comes from codes with so many bits."""
        norm, one = self.norm, 1 << self.fraction
        step = power_of_two(self.fraction - fraction)
        if not norm.centred:
            return step * norm.stretch * root(1 / self._or_eps(Fraction(one**2)))
        spread = Fraction(norm.length * (one - self._inexact) ** 2, 2)
        return step * norm.length * root(1 / self._or_eps(spread))

    def total_error(self, total_fraction: int, eps: int) -> Fraction:
        """The largest share of V + eps by which a total with this point and eps is wrong."""
        unit = power_of_two(-total_fraction)
        # V is cut, and so is eps when it is shifted to the row's exponent.
        return 2 * unit / self.least_total + abs(eps * unit - self.eps) / max(
            self.eps, self.least_total
        )
