"""Benches on synthesised gates."""

import shlex

import pytest

from sspu_hdl.design import Design
from sspu_verif.signoff.netlist import check_netlist
from support import design, sspu_cli


def assert_gates_pass(core, folder):
    (check,) = check_netlist(core, folder)
    assert check.passed, check
    assert "SB_RAM40_4K" in check.summary and "SB_MAC16" in check.summary


def test_an_activation_passes_on_block_ram_and_dsp_models(tmp_path):
    """Its table does not fill its last block RAM, which is what Yosys 0.71 gets wrong."""
    assert_gates_pass(design("gelu", n=16, b=12), tmp_path)


@pytest.mark.long
def test_a_softmax_passes(tmp_path):
    assert_gates_pass(design("softmax", n=16, b=12, d=6), tmp_path)


@pytest.mark.long
def test_verilog_that_synthesis_reads_differently_fails(tmp_path):
    core = design("add", n=8)
    hidden = core.verilog.replace(" + ", "\n`ifdef SYNTHESIS\n|\n`else\n+\n`endif\n")
    assert hidden != core.verilog
    (check,) = check_netlist(Design(core.spec, own_verilog=hidden), tmp_path)
    assert not check.passed and "fails" in check.summary and "expected" in check.detail, check
    replay = shlex.split(check.detail.split("Replay: sspu ")[1])
    replayed = sspu_cli(*replay, "--test", "steady", "-o", tmp_path / "replay")
    assert replayed.status == 1 and "expected" in replayed.out, replayed


def test_verilog_that_cannot_be_synthesised_fails_with_the_cause(tmp_path):
    core = design("add", n=32)
    text = core.verilog.replace("endmodule", "always @(posedge aclk) $absent; endmodule")
    (check,) = check_netlist(Design(core.spec, own_verilog=text), tmp_path)
    assert not check.passed and "absent" in check.summary
