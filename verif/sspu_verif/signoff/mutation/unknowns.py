"""Prove a fault harmless by making its pin unknown whenever the fault would change it.

In three-valued logic, the one core then stands for both twins: a bit that is known is the same in
each. So no arithmetic has to be compared. That settles a fault that changes only data that is not
valid, however long the pipeline is in which that data lies.
"""

import json

from sspu_verif.tools import prover

from .inject import SWITCH, Mutants, Mutation, injection
from .miter import memories, unknown_outputs

_EFFORT = 3 * prover.EFFORT  # It has a fact to find for every stage of a pipeline.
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
_SCRIPT = """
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
_PROOF = "orpos; dc2; pdr -nc; write_status answer"


def stays_unseen(mutants: Mutants, fault: Mutation) -> bool:
    """Whether there is a proof that every output that counts is always known."""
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
        "model.ys": _SCRIPT.format(top=design.name, fault=injected, tables="\n".join(tables)),
    }
    return prover.ask(files, _PROOF, _EFFORT).startswith(b"snl_UNSAT")
