"""Products that leave out their least partial products, and so take fewer multiplier blocks.

Each operand is cut into a high part and its low bits:

                  b high       b low
    a high        the core     b's edge
    a low         a's edge     left out

Blocks multiply the core. An edge is a block too, or a short row in logic for each low bit.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from sspu_golden.polynomial.plan import Range
from sspu_golden.spec import Plan
from sspu_golden.target import Factor, Target

_MOST_LOW_BITS, _HIGHEST_COLUMN = 32, 4096
_ROW_CELLS = 4  # Beyond its bits: its gate, and the ends of its adder's carry chain.


class Field(NamedTuple):
    """Bits of an operand, from `low` up. Without a count, they are all the rest, with the sign."""

    low: int
    bits: int | None = None

    def of(self, operand: Factor) -> Factor:
        if self.bits:
            return Factor(self.bits, signed=False)
        return Factor(operand.bits - self.low, operand.signed)


class Term(NamedTuple):
    """The product of a field of each operand."""

    a: Field
    b: Field

    @property
    def weight(self) -> int:
        return self.a.low + self.b.low

    @property
    def is_row(self) -> bool:
        return 1 in (self.a.bits, self.b.bits)


class Edge(Plan, frozen=True):
    """An operand's low bits, and whether a block multiplies them all at once."""

    bits: int
    dsp: bool

    @property
    def fields(self) -> list[Field]:
        if self.dsp and self.bits:
            return [Field(0, self.bits)]
        return [Field(bit, 1) for bit in range(self.bits)]


class Truncation(Plan, frozen=True):
    """In units of 2**column, the product is `offset` plus the floor of each term."""

    a: Edge
    b: Edge
    column: int
    offset: int
    """Makes up for what is left out, which is never negative."""

    def __post_init__(self) -> None:
        lows = self.a.bits, self.b.bits
        fits = 0 < max(lows) <= _MOST_LOW_BITS and self.column <= _HIGHEST_COLUMN
        if not fits or min(*lows, self.column, self.offset) < 0:
            raise ValueError("a truncated product of the norm's plan is out of range")

    @property
    def core(self) -> Term:
        return Term(Field(self.a.bits), Field(self.b.bits))

    @property
    def edges(self) -> list[Term]:
        a, b = self.core
        return [*(Term(low, b) for low in self.a.fields), *(Term(a, low) for low in self.b.fields)]

    @property
    def error(self) -> Range:
        """What it can add to a * b. The core's floor is part of the cut that follows."""
        corner = ((1 << self.a.bits) - 1) * ((1 << self.b.bits) - 1)
        floors = sum(max((1 << self.column) - (1 << term.weight), 0) for term in self.edges)
        offset = self.offset << self.column
        return offset - corner - floors, offset

    def suits(self, cut: int) -> bool:
        """Whether this cut takes in the core's floor, and leaves a product with zero at zero."""
        return self.column <= max(cut, 0) and not self.offset >> max(cut - self.column, 0)


def product_error(truncation: Truncation | None) -> Range:
    return truncation.error if truncation else (0, 0)


def layouts(a: Factor, b: Factor, target: Target) -> Iterator[tuple[Edge, Edge]]:
    """The edges that leave whole blocks for the core of a signed product."""

    def edges(operand: Factor, port_bits: int) -> list[Edge]:
        size, piece = operand.bits - operand.signed, port_bits - 1
        spare = size % piece if size > piece else 0
        return [Edge(0, dsp=False), Edge(spare, dsp=False), Edge(spare, dsp=spare > 1)]

    pairs = (
        pair
        for across, down in (target.dsp_bits, target.dsp_bits[::-1])
        for pair in product(edges(a, across), edges(b, down))
    )
    return (pair for pair in dict.fromkeys(pairs) if pair[0].bits or pair[1].bits)


def product_cost(truncation: Truncation | None, a: Factor, b: Factor, target: Target) -> int:
    """In lookup tables: the blocks, and the adders that join the terms."""

    def blocks(x: Factor, y: Factor) -> int:
        count = target.dsp_blocks(x, y)
        return count * target.dsp_cost + (count - 1) * min(target.dsp_bits)

    if not truncation:
        return blocks(a, b)
    cost = 0
    for term in (truncation.core, *truncation.edges):
        x, y = term.a.of(a), term.b.of(b)
        kept = x.bits + y.bits - term.is_row - max(truncation.column - term.weight, 0)
        cost += max(kept, 1) + (_ROW_CELLS if term.is_row else blocks(x, y))
    return cost
