"""`convert`: a value from one format to another."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.formats.ieee import nearest, ulp_error
from sspu_golden.spec import Examples, Job
from sspu_golden.spec.format_options import INPUT_HELP, FormatOption, OutFormat
from sspu_golden.spec.options import DERIVED, Container, LaneCount

from .base import NEAREST, Rescaling
from .ideal import Ideal, span_about_zero


class Convert(Rescaling):
    """Between fixed formats, or between a float type and a format whose step is a power of two."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "convert": (
            {"in_format": "int32:3e-6", "out_format": "int8:0.047:-3"},
            {"in_format": "fp32", "out_format": "16/12"},
            {"in_format": "24/16", "out_format": "fp16", "lanes": 2},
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
        if not self.fixed_ends:
            raise InputError(
                f"convert needs a fixed format at one end; for {self.operand.name}, "
                "give an out_format such as 16/12"
            )
        if not self.needs_plan and not self.fixed.has_binary_step:
            raise InputError(
                f"beside a float, convert needs a step that is a power of two, not "
                f"that of {self.fixed.name}; convert twice, by way of a format such as 32/16"
            )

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
    def error_bound(self) -> float:
        return super().error_bound if self.needs_plan else NEAREST

    @property
    def summary(self) -> str:
        accuracy = self.accuracy if self.needs_plan else "rounded to nearest even"
        saturated = " and saturated" if isinstance(self.result, Fixed) else ""
        return f"Conversion from {self.operand.name} to {self.result.name}, {accuracy}{saturated}."

    def true_values(self, *reals: ArrayLike, **arguments: Any) -> Array:
        with np.errstate(invalid="ignore"):
            (x,) = (np.asarray(values, np.float64) for values in reals)
        return x if isinstance(self.result, Float) else np.where(np.isnan(x), 0.0, x)

    def _steps(self, floats: Array) -> Array:
        """Of the fixed result, from its zero point and clamped. Doubles hold them exactly."""
        steps = self.true_values(floats) / float(self.fixed.step)
        return np.clip(steps, *span_about_zero(self.fixed))

    def model(self, job: Job) -> Array:
        (x,) = job.operands
        if isinstance(self.result, Float):
            return nearest(self.result, self.fixed.values(x))
        if isinstance(self.operand, Float):
            return np.asarray(np.rint(self._steps(x)).astype(np.int64) + self.fixed.zero)
        return super().model(job)

    def error(self, job: Job, output: Array) -> Array:
        (x,) = job.operands
        if isinstance(self.result, Float):
            return ulp_error(self.result, output, self.fixed.values(x))
        if isinstance(self.operand, Float):
            return np.asarray(np.asarray(output, np.int64) - self.fixed.zero - self._steps(x))
        return super().error(job, output)
