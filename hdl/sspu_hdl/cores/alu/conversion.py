"""Between a float type and a fixed format whose step is a power of two."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.cores.alu.ideal import magnitude, span_about_zero
from sspu_golden.formats import Fixed, Float
from sspu_hdl.parts.arithmetic import clamped, code_shape
from sspu_hdl.parts.float_fields import Fields, packed, rounded
from sspu_hdl.parts.float_stages import Normaliser, saturated_distance, sticky_shift_right
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from .rescaling import about_zero

_FINE_STEPS = 3


def _step_exponent(fmt: Fixed) -> int:
    return fmt.step.numerator.bit_length() - fmt.step.denominator.bit_length()


def _size_bits(fmt: Fixed) -> int:
    """Enough for any code's distance from the zero point."""
    return magnitude(span_about_zero(fmt)).bit_length()


class FloatToFixed(Datapath):
    """The code nearest to the bit pattern `x`, ties to even, saturated. Latency 6.

    NaN gives the code of zero.
    """

    def __init__(self, *, operand: Float, result: Fixed) -> None:
        self._operand, self._fixed, self._bits = operand, result, _size_bits(result)
        # The significand, as an integer, moves left by its exponent plus this.
        self._offset = -_step_exponent(result) - operand.bias - operand.mantissa
        super().__init__({"x": operand.bits}, code_shape(result))

    @property
    def _leftmost(self) -> int:
        """The longest move to the left that is needed: after a longer one, only zero fits."""
        subnormal, longest = self._offset + 1, self._offset + 2 * self._operand.bias
        normal = min(self._bits, max(longest + self._operand.mantissa + 1, 0))
        normal -= self._operand.mantissa + 1
        return max(normal, subnormal) if subnormal < self._bits else normal

    def build(self, m: Module, p: Pipeline) -> Value:
        fields, leftmost = Fields(self._operand, p.x), self._leftmost
        p.negative = p.x[-1]
        p.significand = Cat(fields.mantissa, fields.hidden_bit)
        p.scale = fields.scale(p.significand[-1])
        p.special, p.fraction = fields.is_special, fields.mantissa.any()

        p.stage("distance")
        p.right = leftmost - self._offset - p.scale
        p.nan, p.nonzero = p.special & p.fraction, p.significand[-1] | p.fraction

        p.stage("shift_coarse")
        p.huge = p.special | (p.right[-1] & p.nonzero)
        # One bit below the point stays, as the guard.
        p.shifted = p.significand.shift_left(leftmost + 1)
        p.sticky = p.significand[: max(-leftmost - 1, 0)].any()
        width = len(p.shifted)
        steps = width.bit_length()
        p.distance = saturated_distance(Cat(p.right[:-1], Const(0, steps)), steps)
        sticky_shift_right(p, range(_FINE_STEPS, steps), width)

        p.stage("shift_fine")
        sticky_shift_right(p, range(min(_FINE_STEPS, steps)), width)

        p.stage("sign")
        floor = Cat(p.shifted[1:], Const(0, max(self._bits + 1 - width, 0)), p.huge)
        up = p.shifted[0] & (p.sticky | floor[0])
        # A negative number is the complement, and a carry unless its size rounds up.
        p.steps = Cat(floor ^ p.negative.replicate(len(floor)), p.negative).as_signed()
        p.carry = up ^ p.negative

        p.stage("round")
        p.code = p.steps + p.carry + self._fixed.zero if self._fixed.zero else p.steps + p.carry

        p.stage("clamp")
        shape = code_shape(self._fixed)
        p.y = Mux(p.nan, Const(self._fixed.zero, shape), clamped(p.code, shape))
        p.stage("output")
        return p.y


class FixedToFloat(Datapath):
    """The bit pattern nearest to the code `x`, ties to even. Too large a value gives infinity.

    The latency grows with the logarithm of the code's width.
    """

    def __init__(self, *, operand: Fixed, result: Float) -> None:
        self._fixed, self._float = operand, result
        super().__init__({"x": code_shape(operand)}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        fmt, bits = self._float, _size_bits(self._fixed)
        p.steps = about_zero(p.x, self._fixed)
        if self._fixed.zero:
            p.stage("magnitude")
        p.negative = p.steps[-1] if p.steps.shape().signed else Const(0)
        # The exponent of the top bit. Zeros above it bring that up to the least normal one.
        top = bits - 1 + _step_exponent(self._fixed) + fmt.bias
        p.size = Cat(abs(p.steps)[:bits], Const(0, min(max(1 - top, 0), fmt.mantissa + 2)))
        top = max(top, 1)

        p.stage("normalise")
        steps = (len(p.size) - 1).bit_length()
        p.limit = Const(min(top - 1, 1 << steps), steps + 1)
        normaliser = Normaliser(p, "size", "limit")
        for bit in reversed(range(steps)):
            normaliser.step(bit)
            if bit % 2 == 0 or bit > 2:
                p.stage(f"left{bit}_done")

        p.exponent = Cat((top - normaliser.distance)[: top.bit_length()], Const(0, fmt.exponent))
        padded = Cat(Const(0, fmt.mantissa + 2), p.size)
        guard = len(padded) - fmt.mantissa - 2
        p.significand, p.guard, p.sticky = padded[guard + 1 :], padded[guard], padded[:guard].any()

        p.stage("round")
        overflow = p.significand[-1] & (p.exponent > 2 * fmt.bias) if top > 2 * fmt.bias else 0
        p.magnitude = rounded(
            fmt, exponent=p.exponent, significand=p.significand, guard=p.guard, sticky=p.sticky
        )
        p.pattern = packed(
            fmt, sign=p.negative, magnitude=p.magnitude, special=Value.cast(overflow), nan=Const(0)
        )
        p.stage("output")
        return p.pattern
