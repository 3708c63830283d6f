"""Rows aimed at softmax's sum, its saturation, its tables and its buffers."""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.softmax import Softmax
from sspu_golden.cores.softmax.floating import FloatRequirements
from sspu_golden.cores.softmax.requirements import Requirements
from sspu_golden.formats import Array, Fixed, Scaled
from sspu_golden.spec import Job
from sspu_golden.spec.shapes import row_lengths
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.driver import StreamDriver
from sspu_verif.testplan.scenarios import check_jobs

from . import floats

_LN2 = float(np.log(2))
_PILE = 120  # Enough to fill both buffers' summaries, and the stages between them.
_HOLD = 400


def _below_a_maximum(fmt: Fixed, rng: Generator, distances: Array) -> Array:
    """Shuffled rows that lie these real distances below their maxima, as far as `fmt` reaches."""
    steps = np.minimum(np.rint(distances / float(fmt.step)), fmt.max - fmt.min).astype(int)
    maxima = rng.integers(fmt.min + steps.max(axis=1), fmt.max, endpoint=True)
    return rng.permuted(maxima[:, None] - steps, axis=1)


def hostile_rows(fmt: Fixed, out_bits: int, length: int, rng: Generator, each: int = 1) -> Array:
    """`each` rows of each of twelve kinds."""
    shape, column, place = (each, length), (each, 1), np.arange(length)
    step = float(fmt.step)
    # Beyond this distance, even a whole row of terms is lost in the sum.
    horizon = min((out_bits + length.bit_length() + 6) * _LN2, step * (1 << fmt.bits))
    floor = (np.arange(each)[:, None] + rng.random(column)) * horizon / each
    octave = 1 << rng.integers(0, length.bit_length(), column)
    nudge = rng.integers(0, 3, column) * step
    balance = np.log(np.maximum(length - 1, 1) / np.maximum(octave - 1, 1))

    distances = [
        np.zeros(shape),  # All equal.
        np.where(place < 1, 0, floor),  # One dominant over a flat floor.
        np.where(place < rng.integers(2, 6, column), 0, floor),  # Ties over a floor.
        rng.integers(0, 4, shape) * step,  # Near ties.
        np.where(place < octave, 0, floor / 2 + horizon / 2),  # Just over a power of two.
        np.where(place < octave - 1, 0, np.where(place < octave, nudge, horizon)),  # Just under.
        np.where(place < 1, 0, np.abs(balance + nudge - step)),  # A floor that adds up to one.
        np.where(place < 3, rng.exponential(1, shape), floor + rng.random(shape)),  # A few matter.
        np.abs(rng.normal(0, 2.0 ** rng.uniform(-3, 4, column), shape)),
    ]
    middle = (fmt.min + fmt.max + 1) // 2
    anywhere = rng.integers(fmt.min, fmt.max, shape, endpoint=True)
    return np.vstack(
        [
            _below_a_maximum(fmt, rng, np.vstack(distances)),
            anywhere,
            rng.choice([fmt.min, fmt.min + 1, middle - 1, middle, fmt.max - 1, fmt.max], shape),
            np.where(rng.random(shape) < rng.random(column), fmt.min, fmt.min + anywhere % 4),
        ]
    )


def extreme_rows(fmt: Fixed, length: int) -> Array:
    """Each end of the range, alone and with the other end in the first and the last place."""
    rows = np.repeat([fmt.max, fmt.min, fmt.min, fmt.min, fmt.max, fmt.min], length).reshape(6, -1)
    rows[2, 0], rows[3, -1], rows[4, -1], rows[5, -1] = fmt.max, fmt.max, fmt.min, fmt.min + 1
    return rows


def tipping_rows(model: Callable[[Array], Array], fmt: Fixed, count: int, rng: Generator) -> Array:
    """Pairs of rows of four, between which one step of the last code tips the first result.

    For a wide result that code is far below the others, so its step is the least change that their
    sum can have. Then a term or a sum that is wrong in its lowest bit shows.
    """
    peak = rng.integers(0, fmt.max, count, endpoint=True)
    near = peak - rng.integers(0, min(3 << fmt.fraction, fmt.max), count)
    rows = np.column_stack([peak, near, rng.integers(fmt.min, peak), peak + fmt.min])
    first, step = model(rows)[:, :1], np.array([0, 0, 0, 1])
    for bit in reversed(range(fmt.bits - 1)):
        raised = rows + (step << bit)
        rows = np.where(model(raised)[:, :1] == first, raised, rows)
    return np.vstack([rows, rows + step])


def _exponents(requirements: Requirements) -> Fixed:
    """The input's codes, with the step that they have as exponents of e."""
    codes = requirements.operand
    return Scaled(codes.bits, signed=codes.signed, scale=float(requirements.step))


def _depth(requirements: Requirements | FloatRequirements) -> int:
    """The octaves from 1.0 down to a result's step."""
    if isinstance(requirements, FloatRequirements):
        return requirements.depth
    return max(round(requirements.gain).bit_length() - 1, 1)


def rows_for(spec: Softmax, length: int, rng: Generator, each: int = 1) -> Array:
    requirements, length = spec.requirements, min(length, spec.length)
    if isinstance(requirements, FloatRequirements):
        return floats.hostile_rows(requirements, length, rng, each)
    return hostile_rows(_exponents(requirements), _depth(requirements), length, rng, each)


