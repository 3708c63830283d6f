"""The jobs that the plain Verilog bench runs, with the model's answers."""

from typing import Any

import numpy as np

from sspu_golden.device.spec import DeviceSpec
from sspu_golden.spec import Job, Spec, StreamSpec
from sspu_golden.wire import Packet, carry_out
from sspu_verif.stimulus import Stimulus

from .device_script import add_session
from .vectors import Vectors

_SEED = 1
_RANDOM_JOBS = 12
_MOST_BYTES = 160_000
"""Of requests: room for every input of a 16-bit function, in a run of seconds under Icarus."""


def _dialogue(spec: StreamSpec[Any], job: Job) -> list[tuple[Packet, Packet]]:
    """Each request of a job, with its reply."""
    requests: list[Packet] = []
    replies = spec.replies(job)

    def answer(batch: list[Packet]) -> list[Packet]:
        requests.extend(batch)
        return replies[len(requests) - len(batch) : len(requests)]

    carry_out(spec.exchange(job), answer)
    return list(zip(requests, replies, strict=False))


def _add_jobs(vectors: Vectors, spec: StreamSpec[Any], rng: np.random.Generator) -> None:
    def add(job: Job) -> bool:
        if vectors.bytes_in + max(operand.size for operand in job.operands) > _MOST_BYTES:
            return False
        pairs = _dialogue(spec, job)
        if vectors.bytes_in + sum(request.size for request, _ in pairs) > _MOST_BYTES:
            return False
        for request, reply in pairs:
            vectors.send(request)
            vectors.expect(reply)
        return True

    stimulus = Stimulus(spec, rng)
    for job in [*stimulus.corner_jobs(), *stimulus.random_jobs(_RANDOM_JOBS)]:
        add(job)
    for job in stimulus.thorough_jobs():
        if not add(job):
            break


def bench_vectors(spec: Spec[Any]) -> Vectors:
    vectors, rng = Vectors(spec), np.random.default_rng(_SEED)
    if isinstance(spec, StreamSpec):
        _add_jobs(vectors, spec, rng)
    elif isinstance(spec, DeviceSpec):
        add_session(vectors, spec, rng)
    return vectors
