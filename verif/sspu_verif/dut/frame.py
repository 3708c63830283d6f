"""A user's module behind a port for each role, for the tools that need no adapter."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from sspu_golden.spec.ports import Port
from sspu_hdl.design import Design

from .binding import Bits, bind
from .design import rtl_of, wiring_of
from .elaboration import elaborate

INSTANCE = "dut"


def _wire(bits: Bits) -> str:
    return f"\\{INSTANCE}_{bits.port} [{bits.start} +: {bits.width}]"


@dataclass(frozen=True)
class Frame:
    """A Verilog module of wires alone. `ports` are named after their roles, and include a clock."""

    ports: list[Port]
    verilog: str

    @classmethod
    def around(cls, design: Design, name: str, without: Collection[str] = ()) -> Self:
        """The outputs with the roles in `without` are left open."""
        module = elaborate(rtl_of(design).text, design.name)
        binding = bind(design.spec, design.name, wiring_of(design), module.ports)
        is_input = {port.name: port.is_input for port in binding.ports}
        ports = {"clock": Port("clock", True, 1, "clock")}
        body = [f"wire [{p.width - 1}:0] \\{INSTANCE}_{p.name} ;" for p in binding.ports]
        body += [f"assign {_wire(bits)} = {bits.width}'d{n};" for bits, n in binding.ties.items()]
        for role, parts in binding.roles.items():
            if role not in without:
                driven = is_input[parts[0].port]
                ports[role] = Port(role, driven, sum(bits.width for bits in parts), role)
                joined = "{" + ", ".join(map(_wire, reversed(parts))) + "}"
                body.append(
                    f"assign {joined} = {role};" if driven else f"assign {role} = {joined};"
                )
        joints = ", ".join(f".\\{p.name} (\\{INSTANCE}_{p.name} )" for p in binding.ports)
        body.append(f"{design.name} {INSTANCE} ({joints});")
        head = ", ".join(f"{p.direction} wire [{p.width - 1}:0] {p.name}" for p in ports.values())
        verilog = "\n  ".join([f"module {name} ({head});", *body]) + "\nendmodule\n"
        return cls(list(ports.values()), verilog)
