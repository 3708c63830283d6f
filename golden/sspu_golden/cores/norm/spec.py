"""The cores `layernorm` and `rmsnorm`: their options, formats and true values."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.defaults import LEAST_CODES, Results
from sspu_golden.formats.ranges import span
from sspu_golden.spec import Examples, Job, Rowwise, by_rows
from sspu_golden.spec.format_options import (
    N_AND_B,
    FixedInFormat,
    FixedOutFormat,
    Shorthands,
    expand_n_b,
)
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option, Reals, RealsOption

from .budget import Budget
from .exact import ExactNorm
from .plan import NormModel, NormPlan, normalised
from .planner import norm_plan

MAX_LENGTH = 8192
MAX_BITS = 24


class Norm(Rowwise[NormPlan]):
    """LayerNorm or RMSNorm of each row. A row has exactly `length` elements."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "layernorm": (
            {"n": 16, "b": 8, "out_format": "16/12", "length": 48},
            {
                "in_format": "uint8:0.05:120",
                "out_format": "int8:0.03:-5",
                "length": 6,
                "weight": (1.5, -0.75, 0.1, 0.0, 2.2, 1.0),
                "bias": (0.25, -1.0, 0.0, 0.4, -0.1, 3.0),
                "lanes": 2,
            },
        ),
        "rmsnorm": ({"n": 8, "b": 4, "length": 64},),
    }
    PLANS = (NormPlan,)
    SHORTHANDS = N_AND_B

    in_format: FixedInFormat
    out_format: FixedOutFormat = DERIVED
    length: Annotated[int, Option("Elements in a row.", 2, MAX_LENGTH)]
    eps: Annotated[float, Option("Added under the square root.", 0)] = 1e-5
    weight: Annotated[
        Reals | None, RealsOption("A factor for each place of a row (default 1).", metavar="FILE")
    ] = None
    bias: Annotated[
        Reals | None, RealsOption("A term for each place of a row (default 0).", metavar="FILE")
    ] = None
    lanes: LaneCount = 1
    container: Container = None

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        return expand_n_b(kind, short, options)

    def settle(self) -> None:
        super().settle()
        for name, values in (("weight", self.weight), ("bias", self.bias)):
            if values is not None and len(values) != self.length:
                raise InputError(f"{name} has {len(values)} values, but length is {self.length}")
        self._require_narrow("inputs", self.codes)
        self._fill(out_format=self.out_format or self._default_result())
        self._require_narrow("results", self.result)
        self.exact.require_reachable()

    def _require_narrow(self, what: str, fmt: Fixed) -> None:
        if fmt.bits > MAX_BITS:
            raise InputError(f"{self.kind}'s {what} have at most {MAX_BITS} bits, not {fmt.bits}")

    def _default_result(self) -> Fixed:
        # A place's result is furthest out when its element alone stands out from the row.
        least, most = span(self.codes)
        rows = np.zeros((2, self.length))
        rows[:, 0] = (least - most, most - least) if self.centred else (least, most)
        peaks = normalised(rows, centred=self.centred, eps=self.eps)[:, :1]
        with np.errstate(over="ignore"):
            ends = self._affine(peaks)
        low, high = float(ends.min()), float(ends.max())
        rms_weight = math.hypot(*self.weights / math.sqrt(self.length)) * (1 + 2.0**-40)
        coarsest = min(rms_weight / 16, (high - low) / (LEAST_CODES - 1))
        return Results(low, high, coarsest).default(self.codes, self.codes, MAX_BITS)

    @property
    def centred(self) -> bool:
        """Whether the row's mean is taken off first."""
        return self.kind == "layernorm"

    @cached_property
    def weights(self) -> Array:
        return np.array(self.weight or (1.0,) * self.length)

    @cached_property
    def biases(self) -> Array:
        return np.array(self.bias or (0.0,) * self.length)

    @property
    def codes(self) -> Fixed:
        return self.in_format

    @property
    def operands(self) -> dict[str, Fixed]:
        return {"x": self.codes}

    @property
    def result(self) -> Fixed:
        return self.out_format

    @cached_property
    def exact(self) -> ExactNorm:
        weights, biases = self.weights.tolist(), self.biases.tolist()
        return ExactNorm(self.centred, self.codes, self.result, self.eps, weights, biases)

    @property
    def error_bound(self) -> float:
        return 1.0

    @property
    def shortest_row(self) -> int:
        return self.length

    @property
    def summary(self) -> str:
        given = " and ".join(name for name in ("weight", "bias") if getattr(self, name))
        return (
            f"{'LayerNorm' if self.centred else 'RMSNorm'} over rows of {self.length} elements, "
            f"{f'with its own {given}, ' if given else ''}"
            f"from {self.codes.name} to {self.result.name}."
        )

    def make_plan(self) -> NormPlan:
        return norm_plan(self.exact, self.fpga)

    def check_plan(self, plan: NormPlan) -> None:
        Budget(self.exact, plan).require_kept()

    @cached_property
    def steps(self) -> NormModel:
        """The model, whose intermediate values also aim the stimulus."""
        return NormModel(self.exact, self.plan)

    def model(self, job: Job) -> Array:
        return by_rows(self.steps, np.int64, job)

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        def affine(rows: Array) -> Array:
            return self._affine(normalised(rows, centred=self.centred, eps=self.eps))

        with np.errstate(over="ignore", invalid="ignore"):
            return by_rows(affine, np.float64, self.rows(np.asarray(reals[0]), **arguments))

    def _affine(self, normals: Array) -> Array:
        return np.asarray(normals * self.weights + self.biases)

    def true_codes(self, rows: Array) -> Array:
        """The true results in LSB, before they are clamped."""
        codes, result = self.codes, self.result
        normals = normalised(
            rows - codes.zero, centred=self.centred, eps=self.eps, step=float(codes.step)
        )
        with np.errstate(over="ignore"):
            return np.asarray(self._affine(normals) / float(result.step) + result.zero)

    def error(self, job: Job, output: Array) -> Array:
        true = by_rows(self.true_codes, np.float64, job)
        return np.asarray(output - np.clip(true, self.result.min, self.result.max, out=true))
