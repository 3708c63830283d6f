"""Arithmetic on values that vary over a stretch of x.

Each operation carries an interval, its series about the middle, and its series about a ball that
holds the whole stretch, whose last term bounds the remainder (Lagrange's form). Where the interval
says more than the series, as at a kink or far out on a tail, the operation counts as an unknown
constant in that interval. That is sound: at each x it is one such constant, and all that follows
holds for every one of them.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from flint import arb, arb_series

from .exact import INFINITY, NAN, ONE, POINT_RULES, TERMS, ZERO, Ball, whole_number

Series = Any


class Span(NamedTuple):
    """A value that varies over the stretch. A constant stays a ball."""

    low: Ball
    high: Ball
    about_middle: Series
    about_any: Series


def _series(*terms: Ball) -> Series:
    return arb_series(list(terms), prec=TERMS + 1)


_UNKNOWN = Span(NAN, NAN, _series(NAN), _series(NAN))


def _flat(low: Ball, high: Ball) -> Span:
    constant = _series(low.union(high))
    return Span(low, high, constant, constant)


def as_span(value: Span | Ball) -> Span:
    if isinstance(value, Span):
        return value
    constant = _series(value)
    return Span(value.lower(), value.upper(), constant, constant)


def variable(middle: Ball, reach: Ball, ends: tuple[Ball, Ball]) -> Span:
    low, high = min(end.lower() for end in ends), max(end.upper() for end in ends)
    return Span(low, high, _series(middle, reach), _series(low.union(high).union(middle), reach))


def _joined(ends: list[Ball], compute: Callable[..., Series], *operands: Span) -> Span | Ball:
    """The operation whose extremes are among `ends`, and whose series `compute` makes."""
    if any(end.is_nan() for end in ends):
        return _UNKNOWN
    low, high = min(end.lower() for end in ends), max(end.upper() for end in ends)
    if low == high:
        return low
    if low == -INFINITY and high == INFINITY:
        return _UNKNOWN  # Zero times infinity may lie between.
    try:
        about_any = compute(*[a.about_any for a in operands])
        if 2 * abs(about_any[TERMS]) < high - low and (value := about_any[0]).is_finite():
            about_middle = compute(*[a.about_middle for a in operands])
            return Span(max(low, value.lower()), min(high, value.upper()), about_middle, about_any)
    except (ValueError, ZeroDivisionError):
        pass  # A divisor's ball holds zero.
    return _flat(low, high)


def _sigmoid(a: Series) -> Series:
    return (1 + (-a).exp()).inv() if a[0].mid() > ZERO else 1 - (1 + a.exp()).inv()


def _softplus(a: Series) -> Series:
    return a + (1 + (-a).exp()).log() if a[0].mid() > ZERO else (1 + a.exp()).log()


_MONOTONIC: dict[str, Callable[[Series], Series]] = {
    "neg": operator.neg,
    "exp": arb_series.exp,
    "log": arb_series.log,
    "softplus": _softplus,
    "sqrt": arb_series.sqrt,
    "erf": arb_series.erf,
    "erf1p": lambda a: (-a).erfc(),
    "tanh": lambda a: 2 * _sigmoid(2 * a) - 1,
    "sigmoid": _sigmoid,
    "atan": arb_series.atan,
}


def _monotonic(name: str, a: Span) -> Span | Ball:
    rule = POINT_RULES[name]
    return _joined([rule(a.low), rule(a.high)], _MONOTONIC[name], a)


def _wave(name: str, a: Span) -> Span | Ball:
    if not (a.low.is_finite() and a.high.is_finite()):
        return _UNKNOWN
    compute = operator.methodcaller(name)
    return _joined([compute(a.low.union(a.high))], compute, a)


def _by_corners(name: str, compute: Callable[..., Series], a: Span, b: Span) -> Span | Ball:
    rule = POINT_RULES[name]
    corners = [rule(p, q) for p in (a.low, a.high) for q in (b.low, b.high)]
    return _joined(corners, compute, a, b)


def _div(a: Span, b: Span) -> Span | Ball:
    if not (b.low > ZERO or b.high < ZERO or b.low == b.high):
        return _UNKNOWN
    return _by_corners("div", lambda p, q: p * q.inv(), a, b)


def _pow(a: Span, b: Span) -> Span | Ball:
    whole = whole_number(b.low.union(b.high)) if b.high - b.low < 2.0**-200 else None
    if whole is None or not 0 < abs(whole) < 1 << 32:
        if whole == 0 and not a.low.is_nan():
            return ONE
        return SPAN_RULES["exp"](SPAN_RULES["mul"](b, SPAN_RULES["log"](a)))
    ends = [POINT_RULES["pow"](end, arb(abs(whole))) for end in (a.low, a.high)]
    if a.low < ZERO < a.high:
        ends.append(ZERO)
    power = _joined(ends, lambda series: series ** abs(whole), a)
    return power if whole > 0 else SPAN_RULES["div"](ONE, power)


def _gap(a: Span, b: Span) -> tuple[Ball, Ball]:
    """Bounds on a - b. Intervals alone cannot part two values that move together."""
    if a.high < b.low or a.low >= b.high:
        return (-INFINITY, -ONE) if a.high < b.low else (ZERO, INFINITY)
    terms = a.about_middle - b.about_middle
    swing = sum((abs(terms[k]) for k in range(1, TERMS)), abs((a.about_any - b.about_any)[TERMS]))
    return terms[0] - swing, terms[0] + swing


def _below(a: Span, b: Span, c: Span, d: Span) -> Span | Ball:
    if a.low.is_nan() or b.low.is_nan():
        return _UNKNOWN
    least, most = _gap(a, b)
    if most < ZERO or least >= ZERO:
        return c if most < ZERO else d
    if c.low.is_nan() or d.low.is_nan():
        return _UNKNOWN
    return _flat(min(c.low, d.low), max(c.high, d.high))


def _extreme(pick: Callable[..., Ball], a: Span, b: Span) -> Span | Ball:
    if a.low.is_nan() or b.low.is_nan():
        return _UNKNOWN
    for lesser, greater in ((a, b), (b, a)):
        if _gap(greater, lesser)[0] >= ZERO:
            return lesser if pick is min else greater
    return _flat(pick(a.low, b.low), pick(a.high, b.high))


def _abs(a: Span) -> Span | Ball:
    if a.low < ZERO < a.high:
        return _flat(ZERO, max(-a.low, a.high))
    return a if a.low >= ZERO else _monotonic("neg", a)


def _on_spans(name: str, rule: Callable[..., Span | Ball]) -> Callable[..., Span | Ball]:
    def apply(*operands: Span | Ball) -> Span | Ball:
        if not any(isinstance(a, Span) for a in operands):
            return POINT_RULES[name](*operands)
        spans = [as_span(a) for a in operands]
        value = rule(*spans)
        # A constant that is chosen stays a constant.
        return next((a for a, span in zip(operands, spans, strict=True) if span is value), value)

    return apply


_VARYING: dict[str, Callable[..., Span | Ball]] = {
    **{name: partial(_monotonic, name) for name in _MONOTONIC},
    **{name: partial(_wave, name) for name in ("sin", "cos")},
    **{name: partial(_by_corners, name, getattr(operator, name)) for name in ("add", "sub", "mul")},
    "div": _div,
    "pow": _pow,
    "abs": _abs,
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "below": _below,
}
SPAN_RULES = POINT_RULES | {name: _on_spans(name, rule) for name, rule in _VARYING.items()}
