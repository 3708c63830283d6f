"""Takes a request: its header into registers, and the rest into the ring."""

from typing import cast

from amaranth import Cat, Module, Signal
from amaranth.lib import enum, stream, wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.gbmv.packets import HEADER_WORDS, GbmvFault, padded
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .header import HeaderDecoder
from .interfaces import FillPort
from .sizes import Sizes
from .task import GbmvTask, Phase, group_beats, last_group, next_phase, reads_packet


class Receiver(wiring.Component):
    """Follows one packet from its header to its `last` beat, then waits for the reply to leave.

    A null lane cuts a request short.

    Members:
        i: The requests.
        fill: The beats after the header, for the ring.
        task: What the header asks for.
        running: The task is being worked on. A fault drops it at once.
        received: The packet has ended.
        fault: Once it is `received`, zero or the `GbmvFault` that was found in it.
        replied: The reply has left.
    """

    i: StreamPort[Beat]
    fill: FillPort
    task: GbmvTask
    running: Signal
    received: Signal
    fault: Signal
    replied: Signal

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        super().__init__(
            {
                "i": In(stream.Signature(BeatLayout(32, sizes.lanes))),
                "fill": Out(FillPort.signature_for(sizes)),
                "task": Out(GbmvTask.layout(sizes)),
                "running": Out(1),
                "received": Out(1),
                "fault": Out(range(max(GbmvFault) + 1)),
                "replied": In(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sizes, i, fill, task = self._sizes, self.i, self.fill, self.task
        m.submodules.decoder = decoder = HeaderDecoder(sizes)
        words, is_whole = i.payload.data.as_value(), i.payload.keep.all()
        header_beats = padded(HEADER_WORDS, sizes.lanes) // sizes.lanes
        header = Signal(header_beats * len(words), reset_less=True)
        m.d.comb += [
            decoder.header.as_value().eq(header),
            task.eq(decoder.task),
            fill.data.eq(words),
        ]

        count = Signal(range(max(header_beats, decoder.LATENCY + 1)))
        phase = cast(enum.EnumView, Signal(Phase, name="phase"))
        following = next_phase(m, task, phase)
        groups_left = Signal(sizes.group_bits, reset_less=True)
        final_section = Signal(reset_less=True)
        m.d.sync += fill.group_beats.eq(group_beats(task, phase))

        def refuse(fault: GbmvFault, state: str) -> None:
            m.d.sync += [self.fault.eq(fault), self.running.eq(0)]
            m.next = state

        with m.FSM():
            with m.State("header"):
                m.d.comb += i.ready.eq(1)
                with m.If(i.valid):
                    m.d.sync += [header.eq(Cat(header[len(words) :], words)), count.eq(count + 1)]
                    with m.If(i.payload.last):
                        refuse(GbmvFault.SHORT, "reply")
                    with m.Elif(~is_whole):
                        refuse(GbmvFault.SHORT, "discard")
                    with m.Elif(count == header_beats - 1):
                        m.d.sync += count.eq(0)
                        m.next = "check"

            with m.State("check"):
                m.d.sync += count.eq(count + 1)
                with m.If(count == decoder.LATENCY):
                    with m.If(decoder.acceptable):
                        m.d.sync += self.running.eq(1)
                        m.next = "begin section"
                    with m.Else():
                        refuse(GbmvFault.HEADER, "discard")

            with m.State("begin section"):
                m.d.sync += [
                    groups_left.eq(last_group(task, phase)),
                    final_section.eq((following == Phase.COPY) | (following == Phase.END)),
                ]
                with m.If(reads_packet(phase)):
                    m.next = "settle"
                with m.Else():
                    m.d.sync += phase.eq(following)

            with m.State("settle"):  # The ring takes a cycle to learn the new `group_beats`.
                m.next = "section"

            with m.State("section"):
                m.d.comb += [i.ready.eq(fill.room), fill.valid.eq(i.valid & fill.room)]
                section_ends = fill.ends_group & (groups_left == 0)
                with m.If(fill.valid):
                    with m.If(fill.ends_group):
                        m.d.sync += groups_left.eq(groups_left - 1)
                    with m.If(i.payload.last):
                        with m.If(section_ends & final_section & is_whole):
                            m.next = "reply"
                        with m.Else():
                            refuse(GbmvFault.SHORT, "reply")
                    with m.Elif(~is_whole):
                        refuse(GbmvFault.SHORT, "discard")
                    with m.Elif(section_ends & final_section):
                        refuse(GbmvFault.LONG, "discard")
                    with m.Elif(section_ends):
                        m.d.sync += phase.eq(following)
                        m.next = "begin section"

            with m.State("discard"):
                m.d.comb += i.ready.eq(1)
                with m.If(i.valid & i.payload.last):
                    m.next = "reply"

            with m.State("reply"):
                m.d.comb += self.received.eq(1)
                m.d.sync += [count.eq(0), phase.eq(Phase.LOAD_X)]
                with m.If(self.replied):
                    m.d.sync += [self.fault.eq(0), self.running.eq(0)]
                    m.next = "header"
        return m
