"""A PASS holds in four states and after synthesis, and a failure says where to look."""

import hashlib
import json
import re
import shlex
import subprocess
import sys
import time
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
import pywellen

from sspu_golden.errors import ToolError
from sspu_verif import tools
from sspu_verif.signoff.sweep.tally import judge
from sspu_verif.sim.folders import unshared
from support import design, long, sspu_cli
from support.damage import wrong_for_one_input
from support.foreign_cases import MODULES

FOLDER = MODULES / "readings"
ROLES = "clock=clk reset=rst in_valid=iv a=a b=b out_valid=ov out_data=y"
TABLE_ROLES = "clock=clk in_data=x out_data=y"
MORE = {
    "run": ["a4.npy", "b4.npy", "--codes"],
    "sweep": ["--state", "state"],
    "verify": ["--quick"],
}


@pytest.fixture(autouse=True)
def every_pair(scratch):
    for name, grid in zip("ab", np.meshgrid(np.arange(-8, 8), np.arange(-8, 8)), strict=True):
        np.save(f"{name}4.npy", grid.ravel())


def ports(roles):
    return [f"--port={pair}" for pair in roles.split()]


def adder(command, name, *more):
    path = FOLDER / f"{name}.v" if isinstance(name, str) else name
    return [command, "add", "--n", 4, "--rtl", path, *ports(ROLES), *MORE[command], *more]


def table(name, function, *more):
    core = [function, "--n", 8, "--b", 0, "--out-format", "8/0", "--latency", 1, "--within", 0.51]
    words = ["--rtl", FOLDER / f"{name}.v", *ports(TABLE_ROLES), *MORE["sweep"]]
    return sspu_cli("sweep", "function", "--expr", *core, *words, *more)


def edited(name, old, new):
    text = (FOLDER / f"{name}.v").read_text()
    assert old in text
    Path("mine.v").write_text(text.replace(old, new))
    return Path("mine.v")


def end_time(path):
    """In the waveform's own units. It must open, and hold the module's own signals."""
    waves = pywellen.Waveform(str(path))
    (result,) = (var for var in waves.all_vars() if var.full_name.endswith(".dut.y"))
    return list(result.signal)[-1][0]


def cases(names, usual):
    for name in names:
        for command in MORE:
            yield (name, command) if (name, command) in usual else long(name, command)


@pytest.mark.parametrize(("name", "command"), list(cases(["good"], {("good", "sweep")})))
def test_a_sound_module_passes_both_readings(name, command):
    outcome = sspu_cli(*adder(command, name))
    assert outcome.status == 0 and outcome.out.count(" reading: ") == 2, outcome


@pytest.mark.parametrize(
    ("name", "command"), list(cases(["fullcase", "toff", "ifsyn"], {("fullcase", "run")}))
)
def test_what_synthesis_makes_wrong_fails(name, command):
    outcome = sspu_cli(*adder(command, name))
    assert outcome.status == 1 and "synthesis reading" in outcome.out, outcome
    if command == "verify":
        (junit,) = Path("sim_build/verify").glob("*/results.xml")
        assert ET.parse(junit).find(".//failure") is not None
    else:
        assert re.search(r"at a=\S+ b=\S+, simulation gives \S+ and synthesis gives", outcome.out)
    alone = sspu_cli(*adder(command, name, "--reading", "simulation"))
    assert alone.status == 0 and "only the simulation reading" in alone.out.split("\n")[0]


@pytest.mark.parametrize(
    ("name", "command"), list(cases(["senslist", "uninit", "xbit", "oob", "undriven_real"], ()))
)
def test_what_the_language_makes_wrong_fails(name, command):
    outcome = sspu_cli(*adder(command, name))
    assert outcome.status == 1 and outcome.out.startswith("FAIL"), outcome


_RESULT = "always @(posedge clk) y <= sat;"
_RARE = "(a == 3 && b == 2)"
_HIDDEN = {
    "macro": f"`ifdef ALTERA_RESERVED_QIS\nalways @(posedge clk) y <= sat ^ {_RARE};\n"
    f"`else\n{_RESULT}\n`endif",
    "register": "reg on; always @(posedge clk) if (ov && a == 7 && b == 7) on <= 1;\n"
    f"always @(posedge clk) if (!on) y <= sat ^ {_RARE}; else y <= sat;",
    "wire": f"wire on; always @(posedge clk) if (!on) y <= sat ^ {_RARE}; else y <= sat;",
    "unique": f"reg [3:0] r; always @(posedge clk) y <= r; always_comb unique if {_RARE} r = sat;\n"
    f"else if (a == 3) r = {_RARE} ? ~sat : sat; else r = sat;",
}


