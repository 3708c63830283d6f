"""VHDL twins of each style of port get the right verdict from GHDL, in every command."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from sspu_verif.tools import finding
from support import sspu_cli
from support.foreign_cases import CASES, MODULES, TANH, Module

pytestmark = pytest.mark.integration

VHDL = MODULES / "vhdl"
ADD, AB = "add --n 5", "a=a b=b out_data=y"


def twin(ports, more="", faults="", core=ADD, files=()):
    return Module(ports, more, tuple(f"--param FAULT={f}" for f in faults.split()), core, files)


TWINS = {
    "combinational": twin(AB, "--latency 0", "wraps undefined floats"),
    "valid_only": twin(CASES["valid_only"].ports, "--latency 3", "keeps_a_stage unknown_valid"),
    "async_handshake": twin(CASES["async_handshake"].ports, "", "ignores_ready loses_last"),
    "clock_enable": twin(CASES["clock_enable"].ports, "--latency 2 --std 93", "runs_on"),
    "start_done": twin(CASES["start_done"].ports, "", "too_soon"),
    "two_turns": twin(f"clock=clk reset=rst {AB}", "--hold 3 --latency 3", "stale"),
    "strobe_ack": twin(
        "clock=clk reset=rst a=a.data a_valid=a.valid a_ready=a_ack b=b.data b_valid=b.valid "
        "b_ready=b_ack out_data=z.data out_valid=z.valid out_ready=z_ack",
        faults="takes_b_with_a",
    ),
    "lanes": twin(
        f"clock=clk {AB}",
        "--latency 1 --param count=4 --tie MODE=1",
        "reversed",
        f"{ADD} --lanes 4",
        ("combinational.vhd",),
    ),
    "whole_row": twin(
        "clock=clk in_data=scores out_data=p0,P1,p2",
        "--latency 1 --within 1",
        "twice",
        "softmax --in-format 5/2 --out-format u8/8 --length 3 --lanes 3",
    ),
    "register_bus": twin(
        "a=command[4:8] b=command[9:13] out_data=status[13:9]",
        "--latency 0 --tie command[0:3]=4'b1100",
        "xor",
    ),
    "sign_magnitude": twin(AB, "--latency 0 --sign-magnitude --range -7,15", "no_sign"),
    "latches": twin(f"clock=clk {AB}", "--latency 1", "one_latch"),
    "loaded_table": Module(
        "clock=clk in_data=x out_data=y",
        f"--latency 1 --within 0.51 -I {MODULES / 'tables'}",
        ("--param NAME=cut_short.hex",),
        TANH,
    ),
    "our_ports": twin("", "", "wraps", "add --n 8"),
}
RELU = (
    f"formula --expr max(x,0)/2 --in-format 8/0 --out-format 8/0 --rtl {VHDL / 'relu.vhd'} "
    "--port clock=clk --port in_data=x --port out_data=y --latency 1"
).split()
MORE = {"run": ["x.npy", "--codes"], "sweep": ["--state", "state"], "verify": ["--quick"]}


def words(name, more="", module=None):
    """The package comes last, although the others need it first."""
    module = module or TWINS[name]
    names = [f"{name}.vhd", *module.files, "sums.vhd"]
    files = [word for file in names for word in ("--rtl", VHDL / file)]
    ports = [word for pair in module.ports.split() for word in ("--port", pair)]
    return [*module.core.split(), *files, *ports, *module.more.split(), *more.split()]


@pytest.mark.parametrize("command", ["sweep", "verify"])
@pytest.mark.parametrize(
    ("name", "fault"), [(name, f) for name, module in TWINS.items() for f in ("", *module.faults)]
)
def test_the_verdict(name, fault, command):
    outcome = sspu_cli(command, *words(name, fault), *MORE[command], "--json")
    assert outcome.status == (1 if fault else 0), outcome
    assert json.loads(outcome.out)["passed"] == (not fault)


@pytest.mark.parametrize("command", MORE)
def test_relu_is_half_an_lsb_out_under_one_reading(command):
    outcome = sspu_cli(command, *RELU, *MORE[command], "--within", "0.51")
    assert outcome.status == 0, outcome
    assert "worst error 0.500 LSB" in outcome.out
    assert "only the simulation reading" in outcome.out


@pytest.mark.parametrize("command", ["sweep", "verify"])
def test_a_failure_says_where_and_can_be_seen_and_replayed(command):
    faulty = words("clock_enable", "--param FAULT=runs_on")
    outcome = sspu_cli(command, *faulty, *MORE[command], "--waves")
    assert outcome.status == 1, outcome
    assert re.search(r"cycle [\d,]+", outcome.out) and re.search(r"a=-?\d+", outcome.out), outcome
    (waves,) = Path("sim_build").rglob("*.vcd")
    head, _, changes = waves.read_text().partition("$enddefinitions")
    assert str(waves) in outcome.out
    assert "$scope module dut" in head and " default[4:0] " in head
    assert len(re.findall(r"^#\d+$", changes, re.MULTILINE)) > 20
    replay = shlex.split(re.search(r"Replay: sspu (.*)", outcome.out, re.IGNORECASE)[1])
    assert sspu_cli(*replay).status == 1


@pytest.mark.parametrize("command", ["sweep", "verify"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("assert", "seven is unlucky"),
        ("finish", "simulation finished"),
        ("range", "bound check failure at stops.vhd:"),
        ("loop", "combinational loop"),
    ],
)
def test_a_simulation_that_ends_fails_with_its_cause(fault, cause, command):
    stopping = words("stops", f"--param FAULT={fault}", twin(AB, "--latency 0"))
    outcome = sspu_cli(command, *stopping, *MORE[command])
    assert outcome.status == 1 and cause in outcome.out + outcome.err, outcome


def test_a_sweep_notices_a_change_in_a_table_whose_name_is_computed():
    text = (VHDL / "loaded_table.vhd").read_text()
    Path("mine.vhd").write_text(text.replace("is NAME;", f'is "{Path.cwd()}/" & "mine" & ".hex";'))
    given = ["mine.vhd" if w == VHDL / "loaded_table.vhd" else w for w in words("loaded_table")]
    for table, status in (("tanh.hex", 0), ("cut_short.hex", 1)):
        shutil.copy(MODULES / "tables" / table, "mine.hex")
        outcome = sspu_cli("sweep", *given, *MORE["sweep"])
        assert outcome.status == status, outcome


def refusal(*given):
    outcome = sspu_cli(*given)
    assert outcome.status == 2 and len(outcome.err.splitlines()) == 1, outcome
    return outcome.err


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (f"--rtl {MODULES / 'latches.v'}", r"relu.vhd is VHDL and \S+latches.v is Verilog"),
        ("--reading synthesis", "only the simulation reading"),
        ("--sim verilator", "only GHDL simulates"),
        ("-D FAST", "VHDL has no macros"),
        ("--param depth=3", "no such generic; it has width"),
        ("--param width=wide", '--param width: no declaration for "wide"'),
        ("--param width=8;", "is no VHDL value"),
        ("--param Width=9", "x has 9 bits"),
        ("--std 93", r'VHDL: relu.vhd:13: no declaration for "maximum"'),
        ("--name other", "no entity other; it has relu"),
    ],
)
def test_what_cannot_be_checked_is_refused_in_a_line(more, cause):
    assert re.search(cause, refusal("sweep", *RELU, *more.split()))


def test_a_component_with_no_entity_is_refused():
    alone = Module(TWINS["lanes"].ports, TWINS["lanes"].more, core=TWINS["lanes"].core)
    assert "is not bound" in refusal("sweep", *words("lanes", module=alone))


def test_a_missing_ghdl_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setattr(finding, "_candidates", lambda name: [])
    outcome = sspu_cli("sweep", *RELU)
    assert outcome.status > 1 and len(outcome.err.splitlines()) == 1, outcome
    assert "apt-get install ghdl-mcode" in outcome.err


def test_a_file_as_windows_saves_it_reads_the_same():
    text = (VHDL / "relu.vhd").read_text().upper().replace("(CLK", "( -- “port (”; µs\nCLK")
    Path("My Relu.VHDL").write_text(text, encoding="utf-8-sig", newline="\r\n")
    given = ["My Relu.VHDL" if word.endswith(".vhd") else word for word in RELU]
    assert sspu_cli("run", *given, *MORE["run"], "--within", "0.51").status == 0
