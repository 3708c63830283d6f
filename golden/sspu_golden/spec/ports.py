"""The pins that a core may have, and the buses that they form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from sspu_golden.formats import Fixed

from .wire import Stream

LOAD_STREAM = Stream((Fixed(32, signed=False),))
OPERANDS = ("a", "b", "c", "d")
"""The roles of operands that have ports of their own, by their order."""


class BusKind(StrEnum):
    CLOCK = "clock"
    RESET = "reset"
    INTERRUPT = "interrupt"
    AXI_STREAM = "AXI4-Stream"
    AXI_LITE = "AXI4-Lite"


@dataclass(frozen=True)
class Bus:
    """Pins that a block design connects as one. `is_manager` if the core is the end that leads."""

    name: str
    kind: BusKind
    is_manager: bool = False


@dataclass(frozen=True)
class Port:
    """`role` says what the pin does, whatever its name: `clock`, `in_data`, `control_awaddr`.

    A pin of a `bus` has the `logical_name` that the bus's standard gives it, such as `TDATA`.
    """

    name: str
    is_input: bool
    width: int = 1
    role: str = ""
    bus: Bus | None = None
    logical_name: str = ""

    @property
    def direction(self) -> str:
        return "input" if self.is_input else "output"


def buses(ports: Iterable[Port]) -> dict[Bus, list[Port]]:
    """Each bus with its pins, in the order of the ports."""
    found: dict[Bus, list[Port]] = {}
    for port in ports:
        if port.bus:
            found.setdefault(port.bus, []).append(port)
    return found


def _clock_and_reset(clock: str, reset: str, reset_role: str) -> list[Port]:
    return [
        Port(clock, True, 1, "clock", Bus(clock, BusKind.CLOCK), "CLK"),
        Port(reset, True, 1, reset_role, Bus(reset, BusKind.RESET), "RST"),
    ]


def stream_ports(name: str, stream: Stream, *, is_input: bool, side: str) -> list[Port]:
    """The pins of the AXI4-Stream bus `name`, whose roles are `SIDE_data` and so on."""
    bus = Bus(name, BusKind.AXI_STREAM, is_manager=not is_input)
    ports = []
    for signal, width in (stream.payload | {"valid": 1, "ready": 1}).items():
        pin, inward = f"t{signal}", is_input != (signal == "ready")
        ports.append(Port(f"{name}_{pin}", inward, width, f"{side}_{signal}", bus, pin.upper()))
    return ports


def axi_lite_ports(address_bits: int) -> list[Port]:
    """A 32-bit AXI4-Lite subordinate's signals, without a prefix."""
    channels = [
        ("aw", True, {"addr": address_bits, "prot": 3}),
        ("w", True, {"data": 32, "strb": 4}),
        ("b", False, {"resp": 2}),
        ("ar", True, {"addr": address_bits, "prot": 3}),
        ("r", False, {"data": 32, "resp": 2}),
    ]
    found = []
    for channel, is_input, payload in channels:
        found += [Port(channel + name, is_input, width) for name, width in payload.items()]
        found += [Port(f"{channel}valid", is_input), Port(f"{channel}ready", not is_input)]
    return found


def axis_ports(operands: Stream, results: Stream) -> list[Port]:
    """The clock, the reset and the two AXI4-Stream ports."""
    return [
        *_clock_and_reset("aclk", "aresetn", "reset_n"),
        *stream_ports("s_axis", operands, is_input=True, side="in"),
        *stream_ports("m_axis", results, is_input=False, side="out"),
    ]


def _operand_ports(name: str, operands: Stream, place: int) -> list[Port]:
    ports = stream_ports(f"s_axis_{name}", operands.of_field(place), is_input=True, side="in")
    if len(operands.fields) == 1:
        return ports
    role = OPERANDS[place]
    own = {"in_data": role, "in_valid": f"{role}_valid", "in_ready": f"{role}_ready"}
    kept = [port for port in ports if port.role in own or place == 0]
    return [replace(port, role=own.get(port.role, port.role)) for port in kept]


def split_ports(names: Sequence[str], operands: Stream, results: Stream) -> list[Port]:
    """A stream for each of the named operands. Only the first has tlast, tkeep and tuser."""
    inputs = (_operand_ports(name, operands, place) for place, name in enumerate(names))
    return [
        *_clock_and_reset("aclk", "aresetn", "reset_n"),
        *(port for ports in inputs for port in ports),
        *stream_ports("m_axis", results, is_input=False, side="out"),
    ]


def joined_operands(ports: Iterable[Port]) -> list[str]:
    """The roles of the operands whose streams a core joins. Empty if it has one stream in."""
    return [port.role for port in ports if port.role in OPERANDS]


def control_ports(address_bits: int) -> list[Port]:
    """An AXI4-Lite port and its interrupt."""
    bus = Bus("s_axil", BusKind.AXI_LITE)
    pins = [
        Port(f"{bus.name}_{p.name}", p.is_input, p.width, f"control_{p.name}", bus, p.name.upper())
        for p in axi_lite_ports(address_bits)
    ]
    interrupt = Bus("irq", BusKind.INTERRUPT, is_manager=True)
    return [*pins, Port("irq", False, 1, "irq", interrupt, "INTERRUPT")]


def context_ports(*, loadable: bool) -> list[Port]:
    """What a shared core has beside its two streams."""
    load = stream_ports("s_axis_load", LOAD_STREAM, is_input=True, side="load") if loadable else []
    return [*load, Port("fault", False, role="context_fault")]


def pipeline_ports(operands: Stream, results: Stream) -> list[Port]:
    """The pins of a pipeline that has an enable and no handshake."""
    return [
        *_clock_and_reset("clk", "rst", "reset"),
        Port("en", True, role="enable"),
        Port("in_valid", True, role="in_valid"),
        Port("in_data", True, operands.payload["data"], "in_data"),
        Port("out_valid", False, role="out_valid"),
        Port("out_data", False, results.payload["data"], "out_data"),
    ]
