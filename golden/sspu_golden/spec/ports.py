"""The pins of each kind of port that a core may have."""

from dataclasses import dataclass

from .wire import Stream


@dataclass(frozen=True)
class Port:
    """`role` says what the pin does, whatever its name: `clock`, `in_data`, `control_awaddr`."""

    name: str
    is_input: bool
    width: int = 1
    role: str = ""

    @property
    def direction(self) -> str:
        return "input" if self.is_input else "output"


def _stream_ports(prefix: str, stream: Stream, is_input: bool) -> list[Port]:
    side, widths = "in" if is_input else "out", stream.payload | {"valid": 1, "ready": 1}
    return [
        Port(f"{prefix}_t{signal}", is_input != (signal == "ready"), width, f"{side}_{signal}")
        for signal, width in widths.items()
    ]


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
        Port("aclk", True, role="clock"),
        Port("aresetn", True, role="reset_n"),
        *_stream_ports("s_axis", operands, True),
        *_stream_ports("m_axis", results, False),
    ]


def control_ports(address_bits: int) -> list[Port]:
    """An AXI4-Lite port and its interrupt."""
    signals = axi_lite_ports(address_bits)
    pins = [Port(f"s_axil_{p.name}", p.is_input, p.width, f"control_{p.name}") for p in signals]
    return [*pins, Port("irq", False, role="irq")]


def pipeline_ports(operands: Stream, results: Stream) -> list[Port]:
    """The pins of a pipeline that has an enable and no handshake."""
    return [
        Port("clk", True, role="clock"),
        Port("rst", True, role="reset"),
        Port("en", True, role="enable"),
        Port("in_valid", True, role="in_valid"),
        Port("in_data", True, operands.payload["data"], "in_data"),
        Port("out_valid", False, role="out_valid"),
        Port("out_data", False, results.payload["data"], "out_data"),
    ]
