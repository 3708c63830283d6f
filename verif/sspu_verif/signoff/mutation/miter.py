"""Verilog that feeds a core and its faulty twin alike, and tells when they disagree.

Data, gaps, stalls and resets are free, and so is any legal tkeep. A handshake output must
always agree, and any other output while it is valid.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sspu_golden.spec import Spec
from sspu_golden.spec.ports import Port
from sspu_verif.testplan import checks_for
from sspu_verif.tools.yosys_json import JsonCell

_CHANNELS = ("out_", "control_b", "control_r")
"""How the roles start, for the outputs that count only while their channel is valid."""


@dataclass(frozen=True)
class CutMemory:
    """A memory that has been cut out of both twins, whose pins are now their ports.

    If both always drive it alike, both read the same from it, so what they read can be free.
    """

    name: str
    depth: int
    width: int
    address_bits: int
    readers: int
    writers: int

    @property
    def ports(self) -> list[Port]:
        outputs = {
            "RD_EN": self.readers,
            "RD_SRST": self.readers,
            "RD_ADDR": self.readers * self.address_bits,
            "WR_EN": self.writers * self.width,
            "WR_DATA": self.writers * self.width,
            "WR_ADDR": self.writers * self.address_bits,
        }
        data = Port(f"{self.name}_RD_DATA", True, self.readers * self.width)
        pins = [Port(f"{self.name}_{pin}", False, bits) for pin, bits in outputs.items() if bits]
        return [data, *pins]

    def differences(self) -> list[str]:
        terms = [_differ(f"{self.name}_RD_EN"), _differ(f"{self.name}_RD_SRST")]
        if self.writers:
            enable, data = f"{self.name}_WR_EN", f"{self.name}_WR_DATA"
            terms += [_differ(enable), f"|(good_{enable} & (good_{data} ^ faulty_{data}))"]
        for side, count, enables in (("RD", self.readers, 1), ("WR", self.writers, self.width)):
            for index in range(count):
                used = f"|good_{self.name}_{side}_EN{_word(index, enables)}"
                address = f"{self.name}_{side}_ADDR{_word(index, self.address_bits)}"
                terms.append(f"{used} && {_differ(address)}")
        return terms


def memories(cells: dict[str, JsonCell]) -> dict[str, CutMemory]:
    """The memories among these cells, by the cell's name."""
    found: dict[str, CutMemory] = {}
    for name, cell in cells.items():
        if cell["type"] == "$mem_v2":
            wanted = ("SIZE", "WIDTH", "ABITS", "RD_PORTS", "WR_PORTS")
            shape = (int(cell["parameters"][key], 2) for key in wanted)
            found[name] = CutMemory(f"memory{len(found)}", *shape)
    return found


def _word(index: int, bits: int) -> str:
    return f"[{index * bits} +: {bits}]"


def _differ(signal: str) -> str:
    return f"good_{signal} != faulty_{signal}"


def _is_unknown(signal: str) -> str:
    return f"(^good_{signal} === 1'bx)"


def _differences(spec: Spec, port: Port, differ: Callable[[str], str] = _differ) -> list[str]:
    pins = spec.pins
    channel = next(filter(port.role.startswith, _CHANNELS), None)
    if channel is None or port.role == f"{channel}valid":
        return [differ(port.name)]
    valid = f"good_{pins[f'{channel}valid'].name}"
    if port.role == "out_data" and (keep := pins.get("out_keep")):
        return [
            f"{valid} && good_{keep.name}[{byte}] && {differ(port.name + _word(byte, 8))}"
            for byte in range(keep.width)
        ]
    return [f"{valid} && {differ(port.name)}"]


def _legal_keep(spec: Spec) -> str:
    """Any whole lanes."""
    keep, size = spec.pins["in_keep"].name, spec.pins["in_keep"].width // spec.lanes
    if checks_for(spec).takes_any_keep:
        return keep
    lanes = [f"{keep}[{lane}]" for lane in range(spec.input.lanes)]
    return "{" + ", ".join(f"{{{size}{{{lane}}}}}" for lane in reversed(lanes)) + "}"


def _instance(spec: Spec, twin: str, pins: Sequence[Port]) -> list[str]:
    outputs = [port for port in pins if not port.is_input]
    wires = {port.name: port.name if port.is_input else f"{twin}_{port.name}" for port in pins}
    wires |= {port.name: _legal_keep(spec) for port in pins if port.role == "in_keep"}
    return [
        *(f"wire [{port.width - 1}:0] {twin}_{port.name};" for port in outputs),
        f"{twin} {twin}({', '.join(f'.{pin}({wire})' for pin, wire in wires.items())});",
    ]


def _declared(inputs: Iterable[Port]) -> str:
    return ", ".join(f"input [{port.width - 1}:0] {port.name}" for port in inputs)


def unknown_outputs(spec: Spec, switch: str) -> str:
    """The module `watch`, around `good` with an unknown `switch`. It asserts known outputs."""
    pins = spec.ports
    terms = [t for port in pins if not port.is_input for t in _differences(spec, port, _is_unknown)]
    lines = [
        f"module watch({_declared(port for port in pins if port.is_input)});",
        f"wire {switch} = 1'bx;",
        *_instance(spec, "good", [*pins, Port(switch, True, 1)]),
        *(f"\\$assert known{n}(.EN(1'b1), .A(({term}) === 1'b0));" for n, term in enumerate(terms)),
    ]
    return "\n".join([*lines, "endmodule", ""])


def miter(
    spec: Spec, cut: Sequence[CutMemory] = (), border: Sequence[Port] = (), from_good: str = ""
) -> str:
    """The module `miter`, around the modules `good` and `faulty`. Its output is `differ`.

    `border` has further ports of the two. An output among them must always agree. The input
    named `from_good` is not free: it is an output of the good twin.
    """
    pins = [*spec.ports, *border, *(port for memory in cut for port in memory.ports)]
    inputs = [port for port in pins if port.is_input]
    lines = [f"module miter({_declared(p for p in inputs if p.name != from_good)}, output differ);"]
    lines += [
        f"wire [{port.width - 1}:0] {from_good};" for port in inputs if port.name == from_good
    ]
    for twin in ("good", "faulty"):
        lines += _instance(spec, twin, pins)
    terms = [term for port in spec.ports if not port.is_input for term in _differences(spec, port)]
    terms += [term for memory in cut for term in memory.differences()]
    terms += [_differ(port.name) for port in border if not port.is_input]
    differ = ", ".join(f"({term})" for term in terms)
    return "\n".join([*lines, f"assign differ = |{{{differ}}};", "endmodule", ""])
