"""The proof of the handshake of a user's module, which is seen through its roles alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

from sspu_golden.spec import LaneSpec, Rowwise
from sspu_hdl.design import Design
from sspu_verif.dut.adapter import FIRST_RESET, FLUSH, REST
from sspu_verif.dut.design import rtl_of, wiring_of
from sspu_verif.dut.frame import Frame
from sspu_verif.dut.roles import DATA_ROLES, OPERANDS
from sspu_verif.dut.synthesised import synthesised
from sspu_verif.tools.clocking import stray_logic, stray_registers
from sspu_verif.tools.yosys_json import read_module

from .. import tools
from .control import ControlProof
from .proof import CannotJudgeError, harness

PATIENCE = 256
"""Cycles for which a module may do nothing, though it has work and its sink is ready."""
_TOP = "design_under_proof"
# With the data outputs open, all but the control falls away. Registers keep their initial values.
_READ = f"""
read_verilog design.v frame.v; hierarchy -check -top {_TOP}; proc; flatten -noscopeinfo
hierarchy -top {_TOP}; opt_clean; memory; opt_clean -purge; write_json clocked.json
async2sync; dffunmap; opt_clean; write_json design.json
"""


def _frame(design: Design) -> Frame:
    return Frame.around(design, _TOP, without=("out_data", "out_last", "out_keep", "out_user"))


@dataclass(frozen=True)
class HandshakeProof(ControlProof):
    """Of the synthesis reading, from which nothing is cut out."""

    def write_sources(self, folder: Path) -> None:
        found = synthesised(self.design)
        if found.unread:
            raise CannotJudgeError(found.unread)
        frame = _frame(found.design)
        (folder / "design.v").write_text(rtl_of(found.design).text)
        (folder / "frame.v").write_text(frame.verilog)
        tools.yosys(_READ, folder)
        module = read_module(folder / "clocked.json", _TOP)
        strays = stray_registers(module, "clock", ("reset", "reset_n"))
        if strays := strays + stray_logic(module, "clock"):
            raise CannotJudgeError(strays[0])
        ports = {port.role: port for port in frame.ports}
        top = harness(self.template, self.package, ports=ports, **self.values)
        (folder / "proof.sv").write_text(top)


def why_not_proved(design: Design) -> str | None:
    """Why the proof does not apply to this module, if it does not."""
    if not isinstance(design.spec, LaneSpec):
        return "The proof is for element-wise and row cores, which answer beat for beat."
    roles = {port.role for port in _frame(design).ports}
    if not (roles & {"out_valid", "done"} and roles & {"in_valid", "start", "a_valid"}):
        return "The module has no handshake on both sides to prove."
    return None


def handshake(design: Design) -> HandshakeProof:
    """The source and the sink do whatever an adapter may."""
    spec, wiring = cast(LaneSpec, design.spec), wiring_of(design)
    roles = {port.role for port in _frame(design).ports}
    beats = spec.row_beats if isinstance(spec, Rowwise) else 1
    latency, patience = wiring.latency, PATIENCE + 4 * (beats - 1) + (wiring.hold or 0)
    sources = [name for name in OPERANDS if f"{name}_valid" in roles] or ["in"]
    values = {
        "latency": latency,
        "hold": wiring.hold or 1,
        "patience": patience,
        "row_beats": beats,
        "ends_early": spec.shortest_row == 1,
        "first_reset": FIRST_RESET if wiring.has_reset else 0,
        "rest": REST if wiring.has_reset else FLUSH,
        "sources": sources,
        "readied": [name for name in sources if f"{name}_ready" in roles],
        "data": [role for role in DATA_ROLES if role in roles],
    }
    timing = "" if latency is None else f", {latency} cycles later"
    claim = (
        f"gives one result for each input{timing}, keeps it on offer under stall, and never "
        f"stands still for {patience} cycles with work to do"
    )
    limits = (
        "in the synthesis reading, under any inputs, stalls and resets; the results' values and "
        "order are not part of this proof"
    )
    return HandshakeProof("handshake", claim, limits, design, "described_proof", values=values)
