"""The proof that `sum` answers no request twice, overflows no queue, and never deadlocks."""

from itertools import takewhile

from sspu_golden.cores.sum.packets import HEADER_FIELDS
from sspu_hdl.design import Design

from ...formal import ControlProof, signal_names

_CLAIM = (
    "sends nothing unasked; takes no request until the one reply to the last has ended with its "
    "status; leaves no sum or beat behind; overflows neither queue; and never deadlocks"
)
_LIMITS = (
    "for any packets, stalls and resets; it is not proved that the work on a tile comes to an "
    "end, and neither the sums nor their number are part of this proof"
)
_PROBES = {
    "control": "fsm_state header_bits in_header running takes_all ended status__valid",
    "schedule": "starting walking measure__valid locate__valid output__valid skid_empty",
    "unpacker": "busy shift__valid finished starved",
    "columns": "busy",
    "rows": "live pairs_pending",
    "rows_pairs": "spare write_at read0__valid",
    "rows_serial_tree": "busy live again",
    "reply": "write complete last",
    "reply_queue": "spare write_at read_at has_last read__valid read__last",
}
_FREED = {
    "control": "faults",
    "schedule": "rows_left chunks_left tail_lane pair_wait unread first_two_rows",
    "rows": "holding",
    "rows_serial_tree": "returning partnered",
    "reply": "filled",
}


def requests(design: Design) -> ControlProof:
    lanes = design.spec.lanes
    dim_bit = sum(HEADER_FIELDS[name] for name in takewhile("dim".__ne__, HEADER_FIELDS))
    # Induction must span a chunk's way to either queue, which has an adder for each level of lanes.
    depth = 16 + 11 * max(lanes.bit_length() - 1, 1)
    return ControlProof(
        "requests",
        _CLAIM,
        _LIMITS,
        design,
        "sum_proof",
        signal_names(_PROBES),
        {"dim_bit": dim_bit},
        package=__package__,
        freed=signal_names(_FREED),
        depths={"inductive_": depth},
    )
