import hashlib
import json
import re
import shlex
import xml.etree.ElementTree as ET

import pytest

from sspu_golden.errors import ToolError
from sspu_verif.compare.verdict import Check
from sspu_verif.signoff import parts
from support import design, sspu_cli
from support.damage import rewired, wrong_for_one_input

ADD = ("signoff", "add", "--n", 8)


def stand_in(monkeypatch, name, run):
    monkeypatch.setitem(parts.PARTS, name, parts.Part(run, "A stand-in."))


def test_sweep_coverage_and_mutation_reach_every_form_of_the_report(tmp_path):
    only = ("--only", "sweep", "--only", "coverage", "--only", "mutation")
    outcome = sspu_cli(*ADD, *only, "--faults", 8, "-o", tmp_path, "--json")
    assert outcome.status == 0, outcome
    report = json.loads(outcome.out)
    assert report == json.loads((tmp_path / "signoff-partial.json").read_text())
    assert report["passed"] and not report["complete"] and report["seed"] == 1
    shipped = (tmp_path / "signoff-partial-evidence" / "sspu_add.v").read_bytes()
    assert report["verilog_sha256"] == hashlib.sha256(shipped).hexdigest()

    checks = {c["name"]: c["summary"] for part in report["parts"] for c in part["checks"]}
    assert checks["every input"].startswith("all 65,536 inputs")
    assert (
        checks["seeded faults"].startswith("8 injected") and " 0 missed" in checks["seeded faults"]
    )
    assert "100.0%" in checks["line coverage"] and "100.0%" in checks["toggle coverage"]
    page = (tmp_path / "signoff-partial.html").read_text()
    for fact in ("PARTIAL PASS", report["verilog_sha256"], report["tools"]["verilator"], *checks):
        assert fact in page
    cases = ET.parse(tmp_path / "signoff-partial.xml").iter("testcase")
    assert {case.get("name") for case in cases if case.find("skipped") is None} == set(checks)


def test_one_wrong_input_in_the_users_copy_fails_the_sign_off(tmp_path, monkeypatch):
    mine = tmp_path / "mine.v"
    mine.write_text(wrong_for_one_input(design("add", n=8)).verilog)
    outcome = sspu_cli(*ADD, "--rtl", mine, "--only", "sweep", "-o", tmp_path)
    assert outcome.status == 1 and "FAIL sweep, every input" in outcome.out
    assert hashlib.sha256(mine.read_bytes()).hexdigest() in outcome.out
    assert "a=5 b=3: expected 8, actual 7" in (tmp_path / "signoff-partial.html").read_text()
    assert len(ET.parse(tmp_path / "signoff-partial.xml").findall(".//failure")) == 1
    monkeypatch.chdir(tmp_path)
    replay = re.search("Replay: sspu (.*?)\\\\n", (tmp_path / "signoff-partial.json").read_text())[
        1
    ]
    again = sspu_cli(*shlex.split(replay))
    assert again.status == 1 and "a=5 b=3: expected 8, actual 7" in again.out


@pytest.mark.parametrize("failing", parts.PARTS)
def test_any_part_fails_the_whole(failing, tmp_path, monkeypatch):
    for name in parts.PARTS:
        check = Check(name, name != failing, "a < b", "<script>\x1b[0m")
        stand_in(monkeypatch, name, lambda *given, check=check: [check])
    assert sspu_cli(*ADD, "-o", tmp_path).status == 1
    assert "<script>" not in (tmp_path / "signoff.html").read_text()
    (case,) = ET.parse(tmp_path / "signoff.xml").findall(".//testcase[failure]")
    assert case.get("name") == failing


@pytest.fixture
def sound_parts(monkeypatch):
    for name in parts.PARTS:
        stand_in(monkeypatch, name, lambda *given: [Check("stand-in", True, "sound")])


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_refused_or_partial_run_leaves_a_whole_report(tmp_path, sound_parts):
    assert "\nPASS sspu_add" in sspu_cli(*ADD, "--faults", 50, "-o", tmp_path).out
    before = files(tmp_path)
    sspu_cli("signoff", "add", "--n", 32, "--full-sweep", "-o", tmp_path).assert_refused("2^64")
    assert files(tmp_path) == before
    for words, caution in (
        (("--only", "lint"), "leaves out bench"),
        (("--faults", 49), "and needs 50"),
    ):
        outcome = sspu_cli(*ADD, *words, "-o", tmp_path)
        assert outcome.status == 0 and "PARTIAL PASS" in outcome.out and caution in outcome.out
        for suffix in ("html", "xml", "json"):
            assert caution in (tmp_path / f"signoff-partial.{suffix}").read_text()
    assert before.items() < files(tmp_path).items()


def test_each_core_has_its_own_folder_by_default(tmp_path, monkeypatch, sound_parts):
    monkeypatch.chdir(tmp_path)
    assert sspu_cli(*ADD, "--name", "mine").status == 0
    assert (tmp_path / "sim_build/signoff/mine/signoff.html").is_file()


def test_a_tool_that_falls_over_fails_its_part_and_loses_no_other(
    tmp_path, monkeypatch, sound_parts
):
    def broken(*given):
        raise ToolError("yosys fell over")

    assert sspu_cli(*ADD, "-o", tmp_path).status == 0
    stand_in(monkeypatch, "formal", broken)
    outcome = sspu_cli(*ADD, "-o", tmp_path)
    assert outcome.status == 1 and "FAIL formal, formal: yosys fell over" in outcome.out
    assert outcome.out.count("sound") == len(parts.PARTS) - 1
    assert not json.loads((tmp_path / "signoff.json").read_text())["passed"]


def test_no_check_at_all_is_no_pass(tmp_path):
    outcome = sspu_cli("signoff", "sum", "--only", "sweep", "-o", tmp_path)
    assert outcome.status == 1 and "FAIL sweep, no check ran" in outcome.out
    assert len(ET.parse(tmp_path / "signoff-partial.xml").findall(".//failure")) == 1


def test_a_file_that_is_not_the_manifests_is_called_out_and_is_the_one_replayed(
    tmp_path, monkeypatch
):
    assert sspu_cli("generate", "add", "--n", 8, "-o", tmp_path).status == 0
    shipped = (tmp_path / "sspu_add.json", "--rtl", tmp_path / "sspu_add.v", "-o", tmp_path)
    assert "other Verilog" not in sspu_cli("signoff", *shipped, "--only", "sweep").out

    (tmp_path / "sspu_add.v").write_text(rewired(design("add", n=8), s_axis_tdata="0").verilog)
    outcome = sspu_cli("signoff", *shipped, "--only", "bench")
    assert outcome.status == 1 and design("add", n=8).sha256 in outcome.out
    assert not any(b".signoff-" in text for text in files(tmp_path).values())
    report = json.loads((tmp_path / "signoff-partial.json").read_text())
    replay = re.search("Replay: sspu (.*)", report["parts"][1]["checks"][0]["detail"])[1]
    assert str(tmp_path) not in json.dumps(report)
    monkeypatch.chdir(tmp_path)
    assert sspu_cli(*shlex.split(replay), "--test", "corner", "-o", tmp_path).status == 1
