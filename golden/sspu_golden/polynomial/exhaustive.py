"""Fitting by trying every input, which finds narrower designs than a worst-case budget allows.

A function's order is then kept by moving each row's lowest coefficients a little.
"""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array

from .band import BandSegments, ToleranceBand, Trial
from .budget import Widths
from .cost import Resources, table_cost
from .cuts import Tree
from .plan import Polynomial, bits_for, evaluate
from .search import Architecture, PolynomialDesign, cost_of, designs

MAX_EXHAUSTIVE_BITS = 16
_HOPEFUL_BUDGETS = (1.0, 1.25, 1.6)
"""Multiples of the error. Worst cases seldom meet, so a design over its budget may still do."""
_ATTEMPTS = 24
_NARROWED = 0.92
"""About the least share of its cost that is left of a design once its bits are dropped."""
_SLOPE_NUDGES = (0, -1, 1)
_ORDER_NUDGES = (0, -1, 1, -2, 2, -3, 3)
_TILTS = (1, 0, 0.25, 0.5, 0.75, 1.5)
_CONSTANT_CHOICES = 6
_FEW_ROWS = 128
_WIDENING = 1 << 20
"""The price of a move that would widen a column, beside 1 for a move that does not."""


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


def promising_designs(tree: Tree, error: float, resources: Resources) -> Iterator[PolynomialDesign]:
    """Those that are worth a trial, in the order in which to try them."""
    hopeful = [d for more in _HOPEFUL_BUDGETS for d in designs(tree, error * more, resources)]
    # Wider designs are in reserve for those that cannot be put in order.
    for reserve in (1.0, 0.5, 0.15):
        if reserve < 1:
            hopeful = designs(tree, 0.5 + (error - 0.5) * reserve, resources)
        yield from sorted(hopeful, key=cost_of)[:_ATTEMPTS]


def fit_band(
    band: ToleranceBand, *, error: float, resources: Resources, cheaper_than: float = math.inf
) -> Polynomial | None:
    """The cheapest plan found that keeps to the band, which lies about `error` around its ideal.

    The band's length is a power of two. There is no plan if it is too rough for any but a `table`.
    """
    tree = Tree(BandSegments(band, error), error - 0.5)
    for design in promising_designs(tree, error, resources):
        if _NARROWED * cost_of(design) > cheaper_than:
            return None
        if plan := _settled(*design, band):
            return _with_error(plan, band)
    return None


def kept_to_band(plan: Polynomial, band: ToleranceBand) -> Polynomial | None:
    """The plan with its coefficients moved so that it keeps to the band, if they can be."""
    trial = Trial(plan, band)
    ranged = _in_range(plan, trial)
    ordered = ranged and (in_order(ranged, trial) or _tilted_into_order(ranged, trial))
    return ordered and _with_error(ordered, band)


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


def _widens(column: Array, moved: Array) -> Array:
    low = int(column.min())
    bits = bits_for(low, int(column.max())) - (low < 0)
    return np.asarray((moved >= 1 << bits) | (moved < (-(1 << bits) if low < 0 else 0)))


