"""Exact pipelined products of any width, from DSP-sized tiles or from shifts and adds."""

from itertools import product
from typing import NamedTuple

from amaranth import Cat, Const, Module, Mux, Shape, Value
from amaranth.utils import ceil_log2

from sspu_golden.target import ECP5, Factor, Target

from .arithmetic import resized
from .pipeline import Datapath, Pipeline

_LONGEST_SUM_IN_LOGIC = 7
_MOST_LOW_ROWS = 2  # For each operand. Any more cost more than the block that they save.


class PartialProduct(NamedTuple):
    """`(value + carry) * 2**weight`. The carry waits for an adder, which takes it for nothing."""

    weight: int
    value: Value
    carry: Value | None = None


def _extended(value: Value, bits: int) -> Value:
    """The low `bits` bits of `value`, which may be shorter."""
    fill = value[-1] if value.shape().signed else Const(0)
    return Cat(value, fill.replicate(bits))[:bits]


def _add(lower: PartialProduct, upper: PartialProduct) -> PartialProduct:
    """Bits below the upper term need no adder."""
    if upper.weight < lower.weight:
        lower, upper = upper, lower
    gap = upper.weight - lower.weight
    top = lower.value.shift_right(gap) + upper.value
    if upper.carry is not None:
        top = (top + upper.carry)[: len(top)].as_signed()
    whole = Cat(_extended(lower.value, gap), top)
    return PartialProduct(
        lower.weight, whole.as_signed() if top.shape().signed else whole, lower.carry
    )


def _add_pairs(terms: list[PartialProduct]) -> list[PartialProduct]:
    pairs = [_add(*pair) for pair in zip(terms[::2], terms[1::2], strict=False)]
    return pairs + terms[2 * len(pairs) :]


def _pieces(value: Value, cuts: range) -> list[PartialProduct]:
    *lower, top = cuts
    highest = value[top:].as_signed() if value.shape().signed else value[top:]
    return [
        *(PartialProduct(low, value[low : low + cuts.step]) for low in lower),
        PartialProduct(top, highest),
    ]


def _tile_products(a: Value, b: Value, target: Target) -> list[PartialProduct]:
    """A product for each block, and a row for each top bit that is not worth one."""
    factors = target.without_slivers(*(Factor(len(x), x.shape().signed) for x in (a, b)))
    low_a, low_b = (resized(x, Shape(*factor)) for x, factor in zip((a, b), factors, strict=True))
    a_cuts, b_cuts = target.tiles(*factors)
    tiles = [
        PartialProduct(x.weight + y.weight, x.value * y.value)
        for x in _pieces(low_a, a_cuts)
        for y in _pieces(low_b, b_cuts)
    ]
    a_rows = [PartialProduct(bit, Mux(a[bit], b, 0)) for bit in range(len(low_a), len(a))]
    b_rows = [PartialProduct(bit, Mux(b[bit], low_a, 0)) for bit in range(len(low_b), len(b))]
    return a_rows + b_rows + tiles


def _adder_levels(a: Factor, b: Factor, target: Target) -> int:
    return ceil_log2(target.dsp_blocks(a, b))


def _bits_in_logic(a: Factor, b: Factor, target: Target) -> tuple[int, int]:
    """The low bits of each operand of a signed product that are cheaper as rows than in blocks."""
    # A row is a gate and an adder for each bit, and a lookup table of six inputs holds both.
    cells_a_bit = 1 if target.lut_rows >= 64 else 2
    costs = {}
    for a_low, b_low in product(range(_MOST_LOW_ROWS + 1), repeat=2):
        tops = Factor(a.bits - a_low, a.signed), Factor(b.bits - b_low, b.signed)
        blocks = target.dsp_blocks(*tops)
        terms = blocks + (a_low + b_low + 1) // 2
        if min(top.bits for top in tops) > 0 and ceil_log2(terms) <= _adder_levels(a, b, target):
            rows = cells_a_bit * (a_low * b.bits + b_low * a.bits)
            # A further block brings an adder too.
            costs[a_low, b_low] = rows + blocks * (target.dsp_cost + min(a.bits, b.bits))
    return min(costs, key=costs.__getitem__, default=(0, 0))


def _rows_and_tiles(
    a: Value, b: Value, low: tuple[int, int], target: Target
) -> list[PartialProduct]:
    """Pairs of rows for the operands' low bits, and a product for each block of the rest."""
    a_low, b_low = low
    a_top, b_top = a.shift_right(a_low), b.shift_right(b_low)
    rows = [PartialProduct(bit, Mux(a[bit], b, 0)) for bit in range(a_low)]
    rows += [PartialProduct(a_low + bit, Mux(b[bit], a_top, 0)) for bit in range(b_low)]
    tiles = _tile_products(a_top, b_top, target)
    return _add_pairs(rows) + [tile._replace(weight=tile.weight + sum(low)) for tile in tiles]


def _row(weight: int, a: Value, digit: Value) -> PartialProduct:
    """`a` times a signed digit from -2 to 2. A negative row is a complement and a carry."""
    bits = len(a) + 1 + (not a.shape().signed)
    once, twice = _extended(a, bits), _extended(a.shift_left(1), bits)
    size = Mux(digit[0], once, Mux(digit[1], twice, 0))
    return PartialProduct(weight, (size ^ digit[-1].replicate(bits)).as_signed(), digit[-1])


