"""A core's ports as a VHDL component."""

import re
from collections.abc import Sequence

from sspu_golden.spec.ports import Port

# VHDL-2008's reserved words, and the names that the declaration itself needs.
_TAKEN = """
abs access after alias all and architecture array assert assume assume_guarantee attribute begin
block body buffer bus case component configuration constant context cover default disconnect downto
else elsif end entity exit fairness file for force function generate generic group guarded if impure
in inertial inherit inout is label library linkage literal loop map mod nand new next nor not null
of on open or others out package parameter port postponed procedure process property protected pure
range record register reject release rem report restrict restrict_guarantee return rol ror select
sequence severity shared signal sla sll sra srl strong subtype then to transport type unaffected
units until use variable vmode vprop vunit wait when while with xnor xor std_logic std_logic_vector
"""


def identifier(name: str) -> str:
    """A Verilog name that VHDL would refuse becomes an extended identifier."""
    is_basic = re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name)
    return name if is_basic and name.lower() not in _TAKEN.split() else f"\\{name}\\"


def component(name: str, ports: Sequence[Port]) -> str:
    column = max(len(identifier(port.name)) for port in ports)
    lines = [
        f"    {identifier(port.name):{column}} : {'in ' if port.is_input else 'out'} "
        + (f"std_logic_vector({port.width - 1} downto 0)" if port.width > 1 else "std_logic")
        for port in ports
    ]
    declared = ";\n".join(lines)
    return f"component {identifier(name)} is\n  port (\n{declared}\n  );\nend component;"
