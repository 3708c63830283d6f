"""The integer adder, and the adder whose type is chosen at run time."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import enum

from sspu_golden.cores.sum.types import Element
from sspu_golden.formats import BF16, FP16, FP32, Float
from sspu_hdl.parts.float_fields import Fields, packed
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from ..floating import FloatAdder


class WrappingAdder(Datapath):
    """`a + b` modulo 2**`bits`. Latency 1."""

    def __init__(self, *, bits: int) -> None:
        super().__init__({"a": bits, "b": bits}, bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        p.purpose("adds the integers")
        p.total = (p.a + p.b)[:-1]
        p.stage("output")
        return p.total


class AdderMode(enum.Enum, shape=2):
    """The type that an `AnyTypeAdder` adds in."""

    INTEGER = 0
    FP16 = 1
    BF16 = 2
    FP32 = 3

    @classmethod
    def of(cls, fmt: Element) -> "AdderMode":
        return cls[fmt.name.upper()] if isinstance(fmt, Float) else cls.INTEGER


def _embedded(fmt: Float, pattern: Value) -> Value:
    """A short float's fields in those of fp32, with no change of bias.

    That scales every value alike and keeps subnormals subnormal, so it needs no shifter.
    """
    fields = Fields(fmt, pattern)
    return Cat(
        Const(0, FP32.mantissa - fmt.mantissa),
        fields.magnitude,
        fields.is_special.replicate(FP32.exponent - fmt.exponent),
        pattern[fmt.bits - 1],
    )


def _narrowed(fmt: Float, pattern: Value) -> Value:
    """The short float nearest to a sum of two embedded ones."""
    dropped = FP32.mantissa - fmt.mantissa
    kept = pattern[dropped : dropped + fmt.bits - 1]
    round_up = pattern[dropped - 1] & (pattern[: dropped - 1].any() | kept[0])
    return packed(
        fmt,
        sign=pattern[-1],
        magnitude=(kept + round_up)[:-1],
        special=Fields(fmt, kept).is_special,
        nan=Fields(FP32, pattern).is_special & pattern[FP32.mantissa - 1],
    )


class AnyTypeAdder(Datapath):
    """`a + b` on 64-bit integers, or on floats in the low bits, as the steady `mode` says.

    One fp32 adder serves the short floats too. Rounding its sum again equals rounding once,
    because fp32 has more than twice their precision. Latency 10.
    """

    def __init__(self, *, mode: Signal) -> None:
        self._mode = mode
        super().__init__({"a": 64, "b": 64}, 64)

    def build(self, m: Module, p: Pipeline) -> Value:
        is_fp16, is_bf16 = self._mode == AdderMode.FP16, self._mode == AdderMode.BF16
        p.purpose("adds the integers, and widens short floats to fp32")
        p.integer = (p.a + p.b)[:-1]
        for name in "ab":
            short = Mux(is_fp16, _embedded(FP16, p[name]), _embedded(BF16, p[name]))
            p[f"{name}_fp32"] = Mux(is_fp16 | is_bf16, short, p[name][: FP32.bits])

        p.stage("add")
        p.start("fp32", FloatAdder(fmt=FP32), a=p.a_fp32, b=p.b_fp32)
        p.wait("fp32")
        short = Mux(is_fp16, _narrowed(FP16, p.fp32), _narrowed(BF16, p.fp32))
        floating = Mux(is_fp16 | is_bf16, short, p.fp32)
        p.purpose("chooses the total of the job's type")
        p.total = Mux(self._mode == AdderMode.INTEGER, p.integer, floating)

        p.stage("output")
        return p.total
