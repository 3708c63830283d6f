"""An expression over a stretch of x: its range, and a Taylor series with a proved remainder.

A large power of e is kept as its exponent for as long as possible. Its range is too wide for
intervals, which would otherwise see nothing in exp(x) / (1 + exp(x)) but on the shortest stretches.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from .exact import ONE, TERMS, Ball
from .program import Expression
from .spans import SPAN_RULES, Span, as_span, variable

_LARGE_EXPONENT = 16
_exp, _add, _sub, _mul = (SPAN_RULES[name] for name in ("exp", "add", "sub", "mul"))


class _Large(NamedTuple):
    """factor * exp(exponent)."""

    exponent: Span
    factor: Span | Ball


def _unscaled(a: _Large | Span | Ball) -> Span | Ball:
    return _mul(a.factor, _exp(a.exponent)) if isinstance(a, _Large) else a


def _over(a: _Large | Span | Ball, exponent: Span) -> Span | Ball:
    """a / exp(exponent)."""
    if not isinstance(a, _Large):
        return _mul(a, _exp(SPAN_RULES["neg"](exponent)))
    return a.factor if a.exponent is exponent else _mul(a.factor, _exp(_sub(a.exponent, exponent)))


def _apply(name: str, *operands: Any) -> Any:
    rule, large = SPAN_RULES[name], [a for a in operands if isinstance(a, _Large)]
    if not large:
        grows = name == "exp" and isinstance(a := operands[0], Span) and a.low > _LARGE_EXPONENT
        return _Large(a, ONE) if grows and a.high.is_finite() else rule(*operands)
    exponent, factor = max(large, key=lambda a: a.exponent.low)
    if name in ("add", "sub"):
        return _Large(exponent, rule(*(_over(a, exponent) for a in operands)))
    if name == "div" and isinstance(divisor := operands[1], _Large):
        return rule(_over(operands[0], divisor.exponent), divisor.factor)
    if name in ("neg", "mul", "div") and len(large) == 1:
        return _Large(exponent, rule(*(factor if a is large[0] else a for a in operands)))
    if name == "log":
        return _add(exponent, rule(factor))
    return rule(*map(_unscaled, operands))


_RULES: dict[str, Callable[..., Any]] = {name: partial(_apply, name) for name in SPAN_RULES}


class Enclosure(NamedTuple):
    """Over a stretch, the value is from `low` to `high`, and within `remainder` of the series.

    The ends are NaN if some x may have no value. The rest is not finite if nothing bounds it.
    """

    low: Ball
    high: Ball
    terms: list[Ball]
    remainder: Ball


def enclose(
    expression: Expression, middle: Ball, reach: Ball, ends: tuple[Ball, Ball]
) -> Enclosure:
    """The series is in t, where x = middle + reach * t, for |t| <= 1 and x between `ends`.

    Call it inside `ball_arithmetic`.
    """
    y = as_span(_unscaled(expression.value(_RULES, variable(middle, reach, ends))))
    terms = [y.about_middle[k] for k in range(TERMS)]
    return Enclosure(y.low, y.high, terms, abs(y.about_any[TERMS]))
