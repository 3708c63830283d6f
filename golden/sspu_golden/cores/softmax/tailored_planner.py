"""Chooses a tailored plan. Each cause of error in turn takes the fewest bits that its share allows.

Layers that share hardware are planned as a `Group`, in which the worst of them decides each width.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import mpmath
from msgspec.structs import asdict, replace

from sspu_golden.errors import InputError
from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, cached_plan, fit
from sspu_golden.polynomial.cost import Resources, plan_cost, product_cost, table_cost
from sspu_golden.target import ECP5, Target

from .requirements import LOG2E, Allowance, Requirements, octaves, overshoot, weight
from .tailored import (
    MAX_RATE_BITS,
    MAX_TABLE_ERROR,
    MIN_INVERSE_BITS,
    MIN_MANTISSA_BITS,
    Rate,
    TailoredPlan,
    TrimmedPlan,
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


@dataclass(frozen=True)
class Group:
    """Layers that have one plan's widths. With `any_step`, so has any step between theirs."""

    layers: Sequence[Requirements]
    any_step: bool = False

    @property
    def is_trimmed(self) -> bool:
        """Whether no one table has all their results' steps."""
        return len({float(layer.gain_mantissa) for layer in self.layers}) > 1

    @cached_property
    def dropped_bits(self) -> int:
        """The last bit of a coarse result may take an eighth of the error."""
        most = min(min(int(each.max_error / 4), int(each.peak / 4)) for each in self.layers)
        return max(most.bit_length() - 1, 0)

    def worst(self, error: Callable[[Requirements], Fraction]) -> Fraction:
        """The largest share that this error takes of what a layer has left after rounding."""
        spent = _MARGIN + weight(1 - self.dropped_bits)
        return max(error(layer) / (Fraction(layer.max_error) - spent) for layer in self.layers)

    def least(
        self,
        allowance: Allowance,
        share: float,
        choices: Iterable[int],
        error: Callable[[Requirements, int], Fraction],
    ) -> int:
        """The first choice whose error takes no more than its share, in any layer."""
        return allowance.first(share, choices, lambda n: self.worst(lambda each: error(each, n)))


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


def rate_for(requirements: Requirements, fraction: int, cut: int = 0) -> Rate:
    """The octaves in a code, with `fraction` bits after the point."""
    factor = round(requirements.step * LOG2E * weight(-fraction))
    return Rate(cut, max(factor, 1), fraction - cut)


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


def _common_rate(group: Group, allowance: Allowance, near_bits: int) -> Rate:
    """That of the largest step."""

    def rounded(layer: Requirements, fraction: int) -> Fraction:
        if group.any_step:  # A whole unit up is worse than any rounding of a larger step.
            return layer.step_rounded(layer.step + weight(fraction) / LOG2E)
        return layer.step_rounded(step_of(rate_for(layer, fraction)))

    largest = max(group.layers, key=lambda layer: layer.step)
    fraction = group.least(allowance, 0.15, count(1 - octaves(largest.step * LOG2E)), rounded)
    cut = group.least(
        allowance,
        0.06,
        reversed(range(near_bits)),
        lambda layer, cut: layer.distance_cut(cut, step_of(rate_for(layer, fraction))),
    )
    rate = rate_for(largest, fraction, cut)
    if rate.factor > 1 << MAX_RATE_BITS:
        least = min(layer.step for layer in group.layers)
        raise InputError(
            f"softmax cores cannot share hardware for input steps times scale from "
            f"{float(least):g} to {float(largest.step):g}: they are too far apart"
        )
    return rate


def _computed_terms(
    group: Group, allowance: Allowance, least_error: float, target: Target
) -> tuple[Polynomial, int]:
    kept = group.least(allowance, 0.12, count(2), Requirements.exponent_cut)
    bits, error = _for_table(
        allowance,
        0.45,
        MIN_MANTISSA_BITS,
        lambda bits: max(least_error, overshoot(1, bits, kept, 1 / LOG2E)),
        lambda error, bits: group.worst(lambda layer: layer.mantissa_error(error, bits)),
    )
    # The exponent is cut, so an input stands for the middle of its step.
    curve = Curve(EXP2, start=-(2.0 ** -(kept + 1)), step=-(2.0**-kept), scale=2.0**bits)
    return _fitted(curve, kept, error, target), bits


