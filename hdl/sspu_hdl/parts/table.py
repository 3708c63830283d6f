"""The one part behind every table and constant of a datapath, whatever contexts it has."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from amaranth import Array, Cat, Const, Module, Shape, Signal, Value
from amaranth.hdl import ValueLike
from amaranth.lib.memory import Memory
from amaranth.utils import ceil_log2

from sspu_golden.polynomial.plan import Range, bits_for
from sspu_golden.sharing import Columns, TableShape

from .memory import Rom, scratch_memory
from .pipeline import CONTEXT, Pipeline

_MOST_CONTEXTS_IN_REGISTERS = 4


def shape_of(span: Range) -> Shape:
    return Shape(bits_for(*span), signed=span[0] < 0)


class TableWrite(NamedTuple):
    """In a cycle with `enable`, a `row` of a `context` becomes `word`."""

    enable: Value
    context: Value
    row: Value
    word: Value


class Table:
    """Rows of named integer columns: a ROM for one context or several, or a RAM.

    A constant column is in no memory. Each reader gets a memory of its own, so one table serves
    every lane. With several contexts, a pipeline that reads it needs the value `context`, which
    a `Datapath` gets by listing `operands` among its own.

    Parameters:
        shape: The rows of one context, and the range of each column.
        source: Each context's columns, for a ROM; or what writes a RAM.
        contexts: How many a RAM has.
        lut_ram: Demand LUT RAM for a loaded table whose shape does not ask for block RAM.
    """

    def __init__(
        self,
        shape: TableShape,
        source: Sequence[Columns] | TableWrite,
        contexts: int = 1,
        *,
        lut_ram: bool = False,
    ) -> None:
        self.shape, self.name = shape, shape.name
        self._in_luts = lut_ram and not shape.block_ram
        self._write = source if isinstance(source, TableWrite) else None
        self._words = [] if isinstance(source, TableWrite) else [shape.words(c) for c in source]
        self._contexts = contexts if self._write else len(self._words)
        if len(set(map(tuple, self._words))) == 1:
            self._words, self._contexts = self._words[:1], 1
        self._copies: dict[Module, int] = {}
        self._context_bits, self._row_bits = ceil_log2(self._contexts), ceil_log2(shape.rows)
        # Whichever of the two wastes less when rounded up to a power of two gives the low bits.
        self._by_context = self._contexts << self._row_bits <= shape.rows << self._context_bits

    @classmethod
    def of(cls, name: str, columns: Columns, *, block_ram: bool = False) -> Self:
        """An ordinary core's: one context, in ROM."""
        return cls(TableShape.holding(name, [columns], block_ram=block_ram), [columns])

    @property
    def operands(self) -> dict[str, int]:
        return {CONTEXT: self._context_bits} if self._context_bits else {}

    @property
    def latency(self) -> int:
        """The stages that `read` adds."""
        if self.shape.rows == 1 or not self.shape.bits:
            return int(bool(self.shape.bits and self._context_bits))
        return 1 + self.shape.block_ram

    def span(self, column: str) -> Range:
        return self.shape[column].span

    def shape_of(self, column: str) -> Shape:
        return shape_of(self.span(column))

    def constant(self, column: str) -> int | None:
        """The column's one value, if it has no other in any row or context."""
        return None if self.shape[column].bits else self.shape[column].low

    def field(self, word: Value, column: str) -> Value:
        """A column of a word that `look_up` gave."""
        low = 0
        for each in self.shape.columns:
            if each.name == column:
                break
            low += each.bits
        if not (bits := self.shape[column].bits):
            return Const(self.shape[column].low, self.shape_of(column))
        field = word[low : low + bits]
        return field.as_signed() if self.shape_of(column).signed else field

    def _address(self, context: Value, row: Value) -> Value:
        context, row = (
            Cat(value, Const(0, bits))[:bits]
            for value, bits in ((context, self._context_bits), (row, self._row_bits))
        )
        return Cat(row, context) if self._by_context else Cat(context, row)

    @property
    def _depth(self) -> int:
        if self._by_context:
            return (self._contexts - 1 << self._row_bits) + self.shape.rows
        return self.shape.rows << self._context_bits

    def _rom_words(self) -> list[int]:
        """By address. What is never read repeats what is, which keeps constant bits constant."""
        contexts, rows = self._words, self.shape.rows
        if self._by_context:
            spare = (1 << self._row_bits) - rows
            return [word for own in contexts for word in own + own[-1:] * spare][: self._depth]
        padded = contexts + contexts[-1:] * ((1 << self._context_bits) - len(contexts))
        return [own[row] for row in range(rows) for own in padded]

    def _context(self, p: Pipeline) -> Value:
        return p[CONTEXT][: self._context_bits] if self._context_bits else Const(0, 0)

    def _ram(self, m: Module, write: TableWrite) -> Memory:
        memory = scratch_memory(self.shape.bits, max(self._depth, 2), in_luts=self._in_luts)
        port = memory.write_port()
        m.d.comb += [
            port.addr.eq(self._address(write.context, write.row)),
            port.data.eq(write.word),
            port.en.eq(write.enable),
        ]
        return memory

    def look_up(self, m: Module, p: Pipeline, word: str, row: ValueLike) -> None:
        """A row is the value `word` from the next stage on. The table must not be all constant."""
        if self._write:
            memory = self._ram(m, self._write)
        else:
            memory = Rom(self.shape.bits, self._rom_words(), block_ram=self.shape.block_ram)
        m.submodules[f"{self.name}_table"] = memory
        p.lookup(word, memory, self._address(self._context(p), Value.cast(row)))

    def read(self, m: Module, p: Pipeline, row: ValueLike = 0) -> None:
        """Add `latency` stages, and name each column of a row, in a register or as a constant."""
        varying = [column.name for column in self.shape.columns if column.bits]
        if not self.latency:
            varying = []
        elif self.shape.rows == 1:
            for name in varying:
                p.purpose("chooses the context's constants")
                p[name] = self.setting(m, p, name)
            p.stage(self.name)
        else:
            word = f"{self.name}_word"
            self.look_up(m, p, word, row)
            p.stage(f"read_{self.name}")
            p.purpose("takes the table's word apart")
            for name in varying:
                p[name] = self.field(p[word], name)
            if self.shape.block_ram:
                p.purpose("registers the block RAM's word")
                p.stage(self.name)  # A block RAM's output is slow: nothing else fits its cycle.
        for column in self.shape.columns:
            if column.name not in varying:
                p.steady(column.name, self.setting(m, p, column.name))

    def setting(self, m: Module, p: Pipeline, column: str) -> Value:
        """A column of a table of one row, in the current stage.

        Several contexts take a multiplexer, so where time is short, name it a stage early.
        """
        varies = self.constant(column) is None
        return self.setting_for(m, self._context(p) if varies else Const(0), column)

    def setting_for(self, m: Module, context: Value, column: str) -> Value:
        """Likewise outside a pipeline. Call either outside any `If` or `Switch`."""
        if self.constant(column) is not None:
            return self.field(Const(0), column)
        context, shape = context[: self._context_bits], self.shape_of(column)
        write, value = self._write, Signal(shape, name=column)
        if write and self._contexts > _MOST_CONTEXTS_IN_REGISTERS:
            m.submodules[f"{self.name}_{column}{self._next_copy(m)}"] = memory = self._ram(m, write)
            port = memory.read_port(domain="comb")
            m.d.comb += [port.addr.eq(context), value.eq(self.field(port.data, column))]
            return value
        if write:
            choices = [self._register(m, write, each, column) for each in range(self._contexts)]
        else:
            choices = [self.field(Const(own[0], self.shape.bits), column) for own in self._words]
        choices += choices[-1:] * ((1 << self._context_bits) - len(choices))
        m.d.comb += value.eq(Array(choices)[context] if self._context_bits else choices[0])
        return value

    def _next_copy(self, m: Module) -> int:
        """Tells apart the memories that one module has of this table."""
        self._copies[m] = self._copies.get(m, -1) + 1
        return self._copies[m]

    def _register(self, m: Module, write: TableWrite, context: int, column: str) -> Value:
        """Synthesis merges the copies that several readers make."""
        held = Signal(self.shape_of(column), name=f"{column}_of_context{context}")
        is_ours = write.context[: self._context_bits] == context if self._context_bits else 1
        with m.If(write.enable & is_ours):
            m.d.sync += held.eq(self.field(write.word, column))
        return held


Tables = Mapping[str, Table]


def context_operand(*tables: Table) -> dict[str, int]:
    """The operand that a `Datapath` needs to read these tables: `context`, or none."""
    bits = max((table.operands.get(CONTEXT, 0) for table in tables), default=0)
    return {CONTEXT: bits} if bits else {}
