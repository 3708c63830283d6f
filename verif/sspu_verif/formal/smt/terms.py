"""Small helpers for Z3's terms."""

from collections.abc import Callable, Iterator

import z3

Bits = list[z3.BoolRef]
"""A word's bits, the lowest first."""


def bits_of(word: z3.BitVecRef) -> Bits:
    return [z3.Extract(index, index, word) == 1 for index in range(word.size())]


def joined(bits: Bits) -> z3.BitVecRef:
    one, zero = (z3.BitVecVal(value, 1, bits[0].ctx) for value in (1, 0))
    digits = [z3.If(bit, one, zero) for bit in reversed(bits)]
    return z3.Concat(digits) if len(digits) > 1 else digits[0]


def resized(word: z3.BitVecRef, width: int) -> z3.BitVecRef:
    """The low bits of an unsigned word, which may be shorter."""
    return z3.Extract(width - 1, 0, z3.ZeroExt(max(width - word.size(), 0), word))


def choice(selector: z3.BoolRef, high: z3.BoolRef, low: z3.BoolRef) -> z3.BoolRef:
    """`z3.If`, less what constants and equal arms make needless."""
    if z3.is_true(selector) or high.eq(low):
        return high
    if z3.is_false(selector):
        return low
    return selector if z3.is_true(high) and z3.is_false(low) else z3.If(selector, high, low)


def outermost(term: z3.ExprRef, is_wanted: Callable[[z3.ExprRef], bool]) -> Iterator[z3.ExprRef]:
    """Each wanted part of `term`, once. What lies only inside one of them is not looked at."""
    waiting, seen = [term], set()
    while waiting:
        part = waiting.pop()
        if part.get_id() not in seen:
            seen.add(part.get_id())
            if is_wanted(part):
                yield part
            else:
                waiting += part.children()
