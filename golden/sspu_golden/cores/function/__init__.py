"""Any function of one operand, in any format, within 1 LSB."""

from .functions import ACTIVATIONS, FUNCTIONS, Function
from .plan import ActivationPlan
from .sharing import SHARING
from .spec import Activation, ExpressionFunction

__all__ = [
    "ACTIVATIONS",
    "FUNCTIONS",
    "SHARING",
    "SPECS",
    "Activation",
    "ActivationPlan",
    "ExpressionFunction",
    "Function",
]

SPECS = (Activation, ExpressionFunction)
