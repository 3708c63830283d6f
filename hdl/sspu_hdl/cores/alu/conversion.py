"""Conversion with a float at one end or both."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.cores.alu.gain import Gain
from sspu_golden.cores.alu.ideal import magnitude
from sspu_golden.formats import Fixed, Float
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import at_least, clamped
from sspu_hdl.parts.codes import Codes
from sspu_hdl.parts.float_fields import Fields, packed, rounded
from sspu_hdl.parts.float_stages import (
    Normaliser,
    leading_zeros,
    saturated_distance,
    sticky_shift_right,
)
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table

_FINE_STEPS = 3


def _settings(gain: Gain | Table) -> Table:
    if isinstance(gain, Table):
        return gain
    return Table.of("settings", {"factor": [gain.factor], "exponent": [gain.exponent]})


def _multiply(p: Pipeline, name: str, target: Target) -> None:
    """Multiply an unsigned value, which is in a register, by the gain's factor."""
    unit = Multiplier(a=p[name].shape(), b=p.factor.shape(), target=target)
    p.start("product", unit, a=p[name], b=p.factor)
    p.wait("product")
    p[name] = p.product


class FloatToFixed(Datapath):
    """The code nearest to the bit pattern `x`, ties to even, saturated. Latency 6.

    NaN gives the code of zero.

    Parameters:
        gain: Stands for 1 / step, where that is no power of two. Its multiplier adds latency.
            A shared core gives the table of each context's gain and format.
        target: Gives the size of a multiplier block.
    """

    def __init__(
        self,
        *,
        operand: Float,
        result: Fixed,
        gain: Gain | Table | None = None,
        target: Target = ECP5,
    ) -> None:
        self._settings, self._target = _settings(gain or Gain.near(1 / result.step)), target
        self._operand, self._codes = operand, Codes(result, self._settings, "result")
        self._bits = magnitude(self._codes.span).bit_length()
        # The significand, as an integer, moves left by its exponent and the gain's, less this.
        self._point = operand.bias + operand.mantissa
        super().__init__({"x": operand.bits, **self._settings.operands}, self._codes.shape)

    @property
    def _leftmost(self) -> int:
        """The longest move to the left that is needed: after a longer one, only zero fits."""
        least, most = (exponent - self._point for exponent in self._settings.span("exponent"))
        # The least bits that a subnormal's significand has after the gain, and a normal number's.
        fewest = self._settings.span("factor")[0].bit_length()
        usual = fewest + self._operand.mantissa
        normal = min(self._bits - usual, max(most + self._operand.top_exponent, -usual))
        if least + 1 + fewest > self._bits:
            return normal
        return max(normal, min(most + 1, self._bits - fewest))

    @property
    def _subnormals_vanish(self) -> bool:
        """Whether they round to zero even with a hidden bit, and so need no logic of their own."""
        bits = self._operand.mantissa + 1 + self._settings.span("factor")[1].bit_length()
        return bits + self._settings.span("exponent")[1] - self._point < 0

    def build(self, m: Module, p: Pipeline) -> Value:
        self._settings.read(m, p)
        fields, leftmost = Fields(self._operand, p.x), self._leftmost
        if (exponent := self._settings.constant("exponent")) is None:
            p.furthest = leftmost + self._point - p.exponent
        else:
            p.steady("furthest", Const(leftmost + self._point - exponent))
        p.purpose("takes the float apart")
        p.negative = p.x[-1]
        hidden_bit = Const(1) if self._subnormals_vanish else fields.hidden_bit
        p.significand = Cat(fields.mantissa, hidden_bit)
        p.scale = fields.scale(p.significand[-1])
        p.special, p.fraction = fields.is_special, fields.mantissa.any()

        p.stage("distance")
        p.purpose("finds how far the significand must shift")
        p.right = p.furthest - p.scale
        p.nan, p.nonzero = p.special & p.fraction, p.significand[-1] | p.fraction
        if self._settings.constant("factor") != 1:
            _multiply(p, "significand", self._target)

        p.stage("shift_coarse")
        p.purpose("finds whether the value is too large for any code")
        p.huge = ~p.nan & (p.special | (p.right[-1] & p.nonzero))
        # One bit below the point stays, as the guard.
        p.shifted = p.significand.shift_left(leftmost + 1)
        p.sticky = p.significand[: max(-leftmost - 1, 0)].any()
        width = len(p.shifted)
        steps = width.bit_length()
        # A NaN is shifted out altogether, which leaves zero.
        p.distance = saturated_distance(Cat(p.right[:-1], Const(0, steps), p.nan), steps)
        sticky_shift_right(p, range(_FINE_STEPS, steps), width)

        p.stage("shift_fine")
        p.purpose("finishes the shift, and keeps a sticky bit")
        sticky_shift_right(p, range(min(_FINE_STEPS, steps)), width)

        p.stage("sign")
        floor = Cat(p.shifted[1:], Const(0, max(self._bits + 1 - width, 0)), p.huge)
        up = p.shifted[0] & (p.sticky | floor[0])
        p.purpose("applies the sign, and decides whether to round up")
        # A negative number is the complement, and a carry unless its size rounds up.
        p.steps = Cat(floor ^ p.negative.replicate(len(floor)), p.negative).as_signed()
        p.carry = up ^ p.negative

        p.stage("round")
        p.purpose("rounds, and adds the zero point")
        p.code = self._codes.plus_zero(p, p.steps + p.carry)

        p.stage("clamp")
        p.purpose("holds the code within its range")
        p.y = self._codes.flipped(p, clamped(p.code, self._codes.shape))
        p.stage("output")
        return p.y


