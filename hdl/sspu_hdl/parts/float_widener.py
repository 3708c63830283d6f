"""Exact conversion from a short float to fp32."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.formats import FP32, Float

from .float_fields import Fields
from .float_stages import leading_zeros
from .pipeline import Datapath, Pipeline


class FloatWidener(Datapath):
    """The fp32 pattern of `a`, which has the format `fmt`. A NaN keeps its sign and payload.

    Latency 2, or 0 for a format with the exponent of fp32.
    """

    def __init__(self, *, fmt: Float) -> None:
        self._fmt = fmt
        super().__init__({"a": fmt.bits}, FP32.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        fmt = self._fmt
        padding = Const(0, FP32.mantissa - fmt.mantissa)
        if fmt.exponent == FP32.exponent:
            return Cat(padding, p.a)

        a = Fields(fmt, p.a)
        p.purpose("takes the float apart, and counts its leading zeros")
        p.significand = Cat(a.mantissa, a.hidden_bit)
        p.zeros = leading_zeros(p.significand)
        p.scale = (a.scale(p.significand[-1]) + (FP32.bias - fmt.bias))[: FP32.exponent]
        p.special, p.nonzero = a.is_special, a.magnitude.any()

        p.stage("normalise")
        mantissa = (p.significand << p.zeros)[: fmt.mantissa]
        exponent = Mux(p.special, -1, Mux(p.nonzero, p.scale - p.zeros, 0))[: FP32.exponent]
        p.purpose("normalises the significand, and packs the float")
        p.pattern = Cat(padding, mantissa, exponent, p.a[-1])

        p.stage("output")
        return p.pattern
