"""Row and column sums of a tile: types, order of additions, packets and tiling."""

from .packets import any_type_reply
from .spec import Sum
from .tiling import any_type_exchange
from .types import TYPES, SumTypes, type_name

__all__ = ["SPECS", "TYPES", "Sum", "SumTypes", "any_type_exchange", "any_type_reply", "type_name"]

SPECS = (Sum,)
