"""Every core passes the lint checks, and each check fails on the fault that it is there for."""

import re

import pytest

from sspu_golden.spec.catalogue import catalogue, make_spec
from sspu_hdl.design import Design
from sspu_verif.signoff.lint import (
    check_icarus,
    check_lint,
    check_structure,
    check_verilator,
    check_without_initial,
    without_initial,
)
from support import design

EXAMPLES = [(kind, options) for kind, entry in catalogue().items() for options in entry.examples]

ONE_OF_EACH_FAMILY = [
    ("gelu", {"n": 16, "b": 12}),
    ("softmax", {"n": 16, "b": 12, "d": 6}),
    ("fadd", {"dtype": "fp16"}),
    ("gbmv", {}),
    ("sum", {"dtype": "int16", "lanes": 2}),
    ("device", {"max_n": 8, "ops": ("add",)}),
]

# Extreme options are what leave an empty field, or a comparison that is constant.
EXTREMES = [
    ("add", {"n": 2, "lanes": 16, "container": 64}),
    ("mul", {"n": 2, "k": 2}),
    ("mul", {"n": 16}),
    ("sigmoid", {"n": 3, "b": 0}),
    ("sigmoid", {"n": 32, "b": 31}),
    ("tanh", {"n": 32, "b": 0}),
    ("tanh", {"n": 3, "b": 2, "lanes": 2}),
    ("silu", {"n": 16, "b": 12, "no_dsp": True}),
    ("gelu", {"n": 16, "b": 12, "no_bram": True}),
    ("gelu", {"n": 32, "b": 26}),
    ("softmax", {"n": 3, "b": 1, "d": 1}),
    ("softmax", {"n": 3, "b": 0, "d": 1, "lanes": 2, "mask": True}),
    ("softmax", {"n": 8, "b": 7, "d": 2, "length": 1, "out_bits": 32}),
    ("softmax", {"n": 32, "b": 17, "d": 13}),
    ("fmul", {"dtype": "bf16"}),
    ("gbmv", {"lanes": 2}),
    ("gbmv", {"lanes": 8}),
    ("sum", {"dtype": "uint64", "lanes": 8}),
    ("sum", {"dtype": "int8", "accumulate": "int32"}),
    ("sum", {"dtype": "bf16", "accumulate": "fp32", "lanes": 2}),
    ("device", {"max_n": 3, "banks": 1, "ops": ("sigmoid", "tanh", "mul", "softmax")}),
    ("device", {"max_n": 15, "banks": 3, "lanes": 2, "ops": ("gelu", "sub")}),
    ("device", {"max_n": 16, "banks": 4, "ops": ("sum",)}),
]


def label(value):
    return "-".join(map(str, value.values())) if isinstance(value, dict) else value


def assert_passed(checks):
    assert checks
    assert [f"{check.name}: {check.summary}" for check in checks if not check.passed] == []


def static_checks(core, folder):
    return [check_verilator(core, folder), *check_structure(core, folder)]


def test_an_alu_core_passes_all_seven_checks(tmp_path):
    checks = check_lint(design("add", n=32), tmp_path)
    assert len(checks) == 7
    assert_passed(checks)


@pytest.mark.parametrize(("kind", "options"), ONE_OF_EACH_FAMILY, ids=label)
def test_each_family_is_clean(kind, options, tmp_path):
    assert_passed(static_checks(design(kind, **options), tmp_path))


@pytest.mark.long
@pytest.mark.parametrize(("kind", "options"), EXAMPLES + EXTREMES, ids=label)
def test_every_example_and_extreme_is_clean(kind, options, tmp_path):
    assert_passed(static_checks(Design(make_spec(kind, **options)), tmp_path))


@pytest.mark.long
@pytest.mark.parametrize("kind", ["gelu", "mul", "softmax", "fadd", "gbmv", "sum", "device"])
def test_each_family_runs_as_systemverilog(kind, tmp_path):
    """The benches' own tests run each family as Verilog-2005."""
    core = design(kind, **catalogue()[kind].examples[0])
    assert_passed([check_icarus(core, tmp_path, "SystemVerilog")])


