"""A function from a float to a fixed format: a polynomial of the bit pattern, unless it is NaN."""

from amaranth import Const, Module, Mux, Value

from sspu_golden.cores.function import ActivationPlan
from sspu_golden.cores.function.from_float import patterns_of
from sspu_golden.formats import Fixed, Float
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import code_shape
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from .fixed import FixedUnit


class FromFloatUnit(Datapath):
    """The function that `plan` describes, of the bit pattern `x`. NaN gives the code of zero."""

    def __init__(self, plan: ActivationPlan, operand: Float, result: Fixed, target: Target) -> None:
        self._plan, self._operand, self._result, self._target = plan, operand, result, target
        super().__init__({"x": operand.bits}, code_shape(result))

    def build(self, m: Module, p: Pipeline) -> Value:
        p.nan = Fields(self._operand, p.x).is_nan
        unit = FixedUnit(self._plan, patterns_of(self._operand), self._result, self._target)
        p.start("code", unit, x=p.x)
        p.wait("code")
        p.y = Mux(p.nan, Const(self._result.zero, code_shape(self._result)), p.code)
        p.stage("output")
        return p.y
