"""IEEE 754 addition and multiplication, pipelined, for any binary format."""

from sspu_golden.cores.floating import FloatArithmetic
from sspu_hdl.parts.streams import Lanes

from .adder import FloatAdder
from .multiplier import FloatMultiplier

__all__ = ["FloatAdder", "FloatMultiplier", "build_engine"]


def build_engine(spec: FloatArithmetic) -> Lanes:
    if spec.kind == "fadd":
        return Lanes.of(spec, lambda: FloatAdder(fmt=spec.result))
    return Lanes.of(spec, lambda: FloatMultiplier(fmt=spec.result, target=spec.fpga))
