"""The arithmetic, in the order of the reference BLAS.

Working by diagonals keeps each output's terms in that order and lets numpy do a whole diagonal
at once. Every operation rounds to the type of the vectors that it is given.
"""

import numpy as np

from sspu_golden.formats import FP32, Array
from sspu_golden.formats.ieee import canonical

from .call import Product
from .packets import GbmvRequest


def _scaled(beta: float, y: Array) -> Array:
    return np.zeros_like(y) if beta == 0 else y.dtype.type(beta) * y


def evaluate(product: Product, partial: Array | None = None, *, raw: bool = False) -> Array:
    """The new y. The first outputs resume from `partial`; `raw` returns transposed sums bare."""
    band, x, y = product.band, product.x, product.y
    alpha = y.dtype.type(product.alpha)
    with np.errstate(all="ignore"):
        sums = np.zeros(band.n, y.dtype) if product.transposed else _scaled(product.beta, y)
        if partial is not None:
            sums[: len(partial)] = partial
        if not product.transposed:
            t = alpha * x
            for rows, columns, entries in band.diagonals(upward=True) if alpha else ():
                sums[rows] += t[columns] * entries
            return sums
        for rows, columns, entries in band.diagonals(upward=False) if alpha else ():
            sums[columns] += entries * x[rows]
        if raw:
            return sums
        scaled = _scaled(product.beta, y)
        return scaled + alpha * sums if alpha else scaled


def result_of(request: GbmvRequest) -> Array:
    """What the core replies to one well-formed packet."""
    return canonical(FP32, evaluate(request.product, request.partial, raw=request.raw))
