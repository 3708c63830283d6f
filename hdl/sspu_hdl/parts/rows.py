"""Hardware for cores that must see a whole row before they can give its first result.

    beats -> RowFramer -> RowBuffer(a RowReduction) -> each beat again, beside its row's summary

A core with several passes has a pipeline and another buffer for each further one. Add the
buffers as submodules in the order in which a beat meets them, and end with a `SkidBuffer`. The
proof of the core's control then finds them by itself.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import stream, wiring
from amaranth.lib.data import StructLayout, View
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from .arithmetic import resized
from .pipeline import CONTEXT, Datapath, Pipeline
from .queue import LUT_RAM_WORDS, MemoryQueue, SpreadQueue
from .streams import (
    Beat,
    BeatLayout,
    BufferSize,
    Elements,
    ElementsLayout,
    Sideband,
    SidebandLayout,
    StreamPort,
)

WAITING_ROWS = 16
"""Summaries that can wait. More short rows than this behind a long one stall the input."""

_TRANSIT = 8  # A bound on the cycles that the memories and their flags add to a beat's stay.
_BLOCK_RAM_WORDS = 512  # No shallower memory takes fewer block RAMs.
_TOLERATED_PAUSE = 1 / 64  # Of a row's cycles, where the alternative is twice the memory.


class Marks(View):
    """All that travels beside a row's values. A pass hands it on whole.

    Members:
        end: The beat is the last of its row.
        stored: The side-band, less the bits that its layout implies.
    """

    end: Value
    stored: Value

    @property
    def sideband(self) -> Sideband:
        """The side-band that the beat arrived with."""
        layout = self.shape()
        keep = self.stored[: layout.keep_bits] if layout.keep_bits else Const(1)
        last = () if layout.cuts_rows else self.end
        return layout.sideband(Cat(keep, last, self.stored[layout.keep_bits :]))


class MarksLayout(StructLayout):
    """The shape of `Marks`. No memory holds a lone lane's `keep`, which is always set.

    Parameters:
        sideband: The shape of the side-band.
        cuts_rows: A row also ends at its greatest length. If not, `end` stands for `last` too.
    """

    def __init__(self, sideband: SidebandLayout, *, cuts_rows: bool = True) -> None:
        self.sideband, self.cuts_rows = sideband, cuts_rows
        self.keep_bits = sideband.lanes if sideband.lanes > 1 else 0
        stored = self.keep_bits + cuts_rows + sideband.user_bits + sideband.id_bits
        super().__init__({"end": 1, "stored": stored})

    def without_id(self) -> "MarksLayout":
        """The low bits of these marks."""
        sideband = SidebandLayout(self.sideband.lanes, self.sideband.user_bits)
        return MarksLayout(sideband, cuts_rows=self.cuts_rows)

    def holding(self, sideband: Sideband, *, end: Value) -> Marks:
        # In whole fields: Amaranth copies a `Cat` for each slice of it, such as a lane's `keep`.
        bits, last = sideband.as_value(), self.sideband["last"].offset
        return self(Cat(end, bits[: self.keep_bits], bits[last + (not self.cuts_rows) :]))

    def __call__(self, target: ValueLike) -> Marks:
        return Marks(self, target)


class RowBeat(View):
    """A beat of one row: a value for each lane, and its marks."""

    values: Elements
    marks: Marks


class RowBeatLayout(StructLayout):
    """The shape of a `RowBeat`, from the shapes of one value and of the marks."""

    def __init__(self, value: ShapeLike, marks: MarksLayout) -> None:
        super().__init__({"values": ElementsLayout(value, marks.sideband.lanes), "marks": marks})

    def __call__(self, target: ValueLike) -> RowBeat:
        return RowBeat(self, target)


class SummarisedBeat(View):
    """A beat, and the summary of its whole row: a `Value`, or a `View` if it has fields."""

    beat: RowBeat
    summary: Any


class SummarisedBeatLayout(StructLayout):
    """The shape of a `SummarisedBeat`."""

    def __init__(self, beat: RowBeatLayout, summary: ShapeLike) -> None:
        super().__init__({"beat": beat, "summary": summary})

    def __call__(self, target: ValueLike) -> SummarisedBeat:
        return SummarisedBeat(self, target)


def name_context(p: Pipeline, marks: Marks) -> None:
    """In a shared core, let this pipeline read the tables of the beat with these marks."""
    if marks.shape().sideband.id_bits:
        p[CONTEXT] = marks.sideband.id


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
        ends_row: Where beats have an `id`: the one on offer ends its row.
        last_position: Likewise: the most beats in the row of that one, less one.
    """

    i: StreamPort[Beat]
    o: StreamPort[RowBeat]

    ends_row: Signal
    last_position: Signal

    def __init__(self, value: ShapeLike, marks: MarksLayout, *, beats: int) -> None:
        self._marks, self._beats, sideband = marks, beats, marks.sideband
        beat = BeatLayout(value, sideband.lanes, sideband.user_bits, sideband.id_bits)
        members = {
            "i": In(stream.Signature(beat)),
            "o": Out(stream.Signature(RowBeatLayout(value, marks))),
        }
        if sideband.id_bits:
            members |= {"ends_row": Out(1), "last_position": In(range(beats), init=beats - 1)}
        super().__init__(members)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beat = self.i.payload
        end = Signal()
        last_position: Value | int = self._beats - 1
        if self._marks.sideband.id_bits:
            last_position = self.last_position
            m.d.comb += self.ends_row.eq(end)
        if self._marks.cuts_rows:
            taken = self.i.valid & self.i.ready
            position = position_in_row(m, beats=self._beats, taken=taken, end=end)
            m.d.comb += end.eq(beat.last | (position == last_position))
        else:
            m.d.comb += end.eq(beat.last)

        p = Pipeline(m, self.o.ready)
        marks = self._marks.holding(beat.sideband, end=end)
        lanes = zip(marks.sideband.keep, beat.data, strict=True)
        p.marks, p.values = marks, Cat(Mux(kept, value, 0) for kept, value in lanes)
        p.purpose("marks each row's end, and clears the empty lanes")
        p.stage("framed")
        m.d.comb += [
            self.i.ready.eq(self.o.ready),
            self.o.valid.eq(p.valid(self.i.valid)),
            self.o.payload.values.eq(p.values),
            self.o.payload.marks.eq(p.marks),
        ]
        return m


