"""Cover points: short, full, tied and masked rows."""

import numpy as np

from sspu_golden.cores.softmax import Softmax
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_golden.spec.shapes import row_lengths
from sspu_verif.testplan.cover_points import Points


def cover_points(spec: Softmax, job: Job, result: Array) -> Points:
    (x,), codes = job.operands, spec.codes
    lengths = row_lengths(job)
    starts, x = np.cumsum(lengths) - lengths, x.reshape(-1)
    low, high = np.minimum.reduceat(x, starts), np.maximum.reduceat(x, starts)
    maxima = np.add.reduceat(x == np.repeat(high, lengths), starts)
    full = lengths == spec.length
    points = {
        "a row of one element": lengths == 1,
        "full rows share a packet": full[:-1] & full[1:],
    }
    one = spec.result.zero + float(1 / spec.result.step)
    if one >= spec.result.max and spec.max_error == 1:
        points["1.0 gives the largest code"] = result == spec.result.max
    else:
        points["a result of 1.0"] = result > min(one, spec.result.max) - spec.max_error
    if spec.length > 1:
        points["tlast ends a short row"] = ~full
        points["a full row of equal inputs"] = full & (low == high)
        points["the maximum is tied"] = (maxima > 1) & ((low < high) | (spec.length == 2))
        points["both extremes in one row"] = (low <= codes.min + spec.mask) & (high == codes.max)
    if spec.mask:
        points["a wholly masked row"] = high == codes.min
    if spec.mask and spec.length > 1:
        points["a partly masked row"] = (low == codes.min) & (high > codes.min)
    return points
