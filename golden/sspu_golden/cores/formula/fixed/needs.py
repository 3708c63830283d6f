"""The pass back: over what range each part matters to the result, and about how precisely.

A part's *window* is such that the result stays the same if the part is moved anywhere else beyond
the same end of it. The proof rests on that. A *tolerance* is the error in a part that alone would
move the result by 1 LSB. It only guides the search, and is 0 for a part that must be exact.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from ..statement import PartError
from .curves import HUGE, Profile, profile_of
from .parts import TABLED, Graph, Interval, Part, format_range

Domain = tuple[float, float]
"""A function's argument counts as the nearer of these ends, if it lies outside them."""


class Need(NamedTuple):
    window: Interval
    tolerance: float


class Needs:
    """`domains` are a stored plan's, by the place of each function. Others are chosen here."""

    def __init__(self, graph: Graph, domains: Mapping[int, Domain]) -> None:
        self.graph, self.domains = graph, dict(domains)
        last, result = len(graph.parts) - 1, graph.result
        window = format_range(result).within(graph.parts[last].range)
        self.of_part = {last: Need(window, float(result.step))}
        self.of_inputs: dict[int, list[Need]] = {}
        """For each part, what it needs of each edge into it, with that edge's factor."""
        self.profiles: dict[int, Profile] = {}
        for place in range(last, -1, -1):
            self._pass_back(place)

    def margin(self, place: int) -> float:
        """How far beyond its window a function's profile follows it."""
        window, tolerance = self.of_part[place]
        return float(window.high - window.low) / 32 + 2 * tolerance

    def _pass_back(self, place: int) -> None:
        part, need = self.graph.parts[place], self.of_part[place]
        if part.kind in TABLED and not need.tolerance:
            raise PartError(
                part.text, "is not exact, and is in a quotient whose divisor may be zero"
            )
        if part.kind == "function" and need.window.size >= HUGE:
            raise PartError(part.text, "has no bound, and is not saturated by what follows")
        ranges = [self.graph.range(edge) for edge in part.inputs]
        self.of_inputs[place] = []
        for edge, span, wanted in zip(
            part.inputs, ranges, self._wanted(place, ranges), strict=True
        ):
            window = wanted.window.within(span)
            tolerance = min(wanted.tolerance, float(window.size) or wanted.tolerance)
            self.of_inputs[place].append(Need(window, tolerance))
            own = Need(window.times(1 / edge.factor), tolerance / abs(edge.factor))
            other = self.of_part.get(edge.part, own)
            self.of_part[edge.part] = Need(
                Interval.of(*own.window, *other.window), min(own.tolerance, other.tolerance)
            )

    def _wanted(self, place: int, ranges: list[Interval]) -> list[Need]:
        part, need = self.graph.parts[place], self.of_part[place]
        (low, high), tolerance = need
        match part.kind:
            case "sum":
                whole = part.range
                return [
                    Need(
                        Interval(low - (whole.high - own.high), high - (whole.low - own.low)),
                        tolerance,
                    )
                    for own in ranges
                ]
            case "product":
                return _of_factors(need, ranges)
            case "quotient" if part.inputs[0].part in self.graph.sign_keepers:
                least_divisor = float(ranges[1].size) * 2.0**-16  # A guess, as any tolerance is.
                return [Need(ranges[0], tolerance * least_divisor), Need(ranges[1], 0)]
            case "quotient":
                return _of_quotient(need, *ranges)
            case "abs":
                return [Need(Interval(-high, high), tolerance)]
            case "root":
                slack = tolerance * max(tolerance, 2 * float(part.range.low))
                return [Need(Interval(low**2, high**2), slack)]
            case "function":
                return [self._of_argument(place, part, ranges[0])]
        return [need] * len(ranges)

    def _of_argument(self, place: int, part: Part, span: Interval) -> Need:
        assert part.function
        if self.graph.is_narrow_operand(part.inputs[0]):
            self.domains[place] = span.doubles
            return Need(span, 0)
        (window, tolerance), margin = self.of_part[place], self.margin(place)
        limits = window.doubles[0] - margin, window.doubles[1] + margin
        self.profiles[place] = profile = profile_of(part.function, *span.doubles, limits, tolerance)
        first, last = self.domains.setdefault(place, profile.domain())
        if not span.doubles[0] <= first <= last <= span.doubles[1]:
            raise PartError(part.text, "has a domain that is not within its argument's range")
        steepest = float(
            profile.slope[(profile.last > first) & (profile.first < last)].max(initial=0)
        )
        finest = (last - first) / 16 or tolerance
        return Need(
            Interval.of(first, last), min(tolerance / steepest, finest) if steepest else finest
        )


def _of_factors(need: Need, ranges: list[Interval]) -> list[Need]:
    """A factor has a window only if the other stays away from zero."""
    windows = [
        Interval.of(*(end / by for end in need.window for by in other)).within(own)
        if other.gap
        else own
        for own, other in zip(ranges, ranges[::-1], strict=True)
    ]
    return [
        Need(own, need.tolerance / (float(other.size) or 1))
        for own, other in zip(windows, windows[::-1], strict=True)
    ]


def _of_quotient(need: Need, numerator: Interval, divisor: Interval) -> list[Need]:
    relative = min(need.tolerance / float(need.window.size or Fraction(1)), 1 / 4)
    if not divisor.gap:
        # Where the divisor is zero, the numerator's sign must be right.
        return [Need(numerator, relative * float(numerator.gap)), Need(divisor, 0)]
    gap = float(divisor.gap)
    return [Need(numerator, need.tolerance * gap), Need(divisor, relative * gap)]
