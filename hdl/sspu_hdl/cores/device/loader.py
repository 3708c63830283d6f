"""From the input stream into a bank."""

from amaranth import Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_golden.cores.device.codes import Error
from sspu_golden.cores.device.limits import Limits
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .signatures import (
    BankWrite,
    Grant,
)


class Loader(wiring.Component):
    """Writes a packet, or with `pair` two, into the halves of the granted bank. A beat a cycle.

    A faulty packet is still taken to its end, and so is the rest of one whose load was aborted.

    Parameters:
        limits: The width of a beat, and the number and size of the banks.

    Members:
        i: The packets, as bytes.
        grant: The loan of a bank.
        pair: The load takes two packets.
        resync: The packet in progress has no more beats, so the next beat begins a new one.
        write: To the bank.
        lengths: Each packet's bytes, when the grant is done.
    """

    i: StreamPort[Beat]
    grant: Grant
    pair: Signal
    resync: Signal
    write: BankWrite
    lengths: list[Signal]

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        super().__init__(
            {
                "i": In(stream.Signature(BeatLayout(8, limits.beat_bytes))),
                "grant": In(Grant.signature_for(limits.banks)),
                "pair": In(1),
                "resync": In(1),
                "write": Out(BankWrite.signature_for(limits)),
                "lengths": Out(range(limits.page_bytes + 1)).array(2),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        active, last = self.grant.active, self.i.payload.last
        taken = self.i.valid & self.i.ready
        dropping = self._follow_packets(m, taken)
        wanted = taken & ~dropping
        ended = wanted & last

        load = Module()
        with load.FSM() as fsm:
            with load.State("first packet"), load.If(ended):
                with load.If(self.pair):
                    load.next = "second packet"
                with load.Else():
                    load.next = "finished"
            with load.State("second packet"), load.If(ended):
                load.next = "finished"
            with load.State("finished"):
                pass
        second = fsm.ongoing("second packet")
        m.d.comb += self.i.ready.eq(dropping | (active & ~fsm.ongoing("finished")))

        store = self._store(wanted, second, last & (second | ~self.pair))
        m.submodules.load = ResetInserter(~active)(load)
        m.submodules.store = ResetInserter(~active)(store)
        return m

    def _follow_packets(self, m: Module, taken: Value) -> Value:
        """Returns whether the stream is in a packet whose load was aborted."""
        active, last = self.grant.active, self.i.payload.last
        packet_over = (taken & last) | self.resync
        with m.FSM() as fsm:
            with m.State("between packets"), m.If(taken & ~packet_over):
                m.next = "loading"
            with m.State("loading"):
                with m.If(packet_over):
                    m.next = "between packets"
                with m.Elif(~active):
                    m.next = "dropping"
            with m.State("dropping"), m.If(packet_over):
                m.next = "between packets"
        return fsm.ongoing("dropping")

    def _store(self, valid: Value, half: Value, final: Value) -> Module:
        m = Module()
        limits, arriving = self._limits, self.i.payload
        p = Pipeline(m)
        p.purpose("takes in a beat of the page")
        p.data, p.keep, p.last = arriving.data.as_value(), arriving.keep, arriving.last
        p.half, p.final = half, final
        p.stage("measure")
        p.purpose("counts the beat's bytes, and checks that they have no gap")
        p.size = sum(p.keep)
        p.ragged = (p.keep[1:] & ~p.keep[:-1]).any() | ~(p.last | p.keep[-1])
        p.stage("write")

        arrived, size, ragged = p.valid(valid), p.size, p.ragged
        filled, last, final, half = p.keep[0], p.last, p.final, p.half
        length = Signal.like(self.lengths[0])
        error = self.grant.error
        m.d.sync += [self.write.valid.eq(0), self.grant.done.eq(arrived & final)]
        with m.If(arrived & (error == Error.NONE)):
            with m.If(ragged):
                m.d.sync += error.eq(Error.BAD_KEEP)
            with m.Elif(filled & (length == limits.page_bytes)):
                m.d.sync += error.eq(Error.PACKET_TOO_LONG)
            with m.Else():
                m.d.sync += [self.write.valid.eq(filled), length.eq(Mux(last, 0, length + size))]
                for index, stored in enumerate(self.lengths):
                    with m.If(half == index):
                        m.d.sync += stored.eq(length + size)
        p.purpose("finds the beat's row in the bank")
        p.row = length[exact_log2(limits.beat_bytes) :]
        p.stage("output")
        m.d.comb += [
            self.write.half.eq(p.half),
            self.write.row.eq(p.row),
            self.write.data.eq(p.data),
        ]
        return m
