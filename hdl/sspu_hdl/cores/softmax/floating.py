"""The hardware of the plan for floats: a way in to fixed point, and a way out of it."""

from collections.abc import Sequence

from amaranth import Cat, Const, Module, Mux, Value, unsigned
from amaranth.hdl import ShapeLike
from amaranth.lib.data import StructLayout

from sspu_golden.cores.softmax.floating import FloatPlan, FloatRequirements
from sspu_golden.formats import Float
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import below_one, shift_right
from sspu_hdl.parts.float_fields import Fields
from sspu_hdl.parts.float_stages import round_and_pack, saturated_distance
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator
from sspu_hdl.parts.rows import RowReduction
from sspu_hdl.parts.table import Table

from .passes import SoftmaxArithmetic, scale_by_setting
from .tailored import ShiftedSum


def float_rank(fmt: Float, pattern: Value) -> Value:
    """An unsigned number in the floats' order. The two zeros are alike, and any NaN is above +∞."""
    fields = Fields(fmt, pattern)
    has_sign = Mux(fields.mantissa.any(), ~fields.is_special, fields.hidden_bit)
    is_negative = pattern[-1] & has_sign
    return Cat(fields.magnitude ^ is_negative.replicate(fmt.bits - 1), ~is_negative)


def _distance_layout(plan: FloatPlan) -> StructLayout:
    """`is_nan` is the same for a whole row."""
    return StructLayout({"near": plan.near_bits, "is_far": 1, "is_nan": 1})


def _term_layout(plan: FloatPlan) -> StructLayout:
    """A mantissa's leading one is left out."""
    return StructLayout({"fraction": plan.mantissa_fraction, "shift": plan.shift_bits})


class Aligner(Datapath):
    """The float of a `rank` in fixed point. The `value` of a coarse one means nothing."""

    def __init__(self, plan: FloatPlan, fmt: Float, rate: Table) -> None:
        self._format, self._plan, self._rate = fmt, plan, rate
        self._bits = plan.near_bits + fmt.mantissa + 1
        flags = {"is_coarse": 1, "is_masked": 1, "is_nan": 1}
        super().__init__(
            {"rank": fmt.bits, **rate.operands}, StructLayout({"value": self._bits + 1, **flags})
        )

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, fmt = self._plan, self._format
        p.purpose("splits the score into its sign and its size")
        p.is_negative = ~p.rank[-1]
        p.magnitude = p.rank[:-1] ^ p.is_negative.replicate(fmt.bits - 1)
        p.stage("unpack")
        self._rate.read(m, p)
        fields = Fields(fmt, p.magnitude)
        p.purpose("takes the float apart, and finds how far it must shift")
        p.is_special, p.hidden_bit = fields.is_special, fields.hidden_bit
        p.aligned = Cat(Const(0, plan.near_bits), fields.mantissa, p.hidden_bit)
        p.drop = p.top_exponent - fields.scale(p.hidden_bit)
        p.stage("limit")
        p.purpose("limits the shift")
        p.is_coarse = p.drop[-1]
        p.places = saturated_distance(p.drop[:-1], self._bits.bit_length())
        p.stage("align")
        shift_right(p, ["aligned"], "places")
        value = Cat(p.aligned, 0) ^ p.is_negative.replicate(self._bits + 1)
        p.purpose("applies the sign, and marks the special scores")
        p.word = Cat(
            value, p.is_coarse, p.is_special & p.is_negative, p.is_special & ~p.is_negative
        )
        p.stage("signed")
        return p.word


class FloatExponential(Datapath):
    """The term of a `distance`, above its `is_nan`. Where `absent`, it is shifted out of sight."""

    def __init__(self, plan: FloatPlan, rate: Table, target: Target = ECP5) -> None:
        self._plan, self._rate, self._target = plan, rate, target
        operands = {"distance": _distance_layout(plan), "absent": unsigned(1), **rate.operands}
        super().__init__(operands, 1 + _term_layout(plan).size)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, kept = self._plan, self._plan.power.input_bits
        p.purpose("finds whether the term vanishes")
        p.near, p.is_nan = p.distance.near, p.distance.is_nan
        p.vanishes = p.absent | p.distance.is_far
        scale_by_setting(m, p, "product", "near", self._rate, "factor", self._target)

        exponent = p.product[plan.rate_surplus :]
        p.purpose("splits the exponent into a shift and a fraction")
        p.shift = below_one(exponent[kept:], plan.shift_bits, force=p.vanishes)
        p.start("power", Evaluator(plan.power, self._target), x=exponent[:kept])
        p.wait("power")
        return Cat(p.is_nan, p.power[: plan.mantissa_fraction], p.shift)


