"""Logic that follows a setting: bit fields of any width, and a choice by operation."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from amaranth import Cat, Const, Mux, Value
from amaranth.hdl import ValueLike
from amaranth.lib import data

from sspu_hdl.parts.records import RecordLayout

WIDTH_BITS = 6
"""Holds any width, up to 33."""


def low_ones(count: Value, bits: int) -> Value:
    """A `bits`-wide mask with its lowest `count` bits set."""
    # A comparison for each bit would be a carry chain for each.
    return ~(Const(-1, bits) << count)[:bits]


def highest_one(mask: Value) -> Value:
    """Only the top set bit of a mask from `low_ones`."""
    return mask & ~(mask >> 1)


class WidthMask(data.View):
    """The mask of a signed code's bits. The lowest two are always set, so they are not stored."""

    upper: Value

    @property
    def ones(self) -> Value:
        return Cat(Const(0b11, 2), self.upper)

    def sign_of(self, code: Value) -> Value:
        return (code & highest_one(self.ones)).any()

    def sign_extended(self, code: Value, sign: Value) -> Value:
        """The code, with `sign` in place of whatever lies above it."""
        return (code & self.ones | sign.replicate(len(code)) & ~self.ones).as_signed()


def width_mask(width: Value, bits: int) -> WidthMask:
    """The mask of a code that has `width` bits, from 2 to `bits`."""
    return RecordLayout(WidthMask, upper=bits - 2)(low_ones(width, bits)[2:])


def choose(
    code: Value, offered: Sequence[str], built: Collection[str], choices: Mapping[str, ValueLike]
) -> Value:
    """The choice for `offered[code]`. An operation that is not built costs no logic."""
    first, *others = (name for name in choices if name in built)

    def prefer(rest: Value, name: str) -> Value:
        if choices[name] is choices[first]:
            return rest
        return Mux(code == offered.index(name), choices[name], rest)

    return reduce(prefer, others, Value.cast(choices[first]))
