"""The true values that results are tested against. Nothing here uses the planners' arithmetic.

Doubles do the work, each with a running estimate of its error. Where that is too large, or where
they meet a pole, an overflow or a close comparison, mpmath does it again.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import mpmath
import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.formats import Array

from .ieee import IEEE_RULES, ieee_values
from .program import Expression

_MP = mpmath.MPContext()
_BITS, _SPARE_BITS = 320, 68
"""A result with fewer than the spare bits left counts as zero, much as it would in 256 bits."""
_MP.prec = _BITS
_OVERFLOW, _NO_PHASE = _MP.ldexp(1, 200), _MP.ldexp(1, 256)

_ROUNDING, _LIBRARY = 2.0**-53, 2.0**-50
"""The relative error of an operation that IEEE 754 defines, and of a library's function."""
_UNDERFLOW = 1e-150
"""Far above the least double: arithmetic on subnormal errors would be slow."""

Precise = Any
"""An mpmath number. That library has no types."""
Doubles = Any
"""An array of doubles, or one double where an operand is constant."""
Estimate = tuple[Doubles, Doubles]
"""Doubles, and how far each may be from the truth."""


def _unless_lost(value: Precise, size: Precise) -> Precise:
    return (
        _MP.zero
        if _MP.isfinite(size) and abs(value) <= _MP.ldexp(size, _SPARE_BITS - _MP.prec)
        else value
    )


def _add(a: Precise, b: Precise) -> Precise:
    return _unless_lost(a + b, abs(a) + abs(b))


def _div(a: Precise, b: Precise) -> Precise:
    return a / b if b else a * _MP.inf


def _exp(a: Precise) -> Precise:
    return _MP.exp(a * _MP.inf if abs(a) >= _OVERFLOW else a)


def _log(a: Precise) -> Precise:
    return _unless_lost(_MP.log(a), 1) if a >= 0 else _MP.nan


def _pow(a: Precise, b: Precise) -> Precise:
    if _MP.isnan(a) or _MP.isnan(b):
        return _MP.nan
    if not (a and _MP.isfinite(a) and _MP.isfinite(b)):
        base, exponent = (float(v) or float(_MP.sign(v)) * 1e-300 for v in (a, b))
        return _MP.mpf(float(np.power(base, exponent)))
    whole = abs(b) < _OVERFLOW and not _add(b, -_MP.nint(b))
    if whole and abs(b) < 1 << 32:
        return a ** int(_MP.nint(b))
    sign = 1 if a > 0 else (-1) ** (int(_MP.nint(b)) % 2) if whole else _MP.nan
    return sign * _exp(b * _log(abs(a)))


def _wave(compute: Callable[[Precise], Precise], a: Precise) -> Precise:
    return _unless_lost(compute(a), abs(a)) if abs(a) < _NO_PHASE else a * 0


def _levelling(compute: Callable[[Precise], Precise], a: Precise) -> Precise:
    return _MP.sign(a) if abs(a) > 1000 or _MP.isnan(a) else compute(a)


def _below(a: Precise, b: Precise, c: Precise, d: Precise) -> Precise:
    return _MP.nan if _MP.isnan(a) or _MP.isnan(b) else c if _add(a, -b) < 0 else d


def _precise(number: Fraction) -> Precise:
    return _MP.mpf(number.numerator) / number.denominator


_PRECISE_RULES: dict[str, Callable[..., Precise]] = {
    "number": _precise,
    "pi": lambda: +_MP.pi,
    "neg": operator.neg,
    "add": _add,
    "sub": lambda a, b: _add(a, -b),
    "mul": operator.mul,
    "div": _div,
    "pow": _pow,
    "exp": _exp,
    "log": _log,
    "softplus": lambda a: a + _MP.log1p(_exp(-a)) if a > 0 else _MP.log1p(_exp(a)),
    "sqrt": lambda a: _MP.sqrt(a) if a >= 0 else _MP.nan,
    "erf": partial(_levelling, _MP.erf),
    "erf1p": lambda a: _MP.erfc(-a) if a * a < _OVERFLOW else 1 + _MP.sign(a),
    "tanh": partial(_levelling, _MP.tanh),
    "sigmoid": lambda a: 1 / (1 + _exp(-a)),
    "sin": partial(_wave, _MP.sin),
    "cos": partial(_wave, _MP.cos),
    "atan": _MP.atan,
    "abs": abs,
    "min": lambda a, b: _below(a, b, a, b),
    "max": lambda a, b: _below(a, b, b, a),
    "below": _below,
}


