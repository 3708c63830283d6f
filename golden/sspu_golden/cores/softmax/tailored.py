"""The softmax plan for one pair of formats, which keeps each term as a mantissa and a shift.

    distance    u = max(x) - x                      in codes, exact
    term        e**-(step * u) = m >> k             1 <= m < 2; from a table, or through `Rate`
    total       s = sum(m >> k) = 2**j * (1 + g)    each term is cut to `term_fraction` bits
    inverse     r = reciprocal(g)                   about gain / (1 + g)
    result      round(m * r * 2**(gain_exponent - k - j))

Shifting last keeps the relative precision of a tiny term, so the widths follow the count of
result codes, however fine their step is. The input's step is in the first table or constant, and
the result's is in the second table, so neither costs a multiplier. In planning, each cause of
error in turn takes the fewest bits that its share allows. Layers that share hardware
are planned as a `Group`, in which the worst of them decides each width.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import mpmath
import numpy as np
from msgspec.structs import asdict, replace

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.polynomial import EXP2, RECIPROCAL, Curve, Polynomial, cached_plan, evaluate, fit
from sspu_golden.polynomial.cost import Resources, plan_cost, product_cost, table_cost
from sspu_golden.spec import Plan
from sspu_golden.target import ECP5, Target

from .plan import (
    MAX_TOTAL_BITS,
    SoftmaxPlan,
    reciprocals,
    require_rising,
    row_totals,
    shifted_product,
)
from .requirements import LOG2E, Allowance, Requirements, octaves, overshoot, weight

MIN_MANTISSA_BITS, MIN_INVERSE_BITS, MAX_FACTOR_BITS = 4, 5, 40
MAX_TABLE_ERROR = 2.0
"""With the least widths, this keeps a product of the factors in the top four bits of its word."""
MAX_RATE_BITS = 50
MAX_TABLE_BITS = 11
_MARGIN = Fraction(1, 256)  # Covers the doubles in the gain, the step and a reported error.
_LEAST_ERRORS = (0.65, 1.3)  # A tight polynomial with a narrow result, or the other way round.
_TABLE_ERROR = 0.5 + 2.0**-40

_Cost = Callable[[float, int], Fraction]
"""What a table's error, in its own last bits, and its width do to a result."""


class Rate(Plan, frozen=True):
    """A distance in octaves is `(distance >> cut) * factor / 2**fraction`."""

    cut: int
    factor: int
    fraction: int


