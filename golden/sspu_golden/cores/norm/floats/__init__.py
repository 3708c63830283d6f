"""The norms on floats. Aligned to its largest exponent, a row is codes like any other."""

from .budget import budget_of
from .exact import FloatNorm
from .model import FloatModel
from .plan import FloatPlan, ProductPlan, SumPlan
from .planner import float_plan

__all__ = [
    "FloatModel",
    "FloatNorm",
    "FloatPlan",
    "ProductPlan",
    "SumPlan",
    "budget_of",
    "float_plan",
]
