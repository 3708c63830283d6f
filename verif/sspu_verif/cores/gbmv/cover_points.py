"""Cover points: shapes, special scalars, strides and special results."""

from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.formats import FP32, Array
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, float_classes


def cover_points(spec: Gbmv, job: Job, result: Array) -> Points:
    given = job.arguments
    m, n, kl, ku = (given[name] for name in ("m", "n", "kl", "ku"))
    shapes = {
        "1 × 1": m == n == 1,
        "more rows than columns": m > n,
        "more columns than rows": m < n,
        "a band too wide for the buffers": min(kl + ku + 1, m) > spec.plan.max_lda,
        "vectors too long for the buffers": min(m, n) > spec.plan.vector_beats * spec.lanes,
        "alpha = 0": given["alpha"] == 0 and given["beta"] != 1,
        "alpha = 1": given["alpha"] == 1,
        "beta = 0": given["beta"] == 0,
        "beta = 1": given["beta"] == 1 and given["alpha"] != 0,
    }
    points = {
        f"{t}: {name}": given["trans"] == t and hit for t in "NT" for name, hit in shapes.items()
    }
    return points | {
        "a band wider than the matrix": kl >= m or ku >= n,
        "padded lda": given["lda"] > kl + ku + 1,
        "a negative stride": min(given["incx"], given["incy"]) < 0,
        **{f"a result is {kind}": flags for kind, flags in float_classes(FP32, result).items()},
    }
