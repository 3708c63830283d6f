"""The norms on floats, in three passes. `FloatPlan` names the steps.

i -> [elements | exponent] -> [elements | align, spread, inverse root] -> last pass -> o
"""

import operator
from typing import Generic, TypeVar

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value, signed, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib import stream, wiring
from amaranth.lib.data import StructLayout, View

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.floats import FloatNorm, FloatPlan, ProductPlan, SumPlan
from sspu_golden.cores.norm.tables import EPS
from sspu_hdl.parts.arithmetic import code_shape, shift_right
from sspu_hdl.parts.float_stages import saturated_distance
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import shape_of
from sspu_hdl.parts.rows import Fold, MarksLayout, RowBeat, RowBeatLayout, RowBuffer
from sspu_hdl.parts.streams import ElementsLayout, StreamPort, lane_names
from sspu_hdl.parts.table import Table, Tables

from .engine import NormEngine
from .fixed import Standardiser
from .float_ends import Aligner, RowExponent, to_float, top_shape, unpack
from .places import Places
from .statistics import Statistics, gathered, sum_shape

P = TypeVar("P", bound=FloatPlan)

_LANE_BUFFER_BITS = 1 << 14  # A block RAM in each lane is worth some hundred registers there.


def _lane(norm: FloatNorm, top: Shape) -> StructLayout:
    """An element after the first pass: its row's `RowExponent`, below the element itself."""
    return StructLayout({"top": top, "nan": 1, "x": norm.operand.bits})


