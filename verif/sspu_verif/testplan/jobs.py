"""The checks of any core that computes an array from operands, through its two streams."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec
from sspu_golden.spec.catalogue import IncompleteFamilyError
from sspu_verif.sim.replay import replay

from .base import Checks, Replay
from .cover_points import Points
from .scenarios import Scenario, long_data
from .verilog_bench import Script, add_jobs

S = TypeVar("S", bound=StreamSpec)


class JobChecks(Checks[S]):
    """The bench, its replays and the plain bench all follow from the family's jobs."""

    bench_module = "sspu_verif.sim.benches.stream"
    takes_any_keep = False
    long_scenarios: tuple[Scenario, ...] = (long_data,)
    """Only the soak runs these."""

    @abstractmethod
    def corner_jobs(self, spec: S) -> Iterable[Job]:
        """Jobs aimed at the core's edges, the same for every seed."""

    @abstractmethod
    def random_job(self, spec: S, rng: Generator) -> Job:
        """One job of up to some hundred beats, of a size that varies."""

    @abstractmethod
    def thorough_jobs(self, spec: S, rng: Generator) -> Iterable[Job]:
        """Jobs that visit every input, table row or address. The quick bench leaves them out."""

    @abstractmethod
    def cover_points(self, spec: S, job: Job, result: Array) -> Points:
        """The situations that the core's promises name, and where this job meets them.

        The names are the same for every job of one core, less those that its options rule out.
        """

    @abstractmethod
    def scenarios(self, spec: S, quick: bool) -> dict[str, Scenario]:
        """The bench's tests by name: first those that find the most for their cycles."""

    def long_jobs(self, spec: S, rng: Generator) -> Iterable[Job]:
        """Jobs that are too long for cocotb."""
        return ()

    def framing_points(self, spec: S, result: Array) -> Points:
        """Further cover points, which every core of this shape has."""
        return {}

    def count_points(self, spec: S, job: Job, result: Array) -> dict[str, int]:
        """How often a job that passed reaches each of its core's points."""
        points = self.cover_points(spec, job, result) if result.size else {}
        if result.size and not points:
            raise IncompleteFamilyError(
                f"the family {spec.family!r} gives {spec.kind} no cover points"
            )
        points = points | self.framing_points(spec, result)
        return {name: int(np.count_nonzero(flags)) for name, flags in points.items()}

    def replays(self, spec: S, seed: int, quick: bool) -> dict[str, Replay]:
        return {
            name: partial(replay, scenario, spec=spec, test=name, seed=seed, quick=quick)
            for name, scenario in self.scenarios(spec, quick).items()
        }

    def long_replays(self, spec: S, seed: int) -> dict[str, Replay]:
        run = partial(replay, spec=spec, seed=seed, quick=False)
        return {s.__name__: partial(run, s, test=s.__name__) for s in self.long_scenarios}

    def write_verilog_bench(self, spec: S, script: Script, rng: Generator) -> None:
        add_jobs(script, spec, rng)
