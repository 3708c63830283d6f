"""Rows of floats aimed at softmax's alignment, its subnormals, its masks and its NaNs."""

import numpy as np
from numpy.random import Generator

from sspu_golden.cores.softmax.floating import FloatRequirements
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import nearest
from sspu_golden.formats.quantize import largest_finite
from sspu_verif.testplan.cover_points import Points
from sspu_verif.testplan.stimulus.floats import hostile_values, special_values

_LN2 = float(np.log(2))


def _finite(fmt: Float, reals: Array) -> Array:
    return nearest(fmt, np.clip(reals, -largest_finite(fmt), largest_finite(fmt)))


def _neighbours(fmt: Float, magnitudes: Array, signs: Array) -> Array:
    """The finite floats with these signs, and the nearest to these patterns of magnitude."""
    return fmt.from_bits(np.clip(magnitudes, 0, fmt.last_finite) | signs << (fmt.bits - 1))


def below_a_maximum(requirements: FloatRequirements, rng: Generator, distances: Array) -> Array:
    """Shuffled rows whose scaled values lie about these distances below their maxima.

    A small maximum leaves a distance the most of its bits, and a large one tests the alignment.
    """
    column = (len(distances), 1)
    maxima = rng.normal(size=column) * 2.0 ** rng.integers(-12, 8, column)
    reals = rng.permuted(maxima - distances, axis=1) / float(requirements.scale)
    return _finite(requirements.operand, reals)


def hostile_rows(
    requirements: FloatRequirements, length: int, rng: Generator, each: int = 1
) -> Array:
    """`each` rows of each of sixteen kinds."""
    fmt, shape, column, place = requirements.operand, (each, length), (each, 1), np.arange(length)
    # Past the horizon, a whole row of terms is lost in the sum. Past underflow, a result is zero.
    horizon = (requirements.result.mantissa + length.bit_length() + 6) * _LN2
    underflow = requirements.depth * _LN2
    floor = (np.arange(each)[:, None] + rng.random(column)) * horizon / each
    octave = 1 << rng.integers(0, length.bit_length(), column)
    distances = [
        np.where(place < 1, 0, floor),  # One dominant over a flat floor.
        np.where(place < rng.integers(2, 6, column), 0, floor),  # Ties over a floor.
        np.where(place < octave, 0, floor / 2 + horizon / 2),  # Just over a power of two.
        np.where(place < 1, 0, rng.random(shape) * underflow * 2.2),  # Results of every size.
        np.where(place < 1, 0, underflow + 2 - rng.random(shape) * horizon),  # Subnormal results.
        np.abs(rng.normal(0, 2.0 ** rng.uniform(-12, 5, column), shape)),
    ]
    near = below_a_maximum(requirements, rng, np.vstack(distances))
    ordinary, specials = near[-each:], special_values(fmt)
    masked, zeros = np.full(shape, -np.inf, fmt.dtype), np.zeros(shape, int)

    binade, sign = rng.integers(0, 1 << fmt.exponent, column), rng.integers(0, 2, column)
    edge, signs = binade << fmt.mantissa, rng.integers(0, 2, shape)
    anywhere = edge + rng.integers(0, 1 << fmt.mantissa, column)
    outlier = place == rng.integers(0, length, column)
    rows = [
        _neighbours(fmt, anywhere + zeros, sign),  # Constant.
        _neighbours(fmt, anywhere + outlier * rng.choice([-1, 1], column), sign),  # All but.
        _neighbours(fmt, edge + rng.integers(-3, 4, shape), sign),  # Across a power of two.
        _neighbours(fmt, edge + rng.integers(0, 1 << fmt.mantissa, shape), signs),  # One binade.
        _neighbours(fmt, rng.integers(0, 3, shape) // 2 * rng.integers(0, 2, column), signs),  # ±0.
        _neighbours(fmt, rng.integers(0, 1 << (fmt.bits - 1), shape), signs),  # Every binade.
        np.where(outlier, _neighbours(fmt, anywhere, sign), ordinary),  # One outlier.
        np.where(rng.random(shape) < 1.2 * rng.random(column), masked, ordinary),
        np.where(outlier, rng.choice(specials, column), ordinary),
        hostile_values(fmt, rng, each * length).reshape(shape),
    ]
    return np.vstack([near, *rows])


def extreme_rows(fmt: Float, length: int) -> Array:
    """The ends of the range and what lies beyond, alone and with one other value at an end."""
    top, inf = largest_finite(fmt), np.inf
    fills = [top, -top, -inf, inf, np.nan, -top, top, -inf, -inf, 1, -inf]
    rows = np.repeat(fills, length).reshape(-1, length)
    rows[5, 0], rows[6, -1], rows[7, -1], rows[8, 0] = top, -top, -top, np.nan
    rows[9, -1], rows[10, 0] = inf, 0
    return nearest(fmt, rows)


def pairs(requirements: FloatRequirements) -> Array:
    """Special values beside each other, and neighbours in the binades that the alignment spans."""
    fmt = requirements.operand
    specials = special_values(fmt)
    found = [
        np.column_stack([specials, np.roll(specials, turn)]) for turn in (1, specials.size // 2)
    ]
    one = fmt.bias - round(np.log2(float(requirements.scale)))
    binades = one + np.arange(-requirements.result.mantissa - 6, fmt.mantissa + 12)
    edges = np.clip(binades, 1, (1 << fmt.exponent) - 2)[:, None] << fmt.mantissa
    found.append(_neighbours(fmt, edges - [0, 1], binades[:, None] % 2))
    # From a normal result to none at all, an octave at a time.
    octaves = requirements.depth + np.arange(-requirements.result.mantissa - 2, 3)
    reals = np.column_stack([0 * octaves, -octaves * _LN2 / float(requirements.scale)])
    return np.vstack([*found, _finite(fmt, reals)])


def cover_points(
    requirements: FloatRequirements, x: Array, result: Array, low: Array, high: Array
) -> Points:
    """`x` holds the inputs as doubles, and `low` and `high` the ends of each row."""
    operand, y = requirements.operand, result.astype(np.float64)
    points: Points = {
        "a result of 1.0": y > 1 - requirements.max_error * 2.0**-requirements.result.mantissa,
        "a subnormal input": (x != 0) & (np.abs(x) < 2.0 ** (1 - operand.bias)),
        "a row with NaN": np.isnan(high),
        "a row with plus infinity": high == np.inf,
        "a wholly masked row": high == -np.inf,
    }
    if requirements.length > 1:
        top = largest_finite(operand)
        points["a partly masked row"] = (low == -np.inf) & np.isfinite(high)
        points["both extremes in one row"] = (low == -top) & (high == top)
        # Under an extreme scale, no two inputs are the right distance apart.
        if 1e-3 <= float(requirements.scale) <= 1e3:
            points["a subnormal result"] = (y > 0) & (y < 2.0 ** (1 - requirements.result.bias))
    return points
