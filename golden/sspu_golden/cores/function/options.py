"""The options that only functions have."""

import numbers
from fractions import Fraction
from typing import Annotated

from sspu_golden.errors import InputError
from sspu_golden.expression import parse
from sspu_golden.expression.syntax import parse_number
from sspu_golden.formats import Fixed, Format
from sspu_golden.spec.format_options import RESULT_HELP, FormatOption
from sspu_golden.spec.options import Option

from .goal import NEAREST

_LARGEST_ERROR = 2**32


def domain_ends(text: str) -> tuple[Fraction | None, Fraction | None]:
    """None is an end with no limit."""
    low, high = text.split(",")
    return (
        None if low == "-inf" else parse_number(low),
        None if high == "inf" else parse_number(high),
    )


def _domain(name: str, value: object) -> str:
    parts = value.split(",") if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != 2:
        raise InputError(f"{name} must be LOW,HIGH, such as -4,4 or 0,inf, not {value!r}")
    words = (str(part).strip().lower().replace("−", "-").removeprefix("+") for part in parts)
    text = ",".join(word.removesuffix(".0") or word for word in words)
    try:
        low, high = domain_ends(text)
    except ValueError as error:
        raise InputError(f"{name} {text[:80]!r} is not LOW,HIGH: {error}") from None
    if low is not None and high is not None and low >= high:
        raise InputError(f"{name} must rise from LOW to HIGH, not {text}")
    return text


def _max_error(name: str, value: float) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not NEAREST <= value <= _LARGEST_ERROR:
        raise InputError(f"{name} must be a number of LSB from 0.5 to 2^32, not {value!r}")
    return float(value)


Result = Annotated[Format, FormatOption(RESULT_HELP, also=(Fixed(1), Fixed(33, 33, signed=False)))]
"""Those two are the default results of tanh with b = 0, and of sigmoid with b = 31."""
Expr = Annotated[
    str,
    Option(
        'The function of x, such as "x * tanh(log(1 + exp(x)))".',
        parse=lambda name, text: parse(text).text,
        metavar="EXPRESSION",
    ),
]
Domain = Annotated[
    str | None,
    Option(
        "An input outside this range of real values counts as its nearer end.",
        parse=_domain,
        metavar="LOW,HIGH",
    ),
]
MaxError = Annotated[
    float,
    Option(
        "The bound on the error, in LSB. 0.5 is the nearest code, and more than 1 saves area.",
        parse=_max_error,
        metavar="LSB",
    ),
]
