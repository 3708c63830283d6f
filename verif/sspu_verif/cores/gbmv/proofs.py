"""The proof that `gbmv` gives each request one reply, with each of its beats once."""

from typing import cast

from amaranth import Fragment

from sspu_golden.cores.gbmv import Gbmv
from sspu_hdl.cores.gbmv.accumulator import Accumulator
from sspu_hdl.cores.gbmv.header import HEADER_LAYOUT
from sspu_hdl.cores.gbmv.sizes import Sizes
from sspu_hdl.design import Design

from ...formal import ControlProof, signal_names

_CLAIM = (
    "sends nothing unasked; takes no request until the one reply to the last has ended; gives a "
    "reply as many beats as the header's y fills, or one if it refuses; works on each diagonal of "
    "a block once; never overflows its ring; and, to a whole request whose x and y fill at most "
    "{most_beats} beats each, always gives a reply that ends"
)
_LIMITS = (
    "for any packets, stalls and resets; a deadlock while a request is still arriving is not ruled "
    "out; which requests it refuses is not proved, so a header is taken to be within its sizes; "
    "and tdata and tkeep are not part of this proof"
)
_SECTIONS = 4  # The most in a request.
_SETTLING = 6  # Cycles from a header to all that is derived from it.
_PROBES = {
    "receiver": "fsm_state fault running header count phase groups_left final_section",
    "receiver_decoder": "last_x last_y last_diagonal seeded",
    "ring": "head write__valid spare_groups group_written",
    "sequencer": "fsm_state group final_group step__phase step__valid step__payload credit__oldest",
    "sender": "written sent skid_empty",
    "sender_read": "_valid _last",
    "sender_capture": "_valid _last",
    "sender_select": "_valid _last",
    "sender_output": "_valid _last",
}


def requests(design: Design) -> ControlProof:
    spec = cast(Gbmv, design.spec)
    sizes = Sizes(spec.lanes, spec.plan)
    accumulator = Accumulator(sizes, spec.fpga)
    Fragment.get(accumulator, None)  # Amaranth warns of a component that is never elaborated.
    slots = tuple(f"sequencer_slot{slot}__valid" for slot in range(1, accumulator.loop_latency))
    span = 2 * accumulator.latency + 4  # A phase drains, and then a step goes through the lanes.
    values = {
        "delay": accumulator.latency - 1,
        "slots": accumulator.loop_latency,
        "fields": HEADER_LAYOUT,
        "lda_bits": sizes.lda_bits,
        "step": accumulator.step.payload.shape(),
        "ring_beats": 1 << sizes.ring_bits,
        "most_beats": (1 << sizes.ring_bits) // _SECTIONS,
    }
    return ControlProof(
        "requests",
        _CLAIM.format_map(values),
        _LIMITS,
        design,
        "gbmv_proof",
        (*signal_names(_PROBES), *slots, "credit__claim"),
        values,
        package=__package__,
        freed=("receiver_decoder_all_ok",),
        depths={
            "inductive_": span,
            "header_": _SETTLING,
            "ledger_": _SETTLING,
            "progress_": span,
            "turns_": accumulator.loop_latency + _SETTLING,
        },
    )
