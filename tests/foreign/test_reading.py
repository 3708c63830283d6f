"""How a user's files and words are taken, short of simulating them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.dut.design import ForeignDesign
from sspu_verif.dut.elaboration import Elaborated
from sspu_verif.dut.limits import InputLimits
from sspu_verif.dut.pragmas import pragma_that_matters, without_timing
from sspu_verif.dut.sources import for_synthesis
from sspu_verif.dut.synthesisers import VENDORS, YOSYS
from sspu_verif.dut.wiring import Sources, Wiring
from sspu_verif.signoff.sweep import Sweep
from support import sspu_cli
from support.foreign_cases import MODULES, words

TANH = make_spec("tanh", n=8, b=4)
TOP = """`include "width.vh"
module top #(parameter SHIFT = 0, FILE = "t.hex") (input [`WIDTH-1:0] x, output [7:0] y);
  reg [7:0] rom[0:255];
  initial $readmemh(FILE, rom);
  assign y = rom[x] >> SHIFT `ifdef MORE + `MORE `endif;
endmodule
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())


def read(*files, wiring=None, **more):
    return ForeignDesign.read(
        TANH, Sources(tuple(map(Path, files)), **more), wiring or Wiring(), None
    )


def test_builds_and_records_are_keyed_on_all_that_goes_in():
    write({"src/top.v": TOP, "src/width.vh": "`define WIDTH 8", "src/t.hex": "1", "u.hex": "3"})
    designs = [read("src/top.v")]
    designs += [read("src/top.v", defines=(f"MORE={more}",)) for more in (1, 2)]
    designs += [
        read("src/top.v", parameters=given) for given in ({"SHIFT": "1"}, {"FILE": "u.hex"})
    ]
    for change in ({"src/t.hex": "2"}, {"t.hex": "4"}, {"src/width.vh": "`define WIDTH 7"}):
        write(change)
        designs.append(read("src/top.v"))
    assert len({design.rtl.text for design in designs}) == len(designs)
    designs.append(read("src/top.v", wiring=Wiring(latency=1)))
    sweeps = [*map(Sweep, designs), Sweep(designs[0], within=2)]
    assert len({sweep.key for sweep in sweeps}) == len(sweeps)
    assert {path.name for path in designs[0].files} == {"top.v", "width.vh", "t.hex"}


def test_each_instance_gets_its_own_table_and_a_dead_branch_needs_none():
    text = """module rom #(parameter F = "") (output [7:0] y);
      reg [7:0] m[0:0]; assign y = m[0];
      initial if (F != "") $readmemh(F, m);
      if (0) initial $readmemb("absent.bin", m);
    endmodule
    module top; rom #("p.hex") p(); rom #({"q", ".hex"}) q(); rom r(); endmodule"""
    write({"top.v": text, "p.hex": "1", "inc/q.hex": "2"})
    assert sorted(read("top.v", folders=(Path("inc"),)).rtl.tables.values()) == [b"1", b"2"]


def test_a_file_as_an_editor_saves_it_is_read():
    write({"top.v": b"\xef\xbb\xbf// Gr\xf6\xdfe\r\nmodule top(input x);\r\nendmodule\r\n"})
    assert read("top.v").name == "top"


def test_a_string_in_another_encoding_is_refused():
    write({"top.v": b'module top; initial $display("Gr\xf6\xdfe"); endmodule'})
    with pytest.raises(InputError, match="UTF-8"):
        read("top.v")


@pytest.mark.parametrize(
    "hidden",
    [
        "`ifndef SYNTHESIS\nwire w;\n`endif",
        "// synthesis translate_off\nwire w;\n// synthesis translate_on",
        "/* pragma translate_off */\n`ifndef NO\nwire w;\n`endif\n/* pragma translate_on */",
        "// synopsys translate_off\n`define W wire w;\n`W\n// synopsys translate_on",
        "// RTL_SYNTHESIS OFF\nwire w;\n// RTL_SYNTHESIS ON",
        "// translate_off\nwire w;\n// translate_on",
        "/** ambit synthesis off **/ wire w; /** ambit synthesis on **/",
        "/// pragma synthesis_off\n// Keep synthesis on hold.\nwire w;\n/// pragma synthesis_on",
    ],
)
def test_code_that_is_hidden_from_synthesis_is_left_out_of_its_text(hidden):
    write({"top.v": f"module top;\n{hidden}\nreg r;\nendmodule"})
    text = for_synthesis(read("top.v"), YOSYS).text
    assert "wire" in read("top.v").rtl.text and "wire" not in text and "reg" in text


