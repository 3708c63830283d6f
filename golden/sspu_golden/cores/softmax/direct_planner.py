"""Chooses a direct plan: the cheapest terms and scale whose errors fit the budget together.

A scale is the reciprocal of a row's total, as a factor of the last product. Costs are in lookup
tables, and leave out what all of a core's choices have alike.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array
from sspu_golden.polynomial import EXP, RECIPROCAL, Curve, HornerStep, Polynomial
from sspu_golden.polynomial.cost import Resources, plan_cost, product_cost, table_cost
from sspu_golden.polynomial.exhaustive import table
from sspu_golden.polynomial.pairs import pair_saving
from sspu_golden.polynomial.plan import bits_for
from sspu_golden.target import Factor, Target

from .direct import DirectPlan, factors_error, in_lsb, reciprocal_error, rounding_error
from .fraction import CORRECTION_BITS, MAX_D, MIN_PRECISION
from .plan import fitted
from .requirements import Requirements, octaves, weight
from .terms import MAX_FINE_FRACTION, MAX_WORD_BITS, TermTables, terms_error

_MARGIN = Fraction(1, 256)  # Covers the doubles in a reported error.
_FACTOR_BITS = 18
_ROW_BITS = 9  # A block RAM has 512 words of 36 bits, or two such tables of 18 bits.
_MAX_FINE_BITS = 7  # The fine table is in logic.
_TERM_WIDTHS = 6  # How many are tried.
_LINE_ROW_BITS = (4, 5, 6, _ROW_BITS)
_MAX_LINE_BITS = 17  # A line is tried on every input.
_SHALLOW_BITS = 3
"""With a wider factor, a product in logic takes three cycles. A whole row waits for the reciprocal,
and all lanes share it, so its product then takes a multiplier block."""
_FITTED_SHARES = (Fraction(18, 100), Fraction(30, 100), Fraction(45, 100))
_WAIT = 20  # About the cycles from a row's last term to its scale's first use.

T = TypeVar("T")
_Fine = tuple[Polynomial | None, int]
"""A fine table, and the count of its fraction bits."""


class _Option(NamedTuple, Generic[T]):
    """One way to make a part of the plan, and the most that it moves a result, in LSB."""

    part: T
    error: Fraction
    cost: float


class _Scale(NamedTuple):
    """The fields of the plan that have these names."""

    reciprocal: Polynomial
    mantissa_bits: int
    factor_bits: int
    correction_bits: int


def _best(options: Iterable[_Option[T]], allowed: Fraction) -> list[_Option[T]]:
    """Those within the allowed error for which no other is both cheaper and more accurate."""
    best: list[_Option[T]] = []
    for option in sorted(options, key=lambda option: (option.cost, option.error)):
        if option.error < (best[-1].error if best else allowed):
            best.append(option)
    return best


@cache
def _decay(step: Fraction, bits: int, start: Fraction = Fraction(0)) -> Array:
    return Curve(EXP, start=start, step=-step, scale=1).at(np.arange(1 << bits))


def _table(values: Array, target: Target) -> Polynomial:
    return table(np.rint(values).astype(np.int64), Resources(target=target))


def _fine_tables(requirements: Requirements, bits: int, target: Target) -> Iterator[_Option[_Fine]]:
    """Each has one more fraction bit than the last."""
    step = requirements.step
    if not bits:
        yield _Option((None, 0), Fraction(0), 0)
        return
    if bits > _MAX_FINE_BITS or step * (1 << bits) > 1:
        return
    # About its middle, `fine` is little more than its input. One bit is simpler as 0 or not.
    middle = Fraction((1 << bits) - 1, 2) if bits > 1 else Fraction(0)
    true = _decay(step, bits)
    for fraction in range(1, MAX_FINE_FRACTION):
        # The first value is exact, because the largest term must be.
        first = np.rint(_decay(step, 0, step * middle)[0] * 2**fraction)
        # Input bits that are finer than the result would only make the table larger.
        unseen = min(max(-fraction - octaves(step), 0), bits)
        kept = np.rint(first * np.repeat(true[:: 1 << unseen], 1 << unseen))
        ratios = kept / true
        error = requirements.spread * Fraction(np.ptp(ratios) / max(ratios.min(), 1))
        fine = replace(_table(2**fraction - kept, target), block_ram=False)
        width, in_logic = bits_for(*fine.result_range), Resources(block_ram=False, target=target)
        yield _Option((fine, fraction), error, table_cost(1 << bits - unseen, width, in_logic)[0])


def _term_tables(
    values: Array,
    word_bits: int,
    far_shift: int,
    fine: Polynomial | None,
    fraction: int,
    target: Target,
) -> TermTables:
    """`values` are the true terms at the start of each coarse row."""
    one, cut = 1 << word_bits, 0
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
    return tables


def _terms_cost(tables: TermTables, target: Target) -> float:
    """Without the fine table. Each bit of a term is added to the total, and may be shifted."""
    resources = Resources(target=target)
    cost = plan_cost(tables.coarse, resources) + tables.fraction * (1 + bool(tables.far_shift))
    if fine := tables.losses:
        factors = tables.word_bits - tables.cut, bits_for(*fine.result_range)
        cost += product_cost(*factors, resources)[0] + tables.word_bits
    return cost


def _terms(
    requirements: Requirements, allowed: Fraction, least_bits: int, target: Target
) -> Iterator[_Option[TermTables]]:
    d, step = (requirements.length - 1).bit_length(), requirements.step
    least_bits = max(least_bits, octaves(requirements.gain * requirements.length / allowed))
    # This shift makes the product's error in a near term and in a row of far ones alike.
    shifts = (0, d - 2) if d > 2 else (0,)
    for bits in range(least_bits, least_bits + _TERM_WIDTHS):
        near_bits = requirements.near_bits(bits + 1)
        fine_bits = max(near_bits - _ROW_BITS, 0)
        values = _decay(step * (1 << fine_bits), near_bits - fine_bits)
        for shift, fine in product(shifts, _useful_fine(requirements, fine_bits, allowed, target)):
            if max(shift, fine.part[1] + 1) <= bits - shift <= MAX_WORD_BITS:
                tables = _term_tables(values, bits - shift, shift, *fine.part, target)
                cost = _terms_cost(tables, target) + fine.cost
                yield _Option(tables, terms_error(tables, requirements), cost)


@cache
def _useful_fine(
    requirements: Requirements, bits: int, allowed: Fraction, target: Target
) -> list[_Option[_Fine]]:
    """From the first that errs by under half of what is allowed, to one that hardly errs."""
    useful: list[_Option[_Fine]] = []
    for option in _fine_tables(requirements, bits, target):
        if option.error < (useful[-1].error if useful else allowed / 2):
            useful.append(option)
        if option.error < allowed / 32:
            break
    return useful


def _tried(ideal: Array, rises: Array, bits: int) -> tuple[tuple[int, ...], float]:
    """Each row's best constant to add to its `rises` within `bits` bits, and the worst error."""
    gaps = ideal - rises
    middles = np.rint((gaps.min(axis=1) + gaps.max(axis=1)) / 2).astype(np.int64)
    constants = np.minimum(middles, (1 << bits) - 1 - rises.max(axis=1))
    return tuple(constants.tolist()), float(np.abs(gaps - constants[:, None]).max())


