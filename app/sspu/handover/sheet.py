"""What the data sheet and the bench say about a core's elements and ports."""

from dataclasses import dataclass
from typing import Any

from sspu_golden.formats import Float, Format
from sspu_golden.ports import Port, ports
from sspu_golden.quantize import largest_finite
from sspu_golden.spec import Spec, StreamSpec

_MEANINGS = {
    "aclk": "Clock, rising edge",
    "aresetn": "Synchronous reset, active low",
    "irq": "Interrupt, a level, active high",
    "s_axis_tdata": "AXI4-Stream in",
    "m_axis_tdata": "AXI4-Stream out",
    "tkeep": "A bit a byte; only a packet's last beat may be partial",
    "tlast": "Ends a packet",
    "tvalid": "A beat is offered",
    "tready": "The beat is taken",
}


@dataclass(frozen=True)
class Element:
    name: str
    format: str
    range: str
    step: str
    bits: str


def _element(name: str, fmt: Format, port: str, offset: int) -> Element:
    bits = f"{port}[{offset + fmt.bits - 1}:{offset}]"
    if isinstance(fmt, Float):
        largest = largest_finite(fmt)
        return Element(
            name, fmt.name, f"±{largest:g}", f"{fmt.mantissa + 1} significant bits", bits
        )
    codes = fmt.min + fmt.masked, fmt.max
    span = " to ".join(str(code / 2**fmt.fraction if fmt.fraction else code) for code in codes)
    span += f"; code {fmt.min} is −∞" * fmt.masked
    return Element(name, fmt.name, span, f"2^−{fmt.fraction}" if fmt.fraction else "1", bits)


def elements(spec: Spec[Any]) -> list[Element]:
    if not isinstance(spec, StreamSpec):
        return []
    found, offset = [], 0
    for name, fmt in spec.operands.items():
        found.append(_element(name, fmt, "s_axis_tdata", offset))
        offset += 8 * spec.input.field_bytes(fmt)
    return [*found, _element("result", spec.result, "m_axis_tdata", 0)]


def in_lanes(spec: Spec[Any]) -> bool:
    """Whether the streams carry bare elements, with no headers."""
    return isinstance(spec, StreamSpec) and not spec.ARGUMENTS


def meaning(port: Port) -> str:
    return _MEANINGS.get(port.name) or _MEANINGS.get(port.name.split("_")[-1], "AXI4-Lite")


def span(port: Port) -> str:
    return f"[{port.width - 1}:0] " if port.width > 1 else ""


def instance(spec: Spec[Any], module: str, name: str, *, widths: bool = False) -> str:
    """An instance whose ports meet signals of the same names."""
    pins = ports(spec)
    column = max(len(port.name) for port in pins)
    lines = []
    for port in pins:
        line = f"    .{port.name:{column}}({port.name}){',' * (port is not pins[-1])}"
        comment = f"// {port.direction} {span(port)}" if widths else ""
        lines.append(f"{line:{2 * column + 10}}{comment}".rstrip())
    return "\n".join([f"{module} {name} (", *lines, ");"])
