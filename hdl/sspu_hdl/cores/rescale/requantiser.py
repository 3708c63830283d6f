"""One lane of `rescale`: add the bias, multiply, shift, round and clamp."""

from amaranth import Cat, Const, Module, Mux, Shape, Value, signed

from sspu_golden.cores.rescale import Rescale
from sspu_golden.cores.rescale.plan import NUDGE_PLACE, saturating_place
from sspu_golden.cores.rescale.sharing import CONSTANTS, RescaleGeometry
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
    `outside`, for which the last stage gives the limit on the side of `negative`.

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
        self._add_offset(p)
        self._multiply(p)
        self._shift(p)
        self._result.read(m, p)
        self._round(p)
        self._clamp(p)
        return p.y

    def _narrow(self, p: Pipeline, name: str, bits: int) -> None:
        if len(p[name]) > bits:
            p.outside = p.outside | overflows(p[name], bits)
            p[name] = resized(p[name], signed(bits))

    def _add_offset(self, p: Pipeline) -> None:
        is_signed, offset = self._constants["is_signed"], self._constants["offset"]
        half = 1 << len(p.x) - 1
        code = Cat(p.x, p.x[-1] & p.is_signed).as_signed() if is_signed.bits else p.x
        low = offset.low - (half if is_signed.high else 0)
        high = offset.high + (half if is_signed.low else 2 * half) - 1
        # Signed even if it is never negative, so that later stages have one case.
        span = min(low, -1), high
        total = code + p.offset if any(offset.span) else code
        p.sum = within(total if total.shape().signed else Cat(total, 0).as_signed(), span)
        p.stage("multiply")

    def _multiply(self, p: Pipeline) -> None:
        longest = self._geometry.least_shift + self._constants["shift"].high
        p.negative = p.sum[-1]
        self._narrow(p, "sum", max(saturating_place(longest, self._spec.result.bits), 1) + 1)
        if self._constants["multiplier"].span == (1, 1):
            p.product = p.sum
            p.stage("product")
            return
        unit = Multiplier(a=p.sum.shape(), b=p.multiplier.shape(), target=self._spec.fpga)
        p.start("product", unit, a=p.sum, b=p.multiplier)
        p.wait("product")

    def _shift(self, p: Pipeline) -> None:
        """Leave `halves`: the product in halves of a result step, rounded down."""
        point, cut = self._geometry.least_shift - 1, self._geometry.low_zeros
        p.halves = p.product
        if self._constants["rounds_twice"].high:
            dropped = min(point, NUDGE_PLACE)
            away = Cat(p.rounds_twice, p.rounds_twice & p.negative).as_signed()
            nudge = away.shift_left(NUDGE_PLACE - dropped)
            p.halves, cut = p.product.shift_right(dropped - cut) + nudge, dropped
            p.stage("nudged")
        p.halves = p.halves.shift_right(point - cut)

        kept, longest = self._spec.result.bits + 2, self._constants["shift"].high
        for low in reversed(range(0, longest.bit_length(), SHIFT_BITS_A_STAGE)):
            self._narrow(p, "halves", kept + min(longest, (1 << low + SHIFT_BITS_A_STAGE) - 1))
            p.halves = p.halves >> p.shift[low : low + SHIFT_BITS_A_STAGE].shift_left(low)
            p.stage(f"shifted{low}")
        self._narrow(p, "halves", kept)

    def _round(self, p: Pipeline) -> None:
        """One adder rounds a half up and adds the zero point."""
        p.code = (p.halves + (p.zero.shift_left(1) | 1)).shift_right(1)
        p.stage("compare")

    def _reaches(self, p: Pipeline, limit: str) -> Value:
        fixed = self._result.constant(limit)
        reaches = p.code >= p[limit] if fixed is None else at_least(p.code, fixed)
        return Mux(p.outside, ~p.negative, reaches)

    def _clamp(self, p: Pipeline) -> None:
        p.reaches_low, p.reaches_high = self._reaches(p, "low"), self._reaches(p, "high")
        bits = self._spec.result.bits
        p.code = resized(p.code, signed(bits))
        p.stage("clamp")
        p.y = Mux(p.reaches_high, p.high, Mux(p.reaches_low, p.code, p.low))[:bits]
        p.stage("output")
