"""Two tables that give a function with a float result, and the bit-exact model that reads them."""

import msgspec
import numpy as np

from sspu_golden.formats import Array, Float, Format
from sspu_golden.spec import Plan

MAX_INPUT_BITS = 16
MAX_EXPONENT = 255
Column = tuple[int, ...]
ZONES, ROWS = "zone", "row"
COLUMN_NAMES = {
    ZONES: ("first", "split", "zone_negative", "zone_exponent"),
    ROWS: ("row_negative", "row_exponent", "intercept", "rise"),
}
"""What the hardware calls the tables, and the fields of `ZoneTable` and `SegmentTable`."""


def _require(name: str, column: Column, length: int, low: int, high: int) -> None:
    if len(column) != length or not length or min(column) < low or max(column) > high:
        raise ValueError(f"its {name} are not {length} numbers from {low} to {high}")


class ZoneTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each zone is cut into 2**depth equal segments, whose rows begin at a multiple of that.

    Zones whose results differ only in sign and exponent share their rows.
    """

    first: Column
    depth: Column
    negative: Column
    exponent: Column
    block_ram: bool


class SegmentTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each segment's significand is a line, which gains `rise` from `start` over the segment.

    `negative` flips the zone's sign, and `exponent` adds to the zone's.
    """

    negative: Column
    exponent: Column
    start: Column
    rise: Column
    block_ram: bool


class FloatPlan(Plan, frozen=True):
    """A zone is 2**zone_bits neighbouring input addresses; of a 16-bit float, in one binade.

    A significand runs from 0 to 4, so that one line may cross into the next binade. It has
    `guard_bits` below the mantissa, which are cut off: the rounding is part of `start`.
    """

    KIND = "float"

    zone_bits: int
    guard_bits: int
    zones: ZoneTable
    rows: SegmentTable
    dsp: bool

    def __post_init__(self) -> None:
        if not (1 <= self.zone_bits <= MAX_INPUT_BITS and 0 <= self.guard_bits <= 8):
            raise ValueError("its zone or guard bits are out of range")
        zones, rows = self.zones, self.rows
        count, length = len(zones.first), len(rows.start)
        _require("first rows", zones.first, count, 0, length - 1)
        _require("depths", zones.depth, count, 0, self.zone_bits)
        for table, size in ((zones, count), (rows, length)):
            _require("signs", table.negative, size, 0, 1)
            _require("exponents", table.exponent, size, 0, MAX_EXPONENT)
        _require("starts", rows.start, length, 0, 1 << 24)
        _require("rises", rows.rise, length, -1 << 24, 1 << 24)
        for first, depth in zip(zones.first, zones.depth, strict=True):
            if first % (1 << depth) or first + (1 << depth) > length:
                raise ValueError("a zone's rows are not within the table, or not aligned")

    @property
    def contents(self) -> dict[str, dict[str, Column]]:
        tables = map(msgspec.structs.astuple, (self.zones, self.rows))
        return {
            table: dict(zip(names, fields, strict=False))
            for (table, names), fields in zip(COLUMN_NAMES.items(), tables, strict=True)
        }

    @property
    def segment_starts(self) -> Array:
        """The first address of every segment."""
        depths = np.array(self.zones.depth)
        sizes = np.repeat(1 << self.zone_bits - depths, 1 << depths)
        return np.asarray(np.cumsum(sizes) - sizes)


def magnitude_of(fmt: Float, exponent: Array, significand: Array) -> Array:
    """The pattern without its sign. `exponent` is that of significands below 1, or subnormals."""
    unit = 1 << fmt.mantissa
    within = np.where(significand < 2 * unit, significand, (significand >> 1) + unit)
    return np.asarray(exponent * unit + within)


def evaluate(plan: FloatPlan, operand: Format, fmt: Float, x: Array) -> Array:
    """The results' bit patterns, for the inputs with the addresses `x`."""
    zones, rows, bits = plan.zones, plan.rows, plan.zone_bits
    mask, sign = (1 << bits) - 1, 1 << fmt.bits - 1
    zone = x >> bits
    spread = (x & mask) << np.take(zones.depth, zone)
    row = np.take(zones.first, zone) | spread >> bits

    line = np.take(rows.start, row) + (np.take(rows.rise, row) * (spread & mask) >> bits)
    significand = (line >> plan.guard_bits) % (4 << fmt.mantissa)
    exponent = np.take(zones.exponent, zone) + np.take(rows.exponent, row)
    negative = np.take(zones.negative, zone) ^ np.take(rows.negative, row)

    result = negative * sign | magnitude_of(fmt, exponent, significand) % sign
    if isinstance(operand, Float):
        result[x % (1 << operand.bits - 1) > operand.last_ordered] = fmt.quiet_nan
    return np.asarray(result)