def precise_value(expression: Expression, *variables: Fraction, bits: int = _BITS) -> Precise:
    """The value as an mpmath number, which may be infinite or NaN."""
    with np.errstate(all="ignore"), _MP.workprec(bits):
        return expression.value(_PRECISE_RULES, *map(_precise, variables))


def _over(error: Doubles, margin: Doubles) -> Doubles:
    """error / margin, where no margin is left only if there is no error."""
    return np.where(error == 0, 0, error / np.maximum(margin, 0))


def _power_error(y: Doubles, a: Doubles, da: Doubles, b: Doubles, db: Doubles) -> Doubles:
    drift = (abs(b) + db) * _over(da, abs(a) - da) + np.where(db == 0, 0, abs(np.log(a)) * db)
    return np.where(drift == 0, 0, abs(y) * np.expm1(drift))


def _erf1p_error(y: Doubles, a: Doubles, da: Doubles) -> Doubles:
    """The library's own error grows with a * a, which it rounds before it takes the power."""
    slope = 2 * np.exp(-(np.maximum(abs(a) - da, 0) ** 2))
    return slope * (da + 2 * _LIBRARY * abs(a))


_CARRIED: dict[str, tuple[float, Callable[..., Doubles]]] = {
    "add": (_ROUNDING, lambda y, a, da, b, db: da + db),
    "sub": (_ROUNDING, lambda y, a, da, b, db: da + db),
    "mul": (_ROUNDING, lambda y, a, da, b, db: abs(a) * db + (abs(b) + db) * da),
    "div": (_ROUNDING, lambda y, a, da, b, db: (da + abs(y) * db) / np.maximum(abs(b) - db, 0)),
    "pow": (_LIBRARY, _power_error),
    "exp": (_LIBRARY, lambda y, a, da: y * np.expm1(np.minimum(da, np.maximum(a + da + 750, 0)))),
    "log": (_LIBRARY, lambda y, a, da: _over(da, a - da)),
    "softplus": (_LIBRARY, lambda y, a, da: np.minimum(y * np.exp(da), 1) * da),
    "sqrt": (_ROUNDING, lambda y, a, da: _over(da, np.sqrt(a - da))),
    "erf": (_LIBRARY, lambda y, a, da: _over(2 * da, np.maximum(abs(a) - da, 1) ** 2)),
    "erf1p": (_LIBRARY, _erf1p_error),
    "tanh": (_LIBRARY, lambda y, a, da: _over(da, np.maximum(abs(a) - da, 1) ** 2)),
    "sigmoid": (_LIBRARY, lambda y, a, da: np.minimum(y, 1 - y + _LIBRARY) * np.expm1(da)),
    "sin": (_LIBRARY, lambda y, a, da: da),
    "cos": (_LIBRARY, lambda y, a, da: da),
    "atan": (_LIBRARY, lambda y, a, da: _over(da, np.maximum(abs(a) - da, 1) ** 2)),
}
"""Each operation's own relative error, and what it makes of its operands' errors."""


def _estimated(name: str, *operands: Estimate) -> Estimate:
    own, carried = _CARRIED[name]
    y = IEEE_RULES[name](*(value for value, _ in operands))
    error = carried(y, *(part for pair in operands for part in pair)) + own * abs(y)
    # A sum cannot underflow, and neither can a product of zero.
    if name in ("exp", "softplus", "sigmoid", "erf1p"):
        return y, error + _UNDERFLOW
    if name in ("mul", "div", "pow"):
        error = error + _UNDERFLOW * ((y == 0) & (operands[0][0] != 0) & (operands[1][0] != 0))
    return y, error


