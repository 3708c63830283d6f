"""IEEE 754 add and multiply: rounded to nearest even, with subnormals and one NaN."""

from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.formats import FLOATS, Array, Float
from sspu_golden.formats.ieee import canonical, ulp_error
from sspu_golden.spec import Elementwise, Examples, Job, Plan
from sspu_golden.spec.options import LaneCount, Option

OPERATIONS = {"fadd": np.add, "fmul": np.multiply}


class FloatArithmetic(Elementwise[Plan]):
    """The exact sum or product, rounded once."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "fadd": ({"dtype": "fp32"}, {"dtype": "bf16", "lanes": 2}),
        "fmul": ({"dtype": "fp32"}, {"dtype": "fp16"}),
    }

    dtype: Annotated[str, Option("Element type.", choices=tuple(FLOATS))] = "fp32"
    lanes: LaneCount = 1

    @property
    def container(self) -> None:
        return None

    @property
    def operands(self) -> dict[str, Float]:
        return {"a": self.result, "b": self.result}

    @property
    def result(self) -> Float:
        return FLOATS[self.dtype]

    @property
    def error_bound(self) -> float:
        """A tie is exactly half a unit away."""
        return float(np.nextafter(0.5, 1))

    @property
    def summary(self) -> str:
        operation = "addition" if self.kind == "fadd" else "multiplication"
        return f"IEEE 754 {self.dtype} {operation}, rounded to nearest even, with subnormals."

    def make_plan(self) -> Plan:
        return Plan()

    def true_values(self, *reals: ArrayLike, **arguments: Any) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(OPERATIONS[self.kind](*(np.asarray(x, np.float64) for x in reals)))

    def model(self, job: Job) -> Array:
        # The short formats compute in fp32 and round again. That equals rounding once, because
        # fp32 has more than twice their precision.
        with np.errstate(all="ignore"):
            return canonical(self.result, np.asarray(OPERATIONS[self.kind](*job.operands)))

    def error(self, job: Job, output: Array) -> Array:
        # Doubles hold every product exactly, and every sum to within 2**-29 of a unit.
        return ulp_error(self.result, output, self.true_values(*job.operands))
