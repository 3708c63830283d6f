"""From an Amaranth component to RTLIL, Yosys's form of a netlist."""

import re
from collections.abc import Collection
from functools import partial

from amaranth.lib import wiring

from sspu_golden.target import Target

from ..parts.amaranth_private import rtlil_and_registers
from ..parts.lane_pairs import pair_equal_tables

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


def to_rtlil(
    component: wiring.Component, name: str, target: Target | None = None, *, sources: bool = False
) -> str:
    """With a `target`, equal tables share its block RAMs."""
    paired = partial(pair_equal_tables, target=target)
    text, registers = rtlil_and_registers(component, name, paired, sources=sources)
    text = re.sub(r"^ *attribute \\enum_.*\n", "", text, flags=re.MULTILINE)
    modules = []
    for module in text.split("\nend\n"):
        for path in re.findall(r"^module \\(\S+)", module, re.MULTILINE):
            module = _with_registers_marked(module, registers[path])
        modules.append(_without_scratch_contents(module))
    return "\nend\n".join(modules)
