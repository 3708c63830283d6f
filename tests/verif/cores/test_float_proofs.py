"""The proof of `fadd` and `fmul` passes on the shipped Verilog, and on nothing that is wrong."""

import importlib.metadata
import re

import numpy as np
import pytest
import z3

from sspu_golden.errors import ToolError
from sspu_hdl.design import Design
from sspu_verif.cores.floating import proofs
from sspu_verif.cores.floating.proofs import prove_ieee
from sspu_verif.cores.floating.theory import IntegerProduct
from sspu_verif.formal.proof import CannotJudgeError
from sspu_verif.formal.smt.solver import Cutpoint, always, bits_of, prove_by_cases, resized
from sspu_verif.sim.compiled import Simulator
from sspu_verif.testplan import checks_for
from support import design, long, sspu_cli
from support.damage import rewired

COUNTEREXAMPLE = r"for a = (0x\w+) .* and b = (0x\w+) .* gives (0x\w+) .* where (0x\w+) .* is due"


def edited(core, pattern, replacement, nth=0):
    """The core with one match of `pattern` in its logic replaced."""
    text = core.verilog
    start = text.index("\n);\n")  # After the list of ports.
    found = list(re.compile(pattern).finditer(text, start))[nth]
    changed = text[: found.start()] + found.expand(replacement) + text[found.end() :]
    return Design(core.spec, core.name, changed)


def with_result(core, expression):
    """The core with its tdata replaced by an expression of the right one, `y`."""
    wrapped = rewired(core, m_axis_tdata="y").verilog
    wire = f"wire [{8 * core.spec.output.beat_bytes - 1}:0] y; assign m_axis_tdata = {expression};"
    return Design(core.spec, core.name, wrapped.replace("inner inner(", f"{wire}\ninner inner("))


def refutation(core, folder):
    """The operands and results that the proof names. The model must agree with the theory."""
    check = prove_ieee(core, folder / "proof")
    found = re.search(COUNTEREXAMPLE, check.summary)
    assert found and not check.passed, check.summary
    a, b, given, due = (int(pattern, 16) for pattern in found.groups())
    fmt = core.spec.result
    job = core.spec.job(*(fmt.from_bits(np.array([pattern])) for pattern in (a, b)))
    assert fmt.to_bits(core.spec.model(job))[0] == due != given
    return job, given, due


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        long("fadd", {"dtype": "bf16"}, "fp.add in bf16.* 23 cases"),
        long("fadd", {"dtype": "fp16", "interface": "plain"}, "fp.add in fp16.* 29 cases"),
        long("fadd", {"dtype": "fp32", "lanes": 2}, "fp.add in fp32.* 55 cases"),
        ("fmul", {"dtype": "bf16"}, "fp.mul in bf16.* 18 cases.* 1 tile,"),
        long("fmul", {"dtype": "fp16", "lanes": 4, "user_bits": 3}, "fp.mul in fp16.* 24 cases"),
        long("fmul", {"dtype": "fp32"}, "fp.mul in fp32.* 50 cases.* 4 tiles"),
        long("fmul", {"dtype": "fp32", "target": "ice40"}, "fp32.* 4 tiles"),
        long("fmul", {"dtype": "fp32", "target": "xilinx"}, "fp32.* 2 tiles"),
    ],
)
def test_every_result_is_that_of_the_theory(kind, options, words, tmp_path):
    core = design(kind, **options)
    (check,) = checks_for(core.spec).prove_results(core, tmp_path / "proof")
    assert check.passed and re.search(words, check.summary), check.summary
    assert f"Lanes: {', '.join(map(str, range(core.spec.lanes)))}." in check.detail
    assert ("not proved by the solver" in check.detail) == (kind == "fmul")


