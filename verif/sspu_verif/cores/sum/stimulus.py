"""Tiles for `sum`: narrow and ragged shapes, every accumulator, and every level of the tree."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.sum import Sum, SumTypes
from sspu_golden.cores.sum.packets import HEADER_FIELDS, MAX_SIDE, Framing
from sspu_golden.cores.sum.types import Element
from sspu_golden.formats import Array, Float
from sspu_golden.spec import Job
from sspu_golden.spec.wire import Packet
from sspu_verif.testplan.cover_points import Points, float_classes
from sspu_verif.testplan.scenarios import RateTrial
from sspu_verif.testplan.stimulus import corner_codes, random_codes
from sspu_verif.testplan.stimulus.floats import (
    addend_pairs,
    hostile_values,
    moderate_values,
    near_ties,
    special_values,
)

_JITTER = 20  # Cycles by which the order of the last additions may vary.


def ordinary_tile(fmt: Element, rng: Generator, rows: int, columns: int) -> Array:
    """A tile in which every element, and for floats the order of additions, shows in the sums."""
    if isinstance(fmt, Float):
        return moderate_values(fmt, rng, rows * columns).reshape(rows, columns)
    return random_codes(fmt, rows * columns, rng).reshape(rows, columns)


def hostile_tile(fmt: Element, rng: Generator, rows: int, columns: int) -> Array:
    if isinstance(fmt, Float):
        return hostile_values(fmt, rng, rows * columns).reshape(rows, columns)
    return np.asarray(rng.choice(corner_codes(fmt), (rows, columns)))


def _pairs(fmt: Element, rng: Generator, count: int) -> Array:
    """Two rows. One addition each keeps an adder's corner cases from being rounded away."""
    if isinstance(fmt, Float):
        return np.stack(addend_pairs(fmt, rng, count))
    return hostile_tile(fmt, rng, 2, count)


def corner_jobs(spec: Sum) -> Iterator[Job]:
    rng, fmt, lanes = np.random.default_rng(5), spec.types.element, spec.lanes
    for dim in (0, 1):
        for shape in [(1, 1), (2, 1), (5, 2), (4, 3), (1, 5 * lanes + 1), (7, 13 * lanes - 1)]:
            yield spec.job(ordinary_tile(fmt, rng, *shape), dim=dim)
        small_packets = spec.framing.least_bytes(spec.types) + 6 * spec.input.beat_bytes
        yield spec.job(
            ordinary_tile(fmt, rng, 7 if dim else 2, 7 if dim else 19 * lanes),
            dim=dim,
            packet_bytes=small_packets,
        )
    yield spec.job(ordinary_tile(fmt, rng, 300, 1), dim=0)
    yield spec.job(ordinary_tile(fmt, rng, 2, 200 * lanes + 1), dim=0)
    yield spec.job(_pairs(fmt, rng, spec.framing.accumulators), dim=1)
    yield spec.job(ordinary_tile(fmt, rng, 3, 40 * lanes), dim=1)
    if isinstance(fmt, Float):
        specials = special_values(fmt)
        yield spec.job(np.stack(np.meshgrid(specials, specials)).reshape(2, -1), dim=1)
        negative_zeros = -np.zeros((3, 2 * lanes + 1), fmt.dtype)
        yield from (spec.job(negative_zeros, dim=dim) for dim in (0, 1))


