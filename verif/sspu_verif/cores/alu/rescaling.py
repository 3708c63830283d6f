"""Corner jobs and cover points of arithmetic between fixed formats."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.alu import Rescaling
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus import corner_codes, random_codes

_AIMED = 400


def _formats(spec: Rescaling) -> list[Fixed]:
    return [spec.fixed_ends[name] for name in spec.operands]


def _codes(fmt: Fixed, steps: Array) -> Array:
    """The codes nearest to so many steps from the zero point."""
    return np.asarray(np.clip(np.rint(steps) + fmt.zero, fmt.min, fmt.max), np.int64)


def _powers(fmt: Fixed) -> Array:
    """The zero point, the codes a power of two from it, and both ends."""
    steps = 2.0 ** np.arange(fmt.bits + 1)
    return np.unique(_codes(fmt, np.r_[0, steps, -steps]))


def corners(fmt: Fixed) -> Array:
    return np.union1d(corner_codes(fmt), _codes(fmt, _powers(fmt) - fmt.zero + np.c_[[-1, 0, 1]]))


def spread_codes(fmt: Fixed, count: int, rng: Generator) -> Array:
    """Uniform codes, and codes at all distances from the zero point."""
    near = _codes(fmt, random_codes(Fixed(fmt.bits + 1), count, rng))
    return np.where(rng.random(count) < 0.5, near, random_codes(fmt, count, rng))


def aimed_operands(spec: Rescaling, count: int, rng: Generator) -> list[Array]:
    """Operands whose results are near a limit, a tie or zero, or anywhere in the range.

    One operand is drawn and the other solved for, since most pairs may simply saturate.
    """
    formats, ratios = _formats(spec), [float(ratio) for ratio in spec.ideal.ratios]
    result = spec.fixed_ends["result"]
    special = rng.choice([*spec.ideal.limits, 0], count)
    target = np.where(
        rng.random(count) < 0.5, special, random_codes(result, count, rng) - result.zero
    )
    target = target + rng.integers(-2, 3, count) / 2
    drawn = [spread_codes(fmt, count, rng) for fmt in formats]
    solved_for = rng.integers(0, len(formats), count)
    operands = []
    for index, fmt in enumerate(formats):
        other = drawn[index - 1] - formats[index - 1].zero
        with np.errstate(all="ignore"):
            if spec.multiplies:
                steps = target / ratios[0] / np.where(other, other, 1)
            else:
                steps = (target - other * ratios[index - 1] * (len(formats) - 1)) / ratios[index]
        solved = _codes(fmt, steps + rng.choice([-1, 0, 0, 1], count))
        operands.append(np.where(solved_for == index, solved, drawn[index]))
    return operands


def corner_jobs(spec: Rescaling) -> Iterator[Job]:
    formats = _formats(spec)
    for varied in range(len(formats)):
        codes = [np.array([fmt.min, fmt.zero, fmt.max]) for fmt in formats]
        codes[varied] = corners(formats[varied])
        yield spec.job(*np.meshgrid(*codes))
    if spec.multiplies:
        yield spec.job(*np.meshgrid(*map(_powers, formats)))
    yield spec.job(*aimed_operands(spec, _AIMED, np.random.default_rng(0)))


@lru_cache(maxsize=16)
def _has_ties(spec: Rescaling) -> bool:
    """Whether some operands give half a step within the result's range."""
    formats = _formats(spec)
    grid = [codes.reshape(-1) for codes in np.meshgrid(*map(_powers, formats))]
    terms = spec.terms(*grid)
    alone = np.count_nonzero(terms, axis=0) == 1
    total = spec.ideal.approximate(terms)[0][alone]
    return spec.ideal.is_binary and bool((np.abs(np.clip(total, *spec.ideal.limits)) == 0.5).any())


def cover_points(spec: Rescaling, job: Job, result: Array) -> Points:
    points: Points = {"the result is zero": result == spec.fixed_ends["result"].zero}
    for name, fmt, codes in zip(spec.operands, _formats(spec), job.operands, strict=True):
        named = {"the lowest code": fmt.min, "the highest code": fmt.max, "zero": fmt.zero}
        points |= {f"{name} is {what}": codes == code for what, code in named.items()}
    total = spec.ideal.approximate(spec.terms(*(codes.reshape(-1) for codes in job.operands)))[0]
    (least, most), (low, high) = spec.ideal.extremes, spec.ideal.limits
    if most >= high + 1:
        points["saturates upwards"] = total > high + 0.5
    if least <= low - 1:
        points["saturates downwards"] = total < low - 0.5
    if _has_ties(spec):
        points["a tie is rounded"] = np.abs(spec.error(job, result)) == 0.5
    return points
