"""The proof of a core that is built from the shared row buffers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_hdl.parts.queue import feedback_taps

from .control import ControlProof, signal_names
from .cutting import RAM_PINS

MOST_USER_BITS = 16

_CLAIM = (
    "gives one beat for each beat, in order, with its tlast, tkeep and tuser; ends each row where "
    "it should, and replays it beside one summary; overflows no buffer; and never deadlocks"
)
_LIMITS = "under any stalls and resets; tdata is not part of this proof"


@dataclass(frozen=True)
class _Queue:
    """The shape of a `MemoryQueue`, as its names in the Verilog give it away.

    A wrong reading cannot make a false proof: the harness asserts what each signal does.
    """

    name: str
    banks: tuple[str, ...]
    stages: int
    offers: str
    """The valid flag of its last stage."""

    @classmethod
    def find(cls, verilog: str, name: str) -> "_Queue":
        banks, reads = (
            1 + max(map(int, re.findall(rf"\b{name}_{part}(\d+)", verilog)), default=0)
            for part in ("bank", "read")
        )
        last = "chosen" if banks > 1 and reads <= 2 else f"read{reads - 1}"
        names = tuple(f"{name}_bank{index}" for index in range(banks))
        return cls(name, names, reads + (banks > 1), f"{name}_{last}__valid")

    @property
    def probes(self) -> tuple[str, ...]:
        pins = (f"{bank}_{pin}" for bank in self.banks for pin in RAM_PINS)
        return (f"{self.name}_moving", self.offers, *pins)


def address_taps(bits: int) -> int:
    """The `TAPS` of a `ram_queue`, checked here to visit every address, as the proof assumes."""
    taps, low = sum(1 << bit for bit in feedback_taps(bits)), (1 << (bits - 1)) - 1
    seen, address = set(), 0
    while address not in seen:
        seen.add(address)
        address = (address & low) << 1 | ((address & taps).bit_count() + (not address & low)) & 1
    if address or len(seen) != 1 << bits:
        raise ValueError(f"the addresses of a queue of {1 << bits} words repeat too soon")
    return taps


def _valid_flags(signals: Iterable[str], outside: tuple[str, ...] = ()) -> int:
    """A bound on the stages of any pipeline, but for those in the parts that are named."""
    flags = (name for name in signals if re.fullmatch(r"\w+__valid(_\d+)?", name))
    return sum(not name.startswith(outside) for name in flags)


def rows(design: Design, *, length: int, buffers: tuple[str, ...]) -> ControlProof:
    """`buffers` names the core's `RowBuffer`s, in the order in which a beat meets them."""
    spec = design.spec
    names = [f"{buffer}_{queue}" for buffer in buffers for queue in ("beats", "summaries")]
    queues = {name: _Queue.find(design.verilog, name) for name in names}
    probes = (
        "skid_empty",
        *signal_names(dict.fromkeys(buffers, "i__ready reducing")),
        *(probe for queue in queues.values() for probe in queue.probes),
    )
    values = {
        "beats": length // spec.lanes,
        "buffers": buffers,
        "queues": queues,
        "taps": address_taps,
        "valid_flags": _valid_flags,
    }
    proof = ControlProof("rows", _CLAIM, _LIMITS, design, "rows_proof", probes, values)
    if spec.input.user_bits <= MOST_USER_BITS:
        return proof
    narrower = make_spec(spec.kind, **spec.options | {"user_bits": MOST_USER_BITS})
    options = f"with its options and --user-bits {MOST_USER_BITS}"
    return proof.of_a_new_core(Design(narrower), "its tuser is too wide for the prover", options)