def _plus(value: Value, constant: int) -> Value:
    """A signed value plus a smaller, positive constant. A short carry chain is mostly its ends."""
    if len(value) > _LONGEST_SUM_IN_LOGIC:
        return value + Const(constant, value.shape())
    carry: Value = Const(0)
    total = []
    for place, bit in enumerate([*value, value[-1]]):
        one = constant >> place & 1
        total.append(bit ^ carry ^ one)
        carry = bit | carry if one else bit & carry
    return Cat(total).as_signed()


def _rows(p: Pipeline, long: str, short: str) -> list[PartialProduct]:
    """A row for the lowest bit of the short operand, and one for each two bits above it.

    A base-4 digit from 0 to 3 would need an adder for 3a. Adding 2 to every digit, with carries,
    and reading the sums as 2 less gives digits from -2 to 1: one lookup table for a row's bit.
    """
    bits = max(len(p[short]) + (not p[short].shape().signed), 3)
    lower_digits = (bits - 2) // 2
    p.digits = _extended(p[short], bits)[1:].as_signed()
    if lower_digits:
        twos = sum(2 << 2 * place for place in range(lower_digits))
        p.purpose("recodes the short operand in base 4, with digits from -2 to 1")
        p.digits = _plus(p.digits, twos) ^ twos
        p.stage("rows")
    digits = [p.digits[2 * place :][:2] for place in range(lower_digits)]
    digits.append(_extended(p.digits.shift_right(2 * lower_digits), 3))
    rows = [_row(1 + 2 * place, p[long], digit) for place, digit in enumerate(digits)]
    return [PartialProduct(0, Mux(p[short][0], p[long], 0)), *rows]


def _registered(
    p: Pipeline, terms: list[PartialProduct], purpose: str = "gathers the partial products"
) -> list[PartialProduct]:
    names = [f"part{p.depth}_{index}" for index in range(len(terms))]
    for name, term in zip(names, terms, strict=True):
        p[name] = term.value
        if term.carry is not None:
            p[f"{name}_carry"] = term.carry
    p.purpose(purpose)
    p.stage(f"sum{p.depth + 1}")
    return [
        PartialProduct(term.weight, p[name], None if term.carry is None else p[f"{name}_carry"])
        for name, term in zip(names, terms, strict=True)
    ]


def _four_tiles(
    p: Pipeline, long: str, short: str, target: Target, *, spread: bool
) -> list[PartialProduct]:
    """The cross products, and a cycle later the outer ones, which side by side need no adder.

    Each register then feeds one block, so the blocks need not lie near one another.
    """

    def tiles() -> list[PartialProduct]:
        return _tile_products(p[long], p[short], target)

    if spread:
        p.purpose("is spare, so that the operands' registers can lie beside the blocks")
        p.stage("to_blocks")
    crosses = _registered(p, tiles()[1:3], "multiplies each low half by the other high half")
    low, _, _, high = tiles()
    p.purpose("multiplies the low halves, and the high halves")
    outer = PartialProduct(0, Cat(low.value, high.value))
    if spread:
        outer, *crosses = _registered(p, [outer, *crosses], "holds the other two products")
    return _registered(p, [outer, _add(*crosses)])


def _takes_four_tiles(a: Value, b: Value, target: Target) -> bool:
    factors = Factor(len(a), False), Factor(len(b), False)
    is_whole = target.without_slivers(*factors) == factors
    is_square = [len(cuts) for cuts in target.tiles(*factors)] == [2, 2]
    return is_whole and is_square and not (a.shape().signed or b.shape().signed)


class Multiplier(Datapath):
    """`a * b` exactly. The operands should come from registers.

    A register follows the first products and each level of the adder tree, so one tile has
    latency 1.

    Parameters:
        a, b: The operands' shapes.
        dsp: Cut the product into tiles that fit multiplier blocks. Otherwise it is shifts and adds.
        target: Gives the size of a multiplier block.
        rows: Where a signed product is a bit or two too wide for its blocks, multiply those bits
            in logic. The latency stays the same.
        spread: A product of four tiles gets a spare stage on each side of its blocks, for a core
            so large that they lie far from its logic.
    """

    def __init__(
        self,
        *,
        a: Shape,
        b: Shape,
        dsp: bool = True,
        target: Target = ECP5,
        rows: bool = False,
        spread: bool = False,
    ) -> None:
        self._dsp, self._target, self._spread = dsp, target, spread
        self._may_have_rows = dsp and rows and (a.signed or b.signed)
        super().__init__({"a": a, "b": b}, Shape(a.width + b.width, a.signed or b.signed))

    def build(self, m: Module, p: Pipeline) -> Value:
        long, short = ("a", "b") if len(p.a) >= len(p.b) else ("b", "a")
        a, b = (Factor(len(p[name]), p[name].shape().signed) for name in (long, short))
        if self._may_have_rows and any(low := _bits_in_logic(a, b, self._target)):
            terms = _registered(
                p, _rows_and_tiles(p[long], p[short], low, self._target), "multiplies"
            )
            for _ in range(_adder_levels(a, b, self._target)):
                terms = _registered(p, _add_pairs(terms))
        elif self._dsp and _takes_four_tiles(p[long], p[short], self._target):
            terms = _four_tiles(p, long, short, self._target, spread=self._spread)
        elif self._dsp:
            terms = _registered(p, _tile_products(p[long], p[short], self._target), "multiplies")
        else:
            terms = _registered(p, _add_pairs(_rows(p, long, short)), "multiplies")
        while len(terms) > 1:
            terms = _registered(p, _add_pairs(terms))
        return terms[0].value
