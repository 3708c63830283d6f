"""The settings by which one datapath takes or gives codes of any signedness and zero point.

Inside, every code is signed: an unsigned one has its top bit flipped, which takes half the range
off it, and its zero point moves with it.
"""

from sspu_golden.formats import Fixed
from sspu_golden.polynomial.plan import Range

from .tables import Column, TableShape


def code_settings(end: str, fmt: Fixed) -> dict[str, list[int]]:
    """A member's settings for the operand or result called `end`."""
    moved = 0 if fmt.signed else 1 << fmt.bits - 1
    return {f"{end}_unsigned": [int(not fmt.signed)], f"{end}_zero": [fmt.zero - moved]}


def code_columns(end: str, bits: int) -> tuple[Column, Column]:
    """Those that hold the settings of any format of this width."""
    half = 1 << bits - 1
    return Column(f"{end}_unsigned", 0, 1), Column(f"{end}_zero", -half, half - 1)


def steps_span(settings: TableShape, end: str, bits: int) -> Range:
    """How far a code can be from its zero point."""
    half, zero = 1 << bits - 1, settings[f"{end}_zero"]
    return -half - zero.high, half - 1 - zero.low
