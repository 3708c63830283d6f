"""The walk over a tile. It follows from the header alone, so it runs ahead of the data."""

from typing import Self, cast

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.records import RecordLayout
from sspu_hdl.parts.streams import SkidBuffer, StreamPort

from .arithmetic import Arithmetic
from .interfaces import Position, TileHeader


class UnpackStep(data.View):
    """One cycle of the unpacker's work: up to a beat's worth of units, for one part of a chunk.

    Members:
        needs_beat: It reaches into a new beat.
        skip: Its first unit follows this many others, from unit 1 of the held beat on.
        end_lane: The lane that holds its last unit.
        part: Which part of the chunk it fills.
        completes: That is the chunk's last part.
        seed: Its row is the seed.
        empty: Its row lies past the tile.
        done: It is the last step.
        position: Where the chunk lies in the tile.
    """

    needs_beat: Value
    skip: Value
    end_lane: Value
    part: Value
    completes: Value
    seed: Value
    empty: Value
    done: Value
    position: Position

    @classmethod
    def layout(cls, arithmetic: Arithmetic, lanes: int) -> RecordLayout[Self]:
        return RecordLayout(
            cls,
            needs_beat=1,
            skip=range(lanes * arithmetic.lane_units),
            end_lane=range(lanes),
            part=range(arithmetic.parts),
            completes=1,
            seed=1,
            empty=1,
            done=1,
            position=Position.layout(lanes),
        )


