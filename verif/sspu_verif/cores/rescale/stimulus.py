"""Inputs for `rescale`. Most codes saturate it, so these are worked back from results."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.rescale import Rescale
from sspu_golden.cores.rescale.plan import MULTIPLIER_BITS
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus import corner_codes, random_codes

_CORNERS, _SAMPLE, _EXHAUSTIVE = 1024, 8192, 1 << 15


def _with_sums(spec: Rescale, sums: Array) -> Array:
    """The codes of one packet that come nearest to giving these sums."""
    codes = sums - spec.offsets[spec.channel_of(sums)]
    return np.asarray(np.clip(codes, spec.in_format.min, spec.in_format.max), np.int64)


def _at_edges(spec: Rescale, count: int, rng: Generator) -> Array:
    """Codes beside those at which the result steps, with either rounding."""
    low, high = spec.limits
    # A comparator's bit shows only in a result that agrees with its limit in all higher bits.
    reach = 1 << spec.result.bits
    offsets = rng.integers(-reach, reach, count) >> rng.integers(0, spec.result.bits + 1, count)
    results = np.where(
        rng.random(count) < 1 / 4,
        rng.choice([low, high], count) + offsets,
        rng.integers(low - 2, high + 2, count),
    )
    steps = results - spec.result.zero + 0.5
    factors = np.maximum(spec.factors[spec.channel_of(steps)], 2.0**-40)
    # The first of two roundings moves an edge towards zero, by half of its own last place.
    nudges = np.sign(steps) * np.ldexp(0.5, np.frexp(factors)[1]) * rng.integers(0, 2, count)
    edges = (steps - np.where(factors < 0.5, nudges, 0)) / factors
    return _with_sums(spec, np.rint(edges) + rng.integers(-1, 2, count))


def _near_ties(spec: Rescale, count: int, rng: Generator) -> Array:
    """Codes whose product lies just beside a tie of its first rounding, where low bits decide.

    Only an input that is about as wide as the multiplier can reach those.
    """
    channels, modulus = spec.channel_of(np.empty(count)), 1 << MULTIPLIER_BITS
    misses = rng.integers(-(1 << 16), 1 << 16, count) >> rng.integers(0, 17, count)
    sums = []
    for channel, miss in zip(channels.tolist(), misses.tolist(), strict=True):
        multiplier = spec.plan.multipliers[channel] or 1
        even = multiplier & -multiplier
        product = (modulus // 2 + miss) // even
        sums.append(product * pow(multiplier // even, -1, modulus) % modulus)
    return _with_sums(spec, np.array(sums) - modulus * rng.integers(0, 2, count))


def telling_codes(spec: Rescale, count: int, rng: Generator) -> Array:
    """One packet: half at the edges of results, and the rest of all sizes or near ties."""
    sums = random_codes(Fixed(spec.in_format.bits + 1), count, rng)
    kinds = _with_sums(spec, sums), random_codes(spec.in_format, count, rng)
    anywhere = np.where(rng.random(count) < 1 / 2, *kinds)
    if spec.in_format.bits >= MULTIPLIER_BITS:
        anywhere = np.where(rng.random(count) < 1 / 2, _near_ties(spec, count, rng), anywhere)
    return np.where(rng.random(count) < 1 / 2, _at_edges(spec, count, rng), anywhere)


def _in_channels(spec: Rescale, values: Array) -> Array:
    """Each value in every channel; or if those are many, in some."""
    return values.repeat(min(spec.channels, max(_CORNERS // values.size, 1)))


def corner_jobs(spec: Rescale) -> Iterator[Job]:
    yield spec.job(_in_channels(spec, corner_codes(spec.in_format)))
    sums = corner_codes(Fixed(spec.in_format.bits + 1))
    yield spec.job(_with_sums(spec, _in_channels(spec, sums)))
    yield spec.job(_at_edges(spec, _CORNERS // 2, np.random.default_rng(0)))


def random_job(spec: Rescale, rng: Generator) -> Job:
    return spec.job(telling_codes(spec, int(rng.integers(1, 100 * spec.lanes)), rng))


def thorough_jobs(spec: Rescale, rng: Generator) -> Iterator[Job]:
    fmt = spec.in_format
    if spec.channels << fmt.bits <= _EXHAUSTIVE:
        yield spec.job(rng.permutation(np.arange(fmt.min, fmt.max + 1)).repeat(spec.channels))
    else:
        yield spec.job(telling_codes(spec, max(_SAMPLE, 2 * spec.channels), rng))


def cover_points(spec: Rescale, job: Job, result: Array) -> Points:
    """The ends of the input, of the results that it can give, and of a round of the channels."""
    fmt, (codes,) = spec.in_format, job.operands
    ends = spec.model(spec.job(np.repeat([fmt.min, fmt.max], spec.channels)))
    points: Points = {
        "the lowest input code": codes == fmt.min,
        "the highest input code": codes == fmt.max,
        "the lowest result": result == ends.min(),
        "the highest result": result == ends.max(),
    }
    if spec.channels > 1:
        points["a packet that passes the last channel"] = result.size > spec.channels
        points["a packet that ends before it"] = result.size < spec.channels
    return points
