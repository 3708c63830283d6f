"""What `add`, `sub`, `mul` and `convert` share: a sum of terms, brought to the result's format."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from sspu_golden.formats import Array, Fixed, Format
from sspu_golden.formats.ranges import missing_output
from sspu_golden.spec import Elementwise, Job, by_blocks
from sspu_golden.spec.format_options import Shorthands, in_place_of
from sspu_golden.spec.options import Option

from .ideal import Ideal, integers_for, magnitude
from .plan import AluPlan, check_plan, make_plan

NEAREST = float(np.nextafter(0.5, 1))
"""The error bound of a nearest result: a tie is exactly half a unit away."""


class Rescaling(Elementwise[AluPlan]):
    """The real result of fixed operands, rounded to a fixed format and saturated."""

    PLANS = (AluPlan,)
    SHORTHANDS: ClassVar[tuple[Option, ...]] = (
        Option("Bits in an input code.", 2, 32, name="n", type=int),
        Option("Fraction bits in an input code (default 0).", -32, 64, name="b", type=int),
    )

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        n, b = short["n"], short["b"]
        if n is None and (b is None or options.get("in_format") is None):
            return {}
        return in_place_of("n and b", "in_format", f"{n}/{b or 0}", options)

    @property
    @abstractmethod
    def needs_plan(self) -> bool:
        """Whether the result is a planned sum of terms, between fixed formats."""

    @abstractmethod
    def ideal_in(self, result: Fixed) -> Ideal:
        """What the core would compute if its result had this format."""

    @cached_property
    def fixed_ends(self) -> Mapping[str, Fixed]:
        return {name: fmt for name, fmt in self.ends.items() if isinstance(fmt, Fixed)}

    @cached_property
    def ideal(self) -> Ideal:
        return self.ideal_in(self.fixed_ends["result"])

    @property
    def multiplies(self) -> bool:
        """Whether the one term is the operands' product. Otherwise each operand is a term."""
        return False

    def require_no_scale(self, *inputs: Format) -> None:
        """For a core that was given no out_format."""
        fixed = [fmt for fmt in inputs if isinstance(fmt, Fixed)]
        if any(fmt.has_scale for fmt in fixed):
            low, high = self.ideal_in(Fixed(2)).extremes
            raise missing_output(float(low), float(high), fixed[0].bits)

    @property
    def accuracy(self) -> str:
        return "rounded to nearest even" if self.ideal.is_binary else "within 1 LSB"

    @property
    def error_bound(self) -> float:
        return NEAREST if self.ideal.is_binary else 1.0

    def make_plan(self) -> AluPlan:
        return make_plan(self.ideal, self.fpga) if self.needs_plan else AluPlan()

    def check_plan(self, plan: AluPlan) -> None:
        if self.needs_plan:
            check_plan(plan, self.ideal)
        elif plan != AluPlan():
            raise ValueError("it has gains, although these formats need none")

    def terms(self, *operands: Array) -> list[Array]:
        named = zip(self.operands, operands, strict=True)
        values = [codes - self.fixed_ends[name].zero for name, codes in named]
        if not self.multiplies:
            return values
        dtype = integers_for(magnitude(self.ideal.spans[0]))
        return [values[0].astype(dtype) * values[1].astype(dtype)]

    def model(self, job: Job) -> Array:
        def compute(*operands: Array) -> Array:
            steps = self.plan.evaluate(self.ideal, self.terms(*operands))
            return steps + self.fixed_ends["result"].zero

        return by_blocks(compute, np.int64, *job.operands)

    def error(self, job: Job, output: Array) -> Array:
        def compute(codes: Array, *operands: Array) -> Array:
            steps = codes.astype(np.int64) - self.fixed_ends["result"].zero
            return self.ideal.error(self.terms(*operands), steps)

        return by_blocks(compute, np.float64, np.asarray(output), *job.operands)
