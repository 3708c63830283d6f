"""The FPGA family that a core is planned for: its hard blocks, and what each costs."""

from dataclasses import dataclass
from typing import NamedTuple

_SLIVER_BITS = 2


class Factor(NamedTuple):
    """One operand of a product."""

    bits: int
    signed: bool


def _blocks_of(shape: tuple[int, int], words: int, bits: int) -> int:
    return -(-words // shape[0]) * -(-bits // shape[1])


@dataclass(frozen=True)
class Target:
    """Costs are in the family's own lookup tables. They are estimates to rank designs by."""

    name: str
    dsp_bits: tuple[int, int]
    """The widths of a multiplier block's signed operands, the wider first."""
    unsigned_dsp: bool
    """Whether the block also multiplies two unsigned operands of those widths."""
    dsp_cost: int
    block_ram_shapes: tuple[tuple[int, int], ...]
    """The words, and the bits in a word, that one block RAM can have."""
    block_ram_cost: int
    lut_rows: int
    """The rows of one bit that a lookup table holds."""
    lut_ram: bool = True
    """Whether lookup tables can be memory. If not, even a short queue takes a block RAM."""
    wide_multiplexers: bool = True
    """Whether lookup tables join into larger ones for nothing, and not through further ones."""
    spare_registers: bool = True
    """Whether a register with no logic before it is all but free, and takes no cell of its own."""
    keeps_padding: bool = False
    """Whether the columns that pad a table for iCE40 can cost it a further block RAM."""
    dual_port_shapes: tuple[tuple[int, int], ...] = ()
    """The shapes in which a block RAM can be read at two addresses at once."""

    def tiles(self, a: Factor, b: Factor) -> tuple[range, range]:
        """Where to cut each operand so that the fewest blocks multiply every pair of pieces.

        A range gives the lowest bit of each piece. Only an operand's top piece carries its sign.
        """
        # In a signed product, an unsigned piece needs a zero for a sign.
        zero = a.signed or b.signed or not self.unsigned_dsp

        def cuts(operand: Factor, port_bits: int) -> range:
            return range(0, max(operand.bits - operand.signed, 1), port_bits - zero)

        wide, narrow = self.dsp_bits
        ways = (cuts(a, wide), cuts(b, narrow)), (cuts(a, narrow), cuts(b, wide))
        return min(ways, key=lambda way: len(way[0]) * len(way[1]))

    def dsp_blocks(self, a: Factor, b: Factor) -> int:
        across, down = self.tiles(*self.without_slivers(a, b))
        return len(across) * len(down)

    def block_rams(self, words: int, bits: int) -> int:
        """The fewest that hold a memory of this size."""
        return min(_blocks_of(shape, words, bits) for shape in self.block_ram_shapes)

    def dual_port_block_rams(self, words: int, bits: int) -> int:
        """The fewest for a table that is read at two addresses at once."""
        shared = (_blocks_of(shape, words, bits) for shape in self.dual_port_shapes)
        return min([2 * self.block_rams(words, bits), *shared])

    def without_slivers(self, a: Factor, b: Factor) -> tuple[Factor, Factor]:
        """The low bits of each operand that blocks multiply. The others are cheaper in logic."""
        if a.signed or b.signed:
            return a, b

        def trimmed(operand: Factor, cuts: range) -> Factor:
            is_sliver = len(cuts) > 1 and operand.bits - cuts[-1] <= _SLIVER_BITS
            return Factor(cuts[-1], signed=False) if is_sliver else operand

        across, down = self.tiles(a, b)
        return trimmed(a, across), trimmed(b, down)


_18_KBIT = ((512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1))

ECP5 = Target(
    "ecp5",
    dsp_bits=(18, 18),
    unsigned_dsp=True,
    dsp_cost=70,
    block_ram_shapes=_18_KBIT,
    block_ram_cost=120,
    lut_rows=16,
    dual_port_shapes=_18_KBIT[1:],
)
"""MULT18X18D and DP16KD."""

ICE40 = Target(
    "ice40",
    dsp_bits=(16, 16),
    unsigned_dsp=True,
    dsp_cost=90,
    block_ram_shapes=((256, 16), (512, 8), (1024, 4), (2048, 2)),
    block_ram_cost=60,
    lut_rows=16,
    lut_ram=False,
    wide_multiplexers=False,
    spare_registers=False,
)
"""The UltraPlus parts' SB_MAC16 and SB_RAM40_4K."""

XILINX = Target(
    "xilinx",
    dsp_bits=(25, 18),
    unsigned_dsp=False,
    dsp_cost=70,
    block_ram_shapes=_18_KBIT,
    block_ram_cost=110,
    lut_rows=64,
    keeps_padding=True,
    # Padded for iCE40, a deeper table of 18 or 9 bits is wider, and is given a RAMB36E1.
    dual_port_shapes=((512, 18), (1024, 16), (2048, 8), *_18_KBIT[3:]),
)
"""The 7 series' DSP48E1 and RAMB18E1."""

TARGETS = {target.name: target for target in (ECP5, ICE40, XILINX)}
