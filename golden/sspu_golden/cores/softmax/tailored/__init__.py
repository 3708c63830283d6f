"""Softmax with every word sized for one pair of formats, one row length and one error."""

from .plan import Rate, TailoredPlan, error_budget
from .planner import tailored_plan

__all__ = ["Rate", "TailoredPlan", "error_budget", "tailored_plan"]
