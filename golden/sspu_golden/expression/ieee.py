"""An expression in double precision, as numpy would evaluate it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.formats import Array

from .program import Expression


def _special(name: str) -> Callable[[Array], Any]:
    """scipy is slow to import, and most commands never need it."""
    return lambda a: getattr(import_module("scipy.special"), name)(a)


IEEE_RULES: dict[str, Callable[..., Any]] = {
    "number": lambda number: np.float64(float(number)),
    "pi": lambda: np.float64(np.pi),
    "neg": np.negative,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "exp": np.exp,
    "log": np.log,
    "softplus": lambda a: np.logaddexp(0, a),
    "sqrt": np.sqrt,
    "erf": _special("erf"),
    "erf1p": lambda a: _special("erfc")(-a),
    "tanh": np.tanh,
    "sigmoid": _special("expit"),
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "below": lambda a, b, c, d: np.where(a < b, c, np.where(a >= b, d, np.nan)),
}


def ieee_values(expression: Expression, *variables: ArrayLike) -> Array:
    """With IEEE 754's infinities, signed zeros and NaN, and all of its rounding."""
    doubles = [np.asarray(x, np.float64) for x in variables]
    with np.errstate(all="ignore"):
        return np.broadcast_to(expression.value(IEEE_RULES, *doubles), doubles[0].shape).copy()
