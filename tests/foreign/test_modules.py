"""Each module gets the right verdict from each command, and no faulty one passes any simulator."""

import json

import pytest

from support import sspu_cli
from support.foreign_cases import ADD, CASES, TANH, words

_USUAL = {
    ("async_handshake", "", "run"),
    ("async_handshake", "-D IGNORES_READY", "run"),
    ("shared_bus", "", "run"),
    ("shared_bus", "-D FLOATS_AT_ZERO", "verify"),
}


def cross():
    for name, module in CASES.items():
        for fault in ("", *module.faults):
            for command in ("run", "sweep", "verify", "run/verilator", "verify/verilator"):
                marks = [] if (name, fault, command) in _USUAL else [pytest.mark.long]
                label = "-".join([name, fault.lstrip("-D ").replace(" ", "") or "sound", command])
                yield pytest.param(name, fault, command, marks=marks, id=label)


@pytest.mark.parametrize(("name", "fault", "command"), list(cross()))
def test_the_verdict(name, fault, command):
    module, (command, _, sim) = CASES[name], command.partition("/")
    pair = ["a.npy", "b.npy"] if module.core == ADD else ["a5.npy", "b5.npy"]
    files = ["x.npy"] if module.core.startswith(TANH) else pair
    more = {"run": [*files, "--codes"], "sweep": ["--state", "state"], "verify": ["--quick"]}
    outcome = sspu_cli(
        command, *words(name, fault), *more[command], "--json", *["--sim", sim] * bool(sim)
    )
    assert outcome.status == (1 if fault else 0), outcome
    report = json.loads(outcome.out)
    assert report["passed"] == (not fault)
    if not fault and not sim and command != "verify":
        assert report["sim"] == module.compiler
