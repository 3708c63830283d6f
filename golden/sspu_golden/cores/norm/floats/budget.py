"""The error budgets of the float plans: a bound for every row, in exact arithmetic.

Before it is rounded, a result must be under half an ulp from the truth. Rounding adds at most the
other half, also where the two lie in different binades, or the result is subnormal or infinite.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import cycle
from typing import Generic, TypeVar

from ..budget import HALF, root_error
from ..exact import power_of_two
from .exact import Alignment, FloatNorm
from .plan import FloatPlan, ProductPlan, SumPlan

P = TypeVar("P", bound=FloatPlan)

_STRETCH_ERROR = Fraction(1, 1 << 52)  # The root of the length goes into the table as a double.
_EXACT_IN_A_DOUBLE = 52
_WORD = 62


@dataclass(frozen=True)
class FloatBudget(ABC, Generic[P]):
    """The worst error that `plan` can give in the results of `norm`, whatever made the plan."""

    norm: FloatNorm
    plan: P

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.norm, self.plan.least_exponent, self.plan.fraction)

    @cached_property
    def _total_error(self) -> Fraction:
        return self.alignment.total_error(self.plan.total_fraction, self.plan.eps)

    @cached_property
    def _shares(self) -> dict[str, Fraction]:
        """The causes that move a product by a share of itself."""
        plan = self.plan
        least_inverse = self.norm.stretch * power_of_two(plan.root_fraction - 1)
        return {
            "row aligned": self.alignment.spread_share,
            "total cut": root_error(self._total_error),
            "mantissa cut": root_error(power_of_two(-plan.mantissa_bits - 1)),
            "inverse root": Fraction(plan.root.error) / least_inverse,
        }

    @cached_property
    def _growth(self) -> Fraction:
        """The most that those shares together multiply by."""
        return math.prod((1 + share for share in self._shares.values()), start=1 + _STRETCH_ERROR)

    @cached_property
    def causes(self) -> dict[str, Fraction]:
        """Each cause's bound, in ulp of the result. They must add up to under 1."""
        shares, reach = self._shares, self.norm.reach
        return {
            **{cause: share * reach for cause, share in shares.items()},
            "those together": (self._growth - 1 - sum(shares.values())) * reach,
            **self._causes_after_the_root(),
            "rounding": HALF,
        }

    @property
    def total(self) -> Fraction:
        return sum(self.causes.values(), Fraction(0))

    @property
    def zeros_bits(self) -> int:
        """Enough for the leading zeros of any total that matters."""
        plan = self.plan
        least = self.alignment.least_total * (1 - self._total_error)
        bits = math.floor(least * power_of_two(plan.total_fraction)).bit_length()
        return max((plan.total_bits - bits).bit_length(), 2)

    @abstractmethod
    def _causes_after_the_root(self) -> dict[str, Fraction]: ...

    @abstractmethod
    def _has_room(self) -> bool:
        """Whether every value after the root fits its width."""

    def require_kept(self) -> None:
        """Raise ValueError unless every result is within 1 ulp, and no width can overflow."""
        norm, plan = self.norm, self.plan
        if not {len(column) for column in plan.columns} <= {1, norm.length}:
            raise ValueError(f"its plan is not for rows of {norm.length}")
        if (
            plan.fraction <= norm.operand.mantissa
            or not self.alignment.least_total
            or self._total_error >= HALF
            or self.total >= 1
        ):
            raise ValueError("its plan is not within 1 ulp of these types, weights and eps")
        if (
            plan.total(self.alignment.rows.largest_spread) >> plan.total_bits
            or not self.zeros_bits <= plan.zeros_bits <= (plan.total_bits - 1).bit_length()
            or not self._has_room()
        ):
            raise ValueError("its plan's widths do not suit these types")