def _inverse_cost(group: Group) -> _Cost:
    def trimmed(layer: Requirements, error: float, bits: int) -> Fraction:
        rounded = layer.gain - weight(bits + 1 - octaves(layer.gain))
        return layer.inverse_error(error + 1, bits) + layer.gain_rounded(rounded)

    cost = trimmed if group.is_trimmed else Requirements.inverse_error
    return lambda error, bits: group.worst(lambda layer: cost(layer, error, bits))


def _plan(
    group: Group, least_error: float, target: Target, *, tabulated: bool
) -> TailoredPlan | None:
    """With the largest step and the largest gain."""
    layers, allowance = group.layers, Allowance(Fraction(1))
    steps = {float(layer.step) for layer in layers}
    exponent = max(octaves(layer.gain) for layer in layers)
    gain = 1.0 if group.is_trimmed else float(layers[0].gain_mantissa)
    kept = group.least(allowance, 0.15, count(2), Requirements.total_cut)
    term_fraction = group.least(allowance, 0.15, count(kept), Requirements.terms_cut)

    last = vanishing_shift(term_fraction, exponent)
    near_bits = max(layer.near_bits(last) for layer in layers)
    rate: Rate | None = None
    if not tabulated:
        rate = _common_rate(group, allowance, near_bits)
        power, mantissa_bits = _computed_terms(group, allowance, least_error, target)
    elif near_bits <= MAX_TABLE_BITS and len(steps) == 1 and not group.any_step:
        mantissa_bits = group.least(
            allowance,
            0.5,
            count(MIN_MANTISSA_BITS),
            lambda layer, bits: layer.mantissa_error(_TABLE_ERROR, bits),
        )
        power = _term_table(max(steps), near_bits, mantissa_bits, last.bit_length(), target)
    else:
        return None

    inverse_bits, error = _for_table(
        allowance,
        1,
        MIN_INVERSE_BITS + group.is_trimmed,
        lambda bits: max(least_error, overshoot(gain, bits, kept, Fraction(1))),
        _inverse_cost(group),
    )
    curve = Curve(RECIPROCAL, 1 + 2.0 ** -(kept + 1), 2.0**-kept, gain * 2.0**inverse_bits)
    return TailoredPlan(
        step=max(steps),
        near_bits=near_bits,
        rate=rate,
        power=power,
        mantissa_bits=mantissa_bits,
        term_fraction=term_fraction,
        reciprocal=_fitted(curve, kept, error, target),
        inverse_bits=inverse_bits,
        gain=gain,
        gain_exponent=exponent,
        dropped_bits=group.dropped_bits,
    )


def plan_like(common: TailoredPlan, requirements: Requirements, *, trimmed: bool) -> TailoredPlan:
    """A layer's own rate and gain, in the widths of `common`. Its budget is yet to be checked."""
    plan = replace(common, gain_exponent=octaves(requirements.gain))
    if rate := common.rate:
        own = rate_for(requirements, rate.fraction + rate.cut, rate.cut)
        plan = replace(plan, step=float(requirements.step), rate=own)
    if not trimmed:
        return plan
    trim = round(requirements.gain_mantissa * (1 << plan.inverse_bits))
    return TrimmedPlan(**asdict(plan), trim=trim)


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


def candidates(group: Group, target: Target = ECP5) -> Iterator[TailoredPlan]:
    """Common plans in which each layer's budget is under its `max_error`."""

    def suits(common: TailoredPlan, layer: Requirements) -> bool:
        plan = plan_like(common, layer, trimmed=group.is_trimmed)
        return sum(error_budget(plan, layer).values()) < layer.max_error

    for tabulated in (True, False):
        for least_error in _LEAST_ERRORS:
            common = _plan(group, least_error, target, tabulated=tabulated)
            if common and all(suits(common, layer) for layer in group.layers):
                yield common


def common_plan(group: Group, target: Target) -> TailoredPlan:
    """The cheapest widths and tables that serve a group. `plan_like` gives each layer's plan."""
    return cached_plan(
        TailoredPlan,
        f"softmax {group} {target.name}",
        lambda: min(candidates(group, target), key=lambda plan: _cost(plan, target)),
        sources=[Path(__file__).parent],
    )


@cache
def tailored_plan(requirements: Requirements, target: Target = ECP5) -> TailoredPlan:
    return common_plan(Group([requirements]), target)
