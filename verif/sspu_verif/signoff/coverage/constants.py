"""Prove which bits of a design keep one value for ever, whatever its inputs do."""

import re
from collections.abc import Iterable

from sspu_hdl.design import Design
from sspu_verif.tools import prover

# The cells to cut out, which may then give any value, and ABC's commands. Tables as gates, or
# induction, would leave the prover no chance on a large core.
_THOROUGH = "t:$mem_v2 r:WR_PORTS>0 %i", "scleanup; scorr"
_CHEAP = "t:$mem_v2 t:$mul", "scleanup"
_LARGE_VERILOG = 400_000  # Bytes.
# Undefined state starts at zero, as it does under Verilator.
_SCRIPT = """
read_verilog design.v; hierarchy -top {top}; proc; flatten -noscopeinfo
delete -output; add -output sspu_watched {count}; connect -set sspu_watched {bits}
opt_clean; memory_collect; cutpoint {cut}
memory_map; setundef -zero -init -undriven; opt -fast; techmap; dffunmap; aigmap
opt_clean; write_aiger -zinit model.aig
"""


def constant_bits(design: Design, candidates: Iterable[str]) -> dict[str, bool]:
    """Those of the top module's `name` and `name[bit]` that are proved constant, with values."""
    declared = dict(
        re.findall(r"\b(?:wire|reg) (?:signed )?(?:\[.*?\] )?(\w+)([;,\n]| =| +//)", design.verilog)
    )
    shapes = (re.fullmatch(r"(\w+)(\[\d+\])?", bit) for bit in sorted(set(candidates)))
    bits = [found[0] for found in shapes if found and found[1] in declared]
    if not bits:
        return {}
    cut, search = _CHEAP if len(design.verilog) > _LARGE_VERILOG else _THOROUGH
    script = _SCRIPT.format(
        top=design.name, cut=cut, count=len(bits), bits=",".join(reversed(bits))
    )
    files = {"design.v": design.verilog, "model.ys": script}
    answer = prover.ask(files, f"{search}; write_aiger answer", 3 * prover.EFFORT)
    if not answer:
        return {}
    # An AIGER file has a header, a line for each latch, then each output's literal.
    lines = answer.split(b"\n")
    latches = int(lines[0].split()[3])
    literals = dict(zip(bits, map(int, lines[1 + latches :][: len(bits)]), strict=True))
    return {bit: bool(literal) for bit, literal in literals.items() if literal < 2}
