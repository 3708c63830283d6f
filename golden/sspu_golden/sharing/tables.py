"""The shape of a table of integers, and how its rows become words."""

from collections.abc import Mapping, Sequence
from typing import Self

import msgspec

from sspu_golden.polynomial.cost import Resources, table_cost
from sspu_golden.polynomial.plan import Range, bits_for

Columns = Mapping[str, Sequence[int]]
"""One context's integers in each column. The last of a short column fills its remaining rows."""
Contents = Mapping[str, Columns]
"""One context's columns in each table."""

MAX_ROWS = 1 << 20


class Column(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """It holds integers from `low` to `high`. If those are equal, it is a constant."""

    name: str
    low: int
    high: int

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError(f"its column {self.name} can hold nothing")

    @classmethod
    def of_width(cls, name: str, low: int, high: int) -> Self:
        """One that holds this range, and all else that its bits can."""
        bits = bits_for(low, high)
        least = -1 << bits - 1 if low < 0 else 0
        return cls(name, least, least + (1 << bits) - 1)

    @property
    def span(self) -> Range:
        return self.low, self.high

    @property
    def bits(self) -> int:
        """What it takes of a word: in two's complement if `low` is negative. A constant takes 0."""
        return bits_for(self.low, self.high) if self.low < self.high else 0


class TableShape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each context has `rows` words, in which the columns lie from bit 0 up.

    A table of one row holds *settings*, such as a zero point.
    """

    name: str
    columns: tuple[Column, ...]
    rows: int = 1
    block_ram: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.rows <= MAX_ROWS:
            raise ValueError(f"its table {self.name} has {self.rows} rows")

    @classmethod
    def holding(cls, name: str, contexts: Sequence[Columns], *, block_ram: bool = False) -> Self:
        """The smallest table that holds the columns of each of these contexts."""
        columns = tuple(
            Column(key, *(int(end(end(c[key]) for c in contexts)) for end in (min, max)))
            for key in contexts[0]
        )
        rows = max((len(column) for c in contexts for column in c.values()), default=1)
        return cls(name, columns, rows, block_ram)

    @classmethod
    def covering(cls, tables: Sequence["TableShape"]) -> Self:
        """The smallest table that holds whatever any of these does. They have the same columns."""
        columns = tuple(
            Column(alike[0].name, min(c.low for c in alike), max(c.high for c in alike))
            for alike in zip(*(table.columns for table in tables), strict=True)
        )
        return cls(tables[0].name, columns, max(table.rows for table in tables))

    def placed(self, contexts: int, resources: Resources) -> Self:
        """In block RAM or in logic, whichever is cheaper for so many contexts."""
        in_blocks = self.rows > 1 and table_cost(self.rows * contexts, self.bits, resources)[1]
        return msgspec.structs.replace(self, block_ram=in_blocks)

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise ValueError(f"its table {self.name} has no column {name}")

    @property
    def bits(self) -> int:
        return sum(column.bits for column in self.columns)

    def words(self, columns: Columns) -> list[int]:
        words, low = [0] * self.rows, 0
        for column in self.columns:
            if column.bits:
                numbers, mask = columns[column.name], (1 << column.bits) - 1
                padded = [*numbers, *[numbers[-1]] * (self.rows - len(numbers))]
                words = [w | (int(n) & mask) << low for w, n in zip(words, padded, strict=True)]
                low += column.bits
        return words

    def misfit(self, columns: Columns) -> str | None:
        """Why the table cannot hold these columns, if it cannot."""
        if set(columns) != {column.name for column in self.columns}:
            return f"it needs other columns than the table {self.name} has"
        for column in self.columns:
            numbers = columns[column.name]
            if len(numbers) > self.rows:
                return f"it needs {len(numbers)} rows, and the table {self.name} has {self.rows}"
            for end in min(numbers), max(numbers):
                if not column.low <= end <= column.high:
                    return (
                        f"it needs {end} as {column.name} in the table {self.name}, "
                        f"which holds {column.low} to {column.high}"
                    )
        return None


def shapes_holding(contents: Sequence[Contents], resources: Resources) -> tuple[TableShape, ...]:
    """The smallest tables that hold each of these in a context of its own."""
    shapes = (TableShape.holding(name, [each[name] for each in contents]) for name in contents[0])
    return tuple(shape.placed(len(contents), resources) for shape in shapes)
