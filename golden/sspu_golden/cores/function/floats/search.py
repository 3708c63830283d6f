"""The cheapest pair of tables: the size of a zone, the guard bits, and lines or constants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Float
from sspu_golden.polynomial.cost import Resources, product_cost, table_cost

from .allowed import AllowedResults
from .lines import Lines, fit_lines
from .plan import INPUT_BITS, FloatPlan, SegmentTable, ZoneTable

_LEAST_ZONE_BITS = 5
_GUARD_BITS = (0, 1, 3)
"""None for constants, one for most lines, and three for lines through the nearest results."""


def _width(column: Array) -> int:
    """The bits that a table spends on a column. A constant one takes none."""
    low, high = int(column.min()), int(column.max())
    return 0 if low == high else max(high, ~low).bit_length() + (low < 0)


@dataclass(frozen=True)
class _Candidate:
    """The tables as arrays, whose columns are the fields of `ZoneTable` and of `SegmentTable`."""

    zone_bits: int
    guard_bits: int
    zones: Array
    rows: Array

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
    count = 1 << INPUT_BITS - zone_bits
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


def _candidates(fmt: Float, allowed: AllowedResults) -> Iterator[_Candidate]:
    for guard_bits in _GUARD_BITS:
        by_size = [
            fit_lines(fmt, allowed, 1 << bits, guard_bits, sloped=guard_bits > 0)
            for bits in range(fmt.mantissa + 1)
        ]
        for zone_bits in range(fmt.mantissa, _LEAST_ZONE_BITS - 1, -1):
            yield _Candidate(zone_bits, guard_bits, *_tables(by_size, zone_bits))


def cheapest_plan(fmt: Float, allowed: AllowedResults, resources: Resources) -> FloatPlan:
    def cost(candidate: _Candidate) -> float:
        return sum(price for price, _ in candidate.prices(resources))

    return min(_candidates(fmt, allowed), key=cost).plan(resources)
