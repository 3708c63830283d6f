"""Random rescale cores, and LiteRT's and TOSA's arithmetic in Python's unbounded integers."""

import math

import numpy as np


def quantised(factor):
    """LiteRT's multiplier, and its shift to the left."""
    fraction, shift = math.frexp(factor)
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:
        multiplier, shift = 2**30, shift + 1
    return (0, 0) if shift < -31 else (multiplier, shift)


def scaled(total, factor, rounding):
    """Double rounding really is two here: a half up, and then a half away from zero."""
    multiplier, shift = quantised(factor)
    product, right = total * multiplier << max(shift, 0), max(-shift, 0)
    if rounding == "single":
        return product + (1 << 30 + right) >> 31 + right
    high = product + (1 << 30) >> 31
    size = abs(high) + (1 << right >> 1) >> right
    return size if high >= 0 else -size


def expected(spec, codes):
    scales, biases, fmt, result = spec.scale or [1], spec.bias or [0], spec.in_format, spec.result
    low, high = spec.clamp or (result.min, result.max)
    results = []
    for place, code in enumerate(codes.tolist()):
        total = code - fmt.zero + int(biases[place % len(biases)])
        factor = float(fmt.step) * scales[place % len(scales)] / float(result.step)
        results.append(min(max(scaled(total, factor, spec.rounding) + result.zero, low), high))
    return results


def _format(rng, bits):
    signed = rng.random() < 0.7
    low = -(1 << bits - 1) if signed else 0
    zero = int(rng.integers(low, low + (1 << bits))) if rng.random() < 0.7 else 0
    return f"{'' if signed else 'u'}int{bits}:{rng.choice([1, 0.5, 0.37])}:{zero}", low


def random_options(rng, in_bits=None, out_bits=None, lanes=1, rounding=None):
    in_bits = in_bits or int(rng.choice([3, 8, 16, 19, 32, 32]))
    out_bits = out_bits or int(rng.choice([2, 8, 8, 16, 32]))
    (operand, _), (result, low) = _format(rng, in_bits), _format(rng, out_bits)
    channels = int(rng.choice([1, lanes, 3 * lanes, 8 * lanes, 70 * lanes]))
    spread = rng.choice([0.5, 3, 40])
    exponents = out_bits - rng.uniform(0, in_bits) + rng.uniform(-spread, spread, channels)
    reach = 1 << int(rng.integers(1, in_bits))
    return {
        "in_format": operand,
        "out_format": result,
        "scale": 2 ** (np.round(exponents) if rng.random() < 0.3 else exponents),
        "bias": rng.integers(-reach, reach, channels) if rng.random() < 0.7 else None,
        "clamp": sorted(low + rng.integers(0, 1 << out_bits, 2)) if rng.random() < 0.4 else None,
        "rounding": rounding or str(rng.choice(["double", "double", "single"])),
        "lanes": lanes,
    }
