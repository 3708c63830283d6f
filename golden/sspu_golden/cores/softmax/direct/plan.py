"""The tables of a softmax whose terms need no logarithm and no barrel shifter.

    distance    u = max(x) - x = h + l              in codes: its high bits, and its low ones
    term        t = coarse(h) * (1 - fine(l))       about e**-(step * u)

The rest is as in the plain plan.
"""

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import Polynomial, evaluate
from sspu_golden.spec import Plan

from ..plan import FractionPlan

MAX_NEAR_BITS = 16
MAX_WORD_BITS = 35
MAX_FINE_FRACTION = 24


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
        if any(list(row) != sorted(row) for row in rising) or any(t.steps for t in tables):
            raise ValueError("the tables of the softmax plan do not fit together")

    @property
    def fine_bits(self) -> int:
        return self.fine.input_bits if self.fine else 0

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


class DirectPlan(FractionPlan, frozen=True):
    """Serves one input step."""

    KIND = "direct"

    terms: TermTables

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.terms.fraction != self.term_fraction:
            raise ValueError("the tables of the softmax plan do not fit its terms")

    @property
    def shortfall(self) -> int:
        return self.terms.shortfall
