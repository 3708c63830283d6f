"""The hardware of the tailored plan, in which each term is a mantissa and a shift."""

import operator
from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Shape, Value, unsigned

from sspu_golden.cores.softmax.requirements import Requirements
from sspu_golden.cores.softmax.tables import RATE, RESULT, TRIM
from sspu_golden.cores.softmax.tailored import Rate, TailoredPlan
from sspu_golden.polynomial import Polynomial
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import below_one, shift_right
from sspu_hdl.parts.codes import with_top_bit_flipped
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator
from sspu_hdl.parts.rows import Fold, RowReduction
from sspu_hdl.parts.streams import lane_names
from sspu_hdl.parts.table import Table, Tables

from .passes import SoftmaxArithmetic, normalise, scale_by_setting


def _term_shape(plan: TailoredPlan) -> Shape:
    """The shift, above the mantissa."""
    return unsigned(plan.mantissa_bits + plan.shift_bits)


class TailoredExponential(Datapath):
    """The term of a `distance` of `bits` bits. Where `absent`, it is shifted out of sight."""

    def __init__(
        self, plan: TailoredPlan, rate: Table, *, bits: int, target: Target = ECP5
    ) -> None:
        self._plan, self._rate, self._target = plan, rate, target
        super().__init__(
            {"distance": unsigned(bits), "absent": 1, **rate.operands}, _term_shape(plan)
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        plan = self._plan
        p.purpose("finds whether the term vanishes")
        p.near = p.distance[: plan.near_bits]
        p.vanishes = p.absent | p.distance[plan.near_bits :].any()
        if plan.rate:
            self._compute(m, p, plan.rate)
        else:
            p.start("word", Evaluator(plan.power, self._target), x=p.near)
            p.wait("word")
            p.purpose("takes the table's word apart")
            p.mantissa, p.shift = p.word[: plan.mantissa_bits], p.word[plan.mantissa_bits :]
        p.term = Cat(p.mantissa, p.shift | p.vanishes.replicate(plan.shift_bits))
        p.stage("term")
        return p.term

    def _compute(self, m: Module, p: Pipeline, rate: Rate) -> None:
        plan, kept = self._plan, self._plan.power.input_bits
        p.is_largest = p.near == 0
        p.coarse = p.near[rate.cut :]
        scale_by_setting(m, p, "product", "coarse", self._rate, "factor", self._target)

        exponent = p.product.shift_right(rate.fraction - kept)
        p.whole = exponent[kept : kept + plan.shift_bits]
        p.vanishes = p.vanishes | exponent[kept + plan.shift_bits :].any()
        p.start("power", Evaluator(plan.power, self._target), x=exponent[:kept])
        p.wait("power")

        # 2**-f is below 1, so as a mantissa it needs one more shift. Only the largest term is 1.
        one = 1 << (plan.mantissa_bits - 1)
        p.mantissa = Mux(p.is_largest, one, below_one(p.power, plan.mantissa_bits))
        p.shift = below_one(p.whole + ~p.is_largest, plan.shift_bits)


class ShiftedSum(RowReduction):
    """A summary that starts from the sum of terms which are each a mantissa and a shift."""

    def invert(
        self,
        m: Module,
        p: Pipeline,
        terms: Sequence[tuple[Value, Value]],
        reciprocal: Polynomial,
        *,
        point: int,
        octaves: int,
        target: Target,
    ) -> None:
        """Make the total's `p.octave`, and `p.inverse`, which is `reciprocal` of its fraction.

        A mantissa has one whole bit. The total has `octaves` of them, and `point` fraction bits.
        """
        names = lane_names("aligned", self.lanes)
        for name, (mantissa, shift) in zip(names, terms, strict=True):
            aligned = mantissa.shift_left(point + 1 - len(mantissa))
            p.start(name, _Shifter(len(aligned), len(shift)), value=aligned, places=shift)
        p.wait(*names)
        nothing = Const(0, point + octaves)
        self.fold(m, p, total=Fold([p[name] for name in names], operator.add, nothing))

        normalise(m, p, point=point, kept=reciprocal.input_bits)
        p.start("inverse", Evaluator(reciprocal, target), x=p.fraction)
        p.wait("inverse")


class RowInverse(ShiftedSum):
    """The octave of a row's total, above the gain's mantissa over the total's.

    If the table `trim` has a column, that mantissa is in it, and not in the plan's `reciprocal`.
    """

    def __init__(
        self, plan: TailoredPlan, trim: Table, *, length: int, lanes: int, target: Target = ECP5
    ) -> None:
        self._trim = trim
        self._plan, self._octaves, self._target = plan, length.bit_length(), target
        summary = unsigned(plan.inverse_bits + max(self._octaves - 1, 1).bit_length())
        super().__init__(
            value=_term_shape(plan), summary=summary, lanes=lanes, context=trim.operands
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, point = self._plan, self._plan.term_fraction
        terms = [(term[: plan.mantissa_bits], term[plan.mantissa_bits :]) for term in p.values]
        self.invert(
            m, p, terms, plan.reciprocal, point=point, octaves=self._octaves, target=self._target
        )
        bits = plan.inverse_bits
        p.purpose("holds the inverse below one")
        p.inverse = below_one(p.inverse, bits)
        if self._trim.shape.columns:
            p.stage("trim")
            scale_by_setting(m, p, "trimmed", "inverse", self._trim, "trim", self._target)
            p.inverse = p.trimmed[bits:][:bits]
        return Cat(p.inverse, p.octave)


class _Shifter(Datapath):
    """`value >> places`, for a lane whose neighbours shift by other amounts in the same stages."""

    def __init__(self, bits: int, place_bits: int) -> None:
        super().__init__({"value": bits, "places": place_bits}, bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        shift_right(p, ["value"], "places")
        return p.value


class Quotient(Datapath):
    """A `term` times its row's `inverse`, as the nearest code of `bits` bits.

    The `settings` have the rest of the result's format.
    """

    def __init__(
        self, plan: TailoredPlan, settings: Table, *, bits: int, inverse_bits: int, target: Target
    ) -> None:
        self._plan, self._settings, self._bits, self._target = plan, settings, bits, target
        operands = {"term": _term_shape(plan), "inverse": inverse_bits, **settings.operands}
        super().__init__(operands, bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, settings = self._plan, self._settings
        kept, _ = plan.window(self._bits)
        p.stage("multiply")
        p.purpose("adds the shifts of the term and the inverse")
        mantissa, inverse = p.term[: plan.mantissa_bits], p.inverse[: plan.inverse_bits]
        unit = Multiplier(a=mantissa.shape(), b=inverse.shape(), target=self._target)
        p.start("product", unit, a=mantissa, b=inverse)
        p.places = p.term[plan.mantissa_bits :] + p.inverse[plan.inverse_bits :]
        if settings.constant("skipped") != 0:
            p.places = p.places - settings.setting(m, p, "skipped")
            p.stage("skipped")
            p.places = Mux(p.places[-1], 0, p.places[:-1])
        p.wait("product")

        reach = (kept - 1).bit_length()
        p.vanishes = p.places[reach:].any()
        p.places = p.places[:reach]
        p.halves = p.product.shift_right(len(p.product) - kept)
        shift_right(p, ["halves"], "places")

        settings.read(m, p)
        rounded = (Mux(p.vanishes, 0, p.halves) + Cat(1, p.zero_above))[1:]
        p.purpose("rounds, and adds the zero point")
        p.rank = Cat(Cat(p.zero_below, Const(0, plan.dropped_bits))[: plan.dropped_bits], rounded)
        p.stage("saturate")
        p.purpose("saturates the result")
        p.code = with_top_bit_flipped(below_one(p.rank, self._bits), p.result_signed)
        p.stage("output")
        return p.code


class TailoredArithmetic(SoftmaxArithmetic):
    def __init__(
        self, plan: TailoredPlan, requirements: Requirements, tables: Tables, target: Target
    ) -> None:
        self._tables = tables
        self._plan, self._requirements, self._target = plan, requirements, target

    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        bits = self._requirements.operand.bits
        return [
            TailoredExponential(self._plan, self._tables[RATE], bits=bits, target=self._target)
            for _ in distances
        ]

    def summation(self, lanes: int) -> tuple[RowReduction, int]:
        length = self._requirements.length
        inverse = RowInverse(
            self._plan, self._tables[TRIM], length=length, lanes=lanes, target=self._target
        )
        return inverse, _term_shape(self._plan).width

    def divide(self, p: Pipeline, terms: dict[str, Value], summary: Value) -> None:
        bits, settings = self._requirements.result.bits, self._tables[RESULT]
        for result, term in terms.items():
            unit = Quotient(
                self._plan, settings, bits=bits, inverse_bits=len(summary), target=self._target
            )
            p.start(result, unit, term=term, inverse=summary)
        p.wait(*terms)
