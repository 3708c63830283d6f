"""Softmax over rows."""

from sspu_golden.cores.softmax import Softmax

from .engine import FixedSoftmax
from .fraction import GeneralArithmetic
from .passes import Passes

__all__ = ["FixedSoftmax", "GeneralArithmetic", "Passes", "build_engine"]


def build_engine(spec: Softmax) -> FixedSoftmax:
    return FixedSoftmax(spec)
