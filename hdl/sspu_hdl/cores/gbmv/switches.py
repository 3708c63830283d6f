"""Switches between banks and lanes. Each has one 2-way choice a word for each bit of an index."""

from collections.abc import Sequence

from amaranth import Mux, Value
from amaranth.utils import exact_log2


def rotated(words: Sequence[Value], amount: Value, *, step: int = 1) -> list[Value]:
    """The words, with word `k + step * amount` in place k."""
    turned, count = list(words), len(words)
    for bit in range(len(amount)):
        moved = [turned[(k + (step << bit)) % count] for k in range(count)]
        turned = [Mux(amount[bit], new, old) for new, old in zip(moved, turned, strict=True)]
    return turned


def exchanged(words: Sequence[Value], bit: int, swaps: Value | Sequence[Value]) -> list[Value]:
    """One level of a butterfly: place k takes word `k ^ 2**bit` if `swaps[k]` is set."""
    return [Mux(swaps[k], words[k ^ 1 << bit], word) for k, word in enumerate(words)]


def butterfly_swaps(sources: Sequence[Value]) -> list[list[Value]]:
    """For each level of a butterfly, the swaps that bring word `sources[k]` to place k.

    The levels go from bit 0 up. Taken in the other order, they send word k to place `sources[k]`.
    The sources of places that agree in their low j bits must differ above their own low j bits.
    """
    levels: list[list[Value]] = []
    for bit in reversed(range(exact_log2(len(sources)))):
        # Not a Cat: Amaranth would copy all of it for each bit that the next level reads.
        swaps = [sources[k & ~(1 << bit)][bit] for k in range(len(sources))]
        sources = exchanged(sources, bit, swaps)
        levels.insert(0, swaps)
    return levels
