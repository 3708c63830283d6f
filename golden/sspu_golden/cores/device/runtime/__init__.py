"""Element-wise operations whose format is chosen at run time, as the device does them."""

from .activation import (
    ACTIVATIONS,
    RuntimeActivationPlan,
    activation_format,
    activation_model,
    activation_plan,
)
from .alu import ALU_OPERATIONS, alu_format, alu_model

__all__ = [
    "ACTIVATIONS",
    "ALU_OPERATIONS",
    "RuntimeActivationPlan",
    "activation_format",
    "activation_model",
    "activation_plan",
    "alu_format",
    "alu_model",
]
