"""A function from a float to a fixed format: a polynomial of the bit pattern, unless it is NaN."""

from amaranth import Module, Mux, Value

from sspu_golden.cores.function import ActivationPlan
from sspu_golden.cores.function.from_float import patterns_of
from sspu_golden.cores.function.sharing import SETTINGS, PolynomialFunctionGeometry
from sspu_golden.formats import Fixed, Float
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import code_shape
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table, Tables, context_operand

from .fixed import FixedUnit


class FromFloatUnit(Datapath):
    """The function that `plan` describes, of the bit pattern `x`. NaN gives the code of zero."""

    def __init__(
        self,
        plan: ActivationPlan | PolynomialFunctionGeometry,
        operand: Float,
        result: Fixed,
        target: Target,
        tables: Tables | None = None,
    ) -> None:
        self._plan, self._operand, self._result, self._target = plan, operand, result, target
        self._tables = tables or {SETTINGS: Table.of(SETTINGS, {"result_zero": [result.zero]})}
        operands = {"x": operand.bits, **context_operand(*self._tables.values())}
        super().__init__(operands, code_shape(result))

    def build(self, m: Module, p: Pipeline) -> Value:
        p.purpose("finds whether the input is a NaN")
        p.nan = Fields(self._operand, p.x).is_nan
        patterns = patterns_of(self._operand)
        unit = FixedUnit(self._plan, patterns, self._result, self._target, self._tables)
        p.start("code", unit, x=p.x)
        p.wait("code")
        p.purpose("gives the code of zero for a NaN")
        p.y = Mux(p.nan, self._tables[SETTINGS].setting(m, p, "result_zero"), p.code)
        p.stage("output")
        return p.y
