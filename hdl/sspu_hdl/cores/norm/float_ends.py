"""The way into a norm from floats, and the way out. Between them, the arithmetic is on integers."""

import operator

from amaranth import Cat, Const, Module, Mux, Shape, Value, unsigned
from amaranth.lib.data import StructLayout, View

from sspu_golden.formats import Fixed, Float
from sspu_hdl.parts.arithmetic import code_shape, shift_right
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.float_stages import Normaliser, normalise, round_and_pack, saturated_distance
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.table import Table

from .statistics import gathered


def top_shape(fmt: Float, settings: Table) -> Shape:
    """The shape of a row's exponent, given the table that has `least_exponent`."""
    return unsigned(max(fmt.exponent, settings.shape_of("least_exponent").width))


class RowExponent(RowReduction):
    """The largest exponent in a row of bit patterns, or the setting `least_exponent`.

    One beat a cycle.

    Members:
        result: Has the fields `top`, and `nan` for a row that holds a NaN or an infinity.
    """

    def __init__(self, fmt: Float, settings: Table, lanes: int) -> None:
        self._fmt, self._settings = fmt, settings
        summary = StructLayout({"top": top_shape(fmt, settings), "nan": 1})
        super().__init__(value=fmt.bits, summary=summary, lanes=lanes, context=settings.operands)

    def build(self, m: Module, p: Pipeline) -> View:
        settings, fields = self._settings, [Fields(self._fmt, value) for value in p.values]
        least, most = settings.span("least_exponent")
        first = Const(least, top_shape(self._fmt, settings))
        top = Fold([each.exponent for each in fields], _larger, first)
        nan = Fold([each.is_special for each in fields], operator.or_, Const(0))
        self.fold(m, p, top=top, nan=nan)
        if least < most:
            settings.read(m, p)
            p.top = _larger(p.top, p.least_exponent)
            p.stage("least")
        return gathered(m, p, self.result_shape)


def _larger(a: Value, b: Value) -> Value:
    return Mux(a < b, b, a)


def unpack(p: Pipeline, fmt: Float) -> None:
    """Take `p.x` apart into `sign`, `significand` and `scale`, in one stage."""
    fields = Fields(fmt, p.x)
    p.purpose("takes the float apart")
    p.sign, p.significand = p.x[-1], Cat(fields.mantissa, fields.hidden_bit)
    p.scale = fields.scale(p.significand[-1])
    p.stage("unpacked")


class Aligner(Datapath):
    """The bit pattern `x` as a code, rounded down, where the binade of `top` fills the code.

    Parameters:
        fmt: The format of `x`.
        top: The shape of an exponent that is no less than that of `x`.
        codes: The result's width. An unsigned code is that of the magnitude.
    """

    def __init__(self, fmt: Float, top: Shape, codes: Fixed) -> None:
        self._fmt, self._codes = fmt, codes
        super().__init__({"x": fmt.bits, "top": top}, code_shape(codes))

    def build(self, m: Module, p: Pipeline) -> Value:
        size_bits = self._codes.bits - self._codes.signed
        unpack(p, self._fmt)
        p.purpose("finds how far the element's exponent is below the row's")
        p.distance = (p.top - p.scale)[: len(p.top)]
        p.code = p.significand
        if self._codes.signed:
            flipped = Cat(p.significand, 0) ^ p.sign.replicate(len(p.significand) + 1)
            p.code = (flipped + p.sign)[: len(flipped)].as_signed()
        p.stage("distance")

        p.purpose("limits the shift")
        p.distance = saturated_distance(p.distance, min(size_bits.bit_length(), len(p.top)))
        p.stage("limited")
        p.code = p.code.shift_left(size_bits - self._fmt.mantissa - 1)
        shift_right(p, ["code"], "distance")
        return p.code


def to_float(p: Pipeline, fmt: Float, *, twos_complement: bool = False) -> Value:
    """The bit pattern nearest to `p.window`, in four more stages. It reads `p.sign` and `p.nan`.

    The window's top bit has the biased exponent `p.limit` + 1. Ties round away from zero, or up
    for a window in two's complement, which is less its sign.
    """
    p.limit = Cat(p.limit, Const(0, max(fmt.exponent, len(p.window).bit_length())))
    p.sticky, sign = Const(0), "sign" if twos_complement else None
    normaliser = Normaliser(p, "window", "limit", sign=sign, keep=fmt.mantissa + 2)
    normalise(p, normaliser)
    # The complement of a negative number is just short of its size, so only its ties round down.
    p.size = p.window ^ p.sign.replicate(len(p.window)) if twos_complement else p.window
    p.distance = normaliser.distance

    p.stage("exponent")
    p.purpose("finds the result's exponent")
    p.exponent = Mux(p.size[-1], (p.limit - p.distance)[:-1], 0)

    p.stage("round")
    p.special = p.nan | p.exponent[fmt.exponent :].any() | p.exponent[1 : fmt.exponent].all()
    p.sticky = Const(1)  # Any of two nearest results will do, so nothing has to find the ties.
    return round_and_pack(p, fmt, p.size)
