"""What the data sheet and the bench say about a core's elements and ports."""

from dataclasses import dataclass

from sspu_golden.formats import Float, Format
from sspu_golden.formats.quantize import largest_finite
from sspu_golden.spec import Spec
from sspu_golden.spec.port_notes import places
from sspu_golden.spec.ports import Port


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
    span = " to ".join(str(code if fmt.is_whole else float(fmt.values(code))) for code in codes)
    if fmt.masked:
        span += f"; code {fmt.min} is −∞"
    if fmt.zero:
        span += f"; code {fmt.zero} is 0"
    step = f"2^{-fmt.fraction}".replace("-", "−") if fmt.fraction else f"{float(fmt.step):g}"
    return Element(name, fmt.name, span, step, bits)


def elements(spec: Spec) -> list[Element]:
    pins = spec.pins
    return [
        _element(name, fmt, pins[role].name, low) for name, (fmt, role, low) in places(spec).items()
    ]


def span(port: Port) -> str:
    return f"[{port.width - 1}:0] " if port.width > 1 else ""


def instance(spec: Spec, module: str, name: str, *, widths: bool = False) -> str:
    """An instance whose ports meet signals of the same names."""
    pins = spec.ports
    column = max(len(port.name) for port in pins)
    lines = []
    for port in pins:
        line = f"    .{port.name:{column}}({port.name}){',' * (port is not pins[-1])}"
        comment = f"// {port.direction} {span(port)}" if widths else ""
        lines.append(f"{line:{2 * column + 10}}{comment}".rstrip())
    return "\n".join([f"{module} {name} (", *lines, ");"])
