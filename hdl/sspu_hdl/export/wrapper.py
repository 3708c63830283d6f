"""The outside of a generated core: its pins, byte lanes and reset."""

from operator import attrgetter

from amaranth import Cat, ClockDomain, ClockSignal, Const, Module, ResetSignal, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.spec import Spec, wire
from sspu_golden.spec.ports import joined_operands
from sspu_hdl.parts.join import Join
from sspu_hdl.parts.streams import Beat, Engine, StreamPort


def latency_at_pins(spec: Spec, engine: Engine) -> int | None:
    if engine.latency is not None and joined_operands(spec.ports):
        return engine.latency + Join.LATENCY
    return engine.latency


def _tags(stream: wire.Stream) -> list[str]:
    return [signal for signal in ("user", "id") if signal in stream.payload]


class Wrapper(wiring.Component):
    """An engine behind the pins that `spec` lists. Only a join of operands adds latency.

    Parameters:
        spec: Gives each pin's name and role, and the place of each element in a beat's bytes.
        engine: If the spec has a control port, it also has `irq`, and an interface `axil` with
            the AXI4-Lite signals under their usual names. A shared core's has `fault`, and the
            stream `load` if it is loadable.

    Members:
        One for each pin, under the pin's name.
    """

    def __init__(self, spec: Spec, engine: Engine) -> None:
        self._spec, self._engine, self._ports = spec, engine, spec.pins
        super().__init__(
            {port.name: (In if port.is_input else Out)(port.width) for port in self._ports.values()}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = ClockDomain("sync", local=True)
        m.d.comb += ClockSignal().eq(self._pin("clock"))
        m.submodules.engine = engine = self._engine
        if "enable" in self._spec.pins:
            self._control_plainly(m, engine)
        else:
            self._control_streams(m, engine)
        if not joined_operands(self._spec.ports):
            self._receive(m, self._spec.input, engine.i)
        self._transmit(m, self._spec.output, engine.o)
        for role in self._ports:
            if role == "irq":
                self._connect(m, role, getattr(engine, role))
            elif role == "context_fault":
                self._connect(m, role, attrgetter("fault")(engine))
            elif role.startswith("control_"):
                self._connect(m, role, attrgetter(role.replace("control_", "axil."))(engine))
        return m

    def _pin(self, role: str) -> Signal:
        return getattr(self, self._ports[role].name)

    def _connect(self, m: Module, role: str, inner: Value) -> None:
        pin = self._pin(role)
        m.d.comb += inner.eq(pin) if self._ports[role].is_input else pin.eq(inner)

    def _control_plainly(self, m: Module, engine: Engine) -> None:
        """The engine has no skid buffer, so its `o.ready` is its enable."""
        m.d.comb += ResetSignal().eq(self._pin("reset"))
        self._connect(m, "enable", engine.o.ready)
        self._connect(m, "in_valid", engine.i.valid)
        self._connect(m, "out_valid", engine.o.valid)

    def _control_streams(self, m: Module, engine: Engine) -> None:
        # A source that leaves reset first must not lose beats, so `tready` is low until the cycle
        # after. The engine stays in reset as long, and so ignores what is offered meanwhile.
        out_of_reset = Signal(reset_less=True)
        m.d.sync += out_of_reset.eq(self._pin("reset_n"))
        running = Signal()
        m.d.comb += running.eq(self._pin("reset_n") & out_of_reset)
        m.d.comb += ResetSignal().eq(~running)
        if joined_operands(self._spec.ports):
            self._receive_operands(m, engine.i, out_of_reset)
        else:
            self._connect(m, "in_valid", engine.i.valid)
            self._connect(m, "in_ready", engine.i.ready & out_of_reset)
        self._connect(m, "out_valid", engine.o.valid)
        self._connect(m, "out_ready", engine.o.ready)
        if "load_data" in self._ports:
            load = attrgetter("load")(engine)
            self._connect(m, "load_data", load.payload.data)
            self._connect(m, "load_last", load.payload.last)
            self._connect(m, "load_valid", load.valid)
            self._connect(m, "load_ready", load.ready & out_of_reset)

    def _connect_marks(self, m: Module, side: str, beat: Beat) -> None:
        """The signals of a beat that do not go by bytes."""
        for signal in ("last", "user", "id"):
            if f"{side}_{signal}" in self._ports:
                self._connect(m, f"{side}_{signal}", beat[signal])

    def _receive(self, m: Module, outer: wire.Stream, inner: StreamPort[Beat]) -> None:
        data, offset = self._pin("in_data"), 0
        for lane in inner.payload.data:
            fields = []
            for fmt in outer.fields:
                fields.append(data[offset : offset + fmt.bits])
                offset += 8 * outer.field_bytes(fmt)
            m.d.comb += Value.cast(lane).eq(Cat(*fields))
        keep: Value = Const(-1, outer.lanes)
        if "in_keep" in self._ports:
            keep = self._pin("in_keep")[:: outer.lane_bytes]
        m.d.comb += inner.payload.keep.eq(keep)
        self._connect_marks(m, "in", inner.payload)

    def _operand_signals(self, place: int, role: str) -> dict[str, Value]:
        """What counts in the beat of an operand that has a stream of its own."""
        stream = self._spec.input.of_field(place)
        (fmt,), size = stream.fields, stream.lane_bytes
        slots = (self._pin(role).word_select(lane, 8 * size) for lane in range(stream.lanes))
        signals: dict[str, Value] = {"data": Cat(slot[: fmt.bits] for slot in slots)}
        if place == 0:
            signals["last"] = self._pin("in_last")
            if stream.has_keep:
                signals["keep"] = self._pin("in_keep")[::size]
            signals |= {mark: self._pin(f"in_{mark}") for mark in _tags(stream)}
        return signals

    def _receive_operands(self, m: Module, inner: StreamPort[Beat], out_of_reset: Value) -> None:
        roles = joined_operands(self._spec.ports)
        beats = {role: self._operand_signals(place, role) for place, role in enumerate(roles)}
        widths = {role: {name: len(bits) for name, bits in beats[role].items()} for role in roles}
        m.submodules.operands = join = Join(widths)
        for role in roles:
            source = getattr(join, role)
            m.d.comb += source.payload.eq(Cat(beats[role].values()))
            self._connect(m, f"{role}_valid", source.valid)
            self._connect(m, f"{role}_ready", source.ready & out_of_reset)
        m.d.comb += [inner.valid.eq(join.o.valid), join.o.ready.eq(inner.ready)]

        held, first = attrgetter("o.payload")(join), roles[0]
        operands = list(zip(roles, self._spec.input.fields, strict=True))
        for index, lane in enumerate(inner.payload.data):
            fields = (held[role].data.word_select(index, fmt.bits) for role, fmt in operands)
            m.d.comb += Value.cast(lane).eq(Cat(fields))
        m.d.comb += inner.payload.last.eq(held[first].last)
        m.d.comb += inner.payload.keep.eq(held[first].keep if "keep" in beats[first] else 1)
        m.d.comb += [inner.payload[mark].eq(held[first][mark]) for mark in _tags(self._spec.input)]

    def _transmit(self, m: Module, outer: wire.Stream, inner: StreamPort[Beat]) -> None:
        (fmt,) = outer.fields
        for index, lane in enumerate(inner.payload.data):
            bits = Value.cast(lane)
            slot = self._pin("out_data").word_select(index, 8 * outer.lane_bytes)
            m.d.comb += slot.eq(bits.as_signed() if outer.extends_sign(fmt) else bits.as_unsigned())
        if "out_keep" in self._ports:
            keep = [bit.replicate(outer.lane_bytes) for bit in inner.payload.keep]
            m.d.comb += self._pin("out_keep").eq(Cat(*keep))
        self._connect_marks(m, "out", inner.payload)
