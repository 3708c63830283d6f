"""Hardware for cores that must see a whole row before they can give its first result.

    beats -> RowFramer -> RowBuffer(a RowReduction) -> each beat again, beside its row's summary

A core with several passes has a pipeline and another buffer for each further one. Add the
buffers as submodules in the order in which a beat meets them, and end with a `SkidBuffer`. The
proof of the core's control then finds them by itself.
"""

from .beats import MarksLayout, RowBeat, SummarisedBeat
from .buffer import RowBuffer
from .framing import RowFramer, position_in_row
from .reduction import Fold, RowReduction

__all__ = [
    "Fold",
    "MarksLayout",
    "RowBeat",
    "RowBuffer",
    "RowFramer",
    "RowReduction",
    "SummarisedBeat",
    "position_in_row",
]
