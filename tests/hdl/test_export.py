import hashlib
import os
import re
import subprocess
import sys

import pyslang
import pytest

import sspu
from sspu_golden.spec.catalogue import catalogue, make_spec
from sspu_hdl.design import Design
from sspu_hdl.export.core_file import core_verilog
from sspu_verif import tools
from sspu_verif.signoff.lint import check_verilator
from support import ROOT, design, long, sspu_cli


def test_the_file_is_one_plain_module_with_the_ports_in_order():
    core = design("sub", n=12, lanes=4, container=16)
    ((name, listed),) = re.findall(r"^module (\w+) \((.*?)\);", core.verilog, re.M | re.S)
    assert name == "sspu_sub"
    assert re.findall(r"(\w+),? +//", listed) == [port.name for port in core.spec.ports]
    flags = "--in-format 12/0 --out-format 12/0 --lanes 4 --container 16"
    assert f"sspu generate sub {flags} --name sspu_sub" in core.verilog
    for unwanted in ("\\", "always @*", str(ROOT), ".py"):
        assert unwanted not in core.verilog


def test_tkeep_comes_with_lanes_only():
    assert "tkeep" not in design("add", n=32).verilog
    assert re.search(r"\[15:0\] +s_axis_tkeep", design("sub", n=12, lanes=4, container=16).verilog)


def test_the_header_and_the_ports_give_the_function_the_formats_and_the_latency():
    core = design("gelu", n=16, b=12)
    header = core.verilog[: core.verilog.index("\n\n")]
    for fact in (core.spec.summary, "x is signed 16/12", f"latency is {core.latency} cycles"):
        assert fact in header
    assert re.search(
        r"input +wire \[15:0\] s_axis_tdata, +// \[15:0\] x: signed 16/12", core.verilog
    )
    lanes = "// 4 lanes of 32 bits, each [11:0] a: signed 12/0, [27:16] b: signed 12/0"
    assert lanes in design("sub", n=12, lanes=4, container=16).verilog


def test_a_plain_core_has_a_pipelines_pins_and_the_same_latency():
    plain = design("add", n=8, interface="plain")
    assert [port.name for port in plain.spec.ports] == [
        *("clk", "rst", "en", "in_valid", "in_data", "out_valid", "out_data")
    ]
    assert "skid" not in plain.verilog and plain.latency == design("add", n=8).latency


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("add", {"n": 8, "user_bits": 0}, "from 1 to 256"),
        ("add", {"n": 8, "user_bits": 257}, "from 1 to 256"),
        ("add", {"n": 8, "interface": "avalon"}, "one of axis, plain"),
        ("add", {"n": 8, "interface": "plain", "user_bits": 1}, "plain does not have"),
        ("softmax", {"n": 8, "b": 4, "d": 2, "interface": "plain"}, "no option interface"),
        ("sum", {"user_bits": 1}, "no option user_bits"),
    ],
)
def test_ports_that_a_core_cannot_have_are_refused(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        sspu.core(kind, **options)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gelu", {"n": 16, "b": 12}),
        ("softmax", {"n": 16, "b": 12, "d": 6}),
        ("sum", {"dtype": "int8", "lanes": 2}),
        long("layernorm", {"n": 8, "b": 4, "length": 8, "lanes": 2}),
        long("fadd", {"dtype": "fp16"}),
        long("gbmv", {"lanes": 2}),
        long("device", {}),
    ],
)
def test_every_register_wire_and_table_has_a_name(kind, options):
    """Amaranth calls a signal `signal` or `like` where it cannot see a name for it."""
    names = re.findall(
        r"^  (?:reg|wire|function) (?:\[\S+\] )?(\w+)", design(kind, **options).verilog, re.M
    )
    unnamed = re.compile(r"_\d+_|(.*_)?(signal|like)(_\d+)?(_reg)?")
    assert names and [name for name in names if unnamed.fullmatch(name)] == []


def test_a_register_is_named_after_its_stage_and_not_after_what_it_drives():
    core = design("gelu", n=16, b=12)
    for name in (f"stage{core.latency}__valid", "coefficients__c1", "table_output"):
        assert re.search(rf"^  reg .*{name}\b", core.verilog, re.M)


