"""Functions with fixed results in one core: the same segments, and each context's coefficients.

One polynomial covers the whole input, as tails and folds would be logic for one function alone.
The hardware's codes are signed, so an unsigned result's coefficients are lower by half its range.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace as changed
from functools import cached_property

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed, Float
from sspu_golden.polynomial import HornerStep, Polynomial, Resources
from sspu_golden.polynomial.band import BandSegments
from sspu_golden.polynomial.blocks import BlockSegments, cut_into_blocks
from sspu_golden.polynomial.cost import block_rams, plan_cost, product_cost, table_cost
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.joint import Subject, fit_all_into, fit_into, joint_fits
from sspu_golden.polynomial.plan import PolynomialGeometry, Range, bits_for
from sspu_golden.sharing import Column, Contents, MisfitError, TableShape, shapes_holding
from sspu_golden.sharing.polynomials import COEFFICIENTS, coefficient_columns, column_names

from ..fixed import FixedFunction
from ..goal import NEAREST, aim
from ..layouts import polynomial_band
from ..plan import ROUND_UP_ADDRESS_BITS, ROUND_UPS, ActivationPlan, Layout, round_up_columns
from ..planner import MAX_BLOCK_RAMS, below_nearest, round_ups_for
from ..proof import UnprovedError, prove
from ..spec import Activation
from ..survey import NarrowSurvey, Survey, WideSurvey
from .base import SETTINGS, FunctionGeometry, settings_of, settings_table
from .room import Lines, lines_for

MAX_LOADABLE_ROWS = 1 << 16

Clamps = tuple[bool, bool]


def _function(spec: Activation) -> FixedFunction:
    if not isinstance(spec.implementation, FixedFunction):
        raise ValueError("its geometry is not for this kind of format")
    return spec.implementation


def _survey(spec: Activation, *, nearest: bool) -> Survey:
    goal = _function(spec).goal
    goal = changed(goal, max_error=NEAREST) if nearest else goal
    return (NarrowSurvey if goal.is_narrow else WideSurvey)(goal, Effort())


def _whole(operand: Fixed, clamps: Clamps) -> Layout:
    return Layout(operand.min, operand.bits, clamp_low=clamps[0], clamp_high=clamps[1])


def _signed(polynomial: Polynomial, result: Fixed) -> Polynomial:
    """As the hardware has it."""
    if result.signed:
        return polynomial
    return polynomial.moved([-1 << result.bits - 1 + polynomial.guard_bits])


class _Member:
    """One function on its way to a plan. With `rounds_up`, every result is the nearest code."""

    def __init__(self, survey: Survey, clamps: Clamps, *, rounds_up: bool) -> None:
        self.survey, self.goal, self._rounds_up = survey, survey.goal, rounds_up
        self._layout = _whole(self.goal.operand, clamps)

    @cached_property
    def subject(self) -> Subject:
        goal, layout = self.goal, self._layout
        if not goal.is_narrow:
            blocks = cut_into_blocks(goal.curve(layout.origin), layout.bits, goal.limits)
            low = goal.result.min if layout.clamp_low else -math.inf
            high = goal.result.max if layout.clamp_high else math.inf
            return Subject(BlockSegments([blocks], layout.bits, (low, high)), goal.error)
        band, error = polynomial_band(self.survey, layout), goal.error
        assert band is not None  # Only tails and folds can contradict each other.
        if self._rounds_up:
            band, error = below_nearest(band), aim(1)
        return Subject(BandSegments(band, error), error, band)

    def plan(self, polynomial: Polynomial) -> ActivationPlan | None:
        """If it keeps the promise, which is checked as for an ordinary core."""
        survey, band = self.survey, self.subject.band
        round_ups = round_ups_for(polynomial, band) if self._rounds_up and band else ""
        plan = ActivationPlan(self._layout, polynomial, 0, round_ups)
        if isinstance(survey, NarrowSurvey):
            faults = survey.whole.faults(plan.results(survey.first, self.goal.result))
            return None if faults.any() else plan
        with suppress(UnprovedError):
            prove(self.goal, plan)
            return plan
        return None


def _plans(members: Sequence[_Member], fits: Sequence[Polynomial] | None) -> list[ActivationPlan]:
    """Every member's, or none."""
    plans = []
    for member, polynomial in zip(members, fits or (), strict=False):
        if (plan := member.plan(polynomial)) is None:
            return []
        plans.append(plan)
    return plans


