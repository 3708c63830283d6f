"""Corner jobs and cover points of a core whose codes are integers with no scale."""

from collections.abc import Iterator

import numpy as np

from sspu_golden.cores.alu import OPERATIONS, Alu
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus import corner_codes, random_codes


def corner_jobs(spec: Alu) -> Iterator[Job]:
    fmt = spec.operands["a"]
    corners = corner_codes(fmt)
    yield spec.job(*np.meshgrid(corners, [fmt.min, -1, 0, 1, fmt.max]))
    yield spec.job(*np.meshgrid([fmt.min, -1, 1, fmt.max], corners))
    # Partners that bring the exact result to either limit, or just past it.
    a = corners[corners != 0]
    for limit in (spec.result.min, spec.result.max):
        partner = {"add": limit - a, "sub": a - limit, "mul": limit // a}[spec.kind]
        b = np.clip(partner + np.array([[-1], [0], [1]]), fmt.min, fmt.max)
        yield spec.job(np.broadcast_to(a, b.shape), b)


def aimed_operands(spec: Alu, count: int, rng: np.random.Generator) -> list[Array]:
    return [random_codes(fmt, count, rng) for fmt in spec.operands.values()]


def cover_points(spec: Alu, job: Job, result: Array) -> Points:
    (a, b), fmt, out = job.operands, spec.operands["a"], spec.result
    exact = OPERATIONS[spec.kind](a, b)
    extremes = OPERATIONS[spec.kind](*np.meshgrid([fmt.min, fmt.max], [fmt.min, fmt.max]))
    points = {
        "both operands are the lowest code": (a == fmt.min) & (b == fmt.min),
        "both operands are the highest code": (a == fmt.max) & (b == fmt.max),
        "the result is zero": result == 0,
    }
    if extremes.max() > out.max:
        points["saturates upwards"] = exact > out.max
    if extremes.min() < out.min:
        points["saturates downwards"] = exact < out.min
    if spec.kind != "mul":
        edges = {"highest": (out.max, 1), "lowest": (out.min, -1)}
        for name, (code, step) in edges.items():
            points[f"the exact result is the {name} code"] = exact == code
            points[f"the exact result is one past the {name} code"] = exact == code + step
    return points
