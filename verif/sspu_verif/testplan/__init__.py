"""What a family supplies to the checks: stimulus, scenarios, cover points and proofs.

Nothing here runs a simulator. `shapes` has the base classes that most families start from.
"""

from .base import Checks, NotApplicable, SweepShape, checks_for, family_checks

__all__ = ["Checks", "NotApplicable", "SweepShape", "checks_for", "family_checks"]
