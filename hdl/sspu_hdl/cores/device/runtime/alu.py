"""The saturating ALU whose operation and widths come with each element."""

from collections.abc import Collection

from amaranth import Module, Mux, Value, unsigned
from amaranth.hdl import ValueLike

from sspu_golden.cores.alu import MAX_MUL_BITS
from sspu_golden.cores.device.runtime import ALU_OPERATIONS
from sspu_golden.validation import subset, whole
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from .settings import WIDTH_BITS, choose, highest_one, width_mask


class RuntimeAlu(Datapath):
    """`a + b` or `a - b` clamped to `n` signed bits, or `a * b` clamped to `k`.

    Every input may change with each element. Latency 7.

    Parameters:
        max_n: The widest operand.
        operations: Only these are built.

    Members:
        a, b: Codes in their low `n` bits; the rest is ignored.
        operation: A position in `ALU_OPERATIONS`.
        n, k: The bits of an operand, and of a product.
        result: Zero above its width.
    """

    def __init__(self, *, max_n: int = 32, operations: Collection[str] = ALU_OPERATIONS) -> None:
        self._max_n = whole("max_n", max_n, 2, 32)
        self._operations = subset("operations", operations, ALU_OPERATIONS)
        self._factor_bits = min(max_n, MAX_MUL_BITS) if "mul" in operations else 0
        self._result_bits = max(max_n, 2 * self._factor_bits)
        settings = {"operation": 2, "n": WIDTH_BITS, "k": WIDTH_BITS}
        super().__init__({"a": max_n, "b": max_n, **settings}, unsigned(self._result_bits))

    def build(self, m: Module, p: Pipeline) -> Value:
        p.purpose("finds the job's widths")
        p.field = width_mask(p.n, self._max_n)
        p.width = self._by_operation(p, add=p.n, sub=p.n, mul=p.k)

        p.stage("sign")
        p.purpose("finds the operands' signs")
        p.a_sign, p.b_sign = p.field.sign_of(p.a), p.field.sign_of(p.b)

        p.stage("extend")
        p.purpose("extends the operands' signs")
        p.left = p.field.sign_extended(p.a, p.a_sign)
        p.right = p.field.sign_extended(p.b, p.b_sign)

        p.stage("compute")
        self._compute(p)

        p.stage("select")
        p.purpose("chooses the job's operation")
        exact = {name: p["product" if name == "mul" else "total"] for name in self._operations}
        p.exact = self._by_operation(p, **exact)
        p.kept = width_mask(p.width, self._result_bits)

        p.stage("range")
        p.purpose("finds whether the result overflows")
        p.negative = p.exact[-1]
        magnitude = p.exact.as_unsigned() ^ p.negative.replicate(len(p.exact))
        p.overflow = (magnitude[: self._result_bits] & ~(p.kept.ones >> 1)).any()

        p.stage("clamp")
        kept = p.kept.ones
        limit = Mux(p.negative, highest_one(kept), kept >> 1)
        p.purpose("saturates the result")
        p.clamped = Mux(p.overflow, limit, p.exact[: self._result_bits] & kept)

        p.stage("output")
        return p.clamped

    def _compute(self, p: Pipeline) -> None:
        p.purpose("finds the exact result of each operation")
        if "mul" in self._operations:
            left, right = p.left[: self._factor_bits], p.right[: self._factor_bits]
            p.product = left.as_signed() * right.as_signed()
        if self._operations != ("mul",):
            # One carry chain serves both: a - b is a + ~b + 1.
            subtract = self._by_operation(p, add=0, sub=1)
            addend = p.right ^ subtract.as_signed()
            p.total = (p.left + addend + subtract)[: self._max_n + 1].as_signed()

    def _by_operation(self, p: Pipeline, **choices: ValueLike) -> Value:
        return choose(p.operation, ALU_OPERATIONS, self._operations, choices)
