"""Stimulus and cover points for functions of a 16-bit float."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Elementwise, Job
from sspu_verif.testplan.cover_points import Points, float_classes
from sspu_verif.testplan.stimulus.floats import hostile_values, moderate_values, special_values

_CORNER_EDGES = 2048


def _format(spec: Elementwise) -> Float:
    return cast(Float, spec.result)


def _every_input(spec: Elementwise) -> Array:
    return _format(spec).from_bits(np.arange(1 << spec.result.bits))


def _segment_edges(spec: Elementwise) -> Array:
    """The bit patterns at either end of a segment."""
    starts = cast(FloatPlan, spec.plan).segment_starts
    return np.union1d(starts, (starts - 1) % (1 << spec.result.bits))


def corner_jobs(spec: Elementwise) -> Iterator[Job]:
    fmt = _format(spec)
    yield spec.job(special_values(fmt))
    # A fixed shuffle changes the row on every beat, and thins a large table evenly.
    edges = np.random.default_rng(0).permutation(_segment_edges(spec))
    yield spec.job(fmt.from_bits(edges[:_CORNER_EDGES]))


def random_job(spec: Elementwise, rng: Generator) -> Job:
    """Floats of every class, mixed with those near 1, where most functions do their bending."""
    fmt, count = _format(spec), int(rng.integers(1, 100 * spec.lanes))
    hostile, moderate = hostile_values(fmt, rng, count), moderate_values(fmt, rng, count)
    return spec.job(np.where(rng.random(count) < 0.5, hostile, moderate))


def thorough_jobs(spec: Elementwise, rng: Generator) -> Iterator[Job]:
    yield spec.job(rng.permutation(_every_input(spec)))


def cover_points(spec: Elementwise, job: Job, result: Array) -> Points:
    (x,), fmt, edges = job.operands, _format(spec), _segment_edges(spec)
    points: Points = {f"x is {kind}": flags for kind, flags in float_classes(fmt, x).items()}
    possible = float_classes(fmt, spec.model(spec.job(_every_input(spec))))
    for kind, flags in float_classes(fmt, result).items():
        if possible[kind].any():
            points[f"the result is {kind}"] = flags
    reached = x.size >= edges.size and np.isin(edges, fmt.to_bits(x)).all()
    return points | {"both ends of every segment": reached}
