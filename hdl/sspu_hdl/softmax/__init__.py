"""Softmax engines: one for a format fixed when built, one for formats chosen at run time."""

from .engine import FixedSoftmax
from .runtime import RuntimeSoftmax

__all__ = ["FixedSoftmax", "RuntimeSoftmax"]
