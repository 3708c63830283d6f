"""Corner jobs and cover points of a conversion from one float type to another."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.alu import Convert
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import largest_finite, last_place, nearest
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, operand_classes, result_classes
from sspu_verif.testplan.stimulus.floats import hostile_values, special_values

_AIMED = 1000


def _formats(spec: Convert) -> tuple[Float, Float]:
    return cast(Float, spec.operand), cast(Float, spec.result)


def _halves_from(spec: Convert, results: Array, halves: Array) -> Array:
    """The operands nearest to so many halves of the last place away from these results."""
    operand, result = _formats(spec)
    with np.errstate(invalid="ignore"):
        values = results.astype(np.float64)
        return nearest(operand, values + halves * last_place(result, values) / 2)


def _corners(spec: Convert) -> Array:
    """The special values of both types, the ties beside the result's, and every binade."""
    operand, result = _formats(spec)
    ties = _halves_from(spec, special_values(result)[:, None], np.arange(-1, 2)).reshape(-1)
    binades = operand.from_bits(np.arange(2 << operand.exponent) << operand.mantissa)
    return np.concatenate([special_values(operand), ties, binades])


def aimed_operands(spec: Convert, count: int, rng: Generator) -> list[Array]:
    """Results of every class and the ties beside them, some with one stray bit."""
    operand, result = _formats(spec)
    near = _halves_from(spec, hostile_values(result, rng, count), rng.integers(-1, 2, count))
    strays = rng.integers(-1, 2, count) << rng.integers(0, operand.mantissa, count)
    aimed = operand.from_bits(operand.to_bits(near) + strays)
    return [np.where(rng.random(count) < 0.7, aimed, hostile_values(operand, rng, count))]


def corner_jobs(spec: Convert) -> Iterator[Job]:
    yield spec.job(_corners(spec))
    yield spec.job(*aimed_operands(spec, _AIMED, np.random.default_rng(0)))


def cover_points(spec: Convert, job: Job, result: Array) -> Points:
    (x,), (operand, fmt) = job.operands, _formats(spec)
    possible = spec.model(spec.job(_corners(spec)))
    points = operand_classes(operand, x) | result_classes(fmt, result, possible)
    if largest_finite(operand) > largest_finite(fmt):
        sizes = np.abs(spec.true_values(x))
        points["a finite x is too large"] = np.isfinite(sizes) & (sizes > largest_finite(fmt))
    if operand.mantissa > fmt.mantissa:
        error = spec.error(job, result)
        points |= {"a tie rounds up": error == 0.5, "a tie rounds down": error == -0.5}
    return points
