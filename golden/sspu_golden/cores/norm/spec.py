"""The cores `layernorm` and `rmsnorm`: their options, formats and true values."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, cast

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import FLOATS, Array, Fixed, Float, Format
from sspu_golden.formats.defaults import LEAST_CODES, Results
from sspu_golden.formats.ranges import span
from sspu_golden.spec import Examples, Job, Rowwise, by_rows
from sspu_golden.spec.format_options import (
    N_AND_B,
    InFormat,
    OutFormat,
    Shorthands,
    expand_n_b,
)
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option, Reals, RealsOption

from .budget import Budget
from .exact import ExactNorm
from .floats import FloatModel, FloatNorm, FloatPlan, ProductPlan, SumPlan, budget_of, float_plan
from .plan import NormModel, NormPlan, normalised
from .planner import norm_plan

MAX_LENGTH = 8192
MAX_BITS = 24


class Norm(Rowwise[NormPlan | FloatPlan]):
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
        "rmsnorm": (
            {"n": 8, "b": 4, "length": 64},
            {"in_format": "bf16", "length": 4, "weight": (1.5, -0.75, 0.1, 2.2)},
        ),
    }
    PLANS = (NormPlan, ProductPlan, SumPlan)
    SHORTHANDS = N_AND_B

    in_format: InFormat
    out_format: OutFormat = DERIVED
    length: Annotated[int, Option("Elements in a row.", 2, MAX_LENGTH)]
    eps: Annotated[float, Option("Added under the square root.", 0)] = 1e-5
    weight: Annotated[
        Reals | None,
        RealsOption("A factor for each position in a row (default 1).", metavar="FILE"),
    ] = None
    bias: Annotated[
        Reals | None, RealsOption("A bias for each position in a row (default 0).", metavar="FILE")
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
        if isinstance(self.in_format, Float) or isinstance(self.out_format, Float):
            self._fill(out_format=self.out_format or self.in_format)
            self._require_floats()
            return
        self._require_narrow("inputs", self.codes)
        self._fill(out_format=self.out_format or self._default_result())
        self._require_narrow("results", self.exact.result)
        self.exact.require_reachable()

    def _require_floats(self) -> None:
        if not all(fmt in FLOATS.values() for fmt in (self.in_format, self.out_format)):
            raise InputError(
                f"{self.kind} cannot go from {self.in_format.text} to {self.out_format.text}: "
                f"both must be among {', '.join(FLOATS)}, "
                f"or both fixed formats of up to {MAX_BITS} bits"
            )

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
    def operands(self) -> dict[str, Format]:
        return {"x": self.in_format}

    @property
    def result(self) -> Format:
        return self.out_format

    @property
    def codes(self) -> Fixed:
        """The input's format, for a core in fixed formats."""
        return cast(Fixed, self.in_format)

    @cached_property
    def exact(self) -> ExactNorm:
        """The options in exact arithmetic, for a core in fixed formats."""
        weights, biases, result = self.weights.tolist(), self.biases.tolist(), self.out_format
        return ExactNorm(
            self.centred, self.codes, self.length, cast(Fixed, result), self.eps, weights, biases
        )

    @cached_property
    def floats(self) -> FloatNorm | None:
        """The same for a core on floats, and None for any other."""
        operand, result = self.in_format, self.out_format
        if not (isinstance(operand, Float) and isinstance(result, Float)):
            return None
        weights, biases = self.weights.tolist(), self.biases.tolist()
        return FloatNorm(self.centred, operand, result, self.eps, weights, biases)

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
            f"from {self.in_format.name} to {self.result.name}."
        )

    def make_plan(self) -> NormPlan | FloatPlan:
        if self.floats:
            return float_plan(self.floats, self.fpga)
        return norm_plan(self.exact, self.fpga)

    def check_plan(self, plan: NormPlan | FloatPlan) -> None:
        if self.floats:
            budget_of(self.floats, plan).require_kept()
        elif isinstance(plan, NormPlan):
            Budget(self.exact, plan).require_kept()
        else:
            raise ValueError("its plan is for floats")

    @cached_property
    def _model(self) -> NormModel | FloatModel:
        if isinstance(self.plan, NormPlan):
            return NormModel(self.exact, self.plan)
        return FloatModel(cast(FloatNorm, self.floats), self.plan)

    def model(self, job: Job) -> Array:
        return by_rows(self._model, self.result.dtype, job)

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        def affine(rows: Array) -> Array:
            normals = normalised(rows, centred=self.centred, eps=self.eps)
            if self.floats:
                normals[~np.isfinite(rows).all(axis=-1)] = np.nan
            return self._affine(normals)

        with np.errstate(over="ignore", invalid="ignore"):
            return by_rows(affine, np.float64, self.rows(np.asarray(reals[0]), **arguments))

    def _affine(self, normals: Array) -> Array:
        return np.asarray(normals * self.weights + self.biases)

    def true_codes(self, rows: Array) -> Array:
        """The true results in LSB, before they are clamped."""
        codes, result = self.codes, self.exact.result
        normals = normalised(
            rows - codes.zero, centred=self.centred, eps=self.eps, step=float(codes.step)
        )
        with np.errstate(over="ignore"):
            return np.asarray(self._affine(normals) / float(result.step) + result.zero)

    def error(self, job: Job, output: Array) -> Array:
        if self.floats:
            return self.floats.error(output, self.true_values(*job.operands, **job.arguments))
        true, result = by_rows(self.true_codes, np.float64, job), self.exact.result
        return np.asarray(output - np.clip(true, result.min, result.max, out=true))
