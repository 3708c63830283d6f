"""Softmax over rows."""

from sspu_golden.cores.softmax import Softmax

from .engine import SoftmaxCore
from .fraction import GeneralArithmetic
from .passes import Passes

__all__ = ["GeneralArithmetic", "Passes", "SoftmaxCore", "build_engine"]


def build_engine(spec: Softmax) -> SoftmaxCore:
    return SoftmaxCore(spec)
