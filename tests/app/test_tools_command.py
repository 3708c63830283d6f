import json
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from sspu_verif import tools
from support import EXAMPLES, sspu_cli


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SSPU_TOOLS", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    return tmp_path


def test_everything_is_found_once_installed():
    found = json.loads(sspu_cli("tools", "--json").out)["tools"]
    assert {"iverilog", "verilator", "netlib-blas"} < set(found)
    assert {name for name, state in found.items() if not state["found"]} <= {"ghdl"}
    assert tools.install() is False


@pytest.mark.parametrize(("package", "extra"), tools.PACKAGES.items())
def test_each_package_comes_with_the_extra_that_is_named_for_it(package, extra):
    wanted = [Requirement(line) for line in requires("sspu")]
    assert package in [r.name for r in wanted if r.marker and r.marker.evaluate({"extra": extra})]


def test_what_is_missing_is_listed(bare_machine):
    outcome = sspu_cli("tools")
    missing = [line.split()[0] for line in outcome.out.splitlines() if "MISSING" in line]
    assert missing == ["c++", "make", "iverilog", "verilator", "ghdl", "netlib-blas"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("verify", "add", "--n", 8), "iverilog was not found; run `sspu tools install`"),
        (("verify", "add", "--n", 8, "--sim", "verilator"), "verilator was not found"),
        (("run", "gelu", "--n", 16, "--b", 12, EXAMPLES / "mlp_preactivations.npy"), "install g++"),
    ],
)
def test_a_missing_tool_gets_one_line(bare_machine, words, cause):
    sspu_cli(*words).assert_refused(cause)


def test_a_verilator_too_old_for_cocotb_is_refused(bare_machine):
    (bare_machine / "verilator").write_text("#!/bin/sh\necho Verilator 5.006 2023-01-22\n")
    (bare_machine / "verilator").chmod(0o755)
    sspu_cli("verify", "add", "--n", 8, "--sim", "verilator").assert_refused("5.006 is too old")
