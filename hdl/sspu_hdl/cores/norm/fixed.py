"""The norms in fixed formats. `NormPlan` names the steps."""

from amaranth import Cat, Const, Module, Value, signed, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib.data import View

from sspu_golden.cores.norm import Norm, NormPlan
from sspu_golden.cores.norm.exact import CodeRows
from sspu_golden.cores.norm.plan import NormalPlan
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import SHIFT_BITS_A_STAGE, code_shape, overflows, resized, saturated
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline

from .engine import NormEngine
from .places import Places
from .statistics import Statistics, deviation_shape, less_zero_point, sum_shape


class FixedStatistics(Statistics):
    """A row's inverse root, and for layernorm its sum. One beat a cycle.

    Members:
        result: Has the fields `inverse` (r), `shift` (half the total's leading zeros) and `sum`.
    """

    def __init__(self, spec: Norm) -> None:
        plan, rows = spec.plan, spec.exact
        # A total can be smaller only where every deviation is zero, and then r does not matter.
        most_zeros = plan.total_bits - plan.total(rows.least_spread).bit_length()
        bits = max(most_zeros.bit_length(), 2)
        fields = {"shift": unsigned(bits - 1)} | ({"sum": sum_shape(rows)} if rows.centred else {})
        super().__init__(spec, rows, value=code_shape(rows.codes), zeros_bits=bits, fields=fields)

    def build(self, m: Module, p: Pipeline) -> View:
        self.spread(m, p)
        self.invert(m, p, self._with_eps(p.spread))
        p.shift = p.zeros[1:]
        return self.summary(m, p)

    def _with_eps(self, spread: Value) -> Value:
        """The bits of eps below the spread's point need no adder."""
        fraction, eps = self._spec.plan.total_fraction, self._spec.plan.eps
        if fraction <= 0:
            return spread.shift_left(fraction) + eps
        return Cat(Const(eps % (1 << fraction), fraction), spread + (eps >> fraction))


class Standardiser(Datapath):
    """An element's deviation over the root of its row's total. One result a cycle.

    Parameters:
        rows: The codes.
        plan: The cuts and the widths.
        statistics: The shape of a row's `Statistics`.
        target: Gives the size of a multiplier block.

    Members:
        x, row: The element's code, and the statistics of its row.
    """

    def __init__(
        self, rows: CodeRows, plan: NormalPlan, statistics: ShapeLike, target: Target
    ) -> None:
        self._rows, self._plan, self._target = rows, plan, target
        super().__init__({"x": code_shape(rows.codes), "row": statistics}, signed(plan.normal_bits))

    def build(self, m: Module, p: Pipeline) -> Value:
        rows, plan = self._rows, self._plan
        if rows.centred:
            p.start("multiple", ConstantMultiplier(p.x.shape(), rows.length), a=p.x)
            p.wait("multiple")
            p.aligned = resized(p.multiple - p.row.sum, deviation_shape(rows))
        else:
            p.aligned = less_zero_point(rows, p.x)
        p.stage("deviation")

        # The widest steps come first, as each leaves fewer bits that can still matter.
        wide = signed(plan.aligned_cut + plan.aligned_bits)
        for low in reversed(range(0, len(p.row.shift), SHIFT_BITS_A_STAGE)):
            step = p.row.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.aligned = resized(p.aligned << step, wide)
            p.stage(f"aligned{low}")

        aligned, inverse = p.aligned.shift_right(plan.aligned_cut), p.row.inverse
        multiplier = Multiplier(a=aligned.shape(), b=inverse.shape(), target=self._target)
        p.start("product", multiplier, a=aligned, b=inverse)
        p.wait("product")
        return p.product.shift_right(plan.normal_cut)


class Affine(Datapath):
    """`normal * gain + bias`, rounded and saturated. One result a cycle.

    Parameters:
        spec, plan: The formats and the plan.
        places: Has the columns `gain` and `bias`.
    """

    def __init__(self, spec: Norm, plan: NormPlan, places: Places) -> None:
        self._result, self._plan, self._places = spec.exact.result, plan, places
        operands = {"element": signed(plan.normal_bits), **places.shapes}
        super().__init__(operands, code_shape(self._result))

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, bits = self._plan, self._result.bits
        self._places.multiply(p, "product", p.element, "gain")

        bias = self._places.value(p, "bias")
        p.rounded = (p.product.shift_right(plan.product_cut) + bias).shift_right(plan.bias_fraction)
        p.stage("rounded")
        if len(p.rounded) > bits:
            p.overflow = overflows(p.rounded, bits)
            p.stage("saturate")
            p.rounded = saturated(p.rounded, bits, p.overflow)
            p.stage("output")
        if self._result.signed:
            return p.rounded
        sign = p.rounded[-1]
        return Cat(Cat(p.rounded, sign.replicate(bits))[: bits - 1], ~sign)


class FixedNorm(NormEngine):
    """A norm in fixed formats, in two passes.

        i -> [codes | sum, spread, inverse root] -> standardise -> weight and bias -> o

    Members:
        i, o: Lanes are codes of the input's format, and of the result's.
    """

    def __init__(self, spec: Norm, plan: NormPlan) -> None:
        self._plan, result = plan, spec.exact.result
        # For an unsigned result, the biases count from the middle of its range.
        middle = 0 if result.signed else 1 << (result.bits - 1)
        biases = [bias - (middle << plan.bias_fraction) for bias in plan.biases]
        places = Places(spec, gain=plan.gains, bias=biases)
        super().__init__(spec, places, code_shape(spec.codes), code_shape(result))

    def statistics(self) -> Statistics:
        return FixedStatistics(self.spec)

    def by_row(self, statistics: ShapeLike) -> Datapath:
        return Standardiser(self.spec.exact, self._plan, statistics, self.spec.fpga)

    def by_place(self, element: ShapeLike) -> Datapath:
        return Affine(self.spec, self._plan, self.places)
