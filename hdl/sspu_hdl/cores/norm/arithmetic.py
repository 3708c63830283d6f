"""A row's statistics, and what each lane computes from them. `NormPlan` names the steps."""

import operator

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib.data import StructLayout, View

from sspu_golden.cores.norm import Norm
from sspu_hdl.parts.arithmetic import SHIFT_BITS_A_STAGE, code_shape, overflows, resized, saturated
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator, shape_of
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.streams import lane_names


def deviation_shape(spec: Norm) -> Shape:
    codes, largest = spec.codes, spec.exact.largest_deviation
    if spec.centred:
        return shape_of((-largest, largest))
    return shape_of((codes.min - codes.zero, codes.max - codes.zero))


def less_zero_point(spec: Norm, code: Value) -> Value:
    """rmsnorm's deviation."""
    return resized(code - spec.codes.zero, deviation_shape(spec)) if spec.codes.zero else code


def bias_codes(spec: Norm) -> list[int]:
    """The plan's biases. For an unsigned result, they count from the middle of its range."""
    middle = 0 if spec.result.signed else 1 << (spec.result.bits - 1)
    return [bias - (middle << spec.plan.bias_fraction) for bias in spec.plan.biases]


class Standardiser(Datapath):
    """An element's deviation over the root of its row's total. One result a cycle.

    Parameters:
        spec: The formats and the plan.
        statistics: The shape of a row's `Statistics`.

    Members:
        x, row: The element's code, and the statistics of its row.
    """

    def __init__(self, spec: Norm, statistics: ShapeLike) -> None:
        self._spec = spec
        super().__init__(
            {"x": code_shape(spec.codes), "row": statistics}, signed(spec.plan.normal_bits)
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        spec, plan = self._spec, self._spec.plan
        if spec.centred:
            p.start("multiple", ConstantMultiplier(p.x.shape(), spec.length), a=p.x)
            p.wait("multiple")
            p.aligned = resized(p.multiple - p.row.sum, deviation_shape(spec))
        else:
            p.aligned = less_zero_point(spec, p.x)
        p.stage("deviation")

        # The widest steps come first, as each leaves fewer bits that can still matter.
        wide = signed(plan.aligned_cut + plan.aligned_bits)
        for low in reversed(range(0, len(p.row.shift), SHIFT_BITS_A_STAGE)):
            step = p.row.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.aligned = resized(p.aligned << step, wide)
            p.stage(f"aligned{low}")

        aligned, inverse = p.aligned.shift_right(plan.aligned_cut), p.row.inverse
        multiplier = Multiplier(a=aligned.shape(), b=inverse.shape(), target=spec.fpga)
        p.start("product", multiplier, a=aligned, b=inverse)
        p.wait("product")
        return p.product.shift_right(plan.normal_cut)


class Affine(Datapath):
    """`normal * gain + bias`, rounded and saturated. One result a cycle.

    Parameters:
        spec: The formats and the plan.
        columns: The shapes of those of `gain` and `bias` that differ from place to place. They are
            operands, and the others are constants.
    """

    def __init__(self, spec: Norm, columns: dict[str, Shape]) -> None:
        self._spec = spec
        result = code_shape(spec.result)
        super().__init__({"normal": signed(spec.plan.normal_bits), **columns}, result)

    def build(self, m: Module, p: Pipeline) -> Value:
        spec, plan, bits = self._spec, self._spec.plan, self._spec.result.bits
        if "gain" in self.operand_shapes:
            multiplier = Multiplier(a=p.normal.shape(), b=p.gain.shape(), target=spec.fpga)
            p.start("product", multiplier, a=p.normal, b=p.gain)
        else:
            p.start("product", ConstantMultiplier(p.normal.shape(), plan.gains[0]), a=p.normal)
        p.wait("product")

        bias = p.bias if "bias" in self.operand_shapes else bias_codes(spec)[0]
        p.rounded = (p.product.shift_right(plan.product_cut) + bias).shift_right(plan.bias_fraction)
        p.stage("rounded")
        if len(p.rounded) > bits:
            p.overflow = overflows(p.rounded, bits)
            p.stage("saturate")
            p.rounded = saturated(p.rounded, bits, p.overflow)
            p.stage("output")
        if spec.result.signed:
            return p.rounded
        sign = p.rounded[-1]
        return Cat(Cat(p.rounded, sign.replicate(bits))[: bits - 1], ~sign)


class Statistics(RowReduction):
    """A row's inverse root, and for layernorm its sum. One beat a cycle.

    Members:
        result: Has the fields `inverse` (r), `shift` (half the total's leading zeros) and `sum`.
    """

    def __init__(self, spec: Norm) -> None:
        self._spec, plan, codes = spec, spec.plan, spec.codes
        # A total can be smaller only where every deviation is zero, and then r does not matter.
        most_zeros = plan.total_bits - plan.total(spec.exact.least_spread).bit_length()
        self._zeros_bits = max(most_zeros.bit_length(), 2)
        self._sum = shape_of((spec.length * codes.min, spec.length * codes.max))
        fields = {"inverse": shape_of(plan.root.result_range), "shift": self._zeros_bits - 1}
        summary = StructLayout(fields | ({"sum": self._sum} if spec.centred else {}))
        super().__init__(value=code_shape(spec.codes), summary=summary, lanes=spec.lanes)

    def build(self, m: Module, p: Pipeline) -> View:
        spec, plan = self._spec, self._spec.plan
        factors = self._centred_factors(m, p) if spec.centred else self._deviations(p)
        terms = lane_names("term", self.lanes)
        for term, (a, b) in zip(terms, factors, strict=True):
            p.start(term, Multiplier(a=a.shape(), b=b.shape(), target=spec.fpga), a=a, b=b)
        p.wait(*terms)
        none = Const(0, spec.exact.largest_spread.bit_length())
        self.fold(m, p, spread=Fold([p[term] for term in terms], operator.add, none))

        total = Signal(plan.total_bits)
        m.d.comb += total.eq(self._with_eps(p.spread))
        p.total = total
        p.stage("eps")
        self._normalise(p)
        mantissa = Cat(Const(0, plan.mantissa_bits), p.total[:-1])[-plan.mantissa_bits :]
        p.start("inverse", Evaluator(plan.root, spec.fpga), x=Cat(mantissa, p.zeros[0]))
        p.wait("inverse")

        row = View(self.result_shape, Signal(Shape.cast(self.result_shape), name="row"))
        m.d.comb += [row.inverse.eq(p.inverse), row.shift.eq(p.zeros[1:])]
        if spec.centred:
            m.d.comb += row.sum.eq(p.sum)
        return row

    def _deviations(self, p: Pipeline) -> list[tuple[Value, Value]]:
        """The two factors of each lane's share of rmsnorm's spread."""
        names = lane_names("deviation", self.lanes)
        for name, code in zip(names, p.values, strict=True):
            p[name] = less_zero_point(self._spec, code)
        p.stage("square")
        return [(p[name], p[name]) for name in names]

    def _centred_factors(self, m: Module, p: Pipeline) -> list[tuple[Value, Value]]:
        """The two factors of each lane's share of layernorm's spread, L * sum(x**2) - S**2.

        A beat takes the sum from s to s', which adds x * (s + s') to its square for each lane. So
        the spread is the sum of x * (L * x - s - s'), and nothing ever has to square S.
        """
        spec = self._spec
        multiples, factors = lane_names("multiple", self.lanes), lane_names("factor", self.lanes)
        for multiple, code in zip(multiples, p.values, strict=True):
            p.start(multiple, ConstantMultiplier(code.shape(), spec.length), a=code)
        self.fold(m, p, sum=Fold(p.values, operator.add, Const(0, self._sum)))
        before = Signal(self._sum, name="sum_before")
        with m.If(p.enable & p.valid(self.taken)):
            m.d.sync += before.eq(Mux(p.end, 0, p.sum))
        p.both_sums = before + p.sum
        p.stage("both_sums")
        p.wait(*multiples)

        # L * x is at one end of the range at most, while each sum can be at the other.
        shape = signed(self._sum.width + 2)
        for factor, multiple in zip(factors, multiples, strict=True):
            p[factor] = resized(p[multiple] - p.both_sums, shape)
        p.stage("square")
        return [(code, p[factor]) for code, factor in zip(p.values, factors, strict=True)]

    def _with_eps(self, spread: Value) -> Value:
        """The bits of eps below the spread's point need no adder."""
        fraction, eps = self._spec.plan.total_fraction, self._spec.plan.eps
        if fraction <= 0:
            return spread.shift_left(fraction) + eps
        return Cat(Const(eps % (1 << fraction), fraction), spread + (eps >> fraction))

    def _normalise(self, p: Pipeline) -> None:
        """Shift `total` until it leads with a one, and count the places in `zeros`."""
        p.zeros = Const(0, unsigned(0))
        for power in reversed(range(self._zeros_bits)):
            empty = ~p.total[-(1 << power) :].any()
            p.zeros = Cat(empty, p.zeros)
            p.total = Mux(empty, p.total.shift_left(1 << power)[: len(p.total)], p.total)
            p.stage(f"by{1 << power}")
