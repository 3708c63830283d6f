"""Inputs for `rescale`. Most codes saturate it, so these are worked back from results."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.rescale import Rescale
from sspu_golden.cores.rescale.plan import MULTIPLIER_BITS, NUDGE_PLACE
from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus import corner_codes, random_codes

_CORNERS, _SAMPLE, _EXHAUSTIVE = 1024, 8192, 1 << 15
_EDGES_TRIED, _CLOSEST = 1 << 15, 2048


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


def _wrapping(spec: Rescale, count: int, rng: Generator) -> Array:
    """Codes that would give a result in range, but for one high bit of the sum or the product."""
    low, high = (limit - spec.result.zero for limit in spec.limits)
    steps = rng.integers(low, high + 1, count) >> rng.integers(0, spec.result.bits, count)
    factors = np.maximum(spec.factors[spec.channel_of(steps)], 2.0**-40)
    bits = rng.choice([-1.0, 1.0], count) * 2.0 ** rng.integers(0, spec.in_format.bits + 1, count)
    # The power of two nearest to the factor moves that bit from the sum to the product.
    in_product = np.ldexp(bits, np.frexp(factors)[1]) / factors
    far = np.where(rng.random(count) < 1 / 2, bits, in_product)
    return _with_sums(spec, np.rint(steps / factors + far))


def closest_to_edges(spec: Rescale, rng: Generator) -> Array:
    """One packet: in each channel, the codes whose products lie closest to a step of the result.

    A narrow result has so few steps that a product's low bits decide only these.
    """
    low, high = (limit - spec.result.zero for limit in spec.limits)
    tried = max(_EDGES_TRIED // spec.channels, 1)
    steps = np.arange(low, high + 1) if high - low < tried else rng.integers(low, high + 1, tried)
    # A product may need 65 bits, hence Python's integers.
    steps = steps.astype(object)[:, None]
    multipliers, shifts = (each.astype(object) for each in spec.plan.shifting_at_least(1))
    multipliers = np.maximum(multipliers, 1)
    nudges = spec.plan.rounds_twice(spec.rounding).astype(np.int64) << NUDGE_PLACE
    edges = (2 * steps - 1 << shifts - 1) - np.where(steps > 0, nudges, -nudges)
    below = (edges - 1) // multipliers
    sums, fmt = np.vstack([below, below + 1]), spec.in_format
    gaps = np.abs(sums * multipliers - np.vstack([edges, edges])).astype(float)
    codes = sums - spec.offsets
    gaps[(codes < fmt.min) | (codes > fmt.max)] = np.inf
    closest = gaps.argsort(axis=0, kind="stable")[: max(_CLOSEST // spec.channels, 2)]
    return (
        np.take_along_axis(codes, closest, axis=0).clip(fmt.min, fmt.max).astype(np.int64).ravel()
    )


def telling_codes(spec: Rescale, count: int, rng: Generator) -> Array:
    """One packet: half at the edges of results, and the rest of all sizes, near ties or wraps."""
    sums = random_codes(Fixed(spec.in_format.bits + 1), count, rng)
    kinds = _with_sums(spec, sums), random_codes(spec.in_format, count, rng)
    anywhere = np.where(rng.random(count) < 1 / 2, *kinds)
    if spec.in_format.bits >= MULTIPLIER_BITS:
        anywhere = np.where(rng.random(count) < 1 / 2, _near_ties(spec, count, rng), anywhere)
    anywhere = np.where(rng.random(count) < 1 / 3, _wrapping(spec, count, rng), anywhere)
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
        yield spec.job(closest_to_edges(spec, rng))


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
