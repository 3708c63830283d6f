"""SGBMV calls that the model's tests and the RTL's tests share."""

import numpy as np

from sspu_verif.cores.gbmv import stimulus
from support.netlib import sgbmv

NAN, INF = np.nan, np.inf
STRIDES = (1, -1, 2, -2, 3, -3)
DIAGONAL = {"m": 2, "n": 2, "kl": 0, "ku": 0}
KNOWN = {
    "beta = 0 drops an old NaN": ([2, 3], [1, 1], [NAN, INF], DIAGONAL, [2, 3]),
    "lengths swap when transposed": (
        [1] * 21,
        [1] * 5,
        [0] * 7,
        {"trans": "T", "m": 5, "n": 7, "kl": 0, "ku": 2},
        [1, 2, 3, 3, 3, 2, 1],
    ),
    "a negative stride": ([2, 3], [1, 10], [0, 0], DIAGONAL | {"incx": -1}, [20, 3]),
    "a row outside the band keeps its -0": (
        [1],
        [INF],
        [1, -0.0],
        {"m": 2, "n": 1, "kl": 0, "ku": 0, "beta": 1},
        [INF, -0.0],
    ),
    "a column outside the band adds alpha times +0": (
        [1, NAN],
        [1],
        [1, -0.0],
        {"trans": "T", "m": 1, "n": 2, "kl": 0, "ku": 0, "beta": 1},
        [2, 0.0],
    ),
    "alpha = 0 ignores A and x": (
        [NAN, INF],
        [INF, NAN],
        [1, -0.0],
        DIAGONAL | {"alpha": 0, "beta": 2},
        [2, -0.0],
    ),
}


def floats(values):
    return np.array(values, np.float32)


def known_job(spec, name):
    *operands, arguments, expected = KNOWN[name]
    return spec.job(*map(floats, operands), **arguments), floats(expected)


def varied_jobs(spec, count, seed):
    """Every mix of transposition, shape, band, padding, stride, scalar and class of value."""
    rng = np.random.default_rng(seed)
    kinds = [stimulus.moderate, stimulus.spiced, stimulus.hostile, stimulus.zeros, stimulus.tiny]
    scalars = [0.0, -0.0, 1.0, 1.0, -1.0, 0.3, -2.7, 1.1, 0.7, 1e-40, INF, NAN]
    sizes = [0, 1, 1, 2, 3, 5, 8, 13, 31, 64, 13 * spec.lanes + 1, 27 * spec.lanes]
    for _ in range(count):
        m, n = (int(size) for size in rng.choice(sizes, 2))
        kl, ku = (int(size) for size in rng.choice([0, 0, 1, 1, 2, 3, 4, 7, 8, 15, 50], 2))
        alpha, beta = rng.choice(scalars, 2)
        incx, incy = rng.choice(STRIDES, 2)
        yield stimulus.make_job(
            spec,
            rng,
            kinds[rng.integers(len(kinds))],
            trans="NTCntc"[rng.integers(6)],
            m=m,
            n=n,
            kl=kl,
            ku=ku,
            lda=kl + ku + 1 + int(rng.integers(3)),
            alpha=alpha,
            beta=beta,
            incx=incx,
            incy=incy,
        )


def assert_same_bits(actual, expected, context=None):
    assert actual.dtype == np.float32
    np.testing.assert_array_equal(actual.view(np.uint32), expected.view(np.uint32), str(context))


def assert_equals_netlib(job, output):
    expected = sgbmv(job)
    either = [np.where(np.isnan(y), np.float32(NAN), y) for y in (output, expected)]
    assert_same_bits(*either, job.arguments)
