"""Lanes have a copy each of their tables. Put two copies behind the two ports of one block RAM.

A port of such a block is only half as wide, so the bits that seldom change may go in logic.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from amaranth import Cat, Const, Elaboratable, Fragment, Module, Value

from sspu_golden.polynomial.cost import bit_costs
from sspu_golden.target import Target

from .amaranth_private import places_of
from .memory import FEWEST_SHARED_ROWS, Rom, gathered

_LOGIC_WEIGHT = 2
"""Logic takes the place of a block RAM only where it is clearly cheaper."""


class _Cut(NamedTuple):
    """Where each bit of a word comes from. `sources` has the first bit that equals each."""

    sources: list[int]
    in_ram: list[int]
    in_logic: list[int]


def _cut(rom: Rom, target: Target) -> _Cut | None:
    """The cheapest for two readers, unless they are better off with a table each."""
    rows = _lengthened(rom.rows, 1 << (rom.depth - 1).bit_length())
    columns = [tuple(row >> place & 1 for row in rows) for place in range(max(rows).bit_length())]
    sources = [columns.index(column) for column in columns]
    live = [place for place in sorted(set(sources)) if len(set(columns[place])) > 1]
    cost = dict(zip(live, bit_costs((np.array(columns[p]) for p in live), target), strict=True))
    busiest = sorted(live, key=lambda place: -cost[place])

    def together(width: int) -> float:
        blocks = target.dual_port_block_rams(rom.depth, width)
        in_logic = 2 * sum(cost[place] for place in busiest[width:])
        return blocks * target.block_ram_cost + _LOGIC_WEIGHT * in_logic

    width = min(range(1, len(live) + 1), key=together, default=0)
    apart = 2 * target.block_rams(rom.depth, len(live)) * target.block_ram_cost
    if together(width) >= apart:
        return None
    return _Cut(sources, sorted(busiest[:width]), sorted(busiest[width:]))


def _lengthened(rows: Sequence[int], length: int) -> list[int]:
    return [*rows, *[rows[-1]] * (length - len(rows))]


class _Reader(Elaboratable):
    """Serves the read port of `rom` from a port of `shared`. One of the two holds that memory."""

    def __init__(self, rom: Rom, cut: _Cut, shared: Rom) -> None:
        self._rom, self._cut = rom, cut
        self._held, self._port = None if shared.read_ports else shared, shared.read_port()

    def elaborate(self, platform: object) -> Module:
        m, (asked,), cut = Module(), self._rom.read_ports, self._cut
        ports = [(self._port, cut.in_ram)]
        if self._held:
            m.submodules.for_two_lanes = self._held
        if cut.in_logic:
            words = gathered(self._rom.rows, cut.in_logic)
            m.submodules.rest = rest = Rom(len(cut.in_logic), words, block_ram=False)
            ports.append((rest.read_port(), cut.in_logic))
        bits: dict[int, Value] = {}
        for port, places in ports:
            m.d.comb += [port.addr.eq(asked.addr), port.en.eq(asked.en)]
            bits |= {place: port.data[at] for at, place in enumerate(places)}
        first_row = self._rom.rows[0]
        word = (bits.get(place, Const(first_row >> place & 1, 1)) for place in cut.sources)
        m.d.comb += asked.data.eq(Cat(word))
        return m


def pair_equal_tables(design: Fragment, target: Target | None) -> None:
    """Change an elaborated design, where that saves block RAMs. No cycle of it changes."""
    if not (target and target.dual_port_shapes):
        return
    copies = defaultdict(list)
    for rom, replace in places_of(design, Rom):
        if rom.is_in_block_ram and [port.domain for port in rom.read_ports] == ["sync"]:
            copies[rom.rows].append((rom, replace))
    for rows, equal in copies.items():
        if len(equal) > 1 and (cut := _cut(equal[0][0], target)):
            words = _lengthened(gathered(rows, cut.in_ram), FEWEST_SHARED_ROWS)
            for pair in zip(equal[::2], equal[1::2], strict=False):
                shared = Rom(len(cut.in_ram), words, block_ram=True)
                readers = [(_Reader(rom, cut, shared), replace) for rom, replace in pair]
                for reader, replace in readers:
                    replace(reader)
