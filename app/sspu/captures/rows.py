"""From the lanes that went into a core to the job that they make."""

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import LaneSpec


def row_ends(spec: LaneSpec, last: Array) -> Array:
    """Which beats end a row, given those that end a packet."""
    place = np.arange(last.size)
    packet_start = np.maximum.accumulate(np.where(np.roll(last, 1), place, 0))
    return np.asarray(last | ((place - packet_start + 1) % spec.row_beats == 0))


def patience(spec: LaneSpec, longest_wait: int) -> int:
    """The silent cycles, with the sink ready, after which a reset only hides a core that hung."""
    return 256 + 2 * (longest_wait + spec.row_beats)
