"""The examples that put a core into someone else's project."""

import runpy
import sys

import pytest

import sspu
from sspu_verif import tools
from support import EXAMPLES, sspu_cli


def test_a_core_inside_an_amaranth_design(capsys):
    runpy.run_path(str(EXAMPLES / "amaranth_design.py"), run_name="__main__")
    assert "agrees with the model" in capsys.readouterr().out


@pytest.mark.long
def test_two_cores_chained_in_verilog(tmp_path):
    done = tools.run(["sh", EXAMPLES / "verilog_chain/run.sh"], tmp_path)
    assert "PASS gelu --in-format 16/12 --out-format 16/12" in done.stdout


@pytest.mark.long
def test_two_layers_loaded_from_verilog(tmp_path):
    done = tools.run(["sh", EXAMPLES / "loadable_core/run.sh"], tmp_path)
    assert "PASS gelu" in done.stdout and "PASS mish" in done.stdout


@pytest.mark.long
@pytest.mark.parametrize(("hardware", "status"), [("silu", 0), ("gelu", 1)])
def test_the_model_as_a_cocotb_scoreboard(tmp_path, monkeypatch, hardware, status):
    options = ["--n", 12, "--b", 8, "--container", 16, "--name", "silu12"]
    assert sspu_cli("generate", "silu", *options, "-o", tmp_path).status == 0
    core = sspu.core(hardware, n=12, b=8, container=16, name="silu12")
    (tmp_path / "silu12.v").write_text(core.verilog())
    # cocotb's runner behaves differently when it sees that it is under pytest.
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    script = EXAMPLES / "cocotb_scoreboard/scoreboard.py"
    done = tools.run([sys.executable, script, "silu12.json"], tmp_path, check=False)
    assert done.returncode == status, done.stdout
    assert f"TESTS=1 PASS={1 - status}" in done.stdout
