"""Cores with a stream for each operand, under every command, and copies that join them wrongly."""

import re
from pathlib import Path

import numpy as np
import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

import sspu
from sspu.deliverables import bundle
from sspu_golden.errors import InputError
from sspu_verif import tools
from sspu_verif.formal import joins, prove
from sspu_verif.formal.proof import CannotJudgeError
from sspu_verif.signoff.proofs import check_formal
from support import assert_bench_passes, assert_rtl_matches, design, long, reloaded, sspu_cli
from support.damage import edited, rewired

SUB = design("sub", n=8, lanes=2, user_bits=3, interface="split")
FOUR = {"expr": "g*u + v - w", "in_format": {"g": "6/3", "u": "10/3", "v": "4/0", "w": "u3/1"}}
A, B = np.random.default_rng(1).integers(-128, 128, (2, 301))

# Each is right while the sources keep in step.
FAULTS = {
    "moves without b": (r"& \{ operands_b_full, operands_a_full \}", "operands_a_full"),
    "moves without a": (r"& \{ operands_b_full, operands_a_full \}", "operands_b_full"),
    "overwrites a": (r"!operands_a_full \| operands_moves", "!operands_a_full | skid_empty"),
    "overwrites b": (r"!operands_b_full \| operands_moves", "!operands_b_full | skid_empty"),
    "takes tlast with b": (r"if \(\w+\) operands_a_last", "if (s_axis_b_tready) operands_a_last"),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", A)
    np.save("b.npy", B)


def verilog_bench(core, verilog=None, *, dump=False):
    for name, text in bundle(core).items():
        Path(name).write_text(text)
    Path("core.v").write_text(verilog or core.verilog)
    bench = Path(f"{core.name}_tb.v")
    if dump:
        waves = 'initial begin $dumpfile("w.vcd"); $dumpvars(1, dut); end\nendmodule'
        bench.write_text(bench.read_text().replace("endmodule", waves))
    tools.run([tools.require("iverilog"), "-g2005", "-o", "top.vvp", bench, "core.v"], Path())
    return tools.run([tools.require("vvp"), "top.vvp"], Path(), check=False).stdout


def test_only_the_first_operand_has_a_side_band():
    inputs = {p.name: p.width for p in SUB.spec.ports if p.name.startswith("s_axis")}
    assert inputs == {
        **{f"s_axis_a_t{pin}": 1 for pin in ("last", "valid", "ready")},
        **{"s_axis_a_tdata": 16, "s_axis_a_tkeep": 2, "s_axis_a_tuser": 3},
        **{"s_axis_b_tdata": 16, "s_axis_b_tvalid": 1, "s_axis_b_tready": 1},
    }
    assert 'ASSOCIATED_BUSIF s_axis_a:s_axis_b:m_axis"' in SUB.verilog.replace(",", '"')
    assert reloaded(SUB.spec) == SUB.spec


def test_the_join_takes_one_cycle_and_keeps_a_beat_a_cycle():
    assert SUB.latency == design("sub", n=8).latency + 1
    core = sspu.core("sub", n=8, lanes=2, user_bits=3, interface="split")
    assert assert_rtl_matches(SUB, A, B, stalls=True).cycles > 200
    result = core.simulate(A, B)
    assert result.output.tolist() == np.clip(A - B, -128, 127).tolist()
    assert result.cycles == 151 + core.latency


def test_one_operand_only_has_other_names():
    core = design("tanh", n=6, b=3, interface="split")
    assert core.latency == design("tanh", n=6, b=3).latency
    assert core.spec.pins["in_data"].name == "s_axis_x_tdata"
    assert_bench_passes(core)


@pytest.mark.parametrize("lanes", [2, long(1), long(3)])
def test_four_operands_of_different_widths_have_their_own_names(lanes):
    core = sspu.core("formula", **FOUR, out_format="16/4", lanes=lanes, interface="split")._design
    widths = {p.name: p.width for p in core.spec.ports if p.name.endswith("_tdata")}
    assert [widths[f"s_axis_{name}_tdata"] // lanes for name in "guvw"] == [8, 16, 8, 8]
    assert_bench_passes(core)
    assert "PASS" in verilog_bench(core)


@pytest.mark.long
def test_channels_begin_again_with_the_first_operands_packet():
    options = {"in_format": "6/3", "out_format": "10/3", "constant": {"k": [1, -2, 0.5]}}
    assert_bench_passes(sspu.core("formula", expr="x*k + y", **options, interface="split")._design)


def test_what_cannot_be_split_is_refused():
    with pytest.raises(InputError, match="ignore case"):
        sspu.core("formula", expr="x + X", in_format="8/0", out_format="9/0", interface="split")


@pytest.mark.parametrize(
    "words",
    [
        "verify --quick",
        "run a.npy b.npy --codes",
        long("verify"),
        long("sweep --state state"),
        long("verify --quick --sim verilator"),
        long("synth --area-only"),
        long("signoff --faults 8"),
    ],
)
def test_each_command_takes_a_split_core(words):
    command, *more = words.split()
    outcome = sspu_cli(command, *SUB.spec.flags, *more)
    assert outcome.status == 0, outcome


@pytest.mark.parametrize("fault", FAULTS)
def test_the_verilog_bench_finds_a_wrong_join(fault):
    assert "FAIL" in verilog_bench(SUB, edited(SUB, *FAULTS[fault]).verilog)


@pytest.mark.parametrize("fault", [f if f == "overwrites b" else long(f) for f in FAULTS])
def test_the_cocotb_bench_finds_a_wrong_join_once_the_sources_drift(fault):
    core = edited(SUB, *FAULTS[fault])
    with pytest.raises(AssertionError, match="pace=") as failure:
        assert_bench_passes(core)
    assert "pace=steady" not in str(failure.value).partition("\n")[0]


@pytest.mark.long
@pytest.mark.parametrize("fault", ["moves without a", "overwrites b"])
def test_run_finds_a_wrong_join(fault):
    Path("mine.v").write_text(edited(SUB, *FAULTS[fault]).verilog)
    words = ("--rtl", "mine.v", "a.npy", "b.npy", "--codes")
    assert sspu_cli("run", *SUB.spec.flags, *words).status == 1


def test_every_tready_must_be_low_in_reset():
    core = edited(SUB, r"(assign s_axis_b_tready = \w+) & out_of_reset", r"\1")
    assert "not low in reset" in verilog_bench(SUB, core.verilog)
    with pytest.raises(AssertionError, match=r"power-up|after an edge of reset"):
        assert_bench_passes(core)


def test_a_capture_is_judged_with_the_first_operands_side_band():
    assert "PASS" in verilog_bench(SUB, dump=True)
    outcome = sspu_cli("compare", *SUB.spec.flags, "--actual", "w.vcd")
    assert outcome.status == 0, outcome
    late = edited(SUB, r"if \(\w+\) operands_a_user", "if (s_axis_b_tready) operands_a_user")
    assert "FAIL" in verilog_bench(SUB, late.verilog, dump=True)
    outcome = sspu_cli("compare", *SUB.spec.flags, "--actual", "w.vcd")
    assert outcome.status == 1, outcome


@pytest.mark.parametrize("fault", [None, long("overwrites a"), long("takes tlast with b")])
def test_the_scoreboard_beside_other_peoples_sources(fault, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setenv("PATH", str(Path(tools.require("iverilog")).parent), prepend=":")
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    Path("core.v").write_text((edited(SUB, *FAULTS[fault]) if fault else SUB).verilog)
    runner = get_runner("icarus")
    runner.build(sources=["core.v"], hdl_toplevel=SUB.name, timescale=("1ns", "1ps"))
    results = runner.test(test_module="two_sources", hdl_toplevel=SUB.name)
    assert get_results(results) == (1, 1 if fault else 0)


def test_the_join_is_proved(tmp_path):
    check = prove(joins.join(SUB), tmp_path / "join")
    assert check.passed, check.summary


@pytest.mark.long
@pytest.mark.parametrize("fault", FAULTS)
def test_the_proof_refutes_a_wrong_join(fault, tmp_path):
    check = prove(joins.join(edited(SUB, *FAULTS[fault])), tmp_path / "join")
    assert not check.passed and "a trace from reset breaks" in check.summary, check.summary


@pytest.mark.long
def test_what_is_behind_the_join_is_proved_on_the_shipped_verilog(tmp_path):
    swapped = edited(SUB, r"operands_a_data\[7:0\]\) - ", "operands_a_data[15:8]) - ")
    join, rest = check_formal(swapped, tmp_path / "swapped")
    assert join.passed and re.search("From the join's .*right_beat_in_its_turn", rest.summary)
    assert all(check.passed for check in check_formal(rewired(SUB), tmp_path / "wrapped"))


def test_a_path_round_the_join_proves_nothing(tmp_path):
    core = edited(SUB, r"\$signed\(operands_b_data\[7:0\]\)", "$signed(s_axis_b_tdata[7:0])")
    with pytest.raises(CannotJudgeError, match="not through the join"):
        joins.behind_the_join(core, tmp_path / "rest")
