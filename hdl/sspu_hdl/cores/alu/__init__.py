"""Saturating arithmetic, and conversion between formats."""

from sspu_golden.cores.alu import Alu, Convert
from sspu_golden.formats import Fixed, Float
from sspu_hdl.parts.pipeline import Datapath
from sspu_hdl.parts.streams import Lanes

from .conversion import FixedToFloat, FloatToFixed, FloatToFloat
from .rescaling import Rescaler
from .saturating import SaturatingAdder, SaturatingMultiplier

__all__ = ["SaturatingAdder", "SaturatingMultiplier", "build_engine", "build_unit"]


def build_unit(spec: Alu | Convert) -> Datapath:
    if isinstance(spec, Convert):
        match spec.operand, spec.result:
            case Float() as operand, Float() as result:
                return FloatToFloat(operand=operand, result=result)
            case Float() as operand, Fixed() as fixed:
                return FloatToFixed(operand=operand, result=fixed, gain=spec.gain, target=spec.fpga)
            case Fixed() as fixed, Float() as result:
                return FixedToFloat(operand=fixed, result=result, gain=spec.gain, target=spec.fpga)
    elif not spec.needs_plan:
        n = spec.operands["a"].bits
        if spec.multiplies:
            return SaturatingMultiplier(n=n, k=spec.result.bits)
        return SaturatingAdder(n=n, subtract=spec.kind == "sub")
    return Rescaler(spec)


def build_engine(spec: Alu | Convert) -> Lanes:
    return Lanes.of(spec, lambda: build_unit(spec))
