"""Exact pipelined products of any width, from DSP-sized tiles or from shifts and adds."""

from amaranth import Cat, Module, Mux, Shape, Value

from .pipeline import Datapath, Pipeline

DSP_BITS = 18

Term = tuple[int, Value]
"""A value, after the power of two that it counts in."""


def _tiles(value: Value, mixed_signs: bool) -> list[Term]:
    """`value` in pieces that fit a DSP. In a signed product, an unsigned piece needs a zero."""
    size, signed = DSP_BITS - mixed_signs, value.shape().signed
    tiles: list[Term] = []
    low = 0
    while len(value) - low > (DSP_BITS if signed else size):
        tiles.append((low, value[low : low + size]))
        low += size
    return [*tiles, (low, value[low:].as_signed() if signed else value[low:])]


def _tile_products(a: Value, b: Value) -> list[Term]:
    mixed_signs = a.shape().signed or b.shape().signed
    return [(i + j, x * y) for i, x in _tiles(a, mixed_signs) for j, y in _tiles(b, mixed_signs)]


def _add(lower: Term, upper: Term, subtract: bool = False) -> Term:
    """The sum of two terms. Bits below the upper term need no adder."""
    (weight, a), (upper_weight, b) = lower, upper
    gap = upper_weight - weight
    if gap < 0:
        return _add(upper, lower)
    top = a.shift_right(gap) - b if subtract else a.shift_right(gap) + b
    whole = Cat(*(a.shift_right(bit)[0] if bit < len(a) else _fill(a) for bit in range(gap)), top)
    return weight, whole.as_signed() if top.shape().signed else whole


def _fill(value: Value) -> Value:
    return value[-1] if value.shape().signed else Value.cast(0)


def _row_pairs(a: Value, b: Value) -> list[Term]:
    """`a` times each two bits of `b`, whose sign bit counts negatively."""
    rows = [(weight, Mux(bit, a, 0)) for weight, bit in enumerate(iter(b))]
    if len(rows) % 2:
        rows.insert(0, (0, Value.cast(0)))
    return [
        _add(rows[index], rows[index + 1], b.shape().signed and index + 2 == len(rows))
        for index in range(0, len(rows), 2)
    ]


class Multiplier(Datapath):
    """`a * b` exactly, for operands of the shapes `a` and `b`, which should come from registers.

    With `dsp`, the product is cut into 18 × 18 tiles; without, it is shifts and adds. A register
    follows the first products and each level of the adder tree, so one tile has latency 1.
    """

    def __init__(self, *, a: Shape, b: Shape, dsp: bool = True) -> None:
        self._dsp = dsp
        super().__init__({"a": a, "b": b}, Shape(a.width + b.width, a.signed or b.signed))

    def build(self, m: Module, p: Pipeline) -> Value:
        long, short = sorted((p.a, p.b), key=len, reverse=True)
        terms = _tile_products(long, short) if self._dsp else _row_pairs(long, short)
        while True:
            names = [f"part{p.depth}_{index}" for index in range(len(terms))]
            for name, (_, value) in zip(names, terms, strict=True):
                p[name] = value
            p.stage(f"sum{p.depth + 1}")
            terms = [(weight, p[name]) for name, (weight, _) in zip(names, terms, strict=True)]
            if len(terms) == 1:
                return terms[0][1]
            pairs = [_add(*pair) for pair in zip(terms[::2], terms[1::2], strict=False)]
            terms = pairs + terms[2 * len(pairs) :]
