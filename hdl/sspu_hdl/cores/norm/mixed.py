"""RMSNorm on floats, for members with and without a bias.

The buffers and the statistics are common. Then each element goes both ways, and its context
chooses the result: only a product is within 1 ulp of itself, and only a sum has a bias.
"""

from collections.abc import Mapping

from amaranth import Module, Mux, Value
from amaranth.hdl import ShapeLike
from amaranth.lib.data import StructLayout, View

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.floats import FloatNorm, ProductPlan, SumPlan
from sspu_golden.cores.norm.tables import EPS
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Tables

from .floats import FloatStatistics, Product, SumNorm, Unpacker
from .places import Places
from .statistics import Statistics, gathered


class _Both(Datapath):
    """Units with the same operands, side by side. The result has a field for each."""

    def __init__(self, units: Mapping[str, Datapath]) -> None:
        self._units = units
        result = StructLayout({name: unit.result_shape for name, unit in units.items()})
        super().__init__(next(iter(units.values())).operand_shapes, result)

    def build(self, m: Module, p: Pipeline) -> View:
        for name, unit in self._units.items():
            p.start(name, unit, **{operand: p[operand] for operand in self.operand_shapes})
        p.wait(*self._units)
        return gathered(m, p, self.result_shape)


class _Either(Datapath):
    """The `sum` or the `product` of the element's field of that name, as the column `adds` says."""

    def __init__(self, units: Mapping[str, Datapath], places: Places, element: ShapeLike) -> None:
        self._units, self._places = units, places
        super().__init__({"element": element, **places.shapes}, units["sum"].result_shape)

    def build(self, m: Module, p: Pipeline) -> Value:
        columns = {name: p[name] for name in self._places.shapes}
        for name, unit in self._units.items():
            p.start(name, unit, element=p.element[name], **columns)
        p.wait(*self._units)
        p.chosen = Mux(self._places.value(p, "adds"), p.sum, p.product)
        p.stage("chosen")
        return p.chosen


class MixedNorm(SumNorm):
    """A `SumNorm` that also has the last pass of a `ProductNorm`."""

    def __init__(
        self, spec: Norm, norm: FloatNorm, plan: SumPlan, product: ProductPlan, tables: Tables
    ) -> None:
        self._product = product
        super().__init__(spec, norm, plan, tables)

    def statistics(self) -> Statistics:
        return FloatStatistics(self.spec, self.norm, self.plan, self.tables[EPS], mixed=True)

    def by_row(self, statistics: ShapeLike) -> Datapath:
        product = Unpacker(self.norm, self._product, self.top, statistics)
        return _Both({"product": product, "sum": super().by_row(statistics)})

    def by_place(self, element: ShapeLike) -> Datapath:
        assert isinstance(element, StructLayout)
        shapes = element.members
        product = Product(self.spec, self.norm, self._product, self.places, shapes["product"])
        units = {"product": product, "sum": super().by_place(shapes["sum"])}
        return _Either(units, self.places, element)
