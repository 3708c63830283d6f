"""The cheapest pair of tables: the size of a zone, the guard bits, and lines or constants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Float, Format
from sspu_golden.polynomial.cost import Resources, product_cost, table_cost

from .allowed import AllowedResults
from .plan import COLUMN_NAMES, FloatPlan, SegmentTable, ZoneTable, magnitude_of

_MOST_ZONES_BITS = 11
_GUARD_BITS = (0, 1, 3)
"""None for constants, one for most lines, and three for lines through the nearest results."""


@dataclass(frozen=True)
class Lines:
    """`rows` has each segment's sign, exponent, start and rise. They count only where it `fits`."""

    rows: Array
    fits: Array


def _best_rise(low: Array, high: Array, span: int) -> Array:
    """The rise, rounded down, of the line that has the widest margin to these bounds.

    The margin is concave in the rise, and the two points that pinch it say which way it grows.
    """
    size = low.shape[1]
    t = np.arange(size) / size
    rise, step = np.full(len(low), -2 * span), 2 * span
    while step:
        line = (rise + step)[:, None] * t
        rise += step * ((low - line).argmax(axis=1) > (high - line).argmin(axis=1))
        step //= 2
    return rise


def fit_lines(
    fmt: Float, allowed: AllowedResults, size: int, guard_bits: int, *, sloped: bool
) -> Lines:
    """`size` inputs make a segment. Unless `sloped`, every line is level."""
    unit, span = 1 << fmt.mantissa, 4 << fmt.mantissa + guard_bits
    negative, nearest, no_fall, no_rise = (
        array.reshape(-1, size)
        for array in (allowed.negative, allowed.nearest, allowed.no_fall, allowed.no_rise)
    )
    exponent = np.maximum(nearest.min(axis=1) // unit - 1, 0)

    def least_line(pattern: Array) -> Array:
        within = pattern - exponent[:, None] * unit
        return np.where(within < 2 * unit, within, 2 * (within - unit)) << guard_bits

    low, high = allowed.in_segments(size)
    # Below 1, a significand stands for a subnormal.
    low = np.maximum(least_line(low), (unit << guard_bits) * (exponent[:, None] > 0))
    high = np.minimum(least_line(high + 1), span) - 1
    middle = (least_line(nearest) + least_line(nearest + 1) - 1) / 2

    rises = [np.zeros_like(exponent)]
    if sloped and size > 1:
        best = _best_rise(low, high, span)
        rises += [best, best + 1]
    rows = np.column_stack([negative[:, 0], exponent, rises[0], rises[0]])
    fits, one_sign = np.zeros(len(rows), bool), (negative == negative[:, :1]).all(axis=1)
    for rise in rises:
        gain = rise[:, None] * np.arange(size) // size
        least, most = (low - gain).max(axis=1), (high - gain).min(axis=1)
        start = np.clip(np.rint((middle - gain).mean(axis=1)).astype(np.int64), least, most)
        steps = np.diff(magnitude_of(fmt, np.array(0), start[:, None] + gain >> guard_bits))
        against = (no_fall[:, :-1] & (steps < 0)) | (no_rise[:, :-1] & (steps > 0))
        found = ~fits & one_sign & (least <= most) & ~against.any(axis=1)
        rows[found, 2], rows[found, 3] = start[found], rise[found]
        fits |= found
    return Lines(rows, fits)


def _width(column: Array) -> int:
    """The bits that a table spends on a column. A constant one takes none."""
    low, high = int(column.min()), int(column.max())
    return 0 if low == high else max(high, ~low).bit_length() + (low < 0)


@dataclass(frozen=True)
class Candidate:
    """The tables as arrays, whose columns are the fields of `ZoneTable` and of `SegmentTable`."""

    zone_bits: int
    guard_bits: int
    zones: Array
    rows: Array

    @property
    def columns(self) -> dict[str, dict[str, Array]]:
        return {
            table: dict(zip(names, array.T, strict=True))
            for (table, names), array in zip(
                COLUMN_NAMES.items(), (self.zones, self.rows), strict=True
            )
        }

    def prices(self, resources: Resources) -> list[tuple[float, bool]]:
        """The cost of the zones, the rows and the line, and whether each takes hard blocks."""
        tables = [
            table_cost(len(table), sum(map(_width, table.T)), resources)
            for table in (self.zones, self.rows)
        ]
        start, rise = self.rows[:, 2], self.rows[:, 3]
        if not rise.any():
            return [*tables, (0, False)]
        product, dsp = product_cost(max(_width(rise), 2), self.zone_bits + 1, resources)
        return [*tables, (product + 2 * _width(start), dsp)]

    def plan(self, resources: Resources) -> FloatPlan:
        zones_in_blocks, rows_in_blocks, dsp = (hard for _, hard in self.prices(resources))
        first, depth, sign, base = map(tuple, self.zones.T.tolist())
        negative, exponent, start, rise = map(tuple, self.rows.T.tolist())
        zones = ZoneTable(first, depth, sign, base, bool(zones_in_blocks))
        rows = SegmentTable(negative, exponent, start, rise, bool(rows_in_blocks))
        return FloatPlan(self.zone_bits, self.guard_bits, zones, rows, bool(dsp))


def _tables(by_size: Sequence[Lines], zone_bits: int) -> tuple[Array, Array]:
    """Give each zone the fewest segments that fit, and store equal runs of rows once."""
    count = len(by_size[zone_bits].rows)
    by_depth = by_size[zone_bits::-1]
    depths = np.argmax([lines.fits.reshape(count, -1).all(axis=1) for lines in by_depth], axis=0)
    zones, firsts, runs, length = np.zeros((count, 4), np.int64), dict[bytes, int](), [], 0
    # The longest runs come first, so that each starts at a multiple of its length.
    for zone in np.argsort(-depths, kind="stable"):
        depth = depths[zone]
        run = by_depth[depth].rows[zone << depth : zone + 1 << depth].copy()
        negative, exponent = run[0, 0], run[:, 1].min()
        run[:, 0] ^= negative
        run[:, 1] -= exponent
        first = firsts.setdefault(run.tobytes(), length)
        if first == length:
            runs.append(run)
            length += len(run)
        zones[zone] = first, depth, negative, exponent
    return zones, np.concatenate(runs)


def candidates(
    operand: Format, fmt: Float, allowed: AllowedResults, guards: Sequence[int] = _GUARD_BITS
) -> Iterator[Candidate]:
    # No line runs on through the binades of a float, but a short one may be best as one table.
    longest = operand.bits
    if isinstance(operand, Float) and operand.bits > _MOST_ZONES_BITS:
        longest = operand.mantissa
    shortest = max(operand.bits - _MOST_ZONES_BITS, 1)
    for guard_bits in guards:
        by_size = [
            fit_lines(fmt, allowed, 1 << bits, guard_bits, sloped=guard_bits > 0)
            for bits in range(longest + 1)
        ]
        for zone_bits in range(longest, shortest - 1, -1):
            yield Candidate(zone_bits, guard_bits, *_tables(by_size, zone_bits))


def cheapest_plan(
    operand: Format, fmt: Float, allowed: AllowedResults, resources: Resources
) -> FloatPlan:
    def cost(candidate: Candidate) -> float:
        return sum(price for price, _ in candidate.prices(resources))

    return min(candidates(operand, fmt, allowed), key=cost).plan(resources)