@pytest.mark.parametrize(
    ("no_bram", "asked"),
    [
        (
            False,
            {"rom_block": "block", "rom_style": "block", "romstyle": "M10K", "syn_romstyle": "EBR"},
        ),
        (
            True,
            {
                "rom_block": "logic",
                "rom_style": "distributed",
                "romstyle": "logic",
                "syn_romstyle": "logic",
            },
        ),
    ],
)
def test_a_table_asks_for_its_kind_of_memory_in_each_spelling(no_bram, asked):
    verilog = design("gelu", n=16, b=12, **({"no_bram": True} if no_bram else {})).verilog
    assert dict(re.findall(r'\(\* ([a-z_]+) = "(\w+)" \*\)', verilog)) == asked


@pytest.mark.parametrize(
    "name",
    [
        "verilator_x",
        "synopsys_add",
        "out_of_reset",
        *map(long, ["lint_off", "_00_", "h0", "process"]),
    ],
)
def test_any_legal_name_gives_a_file_that_compiles(name, tmp_path):
    check = check_verilator(Design(make_spec("add", n=8), name), tmp_path)
    assert check.passed, check


def test_a_core_may_have_the_name_of_a_function_s_argument(tmp_path):
    core = Design(make_spec("sum", dtype="int8"), "s")
    assert "case (1'b1)" in core.verilog
    check = check_verilator(core, tmp_path)
    assert check.passed, check


@pytest.mark.parametrize("name", ["exp", "TOP"])
def test_a_stored_core_with_a_tool_s_name_loads_and_is_generated_under_another(name, tmp_path):
    stored = tmp_path / "stored.json"
    stored.write_text(Design(make_spec("add", n=8), name).manifest())
    assert sspu.load(stored).model([2], [3]).tolist() == [5]
    sspu_cli("generate", stored, "-o", tmp_path / "out").assert_refused(name, "--name")
    sspu_cli("generate", "add", "--n", 8, "--name", name, "-o", tmp_path / "out").assert_refused(
        name
    )
    assert not (tmp_path / "out").exists()
    assert sspu_cli("generate", stored, "--name", "adder", "-o", tmp_path / "out").status == 0
    assert "module adder (" in (tmp_path / "out/adder.v").read_text()


def bus_attributes(core):
    """Each port's attributes, as slang reads them."""
    compilation = pyslang.ast.Compilation()
    compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromText(core.verilog))
    return {
        port.name: {
            attribute.name.removeprefix("X_INTERFACE_"): attribute.value.convertToStr().value
            for attribute in compilation.getAttributes(port)
        }
        for port in compilation.getRoot().topInstances[0].body.portList
    }


def test_every_pin_of_the_device_names_its_bus():
    found = bus_attributes(design("device", max_n=3, banks=1, ops=("mul",)))
    assert all("INFO" in attributes for attributes in found.values())
    assert found["aclk"] == {
        "INFO": "xilinx.com:signal:clock:1.0 aclk CLK",
        "PARAMETER": "ASSOCIATED_BUSIF s_axis:m_axis:s_axil, ASSOCIATED_RESET aresetn",
    }
    assert found["aresetn"]["PARAMETER"] == "POLARITY ACTIVE_LOW"
    assert found["m_axis_tready"] == {"INFO": "xilinx.com:interface:axis:1.0 m_axis TREADY"}
    assert found["s_axil_wstrb"] == {"INFO": "xilinx.com:interface:aximm:1.0 s_axil WSTRB"}
    assert found["s_axil_awaddr"]["PARAMETER"].startswith("PROTOCOL AXI4LITE, DATA_WIDTH 32")
    assert found["irq"]["INFO"] == "xilinx.com:signal:interrupt:1.0 irq INTERRUPT"


def test_a_plain_core_declares_only_its_clock_and_reset():
    found = bus_attributes(design("add", n=8, interface="plain"))
    assert {port: each["PARAMETER"] for port, each in found.items() if each} == {
        "clk": "ASSOCIATED_RESET rst",
        "rst": "POLARITY ACTIVE_HIGH",
    }


def test_only_registers_have_initial_values():
    verilog = design("gelu", n=16, b=12).verilog
    assert "  initial out_of_reset = 1'h0;" in verilog
    assert all(re.fullmatch(r"\w+ = \S+;", rest) for rest in re.findall("initial (.*)", verilog))


