"""Softmax as a member: all have one plan's widths and tables, and their own rate and length."""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from sspu_golden.formats import Fixed, Scaled
from sspu_golden.polynomial.plan import Range
from sspu_golden.sharing import Column, Contents, Geometry, MisfitError, Sharing, TableShape

from .floating import FloatPlan, FloatRequirements, float_plan, scaling_for
from .requirements import Requirements, octaves
from .spec import Softmax
from .tables import RATE, ROWS, contents_of
from .tailored import TailoredPlan
from .tailored_planner import Group, common_plan, plan_like, rate_for

_ROOM_BITS = 2
"""A loadable core takes an input step times `scale` from a quarter to four times its members'."""


class FixedGeometry(Geometry, frozen=True):
    """`common` has the largest gain. With `trimmed`, each member has a `TrimmedPlan`."""

    KIND = "tailored"

    common: TailoredPlan
    trimmed: bool


class FloatGeometry(Geometry, frozen=True):
    """`common` has any `scaling`."""

    KIND = "float"

    common: FloatPlan


SoftmaxGeometry = FixedGeometry | FloatGeometry


def _plan_in(geometry: SoftmaxGeometry, spec: Softmax) -> TailoredPlan | FloatPlan:
    requirements = spec.requirements
    if isinstance(geometry, FixedGeometry) and isinstance(requirements, Requirements):
        return plan_like(geometry.common, requirements, trimmed=geometry.trimmed)
    if isinstance(geometry, FloatGeometry) and isinstance(requirements, FloatRequirements):
        common = geometry.common
        return replace(common, scaling=scaling_for(requirements.rate, common.factor_bits))
    raise ValueError("its geometry is for other formats")


def _extreme_results(layers: Sequence[Requirements], length: int) -> list[Fixed]:
    """The coarsest format, and one that asks more than any finer up to the finest.

    The finest is a member's, or that in which even a row of equal inputs saturates. A gain just
    over a power of two leaves its inverse the fewest bits.
    """
    bits = layers[0].result.bits
    finest = max(Fraction(length << bits), *(layer.gain for layer in layers))
    steps = 2.0, math.nextafter(2.0 ** -octaves(finest), 0)
    return [Scaled(bits, signed=False, scale=step) for step in steps]


def _with_room(layers: Sequence[Requirements]) -> Group:
    """The ends of the room for input steps and for results, with the longest rows."""
    steps, length = [layer.step for layer in layers], max(layer.length for layer in layers)
    ends = min(steps) / (1 << _ROOM_BITS), max(steps) * (1 << _ROOM_BITS)
    strictest = min(layers, key=lambda layer: layer.max_error)
    extremes = (
        dataclasses.replace(
            strictest, result=result, length=length, scale=str(step / strictest.operand.step)
        )
        for result in _extreme_results(layers, length)
        for step in ends
    )
    return Group(list(extremes), any_step=True)


def _float_geometry(layers: Sequence[FloatRequirements], spec: Softmax) -> FloatGeometry:
    strictest = dataclasses.replace(
        layers[0],
        length=max(layer.length for layer in layers),
        max_error=min(layer.max_error for layer in layers),
    )
    return FloatGeometry((), float_plan(strictest, spec.fpga))


def _fixed_room(common: TailoredPlan, group: Group) -> dict[str, Range]:
    assert common.rate
    fraction, bits = common.rate.fraction + common.rate.cut, group.layers[0].result.bits
    factors = [rate_for(layer, fraction).factor for layer in group.layers]
    skipped, one = common.window(bits)[1], 1 << common.inverse_bits
    coarsest = min(octaves(layer.gain) for layer in group.layers)
    return {
        "factor": (min(factors), max(factors)),
        "trim": (one // 2, one),
        "skipped": (skipped - (common.gain_exponent - coarsest), skipped),
        "zero_above": (0, (1 << bits) - 1),
    }


def _widened(column: Column, geometry: SoftmaxGeometry, group: Group) -> Column:
    """With the room of a loadable core. Shorter rows and either signedness always fit."""
    name, low, high = column.name, column.low, column.high
    if name == "last_position":
        low = 0
    elif name.endswith("_signed"):
        low, high = 0, 1
    elif name == "top_exponent":
        low, high = low - _ROOM_BITS, high + _ROOM_BITS
    elif name == "factor" and isinstance(geometry, FloatGeometry):
        low, high = 1 << geometry.common.factor_bits - 1, (1 << geometry.common.factor_bits) - 1
    elif isinstance(geometry, FixedGeometry):
        low, high = _fixed_room(geometry.common, group).get(name, (low, high))
    return Column(name, low, high)


class SoftmaxSharing(Sharing[Softmax, SoftmaxGeometry]):
    GEOMETRIES = (FixedGeometry, FloatGeometry)

    def plan(
        self, members: Sequence[Softmax], contexts: int | None
    ) -> tuple[SoftmaxGeometry, list[TailoredPlan | FloatPlan]]:
        first, layers = members[0], [member.requirements for member in members]
        group = Group([layer for layer in layers if isinstance(layer, Requirements)])
        bare: SoftmaxGeometry
        if group.layers:
            group = _with_room(group.layers) if contexts else group
            bare = FixedGeometry((), common_plan(group, first.fpga), group.is_trimmed)
        else:
            bare = _float_geometry([r for r in layers if isinstance(r, FloatRequirements)], first)
        plans = [_plan_in(bare, member) for member in members]
        held = [contents_of(*pair, bare.common) for pair in zip(members, plans, strict=True)]
        tables = [TableShape.holding(name, [each[name] for each in held]) for name in held[0]]
        if contexts:
            tables = [
                replace(table, columns=tuple(_widened(c, bare, group) for c in table.columns))
                for table in tables
            ]
        return replace(bare, tables=tuple(tables)), plans

    def fit(self, geometry: SoftmaxGeometry, spec: Softmax) -> TailoredPlan | FloatPlan:
        longest = longest_row(geometry, spec.lanes)
        if spec.length > longest:
            raise MisfitError(f"it has rows of {spec.length}, and the hardware allows {longest}")
        plan = _plan_in(geometry, spec)
        contents = contents_of(spec, plan, geometry.common)
        if geometry.table(RATE).misfit(contents[RATE]):
            raise MisfitError(
                "it has an input step times scale that is not from a quarter to four times "
                "the members'"
            )
        if geometry.misfit(contents):
            raise MisfitError("it has a finer result step than the hardware allows")
        try:
            spec.check_plan(plan)
        except ValueError:
            raise MisfitError(
                f"it cannot be kept within its max_error of {spec.max_error:g}, "
                f"from {spec.in_format.text} to {spec.result.text} with scale {spec.scale}"
            ) from None
        return plan

    def contents(self, geometry: SoftmaxGeometry, member: Softmax) -> Contents:
        return contents_of(member, member.plan, geometry.common)

    def check(self, geometry: SoftmaxGeometry, member: Softmax) -> None:
        plan = _plan_in(geometry, member)
        if member.plan != plan:
            raise ValueError("a member's widths are not those of its hardware")
        if (
            isinstance(plan, TailoredPlan)
            and isinstance(geometry, FixedGeometry)
            and plan.gain_exponent > geometry.common.gain_exponent
        ):
            raise ValueError("a member's result has finer steps than its hardware")


def longest_row(geometry: Geometry, lanes: int) -> int:
    return (geometry.table(ROWS)["last_position"].high + 1) * lanes


SHARING = SoftmaxSharing()
