"""The pass forward: an expression as a graph of real operations, each with its range.

All that depends on one value alone, and is more than arithmetic, becomes one function of it. What
depends on no operand is worked out here. A number that only scales a part is a factor on an edge.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, cast

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.exact import POINT_RULES, Ball, ball, ball_arithmetic
from sspu_golden.expression.program import Program
from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS

from ..statement import PartError, Statement, extracted, reached, require_few
from .curves import HUGE, range_of

Kind = Literal[
    "operand", "constant", "sum", "min", "max", "abs", "product", "function", "quotient", "root"
]
TABLED = ("function", "quotient", "root")

_HIGHEST_POWER = 8
"""A whole power up to this is made of products."""
_EXACT: dict[str, Callable[..., Fraction]] = {
    **{name: getattr(operator, name) for name in ("neg", "add", "sub", "mul", "abs")},
    **{"min": min, "max": max},
}
_ENDLESS = Fraction(HUGE)
_NEAR_ZERO = 256
"""A part comes near zero if its largest size is over this many times its least."""


class Interval(NamedTuple):
    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, *values: Fraction | float) -> "Interval":
        return cls(Fraction(min(values)), Fraction(max(values)))

    @property
    def size(self) -> Fraction:
        return max(-self.low, self.high)

    @property
    def gap(self) -> Fraction:
        """The distance from zero."""
        return max(self.low, -self.high, Fraction())

    @property
    def doubles(self) -> tuple[float, float]:
        """The nearest doubles outside it."""
        low, high = float(self.low), float(self.high)
        return (
            low if low <= self.low else math.nextafter(low, -math.inf),
            high if high >= self.high else math.nextafter(high, math.inf),
        )

    def times(self, factor: Fraction) -> "Interval":
        return Interval.of(self.low * factor, self.high * factor)

    def within(self, other: "Interval") -> "Interval":
        return Interval(*(min(max(end, other.low), other.high) for end in self))


class Edge(NamedTuple):
    """`factor` times the part at this place."""

    part: int
    factor: Fraction = Fraction(1)

    def times(self, factor: Fraction | int) -> "Edge":
        return Edge(self.part, self.factor * factor)


@dataclass(frozen=True)
class Part:
    """`text` is what the user wrote for it, and `range` holds every value that it takes."""

    kind: Kind
    inputs: tuple[Edge, ...]
    range: Interval
    text: str = field(compare=False)
    source: int = 0
    """Which operand it is; or for a constant, which operation of the expression."""
    function: Expression | None = None
    values: Array = field(default_factory=lambda: np.zeros(0), compare=False)
    """A constant's value in each channel, or just one."""
    doubts: Array | float = field(default=0.0, compare=False)
    """How far each of `values` may be from the truth."""


@dataclass(frozen=True)
class Graph:
    """Each part comes after its inputs. The last is a function or a sum, and is the result."""

    parts: tuple[Part, ...]
    operands: tuple[Fixed, ...]
    result: Fixed

    def range(self, edge: Edge) -> Interval:
        return self.parts[edge.part].range.times(edge.factor)

    def is_narrow_operand(self, edge: Edge) -> bool:
        """Whether a function of it can be fitted to every code, whatever its slope."""
        part = self.parts[edge.part]
        return part.kind == "operand" and self.operands[part.source].bits <= MAX_EXHAUSTIVE_BITS

    @cached_property
    def sign_keepers(self) -> set[int]:
        """The functions whose tables never lose a sign, as a divisor of zero would show it."""
        quotients = (part.inputs for part in self.parts if part.kind == "quotient")
        return {
            numerator.part
            for numerator, divisor in quotients
            if not self.range(divisor).gap
            and self.range(numerator).gap * _NEAR_ZERO < self.range(numerator).size
            and self.parts[numerator.part].kind == "function"
            and self.is_narrow_operand(self.parts[numerator.part].inputs[0])
        }


def format_range(fmt: Fixed) -> Interval:
    return Interval(fmt.step * (fmt.min - fmt.zero), fmt.step * (fmt.max - fmt.zero))


