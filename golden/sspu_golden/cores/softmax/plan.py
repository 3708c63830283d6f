"""The interface of every softmax plan, and the arithmetic that they share."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Generic

import numpy as np
from typing_extensions import TypeVar

from sspu_golden.formats import Array
from sspu_golden.polynomial import Curve, Polynomial, cached_plan, evaluate, fit
from sspu_golden.spec import Plan
from sspu_golden.target import Target

from .requirements import Requirements

MAX_LENGTH_BITS = 18
MAX_TOTAL_BITS = 63
_LIMB = 22

R = TypeVar("R", default=Requirements)


class SoftmaxPlan(Plan, Generic[R], frozen=True):
    """One way to compute softmax: its tables and widths, and the bits that follow from them."""

    def serves(self, requirements: R) -> bool:
        """Whether every result is sure to be within `max_error`, in these formats and rows."""
        raise NotImplementedError

    def model(self, requirements: R, rows: Array) -> Array:
        """The hardware's results for a matrix of inputs."""
        raise NotImplementedError


def require_rising(*rows: Sequence[float], what: str = "widths") -> None:
    if any(list(row) != sorted(row) for row in rows):
        raise ValueError(f"the {what} of the softmax plan do not fit together")


def shifted_product(wide: Array | int, other: Array | int, shift: int) -> Array:
    """(wide * other) >> shift, for up to 84 bits, of which `other` has at most 40."""
    if shift < 0:
        return np.asarray(np.left_shift(wide * other, -shift))
    split = min(shift, _LIMB)
    high, low = wide >> split, wide & ((1 << split) - 1)
    return np.asarray((high * other + (low * other >> split)) >> (shift - split))


def row_totals(terms: Array, cut: int) -> Array:
    """Each row's exact sum, less its `cut` low bits. With those, it need not fit an int64."""
    high, low = terms >> cut, terms & ((1 << cut) - 1)
    return np.asarray(high.sum(axis=-1, keepdims=True) + (low.sum(axis=-1, keepdims=True) >> cut))


def split_totals(totals: Array, point: int, kept: int) -> tuple[Array, Array]:
    """For totals 2**j * (1 + g) with `point` fraction bits: the top `kept` bits of g, and j."""
    octaves = np.maximum(np.frexp(totals >> point)[1] - 1, 0).astype(np.int64)
    return (totals >> (octaves + point - kept)) & ((1 << kept) - 1), octaves


def reciprocals(table: Polynomial, totals: Array, *, point: int, bits: int) -> tuple[Array, Array]:
    """For totals as in `split_totals`: `table` at g in `bits` bits, and j."""
    fractions, octaves = split_totals(totals, point, table.input_bits)
    return np.minimum(evaluate(table, fractions), (1 << bits) - 1), octaves


@cache
def fitted(
    name: str, curve: Curve, input_bits: int, error: float, target: Target, *, no_bram: bool = False
) -> Polynomial:
    return cached_plan(
        Polynomial,
        f"softmax {name} {input_bits} {curve.scale} {error} {target.name} {no_bram}",
        lambda: fit([curve], input_bits=input_bits, error=error, target=target, no_bram=no_bram),
        sources=[Path(__file__).parent],
    )
