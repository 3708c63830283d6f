from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.floating import FloatArithmetic
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.stimulus.floats import addend_pairs, factor_pairs, special_values


def hostile_pairs(spec: FloatArithmetic, rng: Generator, count: int) -> tuple[Array, Array]:
    return (addend_pairs if spec.kind == "fadd" else factor_pairs)(spec.result, rng, count)


def corner_jobs(spec: FloatArithmetic) -> Iterator[Job]:
    specials = special_values(spec.result)
    yield spec.job(*np.meshgrid(specials, specials))
    yield spec.job(*hostile_pairs(spec, np.random.default_rng(754), 3000 * spec.lanes))


def random_job(spec: FloatArithmetic, rng: Generator) -> Job:
    return spec.job(*hostile_pairs(spec, rng, int(rng.integers(1, 200 * spec.lanes))))


def thorough_jobs(spec: FloatArithmetic, rng: Generator) -> Iterator[Job]:
    yield spec.job(*hostile_pairs(spec, rng, 30_000 * spec.lanes))
