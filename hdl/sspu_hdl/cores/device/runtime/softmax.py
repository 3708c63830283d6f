"""Softmax in a format that ports choose at run time."""

from collections.abc import Sequence

from amaranth import Const, Module, Signal, Value, unsigned
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from sspu_golden.cores.softmax import GeneralPlan
from sspu_golden.spec.options import lane_count
from sspu_golden.target import ECP5, Target
from sspu_golden.validation import whole
from sspu_hdl.cores.softmax import GeneralArithmetic, Passes
from sspu_hdl.parts.arithmetic import shift_right
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.register_slice import RegisterSlice
from sspu_hdl.parts.rows import RowBuffer, SummarisedBeat
from sspu_hdl.parts.streams import StreamPort

from .settings import highest_one, low_ones


class _RuntimeArithmetic(GeneralArithmetic):
    """Shifts distances by the signal `b` on the way in, and results by `surplus` on the way out."""

    def __init__(self, plan: GeneralPlan, max_n: int, target: Target) -> None:
        super().__init__(plan, b=max_n - 1, out_bits=plan.precision, target=target)
        self.half = Signal(plan.precision, reset_less=True)
        self.b = Signal(range(max_n), reset_less=True, name="_b")
        self.surplus = Signal(range(plan.precision), reset_less=True, name="_surplus")

    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        for distance in distances:
            p[distance] = p[distance].shift_left(self._b)
        shift_right(p, distances, self.b)
        return super().exponentials(p, distances)

    def narrow(self, p: Pipeline, results: Sequence[str]) -> None:
        shift_right(p, results, self.surplus)


class RuntimeSoftmax(Passes):
    """Softmax for every format of up to `max_n` bits, from one plan.

    A row ends at `last`, and has at most 2**plan.d elements. One beat a cycle.

    Parameters:
        plan: The tables and the widths of the arithmetic.
        lanes: Elements in a beat.
        max_n: The width of a lane.

    Members:
        i: A lane has a code in its low n bits, and the rest are ignored.
        o: A lane is padded with zeros.
        n, b, mask, out_bits: Steady from two cycles before a job's first beat until its last has
            left, with 3 <= n <= max_n, b < n and 1 <= out_bits <= max_n.
    """

    n: Signal
    b: Signal
    mask: Signal
    out_bits: Signal

    cuts_rows = False
    bank_words = 2048
    _arithmetic: _RuntimeArithmetic

    def __init__(
        self, plan: GeneralPlan, *, lanes: int = 1, max_n: int = 32, target: Target = ECP5
    ) -> None:
        self.plan, self._max_n = plan, whole("max_n", max_n, 3, plan.precision)
        width = In(range(max_n + 1))
        super().__init__(
            _RuntimeArithmetic(plan, max_n, target),
            unsigned(max_n),
            unsigned(max_n),
            length=1 << plan.d,
            lanes=whole("lanes", lane_count(lanes), 1, 1 << plan.d),
            n=width,
            b=In(range(max_n)),
            mask=In(1),
            out_bits=width,
        )
        self.masking = Signal(reset_less=True)
        self._code_bits = Signal(max_n, reset_less=True)

    def replay(self, m: Module, name: str, buffer: RowBuffer) -> StreamPort[SummarisedBeat]:
        """These buffers span the chip, so a pass's enable must not reach into their memories."""
        m.submodules[f"{name}_slice"] = cut = RegisterSlice(buffer.o.payload.shape())
        wiring.connect(m, buffer.o, cut.i)
        return cut.o

    def elaborate(self, platform: object) -> Module:
        m = super().elaborate(platform)
        precision, unit = self.plan.precision, self._arithmetic
        m.d.sync += [
            self.masking.eq(self.mask),
            unit.half.eq((Const(1, precision + 1) << self.out_bits)[1 : precision + 1][::-1]),
            self._code_bits.eq(low_ones(self.n, self._max_n)),
            unit.b.eq(self.b),
            unit.surplus.eq(precision - self.out_bits),
        ]
        return m

    def rank(self, code: Value) -> Value:
        return (code ^ highest_one(self._code_bits)) & self._code_bits