class TailoredPlan(SoftmaxPlan, frozen=True):
    """Serves one input step and one result step."""

    KIND = "tailored"

    step: float
    """What a distance of one code takes from the exponent of e."""
    near_bits: int
    """A distance that needs more bits than this gives a term that shows nowhere."""
    rate: Rate | None
    power: Polynomial
    """With a `rate`, the mantissa for a fraction of an octave. Otherwise, each distance's term."""
    mantissa_bits: int
    term_fraction: int
    reciprocal: Polynomial
    inverse_bits: int
    gain: float
    gain_exponent: int
    """There are `gain * 2**gain_exponent` result codes in 1.0."""
    dropped_bits: int
    """Results are rounded to a multiple of 2 to this power."""

    def __post_init__(self) -> None:
        rising: list[tuple[float, ...]] = [
            (1, self.near_bits, 32),
            (MIN_MANTISSA_BITS, self.mantissa_bits, MAX_FACTOR_BITS),
            (MIN_INVERSE_BITS, self.inverse_bits, MAX_FACTOR_BITS),
            (self.reciprocal.input_bits, self.term_fraction, MAX_TOTAL_BITS - 1),
            (0, self.dropped_bits, self.gain_exponent + 1, 400),
            (0.5, self.gain, 1),
            (0, self.power.error, MAX_TABLE_ERROR),
            (0, self.reciprocal.error, MAX_TABLE_ERROR),
        ]
        if self.rate:
            rising += [(0, self.rate.cut, self.near_bits - 1), (-16, self.rate.fraction, 800)]
            rising += [(1, self.rate.factor, 1 << MAX_RATE_BITS)]
        else:
            rising += [(self.near_bits, self.power.input_bits, self.near_bits)]
        require_rising(*rising)
        if not self.step > 0:
            raise ValueError("the widths of the softmax plan do not fit together")

    @property
    def shift_bits(self) -> int:
        """The width of k. With all its bits set, a term shows nowhere."""
        return vanishing_shift(self.term_fraction, self.gain_exponent).bit_length()

    @property
    def whole_gain(self) -> Fraction:
        """The result codes in 1.0."""
        return Fraction(self.gain) * weight(-self.gain_exponent)

    @property
    def inverse_error(self) -> float:
        """In the last bits of r."""
        kept = self.reciprocal.input_bits
        return max(
            self.reciprocal.error, overshoot(self.gain, self.inverse_bits, kept, Fraction(1))
        )

    def _inverses(self, totals: Array) -> tuple[Array, Array]:
        """r and j, for totals that are cut to the input of `reciprocal`."""
        point = self.reciprocal.input_bits
        return reciprocals(self.reciprocal, totals, point=point, bits=self.inverse_bits)

    def window(self, result_bits: int) -> tuple[int, int]:
        """The top bits of m * r that are shifted, and what is taken from k + j beforehand.

        They end one bit below a result's last. Any shift short of the second number saturates.
        """
        whole = self.gain_exponent - self.dropped_bits + 2
        kept = min(whole, result_bits - self.dropped_bits + 5)
        return kept, whole - kept

    def serves(self, requirements: Requirements) -> bool:
        last = vanishing_shift(self.term_fraction, self.gain_exponent)
        point = self.reciprocal.input_bits
        return (
            self.gain_exponent == octaves(requirements.gain)
            and requirements.near_bits(last) <= self.near_bits <= requirements.operand.bits
            and max(point, self.term_fraction - point) + requirements.length.bit_length()
            <= MAX_TOTAL_BITS
            and 1 << self.dropped_bits <= max(requirements.top, 1)
            and sum(error_budget(self, requirements).values()) < requirements.max_error
        )

    def model(self, requirements: Requirements, rows: Array) -> Array:
        codes, result = requirements.operand, requirements.result
        distances = rows.max(axis=-1, keepdims=True) - rows
        mantissas, shifts = self._terms(distances & ((1 << self.near_bits) - 1))
        vanishes = (distances >> self.near_bits > 0) | (codes.masked & (rows == codes.min))
        shifts[vanishes] = (1 << self.shift_bits) - 1

        aligned = shifted_product(mantissas, 1, self.mantissa_bits - 1 - self.term_fraction)
        point = self.reciprocal.input_bits
        totals = row_totals(aligned >> np.minimum(shifts, 63), self.term_fraction - point)
        inverses, exponents = self._inverses(totals)

        kept, skipped = self.window(result.bits)
        products = shifted_product(
            mantissas, inverses, self.mantissa_bits + self.inverse_bits - kept
        )
        halves = products >> np.clip(shifts + exponents - skipped, 0, 63)
        return np.asarray(
            np.minimum(((halves + 1) >> 1 << self.dropped_bits) + result.zero, result.max)
        )

    def _terms(self, distances: Array) -> tuple[Array, Array]:
        largest = (1 << self.mantissa_bits) - 1
        if self.rate is None:
            words = evaluate(self.power, distances)
            return words & largest, words >> self.mantissa_bits
        kept, rate = self.power.input_bits, self.rate
        # From here on k is saturated. In a shared core, the product could pass an int64 later.
        farthest = math.ceil(weight(-self.shift_bits - rate.fraction) / rate.factor)
        coarse = np.minimum(distances >> rate.cut, min(farthest, 1 << self.near_bits))
        exponents = shifted_product(rate.factor, coarse, rate.fraction - kept)
        mantissas = np.minimum(evaluate(self.power, exponents & ((1 << kept) - 1)), largest)
        shifts = np.minimum((exponents >> kept) + 1, (1 << self.shift_bits) - 1)
        # The largest input's term is exactly 1, whatever ripple the polynomial has.
        is_largest = distances == 0
        return np.where(is_largest, largest // 2 + 1, mantissas), np.where(is_largest, 0, shifts)


class TrimmedPlan(TailoredPlan, frozen=True):
    """For a member whose result's step is not in the table: r is then multiplied by `trim`."""

    KIND = "trimmed"

    trim: int
    """From a half to 1, with `inverse_bits` fraction bits."""

    def __post_init__(self) -> None:
        super().__post_init__()
        one = 1 << self.inverse_bits
        require_rising((one // 2, self.trim, one), (MIN_INVERSE_BITS + 1, self.inverse_bits))
        if self.gain != 1:
            raise ValueError("the softmax plan has a gain in its table as well as a trim")

    @property
    def whole_gain(self) -> Fraction:
        return self.trim * weight(self.inverse_bits - self.gain_exponent)

    @property
    def inverse_error(self) -> float:
        return super().inverse_error + 1

    def _inverses(self, totals: Array) -> tuple[Array, Array]:
        inverses, exponents = super()._inverses(totals)
        return shifted_product(inverses, self.trim, self.inverse_bits), exponents


def vanishing_shift(term_fraction: int, gain_exponent: int) -> int:
    """The least shift that leaves nothing of a term, in the total or in a result."""
    return max(term_fraction + 1, gain_exponent + 2)


def step_of(rate: Rate) -> Fraction:
    return rate.factor * weight(rate.fraction + rate.cut) / LOG2E


def error_budget(plan: TailoredPlan, requirements: Requirements) -> dict[str, Fraction]:
    """Each cause's bound, in LSB."""
    step = step_of(plan.rate) if plan.rate else Fraction(plan.step)
    causes, power = {"step rounded": requirements.step_rounded(step)}, plan.power.error
    if plan.rate:
        causes["distance cut"] = requirements.distance_cut(plan.rate.cut, step)
        causes["exponent cut"] = requirements.exponent_cut(plan.power.input_bits)
        power = max(power, overshoot(1, plan.mantissa_bits, plan.power.input_bits, 1 / LOG2E))
    kept = plan.reciprocal.input_bits
    return causes | {
        "mantissa": requirements.mantissa_error(power, plan.mantissa_bits),
        "terms cut": requirements.terms_cut(plan.term_fraction),
        "total cut": requirements.total_cut(kept),
        "gain rounded": requirements.gain_rounded(plan.whole_gain),
        "reciprocal": requirements.inverse_error(plan.inverse_error, plan.inverse_bits),
        "rounding": weight(1 - plan.dropped_bits),
    }


def _gain_mantissa(requirements: Requirements) -> Fraction:
    """Over a half, and at most 1."""
    return requirements.gain * weight(octaves(requirements.gain))


@dataclass(frozen=True)
class Group:
    """Layers that have one plan's widths. With `any_step`, so has any step between theirs."""

    layers: Sequence[Requirements]
    any_step: bool = False

    @property
    def is_trimmed(self) -> bool:
        """Whether no one table has all their results' steps."""
        return len({float(_gain_mantissa(layer)) for layer in self.layers}) > 1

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
    gain = 1.0 if group.is_trimmed else float(_gain_mantissa(layers[0]))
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
    trim = round(_gain_mantissa(requirements) * (1 << plan.inverse_bits))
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
