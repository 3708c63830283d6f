"""The sum engine: its parts, and the adders that they share."""

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import wiring

from sspu_golden.cores.sum.packets import DEPTH
from sspu_golden.cores.sum.spec import SumPlan
from sspu_golden.cores.sum.types import SumTypes
from sspu_golden.spec.options import lane_count
from sspu_hdl.parts.streams import Beat, Engine, StreamPort

from .arithmetic import AnyType, Arithmetic, OneType
from .columns import ColumnSums
from .control import Control
from .reply import ReplyBuilder, WordPacker
from .rows import RowSums
from .schedule import Schedule
from .unpacker import Unpacker


class _SumEngine(Engine):
    """Requests in, replies out:

    i -> control -> unpacker -+-> row sums ----+-> reply -> o
            |          ^      |     adders     |
            +-> schedule      +-> column sums -+
    """

    _one_request = False

    def __init__(self, arithmetic: Arithmetic, reply_lane: int, lanes: int, depth: int) -> None:
        self._arithmetic, self._depth = arithmetic, depth
        super().__init__(arithmetic.lane_bits, reply_lane, lane_count(lanes))

    def _send(self, m: Module, reply: StreamPort[Beat]) -> None:
        wiring.connect(m, reply, wiring.flipped(self.o))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        arithmetic, lanes = self._arithmetic, self.lanes
        size = {"lanes": lanes, "depth": self._depth}
        adders = [arithmetic.adder() for _ in range(lanes)]
        adder_latency = 1 + adders[0].latency
        in_flight = 1 + Unpacker.latency(arithmetic, lanes)

        m.submodules.control = control = Control(arithmetic, **size)
        m.submodules.unpacker = unpacker = Unpacker(arithmetic, lanes=lanes)
        m.submodules.rows = rows = RowSums(
            arithmetic, lanes=lanes, adder_latency=adder_latency, in_flight=in_flight
        )
        m.submodules.columns = columns = ColumnSums(arithmetic, **size, adder_latency=adder_latency)
        m.submodules.reply = reply = ReplyBuilder(
            bits=arithmetic.total_bits,
            **size,
            in_flight=max(rows.overrun, in_flight + columns.latency),
        )
        schedule = Schedule(arithmetic, lanes=lanes, pair_latency=columns.latency + 1)
        m.submodules.schedule = ResetInserter(~control.running)(schedule)

        by_columns = control.header.dim[0]
        wiring.connect(m, wiring.flipped(self.i), control.i)
        wiring.connect(m, control.tile, unpacker.i)
        wiring.connect(m, schedule.o, unpacker.steps)
        wiring.connect(m, rows.o, reply.row_sum)
        wiring.connect(m, columns.o, reply.column_sums)
        wiring.connect(m, columns.parking, reply.parking)
        wiring.connect(m, control.status, reply.status)
        self._send(m, reply.o)
        m.d.sync += unpacker.room.eq(Mux(by_columns, reply.room, rows.room))
        if not self._one_request:
            m.d.sync += control.answered.eq(self.o.valid & self.o.ready & self.o.payload.last)
        m.d.comb += [
            schedule.header.eq(control.header),
            unpacker.clear.eq(control.answered),
            rows.i.payload.eq(unpacker.o.payload),
            rows.i.valid.eq(unpacker.o.valid & ~by_columns),
            rows.may_finish.eq(reply.room),
            columns.i.payload.eq(unpacker.o.payload),
            columns.i.valid.eq(unpacker.o.valid & by_columns),
            columns.clear.eq(control.answered),
            control.finished.eq(unpacker.finished),
            control.starved.eq(unpacker.starved),
            control.busy.eq(unpacker.busy | rows.busy | columns.busy),
        ]

        for lane, adder in enumerate(adders):
            m.submodules[f"adder{lane}"] = adder
            users = columns.adders[lane], rows.adders[lane]
            for port in ("a", "b"):
                operand = Signal(arithmetic.total_bits, name=f"{port}{lane}", reset_less=True)
                m.d.sync += operand.eq(Mux(by_columns, *(getattr(user, port) for user in users)))
                m.d.comb += getattr(adder, port).eq(operand)
            m.d.comb += [user.result.eq(adder.result) for user in users]
        return m


class TileSum(_SumEngine):
    """Row or column sums of tiles.

    It takes about a beat a cycle. docs/reference/sum.md says what narrow and ragged rows cost.

    Parameters:
        dtype: The elements' type.
        accumulate: A wider type to add in, and to return.
        lanes: Elements in a beat.
        depth: Column accumulators in each lane, a power of two.

    Members:
        i: Requests. Each is a packet of a header and a tile, an element a lane.
        o: A reply for each: the sums and a status.
    """

    def __init__(
        self,
        *,
        dtype: str = "fp32",
        accumulate: str | None = None,
        lanes: int = 1,
        depth: int = DEPTH,
    ) -> None:
        arithmetic = OneType(SumTypes.named(dtype, accumulate))
        super().__init__(arithmetic, arithmetic.total_bits, lanes, SumPlan(depth=depth).depth)


class AnyTypeSum(_SumEngine):
    """Like `TileSum`, for whichever types each header names, on streams of 32-bit words.

    Elements arrive densely packed. Each lane adds one a cycle, or half of one if it has 64 bits.
    It answers one request after each reset, so it needs no logic to return to idle.
    """

    _one_request = True

    def __init__(self, *, lanes: int = 1) -> None:
        super().__init__(AnyType(), 32, lanes, DEPTH)

    def _send(self, m: Module, reply: StreamPort[Beat]) -> None:
        m.submodules.words = words = WordPacker(
            lanes=self.lanes, log2_bytes=self._arithmetic.log2_total_units
        )
        wiring.connect(m, reply, words.i)
        super()._send(m, words.o)
