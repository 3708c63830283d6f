"""Taking a float's bit pattern apart, and rounding a result back into one."""

from amaranth import Cat, Const, Mux, Value

from sspu_golden.formats import Float

from .arithmetic import at_least


class Fields:
    """The parts of a bit pattern. The sign may be left off."""

    def __init__(self, fmt: Float, pattern: Value) -> None:
        self._fmt = fmt
        self.mantissa = pattern[: fmt.mantissa]
        self.exponent = pattern[fmt.mantissa : fmt.bits - 1]
        self.magnitude = pattern[: fmt.bits - 1]

    @property
    def hidden_bit(self) -> Value:
        return self.exponent.any()

    @property
    def is_special(self) -> Value:
        """Infinity or NaN."""
        return self.exponent.all() if self._fmt.has_infinity else self.magnitude.all()

    @property
    def is_nan(self) -> Value:
        return self.is_special & self.mantissa.any()

    def scale(self, hidden_bit: Value) -> Value:
        """The exponent that applies: a subnormal's is 1."""
        return Cat(self.exponent[0] | ~hidden_bit, self.exponent[1:])


def rounded(
    fmt: Float, *, exponent: Value, significand: Value, guard: Value, sticky: Value
) -> Value:
    """The magnitude nearest to a normalised value, ties to even.

    `exponent` counts only if the hidden bit is set. A carry out of the mantissa steps the
    exponent, which also takes a subnormal to the least normal and the largest number to infinity,
    unless `fmt` saturates.
    """
    stored_exponent = Mux(significand[-1], exponent[: fmt.exponent], 0)
    round_up = guard & (sticky | significand[0])
    cut = Cat(significand[:-1], stored_exponent)
    magnitude = (cut + round_up)[:-1]
    if fmt.saturates:
        return Mux(at_least(cut, fmt.last_finite), fmt.last_finite, magnitude)
    return magnitude


def packed(fmt: Float, *, sign: Value, magnitude: Value, special: Value, nan: Value) -> Value:
    """The bit pattern. With `special` it is an overflow, or with `nan` too the canonical NaN."""
    if fmt.saturates:
        overflow_or_nan = Mux(nan, fmt.quiet_nan, fmt.overflow)
    else:
        overflow_or_nan = Cat(Const(0, fmt.mantissa - 1), nan, Const(-1, fmt.exponent))
    return Cat(Mux(special, overflow_or_nan, magnitude), sign & ~nan)
