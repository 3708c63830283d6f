"""Which names can be a Verilog module's."""

import re
from typing import Any

from sspu_golden.errors import InputError

from .base import Spec

# SystemVerilog's too, since users compile the file both ways.
_KEYWORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class
clocking cmos config const constraint context continue cover covergroup coverpoint cross deassign
default defparam design disable dist do edge else end endcase endchecker endclass endclocking
endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive
endprogram endproperty endsequence endspecify endtable endtask enum event eventually expect export
extends extern final first_match for force foreach forever fork forkjoin function generate genvar
global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir
include initial inout input inside instance int integer interconnect interface intersect join
join_any join_none large let liblist library local localparam logic longint macromodule matches
medium modport module nand negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1
null or output package packed parameter pmos posedge primitive priority program property protected
pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase
randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran
rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint
shortreal showcancelled signed small soft solve specify specparam static string strong strong0
strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged task this
throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type
typedef union unique unique0 unsigned until until_with untyped use uwire var vectored virtual void
wait wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor bool wone wreal
"""
KEYWORDS = frozenset(_KEYWORDS.split())
# Quartus ignores a module that has the name of one of its primitives. It is blind to case.
_QUARTUS_PRIMITIVES = re.compile(
    r"carry|carry_sum|cascade|clklock|exp|global|row_global|lcell|lut_input|lut_output|opndrn|soft"
    r"|tri|d?latch|dff(e|ea|eas)?|(t|jk|sr)ffe?|alt_(in|out|io)buf(_tri)?(_diff)?"
    r"|alt_bidir_(buf|diff)",
    re.IGNORECASE,
)
_VERILATOR_S_OWN = ("TOP", "std")
_LONGEST = 100  # Names also start the names of files.


def module_name(spec: Spec, name: Any = None) -> str:
    """`name`, if it can head this core's module. None stands for the default name."""
    name = f"sspu_{spec.kind}" if name is None else name
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise InputError(
            f"name {name!r} is no Verilog identifier: use letters, digits and _, no digit first"
        )
    if name in KEYWORDS:
        raise InputError(f"name {name!r} is a Verilog keyword")
    if name in (port.name for port in spec.ports):
        raise InputError(f"name {name!r} is that of one of the core's ports")
    if len(name) > _LONGEST:
        raise InputError(f"name has {len(name)} characters; the limit is {_LONGEST}")
    return name


def new_module_name(spec: Spec, name: Any = None) -> str:
    """Likewise for a new file, which every tool must take. A stored core may have another name."""
    checked = module_name(spec, name)
    if checked in _VERILATOR_S_OWN or _QUARTUS_PRIMITIVES.fullmatch(checked):
        tool = "Verilator" if checked in _VERILATOR_S_OWN else "Quartus"
        raise InputError(
            f"{tool} keeps the name {checked!r} for itself; give another, "
            f"such as --name {checked}_core"
        )
    return checked
