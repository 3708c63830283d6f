"""Cover points: the shapes of tiles, and special sums."""

from sspu_golden.cores.sum import Sum
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points, float_classes


def cover_points(spec: Sum, job: Job, result: Array) -> Points:
    (tile,), dim = job.operands, job.arguments["dim"]
    rows, columns = tile.shape
    shapes = {
        "one row": rows == 1,
        "one column": columns == 1,
        "an unpaired last row": rows % 2 == 0,
        "all rows paired": rows % 2 == 1 and rows > 1,
        "an odd width": columns % 2 == 1 and columns > 1,
        "wider than the accumulators": columns > spec.plan.depth * spec.lanes,
    }
    points: Points = {
        f"dim {d}: {name}": dim == d and hit for d in (0, 1) for name, hit in shapes.items()
    }
    if isinstance(spec.result, Float):
        kinds = float_classes(spec.result, result)
        points |= {f"a sum is {kind}": kinds[kind] for kind in ("−0", "infinite", "NaN")}
    elif spec.accumulate is None:
        exact = tile.astype(object).sum(axis=1 - dim, keepdims=True)
        points["a sum wraps"] = exact != result.astype(object)
    return points
