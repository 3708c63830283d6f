"""The norms as members: all have one plan's widths, and their own eps, weights and biases."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing import Column, Contents, Geometry, MisfitError, Sharing, TableShape
from sspu_golden.sharing.codes import code_columns

from . import planner
from .budget import Budget
from .floats import FloatNorm, ProductPlan, SumPlan
from .floats import planner as float_planner
from .plan import NormPlan, shifted
from .spec import Norm
from .tables import (
    EPS,
    OPERAND,
    PLACES,
    RESULT,
    contents_of,
    float_places,
    lane_column,
    place_spans,
    places_shape,
    tables_holding,
)

AnyPlan = NormPlan | ProductPlan | SumPlan


class FixedGeometry(Geometry, frozen=True):
    """`common` is any member's plan, made `blank`."""

    KIND = "fixed"

    common: NormPlan


class ProductGeometry(Geometry, frozen=True):
    KIND = "float product"

    common: ProductPlan


class SumGeometry(Geometry, frozen=True):
    KIND = "float sum"

    common: SumPlan


NormGeometry = FixedGeometry | ProductGeometry | SumGeometry


def _geometry(tables: Mapping[str, TableShape], common: AnyPlan) -> NormGeometry:
    shapes = tuple(tables.values())
    if isinstance(common, NormPlan):
        return FixedGeometry(shapes, common)
    if isinstance(common, ProductPlan):
        return ProductGeometry(shapes, common)
    return SumGeometry(shapes, common)


def _plan_like(common: AnyPlan, spec: Norm) -> AnyPlan:
    if isinstance(common, NormPlan):
        return planner.plan_like(common, spec.exact)
    assert spec.floats
    return float_planner.plan_like(common, spec.floats)


def _loadable_places(spec: Norm, spans: Mapping[str, Range]) -> TableShape:
    """Each column takes all that its bits can hold."""
    widened = {
        name: Column.of_width(name, low, high).span if low < high else (low, high)
        for name, (low, high) in spans.items()
    }
    return replace(places_shape(spec, widened, spec.row_beats), block_ram=spec.row_beats > 1)


def _roomy_fixed_tables(spec: Norm, roomy: planner.RoomyPlan) -> dict[str, TableShape]:
    unsigned, zero = code_columns("x", spec.codes.bits)
    half = 1 << (spec.result.bits - 1 + roomy.common.bias_fraction)
    spans = {"gain": (-roomy.gain, roomy.gain), "bias": (-half - roomy.bias, half - 1 + roomy.bias)}
    return {
        EPS: TableShape(EPS, (Column("eps", *roomy.eps),)),
        OPERAND: TableShape(OPERAND, (unsigned,) if spec.centred else (unsigned, zero)),
        RESULT: TableShape(RESULT, (Column("result_unsigned", 0, 1),)),
        PLACES: _loadable_places(spec, spans),
    }


def _roomy_float_tables(
    spec: Norm, norms: Sequence[FloatNorm], common: ProductPlan | SumPlan, eps: TableShape
) -> dict[str, TableShape]:
    """`eps` holds the members' own. Weights and biases may be as small as they like."""
    if (least := eps["least_exponent"]).bits:
        limit = shifted(float_planner.eps_limit(norms[0], common.fraction), -common.total_fraction)
        eps = TableShape(EPS, (Column("eps", 0, limit + 1), least))

    weight, bias = (
        min(planner.ROOM * max(abs(value) for row in rows for value in row), sys.float_info.max)
        for rows in ([norm.weights for norm in norms], [norm.biases for norm in norms])
    )
    largest = dataclasses.replace(norms[0], weights=[weight], biases=[bias])
    (room,) = float_places(largest, float_planner.plan_like(common, largest))["room"]
    gain = (1 << float_planner.gain_bits(norms[0])) - 1
    if isinstance(common, ProductPlan):
        spans = {"negative": (0, 1), "gain": (0, gain), "room": (-common.most_shift, room)}
    else:
        code = (1 << common.sum_bits - 2) - 1 if bias else 0
        spans = {"gain": (-gain, gain), "bias": (-code, code), "room": (0, room)}
    return {EPS: eps, PLACES: _loadable_places(spec, spans)}


class NormSharing(Sharing[Norm, NormGeometry]):
    GEOMETRIES = (FixedGeometry, ProductGeometry, SumGeometry)

    def traits(self, spec: Norm) -> dict[str, Any]:
        traits = super().traits(spec) | {"length": spec.length}
        if spec.floats and not spec.centred:
            # Without one, every result is within 1 ulp of itself, which takes other hardware.
            traits["a bias"] = not spec.floats.is_product
        return traits

    def plan(
        self, members: Sequence[Norm], contexts: int | None
    ) -> tuple[NormGeometry, list[AnyPlan]]:
        first, floats = members[0], [member.floats for member in members if member.floats]
        common: AnyPlan
        if floats:
            common = float_planner.common_plan(floats, first.fpga)
        elif contexts:
            roomy = planner.roomy_plan([member.exact for member in members], first.fpga)
            common = roomy.common
        else:
            common = planner.common_plan([member.exact for member in members], first.fpga)
        plans = [_plan_like(common, member) for member in members]
        tables = tables_holding(first, list(map(contents_of, members, plans)))
        if contexts and isinstance(common, NormPlan):
            tables = _roomy_fixed_tables(first, roomy)
        elif contexts and not isinstance(common, NormPlan):
            tables = _roomy_float_tables(first, floats, common, tables[EPS])
        return _geometry(tables, common), plans

    def fit(self, geometry: NormGeometry, spec: Norm) -> AnyPlan:
        plan = _plan_like(geometry.common, spec)
        contents = contents_of(spec, plan)
        if geometry.table(EPS).misfit(contents[EPS]):
            scale = "" if spec.floats else ", in steps of its input,"
            raise MisfitError(f"it has an eps that{scale} is not between the members'")
        places = geometry.table(PLACES)
        causes = {"gain": "weights", "bias": "biases", "room": "weights or biases"}
        for name, (low, high) in place_spans(places).items():
            lanes = [contents[PLACES][lane_column(name, lane)] for lane in range(spec.lanes)]
            if min(map(min, lanes)) < low or max(map(max, lanes)) > high:
                raise MisfitError(f"it has larger {causes[name]} than there is room for")
        if isinstance(plan, NormPlan) and Budget(spec.exact, plan).total >= 1:
            raise MisfitError("it has weights or biases that are too large to keep within 1 LSB")
        return plan

    def contents(self, geometry: NormGeometry, member: Norm) -> Contents:
        return contents_of(member, member.plan)

    def check(self, geometry: NormGeometry, member: Norm) -> None:
        if member.plan.blank() != geometry.common:
            raise ValueError("a member's widths are not those of its hardware")
        places = geometry.table(PLACES)
        alike = places_shape(member, place_spans(places), places.rows)
        if places.columns != alike.columns or places.rows not in (1, member.row_beats):
            raise ValueError("its table of places does not suit its members' rows")


SHARING = NormSharing()
