"""Cover points: the ends of the range, zero, and the ends of every tail and segment."""

import numpy as np

from sspu_golden.cores.function import Activation
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points

from .stimulus import operand_of, segment_edges, tail_starts


def cover_points(spec: Activation, job: Job, result: Array) -> Points:
    (x,), fmt, edges = job.operands, operand_of(spec), segment_edges(spec)
    return {
        "the lowest code": x == fmt.min,
        "the highest code": x == fmt.max,
        "zero": x == fmt.zero,
        **({"the code just below zero": x == fmt.zero - 1} if fmt.zero > fmt.min else {}),
        **{f"the tail that starts at {code}": x == code for code in tail_starts(spec).tolist()},
        "both ends of every segment": x.size >= edges.size and np.isin(edges, x).all(),
    }
