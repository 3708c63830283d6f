"""Prove that a fault cannot change an output, at any depth, with ABC's sequential prover."""

import json
from collections.abc import Collection
from math import inf

from sspu_golden.spec.ports import Port
from sspu_verif.tools import prover

from .inject import SWITCH, Mutants, Mutation, injection
from .miter import memories, miter, unknown_outputs
from .window import ESCAPING, OUTSIDE

# Cells after a fault, cells before it, and the widest register among those. A small window is
# quick, and a large one knows more. One with narrow registers has much control and little data.
_WINDOWS = ((6, 30, inf), (12, 200, inf), (100, 400, inf), (25, 500, 6), (400, 800, inf))
_MOST_CELLS = 2500  # Beyond this, the prover cannot so much as read a core within its effort.
_MOST_RAM_BITS = 2048  # Beyond this, a memory as flip-flops is too much for the prover.

# State with no power-up value may start as anything, in either twin.
_MITER_SCRIPT = """
read_json original.json
{fault}
rename {top} faulty
{cuts}
read_verilog miter.v
hierarchy -top miter; proc; flatten -noscopeinfo
memory_map; setundef -zero; opt_clean; techmap; dffunmap; aigmap; opt_clean
write_aiger -zinit model.aig
"""
_MITER_PROOF = "dprove -T 0; write_status answer"  # With no limit in seconds.

_UNKNOWNS_EFFORT = 3 * prover.EFFORT  # It has a fact to find for every stage of a pipeline.
_MOST_ROM_BITS = 1 << 14  # A larger table is cut out, like a RAM.

# A part that is cut out gives any value, and an unknown one if it is asked something unknown.
# All that a RAM holds is known, as nothing unknown may be written.
_CUTS = r"""
`define UNKNOWN(bits) (^(bits) === 1'bx)
module anything #(parameter WIDTH = 1) (input unknown, output [WIDTH-1:0] Y);
  wire [WIDTH-1:0] free;
  \$anyseq #(.WIDTH(WIDTH)) source (.Y(free));
  assign Y = unknown ? {WIDTH{1'bx}} : free;
endmodule

module \$mul (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A; input [B_WIDTH-1:0] B; output [Y_WIDTH-1:0] Y;
  anything #(.WIDTH(Y_WIDTH)) product (.unknown(`UNKNOWN({A, B})), .Y(Y));
endmodule

module \$memrd_v2 (CLK, EN, ARST, SRST, ADDR, DATA);
  parameter MEMID = "", ABITS = 1, WIDTH = 1, CLK_ENABLE = 0, CLK_POLARITY = 0, CE_OVER_SRST = 0;
  parameter TRANSPARENCY_MASK = 0, COLLISION_X_MASK = 0;
  parameter ARST_VALUE = 0, SRST_VALUE = 0, INIT_VALUE = 0;
  input CLK, EN, ARST, SRST; input [ABITS-1:0] ADDR; output [WIDTH-1:0] DATA;
  anything #(.WIDTH(WIDTH)) word (.unknown(`UNKNOWN(ADDR)), .Y(DATA));
endmodule

module \$memwr_v2 (CLK, EN, ADDR, DATA);
  parameter MEMID = "", ABITS = 1, WIDTH = 1, CLK_ENABLE = 0, CLK_POLARITY = 0;
  parameter PORTID = 0, PRIORITY_MASK = 0;
  input CLK; input [WIDTH-1:0] EN, DATA; input [ABITS-1:0] ADDR;
  \$assert known (.EN(1'b1), .A(EN === 0 || !`UNKNOWN({EN, ADDR, DATA})));
endmodule
"""

# The core's own `===` must become `==`, as it would give a known answer about an unknown bit.
# From `techmap` to `xprop` nothing may optimise: it would give unknown bits values of its choice.
_UNKNOWNS_SCRIPT = """
read_json original.json; setundef -zero
{fault}
memory_nordff
{tables}
memory_unpack; delete t:$meminit*; setundef -undriven -zero; opt -fast -keepdc; setundef -zero
chtype -map $eqx $eq; chtype -map $nex $ne
techmap -autoproc -map cuts.v
rename {top} good
read_verilog -noopt -icells watch.v
hierarchy -top watch; flatten -noscopeinfo; dffunmap
xprop -assume-def-inputs; chformal -assume -remove
opt_clean; opt_expr -keepdc; opt_clean; techmap; setundef -anyseq; aigmap; opt_clean
write_aiger -zinit model.aig
"""
_UNKNOWNS_PROOF = "orpos; dc2; pdr -nc; write_status answer"


