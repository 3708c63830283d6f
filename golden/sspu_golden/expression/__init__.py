"""Real functions of x, or of several variables, written as text.

`exact` and `series` give the planners values and bounds, in ball arithmetic. `truth` gives the
tests theirs, and shares nothing with those two but the parsed expression.
"""

from .program import Expression
from .syntax import parse

__all__ = ["Expression", "parse"]
