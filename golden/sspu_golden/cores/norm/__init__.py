"""LayerNorm and RMSNorm over rows: their plan and its error budget, their model, and the cores."""

from .budget import Budget
from .plan import NormPlan
from .sharing import SHARING
from .spec import Norm

__all__ = ["SHARING", "SPECS", "Budget", "Norm", "NormPlan"]

SPECS = (Norm,)
