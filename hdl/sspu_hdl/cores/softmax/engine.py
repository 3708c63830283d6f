"""Softmax in fixed formats, on the hardware of whichever plan the core has."""

from amaranth import Const, Value

from sspu_golden.cores.softmax import GeneralPlan, Softmax
from sspu_golden.cores.softmax.direct import DirectPlan
from sspu_golden.cores.softmax.tailored import TailoredPlan
from sspu_hdl.parts.arithmetic import code_shape

from .fraction import DirectArithmetic, GeneralArithmetic
from .passes import Passes, SoftmaxArithmetic, flip_sign
from .tailored import TailoredArithmetic

_LUT_RAM_BITS = 64 * 12  # With its multiplexers, this is fewer cells than a block RAM is worth.


def _arithmetic(spec: Softmax) -> SoftmaxArithmetic:
    out_bits, target = spec.result.bits, spec.fpga
    match spec.plan:
        case GeneralPlan() as plan:
            return GeneralArithmetic(plan, b=spec.codes.fraction, out_bits=out_bits, target=target)
        case DirectPlan() as plan:
            return DirectArithmetic(plan, out_bits=out_bits, target=target)
        case TailoredPlan() as plan:
            return TailoredArithmetic(plan, spec.requirements, target)
    raise NotImplementedError(f"no hardware for a {spec.plan.KIND} plan")


class FixedSoftmax(Passes):
    """Softmax in the formats, row length and lanes of `spec`.

    A row ends after `length` elements or at `last`; the side-band passes through. One beat a cycle.
    A row's first result follows its first element by twice its beats, plus the pipelines' depth.

    Members:
        i, o: Lanes are codes of the input's format, and of the result's.
    """

    def __init__(self, spec: Softmax) -> None:
        arithmetic = _arithmetic(spec)
        self.plan, self._codes, self.masking = spec.plan, spec.codes, Const(spec.mask)
        if arithmetic.ranks_in_lut_ram and spec.fpga.lut_ram:
            self.lut_ram_bits = _LUT_RAM_BITS
        super().__init__(
            arithmetic,
            code_shape(spec.codes),
            code_shape(spec.result),
            length=spec.length,
            lanes=spec.lanes,
            user_bits=spec.input.user_bits,
        )

    def rank(self, code: Value) -> Value:
        return flip_sign(self._codes, code)