@pytest.mark.long
def test_the_bf16_product_is_also_proved_whole_with_nothing_assumed(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise CannotJudgeError("it was asked for")

    monkeypatch.setattr(proofs, "with_product", refuse)
    check = prove_ieee(design("fmul", dtype="bf16"), tmp_path / "proof")
    assert check.passed and "not set apart" in check.summary, check.summary
    assert "not proved by the solver" not in check.detail


@pytest.mark.long
def test_a_sign_off_has_the_proof_and_fails_with_it(tmp_path):
    words = ["signoff", "fadd", "--dtype", "bf16", "--only", "formal", "-o", tmp_path]
    good = sspu_cli(*words)
    assert good.status == 0 and "pass formal, IEEE 754" in good.out, good
    (tmp_path / "bad.v").write_text(edited(design("fadd", dtype="bf16"), r" \+ ", " - ").verilog)
    bad = sspu_cli(*words, "--rtl", tmp_path / "bad.v")
    assert bad.status == 1 and "FAIL formal, IEEE 754: for a = " in bad.out, bad
    assert "pass formal, handshake" in bad.out


def test_a_missing_solver_is_named(tmp_path, monkeypatch):
    def missing(name):
        raise importlib.metadata.PackageNotFoundError(name)

    core = design("fmul", dtype="bf16")
    monkeypatch.setattr(importlib.metadata, "version", missing)
    with pytest.raises(ToolError, match=r"z3-solver is not installed.*\[signoff\]"):
        checks_for(core.spec).prove_results(core, tmp_path / "proof")


@pytest.mark.parametrize(
    ("kind", "dtype", "pair"),
    [
        ("fadd", "bf16", "32'h3fa5_bf93"),
        long("fadd", "fp16", "32'h0123_4567"),
        long("fadd", "fp32", "64'h4a12_3457_42fe_dcbb"),
        long("fmul", "bf16", "32'h4321_0055"),
        long("fmul", "fp16", "32'h4321_3456"),
        long("fmul", "fp32", "64'h4a12_3457_32fe_dcbb"),
    ],
)
def test_one_wrong_pair_is_found(kind, dtype, pair, tmp_path):
    core = design(kind, dtype=dtype)
    fmt = core.spec.result
    flips_a_sign = f"s_axis_tdata ^ (s_axis_tdata == {pair}) << {fmt.bits - 1}"
    job, _, _ = refutation(rewired(core, s_axis_tdata=flips_a_sign), tmp_path)
    a, b = (int(fmt.to_bits(operand)[0]) for operand in job.operands)
    assert b << fmt.bits | a == int(pair[4:], 16)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["fadd", "fmul"])
@pytest.mark.parametrize(
    ("expression", "dues"),
    [
        ("y == 16'h8000 ? 16'h0000 : y", [0x8000]),
        ("y == 16'h7fc0 ? 16'hffc0 : y", [0x7FC0]),
        ("y == 16'h7f80 ? 16'h7f7f : y", [0x7F80]),
        ("y[14:7] == 0 ? y & 16'h8000 : y", [*range(1, 0x80), *range(0x8001, 0x8080)]),
    ],
    ids=["no negative zero", "another NaN", "no infinity", "no subnormals"],
)
def test_each_class_of_result_is_held(kind, expression, dues, tmp_path):
    assert refutation(with_result(design(kind, dtype="bf16"), expression), tmp_path)[2] in dues


@pytest.mark.long
@pytest.mark.parametrize(("kind", "dtype"), [("fadd", "fp32"), ("fmul", "fp32")])
def test_a_counterexample_replays_on_the_simulator(kind, dtype, tmp_path):
    """The last adder is the one that rounds."""
    core = edited(design(kind, dtype=dtype), r" \+ ", " | ", nth=-1)
    job, given, _ = refutation(core, tmp_path)
    output = Simulator(core).run(core.spec.exchange(job)).output
    assert core.spec.result.to_bits(output)[0] == given


@pytest.mark.long
def test_a_fault_in_one_lane_is_found(tmp_path):
    core = with_result(design("fmul", dtype="bf16", lanes=2), "y & 32'hfffe_ffff")
    check = prove_ieee(core, tmp_path / "proof")
    assert not check.passed and "lane 1 gives" in check.summary


