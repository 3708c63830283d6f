"""Fitting by trying every input, which finds narrower designs than a worst-case budget allows."""

import numpy as np
from msgspec.structs import replace

from ..formats import Array
from .budget import Widths
from .cost import Resources
from .model import evaluate, last_total, locate
from .plan import Polynomial
from .search import Architecture, cost_of, designs
from .segments import Expansion
from .smooth import Curve

MAX_EXHAUSTIVE_BITS = 16
_HOPEFUL_BUDGETS = (1.0, 1.25, 1.6)
"""Multiples of the error. Worst cases seldom meet, so a design over its budget may still do."""
_SLOPE_NUDGES = (0, -1, 1)


def _with_last_columns(plan: Polynomial, *columns: Array) -> Polynomial:
    kept = plan.coefficients[: len(plan.coefficients) - len(columns)]
    return replace(plan, coefficients=(*kept, *(tuple(column.tolist()) for column in columns)))


def _settled(plan: Polynomial, low: Array, high: Array) -> Polynomial | None:
    """Move each row's constant, and if need be its slope, to bring all its results in range."""
    row, offset = locate(plan, np.arange(len(low)))
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    least, most = low << plan.guard_bits, ((high + 1) << plan.guard_bits) - 1
    *slopes, constants = plan.columns[-2:]
    moves = np.zeros((2, len(starts)), np.int64)
    unsettled = np.ones(len(starts), bool)
    for nudge in _SLOPE_NUDGES if slopes else (0,):
        trial = _with_last_columns(plan, slopes[0] + nudge, constants) if nudge else plan
        total = last_total(trial, row, offset)
        up = np.maximum.reduceat(least - total, starts)
        down = np.minimum.reduceat(most - total, starts)
        now = unsettled & (up <= down)
        moves[0, now], moves[1, now] = nudge, np.clip(0, up, down)[now]
        unsettled &= ~now
        if not unsettled.any():
            return _with_last_columns(plan, *(s + moves[0] for s in slopes), constants + moves[1])
    return None


def _narrowest(
    architecture: Architecture, widths: Widths, low: Array, high: Array
) -> Polynomial | None:
    """If these widths can be settled, drop bits from each for as long as that stays so."""
    plan = _settled(architecture.plan(widths), low, high)
    if plan is None:
        return None
    for place in reversed(range(len(widths))):
        while (narrower := widths.changed(place, -1)).fit_offset(plan.offset_bits):
            saves = architecture.cost(narrower) < architecture.cost(widths)
            smaller = _settled(architecture.plan(narrower), low, high) if saves else None
            if smaller is None:
                break
            plan, widths = smaller, narrower
    return plan


def fit_between(
    curve: Curve, ideal: Array, *, error: float, no_dsp: bool = False, no_bram: bool = False
) -> Polynomial | None:
    """The cheapest plan found whose result for each code is within `error` of `ideal[code]`.

    `ideal` is the curve, perhaps clamped: a table that follows the clamp needs no logic for it.
    There is no plan if no design can follow the corner that a clamp makes.
    """
    low, high = np.ceil(ideal - error).astype(np.int64), np.floor(ideal + error).astype(np.int64)
    resources = Resources(dsp=not no_dsp, block_ram=not no_bram)
    expansion = Expansion([curve], len(ideal).bit_length() - 1)

    hopeful = (d for more in _HOPEFUL_BUDGETS for d in designs(expansion, error * more, resources))
    for architecture, widths in sorted(hopeful, key=cost_of):
        if plan := _narrowest(architecture, widths, low, high):
            worst = np.abs(evaluate(plan, np.arange(len(ideal))) - ideal).max()
            return replace(plan, error=float(worst))
    return None
