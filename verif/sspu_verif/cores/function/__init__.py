"""The checks of the function cores."""

from collections.abc import Iterable

from numpy.random import Generator

from sspu_golden.cores.function import Activation
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.shapes import ElementwiseChecks

from . import floats, stimulus
from .cover_points import cover_points


def _is_float(spec: Activation) -> bool:
    return isinstance(spec.operand, Float)


class FunctionChecks(ElementwiseChecks[Activation]):
    signoff_cores = (
        "gelu --n 16 --b 12",
        "gelu --in-format 32/16 --out-format int8:1/32:-120",
        "gelu --in-format bf16 --user-bits 2",
    )

    def corner_jobs(self, spec: Activation) -> Iterable[Job]:
        return (floats.corner_jobs if _is_float(spec) else stimulus.corner_jobs)(spec)

    def random_job(self, spec: Activation, rng: Generator) -> Job:
        return (floats.random_job if _is_float(spec) else stimulus.random_job)(spec, rng)

    def thorough_jobs(self, spec: Activation, rng: Generator) -> Iterable[Job]:
        return (floats.thorough_jobs if _is_float(spec) else stimulus.thorough_jobs)(spec, rng)

    def cover_points(self, spec: Activation, job: Job, result: Array) -> Points:
        return (floats.cover_points if _is_float(spec) else cover_points)(spec, job, result)


CHECKS = FunctionChecks()
