import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cocotb_tools.runner import get_runner

import sspu
from sspu_verif import tools

HERE = Path(__file__).parent
CAUSES = [
    "after 0 right results, 1 of 2 elements differ from the model",
    "a beat that was not yet taken changed",
    "a beat that was not yet taken was withdrawn",
    "m_axis_tlast is False where True is due",
    "the output's data holds X or Z",
    "the test ended with the results of 1 beats missing",
    "a beat came out that no input accounts for",
    "m_axis_tkeep is not that of the input beat",
    "m_axis_tvalid is X",
    "after 0 right results, 1 of 2 results are not within 1 LSB",
    "the test ended with the results of 1 beats missing",
    "the core had not answered for",
    "the core had refused an input beat for",
    "the test ended with no result judged",
]


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    """Run a module of cocotb tests, of which just those called faulty must fail. Gives the log."""
    monkeypatch.setenv("PATH", str(tools.require("iverilog").parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(HERE)

    def simulate(source, cases, count):
        # cocotb's runner behaves differently when it sees that it is under pytest.
        monkeypatch.delenv("PYTEST_CURRENT_TEST")
        runner, log = get_runner("icarus"), tmp_path / "log"
        runner.build(
            sources=[source], hdl_toplevel=source.stem, build_dir=tmp_path, timescale=("1ns", "1ps")
        )
        found = ElementTree.parse(runner.test(cases, source.stem, log_file=log)).iter("testcase")
        failed = {case.get("name"): case.find("failure") is not None for case in found}
        assert len(failed) == count, log.read_text()
        assert failed == {name: name.startswith("faulty") for name in failed}, log.read_text()
        return log.read_text()

    return simulate


@pytest.mark.long
@pytest.mark.parametrize("kind", ["softmax", "rmsnorm"])
def test_rows_that_are_full_short_or_have_null_lanes(simulate, tmp_path, kind):
    core = sspu.core(kind, n=8, b=4, length=4, lanes=2, name="rows")
    (tmp_path / "rows.v").write_text(core.verilog())
    (tmp_path / "rows.json").write_text(core.manifest())
    log = simulate(tmp_path / "rows.v", "scoreboard_row_cases", 2)
    assert "differ from the model" in log and ("only counted" in log) == (kind == "rmsnorm")


def test_channels_keep_their_places_beside_null_lanes_and_begin_again(simulate, tmp_path):
    options = {"n": 8, "b": 0, "out_format": "8/0", "constant": {"k": [9, -5, 30, 2, -17, 0]}}
    core = sspu.core("formula", expr="x / 2 + k", lanes=2, name="rows", **options)
    (tmp_path / "rows.v").write_text(core.verilog())
    (tmp_path / "rows.json").write_text(core.manifest())
    assert "differ from the model" in simulate(tmp_path / "rows.v", "scoreboard_row_cases", 2)


@pytest.mark.parametrize("file", ["row_softmax.v", "row_arrays.sv"])
def test_a_data_role_may_be_a_list_or_an_array(simulate, file):
    log = simulate(HERE.parents[1] / "foreign/modules" / file, "scoreboard_list_cases", 2)
    assert "not within 170 LSB" in log


def test_sound_modules_pass_and_each_fault_fails_by_its_cause(simulate):
    log = simulate(HERE / "adder.v", "scoreboard_cases", 5 + len(CAUSES))
    logged = re.findall(r"ERROR .* adder at [\d.]+ ns: (.*)", log)
    assert [line[: len(cause)] for line, cause in zip(logged, CAUSES, strict=True)] == CAUSES


def test_importing_sspu_does_not_import_cocotb():
    program = "import sspu, sys; assert 'cocotb' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_loadable_core_is_held_to_the_image_that_each_beat_meets(simulate, tmp_path):
    formats = {"in_format": "5/2", "out_format": "6/4"}
    *members, later = (sspu.core(kind, **formats) for kind in ("tanh", "sigmoid", "gelu"))
    unit = sspu.share(members, name="unit", loadable=True, contexts=3)
    (tmp_path / "unit.v").write_text(unit.verilog())
    (tmp_path / "unit.json").write_text(unit.manifest())
    (tmp_path / "later.json").write_text(later.manifest())
    log = simulate(tmp_path / "unit.v", "scoreboard_shared_cases", 4)
    for cause in ("of no known core", "differ from the model", "fault is high, although"):
        assert cause in log


def test_a_shared_core_takes_tid_with_its_first_operand(simulate, tmp_path):
    formats = {"out_format": "8/2", "interface": "split"}
    members = [sspu.core("add", in_format=fmt, **formats) for fmt in ("8/2", "u8/5")]
    unit = sspu.share(members, name="unit")
    (tmp_path / "unit.v").write_text(unit.verilog())
    (tmp_path / "unit.json").write_text(unit.manifest())
    simulate(tmp_path / "unit.v", "scoreboard_split_cases", 1)
