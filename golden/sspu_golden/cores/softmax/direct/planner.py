"""Choosing a direct plan, where there is one whose tables take about one block RAM."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import count, product

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array
from sspu_golden.polynomial import EXP, RECIPROCAL, Curve, Polynomial
from sspu_golden.polynomial.cost import Resources
from sspu_golden.polynomial.exhaustive import table
from sspu_golden.target import Target

from ..fraction import CORRECTION_BITS, MIN_PRECISION
from ..plan import fitted
from ..requirements import Allowance, Requirements, octaves, weight
from .plan import (
    MAX_FINE_FRACTION,
    MAX_WORD_BITS,
    DirectPlan,
    TermTables,
    factors_error,
    rounding_error,
    terms_error,
)

_FACTOR_BITS = 18
_ROW_BITS = 9  # A block RAM has 512 words of 36 bits, or two such tables of 18 bits.
_SHARED_WORD_BITS = 18
_MAX_FINE_BITS = 7  # The fine table is in logic.
_SPARE_BITS = 6  # How many widths of a term are tried.
_MARGIN = Fraction(1, 256)  # Covers the doubles in a reported error.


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
    return _plan(requirements, target, tabulated=True) or _plan(
        requirements, target, tabulated=False
    )
