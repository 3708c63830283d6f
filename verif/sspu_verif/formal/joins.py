"""The proofs of a core with `--interface split`, in two halves that meet at its join's registers.

One proof shows that each stream's beats pass through those registers, and leave together. What
lies behind them is then cut out as a core with one stream in, for its family's usual proofs.
A shared core's beat waits in the join for its context, so its proofs read the whole core instead.
"""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from sspu_golden.spec import Spec
from sspu_golden.spec.ports import OPERANDS, joined_operands
from sspu_hdl.design import Design
from sspu_verif.tools.yosys_json import JsonModule, JsonPort, Net, edit_module, new_cell

from .. import tools
from .control import ControlProof
from .proof import CannotJudgeError

_READY = ("skid_empty", "out_of_reset")
"""What is behind the join takes a beat while both of these registers are high."""
_READ = """
read_verilog design.v; hierarchy -check -top {top}; proc; flatten -noscopeinfo
hierarchy -top {top}; setattr -unset init; opt_clean; write_json design.json
"""
# Anything that still reads one of the operands' own pins has no driver now, and fails the check.
_WRITE = "read_json design.json; opt_clean -purge; check -assert; write_verilog -noattr rest.v"


def _held(design: Design) -> dict[str, str]:
    """The register that holds each input role. An operand that nothing reads has none."""
    spec = design.spec
    data = {role: f"operands_{role}_data" for role in joined_operands(spec.ports)}
    marks = (signal for signal in spec.input.payload if signal != "data")
    return {
        **{role: name for role, name in data.items() if re.search(rf"\b{name}\b", design.verilog)},
        **{f"in_{signal}": f"operands_{OPERANDS[0]}_{signal}" for signal in marks},
    }


def _flags(spec: Spec) -> list[str]:
    return [f"operands_{role}_full" for role in joined_operands(spec.ports)]


def is_cut(spec: Spec) -> bool:
    """Whether the family's proofs are of what lies behind a join."""
    return bool(joined_operands(spec.ports)) and not spec.context_ports


def join(design: Design) -> ControlProof:
    spec, held = design.spec, _held(design)
    streams = {role: spec.input.of_field(i) for i, role in enumerate(joined_operands(spec.ports))}
    # A shared core's own proofs say when its gate lets a beat through.
    ready = _READY if is_cut(spec) else ()
    return ControlProof(
        "join",
        "holds each operand's beat until all have one, and passes them on together, at a beat a "
        "cycle, with no tready that depends on an input",
        "what is behind the join has its own proofs",
        design,
        "join_proof",
        probes=(*held.values(), *_flags(spec), *ready),
        values={"streams": streams, "held": held, "ready": ready or [f"{OPERANDS[0]}_ready"]},
    )


def _nets(module: JsonModule, name: str) -> list[Net]:
    """A user may have wrapped the core in a module of their own."""
    for path, wire in module["netnames"].items():
        if path.rpartition(".")[2] == name:
            return wire["bits"]
    raise CannotJudgeError(f"the proof needs the inner signal {name} of this release's cores")


def _take_valid(module: JsonModule, spec: Spec) -> list[Net]:
    """The net that says that all operands have a beat. Its driver is removed."""
    flags = {net for name in _flags(spec) for net in _nets(module, name)}
    for name, cell in module["cells"].items():
        if cell["type"] == "$reduce_and" and set(cell["connections"]["A"]) == flags:
            return module["cells"].pop(name)["connections"]["Y"]
    raise CannotJudgeError("no gate tells that all operands have a beat")


def _as_lanes(nets: list[Net], bits: int, slot: int, unused: Iterator[int]) -> list[list[Net]]:
    """Each lane's `bits` nets, filled up to `slot` with new ones that nothing reads."""
    return [
        [*nets[start : start + bits], *(next(unused) for _ in range(slot - bits))]
        for start in range(0, len(nets), bits)
    ]


def _cut(module: JsonModule, design: Design) -> None:
    """Give the module one stream in, whose pins stand for the join's registers."""
    spec, stream = design.spec, design.spec.input
    pins = {role: _nets(module, name) for role, name in _held(design).items()}
    freed = {net for nets in pins.values() for net in nets}
    for name, cell in list(module["cells"].items()):
        if freed.intersection(cell["connections"].get("Q", ())):
            del module["cells"][name]
    used = (net for wire in module["netnames"].values() for net in wire["bits"])
    unused = count(1 + max(net for net in used if isinstance(net, int)))

    operands = []
    for role, fmt in zip(OPERANDS, stream.fields, strict=False):
        nets = pins.get(role) or [next(unused) for _ in range(stream.lanes * fmt.bits)]
        operands.append(_as_lanes(nets, fmt.bits, 8 * stream.field_bytes(fmt), unused))
    pins["in_data"] = [net for lane in zip(*operands, strict=True) for own in lane for net in own]
    if stream.has_keep:
        lanes = _as_lanes(pins["in_keep"], 1, stream.lane_bytes, unused)
        pins["in_keep"] = [net for lane in lanes for net in lane]
    pins["in_valid"], pins["in_ready"] = _take_valid(module, spec), [next(unused)]
    a, b = (_nets(module, name) for name in _READY)
    module["cells"]["ready"] = new_cell("$_AND_", {"A": a, "B": b, "Y": pins["in_ready"]})
    module["ports"] = {
        port.name: JsonPort(direction=port.direction, bits=pins[port.role])
        if port.role in pins
        else module["ports"][port.name]
        for port in spec.stream_ports
    }


def behind_the_join(design: Design, folder: Path) -> Design:
    """The rest of this Verilog, as a core with one stream in. Works in a new folder."""
    folder.mkdir(parents=True)
    (folder / "design.v").write_text(design.verilog)
    read = tools.yosys(_READ.format(top=design.name), folder, check=False)
    if read.returncode:
        raise CannotJudgeError(f"Yosys refuses it: {tools.first_error(read.stdout)}")
    with edit_module(folder / "design.json", design.name) as module:
        _cut(module, design)
    if tools.yosys(_WRITE, folder, check=False).returncode:
        raise CannotJudgeError("an output depends on an operand's pins, and not through the join")
    return Design(design.spec.as_stream(), design.name, (folder / "rest.v").read_text())