def random_job(spec: Sum, rng: Generator) -> Job:
    columns = int(rng.integers(1, rng.choice([4, 4 * spec.lanes + 2, 40 * spec.lanes])))
    rows = int(rng.integers(1, 4 + min(12, 100 * spec.lanes // columns)))
    dim = int(rng.integers(2))
    if not dim and columns <= spec.lanes:
        rows *= 12  # Enough sums to fill every queue while the sink stalls.
    make = hostile_tile if rng.random() < 0.3 else ordinary_tile
    return spec.job(make(spec.types.element, rng, rows, columns), dim=dim)


def thorough_jobs(spec: Sum, rng: Generator) -> Iterator[Job]:
    fmt, accumulators = spec.types.element, spec.framing.accumulators
    yield spec.job(ordinary_tile(fmt, rng, 5, accumulators + 1), dim=1)
    for _ in range(6):
        yield spec.job(_pairs(fmt, rng, accumulators), dim=1)
    yield spec.job(_pairs(fmt, rng, 1000).T, dim=0)
    yield spec.job(ordinary_tile(fmt, rng, 1, min(MAX_SIDE, 20_000 * spec.lanes)), dim=0)
    yield spec.job(ordinary_tile(fmt, rng, 4100, 1), dim=0)


def long_tiles(fmt: Element, rng: Generator) -> Iterator[tuple[Array, int]]:
    """Every bit of both sides, every level of a row's tree, and near ties. Each has its dim."""
    for dim in (0, 1):
        side = MAX_SIDE - int(rng.integers(0, 1 << rng.integers(0, MAX_SIDE.bit_length())))
        shape = (1, side) if dim == 0 else (side, 1)
        yield ordinary_tile(fmt, rng, *shape), dim
    if isinstance(fmt, Float):
        yield near_ties(fmt, rng), 1


def long_jobs(spec: Sum, rng: Generator) -> Iterator[Job]:
    return (spec.job(tile, dim=dim) for tile, dim in long_tiles(spec.types.element, rng))


def cycles_for_two_rows(chunks: int, dim: int, least: int) -> int:
    """As docs/reference/sum.md gives them. With `dim=1`, every other row takes `least` or more."""
    if dim:
        return chunks + max(chunks, least)
    nodes = sum(-(-chunks >> level) for level in range(1, (chunks - 1).bit_length() + 1))
    return 2 * max(chunks, nodes)


def rate_trials(spec: Sum, rng: Generator) -> Iterator[RateTrial]:
    fmt, rows = spec.types.element, 100
    least = 13 if isinstance(fmt, Float) else 6
    for dim in (0, 1):
        chunks = int(rng.integers(1, min(rng.choice([4, 20]), spec.plan.depth) + 1))
        tile = ordinary_tile(fmt, rng, 2 * rows, chunks * spec.lanes)
        short, long = (spec.job(part, dim=dim) for part in (tile[:rows], tile))
        most = rows // 2 * cycles_for_two_rows(chunks, dim, least) + _JITTER
        yield RateTrial(f"{rows} more rows of {chunks} beats, with dim={dim},", short, long, most)


def damaged_requests(framing: Framing, types: SumTypes, rng: Generator) -> Iterator[Packet]:
    """Requests that are cut short, run on, or have one field of the header wrong."""
    lane_bytes, header_bytes = framing.lane_bytes, framing.header_bytes
    tile = ordinary_tile(types.element, rng, 4, 3 * framing.lanes + 1)
    for dim in (0, 1):
        request = framing.request(types, dim, tile)
        inside_a_row = header_bytes + (tile.nbytes // 2 // lane_bytes + 1) * lane_bytes
        for size in (lane_bytes, header_bytes, inside_a_row, request.size - lane_bytes):
            yield request[:size]
        yield np.concatenate([request, request[: 2 * framing.beat_bytes]])
    # The walk over so narrow a tile has ended before its last step is taken.
    column = framing.request(types, 0, tile[:, :1])
    yield np.concatenate([column, column])

    body = framing.request(types, 1, tile)[header_bytes:]
    right = dict(zip(HEADER_FIELDS, (*tile.shape, 1, 0, *types.codes), strict=True))
    wrong = [{"rows": 0}, {"columns": 0}, {"columns": framing.accumulators + 1}]
    wrong += [{"rows": MAX_SIDE, "columns": MAX_SIDE, "dim": 0}, {"rows": MAX_SIDE}]
    wrong += [
        {name: right[name] ^ 1 << int(rng.integers(1, 8))}
        for name in ("dim", "seeded", "dtype", "accumulate")
    ]
    for fields in wrong:
        yield np.concatenate([framing.header(**right | fields), body])


def malformed_packets(spec: Sum, rng: Generator) -> Iterator[Packet]:
    return damaged_requests(spec.framing, spec.types, rng)


def cover_points(spec: Sum, job: Job, result: Array) -> Points:
    """The shapes of tiles, and special sums."""
    (tile,), dim = job.operands, job.arguments["dim"]
    rows, columns = tile.shape
    shapes = {
        "one row": rows == 1,
        "one column": columns == 1,
        "an unpaired last row": rows % 2 == 0,
        "all rows paired": rows % 2 == 1 and rows > 1,
        "an odd width": columns % 2 == 1 and columns > 1,
        "wider than the accumulators": columns > spec.plan.depth * spec.lanes,
    }
    points: Points = {
        f"dim {d}: {name}": dim == d and hit for d in (0, 1) for name, hit in shapes.items()
    }
    if isinstance(spec.result, Float):
        kinds = float_classes(spec.result, result)
        points |= {f"a sum is {kind}": kinds[kind] for kind in ("−0", "infinite", "NaN")}
    elif spec.accumulate is None:
        exact = tile.astype(object).sum(axis=1 - dim, keepdims=True)
        points["a sum wraps"] = exact != result.astype(object)
    return points
