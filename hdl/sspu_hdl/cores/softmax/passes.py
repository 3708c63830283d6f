"""Softmax as three overlapping passes over each row.

    i -> rank -> [ranks | maximum] -> exponential -> [terms | sum, reciprocal] -> scale -> o

Each bracket is a RowBuffer. A code's rank is its distance from the lowest code, so a
masked element has rank 0 and never disturbs the maximum. A float's rank is its place in order.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Signal, Value, unsigned
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import wiring

from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import shift_right
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.rows import (
    Fold,
    MarksLayout,
    RowBeat,
    RowBuffer,
    RowFramer,
    RowReduction,
    SummarisedBeat,
    name_context,
)
from sspu_hdl.parts.streams import Beat, Engine, SkidBuffer, StreamPort, lane_names, send_beat
from sspu_hdl.parts.table import Table


class SoftmaxArithmetic(ABC):
    """The hardware of one kind of plan: what the second and the third pass compute."""

    ranks_in_lut_ram = False
    """Whether a small first buffer is worth making of lookup tables."""
    block_ram_bits: int | None = None
    """As for `RowBuffer`, but in each lane. It is for the terms."""

    def subtract(self, p: Pipeline, largest: Value, ranks: dict[str, Value]) -> None:
        """Make each rank's distance from its row's largest, under the rank's name."""
        for name, rank in ranks.items():
            p[name] = (largest - rank)[: len(rank)]
        p.stage("subtracted")

    @abstractmethod
    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        """For each of these distances, what turns `distance` and `absent` to a term."""

    @abstractmethod
    def summation(self, lanes: int) -> tuple[RowReduction, int]:
        """What sums a row's terms, and how many of a term's top bits the last pass needs."""

    @abstractmethod
    def divide(self, p: Pipeline, terms: dict[str, Value], summary: Value) -> None:
        """Make each term's output lane, under the term's name."""


def scale_by_setting(
    m: Module, p: Pipeline, product: str, a: str, settings: Table, column: str, target: Target
) -> None:
    """Name the value `a` times a setting `product`, and wait for it."""
    if (constant := settings.constant(column)) is not None:
        p.start(product, ConstantMultiplier(p[a].shape(), constant, target), a=p[a])
    else:
        settings.read(m, p)
        unit = Multiplier(a=p[a].shape(), b=settings.shape_of(column), target=target)
        p.start(product, unit, a=p[a], b=p[column])
    p.wait(product)


def normalise(m: Module, p: Pipeline, *, point: int, kept: int) -> None:
    """Write `p.total`, which has `point` fraction bits, as 2**`p.octave` * (1 + `p.fraction`)."""
    octaves = len(p.total) - point
    octave = Signal(range(max(octaves, 2)))
    for index in range(1, octaves):
        with m.If(p.total[point + index]):
            m.d.comb += octave.eq(index)
    p.purpose("finds the total's octave")
    p.octave, p.fraction = octave, p.total[point - kept : -1]
    p.stage("normalise")
    shift_right(p, ["fraction"], "octave", coarse_first=True)
    p.purpose("keeps the leading bits of the total's fraction")
    p.fraction = p.fraction[:kept]


class RowMaximum(RowReduction):
    """The largest of a row's unsigned values. Latency 1 + log2(lanes)."""

    def __init__(self, *, bits: int, lanes: int) -> None:
        self._bits = bits
        super().__init__(value=unsigned(bits), summary=unsigned(bits), lanes=lanes)

    def build(self, m: Module, p: Pipeline) -> Value:
        beat = Fold(p.values, lambda a, b: Mux(a < b, b, a), Const(0, self._bits))
        (value,) = self.fold_lanes(p, largest=beat).values()
        # A register that loads or holds needs no multiplexer.
        largest = Signal(self._bits, reset_less=True)
        is_first = Signal(init=1)
        with m.If(p.enable & p.valid(self.taken)):
            m.d.sync += is_first.eq(p.end)
            with m.If(is_first | (largest < value)):
                m.d.sync += largest.eq(value)
        p.stage("row")
        return largest


