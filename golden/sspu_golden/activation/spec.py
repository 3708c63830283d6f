"""The activation cores: options, bit-exact model and error."""

import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from ..formats import Array, Fixed
from ..options import (
    CONTAINER,
    LANES,
    B,
    N,
    Option,
    container_bits,
    lane_count,
    one_of,
    switch,
    whole,
)
from ..polynomial import cached_plan, evaluate
from ..spec import Elementwise, Job
from .functions import ACTIVATIONS
from .plan import ActivationPlan, Planner

NO_DSP = Option("no_dsp", bool, "Use no multiplier blocks.")
NO_BRAM = Option("no_bram", bool, "Use no block RAM.")

_TABULATED_BITS = 16
_BLOCK = 1 << 13
"""Elements at a time: few enough for every temporary array to stay in the processor's cache."""


def _in_blocks(compute: Callable[..., Array], dtype: type, *arrays: Array) -> Array:
    flat = [array.reshape(-1) for array in arrays]
    result: Array = np.empty(flat[0].size, dtype)
    for start in range(0, result.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        result[block] = compute(*(array[block] for array in flat))
    return result.reshape(arrays[0].shape)


class Activation(Elementwise[ActivationPlan]):
    """One of `ACTIVATIONS` on signed n/b codes, less than 1 LSB from the clamped true value."""

    FAMILY = "activation"
    OPTIONS = (N, B, LANES, CONTAINER, NO_DSP, NO_BRAM)
    PLAN = ActivationPlan
    ERROR_BOUND = 1.0

    result: Fixed

    def __init__(
        self,
        kind: str,
        *,
        n: int,
        b: int,
        lanes: int = 1,
        container: int | None = None,
        no_dsp: bool = False,
        no_bram: bool = False,
    ) -> None:
        self.kind = one_of("kind", kind, ACTIVATIONS)
        self.n = whole("n", n, 3, 32)
        self.b = whole("b", b, 0, self.n - 1)
        self.lanes, self.container = lane_count(lanes), container_bits(container)
        self.no_dsp, self.no_bram = switch("no_dsp", no_dsp), switch("no_bram", no_bram)
        self.function = ACTIVATIONS[self.kind]
        self.operand = Fixed(self.n, self.b)
        self.connect({"x": self.operand}, self.function.output(self.n, self.b), self.container)

    @property
    def summary(self) -> str:
        formats = f"{self.operand.name} to {self.result.name}"
        return f"{self.function.title}, {formats}, within 1 LSB."

    def make_plan(self) -> ActivationPlan:
        planner = Planner(self.function, self.operand, no_dsp=self.no_dsp, no_bram=self.no_bram)
        key = str((self.kind, self.n, self.b, self.no_dsp, self.no_bram))
        return cached_plan(ActivationPlan, key, planner.plan, [Path(__file__).parent])

    def adopt_plan(self, plan: ActivationPlan) -> None:
        if plan.reach_bits >= self.n:
            raise ValueError(f"its polynomial takes more than {self.n}-bit inputs")
        if not self.result.min <= plan.tail <= self.result.max:
            raise ValueError(f"its tail {plan.tail} is no code of {self.result.name}")
        if self.no_dsp and any(step.dsp for step in plan.polynomial.steps):
            raise ValueError("it uses DSP blocks, although no_dsp is set")
        if self.no_bram and plan.polynomial.block_ram:
            raise ValueError("it uses block RAM, although no_bram is set")
        vars(self).pop("_every_result", None)
        super().adopt_plan(plan)

    def _unfolded(self, x: Array, left: Array | int) -> Array:
        """f(x), from f(-|x|)."""
        if self.function.mirror_sum is None:
            return np.asarray(np.maximum(x, 0) + left)
        return np.where(x < 0, left, (self.function.mirror_sum << self.result.fraction) - left)

    def _compute(self, x: Array) -> Array:
        plan = self.plan
        code = np.abs(x) if plan.folded else x + (1 << plan.reach_bits)
        beyond = code.view(np.uint64) >= 1 << plan.polynomial.input_bits
        if beyond.any():
            y = np.minimum(self._unfolded(x, plan.tail), self.result.max)
            within = np.flatnonzero(~beyond)
            y[within] = self._compute(x.take(within))
            return y
        y = evaluate(plan.polynomial, code)
        y = self._unfolded(x, y) if plan.folded else y
        return np.minimum(y, self.result.max) if plan.saturate else y

    @cached_property
    def _every_result(self) -> Array:
        """By bit pattern, so that a negative code indexes it from the end."""
        return self._compute(self.operand.from_bits(np.arange(1 << self.n)))

    def model(self, job: Job) -> Array:
        (x,) = job.operands
        if self.n <= _TABULATED_BITS:
            return _in_blocks(self._every_result.take, np.int64, x)
        return _in_blocks(self._compute, np.int64, x)

    def _error(self, x: Array, output: Array) -> Array:
        true = self.function.true(x * math.ldexp(1.0, -self.b))
        true *= math.ldexp(1.0, self.result.fraction)
        return np.asarray(output - np.clip(true, self.result.min, self.result.max, out=true))

    def error(self, job: Job, output: Array) -> Array:
        return _in_blocks(self._error, np.float64, *job.operands, output)
