"""Floats aimed at subnormals, ties, cancellation and overflow."""

import numpy as np
from numpy.random import Generator

from sspu_golden.formats import Array, Float


def _compose(fmt: Float, rng: Generator, exponents: Array, mantissas: Array) -> Array:
    signs = rng.integers(0, 2, len(exponents)) << (fmt.bits - 1)
    stored = np.clip(exponents, 0, (1 << fmt.exponent) - 1) << fmt.mantissa
    return fmt.from_bits(signs | stored | (mantissas & ((1 << fmt.mantissa) - 1)))


def _mantissas(fmt: Float, rng: Generator, count: int) -> Array:
    """Random bits, runs and lone bits: the last two make ties, long carries and lone stickies."""
    noise = rng.integers(0, 1 << fmt.mantissa, count)
    first, second = 1 << rng.integers(0, fmt.mantissa + 1, (2, count))
    kinds = [noise, noise & -first, noise % first, first | second, first - second, first, -first]
    return np.asarray(np.choose(rng.integers(0, len(kinds), count), kinds))


def _exponents(fmt: Float, rng: Generator, count: int) -> Array:
    top = (1 << fmt.exponent) - 1
    anywhere, edge = rng.integers(0, top + 1, count), rng.integers(0, 3, count)
    kinds = [anywhere, anywhere, anywhere, anywhere, anywhere % (fmt.mantissa + 4), edge // 2]
    kinds += [edge, top - edge]
    return np.asarray(np.choose(rng.integers(0, len(kinds), count), kinds))


def special_values(fmt: Float) -> Array:
    """Both signs of zero, one, infinity, three NaNs, and the ends of each range."""
    unit = 1 << fmt.mantissa
    one, last = fmt.bias * unit, fmt.last_ordered
    finite = [0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, last - 1]
    magnitudes = np.array([*finite, last, last + 1, fmt.quiet_nan, (1 << (fmt.bits - 1)) - 1])
    return fmt.from_bits(np.concatenate([magnitudes, magnitudes | 1 << (fmt.bits - 1)]))


def hostile_values(fmt: Float, rng: Generator, count: int) -> Array:
    """Values of every class, with the extreme exponents and sparse mantissas made common."""
    return _compose(fmt, rng, _exponents(fmt, rng, count), _mantissas(fmt, rng, count))


def moderate_values(fmt: Float, rng: Generator, count: int) -> Array:
    """Values near 1 with full mantissas. Their sums stay finite and show the order of rounding."""
    exponents = fmt.bias + rng.integers(-3, 3, count)
    return _compose(fmt, rng, exponents, rng.integers(0, 1 << fmt.mantissa, count))


def _pairs(
    fmt: Float, rng: Generator, first: tuple[Array, Array], aimed: list[Array], related: Array
) -> tuple[Array, Array]:
    """Give each of `first` a partner, mostly with an `aimed` exponent, in either order."""
    count = len(related)
    choices = [*aimed, _exponents(fmt, rng, count)]
    exponents = np.choose(rng.integers(0, len(choices), count), choices)
    mantissas = np.where(rng.random(count) < 0.3, related, _mantissas(fmt, rng, count))
    a, b = _compose(fmt, rng, *first), _compose(fmt, rng, exponents, mantissas)
    swap = rng.random(count) < 0.5
    return np.where(swap, b, a), np.where(swap, a, b)


def addend_pairs(fmt: Float, rng: Generator, count: int) -> tuple[Array, Array]:
    """Operands that cancel to every depth, or overlap by every distance."""
    exponents, mantissas = _exponents(fmt, rng, count), _mantissas(fmt, rng, count)
    near, reach = rng.integers(-1, 2, count), rng.integers(0, fmt.mantissa + 5, count)
    aimed = [exponents, exponents + near, exponents - reach, exponents + reach]
    similar = mantissas ^ (rng.integers(0, 1 << fmt.mantissa, count) >> reach)
    return _pairs(fmt, rng, (exponents, mantissas), aimed, similar)


def near_ties(fmt: Float, rng: Generator) -> Array:
    """Two rows of addends, in a random order: every way for one low bit to break a tie."""
    places, unit = np.arange(fmt.mantissa + 1), 1 << fmt.mantissa
    grid = np.meshgrid([0, 1], [0, 1], np.arange(fmt.mantissa + 4), places, [1, 2])
    is_odd, subtracts, distance, lone, below = (axis.ravel() for axis in grid)
    # A difference may lose its top bit, and then its tie lies a place lower.
    tie = (1 << distance) >> below
    larger = fmt.bias * unit | is_odd
    smaller = subtracts << (fmt.bits - 1) | (fmt.bias - distance) * unit | (tie | 1 << lone) % unit
    pairs = np.stack([np.r_[larger, smaller], np.r_[smaller, larger]])
    return fmt.from_bits(rng.permutation(pairs, axis=1))


def factor_pairs(fmt: Float, rng: Generator, count: int) -> tuple[Array, Array]:
    """Operands whose products lie at the ends of the range, or close to a power of two."""
    exponents, mantissas = _exponents(fmt, rng, count), _mantissas(fmt, rng, count)
    near, reach = rng.integers(-1, 2, count), rng.integers(0, fmt.mantissa + 5, count)
    least, most = fmt.bias + 1 - exponents, 3 * fmt.bias - exponents
    aimed = [least + near, least - reach, least + reach, most + near]
    unit = 1 << fmt.mantissa
    reciprocal = 2 * unit * unit // (unit + mantissas % unit) + rng.integers(-1, 2, count)
    return _pairs(fmt, rng, (exponents, mantissas), aimed, reciprocal)
