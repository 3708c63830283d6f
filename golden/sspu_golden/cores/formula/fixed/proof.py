"""The proof that a plan keeps every result less than 1 LSB from the formula. It knows no search.

Each node's value is held to a *reference*: a real number in its part's range, which is the part's
true value or lies with it beyond the same end of the part's window. A clamp outside the window
moves a reference to another one. So an error that is only relative becomes absolute at a clamp.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from sspu_golden.cores.alu.ideal import HALF, IntegerSpan, magnitude, product_span
from sspu_golden.cores.function import ActivationPlan
from sspu_golden.cores.function.goal import Goal
from sspu_golden.cores.function.proof import prove as prove_table
from sspu_golden.expression import Expression
from sspu_golden.expression.syntax import parse_formula
from sspu_golden.formats import Fixed
from sspu_golden.polynomial.curve import Effort

from ..statement import PartError, extracted
from . import plan as nodes
from .needs import Needs
from .parts import Graph, Interval, Part, away_from_zero
from .plan import MAX_BITS, MAX_TABLE_BITS, GraphPlan, Node, Tap, shifted_left

MOST_ERROR = 1 - 2.0**-11
"""In LSB. What is left over is far more than the doubles of this proof can be wrong."""

_RECIPROCAL = parse_formula("1 / (x + first)")
_ROOT = parse_formula("sqrt((x + first if x < 1 else 2 * (x - 1 + first)) * gain)")


@dataclass(frozen=True, kw_only=True)
class Grid(Fixed):
    """A fixed format whose step is any ratio."""

    unit: Fraction
    origin: int = 0

    @classmethod
    def like(cls, fmt: Fixed, step: Fraction, zero: int = 0) -> "Grid":
        return cls(fmt.bits, signed=fmt.signed, unit=step, origin=zero)

    @property
    def step(self) -> Fraction:
        return self.unit

    @property
    def zero(self) -> int:
        return self.origin


@dataclass(frozen=True)
class Value:
    """A code in `span` that stands for `step * (code - zero)`.

    That is within `absolute` of its reference r, and also within `floor + ratio * |r|`. `size`
    bounds |r|.
    """

    step: Fraction
    zero: Fraction
    span: IntegerSpan
    size: float
    absolute: float = 0
    floor: float = 0
    ratio: float = 0

    def codes(self, reals: Interval) -> Interval:
        return Interval.of(*(end / self.step + self.zero for end in reals))

    def tightened(self) -> "Value":
        """With each bound improved by the others."""
        if self.ratio >= 1 / 2 or self.absolute <= self.floor:
            return replace(self, floor=self.absolute, ratio=0)
        reach = float(abs(self.step) * max(abs(end - self.zero) for end in self.span))
        size = min(self.size, (reach + self.floor) / (1 - self.ratio))
        return replace(self, size=size, absolute=min(self.absolute, self.floor + self.ratio * size))

    def with_error(self, error: float) -> "Value":
        return replace(self, absolute=self.absolute + error, floor=self.floor + error)

    def with_relative_error(self, ratio: float) -> "Value":
        return replace(
            self,
            absolute=self.absolute * (1 + ratio) + ratio * self.size,
            floor=self.floor * (1 + ratio),
            ratio=self.ratio * (1 + ratio) + ratio,
        ).tightened()

    def about(self, zero: int) -> "Value":
        """The same codes, read as if this one stood for zero."""
        error = float(abs((self.zero - zero) * self.step))
        return replace(self, zero=Fraction(zero)).with_error(error)

    def times(self, factor: Fraction) -> "Value":
        if factor == 1:
            return self
        by = float(abs(factor))
        sizes = self.size * by, self.absolute * by, self.floor * by
        return Value(self.step * factor, self.zero, self.span, *sizes, self.ratio)

    def shortened(self, tap: Tap) -> "Value":
        """After the tap's offset and cut. The zero moves by the mean of what is cut off."""
        if not (tap.offset or tap.cut):
            return self
        unit = 1 << tap.cut
        lost = (unit - 1) * HALF
        zero, span = (self.zero + tap.offset - lost) / unit, tap.shifted(self.span)
        shorter = replace(self, step=self.step * unit, zero=zero, span=span)
        return shorter.with_error(float(lost * abs(self.step)))

    def gained(self, gain: int, step: Fraction) -> "Value":
        """Times `gain`, and read in units of `step`."""
        span = product_span(self.span, (gain, gain))
        ratio = float(abs(gain * step / self.step - 1))
        found = replace(self, step=step, zero=self.zero * gain, span=span)
        return found.with_relative_error(ratio) if ratio else found


