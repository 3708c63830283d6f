"""The softmax plan whose terms come straight from tables, and its error budget.

The terms are in `terms`, and the rest is in `fraction`. `direct_planner` chooses the widths.
"""

from fractions import Fraction

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial

from .fraction import FractionPlan
from .plan import require_rising
from .requirements import Requirements, overshoot, weight
from .terms import TermTables, terms_error


class DirectPlan(FractionPlan, frozen=True):
    """Serves one input step and one result step."""

    KIND = "direct"

    terms: TermTables
    gain: float
    """`reciprocal` is this over the total, so that any step of the results costs no multiplier."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_rising((0.5, self.gain, 1))
        if self.terms.fraction != self.term_fraction:
            raise ValueError("the tables of the softmax plan do not fit its terms")

    @property
    def shortfall(self) -> int:
        return self.terms.shortfall

    def terms_at(self, distances: Array, b: int) -> Array:
        return self.terms.at(distances)

    def serves(self, requirements: Requirements) -> bool:
        saturation = 2 * rounding_error(self.precision, requirements) - 1
        return (
            requirements.spans_zero_to_one
            and requirements.length <= 1 << self.d
            and self.precision <= requirements.fraction_bits
            and self.terms.near_bits <= requirements.operand.bits
            and saturation < requirements.max_error
            and sum(error_budget(self, requirements).values()) < requirements.max_error
        )


def in_lsb(fraction: Fraction, requirements: Requirements) -> Fraction:
    """The result codes in this much of the last product."""
    return fraction * weight(-requirements.fraction_bits)


def factors_error(
    bits: int, mantissa_bits: int, correction_bits: int, requirements: Requirements
) -> Fraction:
    """Each factor is up to a step low. With the correction, it is within half a step.

    A scale that is shifted j places loses under 2**-bits - 2**-(mantissa_bits + j), and it is at
    most 2**-j, which multiplies the term's loss. So the two losses are greatest where j is 0.
    """
    half_step = weight(bits + 1)
    if not correction_bits:
        return in_lsb(4 * half_step - weight(mantissa_bits), requirements)
    return in_lsb(half_step * (2 + 2 * weight(correction_bits) + half_step), requirements)


def reciprocal_error(
    reciprocal: Polynomial, bits: int, gain: float, requirements: Requirements
) -> Fraction:
    """For results of `bits` bits."""
    error = max(reciprocal.error, overshoot(gain, bits, reciprocal.input_bits, Fraction(1)))
    rounded = requirements.gain_rounded(in_lsb(Fraction(gain), requirements))
    return in_lsb(Fraction(error) * weight(bits), requirements) + rounded


def rounding_error(precision: int, requirements: Requirements) -> Fraction:
    """Bits beyond the precision are zeros."""
    return in_lsb(weight(precision + 1), requirements)


def error_budget(plan: DirectPlan, requirements: Requirements) -> dict[str, Fraction]:
    """Each cause's bound, in LSB."""
    bits = plan.mantissa_bits
    return {
        "terms": terms_error(plan.terms, requirements),
        "total cut": requirements.total_cut(plan.reciprocal.input_bits),
        "reciprocal": reciprocal_error(plan.reciprocal, bits, plan.gain, requirements),
        "factors cut": factors_error(plan.factor_bits, bits, plan.correction_bits, requirements),
        "rounding": rounding_error(plan.precision, requirements),
    }
