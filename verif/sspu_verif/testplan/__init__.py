"""What the shared checks ask of a family. `shapes` has the bases that most families start from."""

from .base import Checks, NotApplicable, Replay, SweepShape, checks_for, family_checks

__all__ = ["Checks", "NotApplicable", "Replay", "SweepShape", "checks_for", "family_checks"]
