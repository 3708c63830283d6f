from sspu_golden.reduction import Sum

from ..reduction import TileSum
from . import Entry


def _engine(spec: Sum) -> TileSum:
    return TileSum(
        dtype=spec.dtype, accumulate=spec.accumulate, lanes=spec.lanes, depth=spec.plan.depth
    )


ENTRIES = (
    Entry(
        "sum",
        Sum,
        _engine,
        ({"dtype": "fp32", "lanes": 4}, {"dtype": "int8", "accumulate": "int32"}),
    ),
)
