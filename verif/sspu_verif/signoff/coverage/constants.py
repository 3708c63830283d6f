"""Prove which bits of a design keep one value for ever, whatever its inputs do."""

import re
from collections.abc import Iterable

from sspu_hdl.design import Design

from .. import prover

# What is cut out may give any value, which can only make a proof harder.
_WRITABLE_MEMORIES = "t:$mem_v2 r:WR_PORTS>0 %i"
_MEMORIES_AND_MULTIPLIERS = "t:$mem_v2 t:$mul"
_LARGE_VERILOG = 400_000  # Past this many bytes, tables as gates leave the prover no chance.
# Undefined state starts at zero, as it does under Verilator.
_SCRIPT = """
read_verilog design.v; hierarchy -top {top}; proc; flatten -noscopeinfo
delete -output; add -output sspu_watched {count}; connect -set sspu_watched {bits}
opt_clean; memory_collect; cutpoint {cut}
memory_map; setundef -zero -init; opt -fast; techmap; dffunmap; aigmap
opt_clean; write_aiger -zinit model.aig
"""


def constant_bits(design: Design, candidates: Iterable[str]) -> dict[str, bool]:
    """Those of the top module's `name` and `name[bit]` that are proved constant, with values."""
    declared = dict(
        re.findall(r"\b(?:wire|reg) (?:signed )?(?:\[.*?\] )?(\w+)(;| =)", design.verilog)
    )
    shapes = (re.fullmatch(r"(\w+)(\[\d+\])?", bit) for bit in sorted(set(candidates)))
    bits = [found[0] for found in shapes if found and found[1] in declared]
    if not bits:
        return {}
    cut = _MEMORIES_AND_MULTIPLIERS if len(design.verilog) > _LARGE_VERILOG else _WRITABLE_MEMORIES
    script = _SCRIPT.format(
        top=design.name, cut=cut, count=len(bits), bits=",".join(reversed(bits))
    )
    files = {"design.v": design.verilog, "model.ys": script}
    answer = prover.ask(files, "scleanup; scorr; write_aiger answer", 3 * prover.CPU_SECONDS)
    if not answer:
        return {}
    # An AIGER file has a header, a line for each latch, then each output's literal.
    lines = answer.split(b"\n")
    latches = int(lines[0].split()[3])
    literals = dict(zip(bits, map(int, lines[1 + latches :][: len(bits)]), strict=True))
    return {bit: bool(literal) for bit, literal in literals.items() if literal < 2}
