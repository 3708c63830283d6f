"""Checks a job, and works out its element sizes."""

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.alu import MAX_MUL_BITS
from sspu_golden.cores.device.codes import ACTIVATION_OPS, ALU_OPS, PACKET_OPS, Error, Op
from sspu_golden.cores.device.limits import MAX_D, Limits

from .layouts import BankJob, JobSizes


def between(value: Value, low: Value | int, high: Value | int) -> Value:
    return (value >= low) & (value <= high)


def small_product(count: Value, size: Value) -> Value:
    """A product with a three-bit size, too small to be worth a multiplier."""
    return Value.cast(sum(Mux(bit, count << shift, 0) for shift, bit in enumerate(size)))


class Decoder(wiring.Component):
    """Its outputs are right once `job` has been steady for `LATENCY` cycles.

    Parameters:
        limits: What this build can run.

    Members:
        job: The job to check.
        error: The first thing that is wrong with it, or NONE.
        sizes: The sizes that follow from its task.
    """

    LATENCY = 4

    job: BankJob
    error: Signal
    sizes: JobSizes

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        super().__init__({"job": In(BankJob), "error": Out(Error), "sizes": Out(JobSizes)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        limits, task, (a_bytes, b_bytes) = self._limits, self.job.task, self.job.loaded

        def register(name: str, value: Value) -> Signal:
            signal = Signal(len(value), name=name, reset_less=True)
            m.d.sync += signal.eq(value)
            return signal

        operand_bits, result_bits, legal = self._formats(m)
        operand = register("operand_bytes", ((register("n", operand_bits) + 7) >> 3)[:3])
        result = register("result_bytes", ((register("k", result_bits) + 7) >> 3)[:3])
        expected_bytes = register("expected_bytes", small_product(task.count, operand))
        paired = register("paired", task.op.matches(*ALU_OPS))
        row = register("row", Mux(task.op == Op.SOFTMAX, task.length, task.count))
        total = register("total", small_product(task.count, result))
        m.d.comb += [self.sizes.operand.eq(operand), self.sizes.result.eq(result)]
        m.d.comb += [self.sizes.row.eq(row), self.sizes.total.eq(total)]

        faults = {
            Error.BAD_OP: register("bad_op", ~task.op.matches(*limits.ops)),
            Error.BAD_PARAMETER: register("bad_parameter", ~legal),
            Error.BAD_COUNT: register("bad_count", ~between(task.count, 1, limits.page_elements)),
            Error.BAD_LENGTH: (a_bytes != expected_bytes) | (b_bytes != Mux(paired, a_bytes, 0)),
        }
        m.d.sync += self.error.eq(Error.NONE)
        for error, found in reversed(faults.items()):
            with m.If(found):
                m.d.sync += self.error.eq(error)
        return m

    def _formats(self, m: Module) -> tuple[Signal, Signal, Signal]:
        task, max_n = self.job.task, self._limits.max_n
        n, b, k, d = task.n, task.b, task.k, task.d
        operand_bits = Signal(6)
        result_bits = Signal(6)
        legal = Signal()
        fixed_point = between(n, 3, max_n) & (b < n)
        m.d.comb += [operand_bits.eq(n), result_bits.eq(n)]
        with m.Switch(task.op):
            with m.Case(*ACTIVATION_OPS):
                m.d.comb += legal.eq(fixed_point)
                with m.If(task.op == Op.SIGMOID):
                    m.d.comb += result_bits.eq(b + 2)
                with m.If(task.op == Op.TANH):
                    m.d.comb += result_bits.eq(b + 1)
            with m.Case(Op.ADD, Op.SUB):
                m.d.comb += legal.eq(between(n, 2, max_n))
            with m.Case(Op.MUL):
                widest = min(max_n, MAX_MUL_BITS)
                m.d.comb += legal.eq(between(n, 2, widest) & between(k, n, n << 1))
                m.d.comb += result_bits.eq(k)
            with m.Case(Op.SOFTMAX):
                rows = between(d, 1, MAX_D) & between(task.length, 1, Const(1) << d)
                if self._limits.max_d < MAX_D:
                    rows &= task.length <= 1 << self._limits.max_d
                m.d.comb += legal.eq(fixed_point & between(k, 1, max_n) & rows)
                m.d.comb += result_bits.eq(k)
            with m.Case(*PACKET_OPS):
                m.d.comb += [legal.eq(1), operand_bits.eq(32), result_bits.eq(32)]
        return operand_bits, result_bits, legal
