"""`convert`: a value from one format to another."""

from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.formats.ieee import nearest, ulp_error
from sspu_golden.spec import Examples, Job, by_blocks
from sspu_golden.spec.format_options import INPUT_HELP, FormatOption, OutFormat
from sspu_golden.spec.options import DERIVED, Container, LaneCount

from .base import NEAREST, Rescaling
from .gain import Gain, choose_gain
from .ideal import HALF, Ideal, magnitude, span_about_zero
from .plan import AluPlan, Term


class Convert(Rescaling):
    """Between any two formats: the nearest value, or under 1 LSB if a scale is no power of two."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "convert": (
            {"in_format": "int32:3e-6", "out_format": "int8:0.047:-3"},
            {"in_format": "fp32", "out_format": "16/12"},
            {"in_format": "24/16", "out_format": "fp16", "lanes": 2},
            {"in_format": "fp32", "out_format": "bf16"},
            {"in_format": "bf16", "out_format": "fp8_e4m3"},
            {"in_format": "fp16", "out_format": "int8:0.047:-3"},
        )
    }

    in_format: Annotated[Format, FormatOption(INPUT_HELP, instead="n")]
    out_format: OutFormat = DERIVED
    lanes: LaneCount = 1
    container: Container = None

    def settle(self) -> None:
        if self.out_format is None:
            self.require_no_scale(self.operand)
            self._fill(out_format=self.operand)

    @property
    def operand(self) -> Format:
        return self.in_format

    @property
    def operands(self) -> dict[str, Format]:
        return {"x": self.operand}

    @property
    def result(self) -> Format:
        return self.out_format

    @property
    def fixed(self) -> Fixed:
        """The format that is fixed; the operand's, if both are."""
        return self.operand if isinstance(self.operand, Fixed) else self.fixed_ends["result"]

    @property
    def needs_plan(self) -> bool:
        return len(self.fixed_ends) == 2

    def ideal_in(self, result: Fixed) -> Ideal:
        ratio = self.fixed.step / result.step
        return Ideal((ratio,), (span_about_zero(self.fixed),), span_about_zero(result))

    @property
    def needs_gain(self) -> bool:
        """Whether one end is a float, and the step of the other is no power of two."""
        return len(self.fixed_ends) == 1 and not self.fixed.has_binary_step

    @property
    def is_nearest(self) -> bool:
        return self.ideal.is_binary if self.needs_plan else not self.needs_gain

    @property
    def error_bound(self) -> float:
        return NEAREST if self.is_nearest else 1.0

    @property
    def summary(self) -> str:
        result = self.result
        unit = "LSB" if isinstance(result, Fixed) else "ulp"
        accuracy = "rounded to nearest even" if self.is_nearest else f"within 1 {unit}"
        saturated = " and saturated" if isinstance(result, Fixed) or result.saturates else ""
        return f"Conversion from {self.operand.name} to {result.name}, {accuracy}{saturated}."

    @property
    def ratio(self) -> Fraction:
        """What a float is multiplied by to give steps, or steps to give a float."""
        return self.fixed.step if isinstance(self.result, Float) else 1 / self.fixed.step

    @property
    def _reach(self) -> int:
        """The most units in its last place that a result holds, with one to spare."""
        if isinstance(self.result, Float):
            return 2 << self.result.mantissa
        return magnitude(span_about_zero(self.result)) + 1

    @property
    def _operand_bits(self) -> int:
        """Of what the gain multiplies."""
        if isinstance(self.operand, Float):
            return self.operand.mantissa + 1
        return magnitude(span_about_zero(self.operand)).bit_length()

    @cached_property
    def gain(self) -> Gain:
        """Of a conversion with a float at just one end."""
        return Gain.near(self.ratio, self.plan.terms[0].gain if self.needs_gain else 1)

    def make_plan(self) -> AluPlan:
        if not self.needs_gain:
            return super().make_plan()
        gain = choose_gain(self.ratio, self._reach, self._operand_bits, self.fpga)
        return AluPlan((Term(gain.factor),))

    def check_plan(self, plan: AluPlan) -> None:
        if not self.needs_gain:
            super().check_plan(plan)
            return
        factor = plan.terms[0].gain if plan.terms else 0
        if factor < 1 or plan != AluPlan((Term(factor),)):
            raise ValueError("it must have one positive gain, and nothing else")
        gain = Gain.near(self.ratio, factor)
        if not gain.fits(self._operand_bits):
            raise ValueError("its gain is too wide")
        if gain.error(self.ratio) * self._reach >= HALF:
            raise ValueError("its gain is too far from the step of its fixed format")

    def true_values(self, *reals: ArrayLike, **arguments: Any) -> Array:
        with np.errstate(invalid="ignore"):
            (x,) = (np.asarray(values, np.float64) for values in reals)
        return x if isinstance(self.result, Float) else np.where(np.isnan(x), 0.0, x)

    def _scaled(self, x: Array) -> Array:
        """The operand times the gain, as the hardware has it before it rounds."""
        if isinstance(self.operand, Fixed):
            return self.gain.times(x - self.operand.zero)
        if not self.needs_gain:
            return self.true_values(x) * (float(self.ratio) if self.fixed_ends else 1.0)
        # An infinity counts as a number that saturates every fixed format.
        fraction, exponent = np.frexp(self.true_values(x).clip(-(2.0**400), 2.0**400))
        significand = (fraction * 2.0**self._operand_bits).astype(np.int64)
        return np.asarray(np.ldexp(self.gain.times(significand), exponent - self._operand_bits))

    def _converted(self, x: Array) -> Array:
        with np.errstate(invalid="ignore"):
            scaled = self._scaled(x)
        if isinstance(self.result, Float):
            return nearest(self.result, scaled)
        steps = np.rint(scaled.clip(*span_about_zero(self.result)))
        return np.asarray(steps.astype(np.int64) + self.result.zero)

    def model(self, job: Job) -> Array:
        if self.needs_plan:
            return super().model(job)
        return by_blocks(self._converted, self.result.dtype, *job.operands)

    def error(self, job: Job, output: Array) -> Array:
        if self.needs_plan:
            return super().error(job, output)
        (x,) = job.operands
        true = self.fixed.values(x) if isinstance(self.operand, Fixed) else self.true_values(x)
        if isinstance(self.result, Float):
            return ulp_error(self.result, output, true)
        steps = np.clip(true / float(self.result.step), *span_about_zero(self.result))
        return np.asarray(np.asarray(output, np.int64) - self.result.zero - steps)
