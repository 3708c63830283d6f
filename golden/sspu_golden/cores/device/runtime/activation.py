"""Sigmoid, tanh, SiLU and GeLU in every format, from one table that is never reloaded.

The table holds each function's left half, L = f(-|x|), in the finest format: `max_n` - 1 fraction
bits. A coarser format shifts |x| up to meet it, and L down by as much. For x >= 0, sigmoid is
1 - L, and the other two are x + L. Tanh needs no table: tanh x = 2 sigmoid(2x) - 1, so its code is
that of the sigmoid with b one less, with the top bit flipped.

The error budget, in LSB of the result, is the same in every format or better:

    |x| moved to the table's format     0       a left shift drops nothing
    the evaluator                       < 0.5   its proved bound; halved by each bit of shift
      or, past the table, L taken as 0  < 0.5   see `_integer_bits`
    rounding L to the result's format   <= 0.5
    unfolding                           0       integer arithmetic, and the promise's own clamp

The sum is under 1, so a result that is representable comes out exactly.
"""

from collections.abc import Collection
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.cores import function as fixed
from sspu_golden.formats import Array, Fixed
from sspu_golden.polynomial import Curve, Polynomial, cached_plan, evaluate, fit
from sspu_golden.spec import Plan
from sspu_golden.target import ECP5, Target
from sspu_golden.validation import one_of, subset, whole

ACTIVATIONS = ("sigmoid", "tanh", "silu", "gelu")
"""A function's position here is its code on the hardware's `function` input."""

_GUARD_BITS = 3
_EVALUATOR_ERROR = 0.49
_JUST_UNDER_E = Fraction(2718, 1000)


def _curve_of(function: str) -> str:
    return "sigmoid" if function == "tanh" else function


def _curves(functions: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(map(_curve_of, functions)))


class RuntimeActivationPlan(Plan, frozen=True):
    """`table` takes a curve's number above |x|, which has `integer_bits` and `max_n` - 1 more.

    It gives L with `guard_bits` below the LSB of the finest format.
    """

    max_n: int
    functions: tuple[str, ...]
    integer_bits: int
    guard_bits: int
    table: Polynomial

    def __post_init__(self) -> None:
        whole("max_n", self.max_n, 3, 32)
        whole("integer_bits", self.integer_bits, 1, 16)
        whole("guard_bits", self.guard_bits, 1, 16)
        if self.functions != subset("functions", self.functions, ACTIVATIONS):
            raise ValueError("the functions are repeated or out of order")
        curve_bits = (len(_curves(self.functions)) - 1).bit_length()
        if self.table.input_bits != self.position_bits + curve_bits:
            raise ValueError("the table's input does not suit max_n and the functions")

    @property
    def position_bits(self) -> int:
        return self.integer_bits + self.max_n - 1

    def curve(self, function: str) -> int:
        """The number of the curve that serves this function."""
        return _curves(self.functions).index(_curve_of(function))


def _integer_bits(max_n: int) -> int:
    """The fewest with which L rounds to zero wherever |x| is past the table.

    A format that reaches |x| = a = 2**bits has at most max_n - 1 - bits fraction bits. From a = 1
    on, |L| is under a / e**a for SiLU and GeLU, and under 1 / e**a for sigmoid, which has two more
    fraction bits.
    """

    def worst_lsb(bits: int) -> Fraction:
        a = 1 << bits
        return max(a, 4) / _JUST_UNDER_E**a * Fraction(2) ** (max_n - 1 - bits)

    return next(bits for bits in count(1) if worst_lsb(bits) < Fraction(1, 2))


def _fit(max_n: int, functions: tuple[str, ...], target: Target) -> RuntimeActivationPlan:
    finest, integer_bits = max_n - 1, _integer_bits(max_n)

    def left_half(name: str) -> Curve:
        fraction = activation_format(name, n=max_n, b=finest).fraction + _GUARD_BITS
        return Curve(fixed.ACTIVATIONS[name].expression, 0.0, -(2.0**-finest), 2.0**fraction)

    table = fit(
        [left_half(name) for name in _curves(functions)],
        input_bits=integer_bits + finest,
        error=_EVALUATOR_ERROR * 2**_GUARD_BITS,
        target=target,
    )
    return RuntimeActivationPlan(max_n, functions, integer_bits, _GUARD_BITS, table)


@cache
def _cached_fit(max_n: int, functions: tuple[str, ...], target: Target) -> RuntimeActivationPlan:
    sources = [Path(__file__).parent, Path(fixed.__file__).parent]
    key = f"runtime {max_n} {functions} {target.name}"
    return cached_plan(
        RuntimeActivationPlan, key, lambda: _fit(max_n, functions, target), sources=sources
    )


def activation_plan(
    max_n: int, functions: Collection[str] = ACTIVATIONS, target: Target = ECP5
) -> RuntimeActivationPlan:
    """The plan that serves these functions in every format up to `max_n` bits."""
    return _cached_fit(
        whole("max_n", max_n, 3, 32), subset("functions", functions, ACTIVATIONS), target
    )


def activation_format(function: str, *, n: int, b: int) -> Fixed:
    """The result's format, which is that of the core built for this one format."""
    n = whole("n", n, 3, 32)
    definition = fixed.ACTIVATIONS[one_of("the function", function, ACTIVATIONS)]
    return definition.output(n, whole("b", b, 0, n - 1))


def activation_model(
    plan: RuntimeActivationPlan, function: str, codes: ArrayLike, *, n: int, b: int
) -> Array:
    """The bit-exact result codes for these input codes."""
    function = one_of("the function", function, plan.functions)
    n = whole("n", n, 3, plan.max_n)
    b = whole("b", b, 0, n - 1)
    x = Fixed(n, b).check("x", codes)

    shift = plan.max_n - 1 - b + (function == "tanh")
    magnitude = np.abs(x)
    inside = magnitude < 1 << (plan.position_bits - shift)
    position = magnitude[inside] << shift
    fine = evaluate(plan.table, position | plan.curve(function) << plan.position_bits)
    dropped = shift + plan.guard_bits
    left = np.zeros_like(x)
    left[inside] = (fine + (1 << (dropped - 1))) >> dropped

    if _curve_of(function) != "sigmoid":
        return np.asarray(np.maximum(x, 0) + left)
    result = activation_format(function, n=n, b=b)
    return np.asarray(np.where(x < 0, result.min + left, result.max + 1 - np.maximum(left, 1)))
