"""The function cores: the polynomial evaluator, with the fold, tails and clamps of a plan."""

from amaranth import Cat, Const, Module, Mux, Value

from sspu_golden.cores.function import ActivationPlan
from sspu_golden.cores.function.plan import (
    ROUND_UP_ADDRESS_BITS,
    ROUND_UPS,
    LinearMap,
    round_up_columns,
)
from sspu_golden.cores.function.sharing import PolynomialFunctionGeometry
from sspu_golden.formats import Fixed
from sspu_golden.sharing.polynomials import COEFFICIENTS
from sspu_golden.target import ECP5, Target
from sspu_hdl.parts.arithmetic import at_least, code_shape, resized
from sspu_hdl.parts.pipeline import Datapath, Pipeline
from sspu_hdl.parts.polynomial import Evaluator, shape_of
from sspu_hdl.parts.table import Table, Tables, context_operand


def less(x: Value, constant: int) -> Value:
    """x - constant, with no adder under the constant's low zeros."""
    if not constant:
        return x
    zeros = min((constant & -constant).bit_length(), len(x)) - 1
    return Cat(x[:zeros], x.shift_right(zeros) - (constant >> zeros)).as_signed()


def _distance(x: Value, origin: int, bits: int) -> Value:
    """The low bits of x - origin. Synthesis keeps an adder of one bit apart from its readers."""
    if bits and not origin % (1 << bits - 1):
        return Cat(x[: bits - 1], ~x[bits - 1]) if origin >> bits - 1 & 1 else x[:bits]
    return less(x, origin)[:bits]


def along(line: LinearMap, x: Value, first: int, last: int) -> Value:
    """The line at x, in just the bits that it needs between these inputs."""
    shape = shape_of((min(line.at(first), line.at(last)), max(line.at(first), line.at(last))))
    if not line.gain:
        return Const(line.at(0), shape)
    scaled = x.shift_left(line.gain.bit_length() - 1)
    total = less(scaled, -line.offset) if line.gain > 0 else line.offset - scaled
    return resized(total.shift_right(line.shift), shape)


def clamped(y: Value, fmt: Fixed, *, low: bool, high: bool) -> Value:
    """Each side's logic is there only if asked for."""
    excess, has_sign = y.shift_right(fmt.max.bit_length()), y.shape().signed
    held = y
    if high and len(excess) > has_sign:
        held = Mux(excess[:-1].any() & ~excess[-1] if has_sign else excess.any(), fmt.max, held)
    if low and has_sign:
        held = Mux(excess[-1] & ~excess.all() if fmt.signed else excess[-1], fmt.min, held)
    return held