def edited(addition, cut=None):
    """An adder with lines added, in which whatever drove the output `cut` drives `spare`."""
    core = design("add", n=32)
    text = core.verilog
    if cut:
        text = re.sub(rf"\b{cut}\b", "spare", text)
        text = text.replace("spare,", f"{cut},", 1).replace("\n);\n", "\n);\nwire spare;\n", 1)
    return Design(core.spec, own_verilog=text.replace("endmodule", f"{addition}\nendmodule"))


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("wire idle; wire reader = idle;", "UNDRIVEN"),
        ("// verilator lint_off UNDRIVEN\nwire idle; wire reader = idle;", "allowed: UNDRIVEN"),
        ("/* verilator lint_off PROCASSINIT */", "allowed: PROCASSINIT"),
        ("/* verilator coverage_off */", "allowed: coverage_off"),
    ],
)
def test_verilator_check_fails_on_a_warning_even_if_it_is_waived(addition, words, tmp_path):
    check = check_verilator(edited(addition), tmp_path)
    assert not check.passed and words in check.summary, check


@pytest.mark.parametrize(
    ("addition", "words"),
    [
        ("wire loop = loop ^ aresetn;", "logic loop"),
        ("(* keep *) reg held; always @* if (aresetn) held = s_axis_tlast;", "latch"),
        ("SB_LUT4 vendor_cell ();", "SB_LUT4"),
    ],
)
def test_yosys_check_fails_on_a_loop_a_latch_or_a_missing_module(addition, words, tmp_path):
    (check,) = check_structure(edited(addition), tmp_path)
    assert not check.passed and words.lower() in check.summary.lower(), check


@pytest.mark.parametrize(
    ("edges", "words"),
    [
        ("posedge s_axis_tlast)", "has another clock"),
        ("negedge aclk)", "takes the falling edge"),
        ("posedge aclk or negedge aresetn) if (!aresetn) late <= 0; else", "asynchronous input"),
    ],
)
def test_a_register_off_the_rising_edge_of_aclk_is_named(edges, words, tmp_path):
    addition = f"reg late; always @({edges} late <= spare; assign s_axis_tready = late;"
    _, clocked, _ = check_structure(edited(addition, cut="s_axis_tready"), tmp_path)
    assert not clocked.passed and words in clocked.summary and "sspu_add.v:" in clocked.summary


def test_a_path_from_an_input_to_an_output_is_named(tmp_path):
    core = edited("assign s_axis_tready = spare | m_axis_tready;", cut="s_axis_tready")
    sound, _, registered = check_structure(core, tmp_path)
    assert sound.passed and not registered.passed, sound
    assert registered.detail == "s_axis_tready depends combinationally on m_axis_tready"


@pytest.mark.parametrize(
    ("language", "addition"), [("Verilog-2005", "logic flag;"), ("SystemVerilog", "wire bit;")]
)
def test_each_language_refuses_what_only_the_other_allows(language, addition, tmp_path):
    check = check_icarus(edited(addition), tmp_path, language)
    assert not check.passed and "does not compile" in check.summary, check


def test_a_block_that_stays_x_only_under_systemverilog_is_caught(tmp_path):
    gate = "reg one = 1, gate; always @* gate = one; assign s_axis_tready = spare & gate;"
    check = check_icarus(edited(gate, cut="s_axis_tready"), tmp_path, "SystemVerilog")
    assert not check.passed and "fails" in check.summary, check


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("softmax", {"n": 8, "b": 4, "d": 6}),
        *(pytest.param(*core, marks=pytest.mark.long) for core in EXAMPLES),
    ],
    ids=label,
)
def test_no_family_relies_on_an_initial_statement(kind, options, tmp_path):
    assert_passed([check_without_initial(Design(make_spec(kind, **options)), tmp_path)])


def test_every_initial_statement_is_removed_and_nothing_else():
    core = edited("/* é */ reg a, b; initial begin a = 0; begin b = 0; end end wire c = a;")
    before, after = core.verilog.splitlines(), without_initial(core).verilog.splitlines()
    changed = {old: new.split() for old, new in zip(before, after, strict=True) if old != new}
    assert list(changed) == [line for line in before if "initial " in line]
    left = " ".join(word for words in changed.values() for word in words)
    assert left == "/* é */ reg a, b; wire c = a;"


def test_a_core_that_relies_on_an_initial_statement_is_caught(tmp_path):
    gate = "reg one; initial one = 1; assign s_axis_tready = spare & one;"
    check = check_without_initial(edited(gate, cut="s_axis_tready"), tmp_path)
    assert not check.passed and "fails" in check.summary, check
