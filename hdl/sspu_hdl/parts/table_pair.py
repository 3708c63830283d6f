"""Two tables in one block RAM, each behind one of its two ports."""

import numpy as np
from amaranth import Cat, Const, Module, Value
from amaranth.hdl import ValueLike
from amaranth.utils import ceil_log2

from sspu_golden.polynomial import Polynomial
from sspu_golden.polynomial.cost import bit_costs
from sspu_golden.polynomial.pairs import pair_saving, port_bits
from sspu_golden.sharing import TableShape
from sspu_golden.sharing.polynomials import COEFFICIENTS, coefficient_columns
from sspu_golden.target import Target

from .memory import FEWEST_SHARED_ROWS, Rom, gathered
from .pipeline import Datapath, Pipeline
from .polynomial import Evaluator
from .table import Table


class _Half:
    """A polynomial's coefficients, cut into their `width` busiest bits and the others."""

    def __init__(self, plan: Polynomial, width: int, target: Target) -> None:
        self.columns = columns = coefficient_columns(plan)
        self.shape = TableShape.holding(COEFFICIENTS, [columns], block_ram=True)
        varying = (np.array(columns[each.name]) for each in self.shape.columns if each.bits)
        costs, words = bit_costs(varying, target), self.shape.words(columns)
        busiest = sorted(range(len(costs)), key=lambda place: -costs[place])
        self.in_ram, self.in_logic = sorted(busiest[:width]), sorted(busiest[width:])
        self.ram_words = gathered(words, self.in_ram)
        self.logic_words = gathered(words, self.in_logic)


class _HalfReader(Datapath):
    """A `row` of one half of a memory. Latency 1. The first half's reader holds the memory."""

    def __init__(self, half: _Half, rom: Rom, index: int) -> None:
        self._half, self._rom, self._port, self._index = half, rom, rom.read_port(), index
        super().__init__({"row": ceil_log2(half.shape.rows)}, half.shape.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        half, port = self._half, self._port
        if not self._index:
            m.submodules.tables = self._rom
        padding = Const(0, len(port.addr) - 1 - len(p.row))
        m.d.comb += [port.addr.eq(Cat(p.row, padding, self._index)), port.en.eq(p.enable)]
        if half.in_logic:
            m.submodules.rest = rest = Rom(len(half.in_logic), half.logic_words, block_ram=False)
            p.lookup("rest", rest, p.row)
        p.stage("read")
        bits = {place: port.data[at] for at, place in enumerate(half.in_ram)}
        bits |= {place: p.rest[at] for at, place in enumerate(half.in_logic)}
        return Cat(bits[place] for place in sorted(bits))


class _HalfTable(Table):
    """A table that one pipeline may read, through its port of `rom`."""

    def __init__(self, half: _Half, rom: Rom, index: int) -> None:
        self._reader = _HalfReader(half, rom, index)
        super().__init__(half.shape, [half.columns])

    def look_up(self, m: Module, p: Pipeline, word: str, row: ValueLike) -> None:
        p.start(word, self._reader, row=row)


def evaluator_pair(first: Polynomial, second: Polynomial, target: Target) -> list[Datapath]:
    """Each plan's `Evaluator`. Where that is cheaper, one block RAM has the tables of both.

    The two may be in different pipelines. Both must be used.
    """
    plans = first, second
    if not pair_saving(first, second, target):
        return [Evaluator(plan, target) for plan in plans]
    rows = max(FEWEST_SHARED_ROWS // 2, *(sum(plan.zone_rows) for plan in plans))
    halves = [_Half(plan, port_bits(rows, target), target) for plan in plans]
    words = [word for half in halves for word in half.ram_words + [0] * (rows - half.shape.rows)]
    rom = Rom(max(len(half.in_ram) for half in halves), words, block_ram=True)
    return [
        Evaluator(plan.geometry, target, _HalfTable(half, rom, index))
        for index, (plan, half) in enumerate(zip(plans, halves, strict=True))
    ]
