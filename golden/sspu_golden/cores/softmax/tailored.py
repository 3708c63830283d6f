"""The softmax plan for one pair of formats, which keeps each term as a mantissa and a shift.

    distance    u = max(x) - x                      in codes, exact
    term        e**-(step * u) = m >> k             1 <= m < 2; from a table, or through `Rate`
    total       s = sum(m >> k) = 2**j * (1 + g)    each term is cut to `term_fraction` bits
    inverse     r = reciprocal(g)                   about gain / (1 + g)
    result      round(m * r * 2**(gain_exponent - k - j))

Shifting last keeps the relative precision of a tiny term, so the widths follow the count of
result codes, however fine their step is. The input's step is in the first table or constant, and
the result's is in the second table, so neither costs a multiplier.
`tailored_planner` chooses the widths.
"""

import math
from fractions import Fraction

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.spec import Plan

from .plan import (
    MAX_TOTAL_BITS,
    SoftmaxPlan,
    reciprocals,
    require_rising,
    row_totals,
    shifted_product,
)
from .requirements import LOG2E, Requirements, octaves, overshoot, weight

MIN_MANTISSA_BITS, MIN_INVERSE_BITS, MAX_FACTOR_BITS = 4, 5, 40
MAX_TABLE_ERROR = 2.0
"""With the least widths, this keeps a product of the factors in the top four bits of its word."""
MAX_RATE_BITS = 50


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
