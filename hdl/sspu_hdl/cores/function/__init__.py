"""Functions of one operand."""

from typing import cast

from sspu_golden.cores.function import Activation
from sspu_golden.sharing import Shared
from sspu_hdl.parts.streams import Lanes
from sspu_hdl.parts.table import Tables

from .shared import shared_unit
from .unit import ActivationEngine, function_unit

__all__ = ["ActivationEngine", "build_engine", "build_shared"]


def build_engine(spec: Activation) -> Lanes:
    return Lanes.of(spec, lambda: function_unit(spec))


def build_shared(shared: Shared, tables: Tables) -> Lanes:
    spec = cast(Activation, shared.member(0))
    return Lanes.of(spec, lambda: shared_unit(spec, shared.plan, tables))
