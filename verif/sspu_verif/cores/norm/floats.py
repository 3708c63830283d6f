"""Rows of floats aimed at a norm's alignment, its eps, its subnormals and its special values."""

import math

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.norm.floats import FloatNorm
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import largest_finite, nearest
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus.floats import hostile_values

_SPECIAL_SHARE = 1 / 4  # Of one kind of row. More would hide the arithmetic behind NaN.


def _least(fmt: Float) -> float:
    return math.ldexp(1, 1 - fmt.bias - fmt.mantissa)


def _binades(fmt: Float) -> range:
    """The exponents from the least subnormal's to the greatest value's."""
    return range(1 - fmt.bias - fmt.mantissa, fmt.bias + 1)


def _finite(fmt: Float, reals: Array) -> Array:
    return nearest(fmt, np.clip(reals, -largest_finite(fmt), largest_finite(fmt)))


def _doubles(values: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return values.astype(np.float64)


def _sizes(norm: FloatNorm, rng: Generator, count: int) -> Array:
    """A column of magnitudes: anywhere, at either end of the range, or where eps takes over."""
    binades = _binades(norm.operand)
    at_eps = math.log2(norm.eps) / 2 if norm.eps else binades.start
    near = rng.uniform(0, 2 * norm.operand.mantissa, count)
    anywhere = rng.uniform(binades.start, binades.stop, count)
    kinds = [anywhere, anywhere, binades.start + near, binades.stop - near / 4]
    kinds += [at_eps + rng.normal(2, 6, count)] * 2
    exponents = np.choose(rng.integers(0, len(kinds), count), kinds)
    return np.asarray(2.0 ** np.clip(exponents, binades.start, binades.stop))[:, None]


def hostile_rows(norm: FloatNorm, rng: Generator, each: int = 1) -> Array:
    """`each` rows of each of twelve kinds."""
    fmt, length = norm.operand, norm.length
    shape, column = (each, length), (each, 1)
    size, noise = _sizes(norm, rng, each), rng.normal(0, 1, shape)
    level = _doubles(_finite(fmt, size * rng.choice([-1, 1], column)))
    power = np.copysign(2.0 ** np.floor(np.log2(np.abs(level))), level)
    ulp = np.maximum(np.abs(power) * 2.0**-fmt.mantissa, _least(fmt))
    lone = np.arange(length) == rng.integers(0, length, column)
    some = rng.random(shape) < float(length) ** -rng.random(column)
    below = 2.0 ** -rng.uniform(0, 2 * fmt.mantissa + 24, column)
    anything = _doubles(hostile_values(fmt, rng, each * length)).reshape(shape)
    zeros = np.copysign(0, noise)
    rows = [
        level + np.zeros(shape),  # Constant.
        np.where(lone, power - np.sign(power) * ulp / 2, power),  # All but, across a binade.
        level + some * np.sign(noise) * ulp,
        np.where(lone, level, size * below * noise),  # One outlier, of any size.
        np.where(some, level, size * below * (1 + rng.random(shape))),  # Losses of one sign.
        size * noise,
        size * noise * 2.0 ** -rng.uniform(0, 3 * fmt.mantissa, shape),
        level + size * below**0.25 * noise,  # A mean that dwarfs the deviation.
        np.where(some & (rng.random(column) < 0.8), size * noise, zeros),
        np.where(np.isfinite(anything), anything, zeros),  # Every binade in one row.
        size * rng.choice([-1, 1], shape),
    ]
    # Masked, or with another value that is not finite.
    special = rng.choice([-np.inf, np.inf, np.nan], column)
    spoiled = lone & (rng.random(column) < _SPECIAL_SHARE)
    last = np.where(spoiled, special, _doubles(_finite(fmt, size * noise)))
    return np.vstack([_finite(fmt, np.vstack(rows)), last.astype(fmt.dtype)])


def extreme_rows(norm: FloatNorm) -> Array:
    """Each end of the range alone, against itself and against the other; and NaN and infinity."""
    fmt, length = norm.operand, norm.length
    most, least, ulp = largest_finite(fmt), _least(fmt), 2.0**-fmt.mantissa
    first, last, odd = (
        np.arange(length) == 0,
        np.arange(length) == length - 1,
        np.arange(length) % 2,
    )
    pairs = [(least, 0), (most, least), (-most, most), (-least, most), (-np.inf, 1), (np.nan, 0)]
    rows = [
        *(np.full(length, value) for value in (most, -least, 0.0, 1.0)),
        *(np.where(odd, a, b) for a, b in [(0.0, -0.0), (most, -most), (-np.inf, np.inf)]),
        *(np.where(first, a, b) for a, b in pairs),
        *(np.where(last, a, b) for a, b in [(1 - ulp / 2, 1), (-most, 0), (np.inf, most)]),
    ]
    return np.array(rows).astype(fmt.dtype)


def each_binade(norm: FloatNorm, rng: Generator, count: int) -> Array:
    """Rows whose sizes rise evenly, by ratio, from the least subnormal to the greatest value."""
    binades = _binades(norm.operand)
    steps = (np.arange(count) + rng.random(count)) / count
    sizes = 2.0 ** (binades.start + len(binades) * steps)
    return _finite(norm.operand, sizes[:, None] * rng.uniform(-1, 1, (count, norm.length)))


def cover_points(norm: FloatNorm, rows: Array) -> Points:
    """The rows that the promise names."""
    fmt, values = norm.operand, _doubles(rows)
    sizes, least_normal = np.abs(values), 2.0 ** (1 - fmt.bias)
    finite, peaks = np.isfinite(values).all(axis=1), sizes.max(axis=1)
    with np.errstate(invalid="ignore"):
        width = np.ptp(values, axis=1)
    signs = np.signbit(values)
    return {
        "a constant row": (width == 0) & (peaks > 0),
        "a row that is all but constant": (width > 0)
        & (width <= peaks * 2.0**-fmt.mantissa)
        & finite,
        "a row of zeros of both signs": (peaks == 0) & signs.any(axis=1) & ~signs.all(axis=1),
        "a row of subnormals": (peaks > 0) & (peaks < least_normal),
        "the greatest value": finite & (peaks == largest_finite(fmt)),
        "a subnormal beside the top binade": finite
        & (peaks >= 2.0**fmt.bias)
        & ((sizes > 0) & (sizes < least_normal)).any(axis=1),
        "a row with an infinity": np.isinf(values).any(axis=1),
        "a row with a NaN": np.isnan(values).any(axis=1),
    }
