"""Banded products aimed at the edges of bands, blocks and buffers, and packets that are wrong."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.gbmv.band import BandMatrix
from sspu_golden.cores.gbmv.call import Product
from sspu_golden.cores.gbmv.packets import HEADER, HEADER_WORDS, Flags, GbmvRequest, encode, padded
from sspu_golden.formats import FP32, Array
from sspu_golden.spec import Job
from sspu_golden.spec.wire import Packet
from sspu_verif.testplan.cover_points import Points, float_classes
from sspu_verif.testplan.scenarios import RateTrial
from sspu_verif.testplan.stimulus.floats import (
    addend_pairs,
    factor_pairs,
    hostile_values,
    moderate_values,
    near_ties,
    special_values,
)

Values = Callable[[Generator, int], Array]


def moderate(rng: Generator, count: int) -> Array:
    return moderate_values(FP32, rng, count)


def hostile(rng: Generator, count: int) -> Array:
    return hostile_values(FP32, rng, count)


def spiced(rng: Generator, count: int) -> Array:
    """Mostly ordinary values, so that one infinity or NaN does not hide every other term."""
    specials = rng.choice(special_values(FP32), count)
    return np.where(rng.random(count) < 0.03, specials, moderate(rng, count))


def zeros(rng: Generator, count: int) -> Array:
    """Sums that stay at -0 unless a term is wrongly added."""
    return rng.choice(np.array([-0.0, -0.0, 0.0, 1.0], np.float32), count)


def tiny(rng: Generator, count: int) -> Array:
    """Values whose products are subnormal."""
    return np.asarray(moderate(rng, count) * np.float32(2.0**-67))


def make_job(
    spec: Gbmv,
    rng: Generator,
    values: Values = moderate,
    *,
    trans: str,
    m: int,
    n: int,
    kl: int,
    ku: int,
    **settings: Any,
) -> Job:
    """A job whose every unused word of `a` is a NaN. Scalars are random unless given."""
    alpha, beta = moderate(rng, 2)
    settings = {"alpha": alpha, "beta": beta, "lda": kl + ku + 1, "incx": 1, "incy": 1} | settings
    a = values(rng, n * settings["lda"]).reshape(n, settings["lda"])
    offset = np.arange(settings["lda"]) - ku
    row = np.arange(n)[:, None] + offset
    a[(offset > kl) | (row < 0) | (row >= m)] = np.nan
    lengths = (n, m) if trans in "Nn" else (m, n)
    x, y = (
        values(rng, max(0, 1 + (length - 1) * abs(settings[stride])))
        for length, stride in zip(lengths, ("incx", "incy"), strict=True)
    )
    return spec.job(a.reshape(-1), x, y, trans=trans, m=m, n=n, kl=kl, ku=ku, **settings)


def corner_jobs(spec: Gbmv) -> Iterator[Job]:
    rng, lanes = np.random.default_rng(1979), spec.lanes
    for trans in "NT":

        def job(
            values: Values, m: int, n: int, kl: int, ku: int, trans: str = trans, **more: Any
        ) -> Job:
            return make_job(spec, rng, values, trans=trans, m=m, n=n, kl=kl, ku=ku, **more)

        yield job(moderate, 1, 1, 0, 0)
        yield job(moderate, 26 * lanes + 1, 26 * lanes - 1, 2, 1)
        yield job(zeros, 5 * lanes + 4, 3 * lanes, 1, 1, alpha=-1.0, beta=1.0)
        yield job(zeros, 2 * lanes, 3 * lanes + 4, 0, 1, alpha=-1.0, beta=-0.0)
        yield job(hostile, 4 * lanes, 4 * lanes, 0, 1, beta=0.0)
        yield job(hostile, 3 * lanes, 3 * lanes, 1, 0, alpha=0.0)
        yield job(tiny, 6 * lanes, 6 * lanes, 1, 1, beta=2.0**-66)
        yield job(hostile, 60 * lanes, 60 * lanes, 0, 0, alpha=1.0, beta=1.0)
    wide = spec.plan.max_lda + 1
    yield make_job(spec, rng, trans="N", m=wide + 1, n=2, kl=wide - 1, ku=0)
    yield make_job(spec, rng, trans="T", m=wide + 1, n=2, kl=wide - 1, ku=0)


def random_job(spec: Gbmv, rng: Generator) -> Job:
    m, n = (int(size) for size in rng.integers(1, rng.choice([4, 30]) * spec.lanes, 2))
    kl, ku = (int(count) for count in rng.integers(0, rng.choice([2, 6]), 2))
    values = [moderate, moderate, spiced, hostile, zeros, tiny][rng.integers(6)]
    scalars = {
        name: rng.choice([0.0, 1.0, -1.0]) if rng.random() < 0.7 else hostile(rng, 1)[0]
        for name in ("alpha", "beta")
        if rng.random() < 0.4
    }
    incx, incy = rng.choice([1, 1, 1, -1, 2, -3], 2)
    return make_job(
        spec,
        rng,
        values,
        trans="NTC"[rng.integers(3)],
        m=m,
        n=n,
        kl=kl,
        ku=ku,
        lda=kl + ku + 1 + int(rng.integers(2)),
        incx=incx,
        incy=incy,
        **scalars,
    )


def _arithmetic_jobs(spec: Gbmv, rng: Generator) -> Iterator[Job]:
    """One product or one sum for each result, so that no corner case is rounded away."""
    specials = special_values(FP32)
    crossed = np.stack(np.meshgrid(specials, specials)).reshape(2, -1)
    subnormals = FP32.from_bits(1 << np.arange(FP32.mantissa))
    rescued = np.stack([subnormals, moderate(rng, subnormals.size) * np.float32(2.0**100)])
    for turn in range(spec.lanes):  # Each lane has its own multiplier and adder.
        shifted = np.roll(np.hstack([crossed, rescued, rescued[::-1]]), turn, axis=1)
        a, x = np.hstack([shifted, factor_pairs(FP32, rng, 1000)])
        yield _diagonal_job(spec, a, x, -np.zeros_like(a))
        a, y = np.hstack([shifted, addend_pairs(FP32, rng, 1000)])
        yield _diagonal_job(spec, a, np.ones_like(a), y)


def _diagonal_job(spec: Gbmv, a: Array, x: Array, y: Array) -> Job:
    return spec.job(a, x, y, m=a.size, n=a.size, kl=0, ku=0, beta=1.0)


def thorough_jobs(spec: Gbmv, rng: Generator) -> Iterator[Job]:
    """Every address of every memory, the widest columns, and every way to bank a column."""
    lanes, widest = spec.lanes, spec.plan.max_lda
    full = spec.plan.vector_beats * lanes
    yield from _arithmetic_jobs(spec, rng)
    for trans in "NT":
        yield make_job(spec, rng, trans=trans, m=full, n=full, kl=1, ku=1)
        yield make_job(spec, rng, trans=trans, m=full + 9, n=full + 5, kl=1, ku=0)
        yield make_job(spec, rng, hostile, trans=trans, m=full, n=full, kl=0, ku=1, alpha=1.0)
        yield make_job(spec, rng, tiny, trans=trans, m=99, n=99, kl=2, ku=2, beta=2.0**-66)
        size = max(widest, 40 * lanes)
        yield make_job(spec, rng, trans=trans, m=size, n=size, kl=9, ku=widest - 10)
        for width in range(2, lanes + 2):
            yield make_job(spec, rng, trans=trans, m=3 * lanes, n=3 * lanes, kl=width - 1, ku=0)
        # A scalar with one bit set is not zero.
        for bit in range(31):
            lone = FP32.from_bits(np.array([1 << bit]))[0]
            scalars = {"alpha": lone, "beta": 0.0} if trans == "N" else {"alpha": 0.0, "beta": lone}
            yield make_job(spec, rng, _large, trans=trans, m=1, n=1, kl=0, ku=0, **scalars)


def long_jobs(spec: Gbmv, rng: Generator) -> Iterator[Job]:
    a, y = near_ties(FP32, rng)
    yield _diagonal_job(spec, a, np.ones_like(a), y)
    a, x = factor_pairs(FP32, rng, 20_000)  # Few products are ties, and fewer of subnormals.
    yield _diagonal_job(spec, a, x, -np.zeros_like(a))


def rate_trials(spec: Gbmv, rng: Generator) -> Iterator[RateTrial]:
    """At most 1.1 cycles for each beat in and out, on a narrow band or the widest."""
    groups, trans = min(52, spec.plan.vector_beats // 2), "NT"[rng.integers(2)]
    side, widest = groups * spec.lanes, spec.plan.max_lda
    width = min(int(rng.choice([1, 3, 8, widest])), widest, side)
    short, long = (
        make_job(spec, rng, trans=trans, m=n, n=n, kl=width // 2, ku=(width - 1) // 2)
        for n in (side, 2 * side)
    )
    name = f"{side} more columns of {width} diagonals, with trans={trans},"
    yield RateTrial(name, short, long, int(1.1 * groups * (width + 3)))


def _large(rng: Generator, count: int) -> Array:
    return np.asarray(moderate(rng, count) * np.float32(256))


def free_form_packet(spec: Gbmv, rng: Generator) -> Packet:
    """A valid packet that the tiler would not make: any `lda` and offset, and NaN for padding."""
    m, n = (int(size) for size in rng.integers(1, 15 * spec.lanes, 2))
    width, ku = int(rng.integers(1, 6)), int(rng.integers(-m - 2, n + 6))
    lda = int(rng.integers(width, rng.choice([8, 18, spec.plan.max_lda + 1], p=[0.5, 0.4, 0.1])))
    band = BandMatrix(m, n, width - 1 - ku, ku, spiced(rng, n * lda).reshape(n, lda))
    transposed, raw = [(False, False), (True, False), (True, True)][rng.integers(3)]
    x, y = (spiced(rng, length) for length in ((m, n) if transposed else (n, m)))
    alpha, beta = (float(scalar) * (rng.random() < 0.8) for scalar in moderate(rng, 2))
    partial = spiced(rng, int(rng.choice([0, len(y), int(rng.integers(len(y)))])))
    request = GbmvRequest(Product(band, x, y, transposed, alpha, beta), partial, raw)
    return encode(request, spec.lanes, padding=np.nan)


def far_band_packets(spec: Gbmv, rng: Generator) -> Iterator[Packet]:
    """The longest vectors, with a band as far beyond either end of them as a header can say."""
    size = spec.plan.vector_beats * spec.lanes
    for transposed, ku in product((False, True), (-size, size - 1)):
        band = BandMatrix(size, size, 1 - ku, ku, moderate(rng, 2 * size).reshape(size, 2))
        work = Product(band, moderate(rng, size), moderate(rng, size), transposed, 1.0, 1.0)
        yield encode(GbmvRequest(work, moderate(rng, 0), False), spec.lanes, padding=np.nan)


def with_header(packet: Packet, **fields: Any) -> Packet:
    changed = packet.copy()
    for name, value in fields.items():
        changed[: HEADER.itemsize].view(HEADER)[name] = value
    return changed


def malformed_packets(spec: Gbmv, rng: Generator) -> Iterator[Packet]:
    beat, capacity = 4 * spec.lanes, spec.plan.vector_beats * spec.lanes
    header = 4 * padded(HEADER_WORDS, spec.lanes)
    for trans in "TN":
        job = make_job(spec, rng, trans=trans, m=3 * spec.lanes, n=3 * spec.lanes, kl=1, ku=1)
        (good,) = next(spec.exchange(job))
        for size in (4, header, header + beat, good.size // 8 * 4, good.size - 4):
            yield good[:size]
        yield np.concatenate([good, good[:4]])
        yield np.concatenate([good, good])
    wrong = {
        "magic": [0],
        "version": [2],
        "flags": [Flags.RAW, 4],
        "m": [0, capacity + 1],
        "n": [0, capacity + 1],
        "kl": [-2, 2],
        "lda": [0, spec.plan.max_lda + 1],
        "carried": [3 * spec.lanes + 1],
    }
    for name, choices in wrong.items():
        for value in choices:
            yield with_header(good, **{name: value})
    yield with_header(good, kl=2 - capacity, ku=capacity)
    yield with_header(good, m=capacity, n=capacity, lda=spec.plan.max_lda)
    yield rng.integers(0, 256, 20 * beat, np.uint8)


def flipped_headers(packet: Packet) -> Iterator[Packet]:
    for bit in range(8 * HEADER.itemsize):
        flipped = packet.copy()
        flipped[bit // 8] ^= 1 << bit % 8
        yield flipped


def thorough_packets(spec: Gbmv, rng: Generator) -> Iterator[Packet]:
    """Packets that no job makes. Each must draw the reply that `spec.answer` gives."""
    for _ in range(40):
        yield free_form_packet(spec, rng)
    yield from far_band_packets(spec, rng)
    job = make_job(spec, rng, trans="N", m=3, n=3, kl=1, ku=0)
    yield from flipped_headers(*next(spec.exchange(job)))


def cover_points(spec: Gbmv, job: Job, result: Array) -> Points:
    """Shapes, special scalars, strides and special results."""
    given = job.arguments
    m, n, kl, ku = (given[name] for name in ("m", "n", "kl", "ku"))
    shapes = {
        "1 × 1": m == n == 1,
        "more rows than columns": m > n,
        "more columns than rows": m < n,
        "a band too wide for the buffers": min(kl + ku + 1, m) > spec.plan.max_lda,
        "vectors too long for the buffers": min(m, n) > spec.plan.vector_beats * spec.lanes,
        "alpha = 0": given["alpha"] == 0 and given["beta"] != 1,
        "alpha = 1": given["alpha"] == 1,
        "beta = 0": given["beta"] == 0,
        "beta = 1": given["beta"] == 1 and given["alpha"] != 0,
    }
    points = {
        f"{t}: {name}": given["trans"] == t and hit for t in "NT" for name, hit in shapes.items()
    }
    return points | {
        "a band wider than the matrix": kl >= m or ku >= n,
        "padded lda": given["lda"] > kl + ku + 1,
        "a negative stride": min(given["incx"], given["incy"]) < 0,
        **{f"a result is {kind}": flags for kind, flags in float_classes(FP32, result).items()},
    }
