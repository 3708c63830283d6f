"""The plan of a piecewise polynomial: its segments, table and rounding, and its bit-exact model."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
from msgspec.structs import replace

from sspu_golden.formats import Array
from sspu_golden.spec import Plan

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


class HornerStep(Plan, frozen=True):
    """One step of Horner's rule: `total = coefficient + (total * t >> shift)`.

    `t` is the top `offset_bits` bits of the offset in the segment, less half their range, so it
    is zero in the segment's middle. `dsp` says where the product is made, and changes no bit.
    """

    offset_bits: int
    shift: int
    dsp: bool


class _Segmented:
    """What follows from a polynomial's segments and steps."""

    __slots__ = ()

    input_bits: int
    zones: tuple[int, ...]
    spans: tuple[int, ...]
    steps: tuple[HornerStep, ...]
    guard_bits: int

    def _check_zones(self) -> None:
        _require(1 <= self.input_bits <= MAX_INPUT_BITS, "input_bits are out of range")
        if self.spans:
            self._check_spans()
        else:
            _require(len(self.zones).bit_count() == 1, "zones must number a power of two")
        fitting = (
            0 <= bits <= span for bits, span in zip(self.zones, self.zone_spans, strict=True)
        )
        _require(all(fitting), "zones exceed its input")
        for step in self.steps:
            _require(1 <= step.offset_bits <= self.offset_bits, "offset_bits are out of range")
        shifts = [self.guard_bits, *(step.shift for step in self.steps)]
        _require(all(0 <= shift <= MAX_VALUE_BITS for shift in shifts), "shifts are out of range")

    def _check_spans(self) -> None:
        _require(len(self.spans) == len(self.zones), "spans do not match its zones")
        _require(all(0 <= span <= self.input_bits for span in self.spans), "spans exceed its input")
        *starts, end = self.zone_starts
        aligned = all(
            start % (1 << span) == 0 for start, span in zip(starts, self.spans, strict=True)
        )
        _require(aligned and end == 1 << self.input_bits, "spans do not tile its input")

    @property
    def zone_spans(self) -> tuple[int, ...]:
        """For each zone, the input bits below those that choose it."""
        equal = self.input_bits - (len(self.zones).bit_length() - 1)
        return self.spans or (equal,) * len(self.zones)

    @property
    def zone_starts(self) -> list[int]:
        """Each zone's first input, and then the number of inputs."""
        return list(accumulate((1 << span for span in self.zone_spans), initial=0))

    @property
    def zone_rows(self) -> list[int]:
        return [1 << (span - bits) for bits, span in zip(self.zones, self.zone_spans, strict=True)]

    @property
    def segments(self) -> tuple[Array, Array]:
        """The first and the last input of each row."""
        sizes = np.repeat(1 << np.array(self.zones), self.zone_rows)
        ends = np.cumsum(sizes)
        return ends - sizes, ends - 1

    @property
    def offset_bits(self) -> int:
        """The width of the offset. That of a shorter segment is shifted up to fill it."""
        return max(self.zones)

    @property
    def is_uniform(self) -> bool:
        return min(self.zones) == max(self.zones)

    @property
    def zones_by_address(self) -> list[int]:
        """Zones with the most rows come first, so that each starts at a multiple of its length."""
        rows, zones = self.zone_rows, range(len(self.zones))
        return list(zones) if self.is_uniform else sorted(zones, key=lambda zone: -rows[zone])


class PolynomialGeometry(Plan, _Segmented, frozen=True):
    """All of a `Polynomial` that its evaluator follows from, beside the shape of its table.

    `total_ranges` are what the total cannot leave, before the first step and after each.
    """

    input_bits: int
    zones: tuple[int, ...]
    spans: tuple[int, ...]
    steps: tuple[HornerStep, ...]
    guard_bits: int
    total_ranges: tuple[Range, ...]

    def __post_init__(self) -> None:
        self._check_zones()
        _require(len(self.total_ranges) == len(self.steps) + 1, "steps do not match its totals")

    @staticmethod
    def covering(plans: Sequence["Polynomial"]) -> "PolynomialGeometry":
        """Of plans that differ only in their coefficients."""
        alike = zip(*(plan.geometry.total_ranges for plan in plans), strict=True)
        totals = tuple((min(map(min, each)), max(map(max, each))) for each in alike)
        return replace(plans[0].geometry, total_ranges=totals)

    def for_columns(self, columns: Sequence[Range]) -> Self:
        """With totals that hold whatever coefficients these ranges have."""
        totals = [columns[0]]
        for step, (low, high) in zip(self.steps, columns[1:], strict=True):
            half = 1 << (step.offset_bits - 1)
            ends = [total * t >> step.shift for total in totals[-1] for t in (-half, half - 1)]
            totals.append((low + min(ends), high + max(ends)))
        return replace(self, total_ranges=tuple(totals))

    def holds(self, plan: "Polynomial") -> bool:
        """Whether its evaluator gives this plan's bits, if the table holds the coefficients."""
        own = plan.geometry
        if own.steps != self.steps or replace(own, total_ranges=self.total_ranges) != self:
            return False
        pairs = zip(own.total_ranges, self.total_ranges, strict=True)
        return all(low <= least and most <= high for (least, most), (low, high) in pairs)

    @property
    def result_range(self) -> Range:
        low, high = self.total_ranges[-1]
        return low >> self.guard_bits, high >> self.guard_bits


