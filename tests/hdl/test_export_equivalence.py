"""The Verilog that is shipped, after every rewriting of Yosys's text, is the netlist's equal."""

import random
import re

import pytest
from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from sspu_hdl.export.verilog import lowering, run_yosys, to_rtlil, to_verilog
from sspu_hdl.parts.memory import Rom
from sspu_verif.tools import prover
from support import design, long

# What is undefined, such as a RAM at power-up, is zero on both sides.
_GATES = "memory_collect; setundef -zero -params -undriven; memory_map; setundef -zero -init"
_MITER = f"""
read_rtlil netlist.il; rename {{top}} netlist; {_GATES}; design -stash netlist
read_verilog shipped.v; proc; rename {{top}} shipped; {_GATES}
design -copy-from netlist netlist
miter -equiv -flatten netlist shipped miter; hierarchy -top miter
dffunmap; opt_clean; techmap -map rows.v
techmap; setundef -zero -undriven; aigmap; opt_clean
write_aiger -zinit model.aig
"""
# Yosys's own multipliers order their adders by the wires' names, and SAT cannot match two such.
_MULTIPLIER_BY_ROWS = """
(* techmap_celltype = "$mul" *)
module by_rows (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] a = {{Y_WIDTH{A_SIGNED && A[A_WIDTH-1]}}, A};
  wire [Y_WIDTH-1:0] b = {{Y_WIDTH{B_SIGNED && B[B_WIDTH-1]}}, B};
  wire [Y_WIDTH*(Y_WIDTH+1)-1:0] sums;
  assign sums[0+:Y_WIDTH] = 0;
  genvar i;
  for (i = 0; i < Y_WIDTH; i = i + 1)
    assign sums[Y_WIDTH*(i+1)+:Y_WIDTH] = sums[Y_WIDTH*i+:Y_WIDTH] + (b[i] ? a << i : 1'b0);
  assign Y = sums[Y_WIDTH*Y_WIDTH+:Y_WIDTH];
endmodule
"""
# The first is quicker on RAMs, and the second gets further through arithmetic.
_PROVERS = ("&get -n; &scl; &lcorr; &scorr; &put", "scleanup; lcorr; scorr")


def is_equal(netlist, verilog, top):
    """Proved by induction, with registers paired by what they do and not by their names."""
    files = {
        "netlist.il": run_yosys(netlist, f"{lowering(top)}; write_rtlil"),
        "shipped.v": verilog,
        "rows.v": _MULTIPLIER_BY_ROWS,
        "model.ys": _MITER.format(top=top),
    }
    for commands in _PROVERS:
        if answer := prover.ask(files, f"{commands}; write_aiger answer"):
            header, *lines = answer.split(b"\n")
            if lines[int(header.split()[3])] == b"0":  # The output follows the latches.
                return True
    return False


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gelu", {"n": 10, "b": 6, "no_dsp": True}),
        long("rmsnorm", {"n": 8, "b": 4, "length": 4}),
        long("softmax", {"n": 6, "b": 2, "d": 2, "mask": True}),
        long("fadd", {"dtype": "bf16"}),
        long("sum", {"dtype": "int8"}),
    ],
)
def test_a_core_s_verilog_equals_its_netlist(kind, options):
    core = design(kind, **options)
    assert is_equal(core.rtlil, core.verilog, core.name)


class Mixture(wiring.Component):
    """Random expressions of mixed widths and signs, and tables with each kind of port."""

    def __init__(self):
        super().__init__({"a": In(4), "b": In(3), "c": In(1), "y": Out(256), "words": Out(24)})

    def elaborate(self, platform):
        m, rng = Module(), random.Random(1)
        leaves = [self.a, self.b, self.c, self.a[0], self.b.as_signed(), self.a[1:]]
        operators = [
            *(lambda x, y: x & y, lambda x, y: x | y, lambda x, y: x ^ y, lambda x, y: ~x),
            *(lambda x, y: x + y, lambda x, y: x - y, lambda x, y: x <= y, lambda x, y: x == y),
            *(lambda x, y: x.any(), lambda x, y: x.all(), lambda x, y: x.xor(), lambda x, y: -x),
            *(lambda x, y: Mux(y[0], x, y), lambda x, y: x.as_signed(), lambda x, y: x[-1]),
            lambda x, y: x >> y[0],
        ]

        def expression(depth):
            if not depth:
                return rng.choice(leaves)
            return rng.choice(operators)(expression(depth - 1), expression(depth - 1))

        for index in range(64):
            value = Signal(4, name=f"value{index}")
            m.d[rng.choice(["comb", "sync"])] += value.eq(expression(4))
            m.d.comb += self.y.word_select(index, 4).eq(value)

        rows = [rng.randrange(64) for _ in range(16)]
        m.submodules.shared = shared = Rom(6, rows, block_ram=True)
        m.submodules.unclocked = unclocked = Rom(6, rows[::-1], block_ram=False)
        m.submodules.short = short = Rom(6, rows[:4], block_ram=False)
        ports = [shared.read_port(), shared.read_port(), unclocked.read_port(domain="comb")]
        addresses = [self.b, self.b | 8, self.a, self.b[:2]]
        for index, port in enumerate([*ports, short.read_port()]):
            m.d.comb += port.addr.eq(addresses[index])
            m.d.comb += self.words.word_select(index, 6).eq(port.data)
        return m


@pytest.fixture(scope="module")
def mixture():
    netlist = to_rtlil(Mixture(), "mixture")
    return netlist, to_verilog(netlist, "mixture", ["clk", "rst", "a", "b", "c", "y", "words"])


READINGS = {
    "Yosys": lambda verilog: verilog,
    "other tools": lambda verilog: f"`undef YOSYS\n{verilog}",
    "Yosys, with no array filled": lambda verilog: re.sub(
        r"  initial begin\n(    .*\n)+  end\n", "", verilog
    ),
}


@pytest.mark.parametrize("reading", READINGS)
def test_folded_expressions_and_every_form_of_table_equal_the_netlist(mixture, reading):
    netlist, verilog = mixture
    assert "`ifdef YOSYS" in verilog and "(input [3:0] row)" in verilog
    assert is_equal(netlist, READINGS[reading](verilog), "mixture")


def test_a_wrong_row_is_no_equal(mixture):
    netlist, verilog = mixture
    wrong = verilog.replace("2'd3: short_output", "2'd2: short_output")
    assert wrong != verilog
    assert not is_equal(netlist, wrong, "mixture")
