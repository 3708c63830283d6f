"""The stand-alone softmax core: its options, and the choice of its plan."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import FLOATS, Array, Fixed, Float, Format, position
from sspu_golden.formats.defaults import Results
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.formats.quantize import MASK_LEVEL, are_masks
from sspu_golden.formats.text import parse_scale
from sspu_golden.spec import Examples, Job, Rowwise, by_rows, row_lengths
from sspu_golden.spec.format_options import (
    N_AND_B,
    RESULT_HELP,
    FormatOption,
    InFormat,
    Shorthands,
    expand_n_b,
    in_place_of,
    is_n_b,
)
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option
from sspu_golden.validation import real

from .direct import DirectPlan
from .direct_planner import direct_plan
from .floating import FloatPlan, FloatRequirements, float_plan
from .fraction import MAX_PRECISION
from .general import GeneralPlan, softmax_plan
from .plan import MAX_LENGTH_BITS, SoftmaxPlan
from .requirements import Requirements, fraction_format
from .tailored import TailoredPlan, TrimmedPlan
from .tailored_planner import tailored_plan
from .truth import float_probabilities, probabilities, true_codes


def _checked_scale(name: str, value: object) -> float:
    return parse_scale(name, value.strip() if isinstance(value, str) else repr(real(name, value)))


def _require_one_kind(operand: Format, result: Format) -> None:
    """Both ends are fixed, or else both are floats that the core takes."""
    are_fixed = isinstance(operand, Fixed) and isinstance(result, Fixed)
    if not are_fixed and not {operand, result} <= set(FLOATS.values()):
        raise InputError(
            f"softmax cannot go from {operand.text} to {result.text}; both formats must be among "
            f"{', '.join(FLOATS)}, or both fixed, such as 16/12, u8/8 or int8:0.047:-3"
        )


class Softmax(Rowwise[SoftmaxPlan[Any]]):
    """The softmax of each row, of any length up to `length`."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "softmax": (
            {"n": 16, "b": 12, "d": 6},
            {"n": 10, "b": 4, "d": 4, "length": 12, "out_bits": 8, "mask": True, "lanes": 4},
            {"in_format": "int8:0.09:5", "out_format": "int8:1/250:-125", "length": 10},
            {"in_format": "bf16", "length": 12, "scale": 0.125},
        )
    }
    PLANS = (DirectPlan, GeneralPlan, TailoredPlan, TrimmedPlan, FloatPlan)
    SHORTHANDS = (
        *N_AND_B,
        Option("Short for --length 2^d.", 1, MAX_LENGTH_BITS, name="d", type=int),
        Option(
            "Bits in a result, all fraction (default n).",
            1,
            MAX_PRECISION,
            name="out_bits",
            type=int,
        ),
    )

    in_format: InFormat
    out_format: Annotated[Format, FormatOption(RESULT_HELP, also=(fraction_format(1),))] = DERIVED
    length: Annotated[
        int,
        Option(
            "A row ends after this many elements, or at tlast.",
            1,
            1 << MAX_LENGTH_BITS,
            instead="d",
        ),
    ]
    scale: Annotated[
        str | float,
        Option(
            "Multiplies the inputs: a positive number, or a ratio such as 1/8.",
            parse=_checked_scale,
            metavar="S",
        ),
    ] = 1.0
    max_error: Annotated[
        float,
        Option("The error bound, in LSB or ulp. A larger one saves area.", 1),
    ] = 1.0
    mask: Annotated[
        bool, Option("The lowest code stands for minus infinity. Floats need no flag.")
    ] = False
    lanes: LaneCount = 1
    container: Container = None

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        expanded = expand_n_b(kind, short, options)
        if bits := short["out_bits"]:
            expanded |= in_place_of("out_bits", "out_format", fraction_format(bits).text, options)
        if (d := short["d"]) and options.get("length") is None:
            expanded["length"] = 1 << d
        elif d and (length := cls.declared()["length"].check(options["length"])) > 1 << d:
            raise InputError(
                f"length is {length}, but d = {d} holds {1 << d} elements; "
                f"it needs d = {(length - 1).bit_length()}"
            )
        return expanded

    @classmethod
    def options_for_data(cls, values: Array) -> dict[str, Any]:
        masks = {"mask": bool((values <= MASK_LEVEL).any())}
        return super().options_for_data(values) | masks

    def settle(self) -> None:
        self._fill(out_format=self.out_format or self._default_result())
        _require_one_kind(self.in_format, self.out_format)
        if isinstance(self.in_format, Float):
            self._fill(mask=False)  # Minus infinity needs no code set aside.
        super().settle()

    def _default_result(self) -> Format:
        operand = self.in_format
        if isinstance(operand, Float):
            return operand
        default = fraction_format(operand.bits) if is_n_b(operand) else operand
        return Results(0, 1, coarsest_step=1 / (4 * self.length)).default(operand, default)

    def check_reals(self, name: str, reals: Array) -> None:
        codes = self.codes
        if isinstance(codes, Fixed) and not self.mask and (masks := are_masks(codes, reals)).any():
            raise InputError(
                f"{name}{position(masks)} is {float(reals[masks][0]):g}, a masked score, which "
                f"{codes.name} would clip to a real one; add --mask (in Python, mask=True)"
            )

    @property
    def length_bits(self) -> int:
        return self.requirements.length_bits

    @cached_property
    def codes(self) -> Format:
        """The input's format, with its mask."""
        operand = self.in_format
        return replace(operand, masked=self.mask) if isinstance(operand, Fixed) else operand

    @property
    def operands(self) -> dict[str, Format]:
        return {"x": self.codes}

    @property
    def result(self) -> Format:
        return self.out_format

    @property
    def error_bound(self) -> float:
        return self.max_error

    @property
    def summary(self) -> str:
        codes = self.codes
        scaled = "" if self.scale == 1 else f" of {self.scale} times the input"
        masking = (
            f", where {codes.min} is masked," if isinstance(codes, Fixed) and self.mask else ""
        )
        return (
            f"Softmax{scaled} over rows of up to {self.length} elements, "
            f"from {codes.name}{masking} to {self.result.name}."
        )

    @cached_property
    def requirements(self) -> Requirements | FloatRequirements:
        operand, result = self.codes, self.result
        if isinstance(operand, Float) and isinstance(result, Float):
            return FloatRequirements(operand, result, self.length, self.scale, self.max_error)
        assert isinstance(operand, Fixed) and isinstance(result, Fixed)
        return Requirements(operand, result, self.length, self.scale, self.max_error)

    def make_plan(self) -> SoftmaxPlan[Any]:
        requirements = self.requirements
        if isinstance(requirements, FloatRequirements):
            return float_plan(requirements, self.fpga)
        if plan := direct_plan(requirements, self.fpga):
            return plan
        if GeneralPlan.can_serve(requirements):
            return softmax_plan(out_bits=self.result.bits, d=self.length_bits, target=self.fpga)
        return tailored_plan(requirements, self.fpga)

    def check_plan(self, plan: SoftmaxPlan[Any]) -> None:
        is_of_the_kind = isinstance(plan, FloatPlan) == isinstance(self.result, Float)
        if not (is_of_the_kind and plan.serves(self.requirements)):
            raise ValueError("its plan is not for these formats, this length and this max_error")

    def model(self, job: Job) -> Array:
        return by_rows(partial(self.plan.model, self.requirements), self.result.dtype, job)

    def error(self, job: Job, output: Array) -> Array:
        requirements = self.requirements
        if isinstance(requirements, FloatRequirements):
            truth = partial(float_probabilities, scale=float(self.scale))
            return ulp_error(requirements.result, output, by_rows(truth, np.float64, job))
        codes, result = requirements.operand, requirements.result
        truth = partial(true_codes, codes=codes, result=result, scale=float(self.scale))
        return np.asarray(output - by_rows(truth, np.float64, job))

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        """With `mask`, what `quantize` would mask counts as minus infinity."""
        x, codes = np.asarray(reals[0], np.float64), self.codes
        if isinstance(codes, Fixed) and self.mask:
            x = np.where(are_masks(codes, x), -np.inf, x)
        softmax = float_probabilities if isinstance(codes, Float) else probabilities
        truth = partial(softmax, scale=float(self.scale))
        return by_rows(truth, np.float64, self.rows(x, **arguments))

    def figures(self, job: Job, output: Array) -> dict[str, float]:
        """The range of the row sums, as real values, leaving out wholly masked rows and NaNs."""
        lengths = row_lengths(job)
        if not lengths.size:
            return {}
        starts, codes, result = np.cumsum(lengths) - lengths, self.codes, self.result
        with np.errstate(invalid="ignore"):
            x, y = (array.reshape(-1).astype(np.float64) for array in (*job.operands, output))
            largest = np.maximum.reduceat(x, starts)
            sums = np.add.reduceat(result.values(y) if isinstance(result, Fixed) else y, starts)
        masked = codes.min if isinstance(codes, Fixed) and self.mask else -np.inf
        sums = sums[(largest > masked) & np.isfinite(sums)]
        if not sums.size:
            return {}
        return {"smallest row sum": float(sums.min()), "largest row sum": float(sums.max())}
