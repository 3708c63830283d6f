"""Expressions: their syntax, and three arithmetics held to each other."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from sspu_golden.errors import InputError
from sspu_golden.expression import parse
from sspu_golden.expression.exact import ball, ball_arithmetic, exact_values, nearest_whole
from sspu_golden.expression.ieee import ieee_values
from sspu_golden.expression.series import enclose
from sspu_golden.expression.truth import true_values
from support.random_expressions import random_expression

INF, NAN = math.inf, math.nan


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (3, "is text"),
        ("x + y", "column 5, 'y': y is no value"),
        ("x ^ 2", r"column 3.*write \*\*"),
        ("x +", "its end"),
        ("2 * (x + 1", "column 5.*never closed"),
        ("1 + relu(x)", "column 5.*relu is no function"),
        ("exp(x, 2)", "exp takes one value"),
        ("max(x)", "two or more"),
        ("x if x else 0", "column 6.*condition"),
        ("x < 1", "comparison belongs"),
        ("x // 2", "may hold only"),
        ("x.real", "may hold only"),
        ("0x10 * x", "in decimal"),
        ("True", "in decimal"),
        ("x * 1e999999999", "column 5.*decimal"),
        ("x * 1e999", "1e300"),
        ("x ** 9 ** 9 ** 9", "exponent may be at most"),
        ("__import__('os')", "has no meaning"),
        ("x # */", "column 3"),
        ("(" * 400 + "x" + ")" * 400, "nested"),
        ("x" + " + x" * 250, "at most 1,000 characters"),
    ],
)
def test_a_fault_is_pointed_at(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("text", "x", "value"),
    [
        ("-x ** 2 + 2 ** -1", 3, -8.5),
        ("+x", 3, 3),
        ("x" + "+x" * 499, 2, 1000),
        ("max(1, x, 2)\n− min(x, 1)", 5, 4),
        ("1 if x < 2 else 0", 2, 0),
        ("1 if x <= 2 else 0", 2, 1),
        ("1 if x > 2 else 0", 2, 0),
        ("1 if x >= 2 else 0", 2, 1),
        ("1 if x * 0.1 < 0.3 else 0", 3, 0),
        ("log(x) if x > 0 else 7", -1, 7),
        ("1 / x", 0, INF),
        ("-1 / -x", 0, -INF),
        ("x / x", 0, NAN),
        ("1 / (x * 0.1 - 0.3)", 3, INF),
        ("1 / sin(pi * x)", 1, INF),
        ("log(x)", 0, -INF),
        ("log(x)", -1, NAN),
        ("max(sqrt(x), 0)", -1, NAN),
        ("tanh(1 / x) + atan(-1 / x)", 0, 1 - math.pi / 2),
        ("sin(1 / x)", 0, NAN),
        ("x ** 0.5", -4, NAN),
        ("x ** (6 / 2)", -2, -8),
        ("x ** -2", 0, INF),
        ("x ** x", 0, 1),
        ("log(1 + exp(x))", 1e6, 1e6),
        ("exp(x) / (2 + exp(x))", 1e6, 1),
        ("(exp(x) - 1) / x", 2.0**-70, 1),
        ("(x + 1e30) - 1e30", 0.25, 0.25),
        ("exp(exp(exp(x)))", 50, INF),
        ("sigmoid(-exp(exp(x)))", 50, 0),
    ],
)
def test_both_arithmetics_follow_the_rules(text, x, value):
    expression, expected = parse(text), pytest.approx(value, rel=1e-14, nan_ok=True)
    assert float(exact_values(expression, [x])[0]) == expected
    assert true_values(expression, [x])[0] == expected


def test_every_function_is_the_one_of_its_name():
    for name in ("exp", "log", "sqrt", "erf", "tanh", "sigmoid", "sin", "cos", "atan"):
        expression, value = parse(f"{name}(x)"), pytest.approx(float(getattr(mpmath, name)(0.7)))
        assert float(exact_values(expression, [0.7])[0]) == value
        assert true_values(expression, 0.7) == value


def test_infinite_inputs_give_ieee_values():
    silu, x = parse("x * sigmoid(x)"), [INF, -INF, NAN]
    for values in (true_values(silu, x), ieee_values(silu, x)):
        assert np.array_equal(values, [INF, NAN, NAN], equal_nan=True)


def test_a_domain_moves_inputs_to_its_nearer_end():
    expression = parse("2 * x").within(Fraction(-1), Fraction(1, 4))
    assert true_values(expression, [-5, 0, 5]).tolist() == [-2, 0, 0.5]


def test_ties_go_to_even_even_when_no_ball_is_exact():
    values = exact_values(parse("x * 0.1"), [5, 15, 25, -5, -15, 26])
    assert [nearest_whole(value) for value in values] == [0, 2, 2, 0, -2, 3]


LARGE = [
    "(x - exp(x)) / (exp(x / 2) + 3 * exp(x))",
    "log(exp(x * x / 9) / 5 + exp(x) - x)",
    "atan(-exp(x) * exp(-x / 2) * exp(x / 3) + 1 / exp(x))",
]


@pytest.mark.parametrize("seed", range(60))
def test_values_lie_in_their_enclosure_and_equal_the_truth(seed):
    rng = np.random.default_rng(seed)
    expression = parse(LARGE[seed] if seed < len(LARGE) else random_expression(rng))
    for _ in range(6):
        middle, reach = rng.normal() * (40 if seed < len(LARGE) else 4), 2.0 ** rng.integers(-8, 5)
        t = np.r_[-1, 1, np.round(rng.uniform(-1, 1, 6), 3)]
        with ball_arithmetic():
            ends = ball(middle) - reach, ball(middle) + reach
            low, high, terms, remainder = enclose(expression, ball(middle), ball(reach), ends)
            points = [Fraction(middle) + Fraction(reach) * Fraction(place) for place in t]
            for place, value in zip(t, exact_values(expression, points), strict=True):
                series = sum(term * ball(place) ** k for k, term in enumerate(terms))
                assert not (value < low or value > high or abs(value - series) > remainder)
                assert low.is_nan() or not value.is_nan()
        x = middle + reach * t
        exact = [float(value) for value in exact_values(expression, x)]
        assert true_values(expression, x) == pytest.approx(exact, rel=1e-11, abs=1e-60, nan_ok=True)


@pytest.mark.parametrize(
    "text",
    [
        "x * tanh(log(1 + exp(x)))",
        "x / (1 + exp(-x))",
        "max(x, x / 2)",
        "x * exp(x) / (1 + exp(x))",
        "(exp(x) - exp(-x)) / (exp(x) + exp(-x))",
        "log(exp(x) + 2 * exp(-x))",
    ],
)
@pytest.mark.parametrize("side", [-1, 1])
def test_a_whole_octave_of_a_tail_is_bounded_at_once(text, side):
    with ball_arithmetic():
        ends = ball(side * 2000), ball(side * 4000)
        found = enclose(parse(text), ball(side * 3000), ball(1000), ends)
        assert found.remainder + sum(term.rad() for term in found.terms) < 1e-30


@pytest.mark.parametrize("name", ["tanh", "sin", "atan", "erf", "sqrt", "sigmoid"])
def test_a_function_of_a_vanishing_number_keeps_its_digits(name):
    (value,) = exact_values(parse(f"{name}(exp(x))"), [-1e25])
    assert value > 0 and value.rel_accuracy_bits() > 200
