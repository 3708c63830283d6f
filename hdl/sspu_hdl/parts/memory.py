"""The two kinds of memory: read-only tables, and scratch RAM."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from amaranth import Shape, Value
from amaranth.hdl import ShapeCastable, ShapeLike
from amaranth.lib.memory import Memory

from sspu_golden.padding import padding_columns, padding_rows

# Yosys obeys the first attribute of each set, Vivado the second, Quartus the third, and Lattice's
# tools the last.
_IN_BLOCK_RAM = {
    "rom_block": "block",
    "rom_style": "block",
    "romstyle": "M10K",
    "syn_romstyle": "EBR",
}
_IN_LOGIC = {
    "rom_block": "logic",
    "rom_style": "distributed",
    "romstyle": "logic",
    "syn_romstyle": "logic",
}

FEWEST_SHARED_ROWS = 512
"""With fewer, the columns that pad a table for iCE40 can make it too wide for one of two ports."""


def scratch_memory(shape: ShapeLike, depth: int, *, in_luts: bool = False) -> Memory:
    """A word is read only after it is written, so it needs no initial value and no bypass logic."""
    attributes: dict = {"no_rw_check": 1, "scratch": 1}
    if in_luts:
        attributes["ram_style"] = "distributed"
    return Memory(shape=shape, depth=depth, init=[], attrs=attributes)


def _padded(words: Sequence[int], width: int) -> tuple[list[int], int]:
    """The table with more rows and columns, which nothing reads, so that it survives synth_ice40.

    Yosys drops constant columns first, so those do not count, and the padding copies others.
    """
    rows = [*words, *[words[-1]] * padding_rows(len(words))]
    varying = [bit for bit in range(width) if any((row ^ rows[0]) >> bit & 1 for row in rows)]
    extra = padding_columns(len(words), len(varying))
    copies = list(zip(itertools.cycle(varying), range(width, width + extra)))
    return [row | sum((row >> bit & 1) << to for bit, to in copies) for row in rows], width + extra


def gathered(words: Iterable[int], places: Sequence[int]) -> list[int]:
    """These bits of each word, side by side."""
    return [sum((word >> place & 1) << to for to, place in enumerate(places)) for word in words]


class Rom(Memory):
    """A table of constants, which `Pipeline.lookup` reads. A read port may have spare top bits.

    Parameters:
        shape: The shape of a word.
        words: Each word as an integer, or as its bits if the shape has fields.
        block_ram: Ask for block RAM. Otherwise, ask for logic.
    """

    def __init__(self, shape: ShapeLike, words: Iterable[int], *, block_ram: bool) -> None:
        self._word_shape, width = shape, Shape.cast(shape).width
        rows = [int(word) % (1 << width) for word in words]
        self.rows, self.is_in_block_ram = tuple(rows), block_ram
        if block_ram:
            rows, width = _padded(rows, width)
        attributes = _IN_BLOCK_RAM if block_ram else _IN_LOGIC
        super().__init__(
            shape=width, depth=max(len(rows), 2), init=rows, attrs=attributes, src_loc_at=1
        )

    def word(self, data: Value) -> Any:
        """The word in a read port's `data`."""
        shape = Shape.cast(self._word_shape)
        bits = data[: shape.width].as_signed() if shape.signed else data[: shape.width]
        return self._word_shape(bits) if isinstance(self._word_shape, ShapeCastable) else bits
