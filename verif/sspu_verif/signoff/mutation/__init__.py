"""Would the bench notice a fault? Inject some, and count."""

from .campaign import Fate, Outcome, judge_faults, score
from .inject import MOST_FAULTS, Mutants

__all__ = ["MOST_FAULTS", "Fate", "Mutants", "Outcome", "judge_faults", "score"]
