"""Every input of a narrow format, by the address under which a table keeps it.

A float's address is its bit pattern, and a code's is its distance from the lowest code.
"""

from fractions import Fraction

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.truth import true_values
from sspu_golden.formats import Array, Fixed, Float, Format

FAR = 2.0**200
"""Here every named function is at its limit, as far as any result can show."""


def address_of(fmt: Format, x: Array) -> Array:
    return fmt.to_bits(x).astype(np.int64) if isinstance(fmt, Float) else x - fmt.min


def input_at(fmt: Format, addresses: Array) -> Array:
    return fmt.from_bits(addresses) if isinstance(fmt, Float) else addresses + fmt.min


def every_input(fmt: Format) -> Array:
    return input_at(fmt, np.arange(1 << fmt.bits))


def step_of(fmt: Format) -> Fraction:
    return fmt.step if isinstance(fmt, Fixed) else Fraction(1)


def in_steps(fmt: Format, x: Array) -> Array:
    """Doubles that give the inputs' values exactly, when multiplied by `step_of(fmt)`."""
    with np.errstate(invalid="ignore"):
        # The subtraction quietens a signalling NaN.
        return np.asarray(x.astype(np.float64) - (fmt.zero if isinstance(fmt, Fixed) else 0))


def fill_in_limits(expression: Expression, x: Array, values: Array) -> None:
    """Where IEEE 754 has no value at ±∞, give a named function its limit."""
    if (missing := np.isinf(x) & np.isnan(values)).any():
        values[missing] = true_values(expression, np.copysign(FAR, x[missing]))
