"""The search for the cheapest degree, segments and widths that stay within an error."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from ..expression import parse
from ..target import ECP5, Target
from .blocks import BlockSegments, cut_into_blocks
from .budget import Widths, quantise, weight
from .cost import Resources, evaluator_cost
from .curve import Curve
from .cuts import Segmentation, Tree
from .pieces import MAX_DEGREE
from .plan import Polynomial, bits_for

APPROXIMATION_SHARES = (0.9, 0.8, 0.65, 0.5, 0.35, 0.2, 0.1, 0.03)
"""How much of the budget above the final rounding the real polynomials may take."""
FINALISTS = 24
RUNNERS_UP = 3


class Architecture:
    """A degree and a cut into segments. It foresees the error and cost of any widths quickly."""

    def __init__(self, tree: Tree, cut: Segmentation, degree: int, resources: Resources) -> None:
        self.cut, self.degree, self._offset_bits = cut, degree, max(cut.zones)
        self._input_bits, self._resources = tree.input_bits, resources
        self._pieces = pieces = tree.pieces(cut, degree)
        self._approximation = float(pieces.error.max())
        real = [pieces.series[0] + pieces.base, *pieces.series[1:]]
        self._spans = [(float(column.min()), float(column.max())) for column in real]
        totals = np.cumsum(np.abs(real[::-1]), axis=0)[::-1]
        self._totals = totals.max(axis=1).tolist()
        self._cut_totals: dict[tuple[int, int], float] = {}
        self._totals_by_size = {
            bits: totals[:, pieces.bits == bits].max(axis=1).tolist() for bits in set(cut.zones)
        }

    def _offset_error(self, k: int, kept: int, growth: float) -> float:
        """What it costs to multiply total k by only `kept` bits of the offset."""
        if (k, kept) not in self._cut_totals:
            self._cut_totals[k, kept] = max(
                totals[k] * 2 * max(weight(kept) - weight(bits), 0)
                for bits, totals in self._totals_by_size.items()
            )
        return self._cut_totals[k, kept] + growth * 2 * (weight(kept) - weight(self._offset_bits))

    def error(self, widths: Widths) -> float:
        """The budget, with every rounding at its worst."""
        if not widths.fit_offset(self._offset_bits):
            return math.inf
        error = self._approximation + weight(widths.fractions[0]) / 2
        growth = 0.0
        for k in range(self.degree, 0, -1):
            unit, kept = weight(widths.fractions[k]), widths.offsets[k - 1]
            growth += 3 * unit  # The most that rounding and truncation add to a total.
            error += unit * weight(k) + (unit / 2 if k < self.degree else 0.5)
            error += self._offset_error(k, kept, growth)
        return error

    def cost(self, widths: Widths) -> float:
        columns, totals = [], []
        for k in range(self.degree, -1, -1):
            scale = weight(-widths.fractions[k])
            low, high = self._spans[k]
            columns.append(bits_for(round(low * scale), round(high * scale)))
            totals.append(int(self._totals[k] * scale + 1).bit_length() + 1)
        rows, offsets = len(self._pieces.base), widths.offsets[::-1]
        return evaluator_cost(self.cut, rows, columns, totals, offsets, self._resources)

    def first_widths(self, error: float) -> Widths | None:
        """Widths that share evenly what the approximation leaves of `error`."""
        if not self.degree:
            return Widths((0,), ())
        share = (error - 0.5 - self._approximation) / (2 * self.degree + 1)
        fraction = max(0, -math.frexp(share)[1])
        needed = [math.frexp(total / share)[1] for total in self._totals[1:]]
        for extra in range(4):
            offsets = tuple(min(max(bits + extra, 1), self._offset_bits) for bits in needed)
            widths = Widths((fraction + extra,) * (self.degree + 1), offsets)
            if self.error(widths) <= error:
                return widths
        return None

    def trimmed(self, widths: Widths, error: float) -> Widths:
        """Drop bits, or trade one width's for another's, for as long as that saves anything."""
        while True:
            cost, places = self.cost(widths), range(len(widths))
            drops = (widths.changed(place, -1) for place in places)
            trades = (
                widths.changed(wider, 1).changed(narrower, -bits)
                for wider, narrower in permutations(places, 2)
                for bits in (1, 2)
            )
            for moves in (drops, trades):
                best = min(
                    (w for w in moves if self.error(w) <= error), key=self.cost, default=widths
                )
                if self.cost(best) < cost:
                    widths = best
                    break
            else:
                return widths

    def with_less_leading(self, widths: Widths, error: float) -> Widths:
        """Trimmed again from a shorter leading coefficient, if that comes out cheaper.

        Where its product is in logic, a bit is worth more than any one trade can pay for.
        """
        leading = self.degree
        start = widths.changed(leading, -1)
        for place in [*range(leading), *range(leading + 1, len(widths))] * 2:
            start = min(start, start.changed(place, 1), key=self.error)
        if self.error(start) > error:
            return widths
        return min(widths, self.trimmed(start, error), key=self.cost)

    def plan(self, widths: Widths) -> Polynomial:
        return quantise(self._input_bits, self.cut, self._pieces, widths, self._resources)


PolynomialDesign = tuple[Architecture, Widths]


def cost_of(design: PolynomialDesign) -> float:
    return design[0].cost(design[1])


def _hoped_cost(design: PolynomialDesign) -> float:
    """About the least that trimming could bring the cost down to."""
    architecture, widths = design
    if not architecture.degree:
        return cost_of(design)
    fractions = tuple(bits - 3 for bits in widths.fractions)
    return architecture.cost(Widths(fractions, tuple(max(w - 2, 1) for w in widths.offsets)))


def _first_designs(tree: Tree, error: float, resources: Resources) -> Iterator[PolynomialDesign]:
    for degree in range(MAX_DEGREE + 1):
        shares = APPROXIMATION_SHARES if degree else (1.0,)
        cuts = (cut for share in shares for cut in tree.cuts(degree, share * (error - 0.5)))
        for cut in dict.fromkeys(cuts):
            architecture = Architecture(tree, cut, degree, resources)
            if (widths := architecture.first_widths(error)) is not None:
                yield architecture, widths


def designs(tree: Tree, error: float, resources: Resources) -> list[PolynomialDesign]:
    """The most promising designs whose budget is within `error`, cheapest first."""
    found: list[PolynomialDesign] = []
    for design in sorted(_first_designs(tree, error, resources), key=_hoped_cost)[:FINALISTS]:
        if sum(cost_of(other) < _hoped_cost(design) for other in found) >= RUNNERS_UP:
            break
        found.append((design[0], design[0].trimmed(design[1], error)))
    return sorted(found, key=cost_of)


def fit_tree(tree: Tree, error: float, resources: Resources) -> Polynomial | None:
    """The cheapest plan found whose budget is within `error`."""
    for architecture, widths in designs(tree, error, resources):
        plan = architecture.plan(widths)
        if plan.error > error:
            continue
        if len(plan.steps) > 1 and plan.steps[1].dsp and not plan.steps[0].dsp:
            other = architecture.plan(architecture.with_less_leading(widths, error))
            return other if other.error <= error else plan
        return plan
    return None


def fit(
    curves: Sequence[Curve],
    *,
    input_bits: int,
    error: float,
    no_dsp: bool = False,
    no_bram: bool = False,
    target: Target = ECP5,
) -> Polynomial:
    """The cheapest plan found whose every result is within `error` LSB of its curve.

    Each curve takes the codes below `2**input_bits`; the bits above those choose the curve. For a
    result that keeps guard bits, scale the curves and the error up by their weight.
    """
    if error <= 0.5:
        raise ValueError(f"a whole number cannot stay within {error} of a curve")
    resources = Resources(dsp=not no_dsp, block_ram=not no_bram, target=target)
    count = 1 << (len(curves) - 1).bit_length()
    padded = [*curves, *[Curve(parse("0"), 0, 1, 1)] * (count - len(curves))]
    segments = BlockSegments([cut_into_blocks(curve, input_bits) for curve in padded], input_bits)
    if plan := fit_tree(Tree(segments, error - 0.5, count), error, resources):
        return plan
    raise ValueError(f"no table follows these curves within {error} LSB")
