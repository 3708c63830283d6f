"""The search for the narrowest nodes that the proof accepts, and then for their tables.

Every choice of a width may spend a share of its part's tolerance. All shares begin so small that
the proof holds. Then each grows in turn for as long as it still does, the costly ones first.
"""

import math
from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from functools import cache

import numpy as np
from msgspec.structs import replace

from sspu_golden.cores.alu.ideal import HALF, IntegerSpan, is_power_of_two, magnitude
from sspu_golden.cores.function import ActivationPlan
from sspu_golden.cores.function.goal import ALWAYS_NEAREST_BITS, Goal
from sspu_golden.cores.function.planner import Planner
from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.polynomial import Resources
from sspu_golden.polynomial.blocks import NoValueError
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.plan import bits_for

from ..statement import PartError
from . import plan as nodes
from .needs import Needs
from .parts import TABLED, Graph, Interval
from .plan import GraphPlan, Node, Table, Tap, shifted_left
from .proof import MOST_ERROR, Analysis, Value, require_buildable

Choice = tuple[str, Hashable]
"""What is chosen, and where."""

_COSTLY = ("table", "argument", "factor", "gain", "constant")
_FIRST_SHARES = (-7, -12, -24, -48)
"""As powers of two. The first at which the proof holds is where the search begins."""
_LARGEST_SHARE = 32
_SEARCH_WORK = 15_000
"""In nodes built. Past it, what has been proved so far is kept."""
_TABLE_WORK = 2_000_000
_TABLE_ERRORS, _NEAREST_ERROR = (0.97, 0.75), 0.501
"""What a table may be asked for, in its own last place; and what one of few inputs gives."""
_CLAMP_SAVES = 4
"""A clamp is worth its logic if it saves so many bits."""
_UNKNOWN = 0, 0
_ONE = Fraction(1)
_ALIGNED: dict[str, type[nodes.Sum | nodes.Min | nodes.Max]] = {
    "sum": nodes.Sum,
    "min": nodes.Min,
    "max": nodes.Max,
}


def _floor_log2(number: Fraction) -> int:
    guess = number.numerator.bit_length() - number.denominator.bit_length()
    return guess - (Fraction(2) ** guess > number)


def _step_within(unit: Fraction, most: float) -> Fraction:
    """The largest `unit` times a power of two that is no more than this."""
    return abs(unit) * Fraction(2) ** _floor_log2(Fraction(most) / abs(unit))


def _format_for(span: IntegerSpan) -> Fixed:
    return Fixed(max(bits_for(*span), 2), signed=span[0] < 0)


def _outward(codes: Interval) -> IntegerSpan:
    return math.floor(codes.low), math.ceil(codes.high)


def _shortest(ratio: Fraction, relative: float) -> Fraction:
    """The number with the fewest bits that is this near to a ratio."""
    if relative >= 1:
        return Fraction()
    unit = Fraction(2) ** (_floor_log2(abs(ratio)) + 1)
    for _ in range(nodes.MAX_BITS):
        near = round(ratio / unit) * unit
        if abs(near / ratio - 1) <= relative:
            break
        unit /= 2
    return near


def _lowest_bit(number: Fraction) -> Fraction:
    return Fraction(number.numerator & -number.numerator, number.denominator)


