"""The heart of an adapter: give a module each beat in its own way, and pair its results with them.

Whenever the sink stalls, `enable` drops and the operands' handshakes drift apart, at random.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory

from sspu_golden.spec import Elementwise, StreamSpec

from . import elements
from .faults import FAULTS
from .limits import InputLimits
from .roles import OPERANDS
from .wiring import Wiring

_BEATS_IN_FLIGHT = 256
_BEATS_IN_FLIGHT_FOR_ROWS = 1 << 14
_HIGH = Const(1)
_PROMPT_BITS = dict(zip(OPERANDS, (8, 13, 4, 10), strict=True))
"""The bit of the noise that lets each operand's valid rise."""


@dataclass(frozen=True)
class AdapterPins:
    """The adapter's own stream pins (`outer`) and the module's pins (`inner`), by role."""

    m: Module
    outer: Mapping[str, Value]
    inner: Mapping[str, Value]

    def drive(self, **values: Value) -> None:
        for role in filter(self.inner.__contains__, values):
            self.m.d.comb += self.inner[role].eq(values[role])

    def has(self, *roles: str) -> bool:
        return any(role in self.inner for role in roles)


class Tracker:
    """Three counts run round a ring: beats given to the module, answered by it, and passed on."""

    def __init__(
        self,
        m: Module,
        pins: AdapterPins,
        spec: StreamSpec,
        wiring: Wiring,
        latency: int | None,
        limits: InputLimits | None,
    ) -> None:
        self.m, self.pins, self.spec = m, pins, spec
        self.operands = OPERANDS[: len(spec.input.fields)]
        self.wiring, self.latency, self.limits = wiring, latency, limits
        most = _BEATS_IN_FLIGHT if latency is None else latency + 1
        self.ring_bits = (
            most if isinstance(spec, Elementwise) else _BEATS_IN_FLIGHT_FOR_ROWS
        ).bit_length()
        self.given = Signal(self.ring_bits + 1)
        self.answered = Signal(self.ring_bits + 1)
        self.passed = Signal(self.ring_bits + 1)
        self.giving, self.answering, self.enable = Signal(), Signal(), Signal()
        self.noise = Signal(16, init=0xACE1, reset_less=True)
        self.faults = {name: Signal(name=name) for name in FAULTS}

    def build(self, awake: Value, heeded: Value) -> None:
        """Inputs start once `awake` is high. The module's outputs count while `heeded` is."""
        m, pins, noise = self.m, self.pins, self.noise
        m.d.sync += noise.eq(Cat(noise[1:], noise[0] ^ noise[2] ^ noise[3] ^ noise[5]))
        enable = pins.outer["out_ready"] | noise[0]
        if self.wiring.describes:
            enable |= ~(awake & heeded)  # Its reset may need the enable.
        else:
            high_in_reset = Signal(reset_less=True)
            with m.If(~heeded):
                m.d.sync += high_in_reset.eq(~high_in_reset)
            enable = Mux(heeded, enable, high_in_reset)
        m.d.comb += self.enable.eq(enable if pins.has("enable") else 1)
        pins.drive(enable=self.enable)
        self._give(awake & heeded)
        self._see_answers(awake, heeded)
        self._pass_on(heeded)
        m.d.comb += pins.outer["fault"].eq(Mux(heeded, Cat(self.faults.values()), 0))

    def _holding(self) -> Value:
        """Whether the last input must stay as it is, and the next one wait."""
        m = self.m
        holding: Value = Const(0)
        if self.pins.has("start", "done"):
            holding = self.given != self.answered
        if hold := self.wiring.hold:
            # Counted from reset, as a module with no valid signal counts its own turns.
            turn = Signal(range(hold))
            with m.If(self.enable):
                m.d.sync += turn.eq(Mux(turn == hold - 1, 0, turn + 1))
            holding |= turn != 0
        return holding

    def _give(self, awake: Value) -> None:
        m, pins, outer = self.m, self.pins, self.pins.outer
        holding = self._holding()
        free = awake & ~holding & ~(self.given - self.passed)[self.ring_bits]
        offer = free & outer["in_valid"]
        taken: list[Value] = [Const(0)] * len(self.spec.input.fields)
        if pins.has("a_valid"):
            taken = [Signal(name=f"{operand}_taken") for operand in self.operands]
            takes = [
                self._offer(operand, offer, t)
                for operand, t in zip(self.operands, taken, strict=True)
            ]
        else:
            pins.drive(in_valid=offer, start=offer)
            takes = [pins.inner.get("in_ready", _HIGH)]
        m.d.comb += outer["in_ready"].eq(free & self.enable & Cat(takes).all())
        m.d.comb += self.giving.eq(outer["in_valid"] & outer["in_ready"])
        m.d.sync += self.given.eq(self.given + self.giving)
        if not self.wiring.describes:
            pins.drive(in_data=outer["in_data"])
            return
        values = self._operands(offer, taken)
        for mark in ("in_last", "in_keep", "in_user"):
            if pins.has(mark):
                filler = self.noise.replicate(len(outer[mark]))[: len(outer[mark])]
                values[mark] = Mux(offer, outer[mark], filler)
        for role, value in values.items():
            held = Signal(len(value), name=f"held_{role}")
            with m.If(~holding):
                m.d.sync += held.eq(value)
            pins.drive(**{role: Mux(holding, held, value)})

    def _offer(self, operand: str, offer: Value, taken: Value) -> Value:
        """One operand's own handshake. Gives whether it is done by the end of this cycle."""
        m, pins = self.m, self.pins
        shown = Signal(name=f"{operand}_shown")
        prompt = pins.outer["out_ready"] | self.noise[_PROMPT_BITS[operand]] | shown
        if not all(pins.has(f"{other}_ready") for other in self.operands):
            prompt = _HIGH
        pins.drive(**{f"{operand}_valid": offer & prompt & ~taken})
        done = taken | prompt & pins.inner.get(f"{operand}_ready", _HIGH)
        m.d.sync += shown.eq(offer & prompt & ~self.giving)
        with m.If(offer & self.enable):
            m.d.sync += taken.eq(done & ~self.giving)
        return done

    def _operands(self, offer: Value, taken: list[Value]) -> dict[str, Value]:
        stream, outer = self.spec.input, self.pins.outer
        fillers = elements.fillers(stream, self.limits, self.noise)
        lanes = []
        for index, lane in enumerate(elements.operands(stream, outer["in_data"])):
            kept = outer["in_keep"][index * stream.lane_bytes] if stream.has_keep else _HIGH
            fields = zip(lane, fillers, taken, strict=True)
            lanes.append([Mux(offer & kept & ~gone, real, fill) for real, fill, gone in fields])
        widths = {role: len(bits) for role, bits in self.pins.inner.items()}
        return elements.for_ports(stream, lanes, widths, self.wiring.sign_magnitude)

    def _see_answers(self, awake: Value, heeded: Value) -> None:
        m, pins, inner = self.m, self.pins, self.pins.inner
        claimed: Value | None = inner.get("out_valid")
        if pins.has("done"):
            was_done = Signal(init=1)
            with m.If(self.enable):
                m.d.sync += was_done.eq(inner["done"])
            # A `done` that means idle may rise after a reset.
            claimed = inner["done"] & ~was_done & awake
        answering = claimed
        if self.latency is not None:
            on_their_way = Signal(self.latency)
            with m.If(self.enable):
                m.d.sync += on_their_way.eq(Cat(self.giving, on_their_way))
            answering = Cat(self.giving, on_their_way)[-1]
            if claimed is not None:
                told = pins.has("in_valid", "start", "a_valid")
                wrong = claimed ^ answering if told else answering & ~claimed
                m.d.comb += self.faults["mistimed"].eq(wrong & self.enable)
        assert answering is not None
        taking = pins.outer["out_ready"] if pins.has("out_ready") else self.enable
        m.d.comb += self.answering.eq(answering & taking & heeded)
        m.d.sync += self.answered.eq(self.answered + self.answering)
        none_due = (self.answered == self.given) & ~self.giving
        m.d.comb += self.faults["extra"].eq(self.answering & none_due)

    def _queued(self, value: Value, count: Value, writing: Value) -> Value:
        """`value` as it was for the beat that is passed on next, which may be the present one."""
        m = self.m
        ring: Any = Memory(shape=len(value), depth=1 << self.ring_bits, init=[])
        m.submodules += ring
        write, read = ring.write_port(), ring.read_port(domain="comb")
        m.d.comb += [write.addr.eq(count), write.data.eq(value), write.en.eq(writing)]
        m.d.comb += read.addr.eq(self.passed)
        return Mux(count == self.passed, value, read.data)

    def _pass_on(self, heeded: Value) -> None:
        m, outer, inner = self.m, self.pins.outer, self.pins.inner
        marks = [mark for mark in ("last", "keep", "user") if f"in_{mark}" in outer]
        tags = {mark: outer[f"in_{mark}"] for mark in marks}
        if "keep" in tags:
            lanes = tags["keep"][:: self.spec.input.lane_bytes]
            tags["keep"] = Cat(lane.replicate(self.spec.output.lane_bytes) for lane in lanes)
        queued = self._queued(Cat(tags.values()), self.given, self.giving)
        m.d.comb += Cat(outer[f"out_{mark}"] for mark in marks).eq(queued)

        own = [f"out_{mark}" for mark in marks if f"out_{mark}" in inner]
        result: Value = Cat(inner[role] for role in ("out_data", *own))
        if self.pins.has("out_ready"):
            self.pins.drive(out_ready=outer["out_ready"])
            m.d.comb += outer["out_valid"].eq(inner["out_valid"] & heeded)
        else:
            result = self._queued(result, self.answered, self.answering)
            m.d.comb += outer["out_valid"].eq(self.answering | (self.answered != self.passed))
        passing, width = outer["out_valid"] & outer["out_ready"], len(inner["out_data"])
        m.d.sync += self.passed.eq(self.passed + passing)
        differ = result[width:] != Cat(outer[role] for role in own)
        m.d.comb += self.faults["marks"].eq(passing & differ)
        data = result[:width]
        m.d.comb += outer["out_data"].eq(
            self._lanes(data, passing) if self.wiring.describes else data
        )

    def _lanes(self, data: Value, passing: Value) -> Value:
        """The module's results as a beat. It must fill its spare bits by one rule throughout."""
        m, stream, outer = self.m, self.spec.output, self.pins.outer
        found = list(elements.results(stream, data, self.wiring.sign_magnitude))
        null = ~outer["out_keep"][:: stream.lane_bytes] if stream.has_keep else 0
        rules = Signal(2, init=0b11, reset_less=True)
        kept = rules & Cat(
            (Cat(lane.is_extended for lane in found) | null).all(),
            (Cat(lane.is_padded for lane in found) | null).all(),
        )
        with m.If(passing & kept.any()):
            m.d.sync += rules.eq(kept)
        m.d.comb += self.faults["spare"].eq(passing & ~kept.any())
        return Cat(result.lane for result in found)