def made_total(expression: Expression, *, is_whole: bool) -> Expression:
    """With the root of a negative as zero, and for a whole formula 0/0 too."""
    count = len(expression.variables)
    program, places = Program(count), list(range(count))
    for name, operands, number in expression.operations[count:]:
        found = [places[place] for place in operands]
        if name == "sqrt":
            found = [program.add("max", *found, program.add("number", number=Fraction()))]
        places.append(program.add(name, *found, number=number))
    if is_whole and expression.operations[-1].name == "div":
        zero = program.add("number", number=Fraction())
        numerator = places[expression.operations[-1].operands[0]]
        program.add("below", zero, program.add("abs", numerator), places[-1], zero)
    return Expression(expression.text, program.operations, expression.variables)


def away_from_zero(function: Expression, least: Fraction) -> Expression:
    """With each value that is not zero at least this far from it."""
    program = Program()
    value = program.call(function, 0)
    low, zero, high = (program.add("number", number=sign * least) for sign in (-1, 0, 1))
    otherwise = program.add("below", value, zero, program.add("min", value, low), zero)
    program.add("below", zero, value, program.add("max", value, high), otherwise)
    return Expression(function.text, program.operations, function.variables)


def _inverse(function: Expression) -> Expression:
    program = Program()
    value = program.call(function, 0)
    program.add("div", program.add("number", number=Fraction(1)), value)
    return Expression(f"1 / ({function.text})", program.operations, function.variables)


