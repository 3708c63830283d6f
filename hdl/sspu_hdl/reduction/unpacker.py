"""From densely packed beats to chunks, in which every row begins in lane 0."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..pipeline import Pipeline
from ..streams import beat
from .arithmetic import Arithmetic
from .links import chunk, flow, trail
from .schedule import step

ROTATIONS_A_STAGE = 2


class Unpacker(wiring.Component):
    """Carries out one of the `steps` a cycle on the beats `i`, while there is `room`.

    The chunks on `o` hold addends, with the identity in lanes outside the tile. `finished`
    pulses after the last step. `starved` says that a step lacked its data: nothing more comes
    out until `clear`. `busy` covers the steps in flight, one cycle late.
    """

    i: Any
    steps: Any
    o: Any
    room: Signal
    clear: Signal
    finished: Signal
    starved: Signal
    busy: Signal

    def __init__(self, arithmetic: Arithmetic, *, lanes: int, depth: int) -> None:
        self._arithmetic, self._lanes = arithmetic, lanes
        self._beat_units = lanes * arithmetic.lane_units
        super().__init__(
            {
                "i": In(stream.Signature(beat(arithmetic.lane_bits, lanes))),
                "steps": In(stream.Signature(step(arithmetic, lanes, depth))),
                "o": Out(flow(chunk(arithmetic.total_bits, lanes, depth))),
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
        rotations = exact_log2(lanes * arithmetic.lane_units)
        return 3 + max(0, rotations - 1) // ROTATIONS_A_STAGE + arithmetic.load_latency

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        arithmetic, steps = self._arithmetic, self.steps
        unit_bits = arithmetic.unit_bits
        p = Pipeline(m)
        p.step = steps.payload

        m.d.comb += self.i.ready.eq(self.room & steps.valid & steps.payload.pull)
        m.d.comb += steps.ready.eq(self.room & (self.i.valid | ~steps.payload.pull))
        held = Signal(self.i.payload.shape(), reset_less=True)
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += held.eq(self.i.payload)
        # A step's units lie from `offset` up in the held beat, and go on in the arriving one.
        p.from_offset = (Const(-1, self._beat_units) << p.step.offset)[: self._beat_units]
        p.from_held = Mux(p.step.pull, Mux(p.step.offset.any(), p.from_offset, 0), -1)[
            : self._beat_units
        ]
        p.merged = Cat(
            Mux(
                p.from_held[unit],
                held.data.as_value().word_select(unit, unit_bits),
                self.i.payload.data.as_value().word_select(unit, unit_bits),
            )
            for unit in range(self._beat_units)
        )

        p.stage("rotate")
        fired = p.valid(steps.valid & steps.ready)
        fed = held.keep.bit_select(p.step.end_lane, 1) & ~self.starved
        m.d.sync += self.starved.eq((self.starved | (fired & ~fed)) & ~self.clear)
        m.d.sync += self.finished.eq(fired & fed & p.step.done)
        live = trail(m, fired & fed, self.latency(arithmetic, self._lanes) - 1, "live")
        for bit in range(len(p.step.offset)):
            if bit and bit % ROTATIONS_A_STAGE == 0:
                p.stage(f"rotate{bit}")
            chosen = p.step.offset[bit]
            p.merged = Mux(chosen, p.merged.rotate_right(unit_bits << bit), p.merged)

        parts = [
            Signal.like(p.merged, name=f"part{n}", reset_less=True) for n in range(arithmetic.parts)
        ]
        moving = live[p.depth - 2] if p.depth > 1 else fired
        for index, part in enumerate(parts):
            with m.If(moving & (p.step.part == index)):
                m.d.sync += part.eq(p.merged)

        p.stage("load")
        p.units, p.seed = Cat(parts), p.step.seed
        addends = arithmetic.load(p, self._lanes)
        p.addends = Cat(
            Mux(kept & ~p.step.empty, addend, arithmetic.identity)
            for kept, addend in zip(p.step.place.keep, addends, strict=True)
        )

        p.stage("output")
        m.d.comb += [self.o.payload.data.eq(p.addends), self.o.payload.place.eq(p.step.place)]
        m.d.comb += self.o.valid.eq(live[-1] & p.step.completes)
        m.d.sync += self.busy.eq(fired | live.any())
        return m
