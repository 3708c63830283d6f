"""One lane of `rescale`: add the bias, multiply, shift, round and clamp."""

from amaranth import Cat, Const, Module, Mux, Shape, Value, signed

from sspu_golden.cores.rescale import Rescale
from sspu_golden.cores.rescale.plan import NUDGE_PLACE, saturating_place
from sspu_golden.cores.rescale.sharing import CONSTANTS, RescaleGeometry
from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing import Column
from sspu_golden.sharing.channels import CHANNELS, across_lanes
from sspu_hdl.parts.arithmetic import SHIFT_BITS_A_STAGE, at_least, code_shape, overflows, resized
from sspu_hdl.parts.codes import within
from sspu_hdl.parts.multiplier import Multiplier
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.table import Table, shape_of


def _constants(geometry: RescaleGeometry, lanes: int) -> dict[str, Column]:
    return {name: across_lanes(geometry.table(CHANNELS), name, lanes) for name in CONSTANTS}


def varying_constants(geometry: RescaleGeometry, lanes: int) -> dict[str, Shape]:
    """Those that differ between channels or contexts, and so are operands of a `Requantiser`."""
    return {name: shape_of(c.span) for name, c in _constants(geometry, lanes).items() if c.bits}


class Requantiser(Datapath):
    """`x` plus `offset`, times `multiplier`, over a power of two, as a result code. One a cycle.

    A value that must saturate is not clamped on the way. It loses its top bits, and sets
    `outside`, for which the last stage gives the limit on the side of `negative`. Each step
    returns the span of its value, so that nothing is built for a value that cannot occur.

    Parameters:
        spec: The core, or any member of it.
        geometry: Gives the range of each constant.
        result: The settings `zero`, `low` and `high`.
    """

    def __init__(self, spec: Rescale, geometry: RescaleGeometry, result: Table) -> None:
        self._spec, self._geometry, self._result = spec, geometry, result
        self._constants = _constants(geometry, spec.lanes)
        operands = {"x": code_shape(spec.in_format), **varying_constants(geometry, spec.lanes)}
        super().__init__({**operands, **result.operands}, code_shape(spec.result))

    def build(self, m: Module, p: Pipeline) -> Value:
        for name, column in self._constants.items():
            if not column.bits:
                p.steady(name, Const(column.low))
        p.steady("outside", Const(0))
        halves = self._shift(p, self._multiply(p, self._add_offset(p)))
        self._result.read(m, p)
        self._clamp(p, self._round(p, halves))
        return p.y

    def _narrow(self, p: Pipeline, name: str, span: Range, bits: int) -> Range:
        """Keep `bits` bits at most. Only a value whose span needs more can be `outside`."""
        p[name] = within(p[name], span)
        if len(p[name]) > bits:
            p.purpose("finds whether the value is past every result")
            p.outside = p.outside | overflows(p[name], bits)
            p[name] = resized(p[name], signed(bits))
        return max(span[0], -1 << bits - 1), min(span[1], (1 << bits - 1) - 1)

    def _add_offset(self, p: Pipeline) -> Range:
        is_signed, offset = self._constants["is_signed"], self._constants["offset"]
        half = 1 << len(p.x) - 1
        code = Cat(p.x, p.x[-1] & p.is_signed).as_signed() if is_signed.bits else p.x
        low = offset.low - (half if is_signed.high else 0)
        high = offset.high + (half if is_signed.low else 2 * half) - 1
        # Both signs, even if the sum has only one, so that later stages have one case.
        span = min(low, -1), max(high, 0)
        total = code + p.offset if any(offset.span) else code
        p.purpose("adds the channel's offset")
        p.sum = within(total if total.shape().signed else Cat(total, 0).as_signed(), span)
        p.stage("multiply")
        return span

    def _multiply(self, p: Pipeline, sums: Range) -> Range:
        longest = self._geometry.least_shift + self._constants["shift"].high
        p.purpose("keeps the sum's sign")
        p.negative = p.sum[-1]
        bits = max(saturating_place(longest, self._spec.result.bits), 1) + 1
        (low, high), multiplier = self._narrow(p, "sum", sums, bits), self._constants["multiplier"]
        if multiplier.span == (1, 1):
            p.product = p.sum
            p.stage("product")
        else:
            unit = Multiplier(a=p.sum.shape(), b=p.multiplier.shape(), target=self._spec.fpga)
            p.start("product", unit, a=p.sum, b=p.multiplier)
            p.wait("product")
        return min(low * multiplier.high, -1), high * multiplier.high

    def _shift(self, p: Pipeline, products: Range) -> Range:
        """Leave `halves`: the product in halves of a result step, rounded down."""
        point, cut = self._geometry.least_shift - 1, self._geometry.low_zeros
        rounds_twice = self._constants["rounds_twice"].high
        most_nudge = rounds_twice << NUDGE_PLACE
        span = (
            (products[0] << cut) - most_nudge >> point,
            (products[1] << cut) + most_nudge >> point,
        )
        p.halves = p.product
        if rounds_twice:
            dropped = min(point, NUDGE_PLACE)
            away = Cat(p.rounds_twice, p.rounds_twice & p.negative).as_signed()
            nudge = away.shift_left(NUDGE_PLACE - dropped)
            p.purpose("adds the nudge of the first rounding")
            p.halves, cut = p.product.shift_right(dropped - cut) + nudge, dropped
            p.stage("nudged")
        p.purpose("drops the bits below the point")
        p.halves = p.halves.shift_right(point - cut)

        kept, longest = self._spec.result.bits + 2, self._constants["shift"].high
        for low in reversed(range(0, longest.bit_length(), SHIFT_BITS_A_STAGE)):
            to_come = min(longest, (1 << low + SHIFT_BITS_A_STAGE) - 1)
            span = self._narrow(p, "halves", span, kept + to_come)
            p.purpose("shifts right, by some bits of the channel's shift")
            p.halves = p.halves >> p.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.stage(f"shifted{low}")
        return self._narrow(p, "halves", span, kept)

    def _round(self, p: Pipeline, halves: Range) -> Range:
        """One adder rounds a half up and adds the zero point."""
        zero = self._result.span("zero")
        span = (halves[0] + 1 >> 1) + zero[0], (halves[1] + 1 >> 1) + zero[1]
        p.code = within((p.halves + (p.zero.shift_left(1) | 1)).shift_right(1), span)
        p.stage("compare")
        return span

    def _compare(self, p: Pipeline, name: str, limit: str, codes: Range, *, beyond: int) -> None:
        """Name whether the code is at least a limit plus `beyond`, which is 0 or 1."""
        least, most = (end + beyond for end in self._result.span(limit))
        holds: Value
        if codes[0] >= most or codes[1] < least:
            holds = Const(codes[0] >= most, 1)
        elif least == most:
            holds = at_least(p.code, least)
        else:
            holds = p.code > p[limit] if beyond else p.code >= p[limit]
        if not isinstance(p.outside, Const):
            p[name] = Mux(p.outside, ~p.negative, holds)
        elif isinstance(holds, Const):
            p.steady(name, holds)
        else:
            p[name] = holds

    def _clamp(self, p: Pipeline, codes: Range) -> None:
        p.purpose("compares the code with its limits")
        self._compare(p, "reaches_low", "low", codes, beyond=0)
        self._compare(p, "passes_high", "high", codes, beyond=1)
        bits = self._spec.result.bits
        p.code = resized(p.code, signed(bits))
        p.stage("clamp")
        p.purpose("holds the code within its limits")
        p.y = resized(Mux(p.passes_high, p.high, Mux(p.reaches_low, p.code, p.low)), signed(bits))
        p.stage("output")
