"""One lane of a function core, and the engine that other Amaranth designs can use."""

from typing import Any, cast

from sspu_golden.cores.function import Activation, ActivationPlan, ExpressionFunction
from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.formats import Fixed, Float
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.validation import one_of
from sspu_hdl.parts.pipeline import Datapath
from sspu_hdl.parts.streams import Lanes

from .fixed import FixedUnit
from .floats import FloatUnit
from .from_float import FromFloatUnit


def function_unit(spec: Activation) -> Datapath:
    match spec.plan, spec.operand, spec.result:
        case ActivationPlan() as plan, Fixed() as operand, Fixed() as result:
            return FixedUnit(plan, operand, result, spec.fpga)
        case ActivationPlan() as plan, Float() as floats, Fixed() as result:
            return FromFloatUnit(plan, floats, result, spec.fpga)
        case FloatPlan() as plan, _, Float() as floats:
            return FloatUnit(plan, spec.operand, floats, spec.fpga)
    raise NotImplementedError(f"no hardware for a {spec.plan.KIND} plan on {spec.operand.name}")


class ActivationEngine(Lanes):
    """A function of each element. One beat a cycle, after `latency` cycles.

    The attribute `spec` holds the formats and the bit-exact model.

    Parameters:
        kind: A named function such as gelu, or "function" with `expr`.
        n, b: The bits of a signed code, and how many of them follow the point.
        lanes: Elements in a beat.
        no_dsp, no_bram: Keep the design out of those blocks.
        options: The core's others, such as `expr`, `in_format`, `max_error` and `target`.

    Members:
        i: A lane has the field `x`.
        o: A lane is the result.
    """

    def __init__(
        self,
        kind: str,
        *,
        n: int | None = None,
        b: int | None = None,
        lanes: int = 1,
        no_dsp: bool = False,
        no_bram: bool = False,
        **options: Any,
    ) -> None:
        given = {"n": n, "b": b, "lanes": lanes, "no_dsp": no_dsp, "no_bram": no_bram}
        one_of("kind", kind, [*Activation.KINDS, *ExpressionFunction.KINDS])
        self.spec = cast(Activation, make_spec(kind, **given, **options))
        super().__init__(lambda: function_unit(self.spec), lanes=lanes)
