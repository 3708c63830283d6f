"""Inputs for a function between fixed formats, aimed at its plan."""

from collections.abc import Iterator

import numpy as np

from sspu_golden.cores.function import Activation, ActivationPlan
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus import corner_codes, random_codes

_EXHAUSTIVE_BITS = 16
_CORNER_EDGES = 2048
_POINTS_IN_A_ROW = 8


def operand_of(spec: Activation) -> Fixed:
    assert isinstance(spec.operand, Fixed)
    return spec.operand


def _plan_of(spec: Activation) -> ActivationPlan:
    assert isinstance(spec.plan, ActivationPlan)
    return spec.plan


def _in_range(spec: Activation, codes: Array) -> Array:
    return codes.clip(operand_of(spec).min, operand_of(spec).max)


def _codes(spec: Activation, inputs: Array) -> Array:
    """The codes that give the polynomial these inputs."""
    flat, layout = inputs.reshape(-1), _plan_of(spec).layout
    return _in_range(spec, layout.origin + (np.r_[flat, -flat] if layout.mirror else flat))


def segment_edges(spec: Activation) -> Array:
    """Every code at either end of a segment."""
    return np.unique(_codes(spec, np.array(_plan_of(spec).polynomial.segments)))


def segment_samples(spec: Activation, count: int, rng: np.random.Generator) -> Array:
    """`count` random codes in every segment, on both sides of a fold."""
    first, last = _plan_of(spec).polynomial.segments
    return _codes(spec, rng.integers(first, last, (count, len(first)), endpoint=True))


def tail_starts(spec: Activation) -> Array:
    """The code of each tail that is next to the polynomial's."""
    layout = _plan_of(spec).layout
    tails = layout.tails(operand_of(spec))
    return np.array([last if last < layout.origin else first for first, last, _ in tails], np.int64)


def _landmarks(spec: Activation) -> Array:
    """Each bit of the tails' comparisons decides for one of these. So does zero."""
    fmt = operand_of(spec)
    steps = np.r_[0, 1 << np.arange(fmt.bits), -1 << np.arange(fmt.bits)]
    return _in_range(spec, np.r_[tail_starts(spec), fmt.zero][:, None] + steps).reshape(-1)


def corner_jobs(spec: Activation) -> Iterator[Job]:
    yield spec.job(np.union1d(corner_codes(operand_of(spec)), _landmarks(spec)))
    # A fixed shuffle changes the row on every beat, and thins a large table evenly.
    yield spec.job(np.random.default_rng(0).permutation(segment_edges(spec))[:_CORNER_EDGES])


def random_job(spec: Activation, rng: np.random.Generator) -> Job:
    """Codes of all magnitudes, mixed with codes from segments of all sizes."""
    count = int(rng.integers(1, 100 * spec.lanes))
    first, last = _plan_of(spec).polynomial.segments
    rows = rng.integers(0, len(first), count)
    reached = _codes(spec, rng.integers(first[rows], last[rows], endpoint=True))
    mixed = np.r_[random_codes(operand_of(spec), count, rng), reached]
    return spec.job(rng.choice(mixed, count, replace=False))


def thorough_jobs(spec: Activation, rng: np.random.Generator) -> Iterator[Job]:
    fmt = operand_of(spec)
    if fmt.bits <= _EXHAUSTIVE_BITS:
        yield spec.job(rng.permutation(np.arange(fmt.min, fmt.max + 1)))
    else:
        yield spec.job(segment_edges(spec))
        yield spec.job(segment_samples(spec, _POINTS_IN_A_ROW, rng))
        yield spec.job(random_codes(fmt, 4096, rng))


def cover_points(spec: Activation, job: Job, result: Array) -> Points:
    """The ends of the range, zero, and the ends of every tail and segment."""
    (x,), fmt, edges = job.operands, operand_of(spec), segment_edges(spec)
    return {
        "the lowest code": x == fmt.min,
        "the highest code": x == fmt.max,
        "zero": x == fmt.zero,
        **({"the code just below zero": x == fmt.zero - 1} if fmt.zero > fmt.min else {}),
        **{f"the tail that starts at {code}": x == code for code in tail_starts(spec).tolist()},
        "both ends of every segment": x.size >= edges.size and np.isin(edges, x).all(),
    }
