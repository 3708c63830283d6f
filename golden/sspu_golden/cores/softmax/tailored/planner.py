"""Choosing a tailored plan: each cause in turn takes the fewest bits that its share allows."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

import mpmath

from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, cached_plan, fit
from sspu_golden.polynomial.cost import Resources, plan_cost, product_cost, table_cost
from sspu_golden.target import ECP5, Target

from ..plan import MAX_TOTAL_BITS
from ..requirements import LOG2E, Allowance, Requirements, octaves, overshoot, weight
from .plan import (
    MAX_TABLE_ERROR,
    MIN_INVERSE_BITS,
    MIN_MANTISSA_BITS,
    Rate,
    TailoredPlan,
    error_budget,
    step_of,
    vanishing_shift,
)

MAX_TABLE_BITS = 11
_MARGIN = Fraction(1, 256)  # Covers the doubles in the gain, the step and a reported error.
_LEAST_ERRORS = (0.65, 1.3)  # A tight polynomial with a narrow result, or the other way round.
_TABLE_ERROR = 0.5 + 2.0**-40

_Cost = Callable[[float, int], Fraction]
"""What a table's error, in its own last bits, and its width do to a result."""


def _for_table(
    allowance: Allowance, share: float, bits: int, least: Callable[[int], float], cost: _Cost
) -> tuple[int, float]:
    """The narrowest result, from `bits` up, that may err by `least`, and the most it may."""
    allowed = allowance.left * Fraction(share)
    bits = next(each for each in count(bits) if cost(least(each), each) <= allowed)
    errors = [MAX_TABLE_ERROR - step / 32 for step in range(48)]
    error = max([least(bits), *(each for each in errors if cost(each, bits) <= allowed)])
    allowance.left -= cost(error, bits)
    return bits, error


def _rate(requirements: Requirements, bits: int, cut: int = 0) -> Rate:
    """The octaves in a code, to `bits` significant bits."""
    exact = requirements.step * LOG2E
    fraction = bits - octaves(exact)
    return Rate(cut, round(exact * weight(-fraction)), fraction - cut)


def _term_table(
    step: float, near_bits: int, mantissa_bits: int, shift_bits: int, target: Target
) -> Polynomial:
    """Each distance's shift, above its mantissa."""
    words, last = [], (1 << shift_bits) - 1
    for distance in range(1 << near_bits):
        with mpmath.workprec(128):
            rounded = mpmath.fadd(mpmath.exp(-mpmath.mpf(step) * distance), 0, prec=mantissa_bits)
            fraction, exponent = mpmath.frexp(rounded)
        shift = min(1 - exponent, last)
        mantissa = int(math.ldexp(float(fraction) if shift < last else 0.5, mantissa_bits))
        words.append(shift << mantissa_bits | mantissa)
    _, block_ram = table_cost(len(words), mantissa_bits + shift_bits, Resources(target=target))
    return Polynomial(
        input_bits=near_bits,
        zones=(0,),
        coefficients=(tuple(words),),
        steps=(),
        guard_bits=0,
        block_ram=block_ram,
        error=_TABLE_ERROR,
    )


@cache
def _fitted(curve: Curve, input_bits: int, error: float, target: Target) -> Polynomial:
    return fit([curve], input_bits=input_bits, error=error, target=target)


def _computed_terms(
    requirements: Requirements,
    allowance: Allowance,
    near_bits: int,
    least_error: float,
    target: Target,
) -> tuple[Rate, Polynomial, int]:
    def rounded(bits: int) -> Fraction:
        return requirements.step_rounded(step_of(_rate(requirements, bits)))

    rate_bits = allowance.first(0.15, count(1), rounded)
    step = step_of(_rate(requirements, rate_bits))
    cuts = reversed(range(near_bits))
    cut = allowance.first(0.06, cuts, lambda cut: requirements.distance_cut(cut, step))
    kept = allowance.first(0.12, count(2), requirements.exponent_cut)
    bits, error = _for_table(
        allowance,
        0.45,
        MIN_MANTISSA_BITS,
        lambda bits: max(least_error, overshoot(1, bits, kept, 1 / LOG2E)),
        requirements.mantissa_error,
    )
    # The exponent is cut, so an input stands for the middle of its step.
    curve = Curve(EXP2, start=-(2.0 ** -(kept + 1)), step=-(2.0**-kept), scale=2.0**bits)
    return _rate(requirements, rate_bits, cut), _fitted(curve, kept, error, target), bits


