"""The saturating ALU, and conversion between formats."""

from .base import Rescaling
from .convert import Convert
from .sharing import SHARING
from .spec import MAX_MUL_BITS, OPERATIONS, AddSub, Alu, Mul

__all__ = [
    "MAX_MUL_BITS",
    "OPERATIONS",
    "SHARING",
    "SPECS",
    "AddSub",
    "Alu",
    "Convert",
    "Mul",
    "Rescaling",
]

SPECS = (AddSub, Mul, Convert)
