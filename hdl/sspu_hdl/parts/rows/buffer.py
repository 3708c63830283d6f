"""The buffer between two passes over a row."""

from amaranth import Module, Shape, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..pipeline import Pipeline
from ..queue import LUT_RAM_WORDS, MemoryQueue
from ..streams import StreamPort
from .beats import MarksLayout, RowBeat, RowBeatLayout, SummarisedBeat, SummarisedBeatLayout
from .reduction import RowReduction

WAITING_ROWS = 16
"""Summaries that can wait. More short rows than this behind a long one stall the input."""

_TRANSIT = 8  # A bound on the cycles that the memories and their flags add to a beat's stay.
_TOLERATED_PAUSE = 1 / 64  # Of a row's cycles, where the alternative is twice the memory.


class RowBuffer(wiring.Component):
    """Holds each row until `reduction` has seen all of it, then replays it beside the summary.

    One beat a cycle, with many rows inside at once if they are short.

    Parameters:
        reduction: Gives the summary, and the shape of a value.
        marks: The shape of what travels beside the values.
        beats: The most beats in a row.
        stored_bits: Only this many of a value's top bits are replayed. By default, all are.
        bank_words: As for `MemoryQueue`.
        lut_ram_bits: Where a row fits a memory of this size, and only the start of the next row
            would double it, registers hold that start. The memory can then be lookup tables.

    Members:
        i: The beats of rows. `i.ready` is a register.
        o: The same beats, each beside the summary of its row.
    """

    PROBES = ("i__ready", "reducing")
    """The signals that a proof may read, beside those of the queues `beats` and `summaries`."""

    i: StreamPort[RowBeat]
    o: StreamPort[SummarisedBeat]

    def __init__(
        self,
        reduction: RowReduction,
        marks: MarksLayout,
        *,
        beats: int,
        stored_bits: int | None = None,
        bank_words: int | None = None,
        lut_ram_bits: int = 0,
    ) -> None:
        self._bank_words = bank_words
        value = Shape.cast(reduction.value_shape)
        self._reduction, self._stored_bits = reduction, stored_bits or value.width
        stored = RowBeatLayout(Shape(self._stored_bits, value.signed), marks)
        # A row stays until its summary is ready, while the next is already arriving.
        overlap = reduction.latency + _TRANSIT - int(beats * _TOLERATED_PAUSE)
        self._depth, self._read_stages = 1 << ceil_log2(beats + max(overlap, 0)), 2
        half = self._depth // 2
        if half >= max(beats, LUT_RAM_WORDS) and half * stored.size <= lut_ram_bits:
            self._depth, self._read_stages = half, 2 + beats + overlap - half
            self._bank_words = LUT_RAM_WORDS
        super().__init__(
            {
                "i": In(stream.Signature(RowBeatLayout(value, marks))),
                "o": Out(stream.Signature(SummarisedBeatLayout(stored, reduction.result_shape))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        arriving, leaving = self.i.payload, self.o.payload
        taken = Signal()
        m.submodules.beats = beats = MemoryQueue(
            leaving.beat.shape(),
            depth=self._depth,
            read_stages=self._read_stages,
            bank_words=self._bank_words,
        )
        m.submodules.summaries = summaries = MemoryQueue(
            self._reduction.result_shape, depth=WAITING_ROWS, read_stages=1
        )
        for stored, value in zip(beats.entry.values, arriving.values, strict=True):
            m.d.comb += stored.eq(value[-self._stored_bits :])
        m.d.comb += [
            taken.eq(self.i.valid & self.i.ready),
            beats.entry.marks.eq(arriving.marks),
            beats.push.eq(taken),
        ]

        # The reduction keeps moving when the beats' queue is full: that is what will empty it.
        reducing = Signal()
        m.d.sync += reducing.eq(summaries.has_room)
        m.d.sync += self.i.ready.eq(summaries.has_room & beats.has_room)
        p = Pipeline(m, reducing)
        keep, end = arriving.marks.sideband.keep, arriving.marks.end
        p.start("summary", self._reduction, values=arriving.values, keep=keep, taken=taken, end=end)
        p.wait("summary")
        m.d.comb += [
            summaries.entry.eq(p.summary),
            summaries.push.eq(p.valid(taken & end) & reducing),
        ]

        m.d.comb += [
            self.o.valid.eq(beats.o.valid & summaries.o.valid),
            leaving.beat.eq(beats.o.payload),
            leaving.summary.eq(summaries.o.payload),
            beats.o.ready.eq(summaries.o.valid & self.o.ready),
            summaries.o.ready.eq(beats.o.valid & self.o.ready & leaving.beat.marks.end),
        ]
        return m
