"""Row and column sums of a tile that arrives row by row."""

from .engine import AnyTypeSum, TileSum

__all__ = ["AnyTypeSum", "TileSum"]
