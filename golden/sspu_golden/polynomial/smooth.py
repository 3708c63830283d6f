"""Functions as the fitter sees them: a Taylor series anywhere, and a bound on what it leaves out.

A plan must come out the same on every machine, and libm and BLAS differ in their last bits. So
the whole fitter uses only the operations that IEEE 754 rounds correctly, one at a time.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..formats import Array

LN2 = 0.6931471805599453
_LN2_HEAD = 372130559 / 2**29  # Short, so that a whole multiple of it is exact.
_LN2_TAIL = -4.2009150726810846e-11


def _scaled_exp(small: Array, exponent: Array) -> Array:
    """`e**small * 2**exponent`, for |small| up to half of ln 2."""
    total = np.ones_like(small)
    for k in range(15, 0, -1):
        total = 1 + total * small / k
    return np.asarray(np.ldexp(total, np.clip(exponent, -2000, 2000).astype(np.int32)))


def exp(x: Array) -> Array:
    exponent = np.rint(x / LN2)
    return _scaled_exp(x - exponent * _LN2_HEAD - exponent * _LN2_TAIL, exponent)


def power(base: float, exponent: int) -> float:
    return math.prod([base] * exponent, start=1.0)


class Smooth(ABC):
    """A real function with every derivative."""

    NOISE: ClassVar[float] = 0.0
    """A bound on the rounding error of `series`, beyond a few last bits of each term."""

    @abstractmethod
    def series(self, x: Array, terms: int) -> list[Array]:
        """The first Taylor coefficients about each x: the k-th derivative over k factorial."""

    @abstractmethod
    def bound(self, k: int, low: float, high: float) -> float:
        """A bound on the magnitude of coefficient k >= 3, for every x in this range."""


class _Exponential(Smooth):
    def __init__(self, *, binary: bool) -> None:
        self._binary = binary

    def series(self, x: Array, terms: int) -> list[Array]:
        whole, rate = np.rint(x), LN2 if self._binary else 1.0
        series = [_scaled_exp((x - whole) * LN2, whole) if self._binary else exp(x)]
        for k in range(1, terms):
            series.append(series[-1] * rate / k)
        return series

    def bound(self, k: int, low: float, high: float) -> float:
        return float(self.series(np.array([high]), k + 1)[k][0])


class _Reciprocal(Smooth):
    def series(self, x: Array, terms: int) -> list[Array]:
        series = [1 / x]
        for _ in range(1, terms):
            series.append(-series[-1] / x)
        return series

    def bound(self, k: int, low: float, high: float) -> float:
        if low <= 0:
            raise ValueError("the reciprocal is fitted only above zero")
        return power(1 / low, k + 1)


EXP = _Exponential(binary=False)
EXP2 = _Exponential(binary=True)
RECIPROCAL = _Reciprocal()


@dataclass(frozen=True)
class Curve:
    """`scale * function(start + step * code)`: the ideal result for an input code, in LSB."""

    function: Smooth
    start: float
    step: float
    scale: float

    def __post_init__(self) -> None:
        if abs(math.frexp(self.step)[0]) != 0.5:
            raise ValueError(f"a curve's step must be a power of two, not {self.step}")

    def at(self, codes: Array) -> Array:
        return self.scale * self.function.series(self.start + self.step * codes, 1)[0]
