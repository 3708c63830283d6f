"""Choosing a plan: each rounding gets a share of the half LSB, and the fewest bits for it.

What the roundings leave of their shares then goes to `cheapest_products`.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import count
from operator import or_
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sspu_golden.expression import parse
from sspu_golden.formats import Fixed
from sspu_golden.polynomial import Curve, Polynomial, cached_plan, fit
from sspu_golden.target import Target

from .budget import HALF, Budget, aligned_unit, root_error, total_error
from .exact import MAX_REACH_BITS, ROOT_ERROR, ExactNorm, Place, floor_log2, power_of_two
from .plan import NormPlan, shifted
from .products import Allowance, cheapest_products

_EPS_SHARE = Fraction(1, 64)
_TABLE_SHARE = Fraction(5, 32)
_CUT_SHARE = Fraction(1, 16)
"""For each of five: the mantissa, the deviation, the normal, the weights and the biases."""
_LEAST_REACH = Fraction(16)
"""Planning for this much keeps the products of the shares inside the 1/64 that is spare."""
_ANY_BIAS_FRACTION = -floor_log2(_CUT_SHARE)
ROOM = 2
"""A loadable core takes weights and biases up to this many times its members' largest."""


def root_curves(mantissa_bits: int, scale: float) -> list[Curve]:
    """From 2 to 4 for an even count of leading zeros, and from 1 to 2 for an odd one."""
    step = math.ldexp(1.0, -mantissa_bits)
    return [
        Curve(parse("1 / sqrt(x)"), low * (1 + step / 2), low * step, scale) for low in (2.0, 1.0)
    ]


@cache
def root_table(
    mantissa_bits: int, scale: float, error: float, target: Target, *, no_bram: bool = False
) -> Polynomial:
    curves = root_curves(mantissa_bits, scale)
    return cached_plan(
        Polynomial,
        f"norm root {mantissa_bits} {scale!r} {error!r} {target.name} {no_bram}",
        lambda: fit(curves, input_bits=mantissa_bits, error=error, no_bram=no_bram, target=target),
        sources=[Path(__file__)],
    )


def _root(reach: Fraction, factor: Fraction, target: Target) -> tuple[Polynomial, Fraction]:
    """The table, and its scale: `factor` times the least power of two that allows an error of 1."""
    allowed = _TABLE_SHARE / reach * factor / 2
    scale = power_of_two(-floor_log2(allowed))
    error = math.floor(allowed * scale * 8) / 8  # In eighths, so that like cores share a fit.
    mantissa_bits = -floor_log2(4 * _CUT_SHARE / reach)
    return root_table(mantissa_bits, float(factor * scale), error, target), factor * scale


def _eps_at(norm: ExactNorm, total_fraction: int) -> int:
    return round(norm.eps * power_of_two(total_fraction))


def _total_fraction(norm: ExactNorm, reach: Fraction, *, any_eps: bool = False) -> int:
    """The fewest fraction bits for V + eps. With `any_eps`, they serve a larger eps too."""

    def error(bits: int) -> Fraction:
        worst = norm.eps * power_of_two(bits) + HALF
        return total_error(norm, bits, worst if any_eps else _eps_at(norm, bits))

    coarsest = 2 - floor_log2(norm.least_spread + norm.eps) // 2 * 2
    points = count(min(coarsest, 0), 2)
    return next(bits for bits in points if root_error(error(bits)) * reach <= _EPS_SHARE)


def _common_factor(norms: Sequence[ExactNorm]) -> Fraction:
    """A weight that all places share goes into the table, which saves their multiplier."""
    sizes = {abs(place.weight) for norm in norms for place in norm.places} - {0}
    if len(sizes) != 1:
        return Fraction(1)
    (size,) = sizes
    return Fraction(float(size / power_of_two(floor_log2(size))))


def _gain_exponent(places: Sequence[Place], ratio: Fraction, factor: Fraction) -> int:
    """That of the coarsest step for the weights over `factor`."""
    exponent = floor_log2(2 * _CUT_SHARE / (ratio * factor))
    step = factor * power_of_two(exponent)
    ones = reduce(or_, (round(place.weight / step) for place in places), 0)
    return exponent + max((ones & -ones).bit_length() - 1, 0)