class _Builder:
    """The nodes that follow from each choice's share, which is a power of two."""

    def __init__(self, search: "_Search", shares: dict[Choice, float], first: float) -> None:
        self._search, self._needs, self._graph = search, search.needs, search.needs.graph
        self.shares, self._first = shares, first
        self.analysis = Analysis(search.needs)
        self.nodes: dict[int, Node] = {}
        last, fmt = len(self._graph.parts) - 1, self._graph.result
        value = self._build(last, fmt.step)
        cut = _floor_log2(fmt.step / value.step)
        offset = math.floor((fmt.zero << cut) + (1 << cut) * HALF - value.zero)
        self.result = Tap(last, offset, cut, fmt.bits, fmt.signed)
        self.error = self.analysis.result_error(self.result)

    def _allowed(self, what: str, where: Hashable, tolerance: float) -> float:
        if not tolerance:
            return 0
        return float(tolerance * 2.0 ** self.shares.setdefault((what, where), self._first))

    def _takes_any_step(self, place: int) -> bool:
        part = self._graph.parts[place]
        if place in self.nodes:
            return False
        if part.kind in ("product", "abs"):
            return any(self._takes_any_step(edge.part) for edge in part.inputs)
        if part.kind in ("sum", "min", "max"):
            edges = (edge for edge in part.inputs if not self._is_number(edge.part))
            return all(self._takes_any_step(edge.part) for edge in edges)
        return part.kind in TABLED or part.values.size > 1

    def _is_number(self, place: int) -> bool:
        return self._graph.parts[place].values.size == 1

    def _build(self, place: int, unit: Fraction) -> Value:
        """A step that is `unit` times a power of two, if the part can have it, saves a gain."""
        if place in self.nodes:
            return self.analysis.values[place]
        part = self._graph.parts[place]
        if part.kind == "constant":
            node, value = self._constant(place, unit)
        else:
            node = self._node(place, unit)
            value = self.analysis.value_of(place, node)
        self.nodes[place], self.analysis.values[place] = replace(node, span=value.span), value
        return value

    def _input(self, place: int, slot: int, unit: Fraction = _ONE) -> Value:
        edge = self._graph.parts[place].inputs[slot]
        self._build(edge.part, abs(unit / edge.factor))
        return self.analysis.source(place, slot)

    def _node(self, place: int, unit: Fraction) -> Node:
        part = self._graph.parts[place]
        match part.kind:
            case "operand":
                return nodes.Operand((), _UNKNOWN, part.source)
            case "abs":
                self._input(place, 0, unit)
                return nodes.Abs((self._tap(place, 0),), _UNKNOWN)
            case "product":
                first = int(self._takes_any_step(part.inputs[0].part))
                both_free = first and self._takes_any_step(part.inputs[1].part)
                step = self._input(place, first, _ONE if both_free else unit).step
                self._input(place, 1 - first, unit / step)
                return nodes.Product(tuple(self._tap(place, s, "factor") for s in (0, 1)), _UNKNOWN)
            case "function":
                return self._function(place, unit)
            case "quotient":
                return self._quotient(place, unit)
            case "root":
                return self._root(place, unit)
        taps, step = self._aligned(place, unit)
        return _ALIGNED[part.kind](taps, _UNKNOWN, str(step))

    def _constant(self, place: int, unit: Fraction) -> tuple[Node, Value]:
        part = self._graph.parts[place]
        if self._is_number(place) or not part.range.size:
            return self._search.constant(place, _ONE)
        error = self._allowed("constant", place, self._needs.of_part[place].tolerance)
        finest = float(part.range.size) * 2.0**-59
        return self._search.constant(
            place, _step_within(unit if error else _ONE, max(2 * error, finest))
        )

    def _tap(self, place: int, slot: int, what: str = "cut", *, centred: bool = True) -> Tap:
        """It drops the low bits that may be lost, and the high ones that only saturate.

        With `centred`, the code 0 is to stand for zero.
        """
        edge, source = self._graph.parts[place].inputs[slot], self.analysis.source(place, slot)
        window, tolerance = self._needs.of_inputs[place][slot]
        if self._is_number(edge.part):
            return Tap(edge.part)
        units = Fraction(self._allowed(what, (place, edge), tolerance)) / abs(source.step)
        cut = min(_floor_log2(units + 1), max(magnitude(source.span).bit_length() - 2, 0))
        if edge.part in self._search.made_to_measure:
            cut = 0
        tap = Tap(edge.part, cut=cut)
        if centred and abs(source.zero) > max(units, HALF):
            tap = replace(tap, offset=math.floor((1 << cut) * HALF - source.zero))
        value = source.shortened(tap)
        wanted = _format_for(_outward(value.codes(window)))
        saved = bits_for(*value.span) - wanted.bits
        if saved >= (1 if what == "argument" else _CLAMP_SAVES):
            return replace(tap, bits=wanted.bits, signed=wanted.signed)
        return tap

    def _common_unit(self, place: int, unit: Fraction) -> Fraction:
        """Build a sum's inputs, and give the step that spares the most of them a gain."""
        edges, is_last = self._graph.parts[place].inputs, place == len(self._graph.parts) - 1
        slots = range(len(edges))
        for slot in slots:
            part = edges[slot].part
            if not (is_last or self._is_number(part) or self._takes_any_step(part)):
                unit = abs(self._input(place, slot, unit).step)
                break
        steps = [self._input(place, slot, unit).step for slot in slots]
        if self._needs.of_part[place].tolerance:
            return unit
        numerator = math.gcd(*(step.numerator for step in steps))
        return Fraction(numerator, math.lcm(*(step.denominator for step in steps)))

    def _aligned(self, place: int, unit: Fraction) -> tuple[tuple[Tap, ...], Fraction]:
        """Taps whose gains bring their values to one step, and that step."""
        part, unit = self._graph.parts[place], self._common_unit(place, unit)
        taps, gains = [], []
        for slot, edge in enumerate(part.inputs):
            if len(part.inputs) == 1 and is_power_of_two(
                self.analysis.source(place, 0).step / unit
            ):
                taps.append(Tap(edge.part))  # The result's own tap does all that is needed.
            else:
                taps.append(self._tap(place, slot, centred=part.kind != "sum"))
            gain = self.analysis.tapped(place, slot, taps[-1]).step / unit
            if not is_power_of_two(gain):
                window, tolerance = self._needs.of_inputs[place][slot]
                error = self._allowed("gain", (place, slot), tolerance)
                gain = _shortest(gain, error / float(window.size) if window.size else 1)
            gains.append(gain)
        finest = min((_lowest_bit(gain) for gain in gains if gain), default=_ONE)
        if place == len(self._graph.parts) - 1:
            finest = min(finest, _ONE)
        pairs = zip(taps, gains, strict=True)
        return tuple(replace(tap, gain=int(gain / finest)) for tap, gain in pairs), unit * finest

    def _function(self, place: int, unit: Fraction) -> nodes.Function:
        graph, (window, tolerance) = self._graph, self._needs.of_part[place]
        (edge,) = graph.parts[place].inputs
        self._input(place, 0)
        tap = Tap(edge.part) if graph.is_narrow_operand(edge) else self._tap(place, 0, "argument")
        argument = self.analysis.tapped(place, 0, tap)
        operand = _format_for(argument.span)
        errors = (_NEAREST_ERROR,) if operand.bits <= ALWAYS_NEAREST_BITS else _TABLE_ERRORS
        if place == len(graph.parts) - 1:
            result, step = graph.result, graph.result.step
            carried = self.analysis.carried(place, argument.about(round(argument.zero)))
            error = max(MOST_ERROR - 2.0**-20 - carried / float(step), errors[-1])
        else:
            allowed = self._allowed("table", place, tolerance)
            step = _step_within(unit, allowed / errors[-1])
            error = next((error for error in errors if error * step <= allowed), errors[-1])
            result = _format_for(_outward(window.times(1 / step)))
        table = Table(operand.bits, operand.signed, result.bits, result.signed, error)
        return nodes.Function((tap,), _UNKNOWN, str(step), table, self._needs.domains[place])

    def _normalised(self, place: int, slot: int) -> tuple[Tap, Value]:
        """The tap of a divisor or of a root's argument, whose step is positive."""
        source = self._input(place, slot)
        tap = self._tap(place, slot)
        if source.step < 0:
            tap = replace(tap, gain=-1)
        if self._graph.parts[place].kind == "root":
            tap = self._without_negatives(place, tap)
        value = self.analysis.tapped(place, slot, tap)
        return tap, value.gained(tap.gain, abs(value.step))

    def _without_negatives(self, place: int, tap: Tap) -> Tap:
        value = self.analysis.source(place, 0).shortened(tap)
        if value.span[0] >= 0:
            return tap
        highest = value.codes(self._needs.of_inputs[place][0].window).high
        return replace(
            tap, bits=max(min(math.ceil(highest), value.span[1]), 1).bit_length(), signed=False
        )

    def _precision(self, place: int, unit: Fraction, width: int) -> tuple[Fraction, int, float]:
        """A quotient's or a root's step, its mantissa's bits, and its table's relative error."""
        window, tolerance = self._needs.of_part[place]
        relative = min(tolerance / float(window.size or 1), 1 / 4)
        step = _step_within(unit, self._allowed("step", place, tolerance))
        lost = self._allowed("mantissa", place, relative)
        bits = min(max(-_floor_log2(Fraction(lost)), 2), width - 1)
        return step, bits, min(self._allowed("table", place, relative), 1 / 4)

    def _quotient(self, place: int, unit: Fraction) -> nodes.Quotient:
        self._input(place, 0)
        tap, (divisor_tap, divisor) = self._tap(place, 0, "factor"), self._normalised(place, 1)
        numerator = self.analysis.tapped(place, 0, tap)
        width = max(magnitude(divisor.span).bit_length(), 3)
        step, bits, relative = self._precision(place, unit, width)
        step = step if numerator.step > 0 else -step
        error = _NEAREST_ERROR if bits <= ALWAYS_NEAREST_BITS else _TABLE_ERRORS[0]
        gain = numerator.step / divisor.step / step
        lift = _floor_log2(gain * Fraction(relative / (2 * error)))
        table = Table(bits, False, math.ceil(gain / Fraction(2) ** lift).bit_length(), False, error)
        pole = None
        if not self._graph.range(self._graph.parts[place].inputs[1]).gap:
            largest = shifted_left(magnitude(numerator.span) * table.result.max, lift) + 1
            window = self._needs.of_part[place].window
            pole = max(largest, math.ceil(window.size / abs(step)) + 1).bit_length()
        return nodes.Quotient((tap, divisor_tap), _UNKNOWN, str(step), table, width, lift, pole)

    def _root(self, place: int, unit: Fraction) -> nodes.Root:
        tap, value = self._normalised(place, 0)
        width = max(magnitude(value.span).bit_length(), 4)
        width += width % 2
        step, bits, relative = self._precision(place, unit, width)
        error = _NEAREST_ERROR if bits < ALWAYS_NEAREST_BITS else _TABLE_ERRORS[0]
        square = value.step * 4 ** (width // 2 - 1) / step**2
        lift = _floor_log2(square * Fraction(relative / error) ** 2) // 2
        largest = math.isqrt(math.ceil(4 * square / Fraction(4) ** lift) - 1) + 1
        table = Table(bits + 1, False, largest.bit_length(), False, error)
        return nodes.Root((tap,), _UNKNOWN, str(step), table, width, lift)


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.needs = Needs(graph, {})
        self.constant = cache(self._constant)
        self._work = 0
        readers = Counter(edge.part for part in graph.parts for edge in set(part.inputs))
        self.made_to_measure = {
            place
            for place, part in enumerate(graph.parts)
            if part.kind in (*TABLED, "constant") and readers[place] == 1
        }
        """These can be made with fewer bits, which is better than to drop some."""

    def _constant(self, place: int, step: Fraction) -> tuple[Node, Value]:
        codes = np.rint(self.needs.graph.parts[place].values / float(step)).astype(np.int64)
        common = int(np.bitwise_or.reduce(codes))
        unit = common & -common or 1
        node = nodes.Constant((), _UNKNOWN, str(step * unit), tuple((codes // unit).tolist()))
        return node, Analysis(self.needs).value_of(place, node)

    def _first(self) -> _Builder:
        for share in _FIRST_SHARES:
            if (built := _Builder(self, {}, share)).error <= MOST_ERROR - 1 / 8:
                return built
        if built.error <= MOST_ERROR:
            return built
        parts, values = self.needs.graph.parts, built.analysis.values
        loose = (
            at
            for at, need in sorted(self.needs.of_part.items())
            if values[at].absolute > need.tolerance / 8
        )
        place = next(loose, len(parts) - 1)
        causes = {
            "function": "its slope has no bound there, or it jumps, and its argument is not exact",
            "quotient": "where its divisor may be zero, both of its terms must be exact",
        }
        cause = causes.get(parts[place].kind, "no width makes it exact enough")
        raise PartError(parts[place].text, f"cannot be proved: {cause}")

    def _grown(self, best: _Builder, choice: Choice) -> _Builder | None:
        """With the choice's share raised until it costs some error. None if it cannot be."""
        least = 1 / 3 if choice[0] == "table" else 1
        stride, grown = least, None
        while best.shares[choice] < _LARGEST_SHARE and self._work < _SEARCH_WORK:
            self._work += len(best.nodes)
            shares = best.shares | {choice: best.shares[choice] + stride}
            tried = _Builder(self, shares, min(shares.values()))
            if tried.error > MOST_ERROR:
                if stride == least:
                    break
                stride = least
                continue
            is_free, best, grown = tried.error - best.error < 1 / 128, tried, tried
            if not is_free:
                break
            stride *= 2
        return grown

    def best(self) -> _Builder:
        best = self._first()
        for is_costly in (True, False):
            waiting = [choice for choice in best.shares if (choice[0] in _COSTLY) == is_costly]
            waiting.sort(key=lambda choice: choice[0] != "table")
            while waiting:
                if grown := self._grown(best, choice := waiting.pop(0)):
                    best = grown
                    waiting.append(choice)
        return best


def _fitted(goal: Goal, resources: Resources, effort: Effort) -> ActivationPlan:
    try:
        return Planner(goal, resources, effort).plan()
    except NoValueError as error:
        place = f"{goal.expression.variables[0]} is {error.x:.6g}"
        raise PartError(goal.expression.text, f"has no value where {place}") from None
    except InputError:
        raise PartError(
            goal.expression.text,
            f"is too rough for a table from {goal.operand.bits} bits to {goal.result.bits}; "
            "try narrower operands or a coarser result",
        ) from None


def make_plan(graph: Graph, resources: Resources) -> GraphPlan:
    best, effort = _Search(graph).best(), Effort(_TABLE_WORK)
    found = tuple(node for _, node in sorted(best.nodes.items()))
    require_buildable(graph, found)
    goals = (goal for _, goal in sorted(best.analysis.goals.items()))
    return GraphPlan(found, best.result, tuple(_fitted(goal, resources, effort) for goal in goals))