def _attempt(
    mutants: Mutants, fault: Mutation, cells: Collection[str], *, real_outside: bool = False
) -> bool | None:
    """The proof on these cells, with the memories among them cut out.

    What the other cells give is free, or with `real_outside` what they give in the good core.
    """
    design, netlist = mutants.original, mutants.netlist
    # Left outside, a register's undefined value is at least the same for both twins.
    module = netlist.window(
        [c for c in cells if c == fault.pin[0] or not netlist.starts_undefined(c)]
    )
    good = module
    if real_outside and (outside := module["ports"].get(OUTSIDE)):
        good = netlist.window(netlist.cells)
        good["ports"] = module["ports"] | {
            OUTSIDE: {"direction": "output", "bits": outside["bits"]}
        }
    cut = memories(module["cells"])
    cuts = [
        f"cd {twin}; rename {cell} {memory.name}; expose -evert -sep _ c:{memory.name}; cd .."
        for twin in ("good", "faulty")
        for cell, memory in cut.items()
    ]
    border = [
        Port(name, name == OUTSIDE, len(port["bits"]))
        for name, port in module["ports"].items()
        if name in (OUTSIDE, ESCAPING)
    ]
    injected = injection(netlist, [fault.command], stray_writes=real_outside)
    files = {
        "original.json": json.dumps({"modules": {design.name: module, "good": good}}),
        "miter.v": miter(design.spec, list(cut.values()), border, OUTSIDE if real_outside else ""),
        "model.ys": _MITER_SCRIPT.format(top=design.name, fault=injected, cuts="\n".join(cuts)),
    }
    status = prover.ask(files, _MITER_PROOF).decode().split()
    return {"snl_UNSAT": True, "snl_SAT": False}.get(status[0]) if status else None


def _on_the_whole_core(mutants: Mutants, fault: Mutation) -> bool | None:
    cells = mutants.netlist.cells
    found = memories(cells)
    # With every memory cut out the proof is cheap, but it knows nothing of what they hold.
    verdict = _attempt(mutants, fault, cells)
    if verdict or not (found or any(map(mutants.netlist.starts_undefined, cells))):
        return verdict
    small = {
        cell
        for cell, memory in found.items()
        if not memory.writers or memory.depth * memory.width <= _MOST_RAM_BITS
    } - {fault.pin[0]}
    # Twins that drive a memory differently may still agree, so no counterexample counts.
    return _attempt(mutants, fault, cells.keys() - small, real_outside=True) or None


def stays_unseen(mutants: Mutants, fault: Mutation) -> bool:
    """Whether it is proved that no output that counts is unknown, if the fault's pin is.

    In three-valued logic one core stands for both twins, as a known bit is the same in each. No
    arithmetic is compared, so this settles a fault in data that is not valid, in any pipeline.
    """
    design, netlist = mutants.original, mutants.netlist
    tables = [
        f"memory_map c:{cell}"
        for cell, memory in memories(netlist.cells).items()
        if not memory.writers and memory.depth * memory.width <= _MOST_ROM_BITS
    ]
    injected = injection(netlist, [f"{fault.command} -ctrl {SWITCH} 1 1"])
    files = {
        "original.json": json.dumps({"modules": {design.name: netlist.window(netlist.cells)}}),
        "cuts.v": _CUTS,
        "watch.v": unknown_outputs(design.spec, SWITCH),
        "model.ys": _UNKNOWNS_SCRIPT.format(
            top=design.name, fault=injected, tables="\n".join(tables)
        ),
    }
    return prover.ask(files, _UNKNOWNS_PROOF, _UNKNOWNS_EFFORT).startswith(b"snl_UNSAT")


def is_harmless(mutants: Mutants, fault: Mutation) -> bool | None:
    """True with a proof, False with a counterexample, and None if the prover finds neither."""
    netlist = mutants.netlist
    for ahead, behind, widest in _WINDOWS:
        if ahead + behind > len(netlist.cells) // 2:
            break
        # A counterexample here may need inputs that the rest of the core never gives.
        if _attempt(mutants, fault, netlist.around(fault.pin, ahead, behind, widest)):
            return True
    if len(netlist.cells) > _MOST_CELLS:
        return None
    verdict = _on_the_whole_core(mutants, fault)
    return True if verdict is None and stays_unseen(mutants, fault) else verdict