def _bias_codes(norm: ExactNorm, bits: int) -> dict[Fraction, int]:
    """Each bias plus a half, with so many fraction bits. Alone, each gives its nearest code."""
    zero, one = norm.result.zero, 1 << bits
    return {
        bias: min(math.floor((bias + HALF) * one), (round(bias - zero) + zero + 1) * one - 1)
        for bias in {place.bias for place in norm.places}
    }


def _bias_error(norm: ExactNorm, bits: int) -> Fraction:
    codes = _bias_codes(norm, bits).items()
    return max(bias + HALF - Fraction(code, 1 << bits) for bias, code in codes)


def _bias_fraction(norm: ExactNorm) -> int:
    return next(bits for bits in count(1) if _bias_error(norm, bits) <= _CUT_SHARE)


def once_if_alike(values: list[int]) -> tuple[int, ...]:
    return tuple(values[:1] if len(set(values)) == 1 else values)


class _Needs(NamedTuple):
    """What the widths must allow for. `heaviest` is a weight, and `factor` is in the table."""

    reach: Fraction
    heaviest: Fraction
    factor: Fraction
    total_fraction: int
    gain_exponent: int
    gain_ratio: Fraction
    """The largest d / sqrt(V + eps) whose product with a weight counts."""
    gains_vary: bool
    bias_fraction: int
    bias_error: Fraction


def _allowance(budgets: Sequence[Budget], needs: _Needs, normal_unit: Fraction) -> Allowance:
    """What the draft in `budgets` leaves for its products."""
    step = needs.factor * power_of_two(needs.gain_exponent)
    by_row = max(budget.inverse_share for budget in budgets) * needs.reach
    # For the products of the errors, and for the root in rmsnorm's weights.
    spare = 1 / (4 * needs.reach) + 2 * ROOT_ERROR * needs.reach
    gain_step = step * needs.gain_ratio
    return Allowance(
        error=HALF - by_row - spare,
        normal_step=normal_unit * (needs.heaviest + 2 * step * needs.gains_vary),
        gain_error=min(gain_step / 2, _CUT_SHARE),
        gain_step=gain_step,
        largest_gain=math.ceil(needs.heaviest / step) if needs.gains_vary else None,
        bias_error=needs.bias_error,
    )


def _widths(
    norms: Sequence[ExactNorm], needs: _Needs, target: Target, eps_slack: int = 0
) -> NormPlan:
    """A plan with no layer's numbers in it. The widths also suit an eps that is rounded worse."""
    root, root_scale = _root(needs.reach, needs.factor, target)
    point = needs.total_fraction
    total = max(shifted(norm.largest_spread, -point) + _eps_at(norm, point) for norm in norms)
    total_bits = (total.bit_length() + 1) // 2 * 2

    # Both cuts may lose this much of d / sqrt(V + eps).
    ratio = max(norm.largest_ratio for norm in norms)
    allowed = _CUT_SHARE / max(_LEAST_REACH / ratio, needs.heaviest)
    unit = aligned_unit(total_bits, point)
    aligned_cut = max(floor_log2(allowed / unit), 0)
    unit *= power_of_two(aligned_cut) / root_scale
    normal_cut = max(floor_log2(allowed / unit), 0)
    unit *= power_of_two(normal_cut)

    draft = NormPlan(
        total_fraction=point,
        total_bits=total_bits,
        eps=0,
        root=root,
        root_scale=float(root_scale),
        aligned_cut=aligned_cut,
        aligned_bits=1,
        normal_cut=normal_cut,
        normal_bits=1,
        normal_truncation=None,
        gains=(0,),
        product_cut=-floor_log2(unit * needs.factor) - needs.gain_exponent - needs.bias_fraction,
        product_truncation=None,
        biases=(0,),
        bias_fraction=needs.bias_fraction,
    )

    def budgets(plan: NormPlan) -> list[Budget]:
        return [Budget(n, replace(plan, eps=_eps_at(n, point) + eps_slack)) for n in norms]

    def sized(plan: NormPlan) -> NormPlan:
        widths = [(budget.aligned_bits, budget.normal_bits) for budget in budgets(plan)]
        aligned_bits, normal_bits = map(max, zip(*widths, strict=True))
        return replace(plan, aligned_bits=aligned_bits, normal_bits=normal_bits)

    return sized(cheapest_products(sized(draft), _allowance(budgets(draft), needs, unit), target))


