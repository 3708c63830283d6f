"""The requantiser of TOSA and LiteRT, bit for bit."""

from .sharing import SHARING
from .spec import Rescale

__all__ = ["SHARING", "SPECS", "Rescale"]

SPECS = (Rescale,)
