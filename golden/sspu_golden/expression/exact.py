"""An expression's value at a point, as a 256-bit ball that holds it.

A value is a ball that is clear of zero, or exactly zero, ±∞, or NaN where there is none. So c/0
is ∞ with c's sign, 0/0 is NaN, and what the ball cannot tell from zero is zero.
"""

import math
import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, ctx

from .ieee import IEEE_RULES
from .program import Expression

PRECISION = 256
TERMS = 12
"""The length of a Taylor series. One more term bounds what it leaves out."""

Ball = Any
"""An `arb`. Its type stubs lack most of its operators."""

ZERO, ONE, HALF, NAN, INFINITY = (arb(v) for v in (0.0, 1.0, 0.5, math.nan, math.inf))
_OVERFLOW = arb(2.0**200)
"""Past this, 256 bits of an exponent say little of its power, which counts as ∞ or 0."""
_NO_PHASE = arb(2.0**PRECISION)
_TINY = arb(2.0**-PRECISION)
_LOCK = threading.RLock()


@contextmanager
def ball_arithmetic() -> Iterator[None]:
    """Work on balls belongs inside this: flint keeps one precision for the whole process."""
    with _LOCK:
        before = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = PRECISION, TERMS + 1
        try:
            yield
        finally:
            ctx.prec, ctx.cap = before


def ball(number: Fraction | float) -> Ball:
    if isinstance(number, Fraction):
        return arb(number.numerator) / number.denominator
    return arb(number)


def _stand_in(a: Ball) -> float:
    """A double of the same class and sign, and on the same side of ±1."""
    double = float(a)
    if not a.is_finite() or a.is_zero():
        return double
    return math.copysign(min(max(abs(double), 1e-300), 1e300), 1 if a > ZERO else -1)


def _by_ieee(name: str, *operands: Ball) -> Ball:
    """For poles, infinities and operands outside a domain, where IEEE 754 needs no rounding."""
    if any(a.is_nan() for a in operands):
        return NAN
    with np.errstate(all="ignore"):
        return arb(float(IEEE_RULES[name](*map(_stand_in, operands))))


def _rule(name: str, compute: Callable[..., Ball]) -> Callable[..., Ball]:
    def rule(*operands: Ball) -> Ball:
        if operands[0].is_finite() and operands[-1].is_finite():
            value = compute(*operands)
            if value.is_finite():
                return value if value > ZERO or value < ZERO else ZERO
        return _by_ieee(name, *operands)

    return rule


def _exp(a: Ball) -> Ball:
    if abs(a) < _OVERFLOW or a.is_nan():
        return a.exp()
    return INFINITY if a > ZERO else ZERO


_sub, _mul, _log = _rule("sub", operator.sub), _rule("mul", operator.mul), _rule("log", arb.log)


def whole_number(a: Ball) -> int | None:
    """The integer that the ball cannot be told from, if there is one of a sensible size."""
    found = a.unique_fmpz() if abs(a) < _OVERFLOW else None
    return None if found is None else int(found)


def _pow(a: Ball, b: Ball) -> Ball:
    if a.is_zero() or not (a.is_finite() and b.is_finite()):
        return _by_ieee("pow", a, b)
    whole = whole_number(b)
    if whole is not None and abs(whole) < 1 << 32:
        return a**whole
    if a < ZERO and whole is None:
        return NAN
    size = _exp(_mul(b, _log(abs(a))))
    return -size if a < ZERO and (whole or 0) % 2 else size


def _below(a: Ball, b: Ball, c: Ball, d: Ball) -> Ball:
    if a.is_nan() or b.is_nan():
        return NAN
    return c if _sub(a, b) < ZERO else d


def _softplus(a: Ball) -> Ball:
    return a + _exp(-a).log1p() if a > ZERO else _exp(a).log1p()


def _tanh(a: Ball) -> Ball:
    """flint's own keeps only 28 bits of a number whose exponent overflows a machine word."""
    return a * arb(1, a * a) if abs(a) < _TINY else a.tanh()


def _wave(compute: Callable[[Ball], Ball]) -> Callable[[Ball], Ball]:
    return lambda a: compute(a) if abs(a) < _NO_PHASE else ZERO


def _atan(a: Ball) -> Ball:
    return NAN if a.is_nan() else a.atan()


_COMPUTE: dict[str, Callable[..., Ball]] = {
    "add": operator.add,
    "div": operator.truediv,
    "softplus": _softplus,
    "sqrt": arb.sqrt,
    "erf": arb.erf,
    "erf1p": lambda a: (-a).erfc() if a * a < _OVERFLOW else ONE + a.erf().mid(),
    "tanh": _tanh,
    "sigmoid": lambda a: ONE / (ONE + _exp(-a)),
    "sin": _wave(arb.sin),
    "cos": _wave(arb.cos),
}
POINT_RULES: dict[str, Callable[..., Ball]] = {
    **{name: _rule(name, compute) for name, compute in _COMPUTE.items()},
    "number": lru_cache(maxsize=1024)(ball),
    "pi": arb.pi,
    "neg": operator.neg,
    "sub": _sub,
    "mul": _mul,
    "pow": _pow,
    "exp": _exp,
    "log": _log,
    "atan": _atan,
    "abs": abs,
    "min": lambda a, b: _below(a, b, a, b),
    "max": lambda a, b: _below(a, b, b, a),
    "below": _below,
}


def exact_values(expression: Expression, points: Iterable[Fraction | float]) -> list[Ball]:
    with ball_arithmetic():
        return [expression.value(POINT_RULES, ball(x)) for x in points]


def nearest_whole(value: Ball) -> int:
    """The integer nearest to a finite ball. What it cannot tell from a tie goes to the even one."""
    with ball_arithmetic():
        below = int(value.mid().floor().unique_fmpz())
        excess = value - below - HALF
        return below + (1 if excess > ZERO else 0 if excess < ZERO else below % 2)
