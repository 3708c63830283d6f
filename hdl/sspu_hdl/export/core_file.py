"""A core's Verilog file: what it says about itself, and then its module."""

import shlex

from sspu_golden.sharing import Shared
from sspu_golden.spec import Spec
from sspu_golden.spec.port_notes import describe, timing
from sspu_golden.version import VERSION

from .amd_buses import port_attributes
from .layout import PortText
from .verilog import to_verilog


def one_line(text: str) -> str:
    """Users' text, such as an expression, must not end the comment that holds it."""
    return " ".join(text.split())


def command(spec: Spec, name: str) -> str:
    if isinstance(spec, Shared):
        return f"sspu generate {name}.json"
    return one_line(shlex.join(["sspu", "generate", *spec.flags, "--name", name]))


def core_verilog(spec: Spec, name: str, netlist: str, latency: int | None) -> str:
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
    attributes = port_attributes(spec.ports)
    texts = {p.name: PortText(describe(spec, p), attributes.get(p.name, ())) for p in spec.ports}
    module = to_verilog(netlist, name, list(texts), texts)
    return "".join(f"// {line}\n" for line in header) + "\n" + module
