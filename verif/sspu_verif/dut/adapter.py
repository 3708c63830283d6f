"""AXI4-Stream pins for a module that has others, so that one harness and one bench serve all."""

from dataclasses import dataclass
from typing import Any

from amaranth import (
    Cat,
    ClockDomain,
    ClockSignal,
    Instance,
    Module,
    Mux,
    ResetSignal,
    Signal,
    Value,
)
from amaranth.lib import wiring as components

from sspu_golden.spec import LaneSpec, Spec
from sspu_golden.spec.ports import Port, joined_operands

from .binding import Binding
from .faults import FAULT_PORT, HANDSHAKE_PORT, HANDSHAKE_ROLES, STRETCHED_RESET
from .limits import InputLimits
from .splitter import split
from .tracker import AdapterPins, Tracker
from .wiring import Wiring

FIRST_RESET = 16
"""Cycles of reset that a described module gets at power-up. Later resets last one."""
REST = 8
"""Cycles after a reset before it gets an input, for a synchroniser's sake."""
FLUSH = 256
"""Likewise for one that has no reset, whose outputs mean nothing until then."""

SETTLER = """
module sspu_settler #(parameter WIDTH = 1) (
  input wire clock, input wire [WIDTH-1:0] given, output reg [WIDTH-1:0] settled
);
  always @* `ifndef SSPU_ONE_EDGE if (!clock) `endif settled = given;
endmodule
"""
"""Holds a described module's outputs while the clock is high, as those of a latch would otherwise
race the adapter's registers. Where only rising edges act, the macro makes it a wire."""


@dataclass(frozen=True)
class AdapterConfig:
    """What an adapter is built from. `latency` is the one that the module is held to, if any."""

    spec: Spec
    module: str
    binding: Binding
    wiring: Wiring
    latency: int | None

    @property
    def ports(self) -> list[Port]:
        return [*self.spec.stream_ports, *self.binding.passed, FAULT_PORT, HANDSHAKE_PORT]


class Adapter(components.Component):
    """One module behind the ports of `config`. It adds no cycle while nothing stalls."""

    def __init__(self, config: AdapterConfig) -> None:
        self._config = config
        flows = {True: components.In, False: components.Out}
        super().__init__({port.name: flows[port.is_input](port.width) for port in config.ports})

    def elaborate(self, platform: object) -> Module:
        m, config = Module(), self._config
        outer = {port.role: getattr(self, port.name) for port in config.ports}
        inner = self._instantiate(m)
        pins = AdapterPins(m, outer, inner)
        m.domains.sync = ClockDomain("sync", local=True)
        resetting = self._reset(m, outer["reset_n"])
        m.d.comb += [ClockSignal().eq(outer["clock"]), ResetSignal().eq(resetting)]
        pins.drive(clock=outer["clock"], reset=resetting, reset_n=~resetting)

        described, has_reset = config.wiring.describes, config.wiring.has_reset
        wait = (REST if has_reset else FLUSH + (config.latency or 0)) if described else 1
        waited, was_reset = Signal(range(wait + 1)), Signal(reset_less=True)
        m.d.sync += was_reset.eq(was_reset | resetting)
        awake = waited == wait
        with m.If(was_reset & ~awake):
            m.d.sync += waited.eq(waited + 1)
        heeded = ~resetting & (was_reset if has_reset else awake)
        handshake = Cat(inner.get(role, 0) for role in HANDSHAKE_ROLES)
        m.d.comb += outer["handshake"].eq(Mux(heeded, handshake, 0))

        if isinstance(config.spec, LaneSpec) and (described or "enable" in config.spec.pins):
            limits = InputLimits.of(config.spec, config.wiring)
            Tracker(m, pins, config.spec.for_jobs(), config.wiring, config.latency, limits).build(
                awake, heeded
            )
            return m
        direct = config.spec.stream_ports
        if joined_operands(config.spec.ports):
            split(m, pins, config.spec)
            direct = [port for port in direct if not port.role.startswith("in_")]
        for port in direct:
            if port.role not in ("clock", "reset_n"):
                ends = [outer[port.role], inner[port.role]]
                target, source = ends[::-1] if port.is_input else ends
                gate = {"in_valid": awake, "in_ready": awake, "out_valid": heeded}.get(port.role)
                m.d.comb += target.eq(source & gate if described and gate is not None else source)
        return m

    def _instantiate(self, m: Module) -> dict[str, Value]:
        """The module, with its ties. Gives the bits that have each role."""
        binding = self._config.binding
        wires = {port.name: Signal(port.width, name=f"dut_{port.name}") for port in binding.ports}
        ends = dict(wires)
        if self._config.wiring.describes:
            outputs = [port for port in binding.ports if not port.is_input]
            ends |= {port.name: Signal(port.width) for port in outputs}
            given, settled = (Cat(side[p.name] for p in outputs) for side in (ends, wires))
            m.submodules.settler = Instance(
                "sspu_settler",
                p_WIDTH=len(given),
                i_clock=ClockSignal(),
                i_given=given,
                o_settled=settled,
            )
        joints: list[Any] = [(p.direction[0], p.name, ends[p.name]) for p in binding.ports]
        m.submodules.dut = Instance(self._config.module, *joints)
        for bits, value in binding.ties.items():
            m.d.comb += wires[bits.port].bit_select(bits.start, bits.width).eq(value)
        for port in binding.passed:
            m.d.comb += wires[port.name].eq(getattr(self, port.name))
        return {
            role: Cat(wires[bits.port].bit_select(bits.start, bits.width) for bits in parts)
            for role, parts in binding.roles.items()
        }

    def _reset(self, m: Module, reset_n: Value) -> Value:
        if not self._config.wiring.describes:
            return ~reset_n
        age = Signal(range(FIRST_RESET + 1), reset_less=True)
        stretched = Signal(reset_less=True, name=STRETCHED_RESET, attrs={"keep": 1})
        with m.If((~reset_n | stretched) & (age < FIRST_RESET)):
            m.d.sync += [age.eq(age + 1), stretched.eq(age < FIRST_RESET - 1)]
        return ~reset_n | stretched
