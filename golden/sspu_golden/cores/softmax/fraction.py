"""What the general and the direct plan share: each term is a fixed-point fraction.

    total       s = sum(t) = 2**j * (1 + g)         exact; g is cut to the input of `reciprocal`
    scale       r = reciprocal(g) >> j              about 1 / s
    result      round(t * r)                        t and r are cut to `factor_bits` bits

Neither factor exceeds 1, so only the sum needs more bits as rows grow.
"""

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial import Polynomial

from .plan import MAX_TOTAL_BITS, SoftmaxPlan, reciprocals, require_rising, shifted_product
from .requirements import Requirements

MAX_D = 13
"""Longer rows have the tailored plan, whose stored terms do not grow with the row."""
MIN_PRECISION, MAX_PRECISION = 3, 32
CORRECTION_BITS = 4


class FractionPlan(SoftmaxPlan, frozen=True):
    """From the terms on: rows of up to 2**d elements, and results of `precision` bits."""

    precision: int
    d: int
    mantissa_bits: int
    """Fraction bits in the result of a polynomial."""
    reciprocal: Polynomial
    term_fraction: int
    factor_bits: int
    correction_bits: int
    """The leading bits of each factor that make up for the cutting of the other."""

    def __post_init__(self) -> None:
        require_rising(
            (MIN_PRECISION, self.precision, MAX_PRECISION),
            (1, self.d, MAX_D),
            (self.precision + 1, self.factor_bits, self.mantissa_bits),
            (self.factor_bits, self.term_fraction, MAX_TOTAL_BITS - self.d),
            (0, self.correction_bits, self.factor_bits - 1, MAX_PRECISION + 2),
            (self.reciprocal.input_bits, self.term_fraction),
        )

    @property
    def shortfall(self) -> int:
        """What the largest term lacks of 1. A total starts from this, so it is at least 1."""
        raise NotImplementedError

    @property
    def reaches_one(self) -> bool:
        """Whether any product can be rounded up to 1."""
        bits = self.mantissa_bits
        scale = min(self.reciprocal.result_range[1], (1 << bits) - 1) >> (bits - self.factor_bits)
        largest = np.array((1 << self.factor_bits) - 1), np.array(scale)
        return bool(_rounded_products(self, *largest, self.precision) >> self.precision)

    def terms_at(self, distances: Array, b: int) -> Array:
        """The terms of these distances from a row's maximum, which have `b` fraction bits."""
        raise NotImplementedError

    def model(self, requirements: Requirements, rows: Array) -> Array:
        x, bits = requirements.operand, requirements.fraction_bits
        masked = x.min if x.masked else None
        codes = _codes(self, rows, x.fraction, masked, bits, saturate=not requirements.holds_carry)
        return np.asarray(codes + requirements.result.zero)


def softmax_codes(
    plan: FractionPlan, rows: Array, *, n: int, b: int, mask: bool, out_bits: int
) -> Array:
    """The output codes for rows of n/b codes."""
    return _codes(plan, rows, b, Fixed(n).min if mask else None, out_bits, saturate=True)


def _codes(
    plan: FractionPlan, rows: Array, b: int, masked: int | None, out_bits: int, *, saturate: bool
) -> Array:
    """Fractions of `out_bits` bits. Bits beyond the plan's precision are zeros."""
    terms = plan.terms_at(rows.max(axis=-1, keepdims=True) - rows, b)
    if masked is not None:
        terms[rows == masked] = 0
    scales = _scales(plan, terms.sum(axis=-1, keepdims=True))
    factors, bits = terms >> (plan.term_fraction - plan.factor_bits), min(out_bits, plan.precision)
    rounded = _rounded_products(plan, factors, scales, bits)
    return np.asarray(np.minimum(rounded, (1 << bits) - saturate) << (out_bits - bits))


def _scales(plan: FractionPlan, sums: Array) -> Array:
    mantissas, octaves = reciprocals(
        plan.reciprocal, sums + plan.shortfall, point=plan.term_fraction, bits=plan.mantissa_bits
    )
    return np.asarray(mantissas >> (octaves + plan.mantissa_bits - plan.factor_bits))


def _rounded_products(plan: FractionPlan, terms: Array, scales: Array, out_bits: int) -> Array:
    # Cutting left each factor half a step low on average: (t + h)(r + h) is about tr + h(t + r).
    minor = plan.factor_bits - plan.correction_bits
    products = shifted_product(terms, scales, minor - 1) + (terms >> minor) + (scales >> minor)
    surplus = plan.factor_bits + plan.correction_bits + 1 - out_bits
    return np.asarray((products + (1 << (surplus - 1))) >> surplus)
