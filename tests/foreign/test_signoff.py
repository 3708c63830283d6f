"""`signoff` and `synth` on a module that is described by its roles."""

import json
import re
import shlex
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support import long, sspu_cli
from support.foreign_cases import words

FORMAL = ("--only", "formal", "-o", "report")
DROPS_A_BEAT = """
module drops(input clk, rst, v, r, input [15:0] x, output ready, output reg yv, output reg [7:0] y);
  assign ready = r || !yv;
  always @(posedge clk) if (rst) yv <= 0; else if (ready) {yv, y} <= {v && x != 16'hBEEF, x[7:0]};
endmodule
"""


@pytest.mark.parametrize(
    "case",
    ["async_handshake", *map(long, ("valid_only", "start_done", "strobe_ack"))],
)
def test_a_sound_handshake_is_proved(case):
    outcome = sspu_cli("signoff", *words(case), *FORMAL)
    assert outcome.status == 0 and "3 assertions proved for all time" in outcome.out, outcome


@pytest.mark.long
@pytest.mark.parametrize(
    ("case", "fault", "broken"),
    [
        ("async_handshake", "-D IGNORES_READY", "kept_under_stall"),
        ("valid_only", "-D KEEPS_A_STAGE_IN_RESET", "no_result_unasked"),
        ("valid_only", "--latency 2", "on_time"),
        ("start_done", "-D NEVER_DONE", "no_beat_lost_or_stuck"),
    ],
)
def test_a_faulty_handshake_is_refuted(case, fault, broken):
    outcome = sspu_cli("signoff", *words(case, fault), *FORMAL)
    assert outcome.status == 1 and f"breaks {broken}" in outcome.out, outcome


def test_a_module_that_drops_one_beat_in_65536_fails_its_proof():
    Path("drops.v").write_text(DROPS_A_BEAT)
    roles = "clock=clk reset=rst in_valid=v in_ready=ready in_data=x out_valid=yv out_ready=r"
    given = [f"--port={role}" for role in (*roles.split(), "out_data=y")]
    outcome = sspu_cli("signoff", "add", "--n", 8, "--rtl", "drops.v", *given, *FORMAL)
    assert outcome.status == 1 and "breaks no_beat_lost_or_stuck" in outcome.out, outcome
    assert "0xbeef" in next(Path("report").rglob("trace.csv")).read_text()


@pytest.mark.long
def test_parts_that_do_not_apply_are_not_passed_and_the_report_stands_alone(tmp_path):
    outcome = sspu_cli("signoff", *words("loaded_table"), "-o", tmp_path / "report")
    assert outcome.status == 0, outcome
    idle = ["lint", "soak", "formal", "coverage", "mutation", "netlist"]
    assert f"show nothing: {', '.join(idle)}." in outcome.out
    cases = ET.parse("report/signoff.xml").findall(".//testcase[skipped]")
    assert [case.get("name") for case in cases] == idle
    page = Path("report/signoff.html").read_text()
    links = re.findall(r'(?:href|src)="(.*?)"', page)
    assert "signoff-evidence/sweep/error.png" in links
    assert all(Path("report", link).exists() for link in links)
    assert not re.search(r"[\s\"'(]/\w+/", page)


@pytest.mark.long
def test_a_sweeps_failure_replays_from_the_reports_folder(monkeypatch):
    given = words("loaded_table", "-D SPOILS_A_SPARE_BIT")
    outcome = sspu_cli("signoff", *given, "--only", "sweep", "-o", "report", "--json")
    (check,) = (c for part in json.loads(outcome.out)["parts"] for c in part["checks"])
    monkeypatch.chdir("report")
    again = sspu_cli(*shlex.split(re.search("Replay: sspu (.*)", check["detail"])[1]))
    assert again.status == 1 and "waveform: " in again.out, again


@pytest.mark.long
def test_synth_sets_a_module_beside_our_core():
    outcome = sspu_cli("synth", *words("valid_only"), "--area-only", "--json")
    theirs = json.loads(outcome.out)
    ours = theirs["ours"]
    assert theirs["error"] == ours["error"] and ours["error"]["exhaustive"]
    assert theirs["area"] != ours["area"] and theirs["area"]["registers"] >= 27