def _choices(plan: Polynomial, trial: Trial, nudge: tuple[int, ...]) -> Array:
    """For each row, and some moves of its constant: the move, its price and the row's end results.

    The price is infinite if the row's own results would leave the band.
    """
    band, guard, total = trial.band, plan.guard_bits, trial.totals(plan, nudge)
    up, down = trial.slack(plan, total)
    reach = 2 * (int(plan.error) + 1) << guard
    least_move = np.clip(0, up, down)
    low, high = np.maximum(up, least_move - reach), np.minimum(down, least_move + reach)
    spread = np.arange(_CONSTANT_CHOICES) * (high - low)[:, None] // (_CONSTANT_CHOICES - 1)
    moves = np.c_[least_move, low[:, None] + spread]
    moves[up > down] = 0

    price = sum(map(abs, nudge)) + np.abs(moves) / reach
    price += _WIDENING * _widens(plan.columns[-1], plan.columns[-1][:, None] + moves)
    for column, move in zip(plan.columns[-2::-1], nudge, strict=False):
        price += _WIDENING * _widens(column, column + move)[:, None]
    price[up > down] = np.inf

    # Only where the total itself steps the wrong way can a result.
    rise = np.diff(total)
    suspect = (rise >> guard < band.least_step) | (-(-rise >> guard) > band.most_step)
    suspect[trial.starts[1:] - 1] = False
    at = np.flatnonzero(suspect)[:, None]
    moved = moves[trial.row[at[:, 0]]]
    steps = ((total[at + 1] + moved) >> guard) - ((total[at] + moved) >> guard)
    wrong, choice = np.nonzero((steps < band.least_step[at]) | (steps > band.most_step[at]))
    price[trial.row[at[wrong, 0]], choice] = np.inf

    ends = trial.starts, np.r_[trial.starts[1:], len(total)] - 1
    return np.array([moves, price, *((total[end, None] + moves) >> guard for end in ends)])


def _cheapest_path(trial: Trial, price: Array, first: Array, last: Array) -> Array | None:
    """A choice for each row, such that each joins the one before."""
    band = trial.band
    if np.isinf(price).all(axis=1).any():
        return None
    cheapest, before = price[0], []
    for row, joint in enumerate((trial.starts[1:] - 1).tolist(), 1):
        steps = first[row, :, None] - last[row - 1]
        joins = (steps >= band.least_step[joint]) & (steps <= band.most_step[joint])
        paths = np.where(joins, cheapest, np.inf)
        before.append(paths.argmin(axis=1))
        cheapest = paths.min(axis=1) + price[row]
        if cheapest.min() == np.inf:
            return None
    path = [cheapest.argmin()]
    for choices in reversed(before):
        path.append(choices[path[-1]])
    return np.array(path[::-1])


def in_order(plan: Polynomial, trial: Trial) -> Polynomial | None:
    """The least change to the plan, of those tried, that keeps every result and step in range."""
    if not trial.band.faults(trial.totals(plan) >> plan.guard_bits).any():
        return plan
    # A truncated product makes small steps of its own, which another curvature puts elsewhere.
    curved = len(plan.steps) > 1 and len(trial.starts) <= _FEW_ROWS
    nudges, found = [], []
    for bends in ((0,), (-1, 1), (-2, 2)) if curved else ((0,),):
        more = [
            (slope, bend) for bend in bends for slope in _ORDER_NUDGES[: None if plan.steps else 1]
        ]
        nudges += more
        found += [_choices(plan, trial, nudge) for nudge in more]
        moves, *rest = np.dstack(found)
        if (chosen := _cheapest_path(trial, *rest)) is not None:
            constants = moves[np.arange(len(chosen)), chosen].astype(np.int64)
            return plan.moved([constants, *np.array(nudges)[chosen // (_CONSTANT_CHOICES + 1)].T])
    return None


def _tilted_into_order(plan: Polynomial, trial: Trial) -> Polynomial | None:
    """For straight lines. One on which the function turns may have to be level, or nearly."""
    if len(plan.steps) != 1:
        return None
    slopes = plan.columns[0]
    tilts = [
        np.rint(slopes * tilt).astype(np.int64) - slopes + nudge
        for tilt in _TILTS
        for nudge in _SLOPE_NUDGES
    ]
    found = [_choices(plan.moved((0, tilt)), trial, ()) for tilt in tilts]
    for choices, tilt in zip(found, tilts, strict=True):
        choices[1] += np.abs(tilt)[:, None]
    moves, *rest = np.dstack(found)
    if (chosen := _cheapest_path(trial, *rest)) is None:
        return None
    rows = np.arange(len(chosen))
    tilt = np.array(tilts)[chosen // (_CONSTANT_CHOICES + 1), rows]
    return plan.moved([moves[rows, chosen].astype(np.int64), tilt])
