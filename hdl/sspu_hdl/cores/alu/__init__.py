"""Saturating arithmetic, and conversion between formats."""

from typing import cast

from sspu_golden.cores.alu import Alu, Convert
from sspu_golden.cores.alu.sharing import SETTINGS, AluGeometry
from sspu_golden.formats import Fixed, Float
from sspu_golden.sharing import Shared
from sspu_hdl.parts.pipeline import Datapath
from sspu_hdl.parts.streams import Lanes
from sspu_hdl.parts.table import Table, Tables

from .conversion import FixedToFloat, FloatToFixed, FloatToFloat
from .rescaling import Rescaler
from .saturating import SaturatingAdder, SaturatingMultiplier

__all__ = ["SaturatingAdder", "SaturatingMultiplier", "build_engine", "build_shared", "build_unit"]


def _float_conversion(spec: Alu | Convert, settings: Table | None = None) -> Datapath | None:
    if not isinstance(spec, Convert):
        return None
    match spec.operand, spec.result:
        case Float() as operand, Float() as result:
            return FloatToFloat(operand=operand, result=result)
        case Float() as operand, Fixed() as fixed:
            gain = settings or spec.gain
            return FloatToFixed(operand=operand, result=fixed, gain=gain, target=spec.fpga)
        case Fixed() as fixed, Float() as result:
            gain = settings or spec.gain
            return FixedToFloat(operand=fixed, result=result, gain=gain, target=spec.fpga)
    return None


def build_unit(spec: Alu | Convert) -> Datapath:
    if isinstance(spec, Alu) and not spec.needs_plan:
        n = spec.operands["a"].bits
        if spec.multiplies:
            return SaturatingMultiplier(n=n, k=spec.result.bits)
        return SaturatingAdder(n=n, subtract=spec.kind == "sub")
    return _float_conversion(spec) or Rescaler(spec, spec.plan)


def build_engine(spec: Alu | Convert) -> Lanes:
    return Lanes.of(spec, lambda: build_unit(spec))


def build_shared(shared: Shared, tables: Tables) -> Lanes:
    spec, settings = cast(Alu | Convert, shared.member(0)), tables[SETTINGS]
    gains = cast(AluGeometry, shared.plan).gains
    return Lanes.of(
        spec, lambda: _float_conversion(spec, settings) or Rescaler(spec, gains, settings)
    )
