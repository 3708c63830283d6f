"""Softmax over rows."""

from typing import cast

from sspu_golden.cores.softmax import Softmax
from sspu_golden.sharing import Shared
from sspu_hdl.parts.table import Tables

from .engine import SoftmaxCore
from .fraction import GeneralArithmetic
from .passes import Passes

__all__ = ["GeneralArithmetic", "Passes", "SoftmaxCore", "build_engine", "build_shared"]


def build_engine(spec: Softmax) -> SoftmaxCore:
    return SoftmaxCore(spec)


def build_shared(shared: Shared, tables: Tables) -> SoftmaxCore:
    return SoftmaxCore(cast(Softmax, shared.member(0)), tables)
