"""A board's top level: the device, and the link that joins it to the board's three pins."""

from collections.abc import Iterable

from amaranth import ClockDomain, ClockSignal, Module, ResetSignal, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_golden.cores.device.protocol import BAUD
from sspu_golden.spec import Spec
from sspu_golden.version import VERSION
from sspu_hdl.design import Design
from sspu_hdl.export import verilog as export

from .bridge import UartBridge

RESET_BITS = 8
"""Reset lasts 2 ** this many cycles. An iCE40's block RAMs need some microseconds to wake."""


class Link(wiring.Component):
    """The UART bridge and the power-on reset, behind the mates of the device's pins.

    Parameters:
        spec: The device.
        divisor: Cycles in a bit on the line.

    Members:
        aclk: The clock, which the device shares.
        uart_rx, uart_tx: The serial line.
        One for each other pin of the device but `irq`, under its name and the other way round.
    """

    aclk: Signal
    aresetn: Signal
    uart_rx: Signal
    uart_tx: Signal

    def __init__(self, spec: Spec, divisor: int) -> None:
        self._bridge = UartBridge(divisor=divisor, beat_bytes=spec.input.beat_bytes)
        self._pins = [pin for pin in spec.pins.values() if pin.role not in ("clock", "irq")]
        mates = {pin.name: (Out if pin.is_input else In)(pin.width) for pin in self._pins}
        super().__init__({"aclk": In(1), "uart_rx": In(1), "uart_tx": Out(1), **mates})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.domains.sync = ClockDomain("sync", local=True)
        age = Signal(RESET_BITS + 1, reset_less=True)
        m.d.sync += age.eq(age + ~age[-1])
        m.d.comb += [ClockSignal().eq(self.aclk), ResetSignal().eq(~age[-1])]

        m.submodules.bridge = bridge = self._bridge
        m.d.comb += [bridge.rx.eq(self.uart_rx), self.uart_tx.eq(bridge.tx)]
        inner = {"reset_n": age[-1]}
        inner |= {
            f"control_{name}": getattr(bridge.axil, name) for name in bridge.axil.signature.members
        }
        for side, beats in (("in", bridge.o), ("out", bridge.i)):
            inner |= {f"{side}_{name}": getattr(beats, name) for name in ("valid", "ready")}
            inner |= {f"{side}_{name}": beats.payload[name] for name in ("data", "keep", "last")}
        for pin in self._pins:
            mate = getattr(self, pin.name)
            m.d.comb += mate.eq(inner[pin.role]) if pin.is_input else inner[pin.role].eq(mate)
        return m


def top_name(design: Design) -> str:
    return f"{design.name}_top"


def top_verilog(design: Design, hertz: int, pulled_up: Iterable[str] = ()) -> str:
    """The module with the ports clk, uart_rx and uart_tx, and its link. It needs the device's.

    `pulled_up` names further inputs, which nothing reads.
    """
    link, link_name = Link(design.spec, round(hertz / BAUD)), f"{design.name}_link"
    link_ports = list(link.signature.members)
    pins = {pin.name: pin.width for pin in design.spec.pins.values()}
    outside = {"aclk": "clk", "irq": ""}

    def instance(module: str, name: str, ports: list[str]) -> str:
        joins = ",\n".join(f"    .{port}({outside.get(port, port)})" for port in ports)
        return f"\n  {module} {name} (\n{joins}\n  );"

    lines = [
        f"// Module:   {top_name(design)}",
        f"// Function: {design.name} behind a serial port of {BAUD:,} baud.",
        f"// Made by SSPU {VERSION}",
        "// SPDX-License-Identifier: Apache-2.0",
        "",
        f"module {top_name(design)} (",
        f"  input  wire clk,      // {hertz / 1e6:g} MHz",
        *(f"  input  wire {port},  // Only there for its pull-up" for port in pulled_up),
        "  input  wire uart_rx,  // From the host",
        "  output wire uart_tx   // To the host",
        ");",
        *(f"  wire [{width - 1}:0] {pin};" for pin, width in pins.items() if pin not in outside),
        instance(link_name, "link", link_ports),
        instance(design.name, "device", list(pins)),
        "endmodule",
        "",
        export.to_verilog(export.to_rtlil(link, link_name), link_name, link_ports),
    ]
    return "\n".join(lines)
