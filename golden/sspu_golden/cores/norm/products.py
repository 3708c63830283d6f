"""Spending what is left of the budget on the two products that each element needs.

Their blocks are most of a lane's cost, so narrower factors and truncated products are tried.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from sspu_golden.polynomial.plan import bits_for
from sspu_golden.target import Factor, Target

from .exact import power_of_two
from .plan import NormPlan
from .truncation import Truncation, layouts, product_cost, product_error

_NARROWINGS = range(3)
"""The bits that a factor may lose."""
_COLUMNS = 7
"""A truncated product is tried with each of this many columns, from the highest that can serve."""


class Allowance(NamedTuple):
    """The bounds that a plan was drafted for. Errors are in LSB of the result."""

    error: Fraction
    """For the cuts, the products, the weights and the biases together."""
    normal_step: Fraction
    """The most that one step of u moves a result."""
    gain_error: Fraction
    gain_step: Fraction
    """The most that one step of a gain moves a result."""
    largest_gain: int | None
    """None if the gain is a constant, which needs no block."""
    bias_error: Fraction
    """The most by which a bias is too low."""


class _Choice(NamedTuple):
    """One way to make a product. `narrowing` is the bits that its own factor loses."""

    cost: int
    narrowing: int
    error: Fraction
    truncation: Truncation | None


def _ways(
    a: Factor, b: Factor, cut: int, loss: Fraction, target: Target
) -> Iterator[tuple[int, Fraction, Truncation | None]]:
    """Each way's cost and error, for a product that then loses up to `loss` to other causes."""
    cut, exact = max(cut, 0), product_cost(None, a, b, target)
    yield exact, loss, None
    for edges, column in product(layouts(a, b, target), range(cut + 1)[-_COLUMNS:]):
        bare = Truncation(*edges, column, offset=0)
        if (cost := product_cost(bare, a, b, target)) < exact:
            middle = round((loss - bare.error[0]) / (2 << column))
            centred = replace(bare, offset=min(middle, (1 << cut - column) - 1))
            low, high = product_error(centred)
            yield cost, max(loss - low, Fraction(high)), centred


def _normal_choices(
    plan: NormPlan, allowance: Allowance, coarser: int, target: Target
) -> Iterator[_Choice]:
    """For a u that has `coarser` fewer bits."""
    inverse = Factor(bits_for(*plan.root.result_range), signed=False)
    largest = Fraction(plan.root_scale) + Fraction(plan.root.error)
    for fewer in _NARROWINGS:
        aligned, cut = Factor(plan.aligned_bits - fewer, True), plan.normal_cut + coarser - fewer
        if aligned.bits < 2 or cut < 0:
            continue
        unit = allowance.normal_step * power_of_two(fewer - plan.normal_cut)
        lost = largest * (1 - power_of_two(-plan.aligned_cut - fewer))
        for cost, error, truncation in _ways(aligned, inverse, cut, power_of_two(cut) - 1, target):
            yield _Choice(cost, fewer, (lost + error) * unit, truncation)


def _gain_choices(
    plan: NormPlan, allowance: Allowance, coarser: int, target: Target
) -> Iterator[_Choice]:
    """Likewise."""
    if allowance.largest_gain is None:
        yield _Choice(0, 0, allowance.gain_error + allowance.bias_error, None)
        return
    normal = Factor(plan.normal_bits - coarser, signed=True)
    for fewer in _NARROWINGS:
        largest = round(Fraction(allowance.largest_gain, 1 << fewer))
        gain, cut = Factor(bits_for(0, largest), False), plan.product_cut - coarser - fewer
        unit = power_of_two(-cut - plan.bias_fraction)
        rounded = allowance.gain_step * (1 << fewer) / 2 if fewer else allowance.gain_error
        for cost, error, way in _ways(normal, gain, cut, allowance.bias_error / unit, target):
            yield _Choice(cost, fewer, rounded + error * unit, way)


def _worth_a_try(choices: Iterator[_Choice]) -> list[_Choice]:
    """Those with less error than every cheaper one."""
    kept: list[_Choice] = []
    for choice in sorted(choices, key=lambda choice: choice[:3]):
        if not kept or choice.error < kept[-1].error:
            kept.append(choice)
    return kept


def cheapest_products(plan: NormPlan, allowance: Allowance, target: Target) -> NormPlan:
    """`plan` with its cuts and products chosen anew. Its widths are yet to follow."""
    found = [
        (normal.cost + gain.cost, coarser, normal, gain)
        for coarser in _NARROWINGS[: plan.normal_bits - 1]
        for normal, gain in product(
            _worth_a_try(_normal_choices(plan, allowance, coarser, target)),
            _worth_a_try(_gain_choices(plan, allowance, coarser, target)),
        )
        if normal.error + gain.error < allowance.error
    ]
    if not found:
        return plan
    _, coarser, normal, gain = min(found, key=lambda one: (one[0], one[2].error + one[3].error))
    return replace(
        plan,
        aligned_cut=plan.aligned_cut + normal.narrowing,
        normal_cut=plan.normal_cut + coarser - normal.narrowing,
        normal_truncation=normal.truncation,
        product_cut=plan.product_cut - coarser - gain.narrowing,
        product_truncation=gain.truncation,
    )
