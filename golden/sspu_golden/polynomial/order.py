"""Keeping a function's order, by moving each row's lowest coefficients a little."""

import numpy as np

from sspu_golden.formats import Array

from .band import Trial
from .plan import Polynomial, bits_for

_SLOPE_NUDGES = (0, -1, 1, -2, 2, -3, 3)
_CONSTANT_CHOICES = 6
_FEW_ROWS = 128
_WIDENING = 1 << 20
"""The price of a move that would widen a column, beside 1 for a move that does not."""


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
            (slope, bend) for bend in bends for slope in _SLOPE_NUDGES[: None if plan.steps else 1]
        ]
        nudges += more
        found += [_choices(plan, trial, nudge) for nudge in more]
        moves, *rest = np.dstack(found)
        if (chosen := _cheapest_path(trial, *rest)) is not None:
            constants = moves[np.arange(len(chosen)), chosen].astype(np.int64)
            return plan.moved([constants, *np.array(nudges)[chosen // (_CONSTANT_CHOICES + 1)].T])
    return None
