"""The softmax plan whose terms come straight from tables, of about one block RAM in all.

    distance    u = max(x) - x = h + l              in codes: its high bits, and its low ones
    term        t = coarse(h) * (1 - fine(l))       about e**-(step * u)

The rest is in `fraction`. The error budget tries every term.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import count, product

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array
from sspu_golden.polynomial import EXP, RECIPROCAL, Curve, Polynomial, evaluate
from sspu_golden.polynomial.cost import Resources
from sspu_golden.polynomial.exhaustive import table
from sspu_golden.spec import Plan
from sspu_golden.target import Target

from .fraction import CORRECTION_BITS, MAX_D, MIN_PRECISION, FractionPlan
from .plan import fitted, require_rising
from .requirements import Allowance, Requirements, octaves, overshoot, weight

MAX_NEAR_BITS = 16
MAX_WORD_BITS = 35
MAX_FINE_FRACTION = 24
_DOUBLES = 2.0**-40  # More than the error of a true term, or of a ratio, in double precision.
_SLACKS = np.arange(1, 17) / 4
_FACTOR_BITS = 18
_ROW_BITS = 9  # A block RAM has 512 words of 36 bits, or two such tables of 18 bits.
_SHARED_WORD_BITS = 18
_MAX_FINE_BITS = 7  # The fine table is in logic.
_SPARE_BITS = 6  # How many widths of a term are tried.
_MARGIN = Fraction(1, 256)  # Covers the doubles in a reported error.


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

    def terms_at(self, distances: Array, b: int) -> Array:
        return self.terms.at(distances)

    def serves(self, requirements: Requirements) -> bool:
        saturation = 2 * rounding_error(self.precision, requirements) - 1
        return (
            requirements.gives_fractions
            and requirements.length <= 1 << self.d
            and 1 << self.precision <= requirements.gain
            and self.terms.near_bits <= requirements.operand.bits
            and saturation < requirements.max_error
            and sum(error_budget(self, requirements).values()) < requirements.max_error
        )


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


def factors_error(bits: int, correction_bits: int, requirements: Requirements) -> Fraction:
    """Each factor is up to a step low. With the correction, it is within half a step."""
    half_step = weight(bits + 1)
    if not correction_bits:
        return requirements.gain * 4 * half_step
    return requirements.gain * half_step * (2 + 2 * weight(correction_bits) + half_step)


def rounding_error(precision: int, requirements: Requirements) -> Fraction:
    """Bits beyond the precision are zeros."""
    return requirements.gain * weight(precision + 1)


def error_budget(plan: DirectPlan, requirements: Requirements) -> dict[str, Fraction]:
    """Each cause's bound, in LSB."""
    kept, bits = plan.reciprocal.input_bits, plan.mantissa_bits
    inverse = max(plan.reciprocal.error, overshoot(1, bits, kept, Fraction(1)))
    return {
        "terms": terms_error(plan.terms, requirements),
        "total cut": requirements.total_cut(kept),
        "reciprocal": requirements.gain * Fraction(inverse) * weight(bits),
        "factors cut": factors_error(plan.factor_bits, plan.correction_bits, requirements),
        "rounding": rounding_error(plan.precision, requirements),
    }


@cache
def _decay(step: Fraction, bits: int, start: Fraction = Fraction(0)) -> Array:
    return Curve(EXP, start=start, step=-step, scale=1).at(np.arange(1 << bits))


def _table(values: Array, target: Target) -> Polynomial:
    return table(np.rint(values).astype(np.int64), Resources(target=target))


def _fine_tables(
    step: Fraction, bits: int, word_bits: int, target: Target
) -> Iterator[tuple[Polynomial | None, int]]:
    """Each with one more fraction bit than the last, and the count of those."""
    if not bits:
        yield None, 0
        return
    # About its middle, `fine` is little more than its input. One bit is simpler as 0 or not.
    middle = Fraction((1 << bits) - 1, 2) if bits > 1 else Fraction(0)
    if bits > _MAX_FINE_BITS or step * (1 << bits) > 1:
        return
    for fraction in range(1, min(word_bits, MAX_FINE_FRACTION)):
        # The first value is exact, because the largest term must be.
        first = np.rint(_decay(step, 0, step * middle)[0] * 2**fraction)
        fine = _table(2**fraction - first * _decay(step, bits), target)
        yield replace(fine, block_ram=False), fraction


