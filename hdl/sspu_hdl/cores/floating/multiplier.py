"""The floating-point multiplier."""

from amaranth import Cat, Const, Module, Mux, Shape, Value, unsigned

from sspu_golden.formats import FP32, Float
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.float_stages import Normaliser, normalise, round_and_pack
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline


class FloatMultiplier(Datapath):
    """`a * b` on bit patterns of the format `fmt`, rounded to nearest even.

    The significands are multiplied as they are. The product starts so far to the right that it
    would round to zero, and moves left as far as its exponent allows. That one shift both makes
    up for a subnormal operand and leaves a tiny result subnormal.
    Every NaN result is the canonical one. Latency 8, one product a cycle.

    Parameters:
        fmt: The format of the operands and the result.
        target: Gives the size of a multiplier block.
        spread: As for `Multiplier`, which may then add two cycles.
    """

    def __init__(self, *, fmt: Float = FP32, target: Target = ECP5, spread: bool = False) -> None:
        self._fmt, self._target, self._spread = fmt, target, spread
        self._precision = fmt.mantissa + 1
        self._longest_shift = (1 << (2 * self._precision).bit_length()) - 1
        super().__init__({"a": fmt.bits, "b": fmt.bits}, fmt.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        self._unpack(p)
        self._multiply(p)
        self._normalise(p)

        p.stage("round")
        bits = self._fmt.exponent
        overflow = p.exponent[bits:].any() | p.exponent[1:bits].all()
        p.special = p.special | overflow
        return round_and_pack(p, self._fmt, p.window)

    def _unpack(self, p: Pipeline) -> None:
        p.purpose("takes the floats apart")
        p.sign = p.a[-1] ^ p.b[-1]
        for name in "ab":
            fields = Fields(self._fmt, p[name])
            p[f"{name}_significand"] = Cat(fields.mantissa, fields.hidden_bit)
            p[f"{name}_scale"] = fields.scale(p[f"{name}_significand"][-1])
            p[f"{name}_special"] = fields.is_special
            p[f"{name}_fraction"] = fields.mantissa.any()

    def _multiply(self, p: Pipeline) -> None:
        """The exponents and the special cases fill the three stages that four tiles take."""
        fmt, shape = self._fmt, unsigned(self._precision)

        p.stage("multiply")
        p.purpose("adds the exponents, and finds whether the result is zero, infinite or NaN")
        a, b = p.a_significand, p.b_significand
        multiplier = Multiplier(a=shape, b=shape, target=self._target, spread=self._spread)
        p.start("product", multiplier, a=a, b=b)
        a_zero, b_zero = ~(a[-1] | p.a_fraction), ~(b[-1] | p.b_fraction)
        p.zero, p.special = a_zero | b_zero, p.a_special | p.b_special
        p.nan = (p.a_special & (p.a_fraction | b_zero)) | (p.b_special & (p.b_fraction | a_zero))
        p.scales = p.a_scale + p.b_scale

        p.stage("unbias")
        p.purpose("takes the bias from the exponents' sum")
        # How far the product may move left before its exponent falls below the least.
        offset = fmt.bias + self._precision - self._longest_shift
        rooms = range(-abs(offset), 4 * fmt.bias - offset + 1)
        p.room = resized(p.scales - offset, Shape.cast(rooms))

        p.stage("clamp")
        p.purpose("limits how far the product may be normalised")
        p.limit = Mux(p.zero | p.room[-1], 0, p.room[:-1])

    def _normalise(self, p: Pipeline) -> None:
        p.stage("normalise_coarse")
        p.wait("product")
        # The longest shift brings up the least product: a significand times the least subnormal.
        keep = self._precision + 1
        zeros = Const(0, self._longest_shift - self._precision)
        p.window, p.sticky = Cat(Const(0), p.product, zeros), Const(0)
        normaliser = Normaliser(p, "window", limit="limit", keep=keep)
        normalise(p, normaliser)
        p.exponent = (p.limit - normaliser.distance)[:-1]
