"""The proof of a core that is built from the shared row buffers."""

import re
from collections.abc import Iterable

from sspu_golden.spec.catalogue import IncompleteFamilyError
from sspu_hdl.design import Design
from sspu_hdl.export.names import verilog_name
from sspu_hdl.parts.amaranth_private import submodules
from sspu_hdl.parts.queue import MemoryQueue, feedback_taps
from sspu_hdl.parts.rows import RowBuffer
from sspu_hdl.parts.streams import SkidBuffer

from .control import RAM_PINS, ControlProof

_CLAIM = (
    "gives one beat for each beat, in order, with its tlast, tkeep and tuser; ends each row where "
    "it should, and replays it beside one summary; overflows no buffer; and never deadlocks"
)
_LIMITS = "under any stalls and resets; tdata is not part of this proof"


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


def rows(design: Design, *, length: int) -> ControlProof:
    """For rows of up to `length` elements. The engine's parts say which signals it may read.

    A wrong declaration cannot make a false proof: the harness asserts what each signal does.
    """
    spec = design.spec
    parts = {verilog_name(path): part for path, part in submodules(design.engine())}
    buffers = tuple(name for name, part in parts.items() if isinstance(part, RowBuffer))
    skids = [name for name, part in parts.items() if isinstance(part, SkidBuffer)]
    if not buffers or not skids:
        raise IncompleteFamilyError(
            f"the engine of {spec.kind} lacks the RowBuffer or SkidBuffer that its proof reads"
        )
    probes = [f"{skids[-1]}_empty"]
    probes += [f"{buffer}_{signal}" for buffer in buffers for signal in RowBuffer.PROBES]
    queues = {}
    for name, part in parts.items():
        if isinstance(part, MemoryQueue) and name.rpartition("_")[0] in buffers:
            banks = [f"{name}_{bank}" for bank in part.banks]
            offers = f"{name}_{part.stages[-1]}__valid"
            queues[name] = {"banks": banks, "stages": len(part.stages), "offers": offers}
            probes += [f"{name}_moving", offers]
            probes += [f"{bank}_{pin}" for bank in banks for pin in RAM_PINS]
    values = {
        "beats": length // spec.input.lanes,
        "head": "cut_core.j2",
        "ends_row": "must_end",
        "buffers": buffers,
        "queues": queues,
        "skid": skids[-1],
        "taps": address_taps,
        "valid_flags": _valid_flags,
    }
    return ControlProof("rows", _CLAIM, _LIMITS, design, "rows_proof", tuple(probes), values)
