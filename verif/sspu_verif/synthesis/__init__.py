"""Area and clock, from Yosys and nextpnr."""

from .families import FAMILIES
from .flow import Synthesis, synthesize

__all__ = ["FAMILIES", "Synthesis", "synthesize"]
