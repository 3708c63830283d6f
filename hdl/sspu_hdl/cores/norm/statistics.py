"""What a norm gathers over a row: its spread, and from that its inverse root."""

import operator
from collections.abc import Mapping

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib.data import StructLayout, View

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.exact import CodeRows
from sspu_hdl.parts.arithmetic import resized
from sspu_hdl.parts.constant_multiplier import ConstantMultiplier
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Pipeline
from sspu_hdl.parts.polynomial import Evaluator, shape_of
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.streams import lane_names


def deviation_shape(rows: CodeRows) -> Shape:
    codes, largest = rows.codes, rows.largest_deviation
    if rows.centred:
        return shape_of((-largest, largest))
    return shape_of((codes.min - codes.zero, codes.max - codes.zero))


def sum_shape(rows: CodeRows) -> Shape:
    return shape_of((rows.length * rows.codes.min, rows.length * rows.codes.max))


def less_zero_point(rows: CodeRows, code: Value) -> Value:
    """rmsnorm's deviation."""
    return resized(code - rows.codes.zero, deviation_shape(rows)) if rows.codes.zero else code


def gathered(m: Module, p: Pipeline, layout: ShapeLike) -> View:
    """A value of a struct layout, whose every field is the pipeline's value of that name."""
    assert isinstance(layout, StructLayout)
    whole = View(layout, Signal(layout.size, name="gathered"))
    m.d.comb += [whole[name].eq(p[name]) for name in layout.members]
    return whole


class Statistics(RowReduction):
    """The steps from a row of codes to its inverse root, for a subclass's `build`.

    Parameters:
        spec: The plan, the lanes and the target.
        rows: The codes that the spread is taken over.
        value: The shape of one lane.
        zeros_bits: The width of the count of the total's leading zeros.
        fields: The summary's fields, beside `inverse` (r).
        context: As for `RowReduction`.
    """

    def __init__(
        self,
        spec: Norm,
        rows: CodeRows,
        *,
        value: ShapeLike,
        zeros_bits: int,
        fields: dict[str, Shape],
        context: Mapping[str, int],
    ) -> None:
        self._spec, self._rows, self._zeros_bits = spec, rows, zeros_bits
        summary = StructLayout({"inverse": shape_of(spec.plan.root.result_range), **fields})
        super().__init__(value=value, summary=summary, lanes=spec.lanes, context=context)

    def spread(self, m: Module, p: Pipeline, **beside: Fold) -> None:
        """Name the `spread` of the codes in `p.values`, and for layernorm their `sum`.

        The folds `beside` are gathered along with that sum.
        """
        rows, target = self._rows, self._spec.fpga
        factors = self._centred_factors(m, p, beside) if rows.centred else self._deviations(p)
        terms = lane_names("term", self.lanes)
        # The lanes' blocks lie far apart, so a spare stage on each side covers the distance.
        if self.lanes > 1:
            p.stage("to_blocks")
        for term, names in zip(terms, factors, strict=True):
            a, b = (p[name] for name in names)
            p.start(term, Multiplier(a=a.shape(), b=b.shape(), target=target), a=a, b=b)
        p.wait(*terms)
        if self.lanes > 1:
            p.stage("from_blocks")
        none = Const(0, rows.largest_spread.bit_length())
        self.fold(m, p, spread=Fold([p[term] for term in terms], operator.add, none))

    def invert(self, m: Module, p: Pipeline, with_eps: Value) -> None:
        """Name the total's leading `zeros`, and its `inverse` root."""
        plan = self._spec.plan
        total = Signal(plan.total_bits)
        m.d.comb += total.eq(with_eps)
        p.purpose("adds eps to the spread")
        p.total = total
        p.stage("eps")
        self._normalise(p)
        mantissa = Cat(Const(0, plan.mantissa_bits), p.total[:-1])[-plan.mantissa_bits :]
        p.start("inverse", Evaluator(plan.root, self._spec.fpga), x=Cat(mantissa, p.zeros[0]))

    def summary(self, m: Module, p: Pipeline) -> View:
        """Each field is the pipeline's value of that name, once the inverse has arrived."""
        p.wait("inverse")
        return gathered(m, p, self.result_shape)

    def _deviations(self, p: Pipeline) -> list[tuple[str, str]]:
        """Name the two factors of each lane's share of rmsnorm's spread."""
        names = lane_names("deviation", self.lanes)
        p.purpose("takes the zero point from each element")
        for name, code in zip(names, p.values, strict=True):
            p[name] = less_zero_point(self._rows, code)
        p.stage("square")
        return [(name, name) for name in names]

    def _centred_factors(
        self, m: Module, p: Pipeline, beside: dict[str, Fold]
    ) -> list[tuple[str, str]]:
        """Name the two factors of each lane's share of layernorm's spread, L * sum(x**2) - S**2.

        A beat takes the sum from s to s', which adds x * (s + s') to its square for each lane. So
        the spread is the sum of x * (L * x - s - s'), and nothing ever has to square S.
        """
        sums = sum_shape(self._rows)
        multiples, factors = lane_names("multiple", self.lanes), lane_names("factor", self.lanes)
        for multiple, code in zip(multiples, p.values, strict=True):
            p.start(multiple, ConstantMultiplier(code.shape(), self._rows.length), a=code)
        self.fold(m, p, sum=Fold(p.values, operator.add, Const(0, sums)), **beside)
        before = Signal(sums, name="sum_before")
        with m.If(p.enable & p.valid(self.taken)):
            m.d.sync += before.eq(Mux(p.end, 0, p.sum))
        p.purpose("adds the row's sums before and after the beat")
        p.both_sums = before + p.sum
        p.stage("both_sums")
        p.wait(*multiples)

        # L * x is at one end of the range at most, while each sum can be at the other.
        shape = signed(sums.width + 2)
        p.purpose("takes both sums from the element times the row's length")
        for factor, multiple in zip(factors, multiples, strict=True):
            p[factor] = resized(p[multiple] - p.both_sums, shape)
        p.stage("square")
        p.purpose("hands each lane's two factors to its multiplier")
        codes = lane_names("operand", self.lanes)
        for name, code in zip(codes, p.values, strict=True):
            p[name] = code
        return list(zip(codes, factors, strict=True))

    def _normalise(self, p: Pipeline) -> None:
        """Shift `total` until it leads with a one, and count the places in `zeros`."""
        p.zeros = Const(0, unsigned(0))
        for power in reversed(range(self._zeros_bits)):
            empty = ~p.total[-(1 << power) :].any()
            p.purpose("shifts out leading zeros, and counts them")
            p.zeros = Cat(empty, p.zeros)
            p.total = Mux(empty, p.total.shift_left(1 << power)[: len(p.total)], p.total)
            p.stage(f"by{1 << power}")
