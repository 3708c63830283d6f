import json
import re
import shlex
import xml.etree.ElementTree as ET

import pytest

from support import design, sspu_cli

GELU = ("gelu", "--n", 8, "--b", 4)
ADD = ("add", "--n", 32)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verify_edited(tmp_path, core, words, pattern, replacement, *more):
    damaged, count = re.subn(pattern, replacement, core.verilog)
    assert count
    (tmp_path / "mine.v").write_text(damaged)
    return sspu_cli("verify", *words, "--rtl", "mine.v", "--name", core.name, *more)


def test_a_good_core_passes_and_leaves_junit_and_waves(tmp_path):
    outcome = sspu_cli("verify", *ADD, "--quick", "--waves", "--json")
    (report,) = json.loads(outcome.out)["cores"]
    assert outcome.status == 0 and report["passed"]
    assert len(ET.parse(report["junit"]).findall(".//testcase")) == len(report["tests"]) >= 7
    assert (tmp_path / report["waves"]).stat().st_size > 1000


def test_one_flipped_table_bit_fails_with_the_codes_and_a_replay_that_fails_too(tmp_path):
    def flip(found):
        return f"{found[1]}{int(found[2], 16) ^ 1:x};"

    core = design("gelu", n=8, b=4)
    outcome = verify_edited(tmp_path, core, GELU, r"('d21: \w+ <= \d+'h)(\w+);", flip)
    assert outcome.status == 1
    assert re.search(r"input x=-?\d+, expected -?\d+, actual -?\d+", outcome.out)
    (junit,) = tmp_path.glob("sim_build/verify/*/results.xml")
    assert "Replay: sspu verify gelu" in ET.parse(junit).find(".//failure").text

    replayed = sspu_cli(*shlex.split(re.search("replay: sspu (.*)", outcome.out)[1]))
    assert replayed.status == 1 and "0 of 1 tests pass" in replayed.out


@pytest.mark.parametrize(
    ("pattern", "replacement", "test", "symptom"),
    [
        (r"= m_axis_tready \|", "= 1'b1 |", "stalls", "was not yet taken"),
        (
            r"if \(!\w+\) (?=\w+(valid|empty))",
            "if (1'b0) ",
            "reset",
            "nothing asked for|a reply has",
        ),
        (r"assign m_axis_tlast = .*;", "assign m_axis_tlast = 0;", "corner", "hung"),
        (r"assign m_axis_tlast = .*;", "assign m_axis_tlast = 1'bx;", "corner", "unknown|Convert"),
    ],
    ids=["ignores tready", "ignores reset", "never ends a packet", "sends X"],
)
def test_a_broken_handshake_fails(tmp_path, pattern, replacement, test, symptom):
    outcome = verify_edited(
        tmp_path, design("add", n=32), ADD, pattern, replacement, "--test", test
    )
    assert outcome.status == 1 and re.search(symptom, outcome.out), outcome.out


def test_running_no_test_is_no_pass():
    outcome = sspu_cli("verify", *ADD, "--test", "nothing-has-this-name")
    outcome.assert_refused("no test has 'nothing-has-this-name'")


def test_a_simulator_that_dies_is_no_pass(tmp_path):
    dying = "initial $stop(2); initial $finish;\nendmodule"
    outcome = verify_edited(tmp_path, design("add", n=32), ADD, "endmodule", dying, "--quick")
    assert outcome.status == 1 and outcome.out.startswith("FAIL"), outcome


def test_verilog_that_does_not_compile_is_refused(tmp_path):
    outcome = verify_edited(tmp_path, design("add", n=32), ADD, "assign m_axis_tlast", "asign x")
    outcome.assert_refused("cannot build", "mine.v:")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("verify", "--n", 8), "CORE"),
        (("verify", "add", "--n", "eight"), "--n"),
        (("verify", *ADD, "--sim", "modelsim"), "--sim"),
        (("verify", *ADD, "--mask"), "add has no option --mask"),
        (("verify", *ADD, "--rtl", "absent.v"), "absent.v"),
        (("verify", *ADD, "--name", "2fast"), "no Verilog identifier"),
        (("verify", "absent.json"), "absent.json"),
        (("verify", "absent.json", "--n", 8), "manifest"),
        (("verfy",), "verfy"),
    ],
)
def test_bad_options_get_one_line(words, cause):
    sspu_cli(*words).assert_refused(cause)