@pytest.mark.parametrize(
    ("name", "command", "said"),
    [
        ("macro", "sweep", "synthesis reading as Quartus takes the text"),
        long("macro", "verify", "in the synthesis reading"),
        long("register", "run", "synthesis reading with every undefined value 0"),
        long("wire", "sweep", "synthesis reading"),
        long("unique", "sweep", "synthesis reading"),
    ],
)
def test_what_only_some_synthesis_makes_wrong_fails(name, command, said):
    outcome = sspu_cli(*adder(command, edited("good", _RESULT, _HIDDEN[name])))
    assert outcome.status == 1 and said in outcome.out, outcome


@pytest.mark.long
def test_sound_code_for_a_vendor_passes():
    sound = _HIDDEN["macro"].replace(_RARE, "0")
    outcome = sspu_cli(*adder("sweep", edited("good", _RESULT, sound)))
    assert outcome.status == 0 and "also as Quartus takes the text" in outcome.out, outcome


@pytest.mark.long
def test_a_force_is_refused():
    forced = f"reg [3:0] r; always @* r = ~sat; initial force r = sat;\n{_RESULT[:-4]}r;"
    sspu_cli(*adder("sweep", edited("good", _RESULT, forced))).assert_refused("the force at mine.v")


def test_a_register_with_two_drivers_is_refused_by_name():
    sspu_cli(*adder("sweep", "twoproc")).assert_refused("y has two drivers", "--reading simulation")


@pytest.mark.parametrize("command", ["sweep", long("run")])
def test_a_failure_has_its_cycle_input_replay_and_waveform(command):
    outcome = sspu_cli(*adder(command, "xbit", "--waves", "--reading", "simulation", "--json"))
    failure = json.loads(outcome.out)["first_failure"]
    assert (failure["test"], failure["input"]) == ("in order", "a=7 b=7")
    assert abs(end_time(failure["waves"]) / 10_000 - failure["cycle"]) <= 10
    replayed = json.loads(sspu_cli(*shlex.split(failure["replay"])[1:]).out)
    assert replayed["first_failure"]["cycle"] == failure["cycle"]


@pytest.mark.long
def test_a_wrong_result_has_the_cycle_in_which_it_came():
    wrong = edited("xbit", "1'bx", "1'b0")
    cycles = [
        json.loads(sspu_cli(*adder("sweep", file, "--json")).out)["first_failure"]["cycle"]
        for file in (wrong, "xbit")
    ]
    assert cycles[0] == cycles[1] > 100


@pytest.mark.parametrize("sim", ["icarus", long("verilator")])
def test_a_benchs_waveform_opens(sim):
    more = ("--waves", "--reading", "simulation", "--sim", sim, "--test", "every", "--json")
    (core,) = json.loads(sspu_cli(*adder("verify", "xbit", *more)).out)["cores"]
    assert re.search(r"a=7 b=7.*in cycle \d+|in cycle \d+.*a=7 b=7", str(core["tests"]))
    assert end_time(core["waves"]) > 0


@pytest.mark.long
def test_a_table_that_a_file_patches_fails():
    outcome = table("fill_then_patch", "max(x,0)")
    assert outcome.status == 1 and "input x=0: +127 LSB" in outcome.out, outcome


@pytest.mark.long
def test_a_negative_index_is_sound_in_simulation_and_crashes_nothing():
    assert table("negative_index", "max(x,-x/2)", "--reading", "simulation").status == 0
    assert table("negative_index", "max(x,-x/2)").out.startswith(("PASS", "FAIL"))


_ONLY_VERILATOR = "input var logic iv"


@pytest.mark.long
@pytest.mark.parametrize("name", ["xbit", "uninit"])
def test_what_only_verilator_reads_must_pass_every_fill(name):
    outcome = sspu_cli(
        *adder("sweep", edited(name, "input iv", _ONLY_VERILATOR), "--reading", "simulation")
    )
    assert outcome.status == 1 and "fills of X" in outcome.out, outcome


_UNREAD_BY_YOSYS = "real t; always @(posedge clk) t <= $realtime;\nendmodule"


def test_a_pragma_that_matters_is_refused_where_yosys_cannot_read():
    outcome = sspu_cli(*adder("sweep", edited("fullcase", "endmodule", _UNREAD_BY_YOSYS)))
    outcome.assert_refused("the full_case at mine.v:7", "Yosys cannot read it")


@pytest.mark.long
@pytest.mark.parametrize("name", ["toff", "ifsyn"])
def test_hidden_code_is_left_out_where_yosys_cannot_read(name):
    outcome = sspu_cli(*adder("verify", edited(name, "endmodule", _UNREAD_BY_YOSYS)))
    assert outcome.status == 1 and "in the synthesis reading" in outcome.out, outcome


def test_a_folder_is_never_shared_by_runs_that_overlap():
    started = time.time() - 1
    with unshared(Path("out"), started) as first, unshared(Path("out"), started) as second:
        assert first != second
        (first / "results.xml").touch()
    with unshared(Path("out"), started) as late, unshared(Path("out"), time.time()) as later:
        assert late != first == later