class Polynomial(Plan, _Segmented, frozen=True, dict=True):
    """A function of an unsigned `input_bits`-wide code.

    The inputs are cut into zones, and zone z into segments of `2**zones[z]` inputs. The zones are
    equal, or else zone z has `2**spans[z]` inputs and starts at a multiple of that. Each
    column of `coefficients` has a row for each segment, in input order; the highest power comes
    first. The result is the last total without its `guard_bits`, within `error` of the curve.
    """

    input_bits: int
    zones: tuple[int, ...]
    coefficients: tuple[tuple[int, ...], ...]
    steps: tuple[HornerStep, ...]
    guard_bits: int
    block_ram: bool
    error: float
    spans: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        self._check_zones()
        _require(len(self.coefficients) == len(self.steps) + 1, "steps do not match its columns")
        rows = sum(self.zone_rows)
        _require(all(len(c) == rows for c in self.coefficients), f"columns need {rows} rows each")
        widest = max(bits_for(*span) for span in self.column_ranges)
        _require(widest <= MAX_VALUE_BITS, "coefficients are too wide")
        for step, span in zip(self.steps, self.total_ranges, strict=False):
            product_bits = bits_for(*span) + step.offset_bits
            _require(product_bits <= min(MAX_VALUE_BITS + step.shift, 110), "products are too wide")

    def moved(self, moves: Iterable[Array | int]) -> "Polynomial":
        """With these added to the constants, the slopes and so on, as far as it has them."""
        columns = list(self.coefficients)
        for place, move in zip(range(len(columns) - 1, -1, -1), moves, strict=False):
            columns[place] = tuple((self.columns[place] + move).tolist())
        return replace(self, coefficients=tuple(columns))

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
        return self.geometry.result_range

    @cached_property
    def geometry(self) -> PolynomialGeometry:
        shape = self.input_bits, self.zones, self.spans, self.steps, self.guard_bits
        return PolynomialGeometry(*shape, tuple((int(a), int(b)) for a, b in self.total_ranges))


def wide_product(a: Array, b: Array, shift: int) -> Array:
    """`a * b >> shift`, exactly, for a product of up to 110 bits and a result that fits int64.

    Doubles give the top bits. What they miss is small, so wrapping integers recover it.
    """
    estimate = (a.astype(np.float64) * b * math.ldexp(1.0, -shift)).astype(np.int64)
    return np.asarray(estimate + ((a * b - (estimate << shift)) >> shift))


def locate(plan: Polynomial, x: Array) -> tuple[Array, Array]:
    """Each input's table row, and its offset in that row's segment."""
    mask = (1 << plan.offset_bits) - 1
    if plan.is_uniform:
        return x >> plan.offset_bits, x & mask
    starts = np.array(plan.zone_starts)
    zone = starts.searchsorted(x, "right") - 1 if plan.spans else x >> plan.zone_spans[0]
    bits, inside = np.array(plan.zones).take(zone), x - starts.take(zone)
    row = np.cumsum([0, *plan.zone_rows]).take(zone) + (inside >> bits)
    return row, (x << (plan.offset_bits - bits)) & mask


def last_total(plan: Polynomial, row: Array, offset: Array) -> Array:
    """The result, with its guard bits."""
    total = plan.columns[0].take(row)
    for step, column, span in zip(plan.steps, plan.columns[1:], plan.total_ranges, strict=False):
        t = offset >> (plan.offset_bits - step.offset_bits)
        t -= 1 << (step.offset_bits - 1)
        if bits_for(*span) + step.offset_bits < 64:
            total *= t
            total >>= step.shift
        else:
            total = wide_product(total, t, step.shift)
        total += column.take(row)
    return total


def evaluate(plan: Polynomial, x: Array) -> Array:
    """The results for int64 inputs from 0 to `2**plan.input_bits - 1`."""
    total = last_total(plan, *locate(plan, x.reshape(-1)))
    total >>= plan.guard_bits
    return total.reshape(x.shape)