def _corners(spec: Softmax, length: int) -> tuple[Array, Array]:
    """Rows of extremes, of which the first is all the largest value; and telling pairs."""
    requirements = spec.requirements
    if isinstance(requirements, FloatRequirements):
        return floats.extreme_rows(requirements.operand, length), floats.pairs(requirements)
    codes = requirements.operand
    each_bit_alone = [[codes.max, codes.max - (1 << bit)] for bit in range(codes.bits)]
    return extreme_rows(codes, length), np.array(each_bit_alone)


def mixed_rows(spec: Softmax, lengths: list[int], rng: Generator) -> Job:
    rows = [rng.choice(rows_for(spec, length, rng)) for length in lengths]
    return spec.job(np.concatenate(rows), lengths=[row.size for row in rows])


def corner_jobs(spec: Softmax) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    modest = min(spec.length, 32 * spec.lanes)
    extremes, pairs = _corners(spec, modest)
    yield spec.job(extremes)
    yield spec.job(rows_for(spec, modest, rng))
    yield spec.job(rows_for(spec, spec.lanes + 2, rng, each=4))
    # The largest sum, and then one in each lower octave.
    yield spec.job(np.full(spec.length, extremes[0, 0]))
    octaves = [
        1 << power for power in range(spec.length_bits) if 1 << power < min(spec.length, 512)
    ] or [1]
    yield spec.job(np.zeros(sum(octaves), spec.codes.dtype), lengths=octaves)
    # Short rows pile up behind a long one, until they stall the input.
    yield mixed_rows(
        spec, [4 * modest, 4 * modest, *[1] * 48, *range(1, spec.lanes + 4), modest], rng
    )
    yield spec.job(pairs[:, : spec.length])


def random_job(spec: Softmax, rng: Generator) -> Job:
    longest = min(spec.length, 200 * spec.lanes)
    lengths = [longest, 1, *rng.integers(1, longest + 1, 2), *rng.integers(1, 8, 2)]
    count = int(rng.integers(1, min(400 * spec.lanes // longest, 24) + 1))
    if rng.random() < 0.3:
        return spec.job(rng.permutation(rows_for(spec, longest, rng, each=2))[:count])
    return mixed_rows(spec, rng.choice(lengths, count).tolist(), rng)


def thorough_jobs(spec: Softmax, rng: Generator) -> Iterator[Job]:
    """Pairs that visit every row of both tables with a large result, and every buffer address."""
    sweep = (np.arange(2048) + rng.random(2048)) / 2048
    requirements = spec.requirements
    for distances in (sweep * _LN2, -np.log1p(-sweep), sweep * (_depth(requirements) + 1) * _LN2):
        apart = np.column_stack([0 * sweep, distances])
        if isinstance(requirements, FloatRequirements):
            pairs = floats.below_a_maximum(requirements, rng, apart)
        else:
            pairs = _below_a_maximum(_exponents(requirements), rng, apart)
        yield spec.job(pairs[:, : spec.length])
    beats = spec.length // spec.lanes
    count = max(3, min(12_000 // beats, 240))
    yield spec.job(rng.permutation(rows_for(spec, spec.length, rng, -(-count // 12)))[:count])


async def rows_back_up(bench: StreamDriver) -> None:
    """More short rows than the core can hold summaries for, against a sink that lags."""
    spec, rng = cast(Softmax, bench.spec), bench.rng
    for pace in [(0.2, 0.7)] if bench.quick else [(0, 0), (0.2, 0.7), (0.5, 0.9)]:
        bench.pace(*pace)
        if not any(pace):
            bench.hold_sink(_HOLD)
        lengths = rng.choice([1, 1, 1, spec.lanes + 1], _PILE).tolist()
        await check_jobs(bench, [mixed_rows(spec, lengths, rng)])
    await bench.expect_silence()


def cover_points(spec: Softmax, job: Job, result: Array) -> Points:
    """Short, full, tied and masked rows."""
    requirements, lengths = spec.requirements, row_lengths(job)
    starts, full = np.cumsum(lengths) - lengths, lengths == spec.length
    with np.errstate(invalid="ignore"):
        x = job.operands[0].reshape(-1).astype(np.float64)
        low, high = np.minimum.reduceat(x, starts), np.maximum.reduceat(x, starts)
    maxima = np.add.reduceat(x == np.repeat(high, lengths), starts)
    points = {
        "a row of one element": lengths == 1,
        "full rows share a packet": full[:-1] & full[1:],
    }
    if spec.length > 1:
        points["tlast ends a short row"] = ~full
        points["a full row of equal inputs"] = full & (low == high)
        points["the maximum is tied"] = (maxima > 1) & ((low < high) | (spec.length == 2))
    if isinstance(requirements, FloatRequirements):
        return points | floats.cover_points(requirements, x, result, low, high)
    return points | _code_points(requirements, result, low, high)


def _code_points(requirements: Requirements, result: Array, low: Array, high: Array) -> Points:
    """`low` and `high` are the ends of each row."""
    codes, fmt, points = requirements.operand, requirements.result, {}
    one = fmt.zero + float(1 / fmt.step)
    if one >= fmt.max and requirements.max_error == 1:
        points["1.0 gives the largest code"] = result == fmt.max
    else:
        points["a result of 1.0"] = result > min(one, fmt.max) - requirements.max_error
    if requirements.length > 1:
        points["both extremes in one row"] = (low <= codes.min + codes.masked) & (high == codes.max)
    if codes.masked:
        points["a wholly masked row"] = high == codes.min
    if codes.masked and requirements.length > 1:
        points["a partly masked row"] = (low == codes.min) & (high > codes.min)
    return dict(points)
