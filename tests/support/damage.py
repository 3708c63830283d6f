"""Cores with a known fault, for the checks that must find it."""

import re

from sspu_hdl.design import Design


def edited(design, pattern, replacement):
    text, count = re.subn(pattern, replacement, design.verilog)
    assert count
    return Design(design.spec, design.name, text)


def rewired(design, **inputs):
    """The design inside a wrapper that feeds it these Verilog expressions for its inputs."""
    pins = design.spec.ports
    declared = ", ".join(f"{p.direction} [{p.width - 1}:0] {p.name}" for p in pins)
    wires = ", ".join(f".{p.name}({inputs.get(p.name, p.name)})" for p in pins)
    inner = design.verilog.replace(f"module {design.name} (", "module inner (")
    wrapper = f"module {design.name}({declared});\n  inner inner({wires});\nendmodule\n"
    return Design(design.spec, design.name, inner + wrapper)


def wrong_for_one_input(adder):
    """An 8-bit adder that is right but for 5 + 3, where it gives 7."""
    return rewired(adder, s_axis_tdata="s_axis_tdata ^ (s_axis_tdata == 16'h0305)")