class FloatInverse(ShiftedSum):
    """Twice the reciprocal of the mantissa of a row's total, and the total's octave."""

    def __init__(self, plan: FloatPlan, *, length: int, lanes: int, target: Target = ECP5) -> None:
        # Each term is under 2.
        self._plan, self._octaves, self._target = plan, (2 * length - 1).bit_length(), target
        octave = range(max(self._octaves, 2))
        summary = StructLayout({"fraction": plan.inverse_fraction, "octave": octave, "is_nan": 1})
        super().__init__(value=1 + _term_layout(plan).size, summary=summary, lanes=lanes)

    def build(self, m: Module, p: Pipeline) -> Value:
        plan, point = self._plan, self._plan.term_fraction
        p.purpose("takes each term apart")
        p.is_nan = p.values[0][0]
        terms = [_term_layout(plan)(value[1:]) for value in p.values]
        reach = (point + 1).bit_length()
        shifted = [(Cat(term.fraction, 1), saturated_distance(term.shift, reach)) for term in terms]
        self.invert(
            m, p, shifted, plan.reciprocal, point=point, octaves=self._octaves, target=self._target
        )
        return Cat(p.inverse[: plan.inverse_fraction], p.octave, p.is_nan)


class FloatQuotient(Datapath):
    """A `term` times its row's `inverse`, as the nearest float. Ties go up."""

    def __init__(
        self, plan: FloatPlan, result: Float, inverse: ShapeLike, target: Target = ECP5
    ) -> None:
        self._plan, self._format, self._target = plan, result, target
        super().__init__({"term": _term_layout(plan), "inverse": inverse}, result.bits)

    def build(self, m: Module, p: Pipeline) -> Value:
        fmt = self._format
        p.purpose("unpacks the term and the row's inverse")
        p.shift, p.octave, p.nan = p.term.shift, p.inverse.octave, p.inverse.is_nan
        p.a, p.b = Cat(p.term.fraction, 1), Cat(p.inverse.fraction, 1)
        p.stage("multiply")
        p.purpose("finds how far the result is above the subnormals")
        unit = Multiplier(a=p.a.shape(), b=p.b.shape(), target=self._target)
        p.start("product", unit, a=p.a, b=p.b)
        # The binades between the result and the subnormals, if the product is under 2.
        p.room = Const(fmt.bias - 2) - p.octave - p.shift
        p.wait("product")

        p.purpose("finds the result's exponent and its shift")
        p.value = p.product[self._plan.product_surplus(fmt) :]
        is_subnormal, carry = p.room[-1], p.value[-1]
        below = saturated_distance((-p.room)[: len(p.room) - 1], len(p.value).bit_length())
        p.places = Mux(is_subnormal, below, carry)
        p.exponent = Mux(is_subnormal, 0, p.room[: fmt.exponent - 1] + carry)
        p.stage("denormalise")
        shift_right(p, ["value"], "places")

        p.sign, p.sticky, p.special = Const(0), Const(1), p.nan
        return round_and_pack(p, fmt, p.value[:-1])


class FloatArithmetic(SoftmaxArithmetic):
    block_ram_bits = 1 << 15  # Two block RAMs are worth some hundred registers.

    def __init__(
        self, plan: FloatPlan, requirements: FloatRequirements, rate: Table, target: Target
    ) -> None:
        self._rate = rate
        self._plan, self._requirements, self._target = plan, requirements, target

    def subtract(self, p: Pipeline, largest: Value, ranks: dict[str, Value]) -> None:
        plan, fmt = self._plan, self._requirements.operand
        p.start("top", Aligner(plan, fmt, self._rate), rank=largest)
        for name, rank in ranks.items():
            p.start(f"{name}_aligned", Aligner(plan, fmt, self._rate), rank=rank)
            p[f"{name}_differs"] = rank != largest
        p.wait("top")

        for name in ranks:
            x, top = p[f"{name}_aligned"], p.top
            p.purpose("takes each score from the row's largest")
            p[name] = (top.value - x.value)[: len(x.value)]
            is_apart = (x.is_coarse | top.is_coarse) & p[f"{name}_differs"]
            p[f"{name}_is_far"] = x.is_masked | is_apart
        p.is_nan = p.top.is_nan
        p.stage("subtracted")
        for name in ranks:
            near, beyond = p[name][: plan.near_bits], p[name][plan.near_bits :]
            p.purpose("marks the distances that are too far to count")
            p[name] = Cat(near, p[f"{name}_is_far"] | beyond.any(), p.is_nan)

    def exponentials(self, p: Pipeline, distances: Sequence[str]) -> list[Datapath]:
        return [FloatExponential(self._plan, self._rate, self._target) for _ in distances]

    def summation(self, lanes: int) -> tuple[RowReduction, int]:
        length = self._requirements.length
        inverse = FloatInverse(self._plan, length=length, lanes=lanes, target=self._target)
        return inverse, _term_layout(self._plan).size

    def divide(self, p: Pipeline, terms: dict[str, Value], summary: Value) -> None:
        fmt = self._requirements.result
        for result, term in terms.items():
            unit = FloatQuotient(self._plan, fmt, summary.shape(), self._target)
            p.start(result, unit, term=term, inverse=summary)
        p.wait(*terms)