@pytest.mark.long
def test_two_runs_at_once_get_each_its_own_verdict():
    bad = edited("good", "y <= sat", "y <= s[3:0]")
    lines = [adder("verify", file, "--reading", "simulation", "--json") for file in ("good", bad)]
    runs = [
        subprocess.Popen([sys.executable, "-m", "sspu", *map(str, line)], stdout=subprocess.PIPE)
        for line in lines
    ]
    reports = [json.loads(run.communicate()[0])["cores"][0] for run in runs]
    assert [report["passed"] for report in reports] == [True, False]
    assert [ET.parse(r["junit"]).find(".//failure") is None for r in reports] == [True, False]


@pytest.mark.long
def test_a_bench_sends_every_input_or_says_that_it_sampled():
    Path("mine.v").write_text(
        "module mine(input clk, input signed [11:0] x, output reg [11:0] y);\n"
        "  always @(posedge clk) y <= x == 1234 ? 0 : x >>> 1;\nendmodule\n"
    )
    words = ["verify", "function", "--expr", "x/2", "--n", 12, "--b", 0, "--out-format", "12/0"]
    words += ["--rtl", "mine.v", *ports(TABLE_ROLES), "--latency", 1, "--within", 0.51]
    words += ["--reading", "simulation"]
    assert "it sampled" in sspu_cli(*words, "--quick").out.split("\n")[0]
    outcome = sspu_cli(*words, "--test", "every_input")
    assert outcome.status == 1 and "input x=1234" in outcome.out, outcome


@pytest.mark.long
def test_a_sign_off_sweeps_the_netlist():
    wrong = wrong_for_one_input(design("add", n=8)).verilog
    sound = design("add", n=8).verilog
    Path("mine.v").write_text(f"`ifdef SYNTHESIS\n{wrong}\n`else\n{sound}\n`endif\n")
    outcome = sspu_cli("signoff", "add", "--n", 8, "--rtl", "mine.v", "--only", "sweep")
    assert outcome.status == 1 and "in the synthesis reading" in outcome.out, outcome


@pytest.mark.long
def test_a_sign_off_never_passes_on_the_proof_of_another_file():
    core = design("softmax", n=4, b=0, length=4, out_bits=8)
    text = re.sub(r"assign m_axis_tvalid = .*;", "assign m_axis_tvalid = 0;", core.verilog)
    Path("mine.v").write_text(text.replace("skid_empty", "spare"))
    words = ("--rtl", "mine.v", "--only", "formal", "-o", "out", "--json")
    report = json.loads(sspu_cli("signoff", *core.spec.flags, *words).out)
    checks = [check for part in report["parts"] for check in part["checks"]]
    assert not report["passed"] and "are missing: skid_empty" in checks[0]["summary"]
    assert ET.parse("out/signoff-partial.xml").find(".//failure") is not None


@pytest.fixture
def manifest():
    assert sspu_cli("generate", "add", "--n", 4, "-o", "core").status == 0
    return Path("core/sspu_add.json")


@pytest.mark.parametrize("command", [*MORE, "signoff"])
def test_a_manifest_stands_for_the_verilog_beside_it(command, manifest):
    manifest.with_suffix(".v").write_text("garbage")
    sspu_cli(command, manifest, *MORE.get(command, ())).assert_refused("sspu_add.v")


def test_our_own_file_needs_no_further_tool(manifest, monkeypatch):
    version, words = tools.version, ("run", manifest, *MORE["run"])

    def without_icarus(name):
        if name == "iverilog":
            raise ToolError("iverilog was not found")
        return version(name)

    monkeypatch.setattr(tools, "version", without_icarus)
    outcome, file = sspu_cli(*words), manifest.with_suffix(".v")
    assert outcome.status == 0 and f"checked {file}\n" in outcome.out
    assert "reading" not in outcome.out

    recorded = json.loads(manifest.read_text())["verilog_sha256"]
    file.write_text(file.read_text() + "// As another release wrote it.\n")
    sspu_cli(*words).assert_refused("iverilog")
    shipped = hashlib.sha256(file.read_bytes()).hexdigest()
    manifest.write_text(manifest.read_text().replace(recorded, shipped))
    assert f"checked fresh Verilog and not {file}" in sspu_cli(*words).out
    file.unlink()
    assert "checked fresh Verilog, as there is no" in sspu_cli(*words).out


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("verify", "sspu_add-icarus/results.xml"),
        ("signoff", "signoff.html"),
        ("signoff", "signoff-evidence/notes.txt"),
    ],
)
def test_a_users_file_is_not_replaced(command, file):
    path = Path("out", file)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    sspu_cli(command, "add", "--n", 4, "-o", "out").assert_refused(str(path), "--force")
    assert path.read_text() == "mine"


def test_two_nans_are_told_apart_by_their_bits():
    spec = design("fmul", dtype="fp16").spec
    job = spec.job(*[np.array([np.nan], np.float16)] * 2)
    (example, *_) = judge(spec, job, np.array([0x7E55], np.uint16).view(np.float16)).examples
    assert re.search(r"expected nan \(0x7\w{3}\), actual nan \(0x7e55\)", example)