def _plan(
    requirements: Requirements, least_error: float, target: Target, *, tabulated: bool
) -> TailoredPlan | None:
    step, exponent = float(requirements.step), octaves(requirements.gain)
    gain = float(requirements.gain * weight(exponent))
    allowance = Allowance(Fraction(requirements.max_error) - _MARGIN)
    # The last bit of a coarse result may take an eighth of the error.
    dropped = max(
        min(int(requirements.max_error / 4), int(requirements.peak / 4)).bit_length() - 1, 0
    )
    allowance.left -= weight(1 - dropped)
    kept = allowance.first(0.15, count(2), requirements.total_cut)
    longest = MAX_TOTAL_BITS - requirements.length.bit_length()
    term_fraction = allowance.first(0.15, range(kept, longest + 1), requirements.terms_cut)

    last = vanishing_shift(term_fraction, exponent)
    near_bits = requirements.near_bits(last)
    rate: Rate | None = None
    if not tabulated:
        rate, power, mantissa_bits = _computed_terms(
            requirements, allowance, near_bits, least_error, target
        )
    elif near_bits <= MAX_TABLE_BITS:
        mantissa_bits = allowance.first(
            0.5,
            count(MIN_MANTISSA_BITS),
            lambda bits: requirements.mantissa_error(_TABLE_ERROR, bits),
        )
        power = _term_table(step, near_bits, mantissa_bits, last.bit_length(), target)
    else:
        return None

    inverse_bits, error = _for_table(
        allowance,
        1,
        MIN_INVERSE_BITS,
        lambda bits: max(least_error, overshoot(gain, bits, kept, Fraction(1))),
        requirements.inverse_error,
    )
    curve = Curve(RECIPROCAL, 1 + 2.0 ** -(kept + 1), 2.0**-kept, gain * 2.0**inverse_bits)
    return TailoredPlan(
        step=step,
        near_bits=near_bits,
        rate=rate,
        power=power,
        mantissa_bits=mantissa_bits,
        term_fraction=term_fraction,
        reciprocal=_fitted(curve, kept, error, target),
        inverse_bits=inverse_bits,
        gain=gain,
        gain_exponent=exponent,
        dropped_bits=dropped,
    )


def _cost(plan: TailoredPlan, target: Target) -> float:
    """In lookup tables, of the parts that differ between one core's candidates."""
    resources = Resources(target=target)
    cost = plan_cost(plan.power, resources) + plan_cost(plan.reciprocal, resources)
    cost += product_cost(plan.mantissa_bits, plan.inverse_bits, resources)[0]
    if plan.rate:
        distance_bits = plan.near_bits - plan.rate.cut
        cost += product_cost(distance_bits, plan.rate.factor.bit_length(), resources)[0]
        # Finding the largest term and setting it to 1, and counting and limiting the shift.
        cost += plan.near_bits + 2 * plan.mantissa_bits + 4 * plan.shift_bits
    return cost + 3 * (plan.mantissa_bits + plan.inverse_bits)


def candidates(requirements: Requirements, target: Target = ECP5) -> Iterator[TailoredPlan]:
    """Plans whose budgets are under `max_error`."""
    for tabulated in (True, False):
        for least_error in _LEAST_ERRORS:
            plan = _plan(requirements, least_error, target, tabulated=tabulated)
            if plan and sum(error_budget(plan, requirements).values()) < requirements.max_error:
                yield plan


@cache
def tailored_plan(requirements: Requirements, target: Target = ECP5) -> TailoredPlan:
    return cached_plan(
        TailoredPlan,
        f"softmax {requirements} {target.name}",
        lambda: min(candidates(requirements, target), key=lambda plan: _cost(plan, target)),
        sources=[Path(__file__).parent.parent],
    )
