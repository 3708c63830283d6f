"""An estimate of a core's DSP blocks and block RAMs, from the products and memories that it has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sspu_golden.target import Factor, Target

_CELL = re.compile(r"^  cell \$(mul|memrd_v2|meminit_v2) .*\n((?:    .*\n)+)", re.M)
_SETTING = re.compile(r"^    (?:parameter|connect) \\(\w+) (.*)", re.M)
_MEMORY = re.compile(r"^((?:  attribute .*\n)*)  memory width (\d+) size (\d+) \\(\S+)", re.M)
_ONLY_A_SHIFT = re.compile(r"\d+'0*1?0*")
_LUTS_FOR_A_COLUMN = 2
"""What a memory in lookup tables costs for each bit of a table's rows, with its multiplexers."""

_Cell = dict[str, str]


class HardBlocks(NamedTuple):
    """Counts of the blocks of one `Target`."""

    dsp: int
    block_rams: int


def _cells(module: str, kind: str) -> list[_Cell]:
    return [dict(_SETTING.findall(body)) for found, body in _CELL.findall(module) if found == kind]


def _dsp_blocks(product: _Cell, target: Target) -> int:
    factors = [Factor(int(product[f"{x}_WIDTH"]), product[f"{x}_SIGNED"] == "1") for x in "AB"]
    is_shift = any(_ONLY_A_SHIFT.fullmatch(product[x]) for x in "AB")
    return 0 if is_shift or min(f.bits for f in factors) < 2 else target.dsp_blocks(*factors)


def _table_rams(contents: str, words: int, bits: int, readers: int, target: Target) -> int:
    """A column that is constant takes no room, and nor do the copies that pad a table."""
    columns = {contents[bit::bits] for bit in range(bits)}
    live = sum("0" in column and "1" in column for column in columns)
    if readers == 2:
        return target.dual_port_block_rams(words, live)
    return readers * target.block_rams(words, live)


def _buffer_rams(words: int, bits: int, readers: int, target: Target) -> int:
    """Zero if the memory is cheaper in logic."""
    blocks = target.block_rams(words, bits)
    rows_in_a_cell = target.lut_rows if target.lut_ram else 1
    in_logic = _LUTS_FOR_A_COLUMN * bits * -(-words // rows_in_a_cell)
    return readers * blocks if in_logic > blocks * target.block_ram_cost else 0


def _block_rams(module: str, target: Target) -> Iterator[int]:
    reads, fills = _cells(module, "memrd_v2"), _cells(module, "meminit_v2")
    for attributes, bits, words, name in _MEMORY.findall(module):
        own = f'"\\\\{name}"'
        readers = [port for port in reads if port["MEMID"] == own]
        size = int(words), int(bits), len(readers)
        if '\\rom_block "block"' in attributes:
            (data,) = (fill["DATA"] for fill in fills if fill["MEMID"] == own)
            yield _table_rams(data.partition("'")[2], *size, target)
        elif "\\rom_block" not in attributes and all(r["CLK_ENABLE"] == "1" for r in readers):
            yield _buffer_rams(*size, target)


def estimate(netlist: str, target: Target) -> HardBlocks:
    """For Amaranth's RTLIL, in which each instance of a part has a module of its own."""
    return HardBlocks(
        sum(_dsp_blocks(product, target) for product in _cells(netlist, "mul")),
        sum(sum(_block_rams(module, target)) for module in netlist.split("\nmodule ")),
    )