class Schedule(wiring.Component):
    """The steps for one tile, one a cycle, once after reset.

    With dim 1, one or two empty rows follow the tile, the last of them odd; and idle steps
    stretch each even row to `pair_latency`, so that its sums are ready for the next row.

    Parameters:
        arithmetic: The engine's types.
        lanes: Elements in a chunk.
        pair_latency: Cycles from a chunk of an even row until its column sums can be read.

    Members:
        header: Describes the tile. It must be steady from a cycle before reset ends.
        o: The steps.
    """

    header: TileHeader
    o: StreamPort[UnpackStep]

    def __init__(self, arithmetic: Arithmetic, *, lanes: int, pair_latency: int) -> None:
        self._arithmetic, self._lanes, self._pair_latency = arithmetic, lanes, pair_latency
        self._step = UnpackStep.layout(arithmetic, lanes)
        super().__init__(
            {"header": In(TileHeader.layout()), "o": Out(stream.Signature(self._step))}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.skid = skid = SkidBuffer(self._step)
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        p = Pipeline(m, skid.i.ready)
        walking = self._walk(m, p)
        p.stage("measure")
        self._measure(p)
        p.stage("locate")
        self._locate(m, p, p.valid(walking))
        p.stage("output")
        m.d.comb += skid.i.valid.eq(p.valid(walking))
        m.d.comb += [skid.i.payload[name].eq(p[name]) for name, _ in self._step]
        return m

    def _walk(self, m: Module, p: Pipeline) -> Value:
        """Go through the kinds of row. Returns whether this cycle has a step."""
        header = self.header
        by_columns = header.dim[0]
        starting = Signal(init=1)
        walking = Signal()
        seed = Signal(reset_less=True)
        empty = Signal()
        p.seed, p.empty = seed, empty
        at = self._count(m, p, starting)
        row_ends = p.completes & at.last

        rows_left = Signal(signed(17), reset_less=True)  # It runs down, and is -1 in the last.
        is_final = Mux(by_columns, at.flush, rows_left[-1])
        p.done = row_ends & is_final
        m.d.sync += starting.eq(0)
        with m.If(starting):
            m.d.sync += [walking.eq(1), seed.eq(header.seeded[0]), rows_left.eq(header.rows - 2)]
        with m.Elif(p.enable & row_ends):
            m.d.sync += [walking.eq(walking & ~is_final), seed.eq(0), rows_left.eq(rows_left - 1)]
            m.d.sync += empty.eq(rows_left[-1])
        return walking

    def _count(self, m: Module, p: Pipeline, starting: Value) -> Position:
        """Count the parts of each chunk and the chunks of each row, which run down to -1."""
        header, arithmetic, lanes = self.header, self._arithmetic, self._lanes
        by_columns = header.dim[0]
        chunks_less_two = Signal(signed(17 - exact_log2(lanes)), reset_less=True)
        tail_lane = Signal(range(lanes), reset_less=True)
        m.d.sync += chunks_less_two.eq((header.columns - (lanes + 1)) >> exact_log2(lanes))
        m.d.sync += tail_lane.eq(header.columns - 1)

        first = Signal(init=1)
        odd = Signal()
        first_two_rows = Signal(init=1)
        part = Signal(range(arithmetic.parts))
        last_part = Signal(range(arithmetic.parts))
        chunks_left = Signal.like(chunks_less_two, reset_less=True)
        pair_wait = Signal(self._pair_latency - 1)  # A bit for each cycle that is left.

        def last_part_of(log2_units: Value) -> Value:
            return ((1 << log2_units) - 1) >> exact_log2(arithmetic.lane_units)

        idle = odd & first & pair_wait[0]
        last = chunks_left[-1]
        p.purpose("finds whether the step completes a chunk")
        p.completes = ~idle & (part == last_part)

        with m.If(starting):
            units = Mux(
                header.seeded[0], arithmetic.log2_total_units, arithmetic.log2_element_units
            )
            m.d.sync += [chunks_left.eq(chunks_less_two), last_part.eq(last_part_of(units))]
        with m.Elif(p.enable):
            with m.If(~idle):
                m.d.sync += part.eq(Mux(p.completes, 0, part + 1))
            with m.If(p.completes & first & ~odd):
                m.d.sync += pair_wait.eq(by_columns.replicate(len(pair_wait)))
            with m.Elif(p.completes | idle):
                m.d.sync += pair_wait.eq(pair_wait >> 1)
            with m.If(p.completes):
                m.d.sync += [
                    first.eq(last),
                    chunks_left.eq(Mux(last, chunks_less_two, chunks_left - 1)),
                ]
            with m.If(p.completes & last):
                m.d.sync += [odd.eq(~odd), first_two_rows.eq(first_two_rows & ~odd)]
                m.d.sync += last_part.eq(last_part_of(arithmetic.log2_element_units))

        at = cast(Position, Signal(self.o.payload.position.shape(), name="at"))
        top_lane = Mux(last, tail_lane, lanes - 1)
        m.d.comb += [
            at.first.eq(first),
            at.last.eq(last),
            at.further.eq(Cat(top_lane > lane for lane in range(lanes - 1))),
            at.odd.eq(odd),
            at.first_two_rows.eq(first_two_rows),
            at.flush.eq(p.empty & odd),
        ]
        p.position, p.part = at, part
        p.count = Mux(idle | p.empty, 0, top_lane + Const(1))
        return at

    def _measure(self, p: Pipeline) -> None:
        """Share a chunk's units among its parts: a whole beat to each, while they last."""
        arithmetic = self._arithmetic
        beat_units = self._lanes * arithmetic.lane_units
        units = p.count << Mux(p.seed, arithmetic.log2_total_units, arithmetic.log2_element_units)
        whole, rest = units[exact_log2(beat_units) :], units[: exact_log2(beat_units)]
        p.purpose("counts the units that the step takes")
        p.take = Mux(p.part < whole, beat_units, Mux(p.part == whole, rest, 0))

    def _locate(self, m: Module, p: Pipeline, valid: Value) -> None:
        """Find where a step's units lie, from how many of the last beat are still unread."""
        lane_units = self._arithmetic.lane_units
        unread = Signal(range(self._lanes * lane_units))
        remaining = unread - p.take
        with m.If(p.enable & valid):
            m.d.sync += unread.eq(remaining)
        p.purpose("finds where the step's units lie")
        p.needs_beat = remaining[-1]
        p.skip = ~unread
        p.end_lane = ~remaining[exact_log2(lane_units) : len(unread)]
