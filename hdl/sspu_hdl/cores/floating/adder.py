"""The floating-point adder."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.formats import FP32, Float
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.float_stages import (
    Normaliser,
    normalise,
    round_and_pack,
    saturated_distance,
    sticky_shift_right,
)
from sspu_hdl.parts.pipeline import Datapath, Pipeline

_FINE_STEPS = 4


class FloatAdder(Datapath):
    """`a + b` on bit patterns of the format `fmt`, rounded to nearest even.

    Subnormals take no extra time, and every NaN result is the canonical one.
    Latency 8, one sum a cycle.

    Parameters:
        fmt: The format of the operands and the result.
    """

    def __init__(self, *, fmt: Float = FP32) -> None:
        self._fmt = fmt
        super().__init__({"a": fmt.bits, "b": fmt.bits}, fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        self._compare(p)
        self._align(p)
        self._add(p)
        self._normalise(p)
        p.stage("round")
        return round_and_pack(p, self._fmt, p.total)

    def _compare(self, p: Pipeline) -> None:
        """Only the exponents are compared, so a difference may come out negative."""
        for name in "ab":
            fields = Fields(self._fmt, p[name])
            p.purpose("takes the floats apart, and compares their exponents")
            p[f"{name}_significand"] = Cat(fields.mantissa, fields.hidden_bit)
            p[f"{name}_scale"] = fields.scale(p[f"{name}_significand"][-1])
            p[f"{name}_special"] = fields.is_special
        p.gap = p.a_scale - p.b_scale

    def _align(self, p: Pipeline) -> None:
        """Shift the smaller under the larger, keeping guard, round and sticky bits."""
        p.stage("swap")
        p.purpose("puts the operand with the larger exponent first")
        swap, opposed = p.gap[-1], p.a[-1] ^ p.b[-1]
        p.special, p.both_special = p.a_special | p.b_special, p.a_special & p.b_special
        p.subtract, p.nan = opposed & ~p.special, opposed & p.both_special
        p.sign = Mux(swap, p.b[-1], p.a[-1])
        p.scale = Mux(swap, p.b_scale, p.a_scale)
        p.larger = Mux(swap, p.b_significand, p.a_significand)
        # The complement of a negative gap is one short of its size, so `a` starts a place lower.
        p.shifted = Mux(swap, p.a_significand << 1, p.b_significand << 2)[: len(p.larger) + 2]
        p.sticky, width = Const(0), len(p.shifted)
        size = p.gap[:-1] ^ swap.replicate(len(p.scale))
        steps = width.bit_length()
        p.distance = saturated_distance(Cat(size, p.a_special ^ p.b_special), steps)
        sticky_shift_right(p, range(_FINE_STEPS, steps), width)

        p.stage("align")
        p.purpose("finishes the alignment, and inverts the addend for a subtraction")
        sticky_shift_right(p, range(_FINE_STEPS), width)
        p.addend = Cat(p.shifted, 0) ^ p.subtract.replicate(width + 1)

    def _add(self, p: Pipeline) -> None:
        p.stage("add")
        # The extra low bit is the carry that completes the negation, unless sticky bits borrow it.
        total = Cat(p.subtract, Const(0, 2), p.larger) + Cat(~p.sticky, p.addend)
        p.purpose("adds the significands")
        p.total = total[1 : len(p.addend) + 1]
        p.negative = p.subtract & p.total[-1]

    def _normalise(self, p: Pipeline) -> None:
        p.stage("normalise_coarse")
        p.purpose("finds the result's sign, and whether it is zero, infinite or NaN")
        # Beside an infinity or a NaN, a finite operand was shifted out. So the total is 1 or 2,
        # unless there was a NaN.
        p.fraction = p.total[:-2].any()
        p.nan = p.nan | (p.special & p.fraction) | (p.both_special & p.total[-2])
        p.special = p.special | (p.total[-1] & ~p.subtract & p.scale[1:].all())
        p.zero = ~p.fraction & ~p.total[-2:].any()
        p.sign = (p.sign ^ p.negative) & ~(p.zero & p.subtract)

        normaliser = Normaliser(p, "total", limit="scale", sign="negative")
        normalise(p, normaliser)
        p.exponent = Mux(p.zero, 0, p.scale - normaliser.distance)[: len(p.scale)]
        # A negative total is exact. Its complement ends in ones, which round up to its size.
        p.total = p.total ^ p.negative.replicate(len(p.total))
