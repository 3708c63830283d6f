"""Piecewise polynomials in fixed point: fitting them, and evaluating them bit-exactly."""

from .cache import cached_plan
from .exhaustive import fit_between
from .model import evaluate
from .plan import Polynomial, Step
from .search import fit
from .smooth import EXP, EXP2, RECIPROCAL, Curve, Smooth

__all__ = [
    "EXP",
    "EXP2",
    "RECIPROCAL",
    "Curve",
    "Polynomial",
    "Smooth",
    "Step",
    "cached_plan",
    "evaluate",
    "fit",
    "fit_between",
]
