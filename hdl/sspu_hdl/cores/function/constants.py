"""Comparing, adding and clamping beside constants, in as little logic as each constant allows."""

from amaranth import Cat, Const, Mux, Value

from sspu_golden.cores.function.plan import LinearMap
from sspu_golden.formats import Fixed
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.polynomial import shape_of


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


def less(x: Value, constant: int) -> Value:
    """x - constant, with no adder under the constant's low zeros."""
    if not constant:
        return x
    zeros = min((constant & -constant).bit_length(), len(x)) - 1
    return Cat(x[:zeros], x.shift_right(zeros) - (constant >> zeros)).as_signed()


def along(line: LinearMap, x: Value, first: int, last: int) -> Value:
    """The line at x, in just the bits that it needs between these inputs."""
    shape = shape_of((min(line.at(first), line.at(last)), max(line.at(first), line.at(last))))
    if not line.gain:
        return Const(line.at(0), shape)
    scaled = x.shift_left(line.gain.bit_length() - 1)
    total = less(scaled, -line.offset) if line.gain > 0 else line.offset - scaled
    return resized(total.shift_right(line.shift), shape)


def clamped(y: Value, fmt: Fixed, *, low: bool, high: bool) -> Value:
    """Each side's logic is there only if asked for."""
    excess, has_sign = y.shift_right(fmt.max.bit_length()), y.shape().signed
    held = y
    if high and len(excess) > has_sign:
        held = Mux(excess[:-1].any() & ~excess[-1] if has_sign else excess.any(), fmt.max, held)
    if low and has_sign:
        held = Mux(excess[-1] & ~excess.all() if fmt.signed else excess[-1], fmt.min, held)
    return held
