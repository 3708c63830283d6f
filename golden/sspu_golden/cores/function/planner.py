"""The search for a function's plan: fit each layout that it allows, and keep the cheapest."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed

import numpy as np
from msgspec.structs import replace

from sspu_golden.errors import InputError
from sspu_golden.polynomial import Polynomial, Resources, ToleranceBand, evaluate, fit_band
from sspu_golden.polynomial.blocks import BlockSegments, cut_into_blocks
from sspu_golden.polynomial.cost import block_rams, plan_cost, table_cost
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.cuts import Tree
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS, table
from sspu_golden.polynomial.plan import bits_for
from sspu_golden.polynomial.search import fit_tree

from .goal import ALWAYS_NEAREST_BITS, NEAREST, Goal, aim
from .layouts import layouts, polynomial_band
from .plan import ActivationPlan, Layout
from .proof import UnprovedError, prove
from .survey import NarrowSurvey, Survey, WideSurvey

MAX_BLOCK_RAMS = 64
_SMALL_RESULT_BITS = 12
"""A table of such results for an 8-bit input is faster in logic, and hardly larger."""


def below_nearest(band: ToleranceBand) -> ToleranceBand:
    """The nearest code or the one below, which is as easy to hit as any two."""
    nearest = np.rint(band.ideal).astype(np.int64).clip(band.low, band.high)
    low = np.where(band.is_closed, nearest, band.low)
    high = np.where(band.is_closed, nearest, band.high)
    return ToleranceBand.between(band.ideal - NEAREST, low - 1, high)


def round_ups_for(polynomial: Polynomial, pair: ToleranceBand) -> str:
    """Those that lift a polynomial within `below_nearest` to the nearest codes."""
    short = evaluate(polynomial, np.arange(len(pair))) <= pair.low
    return np.packbits(short, bitorder="little").tobytes().hex()


class Planner:
    def __init__(self, goal: Goal, resources: Resources, effort: Effort | None = None) -> None:
        self._goal, self._effort = goal, effort or Effort()
        self._is_table = goal.is_nearest and goal.operand.bits <= ALWAYS_NEAREST_BITS
        small = self._is_table and goal.result.bits <= _SMALL_RESULT_BITS
        self._resources = changed(resources, block_ram=False) if small else resources
        self._survey: Survey = (NarrowSurvey if goal.is_narrow else WideSurvey)(goal, self._effort)
        # A large error needs no low bits. Leaving them out takes at most a quarter of it.
        self._shifts = list(dict.fromkeys((max(int(goal.error).bit_length() - 2, 0), 0)))
        self._best: ActivationPlan | None = None
        self._best_cost = math.inf

    def _layout_cost(self, layout: Layout) -> float:
        operand, bits = self._goal.operand, self._goal.result.bits
        clamps = layout.clamp_low or layout.clamp_high
        tails = [line for *_, line in layout.tails(operand)]
        cost = max(operand.bits - layout.bits - 1, 0) / 2
        if layout.mirror:
            return (
                cost
                + 2 * (layout.bits + bits + 4)
                + bits * clamps
                + operand.bits * bool(layout.origin)
            )
        adders = sum(bool(line.gain and (line.offset or line.gain < 0)) for line in tails)
        return cost + (bits + 2) * (bool(clamps or tails) + adders)

    def _cost(self, plan: ActivationPlan) -> float:
        cost = self._layout_cost(plan.layout) + plan_cost(plan.polynomial, self._resources)
        value_bits = bits_for(*plan.polynomial.result_range)
        if plan.round_ups:
            cost += table_cost(1 << plan.layout.bits, 1, self._resources)[0] + value_bits
        return cost + value_bits * bool(plan.layout.mirror)

    def _fit_band(
        self, layout: Layout, band: ToleranceBand, error: float, extra: float
    ) -> Polynomial | None:
        slack = self._best_cost - self._layout_cost(layout) - extra
        if slack <= 0:
            return None
        return fit_band(band, error=error, resources=self._resources, cheaper_than=slack)

    def _by_trial(self, layout: Layout) -> Iterator[ActivationPlan]:
        """Plans from trying every input that the polynomial serves."""
        goal, band = self._goal, polynomial_band(self._survey, layout)
        if band is None:
            return
        nearest = np.rint(band.ideal).astype(np.int64).clip(band.low, band.high)
        for shift in () if goal.is_nearest else self._shifts:
            coarse, error = band.coarsened(shift), goal.error / (1 << shift)
            fits = (coarse.low <= coarse.high).all()
            if fits and (polynomial := self._fit_band(layout, coarse, error, 0)):
                yield ActivationPlan(layout, polynomial, shift)
                break
        if goal.max_error < 1 and not self._is_table and len(band) >= 8:
            pair = below_nearest(band)
            bits_cost, in_ram = table_cost(len(band), 1, self._resources)
            if polynomial := self._fit_band(layout, pair, aim(1), bits_cost):
                round_ups = round_ups_for(polynomial, pair)
                yield ActivationPlan(layout, polynomial, 0, round_ups, in_ram)
        word = bits_for(int(nearest.min()), int(nearest.max()))
        if table_cost(len(band), word, self._resources)[0] < self._best_cost:
            yield ActivationPlan(layout, table(nearest, self._resources))

    def _by_budget(self, layout: Layout) -> Iterator[ActivationPlan]:
        goal, shift = self._goal, self._shifts[0]
        curve, unit = goal.curve(layout.origin, -1 if layout.mirror else 1), 1 << shift
        limits = math.floor(goal.limits[0] / unit), math.ceil(goal.limits[1] / unit)
        blocks = cut_into_blocks(curve.coarsened(shift), layout.bits, limits, self._effort)
        # Under a fold, a result that is clamped on one side may count on the other.
        low = goal.result.min // unit if layout.clamp_low and not layout.mirror else -math.inf
        high = -(-goal.result.max // unit) if layout.clamp_high and not layout.mirror else math.inf
        error = goal.error / unit
        tree = Tree(BlockSegments([blocks], layout.bits, (low, high)), error - NEAREST)
        if polynomial := fit_tree(tree, error, self._resources):
            yield ActivationPlan(layout, polynomial, shift)

    def _candidates(self, bare: Layout) -> Iterator[ActivationPlan]:
        operand = self._goal.operand
        reached = (operand.min, operand.max) if bare.mirror else bare.served
        low, high = self._survey.passes(*reached)
        clamped = replace(bare, clamp_low=low, clamp_high=high)
        if bare.bits > MAX_EXHAUSTIVE_BITS:
            yield from self._by_budget(clamped)
        else:
            # A table that follows a clamp needs no logic for it, but has a corner to turn.
            for layout in dict.fromkeys((bare, clamped)):
                yield from self._by_trial(layout)

    def _holds(self, plan: ActivationPlan) -> bool:
        survey = self._survey
        if isinstance(survey, NarrowSurvey):
            return not survey.whole.faults(plan.results(survey.first, self._goal.result)).any()
        if block_rams(plan.polynomial, self._resources.target) <= MAX_BLOCK_RAMS:
            with suppress(UnprovedError):
                prove(self._goal, plan, self._effort)
                return True
        return False

    def _try(self, layout: Layout) -> None:
        for plan in self._candidates(layout):
            if (cost := self._cost(plan)) < self._best_cost and self._holds(plan):
                self._best, self._best_cost = plan, cost

    def plan(self, only: Sequence[Layout] = ()) -> ActivationPlan:
        """In `only` these layouts, or else in all that the function seems to allow."""
        goal, tried = self._goal, list(only or layouts(self._survey))
        whole = Layout(goal.operand.min, goal.operand.bits)
        for layout in tried:
            self._try(layout)
        if self._best is None and whole not in tried:
            self._try(whole)
        if self._best is None:
            raise InputError(
                f"{goal.expression.text} would need more than {MAX_BLOCK_RAMS} block RAMs, or "
                "has too many breakpoints; try narrower formats, a domain or a larger max_error"
            )
        return self._best
