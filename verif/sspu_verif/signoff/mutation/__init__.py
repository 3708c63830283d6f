"""Would the bench notice a fault? Inject some, and count."""

from .campaign import FAULTS_DUE, Fate, Judgement, judge_faults, score
from .inject import MOST_FAULTS, Mutants

__all__ = ["FAULTS_DUE", "MOST_FAULTS", "Fate", "Judgement", "Mutants", "judge_faults", "score"]
