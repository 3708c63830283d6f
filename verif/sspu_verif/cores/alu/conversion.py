"""Corner jobs and cover points of a conversion with a float at just one end."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.alu import Convert
from sspu_golden.cores.alu.ideal import span_about_zero
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import largest_finite, nearest
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, operand_classes, result_classes
from sspu_verif.testplan.stimulus.floats import hostile_values, special_values

from .rescaling import corners, spread_codes

_AIMED = 1000


def _floats_near(spec: Convert, fmt: Float, codes: Array, rng: Generator) -> Array:
    """Floats at these codes and at the ties beside them, or a few patterns away."""
    steps = codes - spec.fixed.zero + rng.integers(-2, 3, len(codes)) / 2
    patterns = fmt.to_bits(nearest(fmt, steps * float(spec.fixed.step))).astype(np.int64)
    nudges = rng.integers(-1, 2, len(codes)) << rng.integers(0, fmt.mantissa, len(codes))
    return fmt.from_bits(patterns + nudges)


def _codes_near_ties(spec: Convert, count: int, rng: Generator) -> Array:
    """Codes that end in a one and then zeros, but for perhaps one more bit."""
    fmt = spec.fixed
    half, stray = 1 << rng.integers(0, fmt.bits, (2, count))
    steps = (spread_codes(fmt, count, rng) - fmt.zero) & -half | half
    steps += rng.integers(-1, 2, count) * (stray % half)
    return np.asarray(np.clip(steps + fmt.zero, fmt.min, fmt.max))


def aimed_operands(spec: Convert, count: int, rng: Generator) -> list[Array]:
    codes = spread_codes(spec.fixed, count, rng)
    if isinstance(fmt := spec.operand, Float):
        aimed, others = _floats_near(spec, fmt, codes, rng), hostile_values(fmt, rng, count)
    else:
        aimed, others = _codes_near_ties(spec, count, rng), codes
    return [np.where(rng.random(count) < 0.7, aimed, others)]


def corner_jobs(spec: Convert) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    if isinstance(fmt := spec.operand, Float):
        yield spec.job(special_values(fmt))
        yield spec.job(fmt.from_bits(np.arange(2 << fmt.exponent) << fmt.mantissa))
        yield spec.job(_floats_near(spec, fmt, corners(spec.fixed).repeat(4), rng))
    else:
        yield spec.job(corners(fmt))
    yield spec.job(*aimed_operands(spec, _AIMED, rng))


def cover_points(spec: Convert, job: Job, result: Array) -> Points:
    if isinstance(spec.operand, Float):
        return _points_from_float(spec, spec.operand, job, result)
    assert isinstance(spec.result, Float)
    return _points_to_float(spec, spec.result, job, result)


def _points_from_float(spec: Convert, fmt: Float, job: Job, result: Array) -> Points:
    (x,), step = job.operands, float(spec.fixed.step)
    points = operand_classes(fmt, x)
    steps, (low, high) = spec.true_values(x) / step, span_about_zero(spec.fixed)
    most = largest_finite(fmt) / step
    if most > high:
        points["a finite x saturates upwards"] = np.isfinite(steps) & (steps > high)
    if -most < low:
        points["a finite x saturates downwards"] = np.isfinite(steps) & (steps < low)
    if spec.is_nearest and 2.0 ** (1 - fmt.bias) <= step / 2 <= largest_finite(fmt):
        points["a tie is rounded"] = np.abs(spec.error(job, result)) == 0.5
    return points


def _points_to_float(spec: Convert, fmt: Float, job: Job, result: Array) -> Points:
    (x,), fixed = job.operands, spec.fixed
    named = {"the lowest code": fixed.min, "the highest code": fixed.max, "zero": fixed.zero}
    points: Points = {f"x is {what}": x == code for what, code in named.items()}
    # Rounding keeps order, so the powers of two and the ends show which classes there can be.
    points |= result_classes(fmt, result, spec.model(spec.job(corners(fixed))))
    first_tie = (2 << fmt.mantissa) + 1
    in_range = 2.0 ** (1 - fmt.bias) <= first_tie * fixed.step < largest_finite(fmt)
    if spec.is_nearest and in_range and first_tie <= fixed.max - fixed.zero:
        points["a tie is rounded"] = np.abs(spec.error(job, result)) == 0.5
    return points
