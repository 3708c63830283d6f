"""The checks of the function cores."""

from collections.abc import Iterable
from types import ModuleType

from numpy.random import Generator

from sspu_golden.cores.function import Activation
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.shapes import ElementwiseChecks

from . import floats, stimulus


def _stimulus(spec: Activation) -> ModuleType:
    """The module that has the jobs and cover points for this core's formats."""
    return floats if any(isinstance(fmt, Float) for fmt in spec.ends.values()) else stimulus


class FunctionChecks(ElementwiseChecks[Activation]):
    signoff_cores = (
        "gelu --n 16 --b 12",
        "gelu --in-format 32/16 --out-format int8:1/32:-120",
        "gelu --in-format bf16 --user-bits 2",
    )

    def corner_jobs(self, spec: Activation) -> Iterable[Job]:
        return _stimulus(spec).corner_jobs(spec)

    def random_job(self, spec: Activation, rng: Generator) -> Job:
        return _stimulus(spec).random_job(spec, rng)

    def thorough_jobs(self, spec: Activation, rng: Generator) -> Iterable[Job]:
        return _stimulus(spec).thorough_jobs(spec, rng)

    def cover_points(self, spec: Activation, job: Job, result: Array) -> Points:
        return _stimulus(spec).cover_points(spec, job, result)


CHECKS = FunctionChecks()
