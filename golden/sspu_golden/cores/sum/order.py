"""The order of additions, which fixes every bit of a float sum."""

import numpy as np

from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import canonical

from .types import Element


def _add_neighbours(terms: Array) -> Array:
    """Terms 0 + 1, 2 + 3 and so on along the first axis. An unpaired last one stays as it is."""
    sums = terms[::2].copy(order="K")
    sums[: len(terms) // 2] += terms[1::2]
    return sums


def _tree(terms: Array) -> Array:
    while len(terms) > 1:
        terms = _add_neighbours(terms)
    return terms


def _chain_of_pairs(terms: Array) -> Array:
    # Unlike `reduce`, `accumulate` must add one term at a time, and round each sum to the type.
    return np.add.accumulate(np.concatenate([terms[:1], _add_neighbours(terms[1:])]))[-1:]


def ordered_sum(total: Element, tile: Array, dim: int) -> Array:
    """Each row's sum (dim 0) or each column's (dim 1), carried out in the type `total`."""
    if not isinstance(total, Float):
        return np.asarray(tile.sum(axis=1 - dim, dtype=total.dtype, keepdims=True))
    with np.errstate(all="ignore"):
        terms = tile.astype(total.dtype, copy=False)
        return canonical(total, _chain_of_pairs(terms) if dim else _tree(terms.T).T)
