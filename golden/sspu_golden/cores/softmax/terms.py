"""Terms that come straight from tables, and the most that they move a result.

distance    u = max(x) - x = h + l              in codes: its high bits, and its low ones
term        t = coarse(h) * (1 - fine(l))       about e**-(step * u)
"""

from fractions import Fraction

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.spec import Plan

from .plan import require_rising
from .requirements import Requirements

MAX_NEAR_BITS = 16
MAX_WORD_BITS = 35
MAX_FINE_FRACTION = 24
_DOUBLES = 2.0**-40  # More than the error of a true term, or of a ratio, in double precision.
_SLACKS = np.arange(1, 17) / 4


class TermTables(Plan, frozen=True):
    """Gives the term of each distance of up to `near_bits` bits. The others have none."""

    coarse: Polynomial
    """A fraction of `word_bits` bits. A bit above says that it is `far_shift` places too high."""
    word_bits: int
    far_shift: int
    """Small terms are kept high until after the product, whose factor has only their top bits."""
    fine: Polynomial | None
    fine_fraction: int
    cut: int
    """The low bits of a coarse word, which the product leaves out."""

    def __post_init__(self) -> None:
        tables = [self.coarse, self.fine] if self.fine else [self.coarse]
        rising = [
            (0, self.cut, self.word_bits - 1, MAX_WORD_BITS - 1),
            (0, self.far_shift, self.word_bits),
            (self.cut, self.fine_fraction, MAX_FINE_FRACTION),
            (self.near_bits, MAX_NEAR_BITS),
            (0, *self.coarse.result_range, (1 << (self.word_bits + bool(self.far_shift))) - 1),
        ]
        if self.fine:
            rising.append(
                (-(1 << self.fine_fraction), *self.fine.result_range, (1 << self.fine_fraction) - 1)
            )
        require_rising(*rising, what="tables")
        if any(table.steps for table in tables):
            raise ValueError("the tables of the softmax plan do not fit together")

    @property
    def fine_bits(self) -> int:
        return self.fine.input_bits if self.fine else 0

    @property
    def losses(self) -> Polynomial | None:
        """`fine`, unless it is all zeros, as it is where the results are too coarse to need it."""
        return self.fine if self.fine and any(self.fine.result_range) else None

    @property
    def near_bits(self) -> int:
        return self.coarse.input_bits + self.fine_bits

    @property
    def fraction(self) -> int:
        """The bits of a term."""
        return self.word_bits + self.far_shift

    @property
    def shortfall(self) -> int:
        """What the largest term lacks of 1."""
        return (1 << self.fraction) - int(self.at(np.zeros(1, np.int64))[0])

    def at(self, distances: Array) -> Array:
        near = distances & ((1 << self.near_bits) - 1)
        words = evaluate(self.coarse, near >> self.fine_bits)
        is_far, terms = np.divmod(words, 1 << self.word_bits)
        if self.fine:
            losses = evaluate(self.fine, near & ((1 << self.fine_bits) - 1))
            terms -= (terms >> self.cut) * losses >> (self.fine_fraction - self.cut)
        return np.where(distances == near, np.where(is_far, terms, terms << self.far_shift), 0)


def terms_error(tables: TermTables, requirements: Requirements) -> Fraction:
    """Each term is the true one times a ratio near 1, and then moved by at most some slack.

    The ratios move a result by their range, and the slacks through the total, which is at least 1.
    Any slack gives a bound, and this is the least of several.
    """
    # The last of these distances stands for all that lie beyond the tables.
    distances = np.arange(min((1 << tables.near_bits) + 1, 1 << requirements.operand.bits))
    found = tables.at(distances) * 2.0**-tables.fraction
    true = np.maximum(np.exp(-float(requirements.step) * distances), 1e-200)
    shortfall = 1 - found[0]
    if shortfall <= 0 or found.max() > found[0]:
        return Fraction(requirements.max_error)

    def bound(slack: float) -> float:
        high = ((found[1:] - slack) / true[1:]).max(initial=found[0])
        low = ((found[1:] + slack) / true[1:]).min(initial=found[0])
        ratios = high / low - 1 + _DOUBLES
        total = (requirements.length - 1) * slack + shortfall
        return float(requirements.spread) * ratios + float(requirements.gain) * total

    return Fraction(min(map(bound, _SLACKS * 2.0**-tables.fraction)))
