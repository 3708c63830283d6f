"""Cover points: every class of operand and result, ties and overflow."""

import numpy as np

from sspu_golden.cores.floating import FloatArithmetic
from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, float_classes


def cover_points(spec: FloatArithmetic, job: Job, result: Array) -> Points:
    a, b, out = (float_classes(spec.result, values) for values in (*job.operands, result))
    special = a["infinite"] | b["infinite"] | a["NaN"] | b["NaN"]
    error = spec.error(job, result)
    with np.errstate(invalid="ignore"):
        vanishes = (result == 0) & (job.operands[0] != 0) & (job.operands[1] != 0)
    named = {"a": a, "b": b, "the result": out}
    return {f"{who} is {kind}": flags for who in named for kind, flags in named[who].items()} | {
        "overflow to infinity": out["infinite"] & ~special,
        "an invalid operation": out["NaN"] & ~a["NaN"] & ~b["NaN"],
        "a tie rounds up": error == 0.5,
        "a tie rounds down": error == -0.5,
        "exact cancellation" if spec.kind == "fadd" else "underflow to zero": vanishes,
    }
