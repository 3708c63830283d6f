"""Vectors in place of unpacked array ports, which the tools lay out in different ways."""

from typing import Any

from pyslang import ast, syntax

from .elaboration import Elaborated, elaborate
from .parsing import nodes, replaced


def _is_array(port: Any) -> bool:
    kind = port.type.canonicalType
    return bool(kind.isUnpackedArray and kind.hasFixedRange and kind.arrayElementType.isIntegral)


def _renamed(module: Elaborated, text: str, old: str, new: str) -> str:
    root, kinds = module.parsed.tree.root, syntax.SyntaxKind
    names = [use.type for use in nodes(root, kinds.HierarchyInstantiation)]
    for declared in nodes(root, kinds.ModuleDeclaration):
        names += [declared.header.name, *([declared.blockName.name] if declared.blockName else [])]
    spans = sorted((n.range.start.offset, n.range.end.offset) for n in names if n.valueText == old)
    return replaced(text, [(start, end, new) for start, end in spans])


def _array_joints(port: Any, direction: str, array: str) -> tuple[int, list[str]]:
    """The vector's width, and the lines that join it to an array of the port's own type."""
    kind = port.type.canonicalType
    element, span = kind.arrayElementType, kind.fixedRange
    bits, sign = element.bitWidth, " signed" if element.isSigned else ""
    net = "wire" if element.isFourState else "bit"
    lines = [f"{net}{sign} [{bits - 1}:0] {array} [{span.left}:{span.right}];"]
    for lane in range(span.width):
        ends = [f"{array}[{span.lower + lane}]", f"\\{port.name} [{lane * bits} +: {bits}]"]
        lines.append("assign {} = {};".format(*(ends if direction == "input" else ends[::-1])))
    return bits * span.width, lines


def with_packed_ports(text: str, top: str) -> str:
    """The text with `top` inside a shell of its name, if it has a port that is an unpacked array.

    The element with the lowest index is lowest in the vector, whichever way the array is declared.
    """
    module = elaborate(text, top)
    symbols = (port for port in module.top.body.portList if port.kind == ast.SymbolKind.Port)
    arrays = {port.name: port for port in symbols if _is_array(port)}
    ports = [p for p in module.ports.values() if p.name in arrays or not p.odd]
    left_open = [p for p in module.ports.values() if p not in ports]
    if not arrays or any(p.direction != "output" for p in left_open):
        return text  # An input that cannot be driven is refused as the roles are bound.
    if any(port.direction == "inout" for port in ports):
        return text
    declared, body, joints = [], list[str](), []
    for number, port in enumerate(ports):
        span, inner = f"{port.left}:{port.right}", f"\\{port.name} "
        if port.name in arrays:
            inner = f"sspu_array_{number}"
            width, lines = _array_joints(arrays[port.name], port.direction, inner)
            span, body = f"{width - 1}:0", body + lines
        declared.append(f"{port.direction} wire [{span}] \\{port.name} ")
        joints.append(f".\\{port.name} ({inner})")
    inside = f"{top}_unpacked"
    body.append(f"{inside} unpacked ({', '.join(joints)});")
    shell = "\n  ".join([f"module {top} ({', '.join(declared)});", *body])
    return f'{_renamed(module, text, top, inside)}\n`line 1 "{top}_shell.v" 0\n{shell}\nendmodule\n'
