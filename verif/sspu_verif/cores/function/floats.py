"""Stimulus and cover points for functions with a float at one end or both."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.function import Activation, ActivationPlan
from sspu_golden.cores.function.inputs import address_of, every_input, input_at
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, operand_classes, result_classes
from sspu_verif.testplan.stimulus import corner_codes, random_codes
from sspu_verif.testplan.stimulus.floats import hostile_values, moderate_values, special_values

_CORNER_EDGES = 2048


def _segment_edges(spec: Activation) -> Array:
    """The addresses at either end of a segment."""
    plan = spec.plan
    if isinstance(plan, ActivationPlan):
        return np.unique(plan.polynomial.segments)
    return np.union1d(plan.segment_starts, (plan.segment_starts - 1) % (1 << spec.operand.bits))


def corner_jobs(spec: Activation) -> Iterator[Job]:
    fmt = spec.operand
    if isinstance(fmt, Float):
        yield spec.job(special_values(fmt))
    else:
        yield spec.job(np.union1d(corner_codes(fmt), fmt.zero))
    # A fixed shuffle changes the row on every beat, and thins a large table evenly.
    edges = np.random.default_rng(0).permutation(_segment_edges(spec))
    yield spec.job(input_at(fmt, edges[:_CORNER_EDGES]))


def random_job(spec: Activation, rng: Generator) -> Job:
    """Floats of every class are mixed with those near 1, where most functions do their bending."""
    fmt, count = spec.operand, int(rng.integers(1, 100 * spec.lanes))
    if not isinstance(fmt, Float):
        return spec.job(random_codes(fmt, count, rng))
    hostile, moderate = hostile_values(fmt, rng, count), moderate_values(fmt, rng, count)
    return spec.job(np.where(rng.random(count) < 0.5, hostile, moderate))


def thorough_jobs(spec: Activation, rng: Generator) -> Iterator[Job]:
    yield spec.job(rng.permutation(every_input(spec.operand)))


def cover_points(spec: Activation, job: Job, result: Array) -> Points:
    (x,), fmt, edges = job.operands, spec.operand, _segment_edges(spec)
    if isinstance(fmt, Float):
        points = operand_classes(fmt, x)
    else:
        named = {"the lowest code": fmt.min, "the highest code": fmt.max, "zero": fmt.zero}
        points = {what: x == code for what, code in named.items()}
    if isinstance(spec.result, Float):
        points |= result_classes(spec.result, result, spec.model(spec.job(every_input(fmt))))
    reached = x.size >= edges.size and np.isin(edges, address_of(fmt, x)).all()
    return points | {"both ends of every segment": reached}
