"""Decides what the lanes do in each cycle."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.parts.pipeline import Pipeline

from .interfaces import CreditPort, StepPort
from .sizes import Sizes
from .task import GbmvTask, Phase, group_beats, last_group, next_phase, reads_packet


class Sequencer(wiring.Component):
    """Walks through a task's phases. Reset restarts it.

    Slots take turns at the lanes, a cycle each. A free slot takes the next group, and does one
    diagonal of it in each turn. So groups end in the order in which they began, and each leaves the
    ring as soon as it is done. The diagonals go down a column when transposed, and otherwise up,
    which brings each row its terms by ascending column.

    Parameters:
        sizes: The engine's sizes.
        interleave: The number of slots, so the terms of one sum are this many cycles or more apart.
        drain: Cycles from a phase's last step to the next phase.

    Members:
        task: Steady while out of reset.
        credit: The account of the ring's groups.
        step: The steps, for the accumulator.
    """

    task: GbmvTask
    credit: CreditPort
    step: StepPort

    def __init__(self, sizes: Sizes, *, interleave: int, drain: int) -> None:
        if drain <= interleave + 1:
            raise ValueError(f"a wait of {drain} cycles could end between two turns of a slot")
        self._sizes, self._interleave, self._drain = sizes, interleave, drain
        super().__init__(
            {
                "task": In(GbmvTask.layout(sizes)),
                "credit": Out(CreditPort.signature_for(sizes)),
                "step": Out(StepPort.signature_for(sizes)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sizes, task, credit, step = self._sizes, self.task, self.credit, self.step
        phase = step.phase
        following = next_phase(m, task, phase)

        needs_data = Signal(reset_less=True)
        final_group = Signal(sizes.group_bits, reset_less=True)
        m.d.sync += [
            needs_data.eq(reads_packet(phase)),
            step.group_beats.eq(group_beats(task, phase)),
            final_group.eq(last_group(task, phase)),
        ]

        group = Signal(sizes.group_bits, reset_less=True)
        address = Signal(sizes.ring_bits)
        idle = Signal(range(self._drain))
        busy = self._take_turns(m, group, address)
        m.d.sync += [step.valid.eq(busy), idle.eq(1)]

        with m.FSM():
            with m.State("begin"):
                m.d.sync += group.eq(0)
                with m.If(phase != Phase.END):
                    m.next = "hand out"

            with m.State("hand out"), m.If(~busy & (credit.available | ~needs_data)):
                m.d.comb += credit.claim.eq(needs_data)
                m.d.sync += [
                    step.valid.eq(1),
                    group.eq(group + 1),
                    address.eq(address + step.group_beats),
                ]
                with m.If(group == final_group):
                    m.next = "drain"

            with m.State("drain"):
                with m.If(~step.valid):
                    m.d.sync += idle.eq(idle + 1)
                with m.If(idle == self._drain - 1):
                    m.d.sync += phase.eq(following)
                    m.next = "begin"
        return m

    def _take_turns(self, m: Module, next_group: Value, next_address: Value) -> Value:
        """Each step comes round as its slot's next one. Returns whether the slot due is busy."""
        task, step, oldest = self.task, self.step, self.credit.oldest
        band = step.phase == Phase.BAND
        first_diagonal = Signal.like(task.last_diagonal, name="first_diagonal", reset_less=True)
        final_diagonal = Signal.like(task.last_diagonal, name="final_diagonal", reset_less=True)
        m.d.sync += [
            first_diagonal.eq(Mux(band & ~task.transposed, task.last_diagonal, 0)),
            final_diagonal.eq(Mux(band & task.transposed, task.last_diagonal, 0)),
        ]

        p, now = Pipeline(m), step.payload
        p.purpose("moves to the next diagonal")
        p.group, p.address = now.group, now.address
        p.diagonal = (now.diagonal + Mux(task.transposed, 1, -1))[: len(now.diagonal)]
        group_ends = now.diagonal == final_diagonal
        with m.If(step.valid & group_ends):
            m.d.sync += oldest.eq(oldest + step.group_beats)

        for slot in range(1, self._interleave):
            p.stage(f"slot{slot}")
        busy = p.valid(step.valid & ~group_ends)
        m.d.sync += [
            now.group.eq(Mux(busy, p.group, next_group)),
            now.address.eq(Mux(busy, p.address, next_address)),
            now.diagonal.eq(Mux(busy, p.diagonal, first_diagonal)),
            now.first.eq(~busy),
        ]
        return busy
