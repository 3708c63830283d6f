"""The norms in fixed formats. `NormPlan` names the steps."""

from amaranth import Cat, Const, Module, Signal, Value, signed, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib.data import View

from sspu_golden.cores.norm import Norm, NormPlan
from sspu_golden.cores.norm.exact import CodeRows
from sspu_golden.cores.norm.plan import NormalPlan, shifted
from sspu_golden.cores.norm.tables import EPS, OPERAND, RESULT
from sspu_golden.cores.norm.truncation import Truncation
from sspu_golden.formats import Fixed
from sspu_golden.target import Target
from sspu_hdl.parts.arithmetic import SHIFT_BITS_A_STAGE, code_shape, overflows, resized, saturated
from sspu_hdl.parts.codes import Codes, with_top_bit_flipped
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.streams import ElementsLayout
from sspu_hdl.parts.table import Table, Tables, context_operand, shape_of

from .engine import NormEngine
from .places import Places
from .statistics import Statistics, deviation_shape, less_zero_point, sum_shape
from .truncated import truncated_product


def _plain_rows(spec: Norm, settings: Table) -> CodeRows:
    """The codes that the arithmetic sees: where contexts differ, those of `_make_plain`."""
    if not settings.shape.bits:
        return spec.exact
    shape = signed(spec.codes.bits + 1)
    if not spec.centred:
        shape = shape_of(Codes(spec.codes, settings, "x").span)
    return CodeRows(spec.centred, Fixed(shape.width, 0, shape.signed), spec.length)


def _make_plain(m: Module, p: Pipeline, name: str, spec: Norm, settings: Table) -> None:
    """Take the context's signedness out of the codes of this name, and rmsnorm's zero point."""
    settings.read(m, p)
    shape = code_shape(_plain_rows(spec, settings).codes)
    plain = Signal(ElementsLayout(shape, p[name].shape().length), name=f"plain_{name}")
    for own, code in zip(plain, p[name], strict=True):
        if spec.centred:
            m.d.comb += own.eq(Cat(code, code[-1] & ~p.x_unsigned))
        else:
            m.d.comb += own.eq(Codes(spec.codes, settings, "x").steps(p, code))
    p[name] = plain
    p.stage("plain")


class FixedStatistics(Statistics):
    """A row's inverse root, and for layernorm its sum. One beat a cycle.

    Members:
        result: Has the fields `inverse` (r), `shift` (half the total's leading zeros) and `sum`.
    """

    def __init__(self, spec: Norm, tables: Tables) -> None:
        self._eps, self._operand = tables[EPS], tables[OPERAND]
        plan, rows = spec.plan, _plain_rows(spec, self._operand)
        # A total can be smaller only where every deviation is zero, and then r does not matter.
        least = shifted(rows.least_spread, -plan.total_fraction) + self._eps.span("eps")[0]
        bits = max((plan.total_bits - least.bit_length()).bit_length(), 2)
        fields = {"shift": unsigned(bits - 1)} | ({"sum": sum_shape(rows)} if rows.centred else {})
        super().__init__(
            spec,
            rows,
            value=code_shape(spec.codes),
            zeros_bits=bits,
            fields=fields,
            context=context_operand(self._eps, self._operand),
        )

    def build(self, m: Module, p: Pipeline) -> View:
        if self._operand.shape.bits:
            _make_plain(m, p, "values", self._spec, self._operand)
        self.spread(m, p)
        self._eps.read(m, p)
        self.invert(m, p, self._with_eps(p.spread, p.eps))
        p.purpose("halves the count of zeros, for the root")
        p.shift = p.zeros[1:]
        return self.summary(m, p)

    def _with_eps(self, spread: Value, eps: Value) -> Value:
        """The bits of eps below the spread's point need no adder."""
        fraction = self._spec.plan.total_fraction
        if fraction <= 0:
            return spread.shift_left(fraction) + eps
        return Cat(Cat(eps, Const(0, fraction))[:fraction], spread + eps[fraction:])


