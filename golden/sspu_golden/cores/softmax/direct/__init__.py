"""Softmax to unsigned fractions, with each term read straight from the input's distance."""

from .plan import DirectPlan, TermTables, error_budget
from .planner import direct_plan

__all__ = ["DirectPlan", "TermTables", "direct_plan", "error_budget"]
