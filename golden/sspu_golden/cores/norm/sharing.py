"""The norms as members: all have one plan's widths, and their own eps, weights and biases."""

import dataclasses
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing import Column, Contents, Geometry, MisfitError, Sharing, TableShape
from sspu_golden.sharing.codes import code_columns
from sspu_golden.target import Target

from . import planner
from .budget import Budget
from .floats import FloatNorm, FloatPlan, ProductPlan, SumPlan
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


class MixedGeometry(Geometry, frozen=True):
    """For float rmsnorms with and without a bias, whose promises take different last steps."""

    KIND = "float product and sum"

    product: ProductPlan
    common: SumPlan

    def __post_init__(self) -> None:
        steps = set(FloatPlan.__struct_fields__) - {"product_cut"}
        if any(getattr(self.product, name) != getattr(self.common, name) for name in steps):
            raise ValueError("its two plans differ in the steps that they share")


NormGeometry = FixedGeometry | ProductGeometry | SumGeometry | MixedGeometry


def _float_geometry(norms: Sequence[FloatNorm], target: Target, *, roomy: bool) -> NormGeometry:
    """With no tables yet. The room for a bias includes none at all."""
    products = [norm.is_product for norm in norms]
    if not (norms[0].centred or all(products)) and (roomy or any(products)):
        return MixedGeometry((), *float_planner.common_plans(norms, target))
    common = float_planner.common_plan(norms, target)
    return (
        ProductGeometry((), common) if isinstance(common, ProductPlan) else SumGeometry((), common)
    )


def _common(geometry: NormGeometry, spec: Norm) -> AnyPlan:
    """The widths that this member's plan has."""
    if isinstance(geometry, MixedGeometry) and spec.floats and spec.floats.is_product:
        return geometry.product
    return geometry.common


def _contents(geometry: NormGeometry, spec: Norm, plan: NormPlan | FloatPlan) -> Contents:
    return contents_of(spec, plan, mixed=isinstance(geometry, MixedGeometry))


def _plan_like(geometry: NormGeometry, spec: Norm) -> AnyPlan:
    common = _common(geometry, spec)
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


def _roomy_spans(largest: FloatNorm, common: ProductPlan | SumPlan) -> dict[str, Range]:
    (room,) = float_places(largest, float_planner.plan_like(common, largest))["room"]
    gain = (1 << float_planner.gain_bits(largest)) - 1
    if isinstance(common, ProductPlan):
        return {"negative": (0, 1), "gain": (0, gain), "room": (-common.most_shift, room)}
    code = (1 << common.sum_bits - 2) - 1 if any(largest.biases) else 0
    return {"gain": (-gain, gain), "bias": (-code, code), "room": (0, room)}


def _roomy_float_tables(
    spec: Norm, norms: Sequence[FloatNorm], geometry: NormGeometry, eps: TableShape
) -> dict[str, TableShape]:
    """`eps` holds the members' own. Weights and biases may be as small as they like."""
    common = geometry.common
    assert not isinstance(common, NormPlan)
    if (least := eps["least_exponent"]).bits:
        limit = shifted(float_planner.eps_limit(norms[0], common.fraction), -common.total_fraction)
        eps = TableShape(EPS, (Column("eps", 0, limit + 1), least))

    weight, bias = (
        min(planner.ROOM * max(abs(value) for row in rows for value in row), sys.float_info.max)
        for rows in ([norm.weights for norm in norms], [norm.biases for norm in norms])
    )
    largest = dataclasses.replace(norms[0], weights=[weight], biases=[bias])
    spans = _roomy_spans(largest, common)
    if isinstance(geometry, MixedGeometry):
        others = {"adds": (0, 1), **_roomy_spans(largest.with_bias(0), geometry.product)}
        for name, span in others.items():
            ends = *span, *spans.get(name, span)
            spans[name] = min(ends), max(ends)
    return {EPS: eps, PLACES: _loadable_places(spec, spans)}


class NormSharing(Sharing[Norm, NormGeometry]):
    GEOMETRIES = (FixedGeometry, ProductGeometry, SumGeometry, MixedGeometry)

    def traits(self, spec: Norm) -> dict[str, Any]:
        return super().traits(spec) | {"length": spec.length}

    def plan(
        self, members: Sequence[Norm], contexts: int | None
    ) -> tuple[NormGeometry, list[AnyPlan]]:
        first, floats = members[0], [member.floats for member in members if member.floats]
        if floats:
            bare = _float_geometry(floats, first.fpga, roomy=bool(contexts))
        elif contexts:
            roomy = planner.roomy_plan([member.exact for member in members], first.fpga)
            bare = FixedGeometry((), roomy.common)
        else:
            exact = [member.exact for member in members]
            bare = FixedGeometry((), planner.common_plan(exact, first.fpga))
        plans = [_plan_like(bare, member) for member in members]
        tables = tables_holding(first, list(map(partial(_contents, bare), members, plans)))
        if contexts and floats:
            tables = _roomy_float_tables(first, floats, bare, tables[EPS])
        elif contexts:
            tables = _roomy_fixed_tables(first, roomy)
        return replace(bare, tables=tuple(tables.values())), plans

    def fit(self, geometry: NormGeometry, spec: Norm) -> AnyPlan:
        if isinstance(geometry, ProductGeometry) and spec.floats and not spec.floats.is_product:
            raise MisfitError("it has a bias, and no member has one")
        plan = _plan_like(geometry, spec)
        contents = _contents(geometry, spec, plan)
        if geometry.table(EPS).misfit(contents[EPS]):
            scale = "" if spec.floats else ", in steps of its input,"
            raise MisfitError(f"it has an eps that{scale} is not between the members'")
        places = geometry.table(PLACES)
        causes = {"gain": "weights", "bias": "biases", "room": "weights or biases"}
        for name, (low, high) in place_spans(places).items():
            lanes = [contents[PLACES][lane_column(name, lane)] for lane in range(spec.lanes)]
            if min(map(min, lanes)) < low or max(map(max, lanes)) > high:
                raise MisfitError(f"it has larger {causes[name]} than the hardware allows")
        if isinstance(plan, NormPlan) and Budget(spec.exact, plan).total >= 1:
            raise MisfitError("it has weights or biases that are too large to keep within 1 LSB")
        return plan

    def contents(self, geometry: NormGeometry, member: Norm) -> Contents:
        return _contents(geometry, member, member.plan)

    def check(self, geometry: NormGeometry, member: Norm) -> None:
        if member.plan.blank() != _common(geometry, member):
            raise ValueError("a member's widths are not those of its hardware")
        places = geometry.table(PLACES)
        alike = places_shape(member, place_spans(places), places.rows)
        if places.columns != alike.columns or places.rows not in (1, member.row_beats):
            raise ValueError("its table of places does not suit its members' rows")


SHARING = NormSharing()
