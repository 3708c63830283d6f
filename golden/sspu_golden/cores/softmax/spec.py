"""The stand-alone softmax core: its options, and the choice of its plan."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed, position
from sspu_golden.formats.defaults import Results
from sspu_golden.formats.quantize import MASK_LEVEL, are_masks
from sspu_golden.formats.text import parse_scale
from sspu_golden.spec import Examples, Job, Rowwise, by_rows, row_lengths
from sspu_golden.spec.format_options import (
    N_AND_B,
    RESULT_HELP,
    FixedInFormat,
    FormatOption,
    Shorthands,
    expand_n_b,
    in_place_of,
    is_n_b,
)
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option
from sspu_golden.validation import real

from .direct import DirectPlan, direct_plan
from .fraction import MAX_D, MAX_PRECISION
from .general import GeneralPlan, softmax_plan
from .plan import SoftmaxPlan
from .requirements import Requirements, fraction_format
from .tailored import TailoredPlan, tailored_plan
from .truth import probabilities, true_codes


def _checked_scale(name: str, value: object) -> float:
    return parse_scale(name, value.strip() if isinstance(value, str) else repr(real(name, value)))


class Softmax(Rowwise[SoftmaxPlan]):
    """The softmax of each row, of any length up to `length`."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "softmax": (
            {"n": 16, "b": 12, "d": 6},
            {"n": 10, "b": 4, "d": 4, "length": 12, "out_bits": 8, "mask": True, "lanes": 4},
            {"in_format": "int8:0.09:5", "out_format": "int8:1/256:-128", "length": 10},
        )
    }
    PLANS = (DirectPlan, GeneralPlan, TailoredPlan)
    SHORTHANDS = (
        *N_AND_B,
        Option("Short for --length 2^d.", 1, MAX_D, name="d", type=int),
        Option(
            "Bits in a result, all fraction (default n).",
            1,
            MAX_PRECISION,
            name="out_bits",
            type=int,
        ),
    )

    in_format: FixedInFormat
    out_format: Annotated[
        Fixed, FormatOption(RESULT_HELP, fixed_only=True, also=(fraction_format(1),))
    ] = DERIVED
    length: Annotated[
        int, Option("A row ends after this many elements, or at tlast.", 1, 1 << MAX_D, instead="d")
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
        Option("Results err by less than this many LSB. More saves area.", 1),
    ] = 1.0
    mask: Annotated[bool, Option("The lowest code stands for minus infinity.")] = False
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
        super().settle()

    def _default_result(self) -> Fixed:
        operand = self.in_format
        default = fraction_format(operand.bits) if is_n_b(operand) else operand
        return Results(0, 1, coarsest_step=1 / (4 * self.length)).default(operand, default)

    def check_reals(self, name: str, reals: Array) -> None:
        if not self.mask and (masks := are_masks(self.codes, reals)).any():
            raise InputError(
                f"{name}{position(masks)} is {float(reals[masks][0]):g}, a masked score, which "
                f"{self.codes.name} would clip to a real one; add --mask (in Python, mask=True)"
            )

    @property
    def length_bits(self) -> int:
        return self.requirements.length_bits

    @cached_property
    def codes(self) -> Fixed:
        return replace(self.in_format, masked=self.mask)

    @property
    def operands(self) -> dict[str, Fixed]:
        return {"x": self.codes}

    @property
    def result(self) -> Fixed:
        return self.out_format

    @property
    def error_bound(self) -> float:
        return self.max_error

    @property
    def summary(self) -> str:
        scaled = "" if self.scale == 1 else f" of {self.scale} times the input"
        masking = f", where {self.codes.min} is masked," if self.mask else ""
        return (
            f"Softmax{scaled} over rows of up to {self.length} elements, "
            f"from {self.codes.name}{masking} to {self.result.name}."
        )

    @cached_property
    def requirements(self) -> Requirements:
        return Requirements(self.codes, self.result, self.length, self.scale, self.max_error)

    def make_plan(self) -> SoftmaxPlan:
        if plan := direct_plan(self.requirements, self.fpga):
            return plan
        if GeneralPlan.can_serve(self.requirements):
            return softmax_plan(out_bits=self.result.bits, d=self.length_bits, target=self.fpga)
        return tailored_plan(self.requirements, self.fpga)

    def check_plan(self, plan: SoftmaxPlan) -> None:
        if not plan.serves(self.requirements):
            raise ValueError("its plan is not for these formats, this length and this max_error")

    def model(self, job: Job) -> Array:
        return by_rows(partial(self.plan.model, self.requirements), np.int64, job)

    def error(self, job: Job, output: Array) -> Array:
        truth = partial(true_codes, codes=self.codes, result=self.result, scale=float(self.scale))
        return np.asarray(output - by_rows(truth, np.float64, job))

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        """With `mask`, what `quantize` would mask counts as minus infinity."""
        x = np.asarray(reals[0], np.float64)
        if self.mask:
            x = np.where(are_masks(self.codes, x), -np.inf, x)
        truth = partial(probabilities, scale=float(self.scale))
        return by_rows(truth, np.float64, self.rows(x, **arguments))

    def figures(self, job: Job, output: Array) -> dict[str, float]:
        """The range of the row sums, as real values, leaving out wholly masked rows."""
        lengths = row_lengths(job)
        if not lengths.size:
            return {}
        starts = np.cumsum(lengths) - lengths
        sums = np.add.reduceat(self.result.values(output.reshape(-1)), starts)
        if self.mask:
            sums = sums[np.maximum.reduceat(job.operands[0].reshape(-1), starts) > self.codes.min]
        if not sums.size:
            return {}
        return {"smallest row sum": float(sums.min()), "largest row sum": float(sums.max())}
