"""Constants for each channel, in a table that the position in the packet reads."""

from collections.abc import Iterable
from typing import Self

from amaranth import Module, Mux, Signal, Value

from sspu_golden.polynomial import Resources
from sspu_golden.sharing import Columns
from sspu_golden.sharing.channels import CHANNELS, ROUND, channel_contents, lane_column
from sspu_golden.sharing.tables import shapes_holding
from sspu_golden.target import Target

from .pipeline import Pipeline
from .table import Table, Tables


class ChannelTable:
    """One row for each beat of a round of the channels, with the constants of all its lanes.

    Parameters:
        tables: They hold each context's `channel_contents`.
        columns: The constants that each lane is given.
        lanes: Elements in a beat.
    """

    def __init__(self, tables: Tables, columns: Iterable[str], lanes: int) -> None:
        self._rows, self._round = tables[CHANNELS], tables[ROUND]
        self.columns, self._lanes = list(columns), lanes

    @classmethod
    def of(cls, constants: Columns, lanes: int, target: Target) -> Self:
        """An ordinary core's, in ROM. The target decides between block RAM and logic."""
        contents = channel_contents(constants, lanes)
        shapes = shapes_holding([contents], Resources(target=target))
        return cls({s.name: Table(s, [contents[s.name]]) for s in shapes}, constants, lanes)

    @property
    def latency(self) -> int:
        return self._rows.latency

    def read(self, m: Module, p: Pipeline, *, valid: Value, last: Value) -> list[dict[str, Value]]:
        """Add the stages that read the first stage's row, and give each lane's constants.

        Every beat counts, whatever lanes it keeps, and the count starts again after `last`.
        """
        position = Signal(range(self._rows.shape.rows))
        if len(position) and self._rows.shape.bits:
            ends_round = last | (position == self._round.setting(m, p, "last_row"))
            with m.If(valid & p.enable):
                m.d.sync += position.eq(Mux(ends_round, 0, position + 1))
        self._rows.read(m, p, position)
        return [
            {name: p[lane_column(lane, name)] for name in self.columns}
            for lane in range(self._lanes)
        ]
