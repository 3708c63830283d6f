"""The divider of 16-bit floats."""

from amaranth import Cat, Module, Mux, Value, signed

from sspu_golden.formats import Float
from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.cost import table_cost
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.float_stages import (
    Normaliser,
    round_and_pack,
    saturated_distance,
    sticky_shift_right,
)
from sspu_hdl.parts.memory import Rom
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline


class FloatDivider(Datapath):
    """`a / b` on bit patterns of the format `fmt`, rounded to nearest even as IEEE 754 has it.

    For significands of n bits, a table holds 2**(3n + 1) / b, rounded up. Times a, that is less
    than 2**n too large. Its low 2n bits are the fraction of a quotient of n + 2 bits, and one that
    is not zero is more than 2**n from either end. So the quotient and its sticky bit are exact.

    Parameters:
        fmt: The format of the operands and the result. The table has a row for each mantissa.
        target: Gives the sizes of a multiplier block and a block RAM.
    """

    def __init__(self, *, fmt: Float, target: Target) -> None:
        self._fmt, self._target, self._precision = fmt, target, fmt.mantissa + 1
        super().__init__({"a": fmt.bits, "b": fmt.bits}, fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        self._unpack(p)
        self._divide(m, p)
        self._denormalise(p)
        p.stage("round")
        return round_and_pack(p, self._fmt, p.shifted)

    def _unpack(self, p: Pipeline) -> None:
        """Subnormal significands move up until they have a leading one."""
        p.purpose("takes the floats apart")
        p.sign = p.a[-1] ^ p.b[-1]
        for name in "ab":
            fields = Fields(self._fmt, p[name])
            p[f"{name}_significand"] = Cat(fields.mantissa, fields.hidden_bit)
            p[f"{name}_scale"] = fields.scale(fields.hidden_bit)
            p[f"{name}_special"], p[f"{name}_nan"] = fields.is_special, fields.is_nan
        normalisers = {
            name: Normaliser(p, f"{name}_significand", prefix=f"{name}_") for name in "ab"
        }
        for bit in reversed(range(normalisers["a"].steps)):
            if bit % 2 or bit == normalisers["a"].steps - 1:
                p.stage(f"normalise{bit}")
            for normaliser in normalisers.values():
                normaliser.step(bit)
        p.stage("scale")
        p.purpose("corrects the exponents, and finds whether the result is zero, infinite or NaN")
        for name, normaliser in normalisers.items():
            p[f"{name}_scale"] = p[f"{name}_scale"] - normaliser.distance
        a_zero, b_zero = ~p.a_significand[-1], ~p.b_significand[-1]
        p.nan = p.a_nan | p.b_nan | (a_zero & b_zero) | (p.a_special & p.b_special)
        p.special, p.zero = p.a_special | b_zero | p.b_nan, a_zero | p.b_special

    def _divide(self, m: Module, p: Pipeline) -> None:
        fmt, bits = self._fmt, self._precision
        words = [-((-2 << 3 * bits) // b) for b in range(1 << bits - 1, 1 << bits)]
        width = words[0].bit_length()
        block_ram = table_cost(len(words), width, Resources(target=self._target))[1]
        m.submodules.reciprocals = table = Rom(width, words, block_ram=block_ram)
        p.lookup("reciprocal", table, p.b_significand[:-1])
        p.stage("read")
        p.purpose("takes the divisor's exponent from the dividend's")
        p.scale = p.a_scale - p.b_scale
        p.stage("multiply")
        p.purpose("multiplies by the reciprocal, and adds the exponent's bias")
        a, b = p.a_significand, p.reciprocal
        p.start("product", Multiplier(a=a.shape(), b=b.shape(), target=self._target), a=a, b=b)
        # The stored exponent, less one, of a quotient that is below 1.
        p.scale = resized(p.scale + (fmt.bias - 2), signed(fmt.exponent + 2))
        p.wait("product")
        quotient = p.product[2 * bits :][: bits + 2]
        p.purpose("normalises the quotient")
        p.shifted = Mux(quotient[-1], quotient[1:], quotient[:-1])
        p.sticky = p.product[bits : 2 * bits].any() | (quotient[-1] & quotient[0])
        p.scale = resized(p.scale + quotient[-1], signed(fmt.exponent + 2))

    def _denormalise(self, p: Pipeline) -> None:
        """A result that is too small for an exponent moves down."""
        bits, width = self._fmt.exponent, len(p.shifted)
        p.stage("range")
        p.purpose("finds whether the result overflows, or is subnormal")
        is_tiny, steps = p.scale[-1], width.bit_length()
        p.special = p.special | (~p.zero & ~is_tiny & (p.scale[bits] | p.scale[1:bits].all()))
        p.exponent = Mux(is_tiny | p.zero, 0, p.scale[:bits])
        p.distance = Cat(Mux(is_tiny, -p.scale, 0)[: bits + 1], p.zero)
        p.stage("distance")
        p.purpose("begins to shift a subnormal result into place")
        p.distance = saturated_distance(p.distance, steps)
        sticky_shift_right(p, range(2, steps), width)
        p.stage("denormalise")
        p.purpose("finishes the shift, and keeps a sticky bit")
        sticky_shift_right(p, range(2), width)
