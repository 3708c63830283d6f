"""Softmax in the formats of one core, on the hardware of whichever plan the core has."""

from amaranth import Const, Shape, Value, unsigned

from sspu_golden.cores.softmax import GeneralPlan, Softmax
from sspu_golden.cores.softmax.direct import DirectPlan
from sspu_golden.cores.softmax.floating import FloatPlan, FloatRequirements
from sspu_golden.cores.softmax.requirements import Requirements
from sspu_golden.cores.softmax.tailored import TailoredPlan
from sspu_golden.formats import Fixed, Format
from sspu_hdl.parts.arithmetic import code_shape

from .floating import FloatArithmetic, float_rank
from .fraction import DirectArithmetic, GeneralArithmetic
from .passes import Passes, SoftmaxArithmetic, flip_sign
from .tailored import TailoredArithmetic

_LUT_RAM_BITS = 64 * 12  # With its multiplexers, this is fewer cells than a block RAM is worth.


def _arithmetic(spec: Softmax) -> SoftmaxArithmetic:
    out_bits, target = spec.result.bits, spec.fpga
    match spec.plan, spec.requirements:
        case GeneralPlan() as plan, Requirements(operand=codes):
            return GeneralArithmetic(plan, b=codes.fraction, out_bits=out_bits, target=target)
        case DirectPlan() as plan, _:
            return DirectArithmetic(plan, out_bits=out_bits, target=target)
        case TailoredPlan() as plan, Requirements() as requirements:
            return TailoredArithmetic(plan, requirements, target)
        case FloatPlan() as plan, FloatRequirements() as floats:
            return FloatArithmetic(plan, floats, target)
    raise NotImplementedError(f"no hardware for a {spec.plan.KIND} plan")


def _lane_shape(fmt: Format) -> Shape:
    return code_shape(fmt) if isinstance(fmt, Fixed) else unsigned(fmt.bits)


class SoftmaxCore(Passes):
    """Softmax in the formats, row length and lanes of `spec`.

    A row ends after `length` elements or at `last`; the side-band passes through. One beat a cycle.
    A row's first result follows its first element by twice its beats, plus the pipelines' depth.

    Members:
        i, o: Lanes are codes or bit patterns of the input's format, and of the result's.
    """

    def __init__(self, spec: Softmax) -> None:
        arithmetic = _arithmetic(spec)
        self.plan, self._codes, self.masking = spec.plan, spec.codes, Const(spec.mask)
        if arithmetic.ranks_in_lut_ram and spec.fpga.lut_ram:
            self.lut_ram_bits = _LUT_RAM_BITS
        super().__init__(
            arithmetic,
            _lane_shape(spec.codes),
            _lane_shape(spec.result),
            length=spec.length,
            lanes=spec.lanes,
            user_bits=spec.input.user_bits,
        )

    def rank(self, code: Value) -> Value:
        fmt = self._codes
        return flip_sign(fmt, code) if isinstance(fmt, Fixed) else float_rank(fmt, code)
