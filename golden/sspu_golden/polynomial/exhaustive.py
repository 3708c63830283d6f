"""Fitting by trying every input, which finds narrower designs than a worst-case budget allows."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array

from .band import BandSegments, ToleranceBand, Trial
from .budget import Widths
from .cost import Resources, table_cost
from .cuts import Tree
from .model import evaluate
from .order import in_order
from .plan import Polynomial, bits_for
from .search import Architecture, cost_of, designs

MAX_EXHAUSTIVE_BITS = 16
_HOPEFUL_BUDGETS = (1.0, 1.25, 1.6)
"""Multiples of the error. Worst cases seldom meet, so a design over its budget may still do."""
_ATTEMPTS = 24
_NARROWED = 0.92
"""About the least share of its cost that is left of a design once its bits are dropped."""
_SLOPE_NUDGES = (0, -1, 1)


def _in_range(plan: Polynomial, trial: Trial) -> Polynomial | None:
    """Move each row's constant, and if need be its slope, to bring all its results in range."""
    moves = np.zeros((2, len(trial.starts)), np.int64)
    unsettled = np.ones(len(trial.starts), bool)
    for nudge in _SLOPE_NUDGES if plan.steps else (0,):
        up, down = trial.slack(plan, trial.totals(plan, (nudge,)))
        now = unsettled & (up <= down)
        moves[0, now], moves[1, now] = np.clip(0, up, down)[now], nudge
        unsettled &= ~now
        if not unsettled.any():
            return plan.moved(moves)
    return None


def _narrowest(
    architecture: Architecture,
    widths: Widths,
    settle: Callable[[Polynomial], Polynomial | None],
    places: Iterable[int],
) -> Polynomial | None:
    """If these widths can be settled, drop bits from each place for as long as that stays so."""
    plan = settle(architecture.plan(widths))
    if plan is None:
        return None
    for place in places:
        while (narrower := widths.changed(place, -1)).fit_offset(plan.offset_bits):
            saves = architecture.cost(narrower) < architecture.cost(widths)
            smaller = settle(architecture.plan(narrower)) if saves else None
            if smaller is None:
                break
            plan, widths = smaller, narrower
    return plan


def _settled(architecture: Architecture, widths: Widths, band: ToleranceBand) -> Polynomial | None:
    trial = Trial(architecture.plan(widths), band)

    def ordered(plan: Polynomial) -> Polynomial | None:
        ranged = _in_range(plan, trial)
        return ranged and in_order(ranged, trial)

    # Order is slow to find and seldom needs a wider column, so it is first left to the end.
    places = range(len(widths))
    plan = _narrowest(architecture, widths, lambda plan: _in_range(plan, trial), reversed(places))
    # Failing that the offsets come last, as order gains most from their bits.
    return plan and (in_order(plan, trial) or _narrowest(architecture, widths, ordered, places))


def _with_error(plan: Polynomial, band: ToleranceBand) -> Polynomial:
    results = evaluate(plan, np.arange(len(band)))
    return replace(plan, error=float(np.abs(results - band.ideal)[band.is_closed].max(initial=0)))


def fit_band(
    band: ToleranceBand, *, error: float, resources: Resources, cheaper_than: float = math.inf
) -> Polynomial | None:
    """The cheapest plan found that keeps to the band, which lies about `error` around its ideal.

    The band's length is a power of two. There is no plan if it is too rough for any but a `table`.
    """
    tree = Tree(BandSegments(band, error), error - 0.5)
    hopeful = [d for more in _HOPEFUL_BUDGETS for d in designs(tree, error * more, resources)]
    # Wider designs are in reserve for those that cannot be put in order.
    for reserve in (1.0, 0.5, 0.15):
        if reserve < 1:
            hopeful = designs(tree, 0.5 + (error - 0.5) * reserve, resources)
        for design in sorted(hopeful, key=cost_of)[:_ATTEMPTS]:
            if _NARROWED * cost_of(design) > cheaper_than:
                return None
            if plan := _settled(*design, band):
                return _with_error(plan, band)
    return None


def table(results: Array, resources: Resources) -> Polynomial:
    """A row for each input. Their number is a power of two."""
    word = bits_for(int(results.min()), int(results.max()))
    return Polynomial(
        input_bits=len(results).bit_length() - 1,
        zones=(0,),
        coefficients=(tuple(results.tolist()),),
        steps=(),
        guard_bits=0,
        block_ram=table_cost(len(results), word, resources)[1],
        error=0.5,
    )
