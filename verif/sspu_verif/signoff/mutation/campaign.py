"""Take each fault through the bench and the prover, cheapest first, until one decides it."""

import tempfile
from collections import Counter
from collections.abc import Generator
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
from ..workers import Workers
from .equivalence import is_harmless
from .inject import SWITCH, Mutants, Mutation

PERCENT_DUE = 95
FAULTS_DUE = 50
CONFIDENCE = 0.95


class Fate(StrEnum):
    CAUGHT = "caught"
    HARMLESS = "harmless"
    MISSED = "missed"


@dataclass(frozen=True)
class Judgement:
    """What became of one injected fault, and why."""

    fault: Mutation
    fate: Fate
    reason: str


class _Judge:
    """Decides faults. It keeps the cocotb bench's logs in `folder`, if it is given one."""

    def __init__(self, mutants: Mutants, folder: Path | None, seed: int) -> None:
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
        with tempfile.TemporaryDirectory() as scratch:
            # Every worker makes the run with no fault, so that one cannot share a folder.
            folder = self._folder if self._folder and number else Path(scratch)
            result = run_bench(
                self._mutants.design,
                folder / f"fault{number}",
                seed=self._seed,
                quick=True,
                stop_at_failure=True,
                ties={SWITCH: number},
            )
        if not result.finished:
            raise ToolError(f"Icarus gave no verdict on fault {number}: {result.cases[0].failure}")
        return result.failures[0].name if result.failures else None

    @cached_property
    def _replay_without_faults(self) -> str | None:
        return self.replay(0)

    @cached_property
    def _cocotb_without_faults(self) -> str | None:
        return self.cocotb(0)

    @cached_property
    def _soak_without_faults(self) -> str | None:
        return self.soak(0)

    def decide(self, fault: Mutation) -> Judgement:
        if fault not in self._mutants.faults:
            raise ToolError("a worker's Yosys picks other faults; install one version on all")
        _require_pass(self._replay_without_faults)
        if test := self.replay(fault.number):
            return Judgement(fault, Fate.CAUGHT, f"by {test}, replayed")
        if harmless := is_harmless(self._mutants, fault):
            return Judgement(fault, Fate.HARMLESS, "proved to change no output")
        if test := self.soak(fault.number):
            _require_pass(self._soak_without_faults)
            return Judgement(fault, Fate.CAUGHT, f"by {test}, replayed")
        if test := self.cocotb(fault.number):
            _require_pass(self._cocotb_without_faults)
            return Judgement(fault, Fate.CAUGHT, f"by {test}, in cocotb")
        known = "it can change an output" if harmless is False else "the prover cannot tell"
        return Judgement(fault, Fate.MISSED, f"no test fails, and {known}")


def _require_pass(failed: str | None) -> None:
    if failed:
        raise HardwareError(f"the core fails {failed} with no fault in it, so none can be scored")


def judge_faults(
    mutants: Mutants, folder: Path, seed: int, workers: Workers = Workers()
) -> Generator[Judgement, None, None]:
    """`seed` is the bench's. Raises HardwareError if the bench fails the core as it is."""
    judge = _Judge(mutants, None if workers.scheduler else folder, seed)
    return workers.map(judge.decide, mutants.faults)


def score(judgements: list[Judgement]) -> Check:
    """A harmless fault counts neither for the bench nor against it."""
    fates = Counter(judgement.fate for judgement in judgements)
    caught, counted = fates[Fate.CAUGHT], len(judgements) - fates[Fate.HARMLESS]
    summary = (
        f"{len(judgements)} injected: {caught} caught, {fates[Fate.MISSED]} missed, "
        f"{fates[Fate.HARMLESS]} proved harmless; {100 * caught / max(counted, 1):.1f}% of "
        f"the {counted} that count, where {PERCENT_DUE}% is required"
    )
    if counted:
        low, high = binomtest(caught, counted).proportion_ci(CONFIDENCE, "wilson")
        summary += f"; with {CONFIDENCE:.0%} confidence, {low:.1%} to {high:.1%} of all such faults"
    worst_first = sorted(judgements, key=lambda judgement: -list(Fate).index(judgement.fate))
    lines = [f"{j.fault.number:4} {j.fate:8} {j.fault}: {j.reason}" for j in worst_first]
    passed = counted > 0 and 100 * caught >= PERCENT_DUE * counted
    return Check("seeded faults", passed, summary, "\n".join(lines))