@cache
def _lines(gain: float, kept: int, bits: int, row_bits: int, target: Target) -> list[Polynomial]:
    """Reciprocals with a line in each row, whose slopes have ever more bits; or with a constant."""
    # The total is cut, so an input stands for the middle of its step.
    ideal = gain * 2.0**bits / (1 + (np.arange(1 << kept) + 0.5) / 2**kept)
    ideal, offset_bits = ideal.reshape(1 << row_bits, -1), kept - row_bits
    resources = Resources(target=target)
    if not offset_bits:
        constants, error = _tried(ideal, np.zeros(ideal.shape, np.int64), bits)
        return [replace(table(np.array(constants), resources), error=error)]
    lines, offsets = [], np.arange(1 << offset_bits) - (1 << offset_bits - 1)
    for shift in range(max(offset_bits - 3, 0), offset_bits + 1):
        slopes = np.rint((ideal[:, -1] - ideal[:, 0]) * 2**shift / np.ptp(offsets)).astype(np.int64)
        constants, error = _tried(ideal, slopes[:, None] * offsets >> shift, bits)
        slope_bits = bits_for(int(slopes.min()), 0)
        is_deep = min(slope_bits, offset_bits) > _SHALLOW_BITS
        dsp = is_deep or product_cost(slope_bits, offset_bits, resources)[1]
        line = Polynomial(
            input_bits=kept,
            zones=(offset_bits,),
            coefficients=(tuple(slopes.tolist()), constants),
            steps=(HornerStep(offset_bits, shift, dsp),),
            guard_bits=0,
            block_ram=table_cost(len(slopes), bits + slope_bits, resources)[1],
            error=error,
        )
        lines.append(line)
    return lines


def _reciprocal_cost(reciprocal: Polynomial, target: Target) -> float:
    cost = plan_cost(reciprocal, Resources(block_ram=reciprocal.block_ram, target=target))
    for step, span in zip(reciprocal.steps, reciprocal.total_ranges, strict=False):
        least, dsp = product_cost(bits_for(*span), step.offset_bits, Resources(target=target))
        cost += (target.dsp_cost - least) * (step.dsp and not dsp)
    return cost