class Fold(NamedTuple):
    """One figure to gather over a row, such as its sum or its maximum."""

    terms: Sequence[Value]
    """What each lane of this beat contributes."""
    combine: Callable[[Value, Value], Value]
    """An associative operation."""
    first: Const
    """The figure before a row's first beat. Its shape must hold that of any whole row."""


class RowReduction(Datapath):
    """Gives a summary of each row. One beat a cycle, even if every beat is a row.

    A subclass writes `build`, which calls `fold` or `fold_lanes` once.

    Parameters:
        value: The shape of one lane.
        summary: The shape of `result`, which may have fields.
        lanes: Values in a beat.
        context: The operand by which it reads its tables, as `context_operand` gives it.

    Members:
        values, keep: A beat, and a bit for each of its lanes that holds an element.
        taken: There is a beat in this cycle.
        end: The beat is the last of its row.
        result: The row's summary, `latency` enabled cycles after its last beat.
    """

    taken: Signal

    def __init__(
        self,
        *,
        value: ShapeLike,
        summary: ShapeLike,
        lanes: int,
        context: Mapping[str, int] | None = None,
    ) -> None:
        self.value_shape, self.lanes = value, lanes
        operands = {"values": ElementsLayout(value, lanes), "keep": lanes, "taken": 1, "end": 1}
        super().__init__({**operands, **(context or {})}, summary)

    def fold_lanes(self, p: Pipeline, **folds: Fold) -> dict[str, Value]:
        """Each fold of one beat's lanes, from a tree of ⌈log2(lanes)⌉ stages."""
        terms = {name: list(fold.terms) for name, fold in folds.items()}
        pairs = self.lanes
        while pairs > 1:
            pairs = (pairs + 1) // 2  # The last of an odd count has no partner, and only waits.
            for name, fold in folds.items():
                for pair in range(pairs):
                    p[f"{name}{pair}"] = reduce(fold.combine, terms[name][2 * pair : 2 * pair + 2])
            p.purpose("combines the lanes in pairs")
            p.stage(f"lanes{pairs}")
            terms = {name: [p[f"{name}{pair}"] for pair in range(pairs)] for name in folds}
        return {name: term for name, (term,) in terms.items()}

    def fold(self, m: Module, p: Pipeline, **folds: Fold) -> None:
        """Combine the lanes in a tree, and then the beats of a row, in 1 + ⌈log2(lanes)⌉ stages.

        The folds run side by side. Each becomes the pipeline's value of its keyword's name.
        """
        terms = self.fold_lanes(p, **folds)
        arrived = p.enable & p.valid(self.taken)
        for name, fold in folds.items():
            shape = fold.first.shape()
            so_far = Signal(shape, init=fold.first.value, name=f"{name}_so_far")
            p[name] = resized(fold.combine(so_far, terms[name]), shape)
            with m.If(arrived):
                m.d.sync += so_far.eq(p[name])
            # Apart from the enable, so that it joins the registers' own reset and costs no logic.
            with m.If(arrived & p.end):
                m.d.sync += so_far.eq(fold.first)
        p.purpose("combines the beat with the row so far")
        p.stage("row")