def step_of(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    if not (int(numerator) and int(denominator or 1)):
        raise ValueError("a step is zero, or has no value")
    return Fraction(int(numerator), int(denominator or 1))


def _with_numbers(template: nodes.Root | nodes.Quotient, *numbers: Fraction) -> Expression:
    written = _ROOT if isinstance(template, nodes.Root) else _RECIPROCAL
    return extracted(written, len(written.operations) - 1, [0], dict(enumerate(numbers, 1)))


class Analysis:
    """The values of a plan's nodes, which are added in any order that has inputs first.

    `goals` says what each table must do. The errors here count on that.
    """

    def __init__(self, needs: Needs) -> None:
        self.needs, self.graph = needs, needs.graph
        self.values: dict[int, Value] = {}
        self.goals: dict[int, Goal] = {}

    def _require(self, place: int, holds: object, problem: str) -> None:
        if not holds:
            raise PartError(self.graph.parts[place].text, problem)

    def source(self, place: int, slot: int) -> Value:
        """What comes along one edge into a part."""
        edge = self.graph.parts[place].inputs[slot]
        return self.values[edge.part].times(edge.factor)

    def tapped(self, place: int, slot: int, tap: Tap) -> Value:
        """All but the tap's gain."""
        source = self.source(place, slot)
        value, kept = source.shortened(tap), tap.kept(source.span)
        if kept == value.span:
            return value
        low, high = value.codes(self.needs.of_inputs[place][slot].window)
        if self.graph.parts[place].kind == "root" and value.step > 0:
            # To a root, a clamp at the code 0 is one at zero, with the error of taking it so.
            low = max(low, Fraction())
        limits = Fixed(tap.bits or 1, signed=tap.signed)
        keeps_low = limits.min <= max(low, Fraction(value.span[0]))
        keeps_high = limits.max >= min(high, Fraction(value.span[1]))
        self._require(place, keeps_low and keeps_high, "clamps a value that matters")
        return replace(value, span=kept).tightened()

    def value_of(self, place: int, node: Node) -> Value:
        """Its span is the least that the node may state."""
        part = self.graph.parts[place]
        same_inputs = [tap.node for tap in node.taps] == [edge.part for edge in part.inputs]
        is_same = node.__struct_config__.tag == part.kind and same_inputs
        self._require(place, is_same, "has a node of another kind, or with other inputs")
        inputs = [self.tapped(place, slot, tap) for slot, tap in enumerate(node.taps)]
        if not isinstance(node, nodes.Sum | nodes.Min | nodes.Max):
            inputs = [self._signed(place, v, tap) for v, tap in zip(inputs, node.taps, strict=True)]
        value = self._operation(place, part, node, inputs)
        if place == len(self.graph.parts) - 1 and part.kind == "function":
            return value
        value = replace(value, size=min(value.size, float(part.range.size))).tightened()
        if not math.isfinite(value.absolute):
            return value
        error = Fraction(value.absolute * (1 + 2.0**-40))
        low, high = value.codes(Interval(part.range.low - error, part.range.high + error))
        span = max(value.span[0], math.ceil(low)), min(value.span[1], math.floor(high))
        return replace(value, span=span)

    def _signed(self, place: int, value: Value, tap: Tap) -> Value:
        self._require(place, abs(tap.gain) == 1, "has a gain where only a sign may be")
        return value if tap.gain > 0 else value.gained(-1, -value.step)

    def _operation(self, place: int, part: Part, node: Node, inputs: list[Value]) -> Value:
        match node:
            case nodes.Operand():
                self._require(place, node.index == part.source, "reads another operand")
                fmt = self.graph.operands[part.source]
                return Value(fmt.step, Fraction(fmt.zero), (fmt.min, fmt.max), math.inf)
            case nodes.Constant():
                self._require(place, len(node.codes) == part.values.size, "lacks a channel")
                self._require(place, max(map(abs, node.codes)) < 1 << 62, "has too long a code")
                return _constant(part, node)
            case nodes.Sum() | nodes.Min() | nodes.Max():
                step = step_of(node.step)
                self._require(place, step > 0, "has a negative step")
                terms = [v.gained(t.gain, step) for v, t in zip(inputs, node.taps, strict=True)]
                return _sum(terms) if isinstance(node, nodes.Sum) else _extreme(node, terms)
            case nodes.Abs():
                (low, high), value = inputs[0].span, inputs[0].about(0)
                span = max(low, -high, 0), max(-low, high)
                return replace(value, step=abs(value.step), span=span)
            case nodes.Product():
                value = _product(inputs[0].about(0), inputs[1].about(0))
                is_square = node.taps[0] == node.taps[1]
                return replace(value, span=(0, value.span[1])) if is_square else value
            case nodes.Function():
                return self._function(place, part, node, inputs[0])
            case nodes.Quotient():
                return self._quotient(place, node, inputs[0].about(0), inputs[1].about(0))
        return self._root(place, node, inputs[0].about(0))

    def _set_goal(
        self, place: int, function: Expression, operand: Grid, result: Fixed, error: float
    ) -> None:
        text = self.graph.parts[place].text
        self.goals[place] = Goal(replace(function, text=text), operand, result, error)

    def _function(self, place: int, part: Part, node: nodes.Function, argument: Value) -> Value:
        assert part.function
        table, needs, argument = node.table, self.needs, argument.about(round(argument.zero))
        operand = Grid.like(table.operand, argument.step, int(argument.zero))
        fits = operand.min <= argument.span[0] and argument.span[1] <= operand.max
        self._require(place, fits, "has too few bits for its argument")
        step, result = step_of(node.step), self.graph.result
        if place == len(self.graph.parts) - 1:
            is_result = (table.result_bits, table.result_signed) == (result.bits, result.signed)
            self._require(place, is_result and step == result.step, "has not the result's format")
        else:
            result, (low, high) = Grid.like(table.result, step), needs.of_part[place].window
            holds = step > 0 and result.min * step <= low and high <= result.max * step
            self._require(place, holds, "clamps a value that matters")

        first, last = map(Fraction, needs.domains[place])
        ends = Interval.of(
            *(operand.step * (end - operand.zero) for end in (operand.min, operand.max))
        )
        function = part.function.within(
            first if ends.low < first else None, last if ends.high > last else None
        )
        error = table.max_error * float(step) + self.carried(place, argument)
        if place in self.graph.sign_keepers:
            # A code less than a step from such a value has its sign.
            self._require(place, table.max_error < 1, "may lose its sign")
            function, error = away_from_zero(function, step), error + float(step)
        self._set_goal(place, function, operand, result, table.max_error)
        span = result.min, result.max
        size = float(step * max(abs(end - result.zero) for end in span))
        return Value(step, Fraction(result.zero), span, size, error, error)

    def carried(self, place: int, argument: Value) -> float:
        """What a function's domain, and the error of its argument, add to its own."""
        needs = self.needs
        if (profile := needs.profiles.get(place)) is None:
            return math.inf if argument.absolute else 0
        domain = needs.domains[place]
        error = profile.beyond(domain)
        if argument.absolute:
            error += profile.moved(domain, argument.absolute, argument.floor, argument.ratio)
        # The profile ends a margin beyond the window, so it says nothing of a larger move.
        return error if error < needs.margin(place) else math.inf

    def _mantissa(
        self, place: int, node: nodes.Quotient | nodes.Root, value: Value
    ) -> tuple[Grid, Fraction]:
        """The format of the table's input, and how far the mantissa may be from its middle."""
        fits = value.step > 0 and magnitude(value.span) < 1 << node.width
        unsigned = not (node.table.operand_signed or node.table.result_signed)
        self._require(place, fits and unsigned, "has too few bits, or the wrong signs")
        step = Fraction(1, 1 << node.mantissa_bits)
        is_cut = node.mantissa_bits < node.width - 1
        return Grid.like(node.table.operand, step), step / 2 if is_cut else Fraction()

    def _quotient(self, place: int, node: nodes.Quotient, a: Value, b: Value) -> Value:
        step, table, edges = step_of(node.step), node.table, self.graph.parts[place].inputs
        operand, lost = self._mantissa(place, node, b)
        gain = a.step / b.step / step / Fraction(2) ** node.lift
        self._require(place, 0 < gain <= table.result.max, "has a table that cannot hold 1 / m")
        result = Grid.like(table.result, 1 / gain)
        self._set_goal(place, _with_numbers(node, 1 + lost), operand, result, table.max_error)

        largest = shifted_left(magnitude(a.span) * table.result.max, node.lift) + 1
        span, gap = (-largest, largest), float(self.graph.range(edges[1]).gap)
        if gap:
            drift = min(b.absolute / gap, b.floor / gap + b.ratio)
        else:
            window = self.needs.of_part[place].window
            saturates = node.pole is not None and 1 << node.pole > max(
                largest, math.ceil(window.size / abs(step)) + 1
            )
            self._require(place, saturates, "does not saturate where its divisor is zero")
            has_sign = not a.absolute or a.absolute < self.graph.range(edges[0]).gap
            if edges[0].part in self.graph.sign_keepers:
                has_sign = node.taps[0] == Tap(edges[0].part)
            drift, gap = 0 if has_sign and not b.absolute else math.inf, float(b.step)
        if node.pole is not None:
            span = -2 << node.pole, (2 << node.pole) - 1
            self._require(place, largest < 1 << node.pole, "has too few bits")
        if not drift < 1 / 2:
            return Value(step, -HALF, span, math.inf, math.inf, math.inf)

        size = max(a.size / gap, float(abs(step) * (magnitude(span) + 1)) if node.pole else 0)
        exact = Value(step, -HALF, span, size, a.absolute / gap, a.floor / gap, a.ratio)
        ratio = (1 + float(lost) + 2 * table.max_error / float(gain)) / (1 - drift) - 1
        return _floored(exact, ratio)

    def _root(self, place: int, node: nodes.Root, a: Value) -> Value:
        step, table, top = step_of(node.step), node.table, node.width // 2 - 1
        operand, lost = self._mantissa(place, node, a)
        gain = a.step * Fraction(4) ** (top - node.lift) / step**2
        is_sound = step > 0 and a.span[0] >= 0 and not node.width % 2
        holds = 4 * gain <= table.result.max**2
        self._require(place, is_sound and holds, "has a table that cannot hold its root")
        result = Grid.like(table.result, Fraction(1))
        self._set_goal(place, _with_numbers(node, 1 + lost, gain), operand, result, table.max_error)

        least = float(self.graph.parts[place].range.low)

        def carried(error: float, least: float) -> float:
            return min(math.sqrt(error), error / least) if least else math.sqrt(error)

        span = 0, shifted_left(table.result.max, node.lift)
        errors = carried(a.absolute, least), carried(a.floor, least * (1 - a.ratio))
        exact = Value(step, -HALF, span, math.sqrt(a.size), *errors, a.ratio)
        return _floored(
            exact, float(lost) / 2 * (1 + float(lost)) + table.max_error / math.sqrt(gain)
        )

    def result_error(self, tap: Tap) -> float:
        """A bound in LSB, on results that this tap reads from the last node."""
        place, result = len(self.graph.parts) - 1, self.graph.result
        source = self.values[place]
        value = source.shortened(tap).about(result.zero)
        has_format = (tap.bits, tap.signed, tap.gain) == (result.bits, result.signed, 1)
        is_result = has_format and tap.node == place and value.step == result.step
        self._require(place, is_result, "has not the result's format")
        return replace(value, span=tap.kept(source.span)).tightened().absolute / float(result.step)


def _floored(exact: Value, ratio: float) -> Value:
    """With a relative error, and then the last floor of a quotient or a root."""
    lost = float(abs(exact.step)) / 2
    return replace(
        exact,
        absolute=exact.absolute * (1 + ratio) + ratio * exact.size + lost,
        floor=exact.floor * (1 + ratio) + lost,
        ratio=exact.ratio * (1 + ratio) + ratio,
    )


def _constant(part: Part, node: nodes.Constant) -> Value:
    step, codes, sizes = step_of(node.step), np.array(node.codes), np.abs(part.values)
    doubles = codes.astype(np.float64)
    errors = np.abs(doubles * float(step) - part.values) + part.doubts
    if (step.numerator * step.denominator).bit_count() > 1 or (
        doubles.astype(np.int64) != codes
    ).any():
        errors += sizes * 2.0**-50
    with np.errstate(all="ignore"):
        ratio = float(np.where(errors > 0, errors / np.maximum(sizes - part.doubts, 0), 0).max())
    span = int(codes.min()), int(codes.max())
    return Value(step, Fraction(), span, math.inf, float(errors.max()), 0, ratio)


def _sum(terms: list[Value]) -> Value:
    if len(terms) == 1:
        return terms[0]
    a, b = terms
    span, error = (a.span[0] + b.span[0], a.span[1] + b.span[1]), a.absolute + b.absolute
    return Value(a.step, a.zero + b.zero, span, a.size + b.size, error, error)


def _extreme(node: nodes.Min | nodes.Max, terms: list[Value]) -> Value:
    (a, b), pick = (term.about(0) for term in terms), min if isinstance(node, nodes.Min) else max
    span = pick(a.span[0], b.span[0]), pick(a.span[1], b.span[1])
    error = max(a.absolute, b.absolute)
    return Value(a.step, Fraction(), span, max(a.size, b.size), error, error)


def _product(a: Value, b: Value) -> Value:
    if math.isinf(a.absolute + b.absolute):
        return Value(
            a.step * b.step, Fraction(), product_span(a.span, b.span), math.inf, math.inf, math.inf
        )
    return Value(
        a.step * b.step,
        Fraction(),
        product_span(a.span, b.span),
        a.size * b.size,
        a.absolute * b.size + b.absolute * (a.size + a.absolute),
        a.floor * b.size * (1 + b.ratio) + b.floor * (a.size * (1 + a.ratio) + a.floor),
        a.ratio + b.ratio * (1 + a.ratio),
    )


def require_buildable(graph: Graph, plan_nodes: tuple[Node, ...]) -> None:
    for part, node in zip(graph.parts, plan_nodes, strict=True):
        spans = [node.span, *(tap.span(plan_nodes[tap.node].span) for tap in node.taps)]
        if (bits := max(map(magnitude, spans)).bit_length()) > MAX_BITS:
            raise PartError(part.text, f"would need {bits} bits, and the limit is {MAX_BITS}")
        if isinstance(node, nodes.Tabled):
            for end, fmt in (("argument", node.table.operand), ("value", node.table.result)):
                if fmt.bits > MAX_TABLE_BITS:
                    raise PartError(
                        part.text,
                        f"would need {fmt.bits} bits for its table's {end}, and the limit is "
                        f"{MAX_TABLE_BITS}; try narrower operands or a coarser result",
                    )


def _prove_table(goal: Goal, table: ActivationPlan) -> None:
    table.layout.check(goal.operand)
    if not goal.is_narrow:
        prove_table(goal, table)
        return
    band = goal.band(goal.operand.min, goal.operand.bits, Effort())
    results = table.results(np.arange(goal.operand.min, goal.operand.max + 1), goal.result)
    if ((results < band.low) | (results > band.high)).any():
        raise ValueError(f"the table of {goal.expression.text!r} breaks its bound")


def prove(graph: Graph, plan: GraphPlan) -> float:
    """A bound in LSB, under 1, on the error of every result. Otherwise ValueError."""
    if len(plan.nodes) != len(graph.parts):
        raise ValueError(f"it has {len(plan.nodes)} nodes for {len(graph.parts)} parts")
    placed = list(enumerate(plan.nodes))
    domains = {place: node.domain for place, node in placed if isinstance(node, nodes.Function)}
    analysis = Analysis(Needs(graph, domains))
    for place, node in placed:
        value = analysis.value_of(place, node)
        if not node.span[0] <= value.span[0] <= value.span[1] <= node.span[1]:
            raise PartError(graph.parts[place].text, "has values outside its span")
        analysis.values[place] = replace(value, span=node.span)
    require_buildable(graph, plan.nodes)
    if not (error := analysis.result_error(plan.result)) <= MOST_ERROR:
        raise ValueError(f"its error is only known to be within {error:.4g} LSB")
    for place, goal in analysis.goals.items():
        _prove_table(goal, plan.contents[place])
    return error
