"""A core's buses in the terms of AMD's block designs."""

from collections.abc import Sequence

from sspu_golden.spec.ports import Bus, BusKind, Port, buses

DEFINITIONS = {
    BusKind.CLOCK: "xilinx.com:signal:clock:1.0",
    BusKind.RESET: "xilinx.com:signal:reset:1.0",
    BusKind.INTERRUPT: "xilinx.com:signal:interrupt:1.0",
    BusKind.AXI_STREAM: "xilinx.com:interface:axis:1.0",
    BusKind.AXI_LITE: "xilinx.com:interface:aximm:1.0",
}
"""The vendor, library, name and version of each kind of bus."""


def parameters(bus: Bus, ports: Sequence[Port]) -> dict[str, str]:
    """What Vivado is told of `bus`, which is one of those that all of a core's `ports` form."""
    every = buses(ports)
    pins = {port.logical_name: port for port in every[bus]}

    def names(*kinds: BusKind) -> str:
        return ":".join(other.name for other in every if other.kind in kinds)

    match bus.kind:
        case BusKind.CLOCK:
            clocked = names(BusKind.AXI_STREAM, BusKind.AXI_LITE)
            associated = {"ASSOCIATED_BUSIF": clocked, "ASSOCIATED_RESET": names(BusKind.RESET)}
            return {key: value for key, value in associated.items() if value}
        case BusKind.RESET:
            return {"POLARITY": "ACTIVE_LOW" if pins["RST"].role == "reset_n" else "ACTIVE_HIGH"}
        case BusKind.INTERRUPT:
            return {"SENSITIVITY": "LEVEL_HIGH"}
        case BusKind.AXI_LITE:
            data, address = str(pins["WDATA"].width), str(pins["AWADDR"].width)
            return {"PROTOCOL": "AXI4LITE", "DATA_WIDTH": data, "ADDR_WIDTH": address}
        case BusKind.AXI_STREAM:
            return {"TDATA_NUM_BYTES": str(pins["TDATA"].width // 8)}


def port_attributes(ports: Sequence[Port]) -> dict[str, list[str]]:
    """The Verilog attributes of each pin of a bus. The first pin carries the bus's parameters."""
    attributes = {}
    for bus, pins in buses(ports).items():
        for pin in pins:
            info = f"{DEFINITIONS[bus.kind]} {bus.name} {pin.logical_name}"
            attributes[pin.name] = [f'X_INTERFACE_INFO = "{info}"']
        listed = ", ".join(f"{key} {value}" for key, value in parameters(bus, ports).items())
        attributes[pins[0].name].append(f'X_INTERFACE_PARAMETER = "{listed}"')
    return attributes
