"""The checks of any core that computes an array from operands, through its two streams."""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import chain
from typing import TypeVar, cast

import numpy as np
from numpy.random import Generator

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec
from sspu_golden.spec.catalogue import IncompleteFamilyError
from sspu_golden.spec.wire import Packet, carry_out

from .base import Checks, Script, checks_for
from .cover_points import Points
from .driver import Scenario

S = TypeVar("S", bound=StreamSpec)

_RANDOM_JOBS = 12
_ENOUGH_BYTES = 100_000
"""The Verilog bench begins no job after this many bytes in, so Icarus runs it in seconds."""
_LONGEST_JOB = 1 << 16
"""The Verilog bench's limit in elements: enough for every input of a 16-bit function."""


class JobChecks(Checks[S]):
    """The cocotb bench, its replays and the Verilog bench all follow from the family's jobs."""

    takes_any_keep = False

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
    def scenarios(self, spec: S, quick: bool) -> dict[str, Scenario]: ...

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

    def write_verilog_bench(self, spec: S, script: Script, rng: Generator) -> None:
        random = [self.random_job(spec, rng) for _ in range(_RANDOM_JOBS)]
        for job in chain(random, self.corner_jobs(spec), self.thorough_jobs(spec, rng)):
            if max(operand.size for operand in job.operands) <= _LONGEST_JOB:
                for request, reply in requests_and_replies(spec, job):
                    script.send(request)
                    script.expect(reply)
            if script.bytes_in >= _ENOUGH_BYTES:
                return


def requests_and_replies(spec: StreamSpec, job: Job) -> list[tuple[Packet, Packet]]:
    requests: list[Packet] = []
    replies = spec.replies(job)

    def answer(batch: list[Packet]) -> list[Packet]:
        requests.extend(batch)
        return replies[len(requests) - len(batch) : len(requests)]

    carry_out(spec.exchange(job), answer)
    return list(zip(requests, replies, strict=False))


def job_checks(spec: StreamSpec) -> JobChecks[StreamSpec]:
    return cast(JobChecks[StreamSpec], checks_for(spec))