class ProductBudget(FloatBudget[ProductPlan]):
    """Every error is a share of the result."""

    @cached_property
    def _factors(self) -> list[int]:
        """The least and the largest of each place whose weight is not zero."""
        plan = self.plan
        sizes = {abs(gain) for gain in plan.gains} - {0}
        return [r * size >> plan.factor_cut for size in sizes for r in plan.root.result_range]

    def _causes_after_the_root(self) -> dict[str, Fraction]:
        norm, plan = self.norm, self.plan
        places = set(zip(norm.weights, cycle(plan.gains), cycle(plan.exponents)))
        weights = max(
            abs(gain * power_of_two(exponent) / Fraction(weight) - 1) if weight else abs(gain)
            for weight, gain, exponent in places
        )
        cut = Fraction(1, max(min(self._factors), 1)) if self._factors else Fraction(0)
        return {
            "weights rounded": weights * self._growth * norm.reach,
            "factor cut": cut * (1 + weights) * self._growth * norm.reach,
        }

    def _has_room(self) -> bool:
        """Even the least product keeps every bit that rounding reads, so its cut costs nothing."""
        norm, plan = self.norm, self.plan
        product_bits = norm.operand.mantissa + 1 + plan.factor_bits
        return (
            all(factor >> plan.product_cut >> norm.precision > 0 for factor in self._factors)
            and not any(factor >> plan.factor_bits for factor in self._factors)
            and product_bits <= min(_EXACT_IN_A_DOUBLE + plan.product_cut, _WORD)
        )


class SumBudget(FloatBudget[SumPlan]):
    """The cuts are shares of the weight, and a place's floor is never far below that."""

    @cached_property
    def _cuts(self) -> dict[str, Fraction]:
        """The causes that move the norm before its weights by an amount."""
        plan = self.plan
        inverse = Fraction(plan.root.result_range[1], 1 << plan.normal_cut)
        return {
            "element aligned": self.alignment.element_error(plan.fine_fraction) * self._growth,
            "deviation cut": inverse * plan.normal_unit,
            "normal cut": plan.normal_unit,
        }

    @cached_property
    def _places(self) -> set[tuple[float, float, int, int, int]]:
        norm, plan = self.norm, self.plan
        return set(zip(norm.weights, norm.biases, *map(cycle, plan.columns), strict=False))

    def _causes_after_the_root(self) -> dict[str, Fraction]:
        norm, plan = self.norm, self.plan
        gain_unit = 1 / (plan.normal_unit * (1 << plan.product_cut))
        # Rounded up, as shorter fractions are much quicker to work with.
        growth, cuts, largest = (
            Fraction(math.nextafter(float(value), math.inf))
            for value in (self._growth, sum(self._cuts.values()), norm.largest_normal)
        )
        weights = sums = Fraction(0)
        for weight, bias, gain, exponent, code in self._places:
            unit, floor = power_of_two(exponent), norm.floor(weight, bias)
            # The most that the norm before its weights can be, over the size that sets the ulp.
            normal = min(largest / floor, 2 / abs(Fraction(weight))) if weight else largest / floor
            rounding = abs(gain * gain_unit * unit - Fraction(weight))
            weights = max(weights, rounding * (normal * growth + cuts / floor))
            sums = max(sums, (abs(code * unit - Fraction(bias)) + (unit if gain else 0)) / floor)
        return {
            **{cause: cut * norm.weight_reach for cause, cut in self._cuts.items()},
            "weights rounded": weights * (1 << norm.precision),
            "product cut and biases rounded": sums * (1 << norm.precision),
        }

    @cached_property
    def largest_normal(self) -> int:
        """A bound on u."""
        largest = self.norm.largest_normal * self._growth + sum(self._cuts.values())
        return math.ceil(largest / self.plan.normal_unit)

    @property
    def aligned_bits(self) -> int:
        """A signed width that holds every a."""
        plan = self.plan
        least_inverse = max(plan.root.result_range[0], 1)
        return (((self.largest_normal + 1) << plan.normal_cut) // least_inverse).bit_length() + 1

    def _has_room(self) -> bool:
        norm, plan = self.norm, self.plan
        largest = max(
            (self.largest_normal * abs(gain) >> plan.product_cut) + 1 + abs(code)
            for _, _, gain, _, code in self._places
        )
        return (
            plan.aligned_bits >= self.aligned_bits
            and plan.normal_bits > self.largest_normal.bit_length()
            and largest.bit_length() < plan.sum_bits <= _EXACT_IN_A_DOUBLE
            and min(plan.exponents) >= least_sum_exponent(norm, plan.sum_bits)
            and norm.length << (plan.fine_fraction + 2) <= 1 << _WORD
        )


def least_sum_exponent(norm: FloatNorm, sum_bits: int) -> int:
    """With this, a sum's top bit is the least normal number. So no sum has to shift right."""
    return 1 - norm.result.bias - (sum_bits - 2)


def budget_of(norm: FloatNorm, plan: object) -> ProductBudget | SumBudget:
    if norm.is_product and isinstance(plan, ProductPlan):
        return ProductBudget(norm, plan)
    if not norm.is_product and isinstance(plan, SumPlan):
        return SumBudget(norm, plan)
    raise ValueError("its plan is for another kind of norm")