class FloatStatistics(Statistics):
    """The inverse root of a row of floats, and what else the last pass needs. One beat a cycle.

    Members:
        result: Has the fields `inverse` and `nan`. For a `ProductPlan` it has `exponent`, which
            is z // 2 - E. For a `SumPlan` it has `shift` (z // 2), `top` (E) and layernorm's `sum`.
            With `mixed`, a `SumPlan` has `exponent` too.
    """

    def __init__(
        self, spec: Norm, norm: FloatNorm, plan: FloatPlan, settings: Table, *, mixed: bool = False
    ) -> None:
        self._norm, self._plan, self._settings = norm, plan, settings
        self._top = top_shape(norm.operand, settings)
        self._lane = _lane(norm, self._top)
        rows = self._fine = norm.rows(plan.fraction, signed=norm.centred)
        self._has_exponent, fields = mixed or isinstance(plan, ProductPlan), {}
        if isinstance(plan, SumPlan):
            fields = {"shift": unsigned(plan.zeros_bits - 1), "top": self._top}
            if norm.centred:
                self._fine = norm.rows(plan.fine_fraction, signed=True)
                fields["sum"] = sum_shape(self._fine)
        if self._has_exponent:
            fields["exponent"] = shape_of((1 - (1 << self._top.width), plan.most_shift))
        fields["nan"] = unsigned(1)
        value = unsigned(self._lane.size)
        super().__init__(
            spec,
            rows,
            value=value,
            zeros_bits=plan.zeros_bits,
            fields=fields,
            context=settings.operands,
        )

    def build(self, m: Module, p: Pipeline) -> View:
        plan, lanes = self._plan, [self._lane(value) for value in p.values]
        p.purpose("finds how far the row's exponent is above that of eps")
        p.top, p.nan = lanes[0].top, lanes[0].nan
        codes = lane_names("code", self.lanes)
        for code, lane in zip(codes, lanes, strict=True):
            aligner = Aligner(self._norm.operand, self._top, self._fine.codes)
            p.start(code, aligner, x=lane.x, top=p.top)
        self._settings.read(m, p)
        p.above_eps = (p.top - p.least_exponent)[: len(p.top)]
        p.stage("above_eps")
        p.purpose("limits the shift of eps")
        # After this many steps of two bits, nothing is left of eps.
        p.above_eps = saturated_distance(
            p.above_eps, min((plan.total_bits // 2).bit_length(), len(p.top))
        )
        p.wait(*codes)

        cut = self._fine.codes.bits - self._rows.codes.bits
        coarse = ElementsLayout(code_shape(self._rows.codes), self.lanes)
        p.purpose("cuts each code to the bits that the spread needs")
        p.values = coarse(Cat(p[code][cut:] for code in codes))
        fine_sum = Fold([p[code] for code in codes], operator.add, Const(0, sum_shape(self._fine)))
        self.spread(m, p, fine_sum=fine_sum)

        self._scale_eps(m, p)
        self.invert(m, p, p.spread.shift_left(plan.total_fraction) + p.eps)
        p.purpose("halves the count of zeros, for the root")
        p.shift = p.zeros[1:]
        if self._has_exponent:
            p.exponent = p.shift - p.top
        elif self._norm.centred:
            p.sum = p.fine_sum
        return self.summary(m, p)

    def _scale_eps(self, m: Module, p: Pipeline) -> None:
        """Name `eps` as it is at the row's exponent. Shifting a constant takes only one stage."""
        self._settings.read(m, p)
        if self._settings.constant("eps") is not None:
            p.purpose("shifts eps to the row's exponent")
            p.eps = p.eps >> p.above_eps.shift_left(1)
            p.stage("scaled_eps")
            return
        # Steps of two bits keep the even bits and the odd ones apart.
        bits = len(p.eps)
        p.even, p.odd = p.eps[0::2], p.eps[1::2]
        shift_right(p, ["even", "odd"], "above_eps")
        p.eps = Cat(p["odd" if bit % 2 else "even"][bit // 2] for bit in range(bits))


class _FloatNorm(NormEngine, Generic[P]):
    """A norm whose first pass finds the exponent that each row is aligned to.

    Members:
        i, o: Lanes are bit patterns of the input's type, and of the result's.
    """

    def __init__(self, spec: Norm, norm: FloatNorm, plan: P, tables: Tables) -> None:
        self.norm, self.plan, self.top = norm, plan, top_shape(norm.operand, tables[EPS])
        self.block_ram_bits = _LANE_BUFFER_BITS * spec.lanes
        super().__init__(spec, tables, unsigned(norm.operand.bits), unsigned(norm.result.bits))

    def prepare(
        self, m: Module, rows: StreamPort[RowBeat], marks: MarksLayout
    ) -> StreamPort[RowBeat]:
        largest = RowExponent(self.norm.operand, self.tables[EPS], self.lanes)
        m.submodules.exponents = first = RowBuffer(
            largest, marks, beats=self.spec.row_beats, block_ram_bits=self.block_ram_bits
        )
        self.buffers = (first.size("inputs, for their exponent"),)
        wiring.connect(m, rows, first.i)

        lane = unsigned(_lane(self.norm, self.top).size)
        prepared = stream.Signature(RowBeatLayout(lane, marks)).create(path=("with_exponent",))
        p = Pipeline(m, prepared.ready)
        p.purpose("puts the row's exponent beside each element")
        p.beat, p.exponent = first.o.payload.beat, first.o.payload.summary
        p.stage("prepared")
        m.d.comb += [
            prepared.payload.values.eq(Cat(Cat(p.exponent, value) for value in p.beat.values)),
            prepared.payload.marks.eq(p.beat.marks),
            prepared.valid.eq(p.valid(first.o.valid)),
            first.o.ready.eq(prepared.ready),
        ]
        return prepared

    def statistics(self) -> Statistics:
        return FloatStatistics(self.spec, self.norm, self.plan, self.tables[EPS])


class Unpacker(Datapath):
    """An element's parts, with its row's exponent added to its own. Latency 2.

    Members:
        x, row: The element's bit pattern, and the statistics of its row.
    """

    def __init__(
        self, norm: FloatNorm, plan: ProductPlan, top: Shape, statistics: ShapeLike
    ) -> None:
        self._fmt = norm.operand
        # No element's exponent is above its row's.
        least = 2 - (1 << top.width)
        parts = {
            "sign": 1,
            "significand": norm.operand.mantissa + 1,
            "exponent": shape_of((least, plan.most_shift)),
            "inverse": shape_of(plan.root.result_range),
            "nan": 1,
        }
        super().__init__({"x": norm.operand.bits, "row": statistics}, StructLayout(parts))

    def build(self, m: Module, p: Pipeline) -> View:
        unpack(p, self._fmt)
        p.purpose("adds the row's exponent to the element's")
        p.exponent, p.inverse, p.nan = p.scale + p.row.exponent, p.row.inverse, p.row.nan
        p.stage("exponent")
        return gathered(m, p, self.result_shape)


class Product(Datapath):
    """An element times its row's inverse root and its weight, as a float. One result a cycle.

    Parameters:
        places: Has the columns `negative`, `gain`, and `room`.
    """

    def __init__(
        self, spec: Norm, norm: FloatNorm, plan: ProductPlan, places: Places, element: ShapeLike
    ) -> None:
        self._fmt, self._plan, self._places, self._target = norm.result, plan, places, spec.fpga
        super().__init__({"element": element, **places.shapes}, norm.result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, places = self._plan, self._places
        p.purpose("joins the weight's sign and exponent with the element's")
        p.sign, p.nan = p.element.sign ^ places.value(p, "negative"), p.element.nan
        p.limit = p.element.exponent + places.value(p, "room")
        places.multiply(p, "factor", p.element.inverse, "gain")

        p.purpose("drops the factor's spare bits")
        p.factor = Cat(p.factor, Const(0, plan.factor_bits))[plan.factor_cut :][: plan.factor_bits]
        # With one register between two products, synth_ice40 packs it into both, and loses one.
        p.stage("factor")

        a, b = p.element.significand, p.factor
        p.start("product", Multiplier(a=a.shape(), b=b.shape(), target=self._target), a=a, b=b)
        p.wait("product")
        p.purpose("limits how far the product may be normalised")
        p.limit = Mux(p.limit[-1], 0, p.limit[:-1])
        p.stage("window")

        # The product starts so far to the right that it would round to zero.
        p.window = Cat(p.product[plan.product_cut :], Const(0, self._fmt.mantissa + 2))
        return to_float(p, self._fmt)


class ProductNorm(_FloatNorm[ProductPlan]):
    """RMSNorm with no bias."""

    def by_row(self, statistics: ShapeLike) -> Datapath:
        return Unpacker(self.norm, self.plan, self.top, statistics)

    def by_place(self, element: ShapeLike) -> Datapath:
        return Product(self.spec, self.norm, self.plan, self.places, element)


class FloatStandardiser(Datapath):
    """A `Standardiser` for the bit pattern `x`. The result has the fields `normal` and `nan`."""

    def __init__(self, spec: Norm, norm: FloatNorm, plan: SumPlan, statistics: ShapeLike) -> None:
        self._fmt, self._plan, self._target = norm.operand, plan, spec.fpga
        self._rows = norm.rows(plan.fine_fraction, signed=True)
        result = StructLayout({"normal": signed(plan.normal_bits), "nan": 1})
        super().__init__({"x": norm.operand.bits, "row": statistics}, result)

    def build(self, m: Module, p: Pipeline) -> View:
        top = p.row.top
        p.start("code", Aligner(self._fmt, top.shape(), self._rows.codes), x=p.x, top=top)
        p.wait("code")
        unit = Standardiser(self._rows, self._plan, p.row.shape(), self._target)
        p.start("normal", unit, x=p.code, row=p.row)
        p.purpose("marks each element of a row that has a NaN")
        p.nan = p.row.nan
        p.wait("normal")
        return gathered(m, p, self.result_shape)


class Sum(Datapath):
    """`normal * gain + bias`, as a float. One result a cycle.

    Parameters:
        places: Has the columns `gain`, `bias`, and `room`.
    """

    def __init__(self, norm: FloatNorm, plan: SumPlan, places: Places, element: ShapeLike) -> None:
        self._fmt, self._plan, self._places = norm.result, plan, places
        super().__init__({"element": element, **places.shapes}, norm.result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, places = self._plan, self._places
        p.purpose("multiplies by the weight")
        p.nan = p.element.nan
        places.multiply(p, "product", p.element.normal, "gain")
        total = Signal(signed(plan.sum_bits))
        m.d.comb += total.eq(p.product.shift_right(plan.product_cut) + places.value(p, "bias"))
        p.total = total
        p.stage("biased")

        # With zeros below it, even a sum of one bit can move to the top.
        p.window = Cat(Const(0, self._fmt.mantissa + 2), p.total[:-1])
        p.sign, p.limit = p.total[-1], places.value(p, "room")
        return to_float(p, self._fmt, twos_complement=True)


class SumNorm(_FloatNorm[SumPlan]):
    """LayerNorm, and RMSNorm with a bias."""

    def by_row(self, statistics: ShapeLike) -> Datapath:
        return FloatStandardiser(self.spec, self.norm, self.plan, statistics)

    def by_place(self, element: ShapeLike) -> Datapath:
        return Sum(self.norm, self.plan, self.places, element)