class PolynomialFunctionGeometry(FunctionGeometry, frozen=True):
    """To the hardware it looks like an `ActivationPlan` between signed formats."""

    KIND = "polynomial"

    layout: Layout
    polynomial: PolynomialGeometry
    round_ups: bool

    @property
    def shift(self) -> int:
        return 0

    @property
    def value_range(self) -> Range:
        low, high = self.polynomial.result_range
        return low, high + self.round_ups

    @property
    def _clamps(self) -> Clamps:
        return self.layout.clamp_low, self.layout.clamp_high

    def fit(self, spec: Activation) -> ActivationPlan:
        member = _Member(
            _survey(spec, nearest=self.round_ups), self._clamps, rounds_up=self.round_ups
        )
        polynomial = fit_into(self.polynomial, member.subject, _function(spec).resources)
        if polynomial and (plan := member.plan(polynomial)):
            return plan
        if spec.max_error < 1 and member.goal.is_narrow and not self.round_ups:
            raise MisfitError(f"it has max_error {spec.max_error:g}, and no member has less than 1")
        raise MisfitError(
            f"it bends too sharply for segments of {1 << min(self.polynomial.zones):,} inputs "
            f"to follow it within {spec.max_error:g} LSB"
        )

    def contents(self, member: Activation) -> Contents:
        return _contents(member, _function(member).own(member.plan))

    def check(self, member: Activation) -> None:
        function = _function(member)
        plan, goal = function.own(member.plan), function.goal
        inside = (
            changed(goal.operand, signed=False)
            if _takes_floats(member)
            else Fixed(goal.operand.bits)
        )
        if not (
            (plan.layout, self.layout)
            == (_whole(goal.operand, self._clamps), _whole(inside, self._clamps))
            and (plan.shift, bool(plan.round_ups)) == (0, self.round_ups)
            and self.polynomial.holds(_signed(plan.polynomial, goal.result))
        ):
            raise ValueError("a member's polynomial is not of the shape of its hardware's")


def _takes_floats(member: Activation) -> bool:
    return isinstance(member.operand, Float)


def _contents(member: Activation, plan: ActivationPlan) -> Contents:
    coefficients = coefficient_columns(_signed(plan.polynomial, _function(member).goal.result))
    round_ups = {ROUND_UPS: round_up_columns(plan)} if plan.round_ups else {}
    return {SETTINGS: settings_of(member), COEFFICIENTS: coefficients, **round_ups}


def _roomy_tables(
    specs: Sequence[Activation],
    shape: PolynomialGeometry,
    spans: Sequence[Range],
    *,
    rounds_up: bool,
) -> list[TableShape]:
    named = zip(column_names(len(shape.steps)), spans, strict=True)
    columns = tuple(Column(name, *span) for name, span in named)
    tables = [
        settings_table(specs, roomy=True),
        TableShape(COEFFICIENTS, columns, sum(shape.zone_rows)),
    ]
    if rounds_up:
        column = Column(ROUND_UPS, 0, (1 << (1 << ROUND_UP_ADDRESS_BITS)) - 1)
        tables.append(
            TableShape(ROUND_UPS, (column,), 1 << shape.input_bits - ROUND_UP_ADDRESS_BITS)
        )
    return tables


def _signed_span(size: float) -> Range:
    """All that the bits hold which a number of this size needs."""
    return Column.of_width("", -1, math.ceil(size)).span