class RowBuffer(wiring.Component):
    """Holds each row until `reduction` has seen all of it, then replays it beside the summary.

    One beat a cycle, with many rows inside at once if they are short. A row's `id` waits with its
    summary, so that it does not widen the memory of the beats.

    Parameters:
        reduction: Gives the summary, and the shape of a value.
        marks: The shape of what travels beside the values.
        beats: The most beats in a row.
        stored_bits: Only this many of a value's top bits are replayed. By default, all are.
        bank_words: A deeper memory is a `SpreadQueue`, in banks of this many words.
        lut_ram_bits: Where a row fits a memory of this size, and only the start of the next row
            would double it, registers hold that start. The memory can then be lookup tables.
        block_ram_bits: Likewise, where a row fills a memory of at least this size.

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
        block_ram_bits: int | None = None,
    ) -> None:
        self._bank_words = bank_words
        value = Shape.cast(reduction.value_shape)
        self._reduction, self._stored_bits = reduction, stored_bits or value.width
        lane, self._id_bits = Shape(self._stored_bits, value.signed), marks.sideband.id_bits
        stored = self._stored = RowBeatLayout(lane, marks.without_id())
        replayed = SummarisedBeatLayout(RowBeatLayout(lane, marks), reduction.result_shape)
        # A row stays until its summary is ready, while the next is already arriving.
        overlap = reduction.latency + _TRANSIT - int(beats * _TOLERATED_PAUSE)
        self._depth, self._read_stages = 1 << ceil_log2(beats + max(overlap, 0)), 2
        half = self._depth // 2
        is_small = half * stored.size <= lut_ram_bits
        is_deep = half >= _BLOCK_RAM_WORDS
        is_large = is_deep and block_ram_bits is not None and half * stored.size >= block_ram_bits
        if half >= max(beats, LUT_RAM_WORDS) and (is_small or is_large):
            self._depth, self._read_stages = half, 2 + beats + overlap - half
            self._bank_words = LUT_RAM_WORDS if is_small else bank_words
        self._queue = SpreadQueue if bank_words and self._depth > bank_words else MemoryQueue
        super().__init__(
            {
                "i": In(stream.Signature(RowBeatLayout(value, marks))),
                "o": Out(stream.Signature(replayed)),
            }
        )

    def size(self, holds: str) -> BufferSize:
        return BufferSize(holds, self._depth, self._stored.size)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        arriving, leaving = self.i.payload, self.o.payload
        taken = Signal()
        m.submodules.beats = beats = self._queue(
            self._stored,
            depth=self._depth,
            read_stages=self._read_stages,
            bank_words=self._bank_words,
        )
        summary_bits = Shape.cast(self._reduction.result_shape).width
        m.submodules.summaries = summaries = MemoryQueue(
            summary_bits + self._id_bits, depth=WAITING_ROWS, read_stages=1
        )
        for stored, value in zip(beats.entry.values, arriving.values, strict=True):
            m.d.comb += stored.eq(value[-self._stored_bits :])
        m.d.comb += [
            taken.eq(self.i.valid & self.i.ready),
            beats.entry.marks.eq(arriving.marks.as_value()),
            beats.push.eq(taken),
        ]

        # The reduction keeps moving when the beats' queue is full: that is what will empty it.
        reducing = Signal()
        m.d.sync += reducing.eq(summaries.has_room)
        m.d.sync += self.i.ready.eq(summaries.has_room & beats.has_room)
        p = Pipeline(m, reducing)
        p.purpose("hands the beat to the row's reduction")
        name_context(p, arriving.marks)
        keep, end = arriving.marks.sideband.keep, arriving.marks.end
        p.start("summary", self._reduction, values=arriving.values, keep=keep, taken=taken, end=end)
        p.wait("summary")
        m.d.comb += [
            summaries.entry.eq(Cat(p.summary, p[CONTEXT]) if self._id_bits else p.summary),
            summaries.push.eq(p.valid(taken & end) & reducing),
        ]

        m.d.comb += [
            self.o.valid.eq(beats.o.valid & summaries.o.valid),
            leaving.beat.eq(Cat(beats.o.payload, summaries.o.payload[summary_bits:])),
            leaving.summary.eq(summaries.o.payload[:summary_bits]),
            beats.o.ready.eq(summaries.o.valid & self.o.ready),
            summaries.o.ready.eq(beats.o.valid & self.o.ready & leaving.beat.marks.end),
        ]
        return m
