"""From densely packed beats to chunks, in which every row begins in lane 0."""

from typing import cast

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.streams import Beat, BeatLayout, StreamPort

from .arithmetic import Arithmetic
from .interfaces import RowChunk, always_ready, valid_history
from .schedule import UnpackStep

SHIFTS_A_STAGE = 2


class Unpacker(wiring.Component):
    """Carries out one step of the schedule a cycle.

    Parameters:
        arithmetic: The engine's types.
        lanes: Elements in a chunk.

    Members:
        i: The tile's beats.
        steps: The schedule.
        o: Chunks of addends, with the identity in lanes outside the tile.
        room: A step may begin.
        clear: Forget that it has starved.
        finished: Pulses after the last step.
        starved: A step lacked its data. Nothing more comes out until `clear`.
        busy: Steps are in flight. It is one cycle late.
    """

    i: StreamPort[Beat]
    steps: StreamPort[UnpackStep]
    o: StreamPort[RowChunk]
    room: Signal
    clear: Signal
    finished: Signal
    starved: Signal
    busy: Signal

    def __init__(self, arithmetic: Arithmetic, *, lanes: int) -> None:
        self._arithmetic, self._lanes = arithmetic, lanes
        super().__init__(
            {
                "i": In(stream.Signature(BeatLayout(arithmetic.lane_bits, lanes))),
                "steps": In(stream.Signature(UnpackStep.layout(arithmetic, lanes))),
                "o": Out(always_ready(RowChunk.layout(arithmetic.total_bits, lanes))),
                "room": In(1),
                "clear": In(1),
                "finished": Out(1),
                "starved": Out(1),
                "busy": Out(1),
            }
        )

    @staticmethod
    def latency(arithmetic: Arithmetic, lanes: int) -> int:
        """Cycles from a step to its chunk."""
        shifts = exact_log2(lanes * arithmetic.lane_units)
        return 3 + max(0, shifts - 2) // SHIFTS_A_STAGE + arithmetic.load_latency

    def elaborate(self, platform: object) -> Module:
        m = Module()
        p = Pipeline(m)
        p.step = self.steps.payload
        held = self._take(m, p)
        # The widest shift comes first, as each narrows the window.
        shifts = list(reversed(range(len(p.step.skip))))
        for bit in shifts[:1]:
            self._shift(p, bit)

        p.stage("shift")
        fired = p.valid(self.steps.valid & self.steps.ready)
        has_data = held.keep.bit_select(p.step.end_lane, 1) & ~self.starved
        m.d.sync += self.starved.eq((self.starved | (fired & ~has_data)) & ~self.clear)
        m.d.sync += self.finished.eq(fired & has_data & p.step.done)
        live = valid_history(
            m, fired & has_data, self.latency(self._arithmetic, self._lanes) - 1, "live"
        )
        m.d.sync += self.busy.eq(fired | live.any())
        for done, bit in enumerate(shifts[1:]):
            if done and done % SHIFTS_A_STAGE == 0:
                p.stage(f"shift{bit}")
            self._shift(p, bit)
        parts = self._collect(m, p, Cat(fired, live)[p.depth - 1])

        p.stage("load")
        p.purpose("joins the chunk's parts")
        p.units, p.seed = Cat(parts), p.step.seed
        addends = self._arithmetic.load(p, self._lanes)
        p.purpose("fills the empty lanes with a value that changes no sum")
        p.addends = Cat(
            Mux(kept & ~p.step.empty, addend, self._arithmetic.identity)
            for kept, addend in zip(p.step.position.kept, addends, strict=True)
        )

        p.stage("output")
        m.d.comb += [self.o.payload.data.eq(p.addends), self.o.payload.position.eq(p.step.position)]
        m.d.comb += self.o.valid.eq(live[-1] & p.step.completes)
        return m

    def _take(self, m: Module, p: Pipeline) -> Beat:
        """A step's units lie in a window of the held beat, but for unit 0, and the arriving one."""
        m.d.comb += self.i.ready.eq(self.room & self.steps.valid & p.step.needs_beat)
        m.d.comb += self.steps.ready.eq(self.room & (self.i.valid | ~p.step.needs_beat))
        held = cast(Beat, Signal(self.i.payload.shape(), reset_less=True, name="held"))
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += held.eq(self.i.payload)
        unread = held.data.as_value()[self._arithmetic.unit_bits :]
        p.purpose("joins the beat to the unread part of the one before it")
        p.window = Cat(unread, self.i.payload.data)
        return held

    def _shift(self, p: Pipeline, bit: int) -> None:
        distance = self._arithmetic.unit_bits << bit
        p.purpose("skips the units that have been used")
        p.window = Mux(p.step.skip[bit], p.window[distance:], p.window[:-distance])

    def _collect(self, m: Module, p: Pipeline, valid: Value) -> list[Signal]:
        """A chunk of wide elements takes several steps. Each fills one register."""
        parts = []
        for index in range(self._arithmetic.parts):
            parts.append(Signal.like(p.window, name=f"part{index}", reset_less=True))
            with m.If(valid & (p.step.part == index)):
                m.d.sync += parts[-1].eq(p.window)
        return parts
