"""Row and column sums of a tile that arrives row by row."""

from sspu_golden.cores.sum import Sum

from .engine import AnyTypeSum, TileSum

__all__ = ["AnyTypeSum", "TileSum", "build_engine"]


def build_engine(spec: Sum) -> TileSum:
    return TileSum(
        dtype=spec.dtype, accumulate=spec.accumulate, lanes=spec.lanes, depth=spec.plan.depth
    )
