"""Cutting a stream into rows."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.hdl import ShapeLike
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..pipeline import Pipeline
from ..streams import Beat, BeatLayout, StreamPort
from .beats import MarksLayout, RowBeat, RowBeatLayout


def position_in_row(m: Module, *, beats: int, taken: Value, end: Value) -> Signal:
    """How many beats of its row came before the one on offer, in rows of up to `beats` beats."""
    position = Signal(range(beats))
    with m.If(taken):
        m.d.sync += position.eq(position + 1)
    # Apart from the enable, so that it joins the register's own reset and costs no logic.
    with m.If(taken & end):
        m.d.sync += position.eq(0)
    return position


class RowFramer(wiring.Component):
    """Marks the end of each row, and zeroes the lanes that hold no element.

    Latency 1, one beat a cycle. `i.ready` is `o.ready`, which should come from a register.

    Parameters:
        value: The shape of one lane.
        marks: The shape of what travels beside the lanes.
        beats: The most beats in a row.

    Members:
        i, o: The beats of a stream in, and the beats of rows out.
    """

    i: StreamPort[Beat]
    o: StreamPort[RowBeat]

    def __init__(self, value: ShapeLike, marks: MarksLayout, *, beats: int) -> None:
        self._marks, self._beats, sideband = marks, beats, marks.sideband
        super().__init__(
            {
                "i": In(stream.Signature(BeatLayout(value, sideband.lanes, sideband.user_bits))),
                "o": Out(stream.Signature(RowBeatLayout(value, marks))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.i.payload
        end = Signal()
        if self._marks.cuts_rows:
            taken = self.i.valid & self.i.ready
            position = position_in_row(m, beats=self._beats, taken=taken, end=end)
            m.d.comb += end.eq(beat.last | (position == self._beats - 1))
        else:
            m.d.comb += end.eq(beat.last)

        p = Pipeline(m, self.o.ready)
        marks = self._marks.holding(beat.sideband, end=end)
        lanes = zip(marks.sideband.keep, beat.data, strict=True)
        p.marks, p.values = marks, Cat(Mux(kept, value, 0) for kept, value in lanes)
        p.stage("framed")
        m.d.comb += [
            self.i.ready.eq(self.o.ready),
            self.o.valid.eq(p.valid(self.i.valid)),
            self.o.payload.values.eq(p.values),
            self.o.payload.marks.eq(p.marks),
        ]
        return m
