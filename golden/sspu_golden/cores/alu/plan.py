"""Integer gains that stand for the ratios between formats, and the error that they leave."""

import itertools
from collections.abc import Sequence
from fractions import Fraction

import msgspec
import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial.plan import bits_for
from sspu_golden.spec import Plan
from sspu_golden.target import Factor, Target

from .ideal import HALF, Ideal, IntegerSpan, integers_for, is_power_of_two, magnitude

_CUT_ERROR = Fraction(1, 32)
GOOD_ERROR, MOST_ERROR = Fraction(1, 8), Fraction(15, 32)
"""In LSB, before the rounding. The second is accepted where the first takes more multipliers."""
_WIDEST = 256


class Term(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A term loses its `cut` low bits, is clamped to `bits` signed ones, and is multiplied."""

    gain: int
    cut: int = 0
    bits: int | None = None

    def __post_init__(self) -> None:
        widths = self.gain.bit_length(), self.cut, 0 if self.bits is None else self.bits - 2
        if not all(0 <= width <= _WIDEST for width in widths):
            raise ValueError("a term's gain, cut or bits are out of range")

    @property
    def lift(self) -> int:
        """The gain's low zeros, which are only wiring."""
        return max((self.gain & -self.gain).bit_length() - 1, 0)

    @property
    def factor(self) -> int:
        """What is left of the gain's size for a multiplier."""
        return abs(self.gain) >> self.lift

    def kept(self, span: IntegerSpan) -> IntegerSpan:
        """What is multiplied, of a term in this span."""
        low, high = span[0] >> self.cut, span[1] >> self.cut
        if self.bits is None:
            return low, high
        return max(low, -1 << self.bits - 1), min(high, (1 << self.bits - 1) - 1)


class AluPlan(Plan, frozen=True):
    """The sum of the terms has `shift` fraction bits, and is rounded to nearest even.

    A core on integers has no terms. Nor has a conversion with a float at an end, unless a scale
    is no power of two: then its one term holds the factor of a `Gain`.
    """

    KIND = "gains"

    terms: tuple[Term, ...] = ()
    shift: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.shift <= _WIDEST:
            raise ValueError("its shift is out of range")

    def total_span(self, spans: Sequence[IntegerSpan]) -> IntegerSpan:
        pairs = zip(self.terms, spans, strict=True)
        ends = [[term.gain * end for end in term.kept(span)] for term, span in pairs]
        return sum(map(min, ends)), sum(map(max, ends))

    def evaluate(self, ideal: Ideal, values: Sequence[Array]) -> Array:
        """The result's steps from its zero point."""
        dtype = integers_for(magnitude(self.total_span(ideal.spans)) + (1 << self.shift))
        total = np.zeros(len(values[0]), dtype)
        for term, span, value in zip(self.terms, ideal.spans, values, strict=True):
            if term.gain:
                total += np.clip(value >> term.cut, *term.kept(span)).astype(dtype) * term.gain
        if self.shift:
            total += (total >> self.shift & 1) + ((1 << self.shift - 1) - 1)
        return np.clip(total >> self.shift, *ideal.limits).astype(np.int64)


def sum_error(plan: AluPlan, ideal: Ideal) -> Fraction:
    """A bound on the error before the rounding, in LSB, wherever each term is within its reach.

    The sum moves one way with each term, so what saturates at the reach does so beyond it.
    """
    error = Fraction()
    for index, (term, ratio) in enumerate(zip(plan.terms, ideal.ratios, strict=True)):
        lost = (1 << term.cut) - 1
        gain = Fraction(term.gain, 1 << plan.shift + term.cut)
        error += abs(gain - ratio) * (ideal.reach(index) + lost) + abs(ratio) * lost
    return error


def bits_to_reach(ideal: Ideal, index: int, cut: int) -> int:
    return ((ideal.reach(index) >> cut) + 1).bit_length() + 1


def cut_for(ratio: Fraction) -> int:
    """The low bits that a term with this ratio can spare."""
    return int(_CUT_ERROR / abs(ratio) + 1).bit_length() - 1


def _term(ideal: Ideal, index: int, shift: int) -> Term:
    ratio = ideal.ratios[index]
    if ideal.sizes[index] <= _CUT_ERROR:
        return Term(0)
    cut = cut_for(ratio)
    gain, bits = round(ratio * (1 << shift + cut)), bits_to_reach(ideal, index, cut)
    narrows = bits < (magnitude(ideal.spans[index]) >> cut).bit_length()
    return Term(gain, cut, bits if narrows and not is_power_of_two(gain) else None)


def dsp_blocks(plan: AluPlan, spans: Sequence[IntegerSpan], target: Target) -> int:
    blocks = 0
    for term, span in zip(plan.terms, spans, strict=True):
        if term.factor > 1:
            kept = term.kept(span)
            value = Factor(bits_for(*kept), signed=kept[0] < 0)
            blocks += target.dsp_blocks(value, Factor(term.factor.bit_length(), signed=False))
    return blocks


def make_plan(true: Ideal, target: Target) -> AluPlan:
    ideal = true.moderated()
    if true.is_binary:
        scale = max(ratio.denominator for ratio in ideal.ratios)
        return AluPlan(tuple(Term(int(r * scale)) for r in ideal.ratios), scale.bit_length() - 1)
    errors: dict[AluPlan, Fraction] = {}
    for shift in itertools.count():
        plan = AluPlan(tuple(_term(ideal, i, shift) for i in range(len(ideal.ratios))), shift)
        if (error := sum_error(plan, ideal)) <= MOST_ERROR:
            errors[plan] = error
        if error <= GOOD_ERROR:
            break
    return min(errors, key=lambda plan: (dsp_blocks(plan, ideal.spans, target), errors[plan]))


def check_plan(plan: AluPlan, true: Ideal) -> None:
    """Raise ValueError unless the plan keeps the promise for every input."""
    ideal = true.moderated()
    if len(plan.terms) != len(ideal.ratios):
        raise ValueError(f"it has {len(plan.terms)} terms, not {len(ideal.ratios)}")
    for index, (term, ratio) in enumerate(zip(plan.terms, ideal.ratios, strict=True)):
        if term.gain * ratio < 0:
            raise ValueError("a gain has the wrong sign")
        if term.bits is not None and term.bits < bits_to_reach(ideal, index, term.cut):
            raise ValueError("it clamps a term that does not saturate the result")
    error = sum_error(plan, ideal)
    if error >= HALF or (error and true.is_binary):
        raise ValueError("its gains are too far from the ratios of its formats")
