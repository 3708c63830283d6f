"""What a data sheet says of a core's accuracy: its promise, and the worst error found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from sspu_golden.formats import Float
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.compare.grading import grade, merge, shown_error
from sspu_verif.testplan.jobs import job_checks

ELEMENTS = 1 << 17
"""No job is begun after so many. It is enough for every input of a 16-bit function."""
_SEED, _RANDOM_JOBS, _LONGEST_JOB = 1, 12, 1 << 16


@dataclass(frozen=True)
class Accuracy:
    """`promise` is empty for a core that has no bound. `worst` is among so many `results`."""

    promise: str
    worst: str
    results: int


def _jobs(spec: StreamSpec, elements: int) -> Iterator[Job]:
    checks, rng = job_checks(spec), np.random.default_rng(_SEED)
    random = (checks.random_job(spec, rng) for _ in range(_RANDOM_JOBS))
    tried = 0
    for job in chain(random, checks.corner_jobs(spec), checks.thorough_jobs(spec, rng)):
        size = max(operand.size for operand in job.operands)
        if size <= _LONGEST_JOB or not tried:
            yield job
            tried += size
        if tried >= elements:
            return


def _promise(bound: float | None, unit: str) -> str:
    if bound is None:
        return ""
    if bound <= math.nextafter(0.5, 1):
        return f"at most 0.5 {unit}"
    return f"less than {math.ceil(bound * 1000) / 1000:g} {unit}"


def accuracy(spec: StreamSpec, elements: int = ELEMENTS) -> Accuracy:
    """The bit-exact model against the true result, on jobs of the kinds that the benches play."""
    unit = "ulp" if isinstance(spec.result, Float) else "LSB"
    found = merge(
        grade(spec, job, spec.model(job), math.inf, order=False) for job in _jobs(spec, elements)
    )
    worst = f"{shown_error(found.worst_error)} {unit}"
    return Accuracy(_promise(spec.error_bound, unit), worst, found.results - found.not_finite)