@pytest.mark.long
@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        (r"\[17:0\] \* ", "[16:0] * ", "do not take each pair of bits once"),
        (r"(\w+)\[17:0\] \* ", r"{\1[16], \1[17], \1[15:0]} * ", "may take other bits"),
        (r"(\w+)\[47:18\] \+ ", r"\1[46:18] + ", "adders may not give the sum"),
    ],
)
def test_a_fault_in_the_integer_multiplier_is_found(pattern, replacement, words, tmp_path):
    core = edited(design("fmul", dtype="fp32"), pattern, replacement)
    check = prove_ieee(core, tmp_path / "unfinished", effort=1)
    assert not check.passed and words in check.summary, check.summary
    refutation(core, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda core: edited(core, r"if \(\w+\) (lane0\w+ <=)", r"\1"), "change during a stall"),
        (lambda core: with_result(core, "m_axis_tready ? y : 0"), "change while a beat waits"),
        (lambda core: rewired(core, s_axis_tdata="s_axis_tdata ^ s_axis_tlast"), "none of its"),
        (lambda core: rewired(core, s_axis_tdata="s_axis_tdata | 1'bx"), "the value x"),
        (lambda core: rewired(core, aclk="~aclk"), "has another clock"),
        (lambda core: edited(core, r"(assign s_axis_tready = )", r"\1~aresetn | "), "tready may"),
        (
            lambda core: edited(core, r"(lane0\w+sign <=) \w+", r"\1 s_axis_tdata[15]", nth=-1),
            "registers where 8 are due",
        ),
    ],
)
def test_data_that_may_leave_their_beat_are_never_passed(damage, words, tmp_path):
    check = prove_ieee(damage(design("fmul", dtype="bf16")), tmp_path / "proof")
    assert not check.passed and check.summary.startswith("nothing is proved"), check.summary
    assert words in check.summary


@pytest.mark.long
def test_a_case_that_stays_open_fails_and_is_named_alike_in_every_run(tmp_path):
    core = design("fadd", dtype="bf16")
    first, second = (prove_ieee(core, tmp_path / name, effort=400_000) for name in "ab")
    assert not first.passed and re.search(r"\d+ of 23 cases stay open", first.summary)
    assert "open: exponents differ by 0" in first.detail and "proved in" in first.detail
    assert first == second


def test_cases_must_cover_every_input_and_each_be_reached():
    x = z3.BitVec("x", 4)
    with pytest.raises(CannotJudgeError, match="do not cover"):
        prove_by_cases(x != 0, [x], {"negative": x < 0, "positive": x > 0})
    with pytest.raises(CannotJudgeError, match="reaches the case huge"):
        prove_by_cases(x == x, [x], {"any": x <= 7, "huge": x > 7})
    impossible = Cutpoint(z3.BitVec("word", 4), x, z3.BoolVal(False))
    with pytest.raises(CannotJudgeError, match="reaches the case any"):
        prove_by_cases(x != 0, [x], {"any": x <= 7}, impossible)


def test_an_open_case_is_not_a_proved_one():
    x, y = z3.BitVecs("x y", 16)
    cases = {"easy": y == 0, "hard": y != 0}
    findings = prove_by_cases(x * (y | x) + x * (y & x) == x * y + x * x, [x], cases, effort=10**5)
    assert (list(findings.proved), findings.open) == (["easy"], ["hard"])


@pytest.mark.parametrize("width", [1, 2, 5, long(8)])
def test_what_is_assumed_of_a_product_is_proved_at_small_widths(width):
    x, y = z3.BitVecs("x y", width)
    product = IntegerProduct(bits_of(x), bits_of(y))
    left, right = product.normalised_factors
    assumed = z3.And(product.cut.facts, product.normalised == left * right)
    assert always(product.cut.undone(assumed))
    assert always(product.cut.value == resized(x, 2 * width) * resized(y, 2 * width))
