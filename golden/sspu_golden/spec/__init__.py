"""What a core is, apart from its hardware: its options, shape, ports and packets."""

from .base import Examples, Job, P, Plan, Spec, StreamSpec
from .channels import PerChannel
from .shapes import (
    Elementwise,
    LaneSpec,
    RegisterMapped,
    RequestReply,
    Rowwise,
    by_blocks,
    by_rows,
    row_lengths,
)

__all__ = [
    "Elementwise",
    "Examples",
    "Job",
    "LaneSpec",
    "P",
    "PerChannel",
    "Plan",
    "RegisterMapped",
    "RequestReply",
    "Rowwise",
    "Spec",
    "StreamSpec",
    "by_blocks",
    "by_rows",
    "row_lengths",
]
