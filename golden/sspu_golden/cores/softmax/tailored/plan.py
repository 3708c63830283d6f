"""The widths and tables of a softmax that keeps each term as a mantissa and a shift.

    distance    u = max(x) - x                      in codes, exact
    term        e**-(step * u) = m >> k             1 <= m < 2; from a table, or through `Rate`
    total       s = sum(m >> k) = 2**j * (1 + g)    each term is cut to `term_fraction` bits
    inverse     r = reciprocal(g)                   about gain / (1 + g)
    result      round(m * r * 2**(gain_exponent - k - j))

Shifting last keeps the relative precision of a tiny term, so the widths follow the count of
result codes, however fine their step is. The input's step is in the first table or constant, and
the result's is in the second table, so neither costs a multiplier.
"""

from sspu_golden.polynomial import Polynomial
from sspu_golden.spec import Plan

MIN_MANTISSA_BITS, MIN_INVERSE_BITS, MAX_FACTOR_BITS = 4, 5, 40
MAX_TABLE_ERROR = 2.0
"""With the least widths, this keeps a product of the factors in the top four bits of its word."""
MAX_TOTAL_BITS = 63
MAX_RATE_BITS = 50


class Rate(Plan, frozen=True):
    """A distance in octaves is `(distance >> cut) * factor / 2**fraction`."""

    cut: int
    factor: int
    fraction: int


class TailoredPlan(Plan, frozen=True):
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
        if any(list(widths) != sorted(widths) for widths in rising) or not self.step > 0:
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


def vanishing_shift(term_fraction: int, gain_exponent: int) -> int:
    """The least shift that leaves nothing of a term, in the total or in a result."""
    return max(term_fraction + 1, gain_exponent + 2)