def _scale_option(scale: _Scale, requirements: Requirements, target: Target) -> _Option[_Scale]:
    reciprocal, mantissa_bits, bits, correction_bits = scale
    error = requirements.total_cut(reciprocal.input_bits)
    error += reciprocal_error(
        reciprocal, mantissa_bits, float(requirements.gain_mantissa), requirements
    )
    error += factors_error(bits, mantissa_bits, correction_bits, requirements)

    shifters = (reciprocal.input_bits + bits) * requirements.length_bits.bit_length()
    # A term waits beside two marks. The summaries' queue is one more row of lookup tables.
    words = 1 << (requirements.length + max(_WAIT - requirements.length // 64, 0) - 1).bit_length()
    in_blocks = target.block_rams(words, bits + 2) * target.block_ram_cost
    buffers = min(2 * bits * words // target.lut_rows, in_blocks) + 2 * bits
    factor = Factor(bits, signed=False)
    slivers = 2 * bits - sum(each.bits for each in target.without_slivers(factor, factor))
    last = target.dsp_blocks(factor, factor) * target.dsp_cost + 2 * bits * slivers
    cost = _reciprocal_cost(reciprocal, target) + shifters + buffers + last + 3 * correction_bits
    return _Option(scale, error, cost)


def _scales(
    requirements: Requirements, allowed: Fraction, precision: int, target: Target
) -> Iterator[_Scale]:
    gain, one = float(requirements.gain_mantissa), in_lsb(Fraction(1), requirements)

    def least(share: float | Fraction) -> int:
        """The fewest fraction bits whose last takes no more than this share of the error."""
        return octaves(one / (allowed * Fraction(share)))

    widths = range(max(least(0.55), precision + 1), min(least(0.05), _FACTOR_BITS + 1))
    for kept, bits in product(range(max(least(1.2), 2), least(0.1)), widths):
        for row_bits in {min(each, kept) for each in _LINE_ROW_BITS}:
            # No line follows a row more closely than this.
            bend = requirements.gain * weight(2 * row_bits + 3) * (row_bits < kept)
            if kept <= _MAX_LINE_BITS and bend < allowed / 3:
                yield from (
                    _Scale(each, bits, bits, 0)
                    for each in _lines(gain, kept, bits, row_bits, target)
                )

    kept = least(0.14)
    factor_bits = max(min(least(0.275), _FACTOR_BITS), precision + 1)
    correction_bits = CORRECTION_BITS if factor_bits < least(0.275) else 0
    for share in _FITTED_SHARES if kept > _ROW_BITS + 3 else ():
        bits = max(factor_bits, least(share / 3))
        curve = Curve(RECIPROCAL, 1 + 2.0 ** -(kept + 1), 2.0**-kept, gain * 2.0**bits)
        error = float(allowed * share / one / weight(bits))
        reciprocal = fitted("reciprocal", curve, kept, error, target, no_bram=True)
        yield _Scale(reciprocal, bits, factor_bits, correction_bits)


@cache
def direct_plan(requirements: Requirements, target: Target) -> DirectPlan | None:
    """There is none for results of under 3 or over 16 bits, or where too many distances matter."""
    if not requirements.spans_zero_to_one or requirements.fraction_bits < MIN_PRECISION:
        return None
    one = in_lsb(Fraction(1), requirements)
    error = min(Fraction(requirements.max_error), one * weight(MIN_PRECISION))
    # The last bit of a coarse result may take an eighth of the error.
    precision = octaves(one * min(4 / error, Fraction(1)))
    if requirements.length_bits > MAX_D or precision + 2 > _FACTOR_BITS:
        return None
    allowed = error * (1 - _MARGIN) - rounding_error(precision, requirements)

    all_terms = _best(_terms(requirements, allowed, precision + 3, target), allowed)
    if not all_terms:
        return None
    scales = [
        _scale_option(scale, requirements, target)
        for scale in _scales(requirements, allowed, precision, target)
    ]
    choices = []
    for terms, scale in product(all_terms, scales):
        coarse, reciprocal = terms.part.coarse, scale.part.reciprocal
        needed_bits = max(scale.part.factor_bits, reciprocal.input_bits)
        if terms.error + scale.error > allowed or needed_bits > terms.part.fraction:
            continue
        saving = pair_saving(coarse, reciprocal, target)
        # A polynomial is not worth a second block RAM.
        if saving or not (reciprocal.steps and reciprocal.block_ram):
            choices.append((terms.cost + scale.cost - saving, terms.part, scale.part))
    if not choices:
        return None
    _, tables, chosen = min(choices, key=lambda choice: choice[0])
    return DirectPlan(
        precision=precision,
        d=requirements.length_bits,
        term_fraction=tables.fraction,
        terms=tables,
        gain=float(requirements.gain_mantissa),
        **chosen._asdict(),
    )
