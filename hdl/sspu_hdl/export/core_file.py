"""A core's Verilog file: what it says about itself, and then its module."""

import shlex
import warnings

from sspu_golden.spec import Spec
from sspu_golden.spec.port_notes import describe, timing
from sspu_golden.version import VERSION

from .verilog import to_verilog

_VERILATOR_S_OWN = ("TOP", "std")


def one_line(text: str) -> str:
    """Users' text, such as an expression, must not end the comment that holds it."""
    return " ".join(text.split())


def command(spec: Spec, name: str) -> str:
    return one_line(shlex.join(["sspu", "generate", *spec.flags, "--name", name]))


def core_verilog(spec: Spec, name: str, netlist: str, latency: int | None) -> str:
    if name in _VERILATOR_S_OWN:
        warnings.warn(f"Verilator keeps the name {name} for itself; choose another", stacklevel=1)
    # Each line starts with a word of ours: tools take some first words for directives.
    facts = {
        "Module": name,
        "Function": spec.summary,
        "Formats": "; ".join(f"{end} is {fmt.name}" for end, fmt in spec.ends.items()),
        "Timing": timing(spec, latency),
    }
    header = [f"{label + ':':9} {one_line(fact)}" for label, fact in facts.items() if fact]
    header += [f"Made by SSPU {VERSION} with: {command(spec, name)}"]
    header += ["SPDX-License-Identifier: Apache-2.0"]
    notes = {port.name: describe(spec, port) for port in spec.ports}
    module = to_verilog(netlist, name, list(notes), notes)
    return "".join(f"// {line}\n" for line in header) + "\n" + module
