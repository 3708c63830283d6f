"""The state machine that takes a request from its header to its reply's status."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.sum.packets import SumStatus
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .arithmetic import Arithmetic
from .interfaces import TileHeader, always_ready


class Control(wiring.Component):
    """Takes a request's header, checks it, passes its tile on, and gives its status.

    Parameters:
        arithmetic: The engine's types.
        lanes, depth: Elements in a beat, and column accumulators in each lane.

    Members:
        i: The requests.
        tile: The beats after the header. Once the packet has ended it offers empty beats, so a
            short one cannot hang the engine. Every lane after a null one is null too.
        header: Steady from before `running` rises until the request is `answered`.
        status: One `SumStatus` for each request, when nothing is `busy` any more.
        running: The tile is being read.
        finished, starved: From the unpacker. After either, the rest of the packet is dropped.
        busy: Some sum is still on its way to the reply.
        answered: The reply has left, so the next request may begin.
    """

    i: StreamPort[Beat]
    tile: StreamPort[Beat]
    header: TileHeader
    status: StreamPort[Signal]
    running: Signal
    finished: Signal
    starved: Signal
    busy: Signal
    answered: Signal

    def __init__(self, arithmetic: Arithmetic, *, lanes: int, depth: int) -> None:
        self._arithmetic, self._accumulators = arithmetic, lanes * depth
        beats = stream.Signature(BeatLayout(arithmetic.lane_bits, lanes))
        super().__init__(
            {
                "i": In(beats),
                "tile": Out(beats),
                "header": Out(TileHeader.layout()),
                "status": Out(always_ready(arithmetic.total_bits)),
                "running": Out(1),
                **{name: In(1) for name in ("finished", "starved", "busy", "answered")},
            }
        )

    def _faults(self) -> Value:
        header = self.header
        types_offered = Cat(
            (header.dtype == types.codes[0]) & (header.accumulate == types.codes[1])
            for types in self._arithmetic.offered
        )
        return Cat(
            ~types_offered.any(),
            (header.dim > 1) | (header.seeded > 1),
            header.rows == 0,
            header.columns == 0,
            header.dim[0] & (header.columns > self._accumulators),
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        arriving = self.i.payload
        self._arithmetic.decode(m, self.header)
        faults = Signal.like(self._faults(), reset_less=True)
        m.d.sync += faults.eq(self._faults())

        # `takes_all` is high in the header, and while beats are dropped. It and `in_header` follow
        # the state, but are registers of their own, as each enables a whole beat.
        takes_all = Signal(init=1)
        in_header = Signal(init=1)
        ended = Signal()
        cut = Signal()  # The packet has ended, or has had a null lane.
        unbroken = Cat(arriving.keep[: lane + 1].all() for lane in range(len(arriving.keep)))
        m.d.comb += [
            self.i.ready.eq(~ended & (takes_all | self.tile.ready)),
            self.tile.valid.eq(self.i.valid | ended),
            self.tile.payload.data.eq(arriving.data),
            self.tile.payload.keep.eq(Mux(cut, 0, unbroken)),
        ]
        with m.If(self.i.valid & self.i.ready & arriving.last):
            m.d.sync += ended.eq(1)
        with m.If(self.i.valid & self.i.ready & (arriving.last | ~unbroken[-1])):
            m.d.sync += cut.eq(1)

        beat_bits = len(arriving.data.as_value())
        header_bits = Signal(max(TileHeader.layout().size, beat_bits), reset_less=True)
        header_beat = Signal(range(len(header_bits) // beat_bits))
        m.d.comb += self.header.eq(header_bits)
        with m.If(in_header & self.i.valid):
            m.d.sync += header_bits.eq(Cat(header_bits[beat_bits:], arriving.data))

        status = Signal(range(len(SumStatus)))
        m.d.comb += self.status.payload.eq(status)
        m.d.sync += self.status.valid.eq(0)

        def conclude(verdict: SumStatus | Value) -> None:
            m.d.sync += [status.eq(verdict), takes_all.eq(1), self.running.eq(0)]
            m.next = "drop the rest"

        with m.FSM():
            with m.State("header"), m.If(self.i.valid):
                m.d.sync += header_beat.eq(header_beat + 1)
                with m.If(header_beat.all() | arriving.last):
                    m.d.sync += [header_beat.eq(0), takes_all.eq(0), in_header.eq(0)]
                    m.next = "decode"
            with m.State("decode"):
                m.next = "check"
            with m.State("check"):
                with m.If(cut | faults.any()):
                    conclude(Mux(cut, SumStatus.TOO_SHORT, SumStatus.BAD_HEADER))
                with m.Else():
                    m.d.sync += self.running.eq(1)
                    m.next = "tile"
            with m.State("tile"):
                with m.If(self.starved):
                    conclude(SumStatus.TOO_SHORT)
                with m.Elif(self.finished):
                    conclude(Mux(ended, SumStatus.OK, SumStatus.TOO_LONG))
            with m.State("drop the rest"), m.If(ended):
                m.next = "settle"
            with m.State("settle"), m.If(~self.busy):
                m.d.sync += self.status.valid.eq(1)
                m.next = "answer"
            with m.State("answer"), m.If(self.answered):
                m.d.sync += [ended.eq(0), cut.eq(0), in_header.eq(1)]
                m.next = "header"
        return m
