"""What the first pass learns about a row. `NormPlan` names the steps."""

import operator

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.lib.data import StructLayout, View

from sspu_golden.cores.norm import Norm
from sspu_hdl.parts.arithmetic import code_shape, resized
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.polynomial import Evaluator, shape_of
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.streams import lane_names

from .arithmetic import less_zero_point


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
