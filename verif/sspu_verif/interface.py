"""Check that a user's own Verilog has the module and ports that its options call for."""

import re

from sspu_golden.errors import InputError
from sspu_golden.ports import ports
from sspu_hdl.design import Design

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)


def require_ports(design: Design) -> None:
    """Refuse a file made for other options, before a simulator does so less clearly.

    Only a port's presence and a literal `[msb:0]` are read. The simulators judge the rest.
    """
    if design.own_verilog is None:
        return
    text = _COMMENT.sub(" ", design.own_verilog)
    modules = dict(re.findall(r"\bmodule\s+(\w+)(.*?)\bendmodule\b", text, re.DOTALL))
    if design.name not in modules:
        hint = f"; it has {min(modules, key=len)}, so set --name" if modules else ""
        raise InputError(f"the Verilog has no module {design.name}{hint}")
    body = modules[design.name]
    for port in ports(design.spec):
        if not re.search(rf"\b{port.name}\b", body):
            raise InputError(f"module {design.name} has no port {port.name}; check the options")
        declaration = rf"\b{port.direction}\s+(?:\w+\s+)*\[\s*(\d+)\s*:\s*0\s*\]\s*{port.name}\b"
        if (found := re.search(declaration, body)) and int(found[1]) + 1 != port.width:
            raise InputError(
                f"{port.name} of module {design.name} has {int(found[1]) + 1} bits, "
                f"but these options give it {port.width}"
            )
