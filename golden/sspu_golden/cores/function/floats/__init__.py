"""Any function with a float result, as lines in the result's significand."""

from .function import FloatFunction
from .plan import FloatPlan

__all__ = ["FloatFunction", "FloatPlan"]
