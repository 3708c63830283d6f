"""Rows aimed at a norm's sums, its shifts, its table, its saturation and its buffer."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.norm import Norm
from sspu_golden.cores.norm.plan import RootModel, normalised
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_golden.spec.wire import Exchange, interleave
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.driver import StreamDriver

from . import floats

_KINDS = 10
_THOROUGH_BEATS = 30_000
_PILE = 48  # More short rows than the core can hold summaries for.
_STALLS = 4


def hostile_rows(fmt: Fixed, length: int, rng: Generator, each: int = 1) -> Array:
    """`each` rows of each of ten kinds."""
    shape, column = (each, length), (each, 1)
    level = rng.integers(fmt.min, fmt.max, column, endpoint=True)
    either = np.where(rng.random(column) < 0.5, level, fmt.zero)
    lone = np.arange(length) == rng.integers(0, length, column)
    some = rng.random(shape) < float(length) ** -rng.random(column)
    sign = rng.choice([-1, 1], column)
    size = 2.0 ** rng.uniform(-1, fmt.bits, column)
    noise = rng.normal(0, 1, shape)
    rows = [
        either + np.zeros(shape),  # Constant.
        either + lone * sign,  # All but constant.
        either + some * np.sign(noise),
        either + lone * sign * size,  # One outlier, of any size.
        np.where(lone, sign * 2.0**fmt.bits, fmt.zero + 2 * noise),  # One huge one.
        fmt.zero + size * noise,
        level + size * noise,  # A mean that may dwarf the deviation.
        either + some * size * noise,
        rng.integers(fmt.min, fmt.max, shape, endpoint=True),
        rng.choice([fmt.min, fmt.min + 1, fmt.zero, fmt.max - 1, fmt.max], shape),
    ]
    return np.asarray(np.clip(np.rint(np.vstack(rows)), fmt.min, fmt.max), np.int64)


def some_rows(spec: Norm, count: int, rng: Generator) -> Array:
    each = -(-count // _KINDS)
    if spec.floats:
        return rng.permutation(floats.hostile_rows(spec.floats, rng, each))[:count]
    return rng.permutation(hostile_rows(spec.codes, spec.length, rng, each))[:count]


def _lone(length: int, place: int, code: int, others: int) -> Array:
    return np.where(np.arange(length) == place, code, others)


def extreme_rows(fmt: Fixed, length: int) -> Array:
    """Constant rows, the least spreads, and the widest: each end of the range against the other."""
    low, high, zero = fmt.min, fmt.max, fmt.zero
    return np.array(
        [
            *(np.full(length, code) for code in (high, low, zero)),
            _lone(length, 0, zero + (1 if zero < high else -1), zero),
            _lone(length, length - 1, high - 1, high),
            _lone(length, 0, high, low),
            _lone(length, length - 1, low, high),
            np.where(np.arange(length) < length // 2, low, high),
        ]
    )


def farthest_rows(spec: Norm) -> Array:
    """The rows that give the largest result of all, and the smallest: each has one outlier."""
    fmt, length = spec.codes, spec.length
    pairs = [(fmt.max, fmt.min), (fmt.min, fmt.max)]
    if not spec.centred:
        pairs = [(fmt.max, fmt.zero), (fmt.min, fmt.zero)]
    rows = np.array([_lone(length, 0, *pair) for pair in pairs]) - fmt.zero
    normals = normalised(rows, centred=spec.centred, eps=spec.eps, step=float(fmt.step))[:, :1]
    with np.errstate(over="ignore"):
        results = normals * spec.weights + spec.biases
    ends = (divmod(int(index), length) for index in (results.argmax(), results.argmin()))
    return np.array([_lone(length, place, *pairs[pair]) for pair, place in ends])


def _each_octave(spec: Norm, rng: Generator, count: int) -> Array:
    """Rows whose spreads rise evenly, by ratio, from the least to about the largest."""
    if spec.floats:
        return floats.each_binade(spec.floats, rng, count)
    fmt, length = spec.codes, spec.length
    energies = (length * 4.0 ** (fmt.bits - 1)) ** ((np.arange(count) + rng.random(count)) / count)
    # A small spread takes a few elements that are a step or two away from the rest.
    moved = np.arange(length) < np.ceil(energies / 4)[:, None]
    noise = rng.permuted(moved * rng.normal(0, 1, (count, length)), axis=1)
    rows = noise * np.sqrt(energies[:, None] / (noise**2).sum(axis=1, keepdims=True))
    middle = (fmt.min + fmt.max + 1) // 2 if spec.centred else fmt.zero
    return np.asarray(np.clip(np.rint(rows) + middle, fmt.min, fmt.max), np.int64)


def _rows_in(spec: Norm, beats: int) -> int:
    return max(beats * spec.lanes // spec.length, 1)


def corner_jobs(spec: Norm) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    if spec.floats:
        yield spec.job(floats.extreme_rows(spec.floats))
    else:
        yield spec.job(extreme_rows(spec.codes, spec.length))
        yield spec.job(farthest_rows(spec))
    yield spec.job(_each_octave(spec, rng, min(_rows_in(spec, 600), 4 * spec.in_format.bits)))


def random_job(spec: Norm, rng: Generator) -> Job:
    count = int(rng.integers(1, min(_rows_in(spec, 300), 40), endpoint=True))
    return spec.job(some_rows(spec, count, rng))


def thorough_jobs(spec: Norm, rng: Generator) -> Iterator[Job]:
    """Every kind of row, and every shift. Where rows are short, every row of the root's table."""
    count = min(_rows_in(spec, _THOROUGH_BEATS // 2), 32 * sum(spec.plan.root.zone_rows) + 200)
    yield spec.job(some_rows(spec, max(count, _KINDS), rng))
    yield spec.job(rng.permutation(_each_octave(spec, rng, max(count, spec.in_format.bits))))


def _saturation(spec: Norm, rows: Array) -> dict[str, Array]:
    true, result = spec.true_codes(rows), spec.exact.result
    return {
        "a result saturates at the top": true > result.max + 1,
        "a result saturates at the bottom": true < result.min - 1,
    }


def cover_points(spec: Norm, job: Job, result: Array) -> Points:
    """The rows that the promise names, and saturation where a row can reach it."""
    rows = job.operands[0].reshape(-1, spec.length)
    own = floats.cover_points(spec.floats, rows) if spec.floats else _fixed_points(spec, rows)
    return {"rows share a packet": len(rows) > 1, **own}


def _fixed_points(spec: Norm, rows: Array) -> Points:
    codes, spreads = spec.codes, RootModel(spec.exact, spec.plan).spreads(rows)
    low, high = rows.min(axis=1), rows.max(axis=1)
    at_low = np.count_nonzero(rows == low[:, None], axis=1)
    both_ends = (low == codes.min) & (high == codes.max)
    reached, reachable = _saturation(spec, rows), _saturation(spec, farthest_rows(spec))
    return {
        "a constant row": low == high,
        "a row whose every deviation is zero": spreads == 0,
        "the least spread": spreads == spec.exact.least_spread,
        "the largest spread": spreads == spec.exact.largest_spread,
        "one outlier, at the other end of the range": both_ends & (at_low == spec.length - 1),
        **{name: flags for name, flags in reached.items() if reachable[name].any()},
    }


def cut_short(spec: Norm, rows: Array, kept: int) -> Exchange[Array]:
    """Sends `kept` elements of the last row, and returns the results of the rows before it."""
    count = rows.size - spec.length + kept
    (reply,) = yield [spec.input.encode(rows.reshape(-1)[:count])]
    return spec.output.decode(reply, count)[: count - kept].reshape(-1, spec.length)


async def short_rows(bench: StreamDriver) -> None:
    """A short row gives as many results as it had, and the whole rows around it are right.

    Its own values are not promised, so no job can hold one.
    """
    spec, rng = cast(Norm, bench.spec), bench.rng
    lengths = sorted({1, spec.lanes, spec.lanes + 1, spec.length - spec.lanes, spec.length - 1})
    cuts = [(1, kept) for kept in lengths if 0 < kept < spec.length]
    # Each packet has so many whole rows, and then a short one.
    plan = [*cuts, *[(0, 1)] * _PILE, (1, int(rng.integers(1, spec.length))), (1, 1)]
    if not bench.quick:
        # Whole rows within the pile, whose statistics must wait in whichever stage they are.
        whole = rng.random(_PILE * _STALLS) < 1 / min(spec.length // spec.lanes + 2, _PILE)
        plan += [(int(flag), 1) for flag in whole]
    for pace in [(0.3, 0.3)] if bench.quick else [(0, 0), (0.3, 0.3), (0, 0.8)]:
        bench.pace(*pace)
        jobs = [bench.admitted(spec.job(some_rows(spec, whole + 1, rng))) for whole, _ in plan]
        packets = zip(jobs, plan, strict=True)
        results = await bench.exchange(
            interleave([cut_short(spec, job.operands[0], kept) for job, (_, kept) in packets])
        )
        for job, result in zip(jobs, results, strict=True):
            if result.size and (wrong := bench.judge(spec.job(job.operands[0][:-1]), result)):
                raise AssertionError(f"beside a short row: {wrong}")
        if bench.hits is not None:
            bench.hits["tlast ends a short row"] += len(plan)
    await bench.expect_silence()
