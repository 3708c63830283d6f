"""IEEE 754 addition and multiplication, pipelined, for any binary format."""

from .adder import FloatAdder
from .multiplier import FloatMultiplier

__all__ = ["FloatAdder", "FloatMultiplier"]