class Passes(Engine, ABC):
    """The passes and their buffers. A subclass says how an input code becomes a rank.

    Parameters:
        arithmetic: The plan's hardware.
        i_lane, o_lane: The shapes of an element and of a result.
        length: The most elements in a row.
        lanes: Elements in a beat.
        user_bits, id_bits: The widths of `user` and `id` in the side-band.
        ports: Any further members.
    """

    masking: ValueLike
    """Whether rank 0 stands for minus infinity."""
    cuts_rows = True
    """As for `MarksLayout`."""
    bank_words: int | None = None
    """As for `RowBuffer`."""
    lut_ram_bits = (0, 0)
    """As for `RowBuffer`: for the ranks, and for the terms."""

    def __init__(
        self,
        arithmetic: SoftmaxArithmetic,
        i_lane: ShapeLike,
        o_lane: ShapeLike,
        *,
        length: int,
        lanes: int,
        user_bits: int = 0,
        id_bits: int = 0,
        **ports: wiring.Member,
    ) -> None:
        self._arithmetic, self._beats = arithmetic, length // lanes
        self.ends_row = Signal()
        super().__init__(i_lane, o_lane, lanes, user_bits, id_bits, **ports)

    @abstractmethod
    def rank(self, code: Value) -> Value:
        """An unsigned number in the inputs' order: a code less the lowest one."""

    def read_row_settings(self, m: Module, framer: RowFramer) -> None:
        """Read what the context of the beat on offer decides of its rank and of its row's end."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits = len(self.i.payload.data[0])
        marks = MarksLayout(self.i.payload.sideband.shape(), cuts_rows=self.cuts_rows)
        m.submodules.framer = framer = RowFramer(unsigned(bits), marks, beats=self._beats)
        m.submodules.ranks = ranks = RowBuffer(
            RowMaximum(bits=bits, lanes=self.lanes),
            marks,
            beats=self._beats,
            bank_words=self.bank_words,
            lut_ram_bits=self.lut_ram_bits[0],
        )
        summation, stored_bits = self._arithmetic.summation(self.lanes)
        lane_bits = self._arithmetic.block_ram_bits
        m.submodules.terms = terms = RowBuffer(
            summation,
            marks,
            beats=self._beats,
            stored_bits=stored_bits,
            bank_words=self.bank_words,
            lut_ram_bits=self.lut_ram_bits[1],
            block_ram_bits=lane_bits and lane_bits * self.lanes,
        )
        self.buffers = ranks.size("inputs"), terms.size("exponentials")
        self.read_row_settings(m, framer)
        self._rank(m, framer.i)
        wiring.connect(m, framer.o, ranks.i)
        self._exponentiate(m, self.replay(m, "ranks", ranks), terms.i)
        self._scale(m, self.replay(m, "terms", terms))
        return m

    def replay(self, m: Module, name: str, buffer: RowBuffer) -> StreamPort[SummarisedBeat]:
        """A buffer's output as the next pass sees it."""
        return buffer.o

    def _rank(self, m: Module, ranks: StreamPort[Beat]) -> None:
        m.d.comb += [
            ranks.payload.data.eq(Cat(self.rank(code) for code in self.i.payload.data)),
            ranks.payload.sideband.eq(self.i.payload.sideband),
            ranks.valid.eq(self.i.valid),
            self.i.ready.eq(ranks.ready),
        ]

    def _exponentiate(
        self, m: Module, ranks: StreamPort[SummarisedBeat], terms: StreamPort[RowBeat]
    ) -> None:
        beat, largest = ranks.payload.beat, ranks.payload.summary
        distances, absences, results = (
            lane_names(name, self.lanes) for name in ("distance", "absent", "term")
        )
        p = Pipeline(m, terms.ready)
        p.purpose("marks the elements that are absent or masked")
        p.marks = beat.marks
        name_context(p, beat.marks)
        kept = beat.marks.sideband.keep
        for absent, rank, keep in zip(absences, beat.values, kept, strict=True):
            p[absent] = ~keep | ((rank == 0) & self.masking)
        self._arithmetic.subtract(p, largest, dict(zip(distances, beat.values, strict=True)))
        units = self._arithmetic.exponentials(p, distances)
        for result, unit, distance, absent in zip(results, units, distances, absences, strict=True):
            p.start(result, unit, distance=p[distance], absent=p[absent])
        p.wait(*results)
        m.d.comb += [
            ranks.ready.eq(terms.ready),
            terms.valid.eq(p.valid(ranks.valid)),
            terms.payload.values.eq(Cat(p[result] for result in results)),
            terms.payload.marks.eq(p.marks),
        ]

    def _scale(self, m: Module, terms: StreamPort[SummarisedBeat]) -> None:
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        beat, scale = terms.payload.beat, terms.payload.summary
        results = lane_names("result", self.lanes)
        p = Pipeline(m, skid.i.ready)
        p.purpose("hands each term and its row's scale to a lane")
        p.sideband = beat.marks.sideband
        name_context(p, beat.marks)
        self._arithmetic.divide(p, dict(zip(results, beat.values, strict=True)), scale)
        send_beat(m, p, skid.i, lanes=results, sideband=p.sideband, valid=terms.valid)
        m.d.comb += terms.ready.eq(skid.i.ready)
