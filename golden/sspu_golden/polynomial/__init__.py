"""Piecewise polynomials in fixed point: fitting them, and evaluating them bit-exactly."""

from .band import ToleranceBand
from .cache import cached_plan
from .cost import Resources
from .curve import EXP, EXP2, RECIPROCAL, Curve
from .exhaustive import fit_band
from .plan import HornerStep, Polynomial, evaluate
from .search import fit

__all__ = [
    "EXP",
    "EXP2",
    "RECIPROCAL",
    "Curve",
    "HornerStep",
    "Polynomial",
    "Resources",
    "ToleranceBand",
    "cached_plan",
    "evaluate",
    "fit",
    "fit_band",
]
