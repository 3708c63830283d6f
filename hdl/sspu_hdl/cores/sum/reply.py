"""From sums and a status to the beats of a reply."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.streams import Beat, BeatLayout, Engine, StreamPort

from .interfaces import ParkingPort, Totals, always_ready
from .reply_queue import ReplyQueue


class ReplyBuilder(wiring.Component):
    """Makes a packet of sums and a status. Only one of its three inputs is valid in a cycle.

    A reply must have left before the next one begins.

    Parameters:
        bits, lanes: The width of a sum, and the sums in a beat.
        depth: The chunks that can be parked.
        in_flight: The most inputs that may arrive after `room` falls.

    Members:
        row_sum: Single sums, which it gathers into beats.
        column_sums: Whole beats of sums, which it passes on.
        status: The value that ends the packet.
        o: The replies.
        room: More sums may be started on their way.
        parking: Lends the queue's memory.
    """

    row_sum: StreamPort[Signal]
    column_sums: StreamPort[Totals]
    status: StreamPort[Signal]
    o: StreamPort[Beat]
    room: Signal
    parking: ParkingPort

    def __init__(self, *, bits: int, lanes: int, depth: int, in_flight: int) -> None:
        self._bits, self._lanes, self._depth, self._in_flight = bits, lanes, depth, in_flight
        super().__init__(
            {
                "row_sum": In(always_ready(bits)),
                "column_sums": In(always_ready(Totals.layout(bits, lanes))),
                "status": In(always_ready(bits)),
                "o": Out(stream.Signature(BeatLayout(bits, lanes))),
                "room": Out(1),
                "parking": In(ParkingPort.signature_for(bits, lanes, depth)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        columns, row_sum, status = self.column_sums, self.row_sum, self.status
        # Beside the `in_flight`, there are the beat being written and the status.
        m.submodules.queue = queue = ReplyQueue(
            bits=self._bits, lanes=self._lanes, depth=self._depth, in_flight=self._in_flight + 2
        )
        wiring.connect(m, wiring.flipped(self.parking), queue.parking)
        wiring.connect(m, queue.o, wiring.flipped(self.o))
        m.d.comb += self.room.eq(queue.room)

        # An input that is not valid is cleared, so that an OR chooses among them.
        totals = Signal(len(queue.data.as_value()), reset_less=True)
        single = Signal(self._bits, reset_less=True)
        m.d.sync += [
            totals.eq(Mux(columns.valid, columns.payload.data, 0)),
            single.eq(
                Mux(row_sum.valid, row_sum.payload, 0) | Mux(status.valid, status.payload, 0)
            ),
        ]
        m.d.comb += queue.data.eq(totals | single.replicate(self._lanes))

        # A single value is written to every free lane, and the lowest keeps it.
        filled = Signal(self._lanes)
        staying = Mux(filled[-1], 0, filled)
        keep = Mux(columns.valid, columns.payload.keep, Cat(1, staying))[: self._lanes]
        m.d.sync += [queue.write.eq(0), queue.complete.eq(0), queue.last.eq(status.valid)]
        with m.If(columns.valid | row_sum.valid | status.valid):
            m.d.sync += [queue.write.eq(~staying), queue.complete.eq(keep[-1] | status.valid)]
            m.d.sync += [queue.keep.eq(keep), filled.eq(Mux(status.valid, 0, keep))]
        return m


class WordPacker(Engine):
    """Turns a reply of 64-bit lanes into 32-bit words.

    A narrow sum is zero-extended to a word and a 64-bit one takes two. The status takes one.

    Parameters:
        lanes: Lanes in a beat, on both sides.
        log2_bytes: The size of a sum, steady throughout a reply.
    """

    def __init__(self, *, lanes: int, log2_bytes: Value) -> None:
        self._log2_bytes = log2_bytes
        super().__init__(64, 32, lanes)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        lanes, log2_bytes, wide, out = self.lanes, self._log2_bytes, self.i.payload, self.o.payload
        is_double = log2_bytes == 3
        mask = Cat(Const(-1, 8), (log2_bytes >= 1).replicate(8), (log2_bytes >= 2).replicate(16))
        singles = Cat(lane[:32] & mask for lane in wide.data)
        # Every element has a high word but the last, which is the status.
        followed = Cat(wide.keep[1:], ~wide.last)
        halves_kept = Cat(Cat(low, high) for low, high in zip(wide.keep, followed, strict=True))

        second_half = Signal()
        has_more = is_double & ~second_half & halves_kept[lanes]
        with m.If(self.o.ready | ~self.o.valid):
            doubles = wide.data.as_value().word_select(second_half, 32 * lanes)
            m.d.sync += [
                self.o.valid.eq(self.i.valid),
                out.data.eq(Mux(is_double, doubles, singles)),
                out.keep.eq(Mux(is_double, halves_kept.word_select(second_half, lanes), wide.keep)),
                out.last.eq(wide.last & ~has_more),
                second_half.eq(self.i.valid & has_more),
            ]
            m.d.comb += self.i.ready.eq(~has_more)
        return m