class FixedUnit(Datapath):
    """The function that `plan` describes, of the code `x`. One result a cycle.

    The latency is the evaluator's, and up to 6 more for what the plan has around it.

    Parameters:
        plan: The polynomial and its layout.
        operand, result: The formats.
        target: Gives the size of a multiplier block.
        tables: A shared core's, whose `plan` is a geometry.
    """

    def __init__(
        self,
        plan: ActivationPlan | PolynomialFunctionGeometry,
        operand: Fixed,
        result: Fixed,
        target: Target = ECP5,
        tables: Tables | None = None,
    ) -> None:
        self._target, self._tables = target, dict(tables or {})
        self._plan, self._layout, self._operand, self._result = plan, plan.layout, operand, result
        if isinstance(plan, ActivationPlan) and plan.round_ups:
            columns = round_up_columns(plan)
            self._tables[ROUND_UPS] = Table.of(ROUND_UPS, columns, block_ram=plan.round_ups_in_ram)
        operands = {"x": code_shape(operand), **context_operand(*self._tables.values())}
        super().__init__(operands, code_shape(result))

    def build(self, m: Module, p: Pipeline) -> Value:
        first, last = self._layout.served
        if self._layout.mirror:
            return self._folded(m, p)
        # Where the top two bits tell, the output's multiplexer can read them at no cost.
        late = not (first | last + 1) % (1 << max(self._operand.bits - 2, 0))
        if not late:
            self._find_tail(p)
        self._evaluate(m, p, _distance(p.x, first, self._layout.bits))
        if late:
            self._find_tail(p)
        tails = self._layout.tails(self._operand)
        if not (tails or self._layout.clamp_low or self._layout.clamp_high):
            return p.value
        y = self._held(p.value)
        p.purpose("chooses a tail or the polynomial, within the result's range")
        p.y = Mux(p.beyond, self._either_tail(p), y) if tails else y
        p.stage("output")
        return p.y

    def _find_tail(self, p: Pipeline) -> None:
        first, last = self._layout.served
        p.purpose("finds whether the input is in a tail")
        p.beyond = ~at_least(p.x, first) | at_least(p.x, last + 1)
        # Any code between the tails tells them apart, and the roundest takes the least logic.
        rounded = (last + 1 >> zeros << zeros for zeros in range(self._operand.bits, -1, -1))
        p.lower = ~at_least(p.x, next(code for code in rounded if code >= first))

    def _held(self, y: Value) -> Value:
        return clamped(y, self._result, low=self._layout.clamp_low, high=self._layout.clamp_high)

    def _evaluate(self, m: Module, p: Pipeline, index: Value) -> None:
        """Name the polynomial's `value`, and meanwhile each sloping tail."""
        plan = self._plan
        p.purpose("hands the input to the polynomial")
        p.index = index
        evaluator = Evaluator(plan.polynomial, self._target, self._tables.get(COEFFICIENTS))
        p.start("value", evaluator, x=p.index)
        if plan.round_ups:
            self._look_up_rounding(m, p)
        if not self._layout.mirror:
            self._start_ramps(p)
        p.wait("value")
        if plan.shift:
            p.value = p.value.shift_left(plan.shift)
        if plan.round_ups:
            p.purpose("rounds up where that gives the nearest code")
            p.value = resized(p.value + p.round_up, shape_of(plan.value_range))
            p.stage("rounded")

    def _look_up_rounding(self, m: Module, p: Pipeline) -> None:
        table, low_bits = self._tables[ROUND_UPS], min(ROUND_UP_ADDRESS_BITS, len(p.index))
        table.read(m, p, p.index[low_bits:])
        for stage in ("round_up_row", "round_up_word")[table.latency :]:
            p.stage(stage)
        p.purpose("picks this input's round-up bit")
        p.round_up = p.round_ups.bit_select(p.index[:low_bits], 1)
        p.stage("round_up")

    def _start_ramps(self, p: Pipeline) -> None:
        fmt, tails = self._result, self._layout.tails(self._operand)
        ramps = {f"ramp{side}": tail for side, tail in enumerate(tails) if tail[2].gain}
        ends = {}
        for name, (first, last, line) in ramps.items():
            is_upper = first > self._layout.origin
            near, far = (first, last) if is_upper else (last, first)
            cut = self._round_input_past_saturation(line, near, far)
            p.purpose("follows a tail's straight line")
            p[name] = along(line, p.x, near, cut)
            if cut != far:
                p[f"past_{name}"] = at_least(p.x, cut + 1) if is_upper else ~at_least(p.x, cut)
            ends[name] = line.at(near), line.at(cut), cut != far
        if ramps:
            p.stage("ramps")
        for name, (start, end, is_cut) in ends.items():
            low, high = sorted((start, end))
            p.purpose("holds the tail within the result's range")
            held = clamped(p[name], fmt, low=low < fmt.min, high=high > fmt.max)
            p[name] = Mux(p[f"past_{name}"], self._nearest(end), held) if is_cut else held

    def _round_input_past_saturation(self, line: LinearMap, near: int, far: int) -> int:
        """Where a ramp may end, so that its adder is no wider than the result needs."""
        cuts = ((1 << k) - 1 if far > near else -(1 << k) for k in range(self._operand.bits))
        inside = (cut for cut in cuts if min(near, far) <= cut <= max(near, far))
        end = self._nearest(line.at(far))
        return next((cut for cut in inside if self._nearest(line.at(cut)) == end), far)

    def _nearest(self, code: int) -> int:
        return min(max(code, self._result.min), self._result.max)

    def _either_tail(self, p: Pipeline) -> Value:
        results = [
            p[f"ramp{side}"] if line.gain else Const(self._nearest(line.at(0)))
            for side, (*_, line) in enumerate(self._layout.tails(self._operand))
        ]
        return Mux(p.lower, *results) if len(results) == 2 else results[0]

    def _folded(self, m: Module, p: Pipeline) -> Value:
        layout, (first, last) = self._layout, self._layout.served
        assert layout.mirror and layout.below
        p.purpose("finds the input's side of the point of symmetry")
        p.distance = less(p.x, layout.origin)
        p.negative = ~at_least(p.x, layout.origin)
        p.far = ~at_least(p.x, first - 1) | at_least(p.x, last + 1)
        if layout.origin:
            p.stage("fold")
        p.purpose("folds the input onto one side")
        p.magnitude = (p.distance[: layout.bits] ^ p.negative.replicate(layout.bits)) + p.negative
        p.stage("evaluate")
        p.beyond = p.far | p.magnitude[layout.bits]
        self._evaluate(m, p, p.magnitude[: layout.bits])
        has_tail = bool(layout.tails(self._operand))
        p.purpose("takes the result for the lower side")
        p.left = Mux(p.beyond, layout.below.offset, p.value) if has_tail else p.value
        if (line := layout.mirror.line).gain:
            p.line = along(line, p.x, layout.origin, self._operand.max)
        p.stage("unfold")
        p.purpose("unfolds the result, by the function's symmetry")
        p.y = self._mirrored(p)
        if layout.clamp_low or layout.clamp_high:
            p.stage("clamp")
            p.purpose("holds the result within its range")
            p.y = self._held(p.y)
        p.stage("output")
        return p.y

    def _mirrored(self, p: Pipeline) -> Value:
        """The result, from `left`, which is that of the input as far below the origin."""
        mirror = self._layout.mirror
        assert mirror
        line = p.line if mirror.line.gain else mirror.line.offset
        if mirror.sign < 0:
            return Mux(p.negative, p.left, line - p.left)
        return p.left + Mux(p.negative, 0, line)
