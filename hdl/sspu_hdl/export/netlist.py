"""From an Amaranth component to RTLIL, Yosys's form of a netlist."""

import re
from collections.abc import Collection

from amaranth.lib import wiring

from ..parts.amaranth_private import rtlil_and_registers

REGISTER_MARKS = ("register", "own_name")
"""Of several names for one signal, Yosys keeps that with the most attributes, `init` among them."""


def _with_registers_marked(module: str, registers: Collection[str]) -> str:
    """Otherwise a register takes the name of any port or wire that it drives."""
    marks = "".join(f"  attribute \\{mark} 1\n" for mark in REGISTER_MARKS)
    wire = re.compile(r"^ *wire .*\\(\S+)$", re.MULTILINE)
    return wire.sub(lambda found: marks + found[0] if found[1] in registers else found[0], module)


def _without_scratch_contents(module: str) -> str:
    """A memory with the attribute `scratch` is written before it is read, so it starts unknown."""
    for memory in re.findall(
        r"attribute \\scratch .*\n(?:.*attribute.*\n)*\s*memory .* \\(\S+)", module
    ):
        owner = re.escape(f'parameter \\MEMID "\\\\{memory}"')
        module = re.sub(rf" *cell \$meminit\S* .*\n *{owner}\n(?:.*\n)*? *end\n", "", module)
    return module


def to_rtlil(component: wiring.Component, name: str, *, sources: bool = False) -> str:
    text, registers = rtlil_and_registers(component, name, sources=sources)
    text = re.sub(r"^ *attribute \\enum_.*\n", "", text, flags=re.MULTILINE)
    modules = []
    for module in text.split("\nend\n"):
        for path in re.findall(r"^module \\(\S+)", module, re.MULTILINE):
            module = _with_registers_marked(module, registers[path])
        modules.append(_without_scratch_contents(module))
    return "\nend\n".join(modules)
