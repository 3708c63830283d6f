"""Logic that follows a setting: bit fields of any width, and a choice by operation."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from amaranth import Const, Mux, Value
from amaranth.hdl import ValueLike

WIDTH_BITS = 6
"""Holds any width, up to 33."""
NARROWEST = 0b11
"""The mask of the narrowest operand. ORed into a mask, it saves the registers of those bits."""


def low_ones(count: Value, bits: int) -> Value:
    """A `bits`-wide mask with its lowest `count` bits set."""
    # A comparison for each bit would be a carry chain for each.
    return ~(Const(-1, bits) << count)[:bits]


def highest_one(mask: Value) -> Value:
    """Only the top set bit of a mask from `low_ones`."""
    return mask & ~(mask >> 1)


def sign_of(code: Value, mask: Value) -> Value:
    """The top bit of the field that `mask` covers."""
    return (code & highest_one(mask | NARROWEST)).any()


def sign_extended(code: Value, mask: Value, sign: Value) -> Value:
    """The field that `mask` covers, with `sign` in place of whatever lies above it."""
    mask |= NARROWEST
    return (code & mask | sign.replicate(len(code)) & ~mask).as_signed()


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
