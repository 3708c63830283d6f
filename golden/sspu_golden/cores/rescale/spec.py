"""The rescale core: its options, its model and its promise."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, as_array, position
from sspu_golden.spec import Examples, Job, PerChannel, by_blocks
from sspu_golden.spec.format_options import (
    N_AND_B,
    FixedInFormat,
    FixedOutFormat,
    Shorthands,
    expand_n_b,
)
from sspu_golden.spec.options import Container, LaneCount, Option, Reals, RealsOption
from sspu_golden.validation import whole

from .plan import NUDGE_PLACE, RescalePlan, Scaling

MAX_BITS = 32
BIASES = Fixed(32)
_LARGEST_FACTOR = 2.0**MAX_BITS
"""It saturates whatever is not zero, so larger ones give the same results."""


class _ChannelValues(RealsOption):
    """A value for each channel, or one number for them all."""

    def check(self, value: Any) -> Reals | None:
        if value is None:
            return None
        if not (values := super().check(np.atleast_1d(as_array(self.name, value)))):
            raise InputError(f"{self.name} has no values")
        return values


def _two_codes(name: str, value: Any) -> tuple[int, int]:
    try:
        low, high = map(int, value.split(",")) if isinstance(value, str) else value
    except (TypeError, ValueError):
        raise InputError(f"{name} takes two result codes, LOW,HIGH, not {value!r:.80}") from None
    return whole(name, low, None, None), whole(name, high, None, None)


Scales = Annotated[
    Reals | None, _ChannelValues("A positive factor for each channel (default 1).", metavar="FILE")
]
Biases = Annotated[
    Reals | None,
    _ChannelValues(
        "A whole number of input codes for each channel (default 0).",
        codes_of="in_format",
        metavar="FILE",
    ),
]
Rounding = Annotated[
    str,
    Option(
        "Round as LiteRT's reference kernels and TOSA's DOUBLE_ROUND do, or as its SINGLE_ROUND.",
        choices=("double", "single"),
    ),
]
Clamp = Annotated[
    tuple[int, int] | None,
    Option(
        "The lowest and highest result codes: a fused activation.",
        parse=_two_codes,
        codes_of="out_format",
        metavar="LOW,HIGH",
    ),
]


def _require_all(name: str, values: Array, good: Array, rule: str) -> None:
    if not good.all():
        raise InputError(f"{name}{position(~good)} is {values[~good][0]:.12g}; {rule}")


class Rescale(PerChannel[RescalePlan]):
    """Requantise with a bias and a factor for each channel, bit for bit as LiteRT and TOSA do."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "rescale": (
            {
                "in_format": "32/0",
                "out_format": "int8:0.05:-3",
                "scale": (3e-5, 1.1e-4, 7e-6, 2e-3),
                "bias": (-900, 35, 0, 4000),
            },
            {
                "in_format": "uint8:0.02:128",
                "out_format": "int8:0.03:-128",
                "rounding": "single",
                "clamp": (-128, -60),
                "lanes": 2,
            },
        )
    }
    PLANS = (RescalePlan,)
    SHORTHANDS = N_AND_B

    in_format: FixedInFormat
    out_format: FixedOutFormat
    scale: Scales = None
    bias: Biases = None
    rounding: Rounding = "double"
    clamp: Clamp = None
    lanes: LaneCount = 1
    container: Container = None

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        return expand_n_b(kind, short, options)

    def settle(self) -> None:
        super().settle()
        for name, fmt in ("in_format", self.in_format), ("out_format", self.out_format):
            if fmt.bits > MAX_BITS:
                raise InputError(f"{name} may have {MAX_BITS} bits in rescale, not {fmt.bits}")
        scale, bias = np.array(self.scale or [1.0]), np.array(self.bias or [0.0])
        if scale.size != bias.size and min(scale.size, bias.size) > 1:
            raise InputError(
                "scale and bias each need a value for every channel, but scale has "
                f"{scale.size} and bias has {bias.size}"
            )
        _require_all("scale", scale, scale > 0, "every factor must be positive")
        _require_all("bias", bias, bias % 1 == 0, "a bias is a whole number of input codes")
        fits = (bias >= BIASES.min) & (bias <= BIASES.max)
        _require_all("bias", bias, fits, f"a bias must fit {BIASES.bits} signed bits")
        low, high = self.limits
        if not self.result.min <= low <= high <= self.result.max:
            raise InputError(
                f"clamp takes result codes from {self.result.min} to {self.result.max}, "
                f"the lower first, not {low},{high}"
            )

    @property
    def operands(self) -> dict[str, Fixed]:
        return {"x": self.in_format}

    @property
    def result(self) -> Fixed:
        return self.out_format

    @property
    def channels(self) -> int:
        return max(len(self.scale or [1]), len(self.bias or [0]))

    @property
    def limits(self) -> tuple[int, int]:
        """The lowest and the highest result code."""
        return self.clamp or (self.result.min, self.result.max)

    @cached_property
    def _scales(self) -> Array:
        return np.broadcast_to(self.scale or 1.0, self.channels)

    @cached_property
    def factors(self) -> Array:
        """Result steps for an input step in each channel, in doubles and in LiteRT's order."""
        with np.errstate(over="ignore", under="ignore"):
            factors = float(self.in_format.step) * self._scales / float(self.result.step)
        return np.asarray(np.minimum(factors, _LARGEST_FACTOR))

    @cached_property
    def offsets(self) -> Array:
        """What each channel adds to an input code to make its *sum*: bias less zero point."""
        biases = np.broadcast_to(self.bias or 0, self.channels).astype(np.int64)
        return biases - self.in_format.zero

    @cached_property
    def error_bound(self) -> float:
        """That of the reference arithmetic: its roundings, and its multipliers' own error."""
        plan, fmt = self.plan, self.in_format
        nudges = plan.rounds_twice(self.rounding) * 2.0 ** (NUDGE_PLACE - np.array(plan.shifts))
        largest_sums = np.maximum(abs(fmt.min + self.offsets), abs(fmt.max + self.offsets))
        vanished = np.where(plan.multipliers, 0, largest_sums * self.factors)
        return float(max(0.5 + nudges.max(), vanished.max()) + 2.0 ** (self.result.bits - 30))

    @property
    def summary(self) -> str:
        channels = f", for {self.channels} channels" if self.channels > 1 else ""
        peers = "LiteRT and TOSA" if self.rounding == "double" else "TOSA"
        return (
            f"Requantises {self.in_format.name} to {self.result.name}{channels}, "
            f"with the {self.rounding} rounding of {peers}."
        )

    def make_plan(self) -> RescalePlan:
        return RescalePlan.nearest(self.factors)

    def check_plan(self, plan: RescalePlan) -> None:
        if plan != self.make_plan():
            raise ValueError("its multipliers and shifts are not those of its scales")

    @cached_property
    def _scaling(self) -> Scaling:
        return Scaling(self.plan, self.rounding, self.result.bits)

    def model(self, job: Job) -> Array:
        def compute(codes: Array, channels: Array) -> Array:
            steps = self._scaling(codes + self.offsets[channels], channels)
            return np.clip(steps + self.result.zero, *self.limits)

        (codes,) = job.operands
        return by_blocks(compute, self.result.dtype, codes, self.channel_of(codes, **job.arguments))

    def error(self, job: Job, output: Array) -> Array:
        def compute(codes: Array, channels: Array, results: Array) -> Array:
            steps = (codes + self.offsets[channels]) * self.factors[channels]
            low, high = (limit - self.result.zero for limit in self.limits)
            return np.asarray(results - self.result.zero - np.clip(steps, low, high))

        (codes,) = job.operands
        channels = self.channel_of(codes, **job.arguments)
        return by_blocks(compute, np.float64, codes, channels, output)

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        x = np.asarray(reals[0], np.float64)
        channels = self.channel_of(x, **arguments)
        biases = (self.offsets + self.in_format.zero) * float(self.in_format.step)
        with np.errstate(over="ignore"):
            values = (x + biases[channels]) * self._scales[channels]
        return np.asarray(
            np.clip(values, *self.result.values(self.clamp)) if self.clamp else values
        )
