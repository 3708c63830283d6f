"""RTL compiled to C++, and driven a whole packet at a time."""

from .. import BACKENDS
from .simulator import Run, Simulator

__all__ = ["BACKENDS", "Run", "Simulator"]
