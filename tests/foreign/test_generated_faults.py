"""Seeded small modules with a fault that hides from one reading. None may pass.

Plain Icarus, on the text and on Yosys's own netlist, says whether a module is really wrong.
"""

import random
from pathlib import Path

import pytest

from sspu_verif import tools
from support import long, sspu_cli

_MODULE = """module m(input clk, input signed [3:0] a, b, output reg [3:0] y);
  wire signed [4:0] s = a + b;
  wire [3:0] sat = s > 7 ? 4'd7 : s < -8 ? 4'd8 : s[3:0];
  wire rare = a == {a} && b == {b};
  wire [3:0] bad = sat ^ (rare << {bit});
  reg [3:0] r;
  {body}
endmodule
"""
_OUT = "\nalways @(posedge clk) y <= r;"
_FAULTS = {
    "pragma": [
        "always @* begin r = bad;\n// {vendor} translate_off\n"
        "r = sat;\n// {vendor} translate_on\nend",
        "always @* begin r = sat;\n"
        "case (rare) // {vendor} full_case\n1: r = sat ^ a ^ {a}; endcase end",
        "always @* (* parallel_case *) case (1'b1) rare: r = sat; "
        "a == {a}: r = rare ? ~sat : sat;\n"
        "default: r = sat; endcase",
    ],
    "macro": [
        "\n`ifdef {macro}\nalways @* r = bad;\n`else\nalways @* r = sat;\n`endif",
        "\n`ifndef {macro}\n`define V bad\n`else\n`define V sat\n`endif\nalways @* r = `V;",
    ],
    "x": [
        "always @* begin r = sat; if (rare) r[{bit}] = 1'bx; end",
        "reg [3:0] never; always @* r = rare ? sat | never : sat;",
        "wire [3:0] open; always @* r = rare ? sat + open : sat;",
        "reg [3:0] t[0:0]; initial t[0] = 0; always @* r = sat ^ t[rare];",
        "reg k; always @* if (k) r = ~sat; else r = sat; always @(posedge clk) k <= ~k;",
    ],
    "race": [
        "always @* r = sat;\nalways @(posedge clk) if (rare) y <= bad;",
        "always @* r = sat;\nalways @(posedge clk) if (!rare) y <= sat; else y <= ~sat;",
    ],
    "sensitivity": ["always @({operand}) r = a + b > 7 ? 7 : a + b < -8 ? -8 : a + b;"],
}
_BENCH = """module bench;
  reg clk = 0; reg signed [3:0] a, b; wire [3:0] y; integer i, s, wrong = 0;
  m m(clk, a, b, y);
  initial begin
    for (i = 0; i < 512; i = i + 1) begin
      #1 if (i < 256) {a, b} = i; else {b, a} = i;
      #1 clk = 1; #1 clk = 0; s = a + b; s = s > 7 ? 7 : s < -8 ? -8 : s;
      wrong = wrong + (y !== s[3:0]);
    end
    $display("%0d", wrong);
  end
endmodule
"""


def module(kind, seed):
    rng = random.Random(seed)
    values = {
        "a": rng.randrange(-8, 8),
        "b": rng.randrange(-8, 8),
        "bit": rng.randrange(4),
        "vendor": rng.choice(["synopsys", "synthesis"]),
        "macro": rng.choice(["SYNTHESIS", "YOSYS"]),
        "operand": rng.choice("ab"),
    }
    body = _FAULTS[kind][seed % len(_FAULTS[kind])].format(**values)
    return _MODULE.format(body=body + _OUT, **values)


def wrong_results(file):
    Path("bench.v").write_text(_BENCH)
    tools.run([tools.require("iverilog"), "-o", "plain.vvp", "bench.v", file], Path())
    return int(tools.run([tools.require("vvp"), "-n", "plain.vvp"], Path()).stdout.split()[-1])


def is_wrong():
    if wrong_results("m.v"):
        return True
    tools.yosys("read_verilog m.v; synth -noabc -top m; write_verilog -noattr gates.v", Path())
    return bool(wrong_results("gates.v"))


def sweep():
    ports = [f"--port={pair}" for pair in ("clock=clk", "a=a", "b=b", "out_data=y")]
    return sspu_cli(
        "sweep", "add", "--n", 4, "--rtl", "m.v", *ports, "--latency", 1, "--state", "state"
    )


_GRID = [(kind, seed) for kind, forms in _FAULTS.items() for seed in range(2 * len(forms))]
_USUAL = {("pragma", 0), ("race", 0)}


@pytest.mark.parametrize(("kind", "seed"), [c if c in _USUAL else long(*c) for c in _GRID])
def test_a_generated_fault_gets_no_pass(kind, seed):
    Path("m.v").write_text(module(kind, seed))
    assert is_wrong(), "the generator made a sound module"
    outcome = sweep()
    assert outcome.out.startswith("FAIL") or "has two drivers" in outcome.err, outcome


@pytest.mark.long
def test_the_same_module_with_no_fault_passes():
    Path("m.v").write_text(_MODULE.format(body=f"always @* r = sat;{_OUT}", a=0, b=0, bit=0))
    assert not is_wrong() and sweep().status == 0
