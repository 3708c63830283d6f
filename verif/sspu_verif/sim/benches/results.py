"""The verdict of a bench, from the JUnit file that cocotb leaves."""

import shlex
import signal
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

from sspu_verif import tools
from sspu_verif.compare.verdict import Check
from sspu_verif.tools import ghdl

from .. import watchdog
from . import outputs

NO_RESULTS = "start"
ACCURACY = "accuracy"
"""The case that grades the results of all the others, when they are held to the true function."""


@dataclass(frozen=True)
class Case:
    name: str
    failure: str | None = None
    seconds: float = 0.0
    cycles: int = 0


@dataclass(frozen=True)
class BenchResult:
    cases: tuple[Case, ...]
    replay: str
    junit: Path
    log: Path
    waves: Path | None
    graded: outputs.Graded | None = None

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.failure is not None]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def finished(self) -> bool:
        """False if the simulator died, and so left no verdict on the core."""
        return self.cases[0].name != NO_RESULTS

    def as_check(self, name: str) -> Check:
        good, cycles = len(self.cases) - len(self.failures), sum(c.cycles for c in self.cases)
        summary = f"{good} of {len(self.cases)} tests pass, in {cycles:,} cycles"
        for first in self.failures[:1]:
            summary += f"; {first.name} fails: {str(first.failure).splitlines()[0]}"
        lines = [f"{case.name}: {case.failure or 'passed'}" for case in self.cases]
        return Check(name, self.passed, summary, "\n".join([*lines, f"Replay: {self.replay}"]))


def replay_of(command: str, test: str) -> str:
    return command if test in (ACCURACY, NO_RESULTS) else f"{command} --test {shlex.quote(test)}"


def _add_case(tree: "ET.ElementTree[ET.Element]", name: str, failure: str | None) -> None:
    counts = {"tests": "1", "failures": str(int(failure is not None))}
    suite = ET.SubElement(tree.getroot(), "testsuite", counts, name="bench")
    case = ET.SubElement(suite, "testcase", name=name)
    if failure is not None:
        ET.SubElement(case, "failure", message=failure)


def _explained(log: str) -> str | None:
    return watchdog.explained(log) or ghdl.cause_of_end(log)


def _cause_of_death(log: Path, death: str) -> str:
    if death.endswith(f": -{signal.SIGPROF.value}"):
        return watchdog.STUCK
    text = log.read_text(errors="replace")
    return _explained(text) or f"no test ran: {tools.first_error(text)}"


def read_cases(
    junit: Path, log: Path, replay: str, death: str, graded: outputs.Graded | None
) -> tuple[Case, ...]:
    """The cases in cocotb's JUnit file, which gains the replay command. No case is a failure."""
    try:
        tree = ET.parse(junit)
    except (OSError, ET.ParseError):
        tree = ET.ElementTree(ET.Element("testsuites"))
    if tree.find(".//testcase") is None:
        _add_case(tree, NO_RESULTS, _cause_of_death(log, death))
    if graded:
        _add_case(tree, ACCURACY, None if graded.grade.passed else "\n".join(graded.lines()))
    cases = []
    for case in tree.iter("testcase"):
        name, failure = case.get("name", ""), None
        for fault in [*case.findall("failure"), *case.findall("error")]:
            failure = fault.get("message") or fault.get("error_msg") or fault.text or "failed"
            if "ended prematurely" in failure:
                failure = _explained(log.read_text(errors="replace")) or failure
            fault.text = f"{fault.text or ''}\nReplay: {replay_of(replay, name)}"
        properties = {p.get("name"): p.get("value", "0") for p in case.iter("property")}
        cycles = int(float(properties.get("sim_time_duration", 0)) / 10)
        cases.append(Case(name, failure, float(case.get("time", 0)), cycles))
    tree.write(junit, encoding="unicode")
    return tuple(cases)
