"""Write each table as a `case`, the form of ROM that every synthesiser reads.

Yosys writes an array that an `initial` block fills, and Synplify ignores such a block. Only an
array gives Yosys a ROM with two ports or an odd size, so there it gets the array as well.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .items import DECLARATION, MEMORY, is_contents, is_logic, names_in, targets

ROW = re.compile(r" *(?:\d+'d\d+|default): \w+ <?= \d+'h\w+;")
"""A line of a table."""

_WORD = re.compile(r"^    \w+\[\d+\] = (\S+);$", re.MULTILINE)
_YOSYS_S_ATTRIBUTE = "rom_block"
_SHALLOWEST_BLOCK = 256  # Rows, on iCE40.


@dataclass(frozen=True)
class _Table:
    """`declaration` and `contents` are Yosys's items for it, and `readers` those that read it."""

    name: str
    declaration: str
    contents: str
    readers: Sequence[str]

    @property
    def attributes(self) -> list[str]:
        return [line.strip() for line in self.declaration.splitlines()[:-1]]

    @cached_property
    def _words(self) -> list[str]:
        return _WORD.findall(self.contents)

    @property
    def _address_bits(self) -> int:
        return max(len(self._words) - 1, 1).bit_length()

    @property
    def _width(self) -> int:
        return int(self._words[0].partition("'")[0])

    @property
    def _read(self) -> re.Pattern[str]:
        return re.compile(rf"^( +)(\w+) <= {self.name}\[(.*)\];\n", re.MULTILINE)

    @property
    def registers(self) -> list[str]:
        return [read[2] for read in self._read.finditer("".join(self.readers))]

    @property
    def _costs_yosys_more_as_a_case(self) -> bool:
        """Yosys makes a ROM of its own from each `case`, and rounds its rows up to a power of 2."""
        pages = -(-len(self._words) // _SHALLOWEST_BLOCK)
        in_block_ram = f'{_YOSYS_S_ATTRIBUTE} = "block"' in self.declaration
        return in_block_ram and (len(self.registers) > 1 or pages.bit_count() > 1)

    def _case(self, indent: str, assignment: str, address: str) -> str:
        bits, words = self._address_bits, self._words
        # A port whose top address bits are constant reads only a part of the table.
        page = re.fullmatch(r"\{ (\d+)'h([0-9a-f]+), (.*) \}", address)
        if page and len(self.registers) > 1:
            bits, address = bits - int(page[1]), f"{{ {page[3]} }}"
            words = words[int(page[2], 16) << bits :][: 1 << bits]
        lines = [each for each in self.attributes if _YOSYS_S_ATTRIBUTE in each]
        lines += [f"case ({address})"]
        lines += [f"  {bits}'d{row}: {assignment} {word};" for row, word in enumerate(words)]
        lines += [f"  default: {assignment} {self._width}'hx;", "endcase"]
        return "".join(f"{indent}{line}\n" for line in lines)

    def _clocked_case(self, read: re.Match[str]) -> str:
        return self._case(read[1], f"{read[2]} <=", read[3])

    def _as_function(self) -> str:
        """For the ports with no register."""
        width, bits = self._width, self._address_bits
        head = f"  function [{width - 1}:0] {self.name}(input [{bits - 1}:0] row);\n"
        return head + self._case("    ", f"{self.name} =", "row") + "  endfunction\n"

    def verilog(self) -> str:
        reads = "".join(self.readers)
        cases = self._read.sub(self._clocked_case, reads)
        cases, unclocked = re.subn(rf" = {self.name}\[(.*)\];", rf" = {self.name}(\1);", cases)
        if unclocked:
            return self._as_function() + cases
        if not self._costs_yosys_more_as_a_case:
            return cases
        return self._array() + self._read.sub(self._from_array_or_case, reads)

    def _array(self) -> str:
        why = "// The same rows as an array, for which Yosys takes fewer block RAMs."
        flag, clocked = f"{self.name}_is_filled", self.readers[0].partition(")")[0]
        # Yosys makes a constant of a register that holds itself, with a first value or without.
        held = f"  reg {flag};\n{clocked}) {flag} <= {flag};\n"
        contents = self.contents.replace("begin\n", f"begin\n    {flag} = 1'h1;\n", 1)
        return f"`ifdef YOSYS  {why}\n{held}{self.declaration}{contents}`endif\n"

    def _from_array_or_case(self, read: re.Match[str]) -> str:
        """With the `initial` block removed, even Yosys reads the `case`."""
        choice = f"{read[1]}if ({self.name}_is_filled === 1'h1) {read[0].strip()} else\n"
        return f"`ifdef YOSYS\n{choice}`endif\n{self._clocked_case(read)}"


@dataclass(frozen=True)
class Tables:
    """A module's tables: the declarations of their output registers, and their `case` blocks."""

    registers: list[str]
    blocks: list[str]


def take_tables(items: Sequence[str]) -> tuple[list[str], Tables]:
    """The items that are no part of a table, and the tables. A table is a memory with no writer."""
    logic = list(filter(is_logic, items))
    written = {name for item in logic for name in targets(item)}
    contents = {names_in(item[:1000])[2]: item for item in items if is_contents(item)}
    tables = []
    for memory in filter(None, map(MEMORY.fullmatch, items)):
        if (name := memory["name"]) in contents and name not in written:
            readers = [item for item in logic if f" {name}[" in item]
            tables.append(_Table(name, memory[0], contents[name], readers))

    # Vendors' tools take a table's attributes from its output register, and Yosys from the `case`.
    attributes = {
        register: [each for each in table.attributes if _YOSYS_S_ATTRIBUTE not in each]
        for table in tables
        for register in table.registers
    }
    taken = {item for t in tables for item in (t.declaration, t.contents, *t.readers)}
    registers = []
    for declared in filter(None, map(DECLARATION.fullmatch, items)):
        if declared["name"] in attributes:
            taken.add(declared[0])
            registers += [f"  {each}\n" for each in attributes[declared["name"]]] + [declared[0]]
    blocks = [f"  // Table {table.name}\n{table.verilog()}" for table in tables]
    return [item for item in items if item not in taken], Tables(registers, blocks)
