"""The error budget of a norm's plan: a bound for every row, in exact arithmetic.

The row's inverse root and the gains are wrong by a share of themselves, so each moves a result by
that share of its place's reach. A product beyond the reach saturates, and as its error is a share
of it too, so does the computed one. The two cuts are absolute, and the largest gain carries them to
the result. The cut after the last product costs nothing, as it is part of the final floor. What a
truncated product leaves out is absolute too: the first one's counts with its cut, and the last
one's with the bias. Where V is zero so is d, and only the bias is left.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import cycle

from .exact import ROOT_ERROR, ExactNorm, power_of_two
from .plan import NormPlan
from .truncation import product_error

HALF = Fraction(1, 2)


def root_error(share: Fraction) -> Fraction:
    """The share by which 1 / sqrt(t) can be wrong, if t is wrong by a share under 1."""
    return share / (2 * (1 - share))


def total_error(norm: ExactNorm, fraction: int, eps: int | Fraction) -> Fraction:
    """The largest share of V + eps by which a total with this point and eps is wrong."""
    unit = power_of_two(-fraction)
    return (abs(eps * unit - norm.eps) + (unit if fraction < 0 else 0)) / (
        norm.least_spread + norm.eps
    )


def aligned_unit(total_bits: int, total_fraction: int) -> Fraction:
    """d / sqrt(V + eps) is about this, times d << z // 2, times r / root_scale."""
    return power_of_two((total_fraction - total_bits) // 2 + 1)


@dataclass(frozen=True)
class Budget:
    """The worst error that `plan` can give in the results of `norm`, whatever made the plan."""

    norm: ExactNorm
    plan: NormPlan

    @cached_property
    def _total_error(self) -> Fraction:
        return total_error(self.norm, self.plan.total_fraction, self.plan.eps)

    @cached_property
    def _inverse_shares(self) -> dict[str, Fraction]:
        plan = self.plan
        return {
            "eps rounded": root_error(self._total_error),
            # The table is fitted to the middle of each step of the mantissa.
            "mantissa cut": root_error(power_of_two(-plan.mantissa_bits - 1)),
            # r can be as small as half of root_scale.
            "inverse root": 2 * Fraction(plan.root.error) / Fraction(plan.root_scale),
        }

    @property
    def inverse_share(self) -> Fraction:
        """The share by which a row's inverse root can be wrong, to first order."""
        return sum(self._inverse_shares.values(), Fraction(0))

    @cached_property
    def _growth(self) -> Fraction:
        """The most that those shares together multiply by. rmsnorm's weights hold a root too."""
        return math.prod(
            (1 + share for share in self._inverse_shares.values()), start=1 + ROOT_ERROR
        )

    @cached_property
    def _normal_unit(self) -> Fraction:
        """One step of u, as a value of d / sqrt(V + eps)."""
        plan = self.plan
        cuts = power_of_two(plan.aligned_cut + plan.normal_cut)
        return aligned_unit(plan.total_bits, plan.total_fraction) * cuts / Fraction(plan.root_scale)

    @cached_property
    def gain_unit(self) -> Fraction:
        """The weight that a gain of 1 stands for."""
        return power_of_two(-self.plan.product_cut - self.plan.bias_fraction) / self._normal_unit

    @cached_property
    def _cuts(self) -> dict[str, Fraction]:
        """In steps of u."""
        plan = self.plan
        inverse = (Fraction(plan.root_scale) + Fraction(plan.root.error)) / (1 << plan.normal_cut)
        step, (low, high) = 1 << plan.normal_cut, product_error(plan.normal_truncation)
        return {
            "deviation cut": inverse * (1 - power_of_two(-plan.aligned_cut)),
            "normal cut": Fraction(max(step - 1 - low, high), step),
        }

    @cached_property
    def causes(self) -> dict[str, Fraction]:
        """Each cause's bound, in LSB of the result. They must add up to under 1."""
        norm, plan = self.norm, self.plan
        product_unit = power_of_two(-plan.product_cut - plan.bias_fraction)
        gain_unit = self.gain_unit
        weights = max(
            abs(gain * gain_unit / place.weight - 1) * place.reach
            if place.weight
            else abs(gain) * gain_unit * norm.largest_ratio
            for place, gain in zip(norm.places, cycle(plan.gains))
        )
        biases = [
            Fraction(bias, 1 << plan.bias_fraction) - HALF - place.bias
            for place, bias in zip(norm.places, cycle(plan.biases))
        ]
        low, high = (end * product_unit for end in product_error(plan.product_truncation))
        shares, largest_gain = self._inverse_shares, max(map(abs, plan.gains))
        return {
            **{cause: share * norm.reach for cause, share in shares.items()},
            "those three together": (self._growth - 1 - self.inverse_share) * norm.reach,
            **{cause: steps * largest_gain * product_unit for cause, steps in self._cuts.items()},
            "weights rounded": weights * self._growth,
            "biases rounded, and last product": max(-min(biases) - low, max(biases) + high),
            "rounding": HALF,
        }

    @property
    def total(self) -> Fraction:
        return sum(self.causes.values(), Fraction(0))

    @property
    def aligned_bits(self) -> int:
        """A signed width that holds every a."""
        plan = self.plan
        unit = aligned_unit(plan.total_bits, plan.total_fraction) * (1 << plan.aligned_cut)
        # The total, shifted by an even amount, is under 4 where r expects 1.
        largest = 2 * self.norm.largest_ratio * (1 + root_error(self._total_error)) / unit
        return math.ceil(largest).bit_length() + 1

    @property
    def normal_bits(self) -> int:
        """A signed width that holds every u."""
        largest = self.norm.largest_ratio * self._growth / self._normal_unit
        return math.ceil(largest + sum(self._cuts.values())).bit_length() + 1

    def require_kept(self) -> None:
        """Raise ValueError unless every result is within 1 LSB, and no width can overflow."""
        norm, plan = self.norm, self.plan
        if not {len(plan.gains), len(plan.biases)} <= {1, norm.length}:
            raise ValueError(f"its plan is not for rows of {norm.length}")
        for truncation, cut in (
            (plan.normal_truncation, plan.normal_cut),
            (plan.product_truncation, plan.product_cut),
        ):
            if truncation and not truncation.suits(cut):
                raise ValueError("its plan is truncated beyond its cuts")
        if self._total_error >= HALF or self.total >= 1:
            raise ValueError("its plan is not within 1 LSB of these formats, weights and eps")
        if (
            plan.total(norm.largest_spread) >> plan.total_bits
            or plan.aligned_bits < self.aligned_bits
            or plan.normal_bits < self.normal_bits
        ):
            raise ValueError("its plan is too narrow for these formats")
