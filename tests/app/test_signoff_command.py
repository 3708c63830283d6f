import hashlib
import json
import xml.etree.ElementTree as ET

import pytest
from damage import wrong_for_one_input

from sspu_golden.errors import ToolError
from sspu_verif.evidence import Check
from sspu_verif.signoff import parts
from support import design, sspu_cli

ADD = ("signoff", "add", "--n", 8)


def stand_in(monkeypatch, name, run):
    monkeypatch.setitem(parts.PARTS, name, parts.Part(run, "A stand-in."))


def test_sweep_coverage_and_mutation_reach_every_form_of_the_report(tmp_path):
    only = ("--only", "sweep", "--only", "coverage", "--only", "mutation")
    outcome = sspu_cli(*ADD, *only, "--faults", 8, "-o", tmp_path, "--json")
    assert outcome.status == 0, outcome
    report = json.loads(outcome.out)
    assert report == json.loads((tmp_path / "signoff.json").read_text())
    assert report["passed"] and not report["complete"] and report["seed"] == 1
    shipped = (tmp_path / "signoff-evidence" / "sspu_add.v").read_bytes()
    assert report["verilog_sha256"] == hashlib.sha256(shipped).hexdigest()

    checks = {c["name"]: c["summary"] for part in report["parts"] for c in part["checks"]}
    assert checks["every input"].startswith("all 65,536 inputs")
    assert (
        checks["seeded faults"].startswith("8 injected") and " 0 missed" in checks["seeded faults"]
    )
    assert "100.0%" in checks["line coverage"] and "100.0%" in checks["toggle coverage"]
    page = (tmp_path / "signoff.html").read_text()
    for fact in ("PARTIAL PASS", report["verilog_sha256"], report["tools"]["verilator"], *checks):
        assert fact in page
    cases = ET.parse(tmp_path / "signoff.xml").iter("testcase")
    assert {case.get("name") for case in cases if case.find("skipped") is None} == set(checks)


def test_one_wrong_input_in_the_users_copy_fails_the_sign_off(tmp_path):
    mine = tmp_path / "mine.v"
    mine.write_text(wrong_for_one_input(design("add", n=8)).verilog)
    outcome = sspu_cli(*ADD, "--rtl", mine, "--only", "sweep", "-o", tmp_path)
    assert outcome.status == 1 and "FAIL sweep, every input" in outcome.out
    assert hashlib.sha256(mine.read_bytes()).hexdigest() in outcome.out
    assert "a=5 b=3: expected 8, actual 7" in (tmp_path / "signoff.html").read_text()
    assert len(ET.parse(tmp_path / "signoff.xml").findall(".//failure")) == 1


@pytest.mark.parametrize("failing", parts.PARTS)
def test_any_part_fails_the_whole(failing, tmp_path, monkeypatch):
    for name in parts.PARTS:
        check = Check(name, name != failing, "a < b", "<script>\x1b[0m")
        stand_in(monkeypatch, name, lambda *given, check=check: [check])
    assert sspu_cli(*ADD, "-o", tmp_path).status == 1
    assert "<script>" not in (tmp_path / "signoff.html").read_text()
    (case,) = ET.parse(tmp_path / "signoff.xml").findall(".//testcase[failure]")
    assert case.get("name") == failing


def test_a_refused_run_leaves_the_last_report(tmp_path, monkeypatch):
    def broken(*given):
        raise ToolError("yosys fell over")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    assert sspu_cli(*ADD, "--only", "sweep", "-o", tmp_path).status == 0
    before = files()
    stand_in(monkeypatch, "lint", broken)
    sspu_cli(*ADD, "-o", tmp_path).assert_refused("yosys fell over")
    sspu_cli("signoff", "add", "--n", 32, "--full-sweep", "-o", tmp_path).assert_refused("2^64")
    assert files() == before


def test_no_check_at_all_is_no_pass(tmp_path):
    assert sspu_cli("signoff", "sum", "--only", "sweep", "-o", tmp_path).status == 1