class Standardiser(Datapath):
    """An element's deviation over the root of its row's total. One result a cycle.

    Parameters:
        rows: The codes.
        plan: The cuts and the widths.
        statistics: The shape of a row's `Statistics`.
        target: Gives the size of a multiplier block.
        truncation: That of the product, if it is not exact.
        from_buffer: `x` comes straight from the register of a row buffer's memory.
        feeds_block: The result goes straight to a multiplier block.

    Members:
        x, row: The element's code, and the statistics of its row.
    """

    def __init__(
        self,
        rows: CodeRows,
        plan: NormalPlan,
        statistics: ShapeLike,
        target: Target,
        *,
        truncation: Truncation | None = None,
        from_buffer: bool = False,
        feeds_block: bool = False,
    ) -> None:
        self._rows, self._plan, self._target = rows, plan, target
        self._truncation, self._feeds_block = truncation, feeds_block
        self._from_buffer = from_buffer
        super().__init__({"x": code_shape(rows.codes), "row": statistics}, signed(plan.normal_bits))

    def build(self, m: Module, p: Pipeline) -> Value:
        rows, plan = self._rows, self._plan
        if rows.centred:
            if self._from_buffer:
                p.purpose("is spare, so that no adder draws the buffer's register from its RAM")
                p.stage("from_buffer")
            p.start("multiple", ConstantMultiplier(p.x.shape(), rows.length), a=p.x)
            p.wait("multiple")
            p.purpose("takes the row's sum from the element times the row's length")
            p.aligned = resized(p.multiple - p.row.sum, deviation_shape(rows))
        else:
            if rows.codes.zero:
                p.purpose("takes the zero point from the element")
            p.aligned = less_zero_point(rows, p.x)
        p.stage("deviation")

        # The widest steps come first, as each leaves fewer bits that can still matter.
        wide = signed(plan.aligned_cut + plan.aligned_bits)
        for low in reversed(range(0, len(p.row.shift), SHIFT_BITS_A_STAGE)):
            step = p.row.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.purpose("shifts the deviation left, by some bits of the row's shift")
            p.aligned = resized(p.aligned << step, wide)
            p.stage(f"aligned{low}")

        aligned, inverse = p.aligned.shift_right(plan.aligned_cut), p.row.inverse
        if self._truncation:
            shape = signed(plan.normal_bits)
            return truncated_product(
                p, aligned, inverse, self._truncation, plan.normal_cut, shape, self._target
            )
        multiplier = Multiplier(a=aligned.shape(), b=inverse.shape(), target=self._target)
        p.start("product", multiplier, a=aligned, b=inverse)
        p.wait("product")
        p.purpose("drops the product's spare bits")
        p.normal = p.product.shift_right(plan.normal_cut)
        if self._feeds_block and multiplier.latency == 1:
            # synth_ice40 can pack a lone register into the blocks on both sides, and lose one.
            p.stage("normal")
        return p.normal


class ContextStandardiser(Datapath):
    """The `Standardiser` `unit`, for a code whose signedness and zero point are in `settings`."""

    def __init__(self, spec: Norm, unit: Standardiser, settings: Table) -> None:
        self._spec, self._unit, self._settings = spec, unit, settings
        operands = {**unit.operand_shapes, "x": code_shape(spec.codes), **settings.operands}
        super().__init__(operands, unit.result_shape)

    def build(self, m: Module, p: Pipeline) -> Value:
        p.codes = ElementsLayout(p.x.shape(), 1)(p.x)
        _make_plain(m, p, "codes", self._spec, self._settings)
        p.start("normal", self._unit, x=p.codes[0], row=p.row)
        p.wait("normal")
        return p.normal


class Affine(Datapath):
    """`normal * gain + bias`, rounded and saturated. One result a cycle.

    Parameters:
        spec, plan: The formats and the plan.
        places: Has the columns `gain` and `bias`.
        settings: Has `result_unsigned`.
    """

    def __init__(self, spec: Norm, plan: NormPlan, places: Places, settings: Table) -> None:
        self._settings, self._target = settings, spec.fpga
        self._result, self._plan, self._places = spec.exact.result, plan, places
        operands = {"element": signed(plan.normal_bits), **places.shapes, **settings.operands}
        super().__init__(operands, code_shape(self._result))

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, bits = self._plan, self._result.bits
        product = self._weighted(p)
        p.purpose("adds the bias, and rounds")
        p.rounded = (product + self._places.value(p, "bias")).shift_right(plan.bias_fraction)
        p.stage("rounded")
        if len(p.rounded) > bits:
            p.purpose("finds whether the result overflows")
            p.overflow = overflows(p.rounded, bits)
            p.stage("saturate")
            p.purpose("saturates the result")
            p.rounded = saturated(p.rounded, bits, p.overflow)
            p.stage("output")
        code = Cat(p.rounded, p.rounded[-1].replicate(bits))[:bits]
        return with_top_bit_flipped(code, self._settings.setting(m, p, "result_unsigned"))

    def _weighted(self, p: Pipeline) -> Value:
        """`normal * gain >> product_cut`, once it has arrived."""
        plan, places = self._plan, self._places
        if not (truncation := plan.product_truncation):
            places.multiply(p, "product", p.element, "gain")
            return p.product.shift_right(plan.product_cut)
        most = max(map(abs, places.spans["gain"])) << plan.normal_bits - 1
        low, high = truncation.error
        ends = (
            shifted(min(low - most, -1), plan.product_cut),
            shifted(most + high, plan.product_cut),
        )
        gain = places.value(p, "gain")
        return truncated_product(
            p, p.element, gain, truncation, plan.product_cut, shape_of(ends), self._target
        )


class FixedNorm(NormEngine):
    """A norm in fixed formats, in two passes.

        i -> [codes | sum, spread, inverse root] -> standardise -> weight and bias -> o

    Members:
        i, o: Lanes are codes of the input's format, and of the result's.
    """

    def __init__(self, spec: Norm, plan: NormPlan, tables: Tables) -> None:
        self._plan = plan
        super().__init__(spec, tables, code_shape(spec.codes), code_shape(spec.exact.result))

    def statistics(self) -> Statistics:
        return FixedStatistics(self.spec, self.tables)

    def by_row(self, statistics: ShapeLike) -> Datapath:
        spec, settings = self.spec, self.tables[OPERAND]
        unit = Standardiser(
            _plain_rows(spec, settings),
            self._plan,
            statistics,
            spec.fpga,
            truncation=self._plan.normal_truncation,
            from_buffer=True,
            feeds_block="gain" in self.places.shapes,
        )
        return ContextStandardiser(spec, unit, settings) if settings.shape.bits else unit

    def by_place(self, element: ShapeLike) -> Datapath:
        return Affine(self.spec, self._plan, self.places, self.tables[RESULT])