_SIMULATING = "// synthesis translate_off\n{}\n// synthesis translate_on\n"
_AS_HDL = "// synthesis read_comments_as_HDL on\n{}\n// synthesis read_comments_as_HDL off\n"
_UNLESS_SIM = "`ifndef SIM\nwire w;\n`endif"


@pytest.mark.parametrize(
    ("text", "seen_by"),
    [
        ("`ifndef YOSYS\nwire w;\n`endif", "Vivado Quartus Synplify"),
        ("`ifdef ALTERA_RESERVED_QIS\nwire w;\n`endif", "Quartus"),
        ("`ifdef synthesis\nwire w;\n`endif", "Synplify"),
        (_SIMULATING.format("`define SIM") + _UNLESS_SIM, "Vivado Quartus Synplify"),
        (_SIMULATING.format('`include "sim.vh"') + _UNLESS_SIM, "Vivado Quartus Synplify"),
        (f'`include "hidden.vh"\n{_UNLESS_SIM}', "Vivado Quartus Synplify"),
        (_SIMULATING.format("`ifndef NO\n`define W wire w;\n`W\n`endif"), ""),
        (_AS_HDL.format("// wire w; // A remark."), "Quartus"),
        (_AS_HDL.format("/* wire w; */"), "Quartus"),
        (_AS_HDL.format("") + "// wire w;", ""),
    ],
)
def test_each_synthesiser_sees_its_own_text(text, seen_by):
    write({"sim.vh": "`define SIM\n", "hidden.vh": _SIMULATING.format("`define SIM")})
    write({"top.v": f"module top;\n{text}\nreg r;\nendmodule"})
    texts = {tool.name: for_synthesis(read("top.v"), tool).text for tool in (YOSYS, *VENDORS)}
    assert [name for name in texts if "wire" in texts[name]] == seen_by.split()
    assert all("reg" in text for text in texts.values())


def test_synthesis_ignores_delays_and_sensitivity_lists():
    text = """module top(input c, a, b, output reg p, q, output r);
      assign #(1, 2) r = a; always @(a) p = #3 a & b; always @(posedge c) #4 q <= a; endmodule"""
    bare = "assign r = a; always @* p = a & b; always @(posedge c) q <= a; endmodule"
    assert " ".join(without_timing(text, "top").split()).endswith(bare)


@pytest.mark.parametrize(
    ("statement", "found"),
    [
        ("case (x) // synopsys full_case\n0: r = 0; 1: r = 1; endcase", "full_case"),
        ("case (x) // synopsys full_case\n0, 1: r = 0; 2, 3: r = 1; endcase", None),
        ("case (x) /* synthesis full_case parallel_case */ 0: r = 0; default r = 1; endcase", None),
        ("(* parallel_case *) casez (x) 2'b1?: r = 0; 2'b?1: r = 1; endcase", "parallel_case"),
        ("priority case (x) 0: r = 0; endcase", "full_case"),
        ("case (x) /* Altera full_case */ 0: r = 0; endcase", "full_case"),
        ("case (x) 0: r = 0; endcase", None),
        ("unique if (x[0]) r = 0; else if (x[1]) r = 1; else r = 0;", "unique if"),
        ("priority if (x[0]) r = 0; else if (x[1]) r = 1;", "priority if"),
        ("priority if (x[0]) r = 0; else if (x[1]) r = 1; else r = 0;", None),
    ],
)
def test_a_case_pragma_matters_unless_it_is_plainly_true(statement, found):
    write({"top.v": f"module top(input [1:0] x, output reg r); always @* {statement} endmodule"})
    module = Elaborated(for_synthesis(read("top.v"), YOSYS).text, "top")
    assert pragma_that_matters(module) == (found and f"the {found} at top.v:1")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('reg m[0:1];\ninitial $readmemh("gone.hex", m);', "top.v:3: the table gone.hex is not"),
        ("reg m[0:1]; reg [63:0] f; initial $readmemh(f, m);", "needs a literal or a parameter"),
        ("integer f, v; initial v = $fgetc(f);", r"\$fgetc"),
        ('`include "gone.vh"', "top.v:2: .*gone.vh"),
        ("absent u();", "top.v:2: unknown module 'absent'"),
        ("assign = ;", "top.v:2"),
        ("endmodule module top;", "defines module top twice|it has top, top"),
        ("endmodule module other;", "it has top, other, so set --name"),
    ],
)
def test_sources_that_cannot_be_checked_are_refused(body, cause):
    write({"top.v": f"module top;\n{body}\nendmodule\n"})
    with pytest.raises(InputError, match=cause):
        read("top.v")


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("assign y = x[0] ? x : 'z;", "a tri-state driver"),
        ("localparam OFF = 2'b??; assign y = x[0] ? x : OFF;", "a tri-state driver"),
        ("bufif1(y[0], x[0], x[1]);", "a tri-state gate"),
        ("assign y = x; assign y[1] = 0;", "two drivers of y"),
        ("assign y[0] = x[1]; assign y[1] = x[0];", None),
        ("reg r; always @* casez (x) 2'b1?: r = 1; default: r = x === 2'bzz; endcase", None),
        ("localparam P = 2'b1?; reg r; always @* casez (x) P: r = 1; endcase", None),
        ("assign y = x inside {2'b1?};", None),
    ],
)
def test_tri_states_are_told_from_patterns(body, found):
    module = Elaborated(f"module top(input [1:0] x, output [1:0] y); {body} endmodule", "top")
    assert module.tri_state == (found and f"{found} at top.v:1")