class FixedToFloat(Datapath):
    """The bit pattern nearest to the code `x`, ties to even. Too large a value overflows.

    The latency grows with the logarithm of the code's width.

    Parameters:
        gain: Stands for the step, where that is no power of two. A shared core gives the table of
            each context's gain and format.
        target: Gives the size of a multiplier block.
    """

    def __init__(
        self,
        *,
        operand: Fixed,
        result: Float,
        gain: Gain | Table | None = None,
        target: Target = ECP5,
    ) -> None:
        self._settings, self._target = _settings(gain or Gain.near(operand.step)), target
        self._codes, self._float = Codes(operand, self._settings, "x"), result
        super().__init__({"x": self._codes.shape, **self._settings.operands}, result.bits)

    def _place_top_bit(self, p: Pipeline, bits: int) -> int:
        """Name `top`, the exponent of the top bit of `size`. Gives the most that it can be."""
        fmt, bias = self._float, bits - 1 + self._float.bias
        least, most = (bias + exponent for exponent in self._settings.span("exponent"))
        # Zeros above the top bit bring it up to the least normal exponent, or it rounds to zero.
        zeros = min(max(1 - least, 0), fmt.mantissa + 2)
        p.purpose("finds the exponent of the size's top bit")
        p.size = Cat(p.size[:bits], Const(0, zeros))
        highest, steps = max(most + zeros, 1), (len(p.size) - 1).bit_length()
        if least == most:
            p.steady("top", Const(highest))
            p.stage("normalise")
            p.limit = Const(min(highest - 1, 1 << steps), steps + 1)
            return highest
        p.below_top = p.exponent + (bias + zeros - 1)
        p.stage("top")
        p.below_top = Mux(at_least(p.below_top, 0), p.below_top, 0).as_unsigned()
        p.top = (p.below_top + 1)[: highest.bit_length()]
        low = Cat(p.below_top, Const(0, steps))[:steps]
        p.limit = Mux(p.below_top[steps:].any(), 1 << steps, low)
        p.stage("normalise")
        return highest

    def build(self, m: Module, p: Pipeline) -> Value:
        self._settings.read(m, p)
        fmt, largest = self._float, magnitude(self._codes.span)
        p.steps = self._codes.steps(p, p.x)
        if self._codes.has_zero:
            p.purpose("takes the zero point from the code")
            p.stage("magnitude")
        p.purpose("splits the value into its sign and its size")
        p.negative = p.steps[-1] if p.steps.shape().signed else Const(0)
        p.size = abs(p.steps)[: largest.bit_length()]
        if self._settings.constant("factor") != 1:
            p.stage("gain")
            _multiply(p, "size", self._target)
            largest *= self._settings.span("factor")[1]
        top = self._place_top_bit(p, largest.bit_length())

        steps = (len(p.size) - 1).bit_length()
        normaliser = Normaliser(p, "size", "limit")
        for bit in reversed(range(steps)):
            normaliser.step(bit)
            if bit % 2 == 0 or bit > 2:
                p.stage(f"left{bit}_done")

        p.purpose("finds the exponent, and the bits that decide the rounding")
        p.exponent = Cat((p.top - normaliser.distance)[: top.bit_length()], Const(0, fmt.exponent))
        padded = Cat(Const(0, fmt.mantissa + 2), p.size)
        guard = len(padded) - fmt.mantissa - 2
        p.significand, p.guard, p.sticky = padded[guard + 1 :], padded[guard], padded[:guard].any()

        p.stage("round")
        highest = fmt.top_exponent
        overflow = p.significand[-1] & (p.exponent > highest) if top > highest else 0
        p.purpose("rounds to the nearest, and packs the float")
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
        p.purpose("takes the float apart")
        p.negative, fmt = p.x[-1], self._result
        if not (self._rebias or fmt.saturates) and fmt.mantissa < self._operand.mantissa:
            self._shorten(p, fields)
        else:
            self._repack(p, fields)
        p.stage("output")
        return p.pattern

    def _repack(self, p: Pipeline, fields: Fields) -> None:
        p.nan = fields.is_nan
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

    def _keep_range(self, p: Pipeline, fields: Fields) -> None:
        """Subnormals stay subnormal, and an infinity stays one, so no field needs to move."""
        p.unrounded, p.sticky, p.special = fields.magnitude, Const(0), p.nan

    def _shorten(self, p: Pipeline, fields: Fields) -> None:
        """To a shorter mantissa in the same range. The sticky bit also helps to find a NaN."""
        fmt = self._result
        guard = self._operand.mantissa - fmt.mantissa - 1
        p.guarded, mantissa = fields.magnitude[guard:], fields.mantissa
        # Added to the guard bit, this carries unless the number is a tie that rounds down.
        p.sticky_or_odd = Cat(mantissa[:guard], mantissa[guard + 1]).any()
        p.special, p.others = fields.is_special, Cat(mantissa[guard], mantissa[guard + 2 :]).any()

        p.stage("round")
        p.purpose("rounds the mantissa, or gives the quiet NaN")
        p.nan = p.special & (p.others | p.sticky_or_odd)
        number = Cat((p.guarded + p.sticky_or_odd)[1:-1], p.negative)
        p.override("pattern", number, when=p.nan, by=fmt.quiet_nan)

    def _normalise(self, p: Pipeline, fields: Fields) -> None:
        """Into a wider range, where every subnormal is normal."""
        p.significand = Cat(fields.mantissa, fields.hidden_bit)
        p.zeros, p.scale = leading_zeros(p.significand), fields.scale(p.significand[-1])
        p.special, p.nonzero, p.sticky = fields.is_special, fields.magnitude.any(), Const(0)

        p.stage("normalise")
        exponent = Mux(p.nonzero, p.scale - p.zeros + self._rebias, 0)[: self._result.exponent]
        p.purpose("normalises the significand")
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
        p.purpose("shifts a subnormal result into place")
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
            p.purpose("rounds the mantissa")
            # A carry steps the exponent: to the least normal number, or as far as infinity.
            p.magnitude = (p.magnitude + p.up)[:-1]
