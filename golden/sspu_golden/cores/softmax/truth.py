"""The true softmax along the last axis, which results are measured against."""

import numpy as np

from sspu_golden.formats import Array, Fixed

from .requirements import fraction_format


def probabilities(rows: Array, scale: float) -> Array:
    """The true softmax of `scale * rows`. A row that is all minus infinity gives zeros."""
    largest = rows.max(axis=-1, keepdims=True)
    with np.errstate(over="ignore", invalid="ignore"):
        terms = np.where(rows == largest, largest > -np.inf, np.exp((rows - largest) * scale))
    return np.asarray(terms / np.maximum(terms.sum(axis=-1, keepdims=True), 1))


def float_probabilities(rows: Array, scale: float) -> Array:
    """As `probabilities`, but a row with NaN or plus infinity is all NaN."""
    with np.errstate(invalid="ignore"):
        reals = rows.astype(np.float64)
        return probabilities(np.where(reals == np.inf, np.nan, reals), scale)


def true_codes(rows: Array, *, codes: Fixed, result: Fixed, scale: float = 1.0) -> Array:
    """Unrounded `result` codes, clamped to its range."""
    reals = np.where(codes.masked & (rows == codes.min), -np.inf, rows)
    steps = probabilities(reals, float(codes.step) * scale) / float(result.step)
    return np.asarray(np.minimum(steps + result.zero, result.max))


def true_softmax(rows: Array, *, n: int, b: int, mask: bool, out_bits: int) -> Array:
    """What `softmax_codes` approximates."""
    return true_codes(rows, codes=Fixed(n, b, masked=mask), result=fraction_format(out_bits))
