"""A scan of the input range, to find where a function is nearly linear and where it saturates."""

from abc import ABC, abstractmethod

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.polynomial import ToleranceBand
from sspu_golden.polynomial.blocks import cut_into_blocks
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.pieces import size

from .goal import Goal
from .plan import LinearMap


class Survey(ABC):
    """Stretches of input codes in order, with the least and greatest ideal result in each."""

    first: Array
    last: Array
    low: Array
    high: Array

    def __init__(self, goal: Goal, effort: Effort) -> None:
        self.goal, self.effort = goal, effort

    @abstractmethod
    def _misses(self, line: LinearMap) -> Array:
        """The stretches that the line does not serve."""

    @abstractmethod
    def band(self, first: int, bits: int) -> ToleranceBand: ...

    def _clamped(self, values: Array) -> Array:
        return values.clip(self.goal.result.min, self.goal.result.max)

    def unserved(self, line: LinearMap) -> tuple[int, int]:
        """The first and the last input that the line does not serve; past the ends if none."""
        misses, operand = np.flatnonzero(self._misses(line)), self.goal.operand
        if not misses.size:
            return operand.max + 1, operand.min - 1
        return int(self.first[misses[0]]), int(self.last[misses[-1]])

    def passes(self, first: int, last: int) -> tuple[bool, bool]:
        """Whether a result between these inputs could fall below the range, or rise above it."""
        among = (self.last >= first) & (self.first <= last)
        result, error = self.goal.result, self.goal.error
        low, high = self.low[among].min() - error, self.high[among].max() + error
        return bool(low <= result.min - 1), bool(high >= result.max + 1)


class NarrowSurvey(Survey):
    """Each input is a stretch."""

    def __init__(self, goal: Goal, effort: Effort) -> None:
        super().__init__(goal, effort)
        self.whole = goal.band(goal.operand.min, goal.operand.bits, effort)
        self.first = self.last = np.arange(goal.operand.min, goal.operand.max + 1)
        self.low = self.high = self.whole.ideal

    def _misses(self, line: LinearMap) -> Array:
        return self.whole.faults(self._clamped(line.at(self.first)))

    def band(self, first: int, bits: int) -> ToleranceBand:
        return self.whole.part(first - self.goal.operand.min, 1 << bits)


class WideSurvey(Survey):
    """Each stretch has a Taylor series."""

    def __init__(self, goal: Goal, effort: Effort) -> None:
        super().__init__(goal, effort)
        operand = goal.operand
        blocks = cut_into_blocks(goal.curve(operand.min), operand.bits, goal.limits, effort)
        self._pieces, self.low, self.high = blocks.pieces, blocks.low, blocks.high
        self.first = blocks.first + operand.min
        self.last = self.first + (1 << blocks.pieces.bits) - 1

    def _misses(self, line: LinearMap) -> Array:
        ends = self._clamped(np.array([line.at(self.first), line.at(self.last)]))
        over, under = self._clamped(self.high) - ends.min(0), ends.max(0) - self._clamped(self.low)

        # A ramp that rounds counts by its series alone, as in the proof, unless it is clamped.
        if line.shift:
            over[(ends.min(0) < self.goal.result.max) & (ends.max(0) > self.goal.result.min)] = (
                np.inf
            )

        pieces, unit = self._pieces, 1 / (1 << line.shift)
        half, cut = (1 << pieces.bits) >> 1, (1 - unit) / 2
        middle = (line.gain * (self.first + half) + line.offset) * unit - cut
        gap = np.abs(pieces.base - middle + pieces.series[0]) + size(pieces.series[2:]) + cut
        gap += np.abs(pieces.series[1] - line.gain * half * unit) + pieces.error
        return np.asarray(np.minimum(np.maximum(over, under), gap) > self.goal.error)

    def band(self, first: int, bits: int) -> ToleranceBand:
        return self.goal.band(first, bits, self.effort)
