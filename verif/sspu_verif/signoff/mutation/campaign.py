"""Take each fault through the bench and the prover, cheapest first, until one decides it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from scipy.stats import binomtest

from sspu_golden.errors import HardwareError, ToolError
from sspu_verif.compare.verdict import Check
from sspu_verif.sim.benches import run_bench
from sspu_verif.sim.compiled import Simulator

from ..soak import first_failure, soak
from .equivalence import is_harmless
from .inject import SWITCH, Fault, Mutants

PERCENT_DUE = 95
FAULTS_DUE = 50
CONFIDENCE = 0.95


class Fate(StrEnum):
    CAUGHT = "caught"
    HARMLESS = "harmless"
    MISSED = "missed"


@dataclass(frozen=True)
class Outcome:
    fault: Fault
    fate: Fate
    reason: str


class _Judge:
    def __init__(self, mutants: Mutants, folder: Path, seed: int) -> None:
        self._mutants, self._folder, self._seed = mutants, folder, seed

    def _simulator(self, number: int) -> Simulator:
        simulator = Simulator(self._mutants.design, switch=SWITCH)
        simulator.set_switch(number)
        return simulator

    def replay(self, number: int) -> str | None:
        """The first test that fails on the compiled simulator, with this fault on."""
        failure = first_failure(self._mutants.design, self._simulator(number), self._seed)
        return failure.test if failure else None

    def soak(self, number: int) -> str | None:
        """Likewise on the further seeds that a sign-off tries."""
        failure = soak(self._mutants.design, self._simulator(number), self._seed).failure
        return f"{failure.test} on seed {failure.seed}" if failure else None

    def cocotb(self, number: int) -> str | None:
        """Likewise in the quick bench under Icarus, which also watches for X and on every edge."""
        result = run_bench(
            self._mutants.design,
            self._folder / f"fault{number}",
            seed=self._seed,
            quick=True,
            stop_at_failure=True,
            ties={SWITCH: number},
        )
        if not result.finished:
            raise ToolError(f"Icarus gave no verdict on fault {number}: {result.cases[0].failure}")
        return result.failures[0].name if result.failures else None

    @cached_property
    def _cocotb_without_faults(self) -> str | None:
        return self.cocotb(0)

    @cached_property
    def _soak_without_faults(self) -> str | None:
        return self.soak(0)

    def decide(self, fault: Fault) -> Outcome:
        if test := self.replay(fault.number):
            return Outcome(fault, Fate.CAUGHT, f"by {test}, replayed")
        if harmless := is_harmless(self._mutants, fault):
            return Outcome(fault, Fate.HARMLESS, "proved to change no output")
        if test := self.soak(fault.number):
            _require_pass(self._soak_without_faults)
            return Outcome(fault, Fate.CAUGHT, f"by {test}, replayed")
        if test := self.cocotb(fault.number):
            _require_pass(self._cocotb_without_faults)
            return Outcome(fault, Fate.CAUGHT, f"by {test}, in cocotb")
        known = "it can change an output" if harmless is False else "the prover cannot tell"
        return Outcome(fault, Fate.MISSED, f"no test fails, and {known}")


def _require_pass(failed: str | None) -> None:
    if failed:
        raise HardwareError(f"the core fails {failed} with no fault in it, so none can be scored")


def judge_faults(mutants: Mutants, folder: Path, seed: int) -> Iterator[Outcome]:
    """`seed` is the bench's. Raises HardwareError if the bench fails the core as it is."""
    judge = _Judge(mutants, folder, seed)
    _require_pass(judge.replay(0))
    return map(judge.decide, mutants.faults)


def score(outcomes: list[Outcome]) -> Check:
    """A harmless fault counts neither for the bench nor against it."""
    fates = Counter(outcome.fate for outcome in outcomes)
    caught, counted = fates[Fate.CAUGHT], len(outcomes) - fates[Fate.HARMLESS]
    summary = (
        f"{len(outcomes)} injected: {caught} caught, {fates[Fate.MISSED]} missed, "
        f"{fates[Fate.HARMLESS]} proved harmless; {100 * caught / max(counted, 1):.1f}% of "
        f"the {counted} that count, where {PERCENT_DUE}% is due"
    )
    if counted:
        low, high = binomtest(caught, counted).proportion_ci(CONFIDENCE, "wilson")
        summary += f"; with {CONFIDENCE:.0%} confidence, {low:.1%} to {high:.1%} of all such faults"
    worst_first = sorted(outcomes, key=lambda outcome: -list(Fate).index(outcome.fate))
    lines = [f"{o.fault.number:4} {o.fate:8} {o.fault}: {o.reason}" for o in worst_first]
    passed = counted > 0 and 100 * caught >= PERCENT_DUE * counted
    return Check("seeded faults", passed, summary, "\n".join(lines))
