"""From a bank to the output stream."""

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, SkidBuffer, StreamPort

from .memory import READ_LATENCY, Reader
from .packer import result_place
from .signatures import (
    BankRead,
    Grant,
)


class Unloader(wiring.Component):
    """Sends the granted bank's `length` result bytes as one packet. A beat a cycle.

    An abort ends the packet early with a beat of zeros.

    Parameters:
        limits: The width of a beat, and the number and size of the banks.

    Members:
        grant: The loan of a bank.
        length, in_place: The result's bytes, and how they lie in the bank (see `result_place`).
            Both may follow the grant by a cycle.
        read: From the bank.
        o: The packet, as bytes.
        busy: High until the packet's last beat has been taken, even after an abort.
    """

    grant: Grant
    length: Signal
    in_place: Signal
    read: BankRead
    o: StreamPort[Beat]
    busy: Signal

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        super().__init__(
            {
                "grant": In(Grant.signature_for(limits.banks)),
                "length": In(range(2 * limits.page_bytes + 1)),
                "in_place": In(1),
                "read": Out(BankRead.signature_for(limits)),
                "o": Out(stream.Signature(BeatLayout(8, limits.beat_bytes))),
                "busy": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        size, active = self._limits.beat_bytes, self.grant.active
        m.submodules.reader = reader = Reader(width=8 * size, words=2 * self._limits.page_beats)
        m.submodules.skid = skid = SkidBuffer(self.o.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(self.o))
        self._fetch(m, reader)

        last_keep = Signal(size, reset_less=True)
        last_byte = (self.length - 1)[: exact_log2(size)]
        m.d.sync += last_keep.eq(Cat(1, *(last_byte >= byte for byte in range(1, size))))

        # It runs down, and is -1 at the last beat.
        beats_left = Signal(signed(len(reader.index) + 1), reset_less=True)
        offered = Signal()
        p = Pipeline(m, skid.i.ready)
        p.purpose("marks the last beat, and clears its unused bytes")
        p.last = beats_left[-1] | ~active
        p.keep = Mux(beats_left[-1] & active, last_keep, (1 << size) - 1)
        p.data = Cat(
            Mux(active & p.keep[byte], reader.o.payload.word_select(byte, 8), 0)
            for byte in range(size)
        )
        m.d.comb += reader.o.ready.eq(skid.i.ready)

        with m.FSM() as fsm:
            with m.State("idle"), m.If(active):
                m.next = "measure"
            with m.State("measure"):
                m.d.sync += reader.run.eq(1)
                m.d.sync += beats_left.eq((self.length - (size + 1)) >> exact_log2(size))
                m.next = "send"
            with m.State("send"):
                m.d.comb += offered.eq(reader.o.valid | ~active)
                with m.If(offered & skid.i.ready):
                    m.d.sync += beats_left.eq(beats_left - 1)
                    with m.If(p.last):
                        m.d.sync += reader.run.eq(0)
                        m.next = "drain"
            with m.State("drain"), m.If(self.o.valid & self.o.ready & self.o.payload.last):
                m.next = "done"
            with m.State("done"):
                m.d.comb += self.grant.done.eq(1)
                m.next = "idle"
        m.d.comb += self.busy.eq(~fsm.ongoing("idle"))

        p.stage("output")
        m.d.comb += [
            skid.i.payload.data.eq(p.data),
            skid.i.payload.keep.eq(p.keep),
            skid.i.payload.last.eq(p.last),
            skid.i.valid.eq(p.valid(offered)),
        ]
        return m

    def _fetch(self, m: Module, reader: Reader) -> None:
        p = Pipeline(m)
        p.purpose("finds the word's place in the bank")
        p.half, row = result_place(reader.index, self.in_place)
        m.d.comb += self.read.row.eq(row)
        for stage in range(READ_LATENCY):
            p.stage(f"read{stage}")
        m.d.comb += reader.word.eq(self.read.halves[p.half])
