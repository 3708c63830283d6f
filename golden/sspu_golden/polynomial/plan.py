"""The plan of a piecewise polynomial: its segments, its table and its rounding points."""

from functools import cached_property

import numpy as np

from ..formats import Array
from ..spec import Plan

MAX_INPUT_BITS = 56
MAX_VALUE_BITS = 60
"""These two keep every sum within an int64, and every product within the model's reach."""

Range = tuple[int, int]


def bits_for(low: int, high: int) -> int:
    """The width that holds this range: signed if it has a negative end, otherwise unsigned."""
    if low < 0:
        return max(~low, high).bit_length() + 1
    return max(high.bit_length(), 1)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(f"a polynomial's {problem}")


class Step(Plan, frozen=True):
    """One step of Horner's rule: `total = coefficient + (total * t >> shift)`.

    `t` is the top `offset_bits` bits of the offset in the segment, less half their range, so it
    is zero in the segment's middle. `dsp` says where the product is made, and changes no bit.
    """

    offset_bits: int
    shift: int
    dsp: bool


class Polynomial(Plan, frozen=True, dict=True):
    """A function of an unsigned `input_bits`-wide code.

    The inputs are cut into equal zones, and zone z into segments of `2**zones[z]` inputs. Each
    column of `coefficients` has a row for each segment, in input order; the highest power comes
    first. The result is the last total without its `guard_bits`, within `error` of the curve.
    """

    input_bits: int
    zones: tuple[int, ...]
    coefficients: tuple[tuple[int, ...], ...]
    steps: tuple[Step, ...]
    guard_bits: int
    block_ram: bool
    error: float

    def __post_init__(self) -> None:
        _require(1 <= self.input_bits <= MAX_INPUT_BITS, "input_bits are out of range")
        _require(len(self.zones).bit_count() == 1, "zones must number a power of two")
        _require(all(0 <= bits <= self.zone_bits for bits in self.zones), "zones exceed its input")
        _require(len(self.coefficients) == len(self.steps) + 1, "steps do not match its columns")
        rows = sum(self.zone_rows)
        _require(all(len(c) == rows for c in self.coefficients), f"columns need {rows} rows each")
        for step in self.steps:
            _require(1 <= step.offset_bits <= self.offset_bits, "offset_bits are out of range")
        shifts = [self.guard_bits, *(step.shift for step in self.steps)]
        _require(all(0 <= shift <= MAX_VALUE_BITS for shift in shifts), "shifts are out of range")
        widest = max(bits_for(*span) for span in self.column_ranges)
        _require(widest <= MAX_VALUE_BITS, "coefficients are too wide")
        for step, span in zip(self.steps, self.total_ranges, strict=False):
            product_bits = bits_for(*span) + step.offset_bits
            _require(product_bits <= min(MAX_VALUE_BITS + step.shift, 110), "products are too wide")

    @property
    def zone_bits(self) -> int:
        """The input bits below those that choose the zone."""
        return self.input_bits - (len(self.zones).bit_length() - 1)

    @property
    def zone_rows(self) -> list[int]:
        return [1 << (self.zone_bits - bits) for bits in self.zones]

    @property
    def offset_bits(self) -> int:
        """The width of the offset. That of a shorter segment is shifted up to fill it."""
        return max(self.zones)

    @property
    def is_uniform(self) -> bool:
        return min(self.zones) == max(self.zones)

    @cached_property
    def columns(self) -> list[Array]:
        return [np.array(column, np.int64) for column in self.coefficients]

    @cached_property
    def column_ranges(self) -> list[Range]:
        return [(min(column), max(column)) for column in self.coefficients]

    @cached_property
    def total_ranges(self) -> list[Range]:
        """What the total cannot leave, before the first step and after each."""
        low = high = np.array(self.coefficients[0], object)
        ranges = [self.column_ranges[0]]
        for step, column in zip(self.steps, self.coefficients[1:], strict=True):
            half = 1 << (step.offset_bits - 1)
            ends = [total * t >> step.shift for total in (low, high) for t in (-half, half - 1)]
            coefficient = np.array(column, object)
            low, high = coefficient + np.min(ends, axis=0), coefficient + np.max(ends, axis=0)
            ranges.append((low.min(), high.max()))
        return ranges

    @property
    def result_range(self) -> Range:
        low, high = self.total_ranges[-1]
        return low >> self.guard_bits, high >> self.guard_bits
