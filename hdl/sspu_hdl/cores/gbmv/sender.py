"""Sends the reply: the results as they become ready, or one word that refuses the packet."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.gbmv.packets import REFUSAL, GbmvFault
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, SkidBuffer, StreamPort

from .interfaces import ReplyPort
from .sizes import Sizes
from .task import GbmvTask


class Sender(wiring.Component):
    """Sends nothing until a packet is received, and then a beat a cycle.

    Parameters:
        one_request: `replied` stays low, so only a reset prepares the engine for another packet.

    Members:
        task, received, fault: From the receiver.
        reply: The results, from the accumulator.
        o: The replies.
        replied: Pulses after a reply's last beat has left.
    """

    task: GbmvTask
    received: Signal
    fault: Signal
    reply: ReplyPort
    o: StreamPort[Beat]
    replied: Signal

    def __init__(self, sizes: Sizes, *, one_request: bool) -> None:
        self._sizes, self._one_request = sizes, one_request
        super().__init__(
            {
                "task": In(GbmvTask.layout(sizes)),
                "received": In(1),
                "fault": In(range(max(GbmvFault) + 1)),
                "reply": Out(ReplyPort.signature_for(sizes)),
                "o": Out(stream.Signature(BeatLayout(32, sizes.lanes))),
                "replied": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sizes, task, o = self._sizes, self.task, self.o
        m.submodules.skid = skid = SkidBuffer(o.payload.shape())
        wiring.connect(m, skid.o, wiring.flipped(o))

        refusing = self.fault.any()
        written = Signal(sizes.group_bits + 1)
        sent = Signal(sizes.group_bits + 1)
        fetching = self.received & Mux(refusing, ~sent[0], sent != written)
        with m.If(self.reply.written):
            m.d.sync += written.eq(written + 1)
        with m.If(fetching & skid.i.ready):
            m.d.sync += sent.eq(sent + 1)
        if not self._one_request:
            with m.If(self.replied):
                m.d.sync += [written.eq(0), sent.eq(0)]
            m.d.sync += self.replied.eq(o.valid & o.ready & o.payload.last)

        p = Pipeline(m, skid.i.ready)
        m.d.comb += [self.reply.group.eq(sent), self.reply.en.eq(p.enable)]
        p.purpose("finds whether this is the reply's last beat")
        p.last = refusing | (sent[:-1] == task.last_y_group)
        p.stage("read")
        p.purpose("marks the lanes in use")
        filled = [~p.last | (~refusing & (task.last_y_lane >= k)) for k in range(1, sizes.lanes)]
        p.keep = Cat(1, *filled)
        p.stage("capture")
        p.stage("select")
        # A refusal needs no enable, so one register clears the whole beat through no logic.
        refused = Signal(reset_less=True)
        words = Signal(len(o.payload.data.as_value()), reset_less=True)
        m.d.sync += refused.eq(refusing)
        with m.If(refused):
            m.d.sync += words.eq(REFUSAL | self.fault)
        with m.Elif(p.enable):
            m.d.sync += words.eq(self.reply.data)
        p.stage("output")
        m.d.comb += [
            skid.i.payload.data.eq(words),
            skid.i.payload.keep.eq(p.keep),
            skid.i.payload.last.eq(p.last),
            skid.i.valid.eq(p.valid(fetching)),
        ]
        return m