def _estimated_below(a: Estimate, b: Estimate, c: Estimate, d: Estimate) -> Estimate:
    sure = abs(a[0] - b[0]) >= a[1] + b[1]
    value, error = (np.where(a[0] < b[0], p, q) for p, q in zip(c, d, strict=True))
    return value, np.where(sure, error, np.inf)


def _estimated_extreme(sign: int, a: Estimate, b: Estimate) -> Estimate:
    lead = sign * (a[0] - b[0])
    error = np.where(abs(lead) >= a[1] + b[1], np.where(lead > 0, a[1], b[1]), a[1] + b[1])
    return (np.maximum if sign > 0 else np.minimum)(a[0], b[0]), error


def _estimated_number(number: Fraction) -> Estimate:
    double = np.float64(float(number))
    return double, np.float64(0) if float(number) == number else abs(double) * _ROUNDING


_ESTIMATE_RULES: dict[str, Callable[..., Estimate]] = {
    **{name: partial(_estimated, name) for name in _CARRIED},
    "number": _estimated_number,
    "pi": lambda: (np.float64(np.pi), np.float64(np.pi * _ROUNDING)),
    "neg": lambda a: (-a[0], a[1]),
    "abs": lambda a: (abs(a[0]), a[1]),
    "min": partial(_estimated_extreme, -1),
    "max": partial(_estimated_extreme, 1),
    "below": _estimated_below,
}


def true_values(
    expression: Expression,
    x: ArrayLike,
    *,
    step: Fraction = Fraction(1),
    absolute: float = 1e-140,
    relative: float = 2.0**-40,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Array:
    """The function of exactly `x * step`, clamped to `limits`, and NaN where it has no value.

    Each is within `absolute` or `relative` of the truth. An x that is not finite gives what
    IEEE 754 gives.
    """
    return true_values_of(
        expression, [x], [step], absolute=absolute, relative=relative, limits=limits
    )


def true_values_of(
    expression: Expression,
    variables: Sequence[ArrayLike],
    steps: Sequence[Fraction],
    *,
    absolute: float,
    relative: float,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Array:
    """`true_values` for any number of equally shaped variables, each with its own step."""
    columns = [np.asarray(x, np.float64).reshape(-1) for x in variables]
    with np.errstate(all="ignore"):
        estimates = expression.every_value(_ESTIMATE_RULES, *map(_in_doubles, columns, steps))
        y, error = (np.broadcast_to(part, columns[0].shape).copy() for part in estimates[-1])
        doubtful = np.flatnonzero(~(error < np.maximum(absolute, relative * abs(y))))
        if doubtful.size:
            settled = (y + error < limits[0]) | (y - error > limits[1])
            doubtful = doubtful[~(settled | _surely_infinite(expression, estimates))[doubtful]]
            y[doubtful] = _redone(expression, [x[doubtful] for x in columns], steps)
    return np.clip(y, *limits, out=y).reshape(np.shape(variables[0]))


def _in_doubles(x: Array, step: Fraction) -> Estimate:
    reals, exact = x * float(step), (step.numerator * step.denominator).bit_count() == 1
    return reals, np.float64(0) if exact else 2 * _ROUNDING * abs(reals)


def _surely_infinite(expression: Expression, estimates: list[Estimate]) -> Doubles:
    """Where the last operation meets a pole, or overflows, on operands that are sound."""
    infinite = np.isinf(estimates[-1][0])
    for value, error in (estimates[place] for place in expression.operations[-1].operands):
        sound = np.isfinite(value) & (error <= abs(value) * 2.0**-40)
        # A true zero has no sign to pass on.
        infinite = infinite & sound & ~(np.signbit(value) & (value == 0))
    return infinite


def _redone(expression: Expression, columns: list[Array], steps: Sequence[Fraction]) -> Array:
    points, places = np.unique(np.column_stack(columns), axis=0, return_inverse=True)
    y = ieee_values(expression, *points.T)
    for index in np.flatnonzero(np.isfinite(points).all(axis=1)):
        reals = (Fraction(x) * step for x, step in zip(points[index], steps, strict=True))
        y[index] = float(precise_value(expression, *reals))
    return y[places.reshape(-1)]
