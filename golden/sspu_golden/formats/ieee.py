"""IEEE 754 as every float core has it: one NaN, and errors in units of the last place."""

import math

import numpy as np

from .base import Array, Float


def largest_finite(fmt: Float) -> float:
    unit = 1 << fmt.mantissa
    return math.ldexp(unit + fmt.last_finite % unit, fmt.top_exponent - fmt.bias - fmt.mantissa)


def saturated(fmt: Float, doubles: Array) -> Array:
    """Held to the range of `fmt`, if it saturates."""
    return np.clip(doubles, -largest_finite(fmt), largest_finite(fmt)) if fmt.saturates else doubles


def canonical(fmt: Float, values: Array) -> Array:
    """`values` with every NaN replaced by the positive quiet one."""
    patterns = fmt.to_bits(values)
    is_nan = patterns & ((1 << (fmt.bits - 1)) - 1) > fmt.last_ordered
    return np.where(is_nan, patterns.dtype.type(fmt.quiet_nan), patterns).view(fmt.dtype)


def last_place(fmt: Float, doubles: Array) -> Array:
    """The spacing of `fmt` at each value, which is the largest number's beyond that."""
    binade = (np.asarray(doubles).view(np.uint64) & np.uint64(0x7FF << 52)).view(np.float64)
    least, most = 2.0 ** (1 - fmt.bias), 2.0 ** (fmt.top_exponent - fmt.bias)
    return np.asarray(np.clip(binade, least, most) * 2.0**-fmt.mantissa)


def nearest(fmt: Float, doubles: Array) -> Array:
    """Rounded once, to nearest even, and overflowing to infinity unless `fmt` saturates."""
    with np.errstate(all="ignore"):
        doubles = saturated(fmt, doubles)
        ulp = last_place(fmt, doubles)
        return canonical(fmt, np.asarray(np.rint(doubles / ulp) * ulp).astype(fmt.dtype))


def ulp_error(fmt: Float, output: Array, exact: Array) -> Array:
    """`output` less the float64 `exact`, in units of the last place that `fmt` has at `exact`.

    Infinity counts as the number after the largest, and so does any `exact` beyond that, unless
    `fmt` saturates. Two NaNs agree; a NaN on one side only is an infinite error.
    """
    beyond = 2.0 ** (fmt.top_exponent - fmt.bias + 1)
    with np.errstate(all="ignore"):
        actual = np.clip(output.astype(np.float64), -beyond, beyond)
        wanted = np.clip(saturated(fmt, np.asarray(exact, np.float64)), -beyond, beyond)
        error = np.asarray((actual - wanted) / last_place(fmt, wanted))
    undefined = np.isnan(error)
    if undefined.any():
        error[undefined] = np.inf
        error[np.isnan(actual) & np.isnan(wanted)] = 0
    return error
