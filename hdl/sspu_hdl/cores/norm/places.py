"""The constants that a norm has for each place of a row, such as its weights."""

from amaranth import Const, Module, Value

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.tables import lane_column, place_spans
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.rows import position_in_row
from sspu_hdl.parts.table import Table, shape_of


class Places:
    """Columns of integers. One that is the same in every place is a constant, and in no memory.

    Parameters:
        spec: The length, the lanes and the target.
        table: Has a row for each beat, or one for all.

    Attributes:
        spans: The range of each column.
        shapes: Those of the columns that vary. A datapath that reads them takes these operands.
    """

    def __init__(self, spec: Norm, table: Table) -> None:
        self._spec, self._table, self.spans = spec, table, place_spans(table.shape)
        self.shapes = {
            n: shape_of((low, high)) for n, (low, high) in self.spans.items() if low < high
        }

    def value(self, p: Pipeline, name: str) -> Value:
        return p[name] if name in self.shapes else Const(self.spans[name][0])

    def multiply(self, p: Pipeline, product: str, a: Value, name: str) -> None:
        """Name `a` times a column `product`, and wait for it."""
        if name in self.shapes:
            unit = Multiplier(a=a.shape(), b=self.shapes[name], target=self._spec.fpga)
            p.start(product, unit, a=a, b=p[name])
        else:
            p.start(product, ConstantMultiplier(a.shape(), self.spans[name][0]), a=a)
        p.wait(product)

    def read(self, m: Module, p: Pipeline, valid: Value) -> None:
        """Read this beat's row, in up to two stages."""
        position: Value = Const(0)
        if (beats := self._table.shape.rows) > 1:
            taken = p.enable & p.valid(valid)
            position = position_in_row(m, beats=beats, taken=taken, end=p.marks.end)
        self._table.read(m, p, position)

    def operands(self, p: Pipeline, lane: int) -> dict[str, Value]:
        """A lane's part of that row."""
        return {name: p[lane_column(name, lane)] for name in self.shapes}
