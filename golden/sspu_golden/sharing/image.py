"""The packet that loads one context: a header, and then every row of every table."""

from collections.abc import Sequence
from typing import NamedTuple

from .tables import Contents, TableShape

VERSION = 1
WORD_BITS = 32
CONTEXT_BITS, HARDWARE_BITS = 8, 20
"""The header's fields from bit 0 up. The version is above them."""


def header(hardware_id: int, context: int) -> int:
    return (VERSION << HARDWARE_BITS | hardware_id) << CONTEXT_BITS | context


class Section(NamedTuple):
    """The part of an image that fills `table`. A row takes `parts` words, lowest bits first."""

    table: str
    rows: int
    parts: int


def sections(tables: Sequence[TableShape]) -> list[Section]:
    """Those after the header. If nothing is to be filled, one word of zero stands for it."""
    filled = [Section(t.name, t.rows, -(-t.bits // WORD_BITS)) for t in tables if t.bits]
    return filled or [Section("", 1, 1)]


def length(tables: Sequence[TableShape]) -> int:
    """The words in an image."""
    return 1 + sum(section.rows * section.parts for section in sections(tables))


def image(first_word: int, tables: Sequence[TableShape], contents: Contents) -> bytes:
    rows = {table.name: table.words(contents[table.name]) for table in tables}
    size = WORD_BITS // 8
    return first_word.to_bytes(size, "little") + b"".join(
        row.to_bytes(size * section.parts, "little")
        for section in sections(tables)
        for row in rows.get(section.table, [0])
    )
