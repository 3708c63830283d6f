"""The jobs that the plain Verilog bench runs, with the model's answers."""

import itertools
from typing import Protocol

import numpy as np

from sspu_golden.spec import Job, StreamSpec
from sspu_golden.spec.wire import Packet, carry_out

from .stimulus import Stimulus

_RANDOM_JOBS = 12
_ENOUGH_BYTES = 100_000
"""Of requests. No job is begun after this many, which keeps a run under Icarus to seconds."""
_LONGEST_JOB = 1 << 16
"""In elements: room for every input of a 16-bit function."""


class Script(Protocol):
    """Takes the bench's steps, in the order in which they are to be played."""

    bytes_in: int

    def send(self, packet: Packet) -> None: ...

    def expect(self, packet: Packet) -> None: ...

    def write(self, address: int, value: int) -> None: ...

    def poll(self, address: int, value: int) -> None:
        """Read a register until it has this value."""


def _dialogue(spec: StreamSpec, job: Job) -> list[tuple[Packet, Packet]]:
    """Each request of a job, with its reply."""
    requests: list[Packet] = []
    replies = spec.replies(job)

    def answer(batch: list[Packet]) -> list[Packet]:
        requests.extend(batch)
        return replies[len(requests) - len(batch) : len(requests)]

    carry_out(spec.exchange(job), answer)
    return list(zip(requests, replies, strict=False))


def add_jobs(script: Script, spec: StreamSpec, rng: np.random.Generator) -> None:
    stimulus = Stimulus(spec, rng)
    first = [*stimulus.random_jobs(_RANDOM_JOBS), *stimulus.corner_jobs()]
    for job in itertools.chain(first, stimulus.thorough_jobs()):
        if max(operand.size for operand in job.operands) <= _LONGEST_JOB:
            for request, reply in _dialogue(spec, job):
                script.send(request)
                script.expect(reply)
        if script.bytes_in >= _ENOUGH_BYTES:
            return
