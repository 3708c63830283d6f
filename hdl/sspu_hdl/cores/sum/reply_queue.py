"""The reply's queue, in a block RAM that the column sums have finished with by then."""

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from sspu_hdl.parts.memory import scratch_memory
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.queue import STEADY_LEVEL
from sspu_hdl.parts.streams import Beat, BeatLayout, Elements, ElementsLayout, StreamPort

from .interfaces import ParkingPort


class ReplyQueue(wiring.Component):
    """A FIFO for the beats of one reply, which are written a lane at a time or whole.

    Parameters:
        bits, lanes: The width of a sum, and the sums in a beat.
        depth: The chunks that can be parked.
        in_flight: The most beats that may be completed after `room` falls.

    Members:
        data, write: Sums, and a bit for each lane that takes one. The top lane always does.
        complete: That write completes its beat.
        last, keep: That beat ends the reply, with these lanes. `keep` is steady until it has left.
        o: The beats.
        room: More beats may be started on their way.
        parking: Has the memory from the end of one reply until the first write of the next.
    """

    data: Elements
    write: Signal
    complete: Signal
    last: Signal
    keep: Signal
    o: StreamPort[Beat]
    room: Signal
    parking: ParkingPort

    def __init__(self, *, bits: int, lanes: int, depth: int, in_flight: int) -> None:
        self._depth, self._reserve = depth, in_flight + 1  # `room` is a cycle late.
        super().__init__(
            {
                "data": In(ElementsLayout(bits, lanes)),
                "write": In(lanes),
                "complete": In(1),
                "last": In(1),
                "keep": In(lanes),
                "o": Out(stream.Signature(BeatLayout(bits, lanes))),
                "room": Out(1),
                "parking": In(ParkingPort.signature_for(bits, lanes, depth)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        parking, lanes = self.parking, len(self.write)
        beats = 1 << ceil_log2(self._reserve + STEADY_LEVEL)
        m.submodules.memory = memory = scratch_memory(self.data.shape(), max(self._depth, beats))
        write_at = Signal(range(beats))
        read_at = Signal(range(beats))
        # One less than the beats in memory, so that its sign is the empty flag.
        spare = Signal(signed(len(write_at) + 1), init=-1)
        empty = spare[-1]
        has_last = Signal()

        writing, writer = self.write[-1], memory.write_port(granularity=1)
        m.d.comb += [
            writer.en.eq(self.write | parking.store.replicate(lanes)),
            writer.addr.eq(Mux(writing, write_at, parking.address)),
            writer.data.eq(Mux(writing, self.data, parking.chunk)),
        ]

        moving = Signal()
        m.d.comb += moving.eq(~self.o.valid | self.o.ready)
        read = moving & ~empty
        p = Pipeline(m, moving)
        p.lookup("sums", memory, Mux(empty, parking.address, read_at))
        p.purpose("finds whether this is the reply's last beat")
        p.last = has_last & (spare == 0)
        with m.If(self.complete):
            m.d.sync += [write_at.eq(write_at + 1), has_last.eq(self.last)]
        with m.If(read):
            m.d.sync += read_at.eq(read_at + 1)
        with m.If(self.complete != read):
            m.d.sync += spare.eq(spare + Mux(self.complete, 1, -1))
        m.d.sync += self.room.eq(spare < beats - self._reserve - 1)

        p.stage("read")
        m.d.comb += parking.stored.eq(p.sums)
        p.purpose("marks the lanes in use")
        p.keep = Mux(p.last, self.keep, (1 << lanes) - 1)

        p.stage("output")
        beat = self.o.payload
        m.d.comb += [beat.data.eq(p.sums), beat.keep.eq(p.keep), beat.last.eq(p.last)]
        m.d.comb += self.o.valid.eq(p.valid(~empty))
        return m