def test_each_stage_s_logic_stands_under_its_purpose():
    sections = design("gelu", n=16, b=12).verilog.split("\n\n")
    (adding,) = (section for section in sections if "horner0__total <=" in section)
    assert re.match(r"  // lane0_value, stage \d, from \w+ to horner0: adds coefficient 0", adding)
    assert " + " in adding and " * " not in adding


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("rmsnorm", {"n": 16, "b": 8, "length": 64}),
        ("rmsnorm", {"in_format": "int8:0.05:3", "out_format": "8/4", "length": 64}),
        *(
            pytest.param(kind, options, marks=pytest.mark.long)
            for kind, entry in catalogue().items()
            for options in entry.examples
        ),
    ],
)
def test_no_stage_s_heading_is_a_bare_list_of_names(kind, options):
    headings = re.findall(r"// .*, stage \d+, from .*", Design(make_spec(kind, **options)).verilog)
    assert headings
    assert not [each for each in headings if re.search(": (starts [^;]*; )?works out", each)]


@pytest.mark.parametrize(("kind", "options"), [("fmul", {}), ("gbmv", {"lanes": 1})])
def test_a_stage_that_holds_a_product_says_that_it_multiplies(kind, options):
    sections = design(kind, **options).verilog.split("\n\n")
    products = [each for each in sections if re.match(r".*product, stage", each) and " * " in each]
    assert products
    assert all("multiplies" in each for each in products)


@pytest.mark.parametrize(("default", "errors"), [(None, 1), ("1ns/1ps", 0)])
def test_slang_needs_a_default_timescale_beside_a_file_that_has_one(default, errors):
    """As the manual says."""
    options = pyslang.ast.CompilationOptions()
    options.defaultTimeScale = default and pyslang.TimeScale.fromString(default)
    compilation = pyslang.ast.Compilation(pyslang.Bag([options]))
    for text in (design("add", n=8).verilog, "`timescale 1ns/1ps\nmodule timed;\nendmodule\n"):
        compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromText(text))
    codes = [found.code for found in compilation.getAllDiagnostics()]
    assert codes.count(pyslang.Diags.MissingTimeScale) == errors


def test_text_in_the_header_stays_in_its_comment(monkeypatch):
    core = design("add", n=8)
    monkeypatch.setattr(type(core.spec), "summary", "x\nendmodule\r`error\u2028*/ y")
    text = core_verilog(core.spec, core.name, core.rtlil, core.latency)
    assert "// Function: x endmodule `error */ y\n" in text


def test_two_cores_compile_in_one_project_beside_any_timescale(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.v").write_text(Design(make_spec("gelu", n=16, b=12), name).verilog)
    (tmp_path / "timed.v").write_text("`timescale 1ns/1ps\nmodule timed;\nendmodule\n")
    verilator = [tools.require("verilator"), "--lint-only", "-Wall", "-Wno-MULTITOP"]
    for order in ("one.v two.v timed.v", "timed.v two.v one.v", "one.v two.v"):
        assert "%" not in tools.run([*verilator, *order.split()], tmp_path).stdout
        assert not tools.run([tools.require("iverilog"), "-tnull", *order.split()], tmp_path).stdout


def test_another_process_with_an_empty_cache_writes_the_same_bytes(tmp_path):
    program = "import sspu, sys; sys.stdout.write(sspu.core('silu', n=14, b=9, lanes=2).verilog())"
    env = {**os.environ, "PYTHONHASHSEED": "7", "SSPU_CACHE": str(tmp_path)}
    other = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, cwd="/")
    assert hashlib.sha256(other.stdout).hexdigest() == design("silu", n=14, b=9, lanes=2).sha256


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("9lives", "no Verilog identifier"),
        ("my-core", "no Verilog identifier"),
        ("../up", "no Verilog identifier"),
        ("top\n", "no Verilog identifier"),
        ("gélu", "no Verilog identifier"),
        ("", "no Verilog identifier"),
        ("module", "keyword"),
        ("logic", "keyword"),
        ("aclk", "ports"),
        ("exp", "Quartus"),
        ("DFF", "Quartus"),
        ("TOP", "Verilator"),
        ("std", "Verilator"),
        ("x" * 300, "limit"),
    ],
)
def test_a_name_that_cannot_head_a_module_is_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        sspu.core("add", n=8, name=name)
