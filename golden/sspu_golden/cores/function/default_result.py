"""The default result format of a function of fixed inputs, or the refusal of it."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import lru_cache

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.truth import true_values
from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.defaults import LEAST_CODES, Results, refusal, would_hold
from sspu_golden.formats.ranges import span

Ends = tuple[Fraction | None, Fraction | None]

_POINTS = 1 << 16
"""Every input is tried, up to so many. Of more, so many are, and then all around each extreme."""
_ZOOM = 256
_EXACT = 2.0**-20
"""A result within so many LSB of a code counts as exact."""


@dataclass(frozen=True)
class Tabulation:
    """Inputs in rising order, and the true result of each."""

    x: Array
    y: Array

    @property
    def finite(self) -> Array:
        return np.asarray(self.y[np.isfinite(self.y)])

    @property
    def results(self) -> Results:
        finite = self.finite
        return Results(float(finite.min(initial=0)), float(finite.max(initial=0)))

    def fault(self, fmt: Fixed) -> str | None:
        """Why this format cannot be the default, if it cannot."""
        if fault := self.results.fault(fmt):
            return fault
        steps = self.finite / float(fmt.step)
        codes = np.unique(np.rint(steps).clip(fmt.min - fmt.zero, fmt.max - fmt.zero))
        if codes.size < LEAST_CODES and (np.abs(steps - np.rint(steps)) > _EXACT).any():
            few = f"one of only {codes.size} codes" if codes.size > 1 else "the same code"
            return f"would round every result to {few}"
        return None

    def is_lost_in(self, fmt: Fixed | None) -> bool:
        """Whether a format that holds the largest results is too coarse for most of the others."""
        sizes = np.abs(self.finite[self.finite != 0])
        return fmt is None or bool(sizes.size and np.median(sizes) < LEAST_CODES * fmt.step)

    def domain_within(self, fmt: Fixed) -> str | None:
        """The widest stretch of inputs whose results this format holds, as --domain takes it."""
        least, most = span(fmt)
        held = (self.y >= least) & (self.y <= most)
        edges = np.flatnonzero(np.diff(held, prepend=False, append=False))
        firsts, lasts = edges[::2], edges[1::2] - 1
        if not firsts.size:
            return None
        # Of two equal stretches, as beside the pole of 1/x, the positive one.
        widths = (self.x[lasts] - self.x[firsts]) * np.where(self.x[lasts] > 0, 1, 0.99)
        first, last = firsts[np.argmax(widths)], lasts[np.argmax(widths)]
        low = Context(4, ROUND_CEILING).create_decimal(self.x[first])
        high = Context(4, ROUND_FLOOR).create_decimal(self.x[last])
        inside = (self.x >= float(low)) & (self.x <= float(high))
        if inside.sum() < LEAST_CODES or Tabulation(self.x[inside], self.y[inside]).fault(fmt):
            return None
        return f"{float(low):g},{float(high):g}"


def _spread(first: int, last: int, count: int) -> Array:
    return np.linspace(first, last, min(last - first + 1, count)).round()


def _tabulate(expression: Expression, operand: Fixed, domain: Ends) -> Tabulation:
    def truth(steps: Array) -> Array:
        tolerance = float(operand.step) * _EXACT / 2
        return true_values(expression, steps, step=operand.step, absolute=tolerance)

    # In steps from zero. An input beyond the domain gives what its end gives.
    least, most = operand.min - operand.zero, operand.max - operand.zero
    low, high = domain
    first = least if low is None else min(max(math.floor(low / operand.step), least), most)
    last = most if high is None else min(max(math.ceil(high / operand.step), least), most)
    near_zero = np.geomspace(1, 2.0**operand.bits, 16 * operand.bits).round()
    steps = np.r_[_spread(first, last, _POINTS), 0, near_zero, -near_zero]
    steps = np.unique(steps.clip(first, last))
    y = truth(steps)
    for sign in (1, -1):
        while True:
            peak = int(np.argmax(np.where(np.isfinite(y), sign * y, -np.inf)))
            before, after = steps[max(peak - 1, 0)], steps[min(peak + 1, steps.size - 1)]
            new = np.setdiff1d(_spread(int(before), int(after), _ZOOM), steps)
            if not new.size:
                break
            places = np.searchsorted(steps, new)
            steps, y = np.insert(steps, places, new), np.insert(y, places, truth(new))
    return Tabulation(steps * float(operand.step), y)


@lru_cache(maxsize=64)
def default_result(expression: Expression, operand: Fixed, domain: Ends) -> Fixed:
    """The operand's own format, if it serves. `expression` has `domain` applied."""
    table = _tabulate(expression, operand, domain)
    if np.isnan(table.y).any() and not operand.has_scale:
        return operand  # No format would help, and the planner names the input that has no value.
    fault = table.fault(operand)
    if not fault and not operand.has_scale:
        return operand
    wider = (table.results.finest_format(bits) for bits in range(operand.bits, 33))
    serving = (fmt for fmt in wider if fmt and not table.fault(fmt))
    holding = next(serving, table.results.finest_format(operand.bits))
    remedy = would_hold(holding)
    if table.results.overflow(operand) and table.is_lost_in(holding):
        remedy += ", but most of them only coarsely" if holding else ""
        within = None if operand.has_scale else table.domain_within(operand)
        if within:
            remedy += f"; --domain {within} would keep them within the default"
        else:
            remedy += "; --domain limits the inputs, and so the results"
    raise refusal(operand, operand, fault, remedy)
