"""The constants that a norm has for each place of a row, such as its weights."""

from collections.abc import Sequence

from amaranth import Const, Module, Value
from amaranth.lib.data import ArrayLayout, StructLayout

from sspu_golden.cores.norm import Norm
from sspu_golden.polynomial.cost import Resources, table_cost
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.memory import Rom
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.polynomial import shape_of
from sspu_hdl.parts.rows import position_in_row


class Places:
    """Columns of integers. One that is the same in every place is a constant, and in no table.

    Parameters:
        spec: The length, the lanes and the target.
        columns: Each has an entry for each place, or one for all.

    Attributes:
        shapes: Those of the columns in the table. A datapath that reads them takes these operands.
    """

    def __init__(self, spec: Norm, **columns: Sequence[int]) -> None:
        self._spec, self._columns = spec, columns
        self.shapes = {
            name: shape_of((min(column), max(column)))
            for name, column in columns.items()
            if min(column) < max(column)
        }

    def value(self, p: Pipeline, name: str) -> Value:
        return p[name] if name in self.shapes else Const(self._columns[name][0])

    def multiply(self, p: Pipeline, product: str, a: Value, name: str) -> None:
        """Name `a` times a column `product`, and wait for it."""
        if name in self.shapes:
            unit = Multiplier(a=a.shape(), b=self.shapes[name], target=self._spec.fpga)
            p.start(product, unit, a=a, b=p[name])
        else:
            p.start(product, ConstantMultiplier(a.shape(), self._columns[name][0]), a=a)
        p.wait(product)

    def read(self, m: Module, p: Pipeline, valid: Value) -> None:
        """Name this beat's entries of the table `places`, with one for each lane."""
        lanes, beats = self._spec.lanes, self._spec.row_beats
        layout = ArrayLayout(StructLayout(self.shapes), lanes)
        places = [
            {name: self._columns[name][place] for name in self.shapes}
            for place in range(self._spec.length)
        ]
        words = [
            layout.const(places[first : first + lanes]).as_bits()
            for first in range(0, len(places), lanes)
        ]
        if beats == 1:
            p.places = layout(layout.from_bits(words[0]).as_value())
            return
        _, block_ram = table_cost(beats, layout.size, Resources(target=self._spec.fpga))
        m.submodules.places = table = Rom(layout, words, block_ram=block_ram)
        taken = p.enable & p.valid(valid)
        position = position_in_row(m, beats=beats, taken=taken, end=p.marks.end)
        p.lookup("places", table, position)