def _term_tables(
    step: Fraction, near_bits: int, word_bits: int, far_shift: int, target: Target
) -> Iterator[TermTables]:
    fine_bits, one = max(near_bits - _ROW_BITS, 0), 1 << word_bits
    for fine, fraction in _fine_tables(step, fine_bits, word_bits, target):
        values, cut = _decay(step * (1 << fine_bits), near_bits - fine_bits), 0
        if fine:
            values = values / (1 - fine.columns[0][0] / 2**fraction)
            unseen = fraction - max(map(abs, fine.result_range)).bit_length()
            cut = min(max(unseen, word_bits - (max(target.dsp_bits) - 1)), fraction)
        is_far = (values < 2.0**-far_shift) & bool(far_shift)
        words = np.minimum(np.ldexp(values, word_bits + far_shift * is_far), one - 1) + one * is_far
        tables = TermTables(_table(words, target), word_bits, far_shift, fine, fraction, cut)
        while tables.shortfall <= 0:
            words[0] -= 1 - (tables.shortfall >> far_shift) // 2
            tables = replace(tables, coarse=_table(words, target))
        yield tables


def _terms(
    requirements: Requirements, allowed: Fraction, least_bits: int, target: Target
) -> TermTables | None:
    """The narrowest terms that err by no more than is allowed, with no shift if that will do."""
    d = (requirements.length - 1).bit_length()
    least_bits = max(least_bits, octaves(requirements.gain * requirements.length / allowed / 2))
    # This shift makes the product's error in a near term and in a row of far ones alike.
    shifts = (0, d - 2) if d > 2 else (0,)
    for shift, bits in product(shifts, range(least_bits, least_bits + _SPARE_BITS)):
        if bits - shift > MAX_WORD_BITS or bits < 2 * shift:
            continue
        near_bits = requirements.near_bits(bits + 1)
        choices = list(_term_tables(requirements.step, near_bits, bits - shift, shift, target))
        # Where the finest is far off, trying the others would only waste time.
        if choices and terms_error(choices[-1], requirements) <= 1.5 * allowed:
            for tables in choices:
                if terms_error(tables, requirements) <= allowed:
                    return tables
    return None


def _plan(requirements: Requirements, target: Target, *, tabulated: bool) -> DirectPlan | None:
    """Each cause in turn takes a share of the error. Unless `tabulated`, 1 / s is a polynomial."""
    error = min(Fraction(requirements.max_error), requirements.gain * weight(MIN_PRECISION))
    # The last bit of a coarse result may take an eighth of the error.
    precision = octaves(requirements.gain * min(4 / error, Fraction(1)))
    allowance = Allowance(error * (1 - _MARGIN) - rounding_error(precision, requirements))
    kept = allowance.first(0.58 if tabulated else 0.07, count(2), requirements.total_cut)
    if precision + 2 > _FACTOR_BITS or (tabulated and kept > _ROW_BITS):
        return None

    allowed = allowance.left * Fraction(0.55)
    needed = next(n for n in count(precision + 1) if factors_error(n, 0, requirements) <= allowed)
    factor_bits = min(needed, _FACTOR_BITS)
    correction_bits = CORRECTION_BITS if needed > factor_bits else 0
    left = allowance.left - factors_error(factor_bits, correction_bits, requirements)

    allowed = (
        left - requirements.gain * weight(factor_bits + 1) if tabulated else left * Fraction(0.56)
    )
    terms = _terms(requirements, allowed, max(factor_bits, kept), target)
    if terms is None or (tabulated and terms.word_bits + bool(terms.far_shift) > _SHARED_WORD_BITS):
        return None

    rest = (left - terms_error(terms, requirements)) / requirements.gain
    bits = factor_bits if tabulated else max(factor_bits, octaves(3 / rest))
    # The total is cut, so an input stands for the middle of its step.
    curve = Curve(RECIPROCAL, 1 + 2.0 ** -(kept + 1), 2.0**-kept, 2.0**bits)
    if tabulated:
        reciprocal = _table(curve.at(np.arange(1 << kept)), target)
    else:
        lsb = float(rest / weight(bits))
        reciprocal = fitted("reciprocal", curve, kept, lsb, target, no_bram=True)
    return DirectPlan(
        precision=precision,
        d=requirements.length_bits,
        mantissa_bits=bits,
        reciprocal=reciprocal,
        term_fraction=terms.fraction,
        factor_bits=factor_bits,
        correction_bits=correction_bits,
        terms=terms,
    )


@cache
def direct_plan(requirements: Requirements, target: Target) -> DirectPlan | None:
    """There is none for results of under 3 or over 16 bits, or where too many distances matter."""
    if not requirements.gives_fractions or octaves(requirements.gain) < MIN_PRECISION:
        return None
    if requirements.length_bits > MAX_D:
        return None
    return _plan(requirements, target, tabulated=True) or _plan(
        requirements, target, tabulated=False
    )