def changed(name, old, new):
    line = "\0".join(map(str, words(name)))
    old, new = (text.replace(" ", "\0") for text in (old, new))
    assert old in line
    return line.replace(old, new).split("\0")


@pytest.mark.parametrize("command", ["run a.npy b.npy --codes", "sweep", "verify"])
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("clock=", "clk=", "there is no role 'clk'"),
        ("=vi", "=valid", "there is no port valid for the role in_valid"),
        ("=vi", "=vo", "vo is an output, but the role in_valid needs an input"),
        ("=q", "=q[6:0]", "q[6:0] has 7 bits, but these options give the role out_data 8"),
        ("=q", "=q[8:1]", "no slice of q[7:0]"),
        (" --port reset=rst", "", "the input rst has no role"),
        ("reset=rst", "reset=rst --tie rst=0", "rst is given two roles or ties"),
        ("--port reset=rst", "--tie rst=2", "2 does not fit"),
        (" --port out_valid=vo", "", "--latency must say when to look"),
        (" --port out_data=q", "", "no port has the role out_data"),
        ("in_valid=", "enable=", "out_valid needs the role in_valid"),
    ],
)
def test_a_wrong_description_gets_one_line_with_the_ports(command, old, new, cause):
    command, *more = command.split()
    outcome = sspu_cli(command, *changed("valid_only", old, new), *more)
    ports = "input clk, input rst, input vi, input d[15:0], output vo, output q[7:0]"
    outcome.assert_refused("module valid_only", cause, ports)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("", "there is no port aclk: check the options, or use --port"),
        ("--port in_data=x,x", "lists 2 ports, but --lanes is 1"),
        ("--param WIDE=1", "no such parameter; it has W"),
        ("--param W=1;", "no Verilog value"),
        ("--port x", "ROLE=NAME"),
        ("--tie x=low", "takes a number"),
        ("--range 2,1", "LOW,HIGH"),
        ("--range 300,400", "holds no value"),
        ("--latency -1", "--latency"),
        ("-D 2X", "-D takes"),
    ],
)
def test_bad_words_are_refused(more, cause):
    write({"top.sv": "module top #(W = 8) (input [W-1:0] x[2]); endmodule"})
    sspu_cli("sweep", "add", "--n", 8, "--rtl", "top.sv", *more.split()).assert_refused(cause)


def test_a_description_needs_verilog():
    sspu_cli("sweep", "add", "--n", 8, "--latency", 1).assert_refused("--latency needs --rtl")


def test_an_output_never_replaces_a_table():
    shutil.copy(MODULES / "tables/tanh.hex", ".")
    outcome = sspu_cli("run", *words("loaded_table"), "x.npy", "--codes", "-o", "tanh.hex")
    outcome.assert_refused("also an input")


@pytest.mark.parametrize(
    ("spec", "wiring", "kept"),
    [
        (TANH, Wiring(range=(-0.26, 0.125)), [-4, 2]),
        (TANH, Wiring(sign_magnitude=True), [-127, 127]),
        (make_spec("fadd", dtype="fp16"), Wiring(range=(-1, 0.3)), [-1, 0.2998046875]),
    ],
)
def test_limits_keep_just_the_inputs_in_range(spec, wiring, kept):
    fmt, limits = spec.input.fields[0], InputLimits.of(spec, wiring)
    job = spec.job(*[fmt.from_bits(np.arange(1 << fmt.bits))] * len(spec.operands))
    for sent in (job.operands[0][limits.inside(spec, job)], limits.folded(spec, job).operands[0]):
        assert [sent.min(), sent.max()] == kept
