"""From a bank's packed bytes to beats of elements."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, Elements, SkidBuffer, StreamPort

from .decoder import small_product
from .layouts import JobSizes
from .signatures import both_halves


def operand_beat(limits: Limits) -> BeatLayout:
    bits = 8 * limits.operand_bytes
    return BeatLayout(data.StructLayout({"a": bits, "b": bits}), limits.lanes)


class RowCutter(wiring.Component):
    """Plans the beats that carry `count` elements in rows of `row`. A beat a cycle.

    Each row starts a new beat and ends with `last`. The plan is made once after each reset.

    Parameters:
        lanes: Elements in a full beat.

    Members:
        count, row: Elements in the job, and in each of its rows but perhaps the last.
        o: For each beat, its number of `elements`, and whether it is the `last` of a row.
    """

    count: Signal
    row: Signal
    o: StreamPort[data.View]

    def __init__(self, *, lanes: int) -> None:
        self._lanes = lanes
        plan = data.StructLayout({"elements": range(lanes + 1), "last": 1})
        super().__init__({"count": In(14), "row": In(14), "o": Out(stream.Signature(plan))})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        in_row = Signal(14)
        after_row = Signal(14, reset_less=True)
        ends_row = in_row <= self._lanes
        elements = Mux(ends_row, in_row, self._lanes) if self._lanes > 1 else 1
        with m.FSM():
            with m.State("start"):
                m.d.sync += after_row.eq(self.count)
                m.next = "cut"
            with m.State("cut"), m.If(self.o.ready | ~self.o.valid):
                m.d.sync += [
                    self.o.valid.eq(in_row.any()),
                    self.o.payload.elements.eq(elements),
                    self.o.payload.last.eq(ends_row),
                ]
                with m.If(~ends_row):
                    m.d.sync += in_row.eq(in_row - self._lanes)
                with m.Elif(after_row < self.row):
                    m.d.sync += [in_row.eq(after_row), after_row.eq(0)]
                with m.Else():
                    m.d.sync += [in_row.eq(self.row), after_row.eq(after_row - self.row)]
        return m


class OperandUnpacker(wiring.Component):
    """Cuts `count` elements from each half of the rows on `i`, and sends them on `o` in pairs.

    A beat a cycle at every element size. Every row of `sizes.row` elements is its own packet.
    One job runs after each reset.

    Parameters:
        limits: The lanes, and the widest operand.

    Members:
        count: Elements in each operand.
        sizes: The job's sizes.
        i: The bank's rows, each a word from both halves.
        o: The operands, as `a` and `b` in each lane.
    """

    count: Signal
    sizes: JobSizes
    i: StreamPort[Elements]
    o: StreamPort[Beat]

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        super().__init__(
            {
                "count": In(14),
                "sizes": In(JobSizes),
                "i": In(stream.Signature(both_halves(limits))),
                "o": Out(stream.Signature(operand_beat(limits))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, width = self._limits.lanes, self._limits.beat_bytes
        m.submodules.cutter = cutter = RowCutter(lanes=lanes)
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        m.d.comb += [cutter.count.eq(self.count), cutter.row.eq(self.sizes.row)]

        # `spare` bytes at the top of the previous word have yet to be used.
        spare = Signal(exact_log2(width))
        previous = Signal.like(self.i.payload, reset_less=True)
        planned = Signal()
        plan = Signal.like(cutter.o.payload, reset_less=True)
        wanted = Signal(range(width + 1), reset_less=True)
        needs_word = spare < wanted
        cutting = planned & (self.i.valid | ~needs_word)
        m.d.comb += self.i.ready.eq(skid.i.ready & planned & needs_word)
        m.d.comb += cutter.o.ready.eq(~planned | (skid.i.ready & cutting))
        with m.If(cutter.o.ready):
            m.d.sync += [planned.eq(cutter.o.valid), plan.eq(cutter.o.payload)]
            m.d.sync += wanted.eq(small_product(cutter.o.payload.elements, self.sizes.operand))
        with m.If(skid.i.ready & cutting):
            m.d.sync += spare.eq(spare - wanted)
        with m.If(self.i.ready & self.i.valid):
            m.d.sync += previous.eq(self.i.payload)

        p = Pipeline(m, skid.i.ready)
        p.purpose("joins each word to the one before it, and marks the lanes in use")
        p.skip, p.last = ~spare, plan.last
        p.keep = Cat(plan.elements > lane for lane in range(lanes))
        for half, name in enumerate("ab"):
            p[name] = Cat(previous[half][8:], self.i.payload[half])
        p.stage("align")
        p.purpose("skips the bytes that have been used")
        for name in "ab":
            p[name] = (p[name] >> (p.skip << 3))[: 8 * width]
        p.stage("spread")
        p.spread = self._spread(m, p)
        p.stage("output")
        m.d.comb += [skid.i.payload.eq(p.spread), skid.i.valid.eq(p.valid(cutting))]
        return m

    def _spread(self, m: Module, p: Pipeline) -> Beat:
        """The engines ignore what lies above an operand, so the first lane needs no logic."""
        spread = Signal.like(self.o.payload)
        a, b, keep = p.a, p.b, p.keep
        first, *others = spread.data
        m.d.comb += [spread.keep.eq(keep), spread.last.eq(p.last), first.a.eq(a), first.b.eq(b)]
        for size in range(1, self._limits.operand_bytes + 1):
            for index, lane in enumerate(others, 1):
                with m.If((self.sizes.operand == size) & keep[index]):
                    m.d.comb += lane.a.eq(a.word_select(index, 8 * size))
                    m.d.comb += lane.b.eq(b.word_select(index, 8 * size))
        return spread
