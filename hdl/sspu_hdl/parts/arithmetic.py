"""Fixed-point helpers: shapes, saturation and shifts."""

from collections.abc import Sequence

from amaranth import Cat, Const, Mux, Shape, Value
from amaranth.hdl import ValueLike

from sspu_golden.formats import Fixed

from .pipeline import Pipeline

SHIFT_BITS_A_STAGE = 2  # Synthesis packs a larger multiplexer badly.


def code_shape(fmt: Fixed) -> Shape:
    return Shape(fmt.bits, fmt.signed)


def resized(value: Value, shape: Shape) -> Value:
    """`value`, which is known to fit `shape`, without its spare bits."""
    if len(value) <= shape.width:
        return value
    return value[: shape.width].as_signed() if shape.signed else value[: shape.width]


def at_least(x: Value, threshold: int) -> Value:
    """x >= threshold, in gates: beside a round constant, that is far less than an adder."""
    if x.shape().signed:
        x, threshold = Cat(x[:-1], ~x[-1]), threshold + (1 << (len(x) - 1))
    if not 0 < threshold < 1 << len(x):
        return Const(threshold <= 0, 1)
    lowest = (threshold & -threshold).bit_length() - 1
    holds = x[lowest]
    for place in range(lowest + 1, len(x)):
        holds = x[place] & holds if threshold >> place & 1 else x[place] | holds
    return holds


def overflows(value: Value, bits: int) -> Value:
    """Whether a signed value needs more than `bits` bits."""
    top = value[bits - 1 :]
    return top.any() & ~top.all()


def saturated(value: Value, bits: int, overflow: Value) -> Value:
    """A signed value in `bits` bits: with `overflow`, the limit on its side of zero."""
    limit = Cat((~value[-1]).replicate(bits - 1), value[-1])
    return Mux(overflow, limit, value[:bits]).as_signed()


def clamped(value: Value, shape: Shape) -> Value:
    """The number of `shape` that is nearest to `value`. Either may be signed."""
    has_sign, size_bits = value.shape().signed, shape.width - shape.signed
    negative = value[-1] if has_sign else Const(0)
    excess = value[: len(value) - has_sign][size_bits:]
    limit = (~negative).replicate(size_bits)
    if shape.signed:
        outside = Mux(negative, ~excess.all(), excess.any())
        return resized(Mux(outside, Cat(limit, negative).as_signed(), value), shape)
    return resized(Mux(negative | excess.any(), limit, value), shape)


def below_one(value: Value, fraction: int, *, force: ValueLike = 0) -> Value:
    """The fraction bits of a positive value; all ones if it reaches 1, or with `force`."""
    return value[:fraction] | (value[fraction:].any() | force).replicate(fraction)


def shift_right(
    p: Pipeline, names: Sequence[str], amount: str | Value, *, coarse_first: bool = False
) -> None:
    """Shift these values of the pipeline, ending in a register.

    `amount` is another of its values, by name, or a steady setting. If only the low bits will be
    kept, `coarse_first` narrows the later stages.
    """

    def places() -> Value:
        return p[amount] if isinstance(amount, str) else amount

    lows = range(0, len(places()), SHIFT_BITS_A_STAGE)
    for low in reversed(lows) if coarse_first else lows:
        step = places()[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
        for name in names:
            p[name] = p[name] >> step
        p.purpose("shifts right, by some bits of the distance")
        p.stage(f"shifted{p.depth}")
