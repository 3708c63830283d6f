"""A job through RTL, under each of its readings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from sspu_golden.errors import HardwareError
from sspu_verif.compare.chunks import exchange_in_chunks
from sspu_verif.compare.failure import Failure, failure_of
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.compiled.disturbance import disturb
from sspu_verif.sim.readings import RtlReading
from sspu_verif.sim.trial import BUSY, CALM, Outcome, differences, first_wrong, record_waves, under

from ..files.contents import Contents
from .comparison import Comparison
from .operands import Inputs
from .report import Report


@dataclass(frozen=True)
class Attempt:
    """The job under one reading. There is no `report` if a fault cut it short."""

    outcome: Outcome
    report: Report | None
    failure: Failure | None
    sim: str | None = None


@dataclass(frozen=True)
class RtlCheck:
    readings: list[RtlReading]
    given: Inputs
    within: float | None
    on_cycle: Callable[[int], object] = lambda cycle: None

    def _attempt(self, reading: RtlReading, simulator: Simulator | None = None) -> Attempt:
        design, job, within = reading.design, self.given.job, self.within
        spec = design.spec.for_jobs()
        try:
            simulator = simulator or reading.simulator(from_verilog=False)
            simulator.on_progress = self.on_cycle
            run = simulator.run(exchange_in_chunks(spec, job))
        except HardwareError as fault:
            return Attempt(
                Outcome(reading.name, fault), None, under(reading, failure_of(CALM, fault))
            )
        comparison = Comparison.of(spec, job, Contents(run.output))
        report, failure = Report(job, comparison, run.cycles, within, self.given.reals), None
        if not report.passed:
            failure = first_wrong(simulator, spec, job, run.output, within)
            failure = failure or Failure(CALM, "the output is wrong")
        try:
            if design.own_verilog is not None:
                briefly = reading is not self.readings[0]
                disturb(simulator, design, job, run.output, within, briefly=briefly)
        except HardwareError as fault:
            comparison = replace(comparison, faults=(f"handshake fault: {fault}",))
            report = replace(report, comparison=comparison)
            failure = failure or failure_of(BUSY, fault)
        outcome = Outcome(reading.name, run.output)
        return Attempt(outcome, report, failure and under(reading, failure), simulator.backend)

    def run(self) -> tuple[Attempt, list[str]]:
        """The attempt that decides the verdict, and where the readings differ."""
        attempts: dict[str, Attempt] = {}
        for reading in self.readings:
            # Of the fills of one reading, the first that fails stands for all.
            if reading.name not in attempts or not attempts[reading.name].failure:
                attempts[reading.name] = self._attempt(reading)
        first, *rest = attempts.values()
        spec, job = self.readings[0].design.spec.for_jobs(), self.given.job
        lines = [line for a in rest for line in differences(spec, job, first.outcome, a.outcome)]
        return next((attempt for attempt in attempts.values() if attempt.failure), first), lines

    def record_waves(self, failure: Failure, path: Path) -> Path | None:
        return record_waves(self.readings, failure, self._attempt, path)
