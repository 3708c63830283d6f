"""Conversion with a float at one end or both."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.cores.alu.gain import Gain
from sspu_golden.cores.alu.ideal import magnitude, span_about_zero
from sspu_golden.formats import Fixed, Float
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import at_least, clamped, code_shape
from sspu_hdl.parts.float_fields import Fields, packed, rounded
from sspu_hdl.parts.float_stages import (
    Normaliser,
    leading_zeros,
    saturated_distance,
    sticky_shift_right,
)
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from .rescaling import about_zero

_FINE_STEPS = 3


def _multiply(p: Pipeline, name: str, gain: Gain, target: Target) -> None:
    """Multiply an unsigned value, which is in a register, by the gain's factor."""
    factor = Const(gain.factor)
    unit = Multiplier(a=p[name].shape(), b=factor.shape(), target=target)
    p.start("product", unit, a=p[name], b=factor)
    p.wait("product")
    p[name] = p.product


def _size_bits(fmt: Fixed) -> int:
    """Enough for any code's distance from the zero point."""
    return magnitude(span_about_zero(fmt)).bit_length()


class FloatToFixed(Datapath):
    """The code nearest to the bit pattern `x`, ties to even, saturated. Latency 6.

    NaN gives the code of zero.

    Parameters:
        gain: Stands for 1 / step, where that is no power of two. Its multiplier adds latency.
        target: Gives the size of a multiplier block.
    """

    def __init__(
        self, *, operand: Float, result: Fixed, gain: Gain | None = None, target: Target = ECP5
    ) -> None:
        self._gain, self._target = gain or Gain.near(1 / result.step), target
        self._operand, self._fixed, self._bits = operand, result, _size_bits(result)
        # The significand, as an integer, moves left by its exponent plus this.
        self._offset = self._gain.exponent - operand.bias - operand.mantissa
        super().__init__({"x": operand.bits}, code_shape(result))

    @property
    def _leftmost(self) -> int:
        """The longest move to the left that is needed: after a longer one, only zero fits."""
        subnormal, longest = self._offset + 1, self._offset + self._operand.top_exponent
        # The least bits that a subnormal's significand has after the gain, and a normal number's.
        fewest = self._gain.factor.bit_length()
        usual = fewest + self._operand.mantissa
        normal = min(self._bits - usual, max(longest, -usual))
        return max(normal, subnormal) if subnormal + fewest <= self._bits else normal

    def build(self, m: Module, p: Pipeline) -> Value:
        fields, leftmost = Fields(self._operand, p.x), self._leftmost
        p.negative = p.x[-1]
        p.significand = Cat(fields.mantissa, fields.hidden_bit)
        p.scale = fields.scale(p.significand[-1])
        p.special, p.fraction = fields.is_special, fields.mantissa.any()

        p.stage("distance")
        p.right = leftmost - self._offset - p.scale
        p.nan, p.nonzero = p.special & p.fraction, p.significand[-1] | p.fraction
        if self._gain.factor > 1:
            _multiply(p, "significand", self._gain, self._target)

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
    """The bit pattern nearest to the code `x`, ties to even. Too large a value overflows.

    The latency grows with the logarithm of the code's width.

    Parameters:
        gain: Stands for the step, where that is no power of two.
        target: Gives the size of a multiplier block.
    """

    def __init__(
        self, *, operand: Fixed, result: Float, gain: Gain | None = None, target: Target = ECP5
    ) -> None:
        self._gain, self._target = gain or Gain.near(operand.step), target
        self._fixed, self._float = operand, result
        super().__init__({"x": code_shape(operand)}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        fmt, bits = self._float, _size_bits(self._fixed)
        p.steps = about_zero(p.x, self._fixed)
        if self._fixed.zero:
            p.stage("magnitude")
        p.negative = p.steps[-1] if p.steps.shape().signed else Const(0)
        p.size = abs(p.steps)[:bits]
        if self._gain.factor > 1:
            p.stage("gain")
            _multiply(p, "size", self._gain, self._target)
            bits = (magnitude(span_about_zero(self._fixed)) * self._gain.factor).bit_length()
        # The exponent of the top bit. Zeros above it bring that up to the least normal one.
        top = bits - 1 + self._gain.exponent + fmt.bias
        p.size = Cat(p.size[:bits], Const(0, min(max(1 - top, 0), fmt.mantissa + 2)))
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
        highest = fmt.top_exponent
        overflow = p.significand[-1] & (p.exponent > highest) if top > highest else 0
        p.magnitude = rounded(
            fmt, exponent=p.exponent, significand=p.significand, guard=p.guard, sticky=p.sticky
        )
        p.pattern = packed(
            fmt, sign=p.negative, magnitude=p.magnitude, special=Value.cast(overflow), nan=Const(0)
        )
        p.stage("output")
        return p.pattern


class FloatToFloat(Datapath):
    """The pattern of `result` nearest to the pattern `x`, ties to even. Latency 1 to 3.

    Every NaN gives the canonical one.
    """

    def __init__(self, *, operand: Float, result: Float) -> None:
        self._operand, self._result = operand, result
        self._rebias = result.bias - operand.bias
        super().__init__({"x": operand.bits}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        fields = Fields(self._operand, p.x)
        p.negative, p.nan = p.x[-1], fields.is_nan
        if self._rebias > 0:
            self._normalise(p, fields)
        elif self._rebias < 0:
            self._denormalise(p, fields)
        else:
            self._keep_range(p, fields)
        self._round(p)
        p.pattern = packed(
            self._result, sign=p.negative, magnitude=p.magnitude, special=p.special, nan=p.nan
        )
        p.stage("output")
        return p.pattern

    def _keep_range(self, p: Pipeline, fields: Fields) -> None:
        """Subnormals stay subnormal, and an infinity stays one, so no field needs to move."""
        p.unrounded, p.sticky, p.special = fields.magnitude, Const(0), p.nan
        if not self._result.saturates:
            # A NaN's exponent is right already, so mending its mantissa is enough.
            below_guard = max(self._operand.mantissa - self._result.mantissa - 1, 0)
            lowest, kept = fields.mantissa[:below_guard], fields.mantissa[below_guard:]
            p.unrounded = Cat(lowest, Mux(p.nan, 1 << (len(kept) - 1), kept), fields.exponent)
            p.negative, p.special, p.nan = p.negative & ~p.nan, Const(0), Const(0)

    def _normalise(self, p: Pipeline, fields: Fields) -> None:
        """Into a wider range, where every subnormal is normal."""
        p.significand = Cat(fields.mantissa, fields.hidden_bit)
        p.zeros, p.scale = leading_zeros(p.significand), fields.scale(p.significand[-1])
        p.special, p.nonzero, p.sticky = fields.is_special, fields.magnitude.any(), Const(0)

        p.stage("normalise")
        exponent = Mux(p.nonzero, p.scale - p.zeros + self._rebias, 0)[: self._result.exponent]
        p.unrounded = Cat((p.significand << p.zeros)[: self._operand.mantissa], exponent)

    def _denormalise(self, p: Pipeline, fields: Fields) -> None:
        """Into a narrower range, where small numbers move right and large ones overflow."""
        fmt, least_normal = self._result, 1 - self._rebias
        p.special = fields.is_special | at_least(fields.exponent, fmt.top_exponent + least_normal)
        normal = at_least(fields.exponent, least_normal)
        p.exponent = Mux(normal, (fields.exponent + self._rebias)[: fmt.exponent], 0)
        # The hidden bit, the result's mantissa and a guard bit.
        width = fmt.mantissa + 2
        significand = Cat(Const(0, width), fields.mantissa, fields.hidden_bit)
        p.shifted, p.sticky = significand[-width:], significand[:-width].any()
        steps = width.bit_length()
        p.near = ~normal & at_least(fields.exponent, least_normal - (1 << steps) + 1)
        distance = (least_normal - fields.scale(significand[-1]))[:steps]
        p.distance = Mux(p.near, distance, (~normal).replicate(steps))

        p.stage("denormalise")
        sticky_shift_right(p, range(steps), width)
        p.unrounded = Cat(p.shifted[:-1], p.exponent)

    def _round(self, p: Pipeline) -> None:
        """From `unrounded`, which is the result's exponent above a mantissa of any length."""
        fmt = self._result
        spare = len(p.unrounded) - (fmt.bits - 1)
        p.magnitude = p.unrounded.shift_right(spare)
        if spare > 0:
            sticky = p.sticky | p.unrounded[: spare - 1].any()
            p.up = p.unrounded[spare - 1] & (sticky | p.magnitude[0])
        if fmt.saturates:
            p.special = p.special | at_least(p.magnitude, fmt.last_finite)
        if spare > 0:
            p.stage("round")
            # A carry steps the exponent: to the least normal number, or as far as infinity.
            p.magnitude = (p.magnitude + p.up)[:-1]
