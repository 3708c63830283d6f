"""Would the bench notice a fault? Inject some, and count."""

from .campaign import FAULTS_DUE, Fate, Outcome, judge_faults, score
from .inject import MOST_FAULTS, Mutants

__all__ = ["FAULTS_DUE", "MOST_FAULTS", "Fate", "Mutants", "Outcome", "judge_faults", "score"]
