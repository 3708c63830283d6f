"""The tables of a rescale core, for one context or for several. Every member keeps its bits."""

import dataclasses
from collections.abc import Sequence

from sspu_golden.polynomial import Resources
from sspu_golden.sharing import (
    Column,
    Contents,
    ContextSpan,
    Geometry,
    MisfitError,
    Sharing,
    TableShape,
    shapes_holding,
)
from sspu_golden.sharing.channels import CHANNELS, ROUND, channel_contents, lane_column
from sspu_golden.target import Target

from .plan import LONGEST_SHIFT, MULTIPLIER_BITS, RescalePlan
from .spec import BIASES, Rescale

RESULT = "result"
CONSTANTS = ("is_signed", "offset", "multiplier", "shift", "rounds_twice")
"""What each lane has in the table of channels."""
_ROOM_BITS = 2
"""A loadable core takes any factor below 1, and up to four times its members' largest."""


class RescaleGeometry(Geometry, frozen=True):
    """It has room for so many `channels`.

    The tables hold each multiplier without its `low_zeros`, and each shift less `least_shift`.
    """

    KIND = "channels"

    channels: int
    low_zeros: int
    least_shift: int

    def __post_init__(self) -> None:
        if not (0 <= self.low_zeros <= LONGEST_SHIFT and 1 <= self.least_shift <= LONGEST_SHIFT):
            raise ValueError("its shifts are out of range")


def _constants(spec: Rescale) -> tuple[list[int], list[int]]:
    """The hardware keeps one bit below the result, so it shifts by one at least."""
    multipliers, shifts = spec.plan.shifting_at_least(1)
    return multipliers.tolist(), shifts.tolist()


def _resources(target: Target) -> Resources:
    """Block RAM counts half, because a table in logic would soon be as large as the datapath."""
    return Resources(target=dataclasses.replace(target, block_ram_cost=target.block_ram_cost // 2))


def _roomy_tables(members: Sequence[Rescale], bare: RescaleGeometry) -> list[TableShape]:
    """For any formats of the members' widths, any biases and any clamp."""
    first = members[0]
    codes, results = 1 << first.in_format.bits, 1 << first.result.bits
    largest = max(max(_constants(member)[0]) for member in members) << _ROOM_BITS
    spans = {
        "is_signed": (0, 1),
        "offset": (BIASES.min - codes + 1, BIASES.max + codes // 2),
        "multiplier": (0, max((1 << MULTIPLIER_BITS) - 1, largest if bare.least_shift == 1 else 0)),
        "shift": (0, LONGEST_SHIFT - bare.least_shift),
        "rounds_twice": (0, int(first.rounding == "double")),
    }
    lanes, rows = range(first.lanes), max(bare.channels // first.lanes, 1)
    columns = (Column(lane_column(lane, name), *spans[name]) for lane in lanes for name in spans)
    ends = (Column(name, -results // 2, results - 1) for name in ("zero", "low", "high"))
    return [
        TableShape(CHANNELS, tuple(columns), rows),
        TableShape(ROUND, (Column("last_row", 0, rows - 1),)),
        TableShape(RESULT, tuple(ends)),
    ]


class RescaleSharing(Sharing[Rescale, RescaleGeometry]):
    GEOMETRIES = (RescaleGeometry,)

    def plan(
        self, members: Sequence[Rescale], contexts: int | None
    ) -> tuple[RescaleGeometry, list[RescalePlan]]:
        resources, constants = _resources(members[0].fpga), list(map(_constants, members))
        channels = max(member.channels for member in members)
        least_shift = min(min(shifts) for _, shifts in constants)
        if contexts:
            least_shift = min(max(least_shift - _ROOM_BITS, 1), MULTIPLIER_BITS)
            bare = RescaleGeometry((), channels, 0, least_shift)
            tables = tuple(t.placed(contexts, resources) for t in _roomy_tables(members, bare))
        else:
            lowest_ones = (m & -m for multipliers, _ in constants for m in multipliers if m)
            low_zeros = min(lowest_ones, default=1).bit_length() - 1
            bare = RescaleGeometry((), channels, low_zeros, least_shift)
            tables = shapes_holding([self.contents(bare, member) for member in members], resources)
        geometry = RescaleGeometry(tables, channels, bare.low_zeros, least_shift)
        return geometry, [member.plan for member in members]

    def fit(self, geometry: RescaleGeometry, spec: Rescale) -> RescalePlan:
        multipliers, shifts = _constants(spec)
        if spec.channels > geometry.channels:
            raise MisfitError(
                f"it has {spec.channels} channels, and the hardware allows {geometry.channels}"
            )
        if min(shifts) < geometry.least_shift:
            raise MisfitError(
                f"it has a factor of {spec.factors.max():.6g}, and they must be below "
                f"{2.0 ** (MULTIPLIER_BITS - geometry.least_shift):.6g}"
            )
        if any(multiplier % (1 << geometry.low_zeros) for multiplier in multipliers):
            raise MisfitError("it needs longer multipliers than there are")
        return spec.plan

    def contents(self, geometry: RescaleGeometry, member: Rescale) -> Contents:
        multipliers, shifts = _constants(member)
        constants = {
            "is_signed": [int(member.in_format.signed)],
            "offset": member.offsets.tolist(),
            "multiplier": [multiplier >> geometry.low_zeros for multiplier in multipliers],
            "shift": [shift - geometry.least_shift for shift in shifts],
            "rounds_twice": member.plan.rounds_twice(member.rounding).astype(int).tolist(),
        }
        low, high = member.limits
        result = {"zero": [member.result.zero], "low": [low], "high": [high]}
        return {**channel_contents(constants, member.lanes), RESULT: result}

    def check(self, geometry: RescaleGeometry, member: Rescale) -> None:
        self.fit(geometry, member)

    def span(self, geometry: RescaleGeometry, member: Rescale) -> ContextSpan:
        return ContextSpan.PACKET if geometry.channels > 1 else ContextSpan.BEAT


SHARING = RescaleSharing()
