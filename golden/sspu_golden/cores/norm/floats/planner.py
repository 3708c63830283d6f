"""Choosing a float plan: each rounding gets a share of the half ulp, and the fewest bits for it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

from msgspec.structs import asdict, replace

from sspu_golden.polynomial import Polynomial
from sspu_golden.target import Target

from ..budget import root_error
from ..exact import floor_log2, power_of_two
from ..plan import shifted
from ..planner import once_if_alike, root_table
from .budget import ProductBudget, SumBudget, budget_of, least_sum_exponent
from .exact import Alignment, FloatNorm
from .plan import FloatPlan, ProductPlan, SumPlan

# The allowances, in ulp.
_ROW_ALIGNED = Fraction(1, 8)
_TOTAL_CUT = Fraction(1, 64)
_MANTISSA_CUT = Fraction(1, 32)
_TABLE = Fraction(7, 64)
_WEIGHTS = Fraction(1, 16)
_FACTOR_CUT = Fraction(1, 32)
_ELEMENT_ALIGNED = Fraction(3, 64)
_DEVIATION_CUT = Fraction(1, 32)
_NORMAL_CUT = Fraction(1, 64)
_SUM = Fraction(3, 64)

_NO_EXPONENT = -2048  # Below that of any weight.


def _least_exponent(norm: FloatNorm) -> int:
    """That of the root of eps, so that eps is never more than V can be."""
    return max(norm.operand.bias + floor_log2(Fraction(norm.eps)) // 2, 1) if norm.eps else 1


def _alignment(norm: FloatNorm) -> Alignment:
    least = _least_exponent(norm)
    widths = (Alignment(norm, least, bits) for bits in count(norm.operand.mantissa + 1))
    return next(each for each in widths if each.spread_share * norm.reach <= _ROW_ALIGNED)


def _root(norm: FloatNorm, target: Target) -> tuple[Polynomial, int]:
    """The table, and the fewest fraction bits that allow it an error of 1."""
    stretch = 1.0 if norm.centred else math.sqrt(norm.length)
    allowed = _TABLE / norm.reach * Fraction(stretch) / 2
    fraction = -floor_log2(allowed)
    error = math.floor(allowed * power_of_two(fraction) * 8) / 8
    mantissa_bits = -floor_log2(4 * _MANTISSA_CUT / norm.reach)
    # The buffers and the weights take enough block RAM, and a short table is few cells.
    scale, no_bram = math.ldexp(stretch, fraction), norm.result.bits <= 16
    return root_table(mantissa_bits, scale, error, target, no_bram=no_bram), fraction


def eps_limit(norm: FloatNorm, fraction: int) -> int:
    """No eps is more than this, in the units of V."""
    return int(norm.length ** (1 + norm.centred)) << 2 * (fraction + 1)


def _up_to_the_root(norm: FloatNorm, alignment: Alignment, target: Target) -> FloatPlan:
    """A draft with the steps that are taken once a row."""
    # V and eps are cut, and eps was rounded: two and a half steps.
    step = next(
        bits
        for bits in count(floor_log2(alignment.least_total) // 2 * 2 - 2, -2)
        if root_error(5 * power_of_two(bits - 1) / alignment.least_total) * norm.reach <= _TOTAL_CUT
    )
    any_eps = eps_limit(norm, alignment.fraction)
    total_bits = (shifted(alignment.rows.largest_spread + any_eps, step) + 1).bit_length()
    root, root_fraction = _root(norm, target)
    return FloatPlan(
        total_fraction=-step,
        total_bits=total_bits + total_bits % 2,
        eps=round(alignment.eps / power_of_two(step)),
        root=root,
        least_exponent=alignment.least_exponent,
        fraction=alignment.fraction,
        zeros_bits=2,
        root_fraction=root_fraction,
        gains=(0,),
        exponents=(0,),
        product_cut=0,
    )


def gain_bits(norm: FloatNorm) -> int:
    return -floor_log2(_WEIGHTS / norm.reach)


def _fitted(value: float, bits: int) -> int | None:
    """The least exponent whose multiple nearest to `value` has only `bits` bits. Zero has none."""
    if not value:
        return None
    significand, exponent = math.frexp(abs(value))
    return exponent - bits + (round(math.ldexp(significand, bits)) >> bits)


def _in_steps(value: float, exponent: int) -> int:
    return round(math.ldexp(value, -exponent))


def _filled(exponents: list[int | None]) -> list[int]:
    """A place that is always zero takes another's exponent, so as not to widen the column."""
    spare = min((exponent for exponent in exponents if exponent is not None), default=_NO_EXPONENT)
    return [spare if exponent is None else exponent for exponent in exponents]


def _product_widths(norm: FloatNorm, draft: FloatPlan) -> ProductPlan:
    bits, (least, most) = gain_bits(norm), draft.root.result_range
    least <<= bits - 1
    factor_cut = floor_log2(least * _FACTOR_CUT / norm.reach)
    plan = ProductPlan(
        **asdict(draft),
        factor_cut=factor_cut,
        factor_bits=(most * ((1 << bits) - 1) >> factor_cut).bit_length(),
    )
    return replace(
        plan,
        zeros_bits=ProductBudget(norm, plan).zeros_bits,
        product_cut=(least >> factor_cut).bit_length() - norm.precision - 1,
    )


