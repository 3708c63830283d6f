"""The banded multiply-accumulate tile."""

from amaranth import Module, ResetInserter
from amaranth.lib.wiring import connect, flipped

from sspu_golden.cores.gbmv import GbmvPlan
from sspu_golden.spec.options import lane_count
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.streams import Engine

from .accumulator import Accumulator
from .receiver import Receiver
from .ring import Ring
from .sender import Sender
from .sequencer import Sequencer
from .sizes import Sizes


class GbmvEngine(Engine):
    """y ← alpha · op(A) · x + beta · y for a banded A, with the reference BLAS's exact bits.

        i → receiver → ring → accumulator → sender → o
                         ↖ sequencer ↗

    A reply begins after its request has ended, and the next request waits until the reply has left.

    Parameters:
        lanes: The number of 32-bit words in a beat, and of multiply-accumulate lanes.
        plan: The sizes of the memories.
        target: Gives the size of a multiplier block.

    Members:
        i: The packets of the model's `packets.py`, a beat a cycle while the lanes keep up.
        o: One reply for each.
    """

    _one_request = False

    def __init__(
        self, *, lanes: int = 1, plan: GbmvPlan | None = None, target: Target = ECP5
    ) -> None:
        self._sizes = Sizes(lane_count(lanes), plan or GbmvPlan())
        self._target = target
        super().__init__(32, 32, lanes)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        sizes = self._sizes
        m.submodules.receiver = receiver = Receiver(sizes)
        m.submodules.sender = sender = Sender(sizes, one_request=self._one_request)
        ring, accumulator = Ring(sizes), Accumulator(sizes, self._target)
        sequencer = Sequencer(sizes, interleave=accumulator.loop_latency, drain=accumulator.latency)

        # These three are held in reset between tasks, so a refused packet leaves nothing behind.
        between_tasks = ResetInserter(~receiver.running)
        m.submodules.ring = between_tasks(ring)
        m.submodules.sequencer = between_tasks(sequencer)
        m.submodules.accumulator = between_tasks(accumulator)

        connect(m, flipped(self.i), receiver.i)
        connect(m, receiver.fill, ring.fill)
        connect(m, sequencer.credit, ring.credit)
        connect(m, sequencer.step, accumulator.step)
        connect(m, accumulator.ring, ring.read)
        connect(m, sender.reply, accumulator.reply)
        connect(m, sender.o, flipped(self.o))
        m.d.comb += [part.task.eq(receiver.task) for part in (sequencer, accumulator, sender)]
        m.d.comb += [
            sender.received.eq(receiver.received),
            sender.fault.eq(receiver.fault),
            receiver.replied.eq(sender.replied),
        ]
        return m


class OneRequestGbmv(GbmvEngine):
    """Answers one request after each reset, so it needs no logic to return to idle."""

    _one_request = True
