"""Banded matrix times vector: arguments, arithmetic, packets and tiling."""

from .packets import GbmvPlan
from .spec import Gbmv, answer

__all__ = ["Gbmv", "GbmvPlan", "answer"]