def _with_weights(plan: ProductPlan, norm: FloatNorm) -> ProductPlan:
    bits = gain_bits(norm)
    exponents = _filled([_fitted(weight, bits) for weight in norm.weights])
    gains = list(map(_in_steps, norm.weights, exponents))
    return replace(plan, gains=once_if_alike(gains), exponents=once_if_alike(exponents))


def _up_to_the_normal(norm: FloatNorm, alignment: Alignment, draft: FloatPlan) -> SumPlan:
    fine = next(
        bits
        for bits in count(draft.fraction)
        if alignment.element_error(bits) * norm.weight_reach <= _ELEMENT_ALIGNED
    )
    unit = draft.inverse_unit * power_of_two(draft.fraction - fine) * norm.weight_reach
    aligned_cut = max(floor_log2(_DEVIATION_CUT / unit / draft.root.result_range[1]), 0)
    plan = SumPlan(
        **asdict(draft),
        fine_fraction=fine,
        aligned_cut=aligned_cut,
        aligned_bits=1,
        normal_cut=floor_log2(_NORMAL_CUT / unit) - aligned_cut,
        normal_bits=1,
        biases=(0,),
        sum_bits=1,
    )
    needs = SumBudget(norm, plan)
    return replace(
        plan,
        zeros_bits=needs.zeros_bits,
        aligned_bits=needs.aligned_bits,
        normal_bits=needs.largest_normal.bit_length() + 1,
    )


def _sum_widths(norm: FloatNorm, alignment: Alignment, draft: FloatPlan) -> SumPlan:
    plan, bits = _up_to_the_normal(norm, alignment, draft), gain_bits(norm)
    # A gain's step is 2**gap of the sum's. The sum is wrong by a step and a half at most.
    gap = -floor_log2(_SUM / norm.weight_reach / Fraction(3, 2)) - (bits - 1)
    product_cut = -floor_log2(plan.normal_unit) - gap
    bias_bits = ((SumBudget(norm, plan).largest_normal << bits >> product_cut) + 1).bit_length()
    return replace(plan, product_cut=product_cut, sum_bits=bias_bits + 2)


def _with_weights_and_biases(plan: SumPlan, norm: FloatNorm) -> SumPlan:
    """Each place takes the finest step at which both its weight and its bias fit."""
    bits, gap = gain_bits(norm), -floor_log2(plan.normal_unit) - plan.product_cut

    def finest(weight: float, bias: float) -> int | None:
        for_gain, for_bias = _fitted(weight, bits), _fitted(bias, plan.sum_bits - 2)
        if for_gain is None:
            return for_bias
        return for_gain - gap if for_bias is None else max(for_gain - gap, for_bias)

    least = least_sum_exponent(norm, plan.sum_bits)
    exponents = [max(each, least) for each in _filled(list(map(finest, norm.weights, norm.biases)))]
    gains = [_in_steps(w, e + gap) for w, e in zip(norm.weights, exponents, strict=True)]
    return replace(
        plan,
        gains=once_if_alike(gains),
        exponents=once_if_alike(exponents),
        biases=once_if_alike(list(map(_in_steps, norm.biases, exponents))),
    )


def common_plan(norms: Sequence[FloatNorm], target: Target) -> ProductPlan | SumPlan:
    """Widths for any weights, and any eps from these norms' least up. `plan_like` fills them."""
    norm = min(norms, key=lambda each: each.eps)
    alignment = _alignment(norm)
    draft = _up_to_the_root(norm, alignment, target)
    if norm.is_product:
        return _product_widths(norm, draft).blank()
    return _sum_widths(norm, alignment, draft).blank()


def common_plans(norms: Sequence[FloatNorm], target: Target) -> tuple[ProductPlan, SumPlan]:
    """Likewise for rmsnorms with and without a bias. The plans are the same up to the root."""
    least = min(norms, key=lambda each: each.eps)
    norm = least.with_bias(1)
    alignment = _alignment(norm)
    draft = _up_to_the_root(norm, alignment, target)
    product = _product_widths(least.with_bias(0), draft)
    return product.blank(), _sum_widths(norm, alignment, draft).blank()


def plan_like(common: ProductPlan | SumPlan, norm: FloatNorm) -> ProductPlan | SumPlan:
    """The norm's own numbers, in the widths of `common`. Its budget is yet to be checked."""
    least = _least_exponent(norm)
    eps = Alignment(norm, least, common.fraction).eps * power_of_two(common.total_fraction)
    plan = replace(common, least_exponent=least, eps=round(eps))
    if isinstance(plan, ProductPlan):
        return _with_weights(plan, norm)
    return _with_weights_and_biases(plan, norm)


def float_plan(norm: FloatNorm, target: Target) -> FloatPlan:
    plan = plan_like(common_plan([norm], target), norm)
    budget_of(norm, plan).require_kept()
    return plan
