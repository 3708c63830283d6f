"""The softmax plan for one pair of formats, which keeps each term as a mantissa and a shift.

    distance    u = max(x) - x                      in codes, exact
    term        e**-(step * u) = m >> k             1 <= m < 2; from a table, or through `Rate`
    total       s = sum(m >> k) = 2**j * (1 + g)    each term is cut to `term_fraction` bits
    inverse     r = reciprocal(g)                   about gain / (1 + g)
    result      round(m * r * 2**(gain_exponent - k - j))

Shifting last keeps the relative precision of a tiny term, so the widths follow the count of
result codes, however fine their step is. The input's step is in the first table or constant, and
the result's is in the second table, so neither costs a multiplier. In planning, each cause of
error in turn takes the fewest bits that its share allows.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

import mpmath
import numpy as np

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
            and self.near_bits == requirements.near_bits(last)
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
        inverses, exponents = reciprocals(
            self.reciprocal, totals, point=point, bits=self.inverse_bits
        )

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
        exponents = shifted_product(rate.factor, distances >> rate.cut, rate.fraction - kept)
        mantissas = np.minimum(evaluate(self.power, exponents & ((1 << kept) - 1)), largest)
        shifts = np.minimum((exponents >> kept) + 1, (1 << self.shift_bits) - 1)
        # The largest input's term is exactly 1, whatever ripple the polynomial has.
        is_largest = distances == 0
        return np.where(is_largest, largest // 2 + 1, mantissas), np.where(is_largest, 0, shifts)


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
    inverse = max(plan.reciprocal.error, overshoot(plan.gain, plan.inverse_bits, kept, Fraction(1)))
    return causes | {
        "mantissa": requirements.mantissa_error(power, plan.mantissa_bits),
        "terms cut": requirements.terms_cut(plan.term_fraction),
        "total cut": requirements.total_cut(kept),
        "gain rounded": requirements.gain_rounded(
            Fraction(plan.gain) * weight(-plan.gain_exponent)
        ),
        "reciprocal": requirements.inverse_error(inverse, plan.inverse_bits),
        "rounding": weight(1 - plan.dropped_bits),
    }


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
    term_fraction = allowance.first(0.15, count(kept), requirements.terms_cut)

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
        sources=[Path(__file__).parent],
    )
