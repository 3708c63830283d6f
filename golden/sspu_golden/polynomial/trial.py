"""Every input of a band, run through plans that share their segments."""

import numpy as np

from sspu_golden.formats import Array

from .band import Band
from .model import last_total, locate
from .plan import Polynomial


class Trial:
    """`row` is each input's row of the table, and `starts` is each row's first input."""

    def __init__(self, plan: Polynomial, band: Band) -> None:
        self.band = band
        self.row, self._offset = locate(plan, np.arange(len(band)))
        self.starts = np.flatnonzero(np.diff(self.row, prepend=-1))

    def totals(self, plan: Polynomial, nudge: tuple[int, ...] = ()) -> Array:
        """The results with their guard bits, if the columns from the slopes up are nudged."""
        nudged = plan.moved((0, *nudge)) if any(nudge) else plan
        return last_total(nudged, self.row, self._offset)

    def room(self, plan: Polynomial, totals: Array) -> tuple[Array, Array]:
        """The least and the most that each row's constant can move with its results in range."""
        least, most = self.band.low << plan.guard_bits, (self.band.high + 1 << plan.guard_bits) - 1
        up = np.maximum.reduceat(least - totals, self.starts)
        return up, np.minimum.reduceat(most - totals, self.starts)
