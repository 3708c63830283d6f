"""The proofs of a shared core: of its contexts, and of its datapath from the gate on."""

import re
from dataclasses import replace
from itertools import accumulate
from typing import cast

from sspu_golden.sharing import ContextSpan, Shared, image
from sspu_golden.spec.ports import joined_operands
from sspu_hdl.design import Design, design_of
from sspu_verif.formal import ControlProof, Proof, signal_names
from sspu_verif.formal.rows import rows

_SHORT_IMAGE = 64
"""The search for a cover statement's trace is too slow to get past a longer image."""
_FAULT = (
    "raises fault exactly at a tid with no context{}, keeps it high until reset, and gives zeros "
    "for such a tid"
)
_LOADING = (
    "lets no beat or row meet a half-loaded context; keeps a row to the contents that its first "
    "beat found; never has its two input streams wait for each other; and "
)
_LEANS = "it relies on the proof that the datapath gives each beat once, with its tid"
_NO_DATA = "under any stalls, images and resets; tdata is not part of this proof"


def _gate_opens_freely(spec: Shared) -> tuple[str, ...]:
    """With these freed, the datapath's proof need not wait for any image."""
    return ("loader_loaded", "occupancy_crowded") if spec.loadable else ()


def _row_beats(spec: Shared) -> int:
    return max(member.row_beats for member in spec.members)


def handshake(design: Design) -> ControlProof:
    """For element-wise members."""
    spec, latency = cast(Shared, design.spec), (design.latency or 0) - 1
    marks = ", ".join(f"t{signal}" for signal in spec.input.payload if signal != "data")
    claim = (
        f"gives one beat for each beat, {latency} cycles after its context is ready for it, with "
        f"its {marks}"
    )
    ready = "datapath_skid_empty"
    values = {"latency": latency, "datapath_ready": ready, "guesses_ends": False}
    return ControlProof(
        "handshake",
        claim,
        _NO_DATA,
        design,
        "handshake_proof",
        (ready,),
        values,
        package=__package__,
        freed=_gate_opens_freely(spec),
    )


def shared_rows(design: Design) -> ControlProof:
    """The usual proof of rows, for the beats that the gate lets through."""
    spec = cast(Shared, design.spec)
    length = _row_beats(spec) * spec.input.lanes
    proof = rows(design, length=length)
    first_buffer = cast(tuple[str, ...], proof.values["buffers"])[0]
    ends_row, limits = "must_end", f"{_NO_DATA}, nor is the tid that waits in a row's summary"
    if spec.loadable and spec.members[0].shortest_row < length:
        ends_row = "any_end || must_end"
        limits += "; it takes no image to ask for a longer row than the members'"
    elif len({member.row_beats for member in spec.members}) > 1:
        ends_row = "any_end"
    values = {
        "ends_row": ends_row,
        "head": "gated_core.j2",
        "datapath_ready": f"{first_buffer}_i__ready",
        "guesses_ends": "any_end" in ends_row,
    }
    return replace(
        proof,
        limits=limits,
        probes=(*proof.probes, "gate_admitted"),
        values={**proof.values, **values},
        package=__package__,
        freed=_gate_opens_freely(spec),
    )


def _tables(design: Design) -> tuple[list[str], dict[str, int]]:
    """The memories that images fill, and the registers with their contexts, in our own Verilog."""
    verilog = design_of(design.spec, design.name).verilog
    memories = re.findall(r"^ +(\w+)\[.*\] <= .*\bloader_word", verilog, re.MULTILINE)
    registers = re.findall(r"^  reg (?:\[\S+\] )?(\w+_of_context(\d+)\w*)", verilog, re.MULTILINE)
    return sorted(set(memories)), {name: int(context) for name, context in registers}


def contexts(design: Design, datapath_ready: str) -> ControlProof:
    """`datapath_ready` is the register that says whether the datapath takes a beat."""
    spec = cast(Shared, design.spec)
    joined = [f"operands_{role}_full" for role in joined_operands(spec.ports)]
    beat = [*joined, "operands_a_id", "operands_a_last"] if joined else ["gate_held", "gate_beat"]
    probes = [datapath_ready, *beat]
    if spec.loadable or spec.span != ContextSpan.BEAT:
        probes.append("gate_admitted")
    values: dict[str, object] = {"datapath_ready": datapath_ready, "joined": joined}
    claim, limits = _FAULT.format(""), "under any stalls and resets"
    if spec.loadable:
        sections, (memories, registers) = image.sections(spec.tables), _tables(design)
        counters = {
            "target": spec.contexts,
            "section": len(sections),
            "row": max(section.rows for section in sections),
            "part": max(section.parts for section in sections),
        }
        probes += signal_names({"loader": "held last word0 filling skipping draining loaded"})
        probes += [f"loader_{name}" for name, count in counters.items() if count > 1]
        probes += ["occupancy_crowded", *(f"occupancy_inside{n}" for n in range(spec.contexts))]
        probes += [*registers, *signal_names(dict.fromkeys(memories, "writes writes_at"))]
        values |= {
            "header": image.header(spec.hardware_id, 0) >> image.CONTEXT_BITS,
            "sections": sections,
            "starts": list(accumulate((s.rows * s.parts for s in sections), initial=1)),
            "memories": memories,
            "registers": registers,
            "row_beats": _row_beats(spec),
            "short_image": _SHORT_IMAGE,
        }
        claim = _LOADING + _FAULT.format(" or a bad image")
        limits = f"under any stalls, images and resets; {_LEANS}"
    return ControlProof(
        "contexts",
        claim,
        limits,
        design,
        "contexts_proof",
        tuple(probes),
        values,
        package=__package__,
        depths={"": 2},
    )


def shared_proofs(design: Design) -> list[Proof]:
    has_rows = cast(Shared, design.spec).span == ContextSpan.ROW
    datapath = shared_rows(design) if has_rows else handshake(design)
    return [datapath, contexts(design, str(datapath.values["datapath_ready"]))]
