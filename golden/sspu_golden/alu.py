"""The saturating ALU: add, sub and mul on signed integers."""

import numpy as np

from .formats import Array, Fixed
from .options import CONTAINER, LANES, N, Option, container_bits, lane_count, one_of, whole
from .spec import Elementwise, Job, Plan

OPERATIONS: dict[str, np.ufunc] = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
MAX_MUL_BITS = 16


class Alu(Elementwise[Plan]):
    """The exact result, clamped to the output's range."""

    FAMILY = "alu"
    ERROR_BOUND = 1.0

    n: int
    result: Fixed

    def _size(self, bits: int, lanes: int, container: int | None) -> None:
        self.lanes, self.container = lane_count(lanes), container_bits(container)
        self.connect({"a": Fixed(self.n), "b": Fixed(self.n)}, Fixed(bits), self.container)

    @property
    def summary(self) -> str:
        return f"Signed {self.n}-bit {self.kind}, saturated to {self.result.bits} bits."

    def make_plan(self) -> Plan:
        return Plan()

    def model(self, job: Job) -> Array:
        exact = OPERATIONS[self.kind](*job.operands)
        return np.asarray(np.clip(exact, self.result.min, self.result.max))

    def error(self, job: Job, output: Array) -> Array:
        # Doubles hold every sum and product of these widths exactly.
        exact = OPERATIONS[self.kind](*(operand.astype(np.float64) for operand in job.operands))
        return np.asarray(output - np.clip(exact, self.result.min, self.result.max))


class AddSub(Alu):
    OPTIONS = (N, LANES, CONTAINER)

    def __init__(self, kind: str, *, n: int, lanes: int = 1, container: int | None = None) -> None:
        self.kind = one_of("kind", kind, ("add", "sub"))
        self.n = whole("n", n, 2, 32)
        self._size(self.n, lanes, container)


class Mul(Alu):
    OPTIONS = (N, Option("k", int, "Bits in a product, n to 2n (default 2n)."), LANES, CONTAINER)

    def __init__(
        self,
        kind: str = "mul",
        *,
        n: int,
        k: int | None = None,
        lanes: int = 1,
        container: int | None = None,
    ) -> None:
        self.kind = one_of("kind", kind, ("mul",))
        self.n = whole("n", n, 2, MAX_MUL_BITS)
        self.k = whole("k", 2 * self.n if k is None else k, self.n, 2 * self.n)
        self._size(self.k, lanes, container)
