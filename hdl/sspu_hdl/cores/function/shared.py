"""One lane of a shared function core: an ordinary lane, between codes that are made signed."""

from amaranth import Module, Value

from sspu_golden.cores.function import Activation
from sspu_golden.cores.function.sharing import (
    RESULTS,
    SETTINGS,
    FloatGeometry,
    PolynomialFunctionGeometry,
)
from sspu_golden.formats import Fixed, Float, Format
from sspu_golden.sharing import Geometry
from sspu_hdl.parts.codes import with_top_bit_flipped
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table, Tables

from .fixed import FixedUnit
from .floats import FloatUnit
from .from_float import FromFloatUnit


class LookupUnit(Datapath):
    """The row `x` of a table."""

    def __init__(self, results: Table, operand_bits: int, result_bits: int) -> None:
        self._results = results
        super().__init__({"x": operand_bits, **results.operands}, result_bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        self._results.read(m, p, p.x)
        if not self._results.latency:
            p.stage("output")
        return p.y


class AnySignedness(Datapath):
    """`unit`, which takes and gives signed codes, with the top bit of unsigned ones flipped."""

    def __init__(self, unit: Datapath, settings: Table) -> None:
        self._unit, self._settings = unit, settings
        super().__init__(settings.operands | unit.operand_shapes, unit.result_shape)

    def build(self, m: Module, p: Pipeline) -> Value:
        p.start("y", self._unit, x=self._flipped(m, p, p.x, "x_unsigned"))
        p.wait("y")
        return self._flipped(m, p, p.y, "result_unsigned")

    def _flipped(self, m: Module, p: Pipeline, code: Value, column: str) -> Value:
        if column not in (each.name for each in self._settings.shape.columns):
            return code
        return with_top_bit_flipped(code, self._settings.setting(m, p, column))


def _inside(fmt: Format) -> Format:
    return Fixed(fmt.bits) if isinstance(fmt, Fixed) else fmt


def shared_unit(spec: Activation, geometry: Geometry, tables: Tables) -> Datapath:
    """`spec` is any member."""
    unit: Datapath
    match geometry, _inside(spec.operand), _inside(spec.result):
        case PolynomialFunctionGeometry() as plan, Fixed() as operand, Fixed() as result:
            unit = FixedUnit(plan, operand, result, spec.fpga, tables)
        case PolynomialFunctionGeometry() as plan, Float() as floats, Fixed() as result:
            unit = FromFloatUnit(plan, floats, result, spec.fpga, tables)
        case FloatGeometry() as lines, any_operand, Float() as floats:
            unit = FloatUnit(lines, any_operand, floats, spec.fpga, tables)
        case _:
            return LookupUnit(tables[RESULTS], spec.operand.bits, spec.result.bits)
    return AnySignedness(unit, tables[SETTINGS])
