"""Choosing a plan: each rounding gets a share of the half LSB, and the fewest bits for it."""

import math
from fractions import Fraction
from functools import cache, reduce
from itertools import count
from operator import or_
from pathlib import Path

import msgspec

from sspu_golden.expression import parse
from sspu_golden.polynomial import Curve, Polynomial, cached_plan, fit
from sspu_golden.target import Target

from .budget import HALF, Budget, aligned_unit, root_error, total_error
from .exact import ExactNorm, floor_log2, power_of_two
from .plan import NormPlan, shifted

_EPS_SHARE = Fraction(1, 64)
_TABLE_SHARE = Fraction(5, 32)
_CUT_SHARE = Fraction(1, 16)
"""For each of five: the mantissa, the deviation, the normal, the weights and the biases."""
_LEAST_REACH = Fraction(16)
"""Planning for this much keeps the products of the shares inside the 1/64 that is spare."""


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


def _total_point(norm: ExactNorm, reach: Fraction) -> tuple[int, int]:
    """The fewest fraction bits for V + eps, and eps with that many."""
    coarsest = 2 - floor_log2(norm.least_spread + norm.eps) // 2 * 2
    points = ((bits, round(norm.eps * power_of_two(bits))) for bits in count(min(coarsest, 0), 2))
    return next(p for p in points if root_error(total_error(norm, *p)) * reach <= _EPS_SHARE)


def _common_factor(norm: ExactNorm) -> Fraction:
    """A weight that all places share goes into the table, which saves their multiplier."""
    sizes = {abs(place.weight) for place in norm.places} - {0}
    if len(sizes) != 1:
        return Fraction(1)
    (size,) = sizes
    return Fraction(float(size / power_of_two(floor_log2(size))))


def _gains(norm: ExactNorm, factor: Fraction) -> tuple[list[int], int]:
    """The weights over `factor`, as integers, and the exponent of their step."""
    ratios = [place.reach / abs(place.weight) for place in norm.places if place.weight]
    exponent = floor_log2(2 * _CUT_SHARE / (max(ratios, default=norm.largest_ratio) * factor))
    step = factor * power_of_two(exponent)
    gains = [round(place.weight / step) for place in norm.places]
    ones = reduce(or_, gains)
    spare = max((ones & -ones).bit_length() - 1, 0)
    return [gain >> spare for gain in gains], exponent + spare


def _biases(norm: ExactNorm) -> tuple[list[int], int]:
    """The biases plus a half, and their fraction bits. Alone, each gives its nearest code."""
    zero, distinct = norm.result.zero, {place.bias for place in norm.places}
    for bits in count(1):
        one = 1 << bits
        codes = {
            bias: min(math.floor((bias + HALF) * one), (round(bias - zero) + zero + 1) * one - 1)
            for bias in distinct
        }
        if all(bias + HALF - Fraction(code, one) <= _CUT_SHARE for bias, code in codes.items()):
            break
    return [codes[place.bias] for place in norm.places], bits


def once_if_alike(values: list[int]) -> tuple[int, ...]:
    return tuple(values[:1] if len(set(values)) == 1 else values)


def norm_plan(norm: ExactNorm, target: Target) -> NormPlan:
    reach, factor = max(norm.reach, _LEAST_REACH), _common_factor(norm)
    root, root_scale = _root(reach, factor, target)
    total_fraction, eps = _total_point(norm, reach)
    total_bits = ((shifted(norm.largest_spread, -total_fraction) + eps).bit_length() + 1) // 2 * 2

    # Both cuts may lose this much of d / sqrt(V + eps).
    heaviest = max(_LEAST_REACH / norm.largest_ratio, *(abs(p.weight) for p in norm.places))
    allowed, unit = _CUT_SHARE / heaviest, aligned_unit(total_bits, total_fraction)
    aligned_cut = max(floor_log2(allowed / unit), 0)
    unit *= power_of_two(aligned_cut) / root_scale
    normal_cut = max(floor_log2(allowed / unit), 0)
    unit *= power_of_two(normal_cut)

    gains, gain_exponent = _gains(norm, factor)
    biases, bias_fraction = _biases(norm)
    draft = NormPlan(
        total_fraction=total_fraction,
        total_bits=total_bits,
        eps=eps,
        root=root,
        root_scale=float(root_scale),
        aligned_cut=aligned_cut,
        aligned_bits=1,
        normal_cut=normal_cut,
        normal_bits=1,
        gains=once_if_alike(gains),
        product_cut=-floor_log2(unit * factor) - gain_exponent - bias_fraction,
        biases=once_if_alike(biases),
        bias_fraction=bias_fraction,
    )
    needs = Budget(norm, draft)
    plan = msgspec.structs.replace(
        draft, aligned_bits=needs.aligned_bits, normal_bits=needs.normal_bits
    )
    Budget(norm, plan).require_kept()
    return plan
