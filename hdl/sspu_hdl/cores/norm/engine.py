"""A norm as overlapping passes over each row.

    i -> [elements | statistics] -> by_row -> by_place -> o

The bracket is a RowBuffer. A short row, or a null lane, acts as if filled with zero bits.
"""

from abc import ABC, abstractmethod

from amaranth import Module, Shape, Signal
from amaranth.hdl import ShapeLike
from amaranth.lib import wiring

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.tables import PLACES
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.rows import (
    MarksLayout,
    RowBeat,
    RowBuffer,
    RowFramer,
    SummarisedBeat,
    name_context,
)
from sspu_hdl.parts.streams import Beat, Engine, SkidBuffer, StreamPort, lane_names, send_beat
from sspu_hdl.parts.table import Tables

from .places import Places
from .statistics import Statistics

_TABLE_LATENCY = 2  # A block RAM's output is slow, so a register follows it.


class NormEngine(Engine, ABC):
    """LayerNorm or RMSNorm in the row length and lanes of `spec`. A subclass has the arithmetic.

    A row ends after `length` elements or at `last`; the side-band passes through. One beat a cycle.
    A row's first result follows its first element by its beats in each buffer, plus the pipelines.

    Parameters:
        tables: The numbers in which layers differ, such as eps and the weights.
        element, result: The shapes of a lane, in and out.
    """

    block_ram_bits: int | None = None
    """As for `RowBuffer`."""

    def __init__(self, spec: Norm, tables: Tables, element: Shape, result: Shape) -> None:
        self.spec, self.tables, self._element = spec, tables, element
        self.places, self.ends_row = Places(spec, tables[PLACES]), Signal()
        super().__init__(element, result, spec.lanes, spec.input.user_bits, spec.input.id_bits)

    def prepare(
        self, m: Module, rows: StreamPort[RowBeat], marks: MarksLayout
    ) -> StreamPort[RowBeat]:
        """Any pass before the statistics. It leaves each element in the top bits of its lane."""
        return rows

    @abstractmethod
    def statistics(self) -> Statistics: ...

    @abstractmethod
    def by_row(self, statistics: ShapeLike) -> Datapath:
        """What applies the statistics, `row`, to an element, `x`."""

    @abstractmethod
    def by_place(self, element: ShapeLike) -> Datapath:
        """What applies the columns of `places` to that, its `element`, and gives the result."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        beats, marks = self.spec.row_beats, MarksLayout(self.i.payload.sideband.shape())
        m.submodules.framer = framer = RowFramer(self._element, marks, beats=beats)
        if marks.sideband.id_bits:
            m.d.comb += self.ends_row.eq(framer.ends_row)
        self.buffers = ()
        prepared = self.prepare(m, framer.o, marks)
        m.submodules.rows = rows = RowBuffer(
            self.statistics(),
            marks,
            beats=beats,
            stored_bits=self._element.width,
            block_ram_bits=self.block_ram_bits,
        )
        self.buffers = (*self.buffers, rows.size("inputs, for their statistics"))
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, prepared, rows.i)
        self._last_pass(m, rows.o, skid.i)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        return m

    def _last_pass(
        self, m: Module, rows: StreamPort[SummarisedBeat], done: StreamPort[Beat]
    ) -> None:
        beat, row = rows.payload.beat, rows.payload.summary
        normals, results = lane_names("normal", self.lanes), lane_names("result", self.lanes)
        p = Pipeline(m, done.ready)
        p.purpose("hands each element and its row's statistics to a lane")
        p.marks = beat.marks
        name_context(p, beat.marks)
        units = [self.by_row(row.shape()) for _ in normals]
        for normal, unit, element in zip(normals, units, beat.values, strict=True):
            p.start(normal, unit, x=element, row=row)
        if self.places.shapes:
            while p.depth < units[0].latency - _TABLE_LATENCY:
                p.stage(f"stage{p.depth + 1}")
            self.places.read(m, p, rows.valid)
        p.wait(*normals)

        for lane, (result, normal) in enumerate(zip(results, normals, strict=True)):
            place = self.places.operands(p, lane)
            p.start(result, self.by_place(units[0].result_shape), element=p[normal], **place)
        p.wait(*results)
        send_beat(m, p, done, lanes=results, sideband=p.marks.sideband, valid=rows.valid)
        m.d.comb += rows.ready.eq(done.ready)