class _Search:
    def __init__(self, specs: Sequence[Activation], resources: Resources, *, roomy: bool) -> None:
        self._specs, self._resources = specs, resources
        is_narrow = _function(specs[0]).goal.is_narrow
        self._rounds_up = is_narrow and any(spec.max_error < 1 for spec in specs)
        surveys = [_survey(spec, nearest=self._rounds_up) for spec in specs]
        passes = [s.passes(s.goal.operand.min, s.goal.operand.max) for s in surveys]
        low, high = (roomy or any(side) for side in zip(*passes, strict=True))
        self._clamps, self._goal = (low, high), surveys[0].goal
        self._members = [_Member(s, self._clamps, rounds_up=self._rounds_up) for s in surveys]
        self._subjects = [member.subject for member in self._members]

    def _geometry(
        self, tables: Sequence[TableShape], shape: PolynomialGeometry
    ) -> PolynomialFunctionGeometry:
        inside = Fixed(shape.input_bits, signed=not _takes_floats(self._specs[0]))
        placed = tuple(table.placed(self._resources.contexts, self._resources) for table in tables)
        return PolynomialFunctionGeometry(
            placed, _whole(inside, self._clamps), shape, self._rounds_up
        )

    def _roomy_geometry(
        self, shape: PolynomialGeometry, sizes: Sequence[float]
    ) -> PolynomialFunctionGeometry:
        """`sizes` bound the coefficients above the constant, which may be any result."""
        constant = _signed_span((1 << self._goal.result.bits + shape.guard_bits) - 1)
        spans = [*map(_signed_span, sizes), constant]
        tables = _roomy_tables(self._specs, shape, spans, rounds_up=self._rounds_up)
        return self._geometry(tables, shape.for_columns(spans))

    def _fitted_geometry(self, plans: Sequence[ActivationPlan]) -> PolynomialFunctionGeometry:
        pairs = zip(plans, self._members, strict=True)
        polynomials = [_signed(plan.polynomial, member.goal.result) for plan, member in pairs]
        shape = PolynomialGeometry.covering(polynomials)
        contents = list(map(_contents, self._specs, plans))
        return self._geometry(shapes_holding(contents, self._resources), shape)

    def _shapes_of(self, lines: Lines) -> Iterator[PolynomialGeometry]:
        """Those lines, and ever shorter ones in case that a member does not fit."""
        bits, guard = self._goal.operand.bits, lines.guard_bits
        slope_bits = bits_for(-1, math.ceil(lines.rise) << guard)
        for less in range(lines.offset_bits):
            kept, zones = lines.offset_bits - less, tuple(max(z - less, 0) for z in lines.zones)
            step = HornerStep(kept, kept - 1, product_cost(slope_bits, kept, self._resources)[1])
            shape = PolynomialGeometry(bits, zones, (), (step,), guard, ((0, 0), (0, 0)))
            if sum(shape.zone_rows) <= MAX_LOADABLE_ROWS:
                yield shape

    def with_room(self) -> tuple[PolynomialFunctionGeometry, list[ActivationPlan]] | None:
        error = min(subject.error for subject in self._subjects)
        lines = lines_for([member.survey for member in self._members], error)
        for shape in self._shapes_of(lines):
            if plans := _plans(self._members, fit_all_into(shape, self._subjects, self._resources)):
                own = max(max(map(abs, plan.polynomial.column_ranges[0])) for plan in plans)
                # Keeping the order may tilt a line by up to an LSB.
                slope = max(own, (lines.rise + 1) * (1 << shape.guard_bits))
                return self._roomy_geometry(shape, [slope]), plans
        return None

    def for_members(self) -> tuple[PolynomialFunctionGeometry, list[ActivationPlan]] | None:
        for fits in joint_fits(self._subjects, self._resources):
            small = max(block_rams(fit, self._resources.target) for fit in fits) <= MAX_BLOCK_RAMS
            if small and (plans := _plans(self._members, fits)):
                return self._fitted_geometry(plans), plans
        return None


def _cost(
    geometry: PolynomialFunctionGeometry, plan: ActivationPlan, resources: Resources
) -> float:
    """One member's evaluator stands for the logic."""
    rows, word = (
        sum(plan.polynomial.zone_rows),
        sum(bits_for(*s) for s in plan.polynomial.column_ranges),
    )
    logic = (
        plan_cost(plan.polynomial, resources)
        - table_cost(rows * resources.contexts, word, resources)[0]
    )
    tables = (table_cost(t.rows * resources.contexts, t.bits, resources) for t in geometry.tables)
    return logic + sum(cost for cost, _ in tables)


def plan_polynomials(
    specs: Sequence[Activation], resources: Resources, cheaper_than: float, *, roomy: bool
) -> tuple[PolynomialFunctionGeometry, list[ActivationPlan]] | None:
    """None if a table of every result, which costs `cheaper_than`, is the better choice."""
    search, has_table = _Search(specs, resources, roomy=roomy), math.isfinite(cheaper_than)
    found = search.with_room() if roomy else search.for_members()
    if roomy and not (found or has_table):
        raise InputError(
            "a loadable core must fit every function that is as smooth as its members, and here "
            f"a context would need over {MAX_LOADABLE_ROWS:,} rows; share them without "
            "--loadable, or give them a narrower input or a coarser result"
        )
    if not (found or has_table):
        raise InputError(
            f"these functions would need more than {MAX_BLOCK_RAMS} block RAMs each in one core, "
            "or have too many breakpoints between them; share fewer, or try narrower formats"
        )
    return found if found and _cost(found[0], found[1][0], resources) < cheaper_than else None
