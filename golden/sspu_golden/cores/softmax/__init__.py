"""Softmax over rows: its plans with their bit-exact models, and the core's description."""

from .fraction import MAX_D, FractionPlan, softmax_codes
from .general import GeneralPlan, softmax_plan
from .sharing import SHARING
from .spec import Softmax
from .truth import true_softmax

__all__ = [
    "MAX_D",
    "SHARING",
    "SPECS",
    "FractionPlan",
    "GeneralPlan",
    "Softmax",
    "softmax_codes",
    "softmax_plan",
    "true_softmax",
]

SPECS = (Softmax,)