class _Lowering:
    def __init__(self, statement: Statement) -> None:
        self._statement, self._written = statement, statement.written
        self._operations = statement.written.operations
        self._formats = cast(dict[str, Fixed], statement.operands)
        self._parts: list[Part] = []
        self._edges: dict[int, Edge] = {}
        self._numbers: dict[int, Fraction] = {}
        """The operations that have one value."""
        self._per_channel: set[int] = set()
        """Those that have one for each channel."""
        self._base: dict[int, int] = {}
        """For each other one, the earliest operation of which alone it is a function."""
        for place in range(len(self._operations)):
            self._classify(place)

    def _refuse(self, place: int, problem: str) -> PartError:
        return PartError(self._written.sources[place], problem)

    def _classify(self, place: int) -> None:
        name, operands, _ = self._operations[place]
        varying = [at for at in operands if at not in self._numbers]
        constant = self._statement.constants.get(self._written.sources[place], ())
        if name == "x" and len(constant) == 1:
            self._numbers[place] = Fraction(constant[0])
        elif name != "x" and not varying:
            self._numbers[place] = self._number(place)
        elif constant or (varying and self._per_channel.issuperset(varying)):
            self._per_channel.add(place)
        else:
            bases = {self._base.get(at, at) for at in varying}
            self._base[place] = bases.pop() if len(bases) == 1 else place

    def _given_numbers(self) -> dict[int, Fraction]:
        return {at: v for at, v in self._numbers.items() if self._operations[at].name == "x"}

    def _extracted(self, place: int, variables: list[int], is_whole: bool = False) -> Expression:
        expression = extracted(self._written, place, variables, self._given_numbers())
        return made_total(expression, is_whole=is_whole)

    def _finite(self, place: int, value: Ball, where: str = "") -> Ball:
        if not abs(value) < HUGE:
            raise self._refuse(place, f"has no value{where}, or too large a one")
        return value

    def _number(self, place: int) -> Fraction:
        """Exact where it is rational, and otherwise to 256 bits."""
        name, operands, number = self._operations[place]
        values = [self._numbers[at] for at in operands]
        if name in _EXACT:
            number = _EXACT[name](*values)
        elif name == "div" and values[1]:
            number = values[0] / values[1]
        if number is not None and number.denominator < HUGE and abs(number) < HUGE:
            return number
        with ball_arithmetic():
            value = self._finite(place, self._extracted(place, []).value(POINT_RULES, ball(0.0)))
            if 0 < abs(value) < 1 / HUGE:
                raise self._refuse(place, "is too small a number")
            mantissa, exponent = value.mid().man_exp()
        return int(mantissa) * Fraction(2) ** int(exponent)

    def _range(self, edge: Edge) -> Interval:
        return self._parts[edge.part].range.times(edge.factor)

    def _add(self, part: Part) -> Edge:
        if part.range.size > _ENDLESS**3:
            raise PartError(part.text, "has too wide a range")
        if part not in self._parts:
            self._parts.append(part)
        return Edge(self._parts.index(part))

    def _operation(self, place: int, kind: Kind, inputs: list[Edge], span: Interval) -> Edge:
        ordered = inputs if kind == "quotient" else sorted(inputs)
        return self._add(Part(kind, tuple(ordered), span, self._written.sources[place]))

    def _literal(self, number: Fraction) -> Edge:
        """A multiple of the part 1, or the part 0."""
        unit = float(bool(number))
        part = Part("constant", (), Interval.of(unit), f"{unit:g}", -1, values=np.array([unit]))
        return self._add(part).times(number or 1)

    def _channel_constant(self, place: int, *, inverted: bool = False) -> Edge:
        written, constants = self._written, self._statement.constants
        given = [at for at in reached(written, place) if at in self._per_channel]
        given = [at for at in given if self._operations[at].name == "x"]
        columns = [constants[written.sources[at]] for at in given]
        values, doubts = np.array(columns[0]), np.zeros(len(columns[0]))
        if given != [place] or inverted:
            expression = self._extracted(place, given)
            with ball_arithmetic():
                for channel, row in enumerate(zip(*columns, strict=True)):
                    value = expression.value(POINT_RULES, *map(ball, row))
                    if inverted and value.is_zero():
                        raise self._refuse(place, f"is a divisor, and is 0 in channel {channel}")
                    value = 1 / value if inverted else value
                    values[channel] = float(self._finite(place, value, f" in channel {channel}"))
                    doubts[channel] = 2 * float(abs(value - float(value)).upper())
        slack = np.where(doubts > 0, doubts + np.abs(values) * 2.0**-51, 0)
        span = Interval.of(float((values - slack).min()), float((values + slack).max()))
        source = place + inverted * len(self._operations)
        text = written.sources[place]
        return self._add(Part("constant", (), span, text, source, values=values, doubts=doubts))

    def _is_arithmetic(self, place: int) -> bool:
        name, operands, _ = self._operations[place]
        if name == "pow":
            return self._numbers.get(operands[1]) in range(1, _HIGHEST_POWER + 1)
        return name in _EXACT or (name == "div" and operands[1] in self._numbers)

    def _is_function(self, place: int) -> bool:
        """Whether one table should give this operation from its base."""
        base, operations = self._base.get(place, place), self._operations
        inner = [at for at in reached(self._written, place, base) if at != base]
        hard = {at for at in inner if at not in self._numbers and not self._is_arithmetic(at)}
        fmt = self._formats.get(self._written.sources[base])
        if not (fmt and fmt.bits <= MAX_EXHAUSTIVE_BITS):
            # Over a wide range, a root or a quotient is cheaper with a normaliser.
            hard = {at for at in hard if operations[at].name not in ("sqrt", "div")}
        if not hard or place in hard:
            return bool(hard)
        # Arithmetic joins a table only if the rest of the formula has no use for that table.
        outer = (operations[at] for at in range(len(operations)) if at not in inner)
        shared = {at for operation in outer for at in operation.operands if at in inner} - {place}
        return all(hard.isdisjoint(reached(self._written, at, base)) for at in shared)

    def _function(self, place: int, *, inverted: bool = False) -> Edge:
        base, is_whole = self._base[place], place == len(self._operations) - 1
        function, argument = self._extracted(place, [base], is_whole), self.edge(base)
        function = _inverse(function) if inverted else function
        ends = (-HUGE, HUGE) if is_whole else range_of(function, *self._range(argument).doubles)
        return self._add(
            Part("function", (argument,), Interval.of(*ends), function.text, 0, function)
        )

    def _sum(self, place: int, *terms: Edge) -> Edge:
        lows, highs = zip(*map(self._range, terms), strict=True)
        return self._operation(place, "sum", list(terms), Interval.of(sum(lows), sum(highs)))

    def _product(self, place: int, a: Edge, b: Edge) -> Edge:
        for one, other in ((a, b), (b, a)):
            if self._parts[one.part].source < 0:
                return other.times(one.factor) if self._range(one).size else one
        first, second = self._parts[a.part].range, self._parts[b.part].range
        span = Interval.of(*(x * y for x in first for y in second))
        if a.part == b.part:
            span = Interval(first.gap**2, first.size**2)
        product = self._operation(place, "product", [Edge(a.part), Edge(b.part)], span)
        return product.times(a.factor * b.factor)

    def _power(self, place: int, edge: Edge, power: int) -> Edge:
        if power == 1:
            return edge
        half = self._power(place, edge, power // 2)
        square = self._product(place, half, half)
        return self._product(place, square, edge) if power % 2 else square

    def _quotient(self, place: int, numerator: Edge, divisor: int) -> Edge:
        if divisor in self._numbers:
            if not self._numbers[divisor]:
                raise self._refuse(place, "divides by zero")
            return numerator.times(1 / self._numbers[divisor])
        if divisor in self._per_channel:
            return self._product(place, numerator, self._channel_constant(divisor, inverted=True))
        edge = self.edge(divisor)
        ends = self._range(edge)
        if not ends.gap:
            if place != len(self._operations) - 1:
                raise self._refuse(
                    place,
                    "has a divisor that may be zero, which only the whole expression may have",
                )
            span = Interval(-_ENDLESS, _ENDLESS)
        elif self._is_function(divisor):
            return self._product(place, numerator, self._function(divisor, inverted=True))
        else:
            span = Interval.of(*(x / y for x in self._range(numerator) for y in ends))
        return self._operation(place, "quotient", [numerator, edge], span)

    def _root(self, place: int, edge: Edge) -> Edge:
        low, high = (math.sqrt(max(end, 0)) for end in self._range(edge).doubles)
        if not high:
            return self._literal(Fraction())
        if edge.factor < 0 or self._parts[edge.part].kind not in ("operand", "sum"):
            edge = self._sum(place, edge)  # A sum's codes rise with its value, as a clamp's must.
        span = Interval.of(math.nextafter(low, 0), math.nextafter(high, math.inf))
        return self._operation(place, "root", [edge], span)

    def _lowered(self, place: int) -> Edge:
        name, operands, _ = self._operations[place]
        if place in self._numbers:
            return self._literal(self._numbers[place])
        if place in self._per_channel:
            return self._channel_constant(place)
        if name == "x":
            text = self._written.sources[place]
            index = list(self._formats).index(text)
            return self._add(Part("operand", (), format_range(self._formats[text]), text, index))
        if self._is_function(place):
            return self._function(place)
        if name not in ("div", "sqrt") and not self._is_arithmetic(place):
            raise self._refuse(
                place, "depends on several values, and a power or a condition may depend on one"
            )
        first = self.edge(operands[0])
        match name:
            case "neg":
                return first.times(-1)
            case "add" | "sub":
                return self._sum(
                    place, first, self.edge(operands[1]).times(1 if name == "add" else -1)
                )
            case "mul":
                return self._product(place, first, self.edge(operands[1]))
            case "pow":
                return self._power(place, first, int(self._numbers[operands[1]]))
            case "div":
                return self._quotient(place, first, operands[1])
            case "sqrt":
                return self._root(place, first)
            case "abs":
                ends = self._range(first)
                return self._operation(place, "abs", [first], Interval(ends.gap, ends.size))
        second = self.edge(operands[1])
        span = Interval(*map(_EXACT[name], self._range(first), self._range(second)))
        return self._operation(place, cast(Kind, name), [first, second], span)

    def edge(self, place: int) -> Edge:
        if place not in self._edges:
            self._edges[place] = self._lowered(place)
        return self._edges[place]

    def graph(self) -> Graph:
        last = len(self._operations) - 1
        root = self.edge(last)
        if not self._is_function(last):
            root = self._sum(last, root)  # It brings the value to the result's step.
        used = {root.part}
        for place in range(root.part, -1, -1):
            if place in used:
                used.update(edge.part for edge in self._parts[place].inputs)
        places = {old: new for new, old in enumerate(sorted(used))}
        parts = [self._parts[old] for old in places]
        require_few(len(parts), sum(part.kind in TABLED for part in parts))
        renumbered = (
            replace(part, inputs=tuple(Edge(places[at], factor) for at, factor in part.inputs))
            for part in parts
        )
        result = cast(Fixed, self._statement.result)
        return Graph(tuple(renumbered), tuple(self._formats.values()), result)


def graph_of(statement: Statement) -> Graph:
    try:
        return _Lowering(statement).graph()
    except RecursionError:
        raise PartError(statement.written.text, "is nested too deeply") from None
