"""Grading against the true function, and descriptions of cores that are not element-wise."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from support import design, long, sspu_cli
from support.foreign_cases import words

MORE = {"run": ["x.npy", "--codes"], "sweep": ["--state", "state"], "verify": ["--quick"]}


@pytest.mark.parametrize("command", [long("run"), "sweep", long("verify")])
def test_a_failure_names_its_worst_input_and_is_drawn(command):
    codes = np.arange(-128, 128)
    table = np.round(16 * np.tanh(codes / 16)).astype(int).clip(max=15)
    table[codes == 77] -= 3
    Path("tanh.hex").write_text("".join(f"{code & 255:x}\n" for code in np.roll(table, 128)))
    outcome = sspu_cli(command, *words("loaded_table"), *MORE[command], "--plot", "y.svg")
    assert outcome.status == 1 and "<svg" in Path("y.svg").read_text()
    assert "1 of 256 results are not within 0.51 LSB" in outcome.out
    assert "worst error 3.000 LSB, at input x=77; mean" in outcome.out
    assert "1 step against the function's order, first from x=76 to 77" in outcome.out
    assert "handshake" not in outcome.out.replace("no fault of the handshake", "")


@pytest.mark.long
@pytest.mark.parametrize("command", MORE)
def test_a_fault_of_the_handshake_is_listed_apart(command):
    given = words("clock_enable", "-D LAST_STAGE_RUNS_ON --within 1 --range -9,9")
    more = ["a.npy", "b.npy", "--codes"] if command == "run" else MORE[command]
    outcome = sspu_cli(command, *given, *more)
    assert outcome.status == 1 and "only inputs from -9 to 9 are sent" in outcome.out.split("\n")[0]
    assert re.search(r" 0 of \d+ results are not within 1 LSB", outcome.out), outcome
    assert re.search(r"handshake.*results change", outcome.out, re.DOTALL)
    for replay in re.findall("replay: sspu (.*)", outcome.out)[:1]:
        assert sspu_cli(*shlex.split(replay)).status == 1


@pytest.mark.long
def test_workers_get_the_whole_description():
    given = words("clock_enable", "--within 1 --range -100,100")
    outcome = sspu_cli("sweep", *given, *MORE["sweep"], "-j", 2, "--json")
    report = json.loads(outcome.out)
    assert report["passed"] and not report["exhaustive"]
    assert report["inputs"] - report["not_sent"] == 201**2


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "options", "command"),
    [
        ("softmax", {"n": 3, "b": 1, "d": 2, "out_bits": 3}, "sweep --state state --range -1,1"),
        ("softmax", {"n": 3, "b": 1, "d": 2, "out_bits": 3}, "verify --quick --within 1"),
        ("sum", {"dtype": "int8"}, "verify --quick"),
    ],
)
def test_a_core_of_rows_or_requests_may_have_other_names(kind, options, command):
    core = design(kind, **options)
    Path("mine.v").write_text(re.sub(r"\b(\w_axis_|aclk|aresetn)", r"my_\1", core.verilog))
    roles = [f"--port={port.role}=my_{port.name}" for port in core.spec.ports]
    command, *more = command.split()
    outcome = sspu_cli(command, *core.spec.flags, "--rtl", "mine.v", *roles, *more)
    assert outcome.status == 0, outcome
