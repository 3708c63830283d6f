"""Find the integer multiplier in a result, and prove by itself that it multiplies.

No solver can compare two wide multipliers bit by bit. But a multiplier made of tiles is right if
each tile takes a slice of each factor, the tiles take each pair of bits once, and the adders give
the sum of the tiles at their weights, whatever values the tiles have.
"""

import itertools
from dataclasses import dataclass

import z3

from ..proof import CannotJudgeError
from .circuit import Circuit, Word
from .solver import BitTerms, always, outermost, resized


@dataclass(frozen=True)
class _Tile:
    """`slices` has the places of the bits that it takes from each factor."""

    slices: list[range]
    takes_them: z3.BoolRef


class _Tree:
    """The words that are made of the factors by multiplications and then additions alone."""

    def __init__(self, circuit: Circuit, factors: tuple[BitTerms, BitTerms]) -> None:
        self._origins, self._factors = circuit.origins, factors
        self._places = {
            bit.get_id(): (side, place)
            for side, factor in enumerate(factors)
            for place, bit in enumerate(factor)
        }
        self._weights: dict[Word, int | None] = {}
        self.tiles: dict[Word, _Tile] = {}

    def weight(self, bit: z3.ExprRef) -> int | None:
        """The bit's place in the product, or None if it is no bit of the tree. It is a guess."""
        if bit.get_id() not in self._origins:
            return None
        word, index = self._origins[bit.get_id()]
        if word not in self._weights:
            self._weights[word] = self._of_tile(word) if word.is_product else self._of_sum(word)
        lowest = self._weights[word]
        return None if lowest is None else lowest + index

    def _of_sum(self, word: Word) -> int | None:
        guesses = []
        for index, bit in itertools.chain(*map(enumerate, word.operands)):
            if not z3.is_false(bit):
                if (weight := self.weight(bit)) is None:
                    return None
                guesses.append(weight - index)
        return guesses[0] if guesses else None

    def _of_tile(self, word: Word) -> int | None:
        slices, equalities = {}, []
        for operand in word.operands:
            bits = list(itertools.dropwhile(z3.is_false, reversed(operand)))[::-1]
            if not bits or bits[0].get_id() not in self._places:
                return None
            side, low = self._places[bits[0].get_id()]
            slices[side] = range(low, low + len(bits))
            equalities += [x == y for x, y in zip(bits, self._factors[side][low:], strict=False)]
        if len(slices) != 2:
            return None
        self.tiles[word] = _Tile([slices[0], slices[1]], z3.And(equalities))
        return slices[0].start + slices[1].start


def with_product(
    circuit: Circuit,
    result: z3.BitVecRef,
    factors: tuple[BitTerms, BitTerms],
    product: z3.BitVecRef,
) -> tuple[z3.BitVecRef, int]:
    """`result` with the word `product` in place of its multiplier, and the count of the tiles.

    The two are proved equal whenever `product` is that of the unsigned `factors`.
    """
    tree = _Tree(circuit, factors)
    outputs = list(outermost(result, lambda term: tree.weight(term) is not None))
    tiles = sorted(tree.tiles.items(), key=lambda item: [part.start for part in item[1].slices])
    pairs = sorted(pair for _, tile in tiles for pair in itertools.product(*tile.slices))
    if pairs != list(itertools.product(*(range(len(factor)) for factor in factors))):
        raise CannotJudgeError("its multiplications do not take each pair of bits once")
    if not always(z3.And([tile.takes_them for _, tile in tiles])):
        raise CannotJudgeError("a multiplication may take other bits than those of the factors")

    def in_place_of_outputs(word: z3.BitVecRef) -> list[tuple[z3.BoolRef, z3.BoolRef]]:
        return [(bit, z3.Extract(0, 0, z3.LShR(word, tree.weight(bit))) == 1) for bit in outputs]

    total, freed, in_range = z3.BitVecVal(0, product.size(), product.ctx), [], []
    for index, (word, tile) in enumerate(tiles):
        across, down = tile.slices
        value = z3.BitVec(f"tile{index}", len(across) + len(down), product.ctx)
        in_range.append(z3.ULE(value, (2 ** len(across) - 1) * (2 ** len(down) - 1)))
        freed.append((word.value, resized(value, word.value.size())))
        total += resized(value, product.size()) << across.start + down.start
    adds_up = z3.And([bit == due for bit, due in in_place_of_outputs(total)])
    if not always(z3.Implies(z3.And(in_range), z3.substitute(adds_up, *freed))):
        raise CannotJudgeError("its adders may not give the sum of its multiplications")
    return z3.substitute(result, *in_place_of_outputs(product)), len(tiles)
