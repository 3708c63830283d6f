"""An expression of up to four operands, and of constants for each channel, as one core."""

from .spec import Formula

__all__ = ["SPECS", "Formula"]

SPECS = (Formula,)
