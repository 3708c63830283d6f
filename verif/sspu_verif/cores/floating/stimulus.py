"""Operands aimed at the special values and the rounding of `fadd` and `fmul`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.floating import FloatArithmetic
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, float_classes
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


def cover_points(spec: FloatArithmetic, job: Job, result: Array) -> Points:
    """Every class of operand and result, ties and overflow."""
    a, b, out = (float_classes(spec.result, values) for values in (*job.operands, result))
    special = a["infinite"] | b["infinite"] | a["NaN"] | b["NaN"]
    error = spec.error(job, result)
    with np.errstate(invalid="ignore"):
        vanishes = (result == 0) & (job.operands[0] != 0) & (job.operands[1] != 0)
    named = {"a": a, "b": b, "the result": out}
    return {f"{who} is {kind}": flags for who in named for kind, flags in named[who].items()} | {
        "overflow to infinity": out["infinite"] & ~special,
        "an invalid operation": out["NaN"] & ~a["NaN"] & ~b["NaN"],
        "a tie rounds up": error == 0.5,
        "a tie rounds down": error == -0.5,
        "exact cancellation" if spec.kind == "fadd" else "underflow to zero": vanishes,
    }