def common_plan(norms: Sequence[ExactNorm], target: Target) -> NormPlan:
    """The least widths that serve all these norms. `plan_like` fills in each one's numbers."""
    reach, factor = max(_LEAST_REACH, *(norm.reach for norm in norms)), _common_factor(norms)
    weighted = [place for norm in norms for place in norm.places if place.weight]
    ratios = [place.reach / abs(place.weight) for place in weighted]
    ratio, bias_fraction = max(ratios or [norms[0].largest_ratio]), max(map(_bias_fraction, norms))
    needs = _Needs(
        reach=reach,
        heaviest=max(abs(place.weight) for norm in norms for place in norm.places),
        factor=factor,
        total_fraction=max(_total_fraction(norm, max(norm.reach, _LEAST_REACH)) for norm in norms),
        gain_exponent=_gain_exponent(weighted, ratio, factor),
        gain_ratio=ratio,
        gains_vary=len({place.weight for norm in norms for place in norm.places}) > 1,
        bias_fraction=bias_fraction,
        bias_error=max(_bias_error(norm, bias_fraction) for norm in norms),
    )
    return _widths(norms, needs, target)


class RoomyPlan(NamedTuple):
    """A `common_plan` for later norms too, with the ends of their eps and their largest numbers.

    `bias` is counted from the result's zero point.
    """

    common: NormPlan
    eps: tuple[int, int]
    gain: int
    bias: int


def roomy_plan(norms: Sequence[ExactNorm], target: Target) -> RoomyPlan:
    """For any zero points, any eps and input step between these norms', and `ROOM`."""
    first, codes = norms[0], 1 << norms[0].result.bits
    epsilons, steps = [Fraction(n.real_eps) for n in norms], [n.codes.step for n in norms]
    widest = Fixed(first.codes.bits, 0, signed=False)
    least, most = (
        ExactNorm(first.centred, widest, first.length, first.result, eps, (), ())
        for eps in (min(epsilons) / max(steps) ** 2, max(epsilons) / min(steps) ** 2)
    )

    # Beyond these limits, a weight or a bias only saturates, and gives way to a smaller one.
    weight = ROOM * max(Fraction(max(map(abs, n.real_weights))) * n.weight_unit for n in norms)
    bias = ROOM * max(Fraction(max(map(abs, n.real_biases))) / n.result.step for n in norms)
    bias = min(bias, weight * least.largest_ratio, Fraction(ROOM << MAX_REACH_BITS))
    weight = min(weight, (codes + bias) * most.saturating_weight)

    reach, eps_varies = min(weight * least.largest_ratio, codes + bias), least.eps < most.eps
    reach = max(reach, _LEAST_REACH)
    needs = _Needs(
        reach=reach,
        heaviest=weight,
        factor=Fraction(1),
        total_fraction=_total_fraction(least, reach, any_eps=eps_varies),
        gain_exponent=floor_log2(2 * _CUT_SHARE / least.largest_ratio),
        gain_ratio=least.largest_ratio,
        gains_vary=True,
        bias_fraction=_ANY_BIAS_FRACTION,
        bias_error=_CUT_SHARE,
    )
    common = _widths([least, most], needs, target, eps_slack=int(eps_varies))
    return RoomyPlan(
        common,
        eps=(_eps_at(least, needs.total_fraction), _eps_at(most, needs.total_fraction)),
        gain=math.ceil(weight / Budget(least, common).gain_unit),
        bias=math.ceil(bias * (1 << needs.bias_fraction)),
    )


def plan_like(common: NormPlan, norm: ExactNorm) -> NormPlan:
    """The norm's own numbers, in the widths of `common`. Its budget is yet to be checked."""
    unit, biases = Budget(norm, common).gain_unit, _bias_codes(norm, common.bias_fraction)
    return replace(
        common,
        eps=_eps_at(norm, common.total_fraction),
        gains=once_if_alike([round(place.weight / unit) for place in norm.places]),
        biases=once_if_alike([biases[place.bias] for place in norm.places]),
    )


def norm_plan(norm: ExactNorm, target: Target) -> NormPlan:
    plan = plan_like(common_plan([norm], target), norm)
    Budget(norm, plan).require_kept()
    return plan
