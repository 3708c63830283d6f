"""Cover points: the rows that the promise names, and saturation where a row can reach it."""

import numpy as np

from sspu_golden.cores.norm import Norm
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points

from .stimulus import farthest_rows


def _saturation(spec: Norm, rows: Array) -> dict[str, Array]:
    true = spec.true_codes(rows)
    return {
        "a result saturates at the top": true > spec.result.max + 1,
        "a result saturates at the bottom": true < spec.result.min - 1,
    }


def cover_points(spec: Norm, job: Job, result: Array) -> Points:
    rows, codes = job.operands[0].reshape(-1, spec.length), spec.codes
    _, spreads = spec.steps.deviations_and_spreads(rows)
    low, high = rows.min(axis=1), rows.max(axis=1)
    at_low = np.count_nonzero(rows == low[:, None], axis=1)
    both_ends = (low == codes.min) & (high == codes.max)
    reached, reachable = _saturation(spec, rows), _saturation(spec, farthest_rows(spec))
    return {
        "rows share a packet": len(rows) > 1,
        "a constant row": low == high,
        "a row whose every deviation is zero": spreads == 0,
        "the least spread": spreads == spec.exact.least_spread,
        "the largest spread": spreads == spec.exact.largest_spread,
        "one outlier, at the other end of the range": both_ends & (at_low == spec.length - 1),
        **{name: flags for name, flags in reached.items() if reachable[name].any()},
    }
