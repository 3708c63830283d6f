"""Constants for each channel, in a table that the position in the packet reads."""

from collections.abc import Mapping, Sequence

from amaranth import Const, Module, Mux, Shape, Signal, Value

from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.cost import table_cost
from sspu_golden.target import Target

from .memory import Rom
from .pipeline import Pipeline


def column_shape(column: Sequence[int]) -> Shape:
    """The narrowest shape that holds a constant in every channel."""
    shape = Shape.cast(range(min(column), max(column) + 1))
    return Shape(max(shape.width, 1), shape.signed)


class ChannelTable:
    """One row for each beat of a round of the channels, with the constants of all its lanes.

    A constant that a lane has in all its channels stays out of the table.

    Parameters:
        columns: For each constant, its integer in every channel, or one integer for them all.
        lanes: Elements in a beat.
        target: Decides between block RAM and logic.
    """

    def __init__(self, columns: Mapping[str, Sequence[int]], lanes: int, target: Target) -> None:
        self.columns, self._lanes = dict(columns), lanes
        self._words = [0] * max(max(map(len, columns.values())) // lanes, 1)
        self._fields: dict[tuple[int, str], tuple[int, Shape]] = {}
        self._width = 0
        for lane in range(lanes):
            for name, column in columns.items():
                if len(set(own := column[lane::lanes])) > 1:
                    self._add_field(lane, name, own)
        self._block_ram = table_cost(len(self._words), self._width, Resources(target=target))[1]

    def _add_field(self, lane: int, name: str, numbers: Sequence[int]) -> None:
        shape = column_shape(numbers)
        for row, number in enumerate(numbers):
            self._words[row] |= number % (1 << shape.width) << self._width
        self._fields[lane, name] = self._width, shape
        self._width += shape.width

    @property
    def latency(self) -> int:
        """A block RAM's output is slow, so it has a further stage to itself."""
        return 1 + self._block_ram if self._fields else 0

    def read(self, m: Module, p: Pipeline, *, valid: Value, last: Value) -> list[dict[str, Value]]:
        """Add the stages that read the first stage's row, and give each lane's constants.

        Every beat counts, whatever lanes it keeps, and the count starts again after `last`.
        """
        if self._fields:
            rows = len(self._words)
            position = Signal(range(rows))
            with m.If(valid & p.enable):
                m.d.sync += position.eq(Mux(last | (position == rows - 1), 0, position + 1))
            m.submodules.channels = table = Rom(self._width, self._words, block_ram=self._block_ram)
            p.lookup("constants", table, position)
        for stage in ("channel", "constants")[: self.latency]:
            p.stage(stage)
        return [
            {name: self._constant(p, lane, name) for name in self.columns}
            for lane in range(self._lanes)
        ]

    def _constant(self, p: Pipeline, lane: int, name: str) -> Value:
        if (lane, name) not in self._fields:
            return Const(self.columns[name][lane % len(self.columns[name])])
        low, shape = self._fields[lane, name]
        field = p.constants[low : low + shape.width]
        return field.as_signed() if shape.signed else field
