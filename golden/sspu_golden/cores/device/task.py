"""A task: one of the device's operations, with its run-time settings."""

from dataclasses import dataclass

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec.wire import element_bytes
from sspu_golden.validation import switch, whole

from ..alu.spec import MAX_MUL_BITS
from . import registers
from .codes import ACTIVATION_OPS, ALU_OPS, PACKET_OPS, Op
from .limits import MAX_D, Limits

WORD = Fixed(32, signed=False)


class RowTooLong(InputError):
    """A softmax row cannot be cut, so one that exceeds the build or a packet is refused."""


@dataclass(frozen=True)
class Task:
    """The OPERATION register and the row length. An operation ignores settings that it lacks."""

    op: Op
    n: int = 0
    b: int = 0
    k: int = 0
    d: int = 0
    length: int = 0
    mask: bool = False

    def checked(self, limits: Limits) -> "Task":
        """This task with only its own settings, as Python ints, if the build can run it."""
        op = self.op
        if op not in limits.ops:
            built = ", ".join(other.label for other in limits.ops)
            raise InputError(f"this device has no {op.label}; it was built with {built}")
        if op in PACKET_OPS:
            return Task(op)
        if op is Op.MUL:
            n = whole("n", self.n, 2, min(MAX_MUL_BITS, limits.max_n))
            return Task(op, n, k=whole("k", self.k, n, 2 * n))
        if op in ALU_OPS:
            return Task(op, whole("n", self.n, 2, limits.max_n))
        n = whole("n", self.n, 3, limits.max_n)
        b = whole("b", self.b, 0, n - 1)
        if op in ACTIVATION_OPS:
            return Task(op, n, b)
        k, d = whole("out_bits", self.k, 1, limits.max_n), whole("d", self.d, 1, MAX_D)
        length = whole("length", self.length, 1, 1 << d)
        mask = switch("mask", self.mask)
        if length > (most := 1 << limits.max_d):
            raise RowTooLong(f"a row of {length} elements exceeds this device's longest, {most}")
        return Task(op, n, b, k, d, length, mask)

    @property
    def operands(self) -> int:
        return 2 if self.op in ALU_OPS else 1

    @property
    def operand(self) -> Fixed:
        return WORD if self.op in PACKET_OPS else Fixed(self.n, self.b, masked=self.mask)

    @property
    def result(self) -> Fixed:
        match self.op:
            case Op.SIGMOID:
                return Fixed(self.b + 2, self.b + 2, signed=False)
            case Op.TANH:
                return Fixed(self.b + 1, self.b)
            case Op.MUL:
                return Fixed(self.k)
            case Op.SOFTMAX:
                return Fixed(self.k, self.k, signed=False)
        return self.operand

    def page_elements(self, limits: Limits, max_packet: int | None = None) -> int:
        """The most elements in a job that ends with a whole row, and whose packets fit."""
        row, most = self.length if self.op is Op.SOFTMAX else 1, limits.page_elements
        if max_packet is not None:
            most = min(most, max_packet // max(map(element_bytes, (self.operand, self.result))))
        if most < row:
            raise RowTooLong(f"a row of {row} elements exceeds a packet of {max_packet} bytes")
        return most // row * row

    def result_bytes(self, count: int) -> int | None:
        """None for a packet engine, whose reply has its own length."""
        return None if self.op in PACKET_OPS else count * element_bytes(self.result)

    def command_list(self, count: int) -> list[tuple[int, int]]:
        """The (address, value) writes that describe a job of `count` elements before START."""
        operation = registers.OPERATION.pack(
            op=self.op, d=self.d, n=self.n, b=self.b, k=self.k, mask=self.mask
        )
        size = registers.SIZE.pack(count=count, length=self.length)
        return [(registers.OPERATION.address(), operation), (registers.SIZE.address(), size)]
