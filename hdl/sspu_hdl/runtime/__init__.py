"""Element-wise datapaths whose operation and format are inputs, for the device."""

from .activation import RuntimeActivation
from .alu import RuntimeAlu

__all__ = ["RuntimeActivation", "RuntimeAlu"]
