"""Turn a design into C++ with Yosys's CXXRTL, if the harness can clock that faithfully."""

import re
from pathlib import Path

from sspu_golden.cache import source_digest
from sspu_hdl.export import verilog as export
from sspu_verif import tools
from sspu_verif.dut.faults import STRETCHED_RESET
from sspu_verif.dut.toplevel import Dut
from sspu_verif.tools import clocking
from sspu_verif.tools.yosys_json import read_module

from . import rewrites

_TIDY = "wreduce; opt_clean -purge"
_WRITE = "opt_clean -purge; write_cxxrtl -g0"
# State starts at zero, as on an FPGA. Any other X becomes noise before a pass can choose for it,
# as it does in a table that was a `case`.
_SURVEY = """
hierarchy -check -top {top}; proc; flatten -noscopeinfo; delete t:$print t:$check
opt_expr -keepdc; opt_clean; tee -q -o check.log check; write_json flat.json
memory_collect; setundef -params -random 1 t:$mem_v2 c:*$proc_rom* %i
setundef -params -zero t:$mem_v2; setundef -undriven -random 1
setundef -init -zero; async2sync
"""


class UnfitError(Exception):
    """Says what CXXRTL cannot read or would not simulate faithfully."""


def recipe() -> list[str]:
    return [source_digest(Path(file)) for file in (__file__, clocking.__file__)]


def from_netlist(dut: Dut) -> str:
    lowering = f"{export.lowering(dut.top)}; {_TIDY}; write_rtlil"
    lowered = export.run_yosys(dut.rtlil, lowering)
    return export.run_yosys(rewrites.with_a_wire_for_each_cell(lowered), _WRITE)


def _require_synchronous(folder: Path, top: str) -> None:
    module = read_module(folder / "flat.json", top)
    log = (folder / "check.log").read_text()
    faults = clocking.stray_registers(module, "aclk", ("aresetn", STRETCHED_RESET))
    faults += clocking.stray_logic(module, "aclk")
    if "found logic loop" in log:
        faults.append("it has a combinational loop")
    faults += [f"{wire} has two drivers" for wire in re.findall(r"drivers for (\S+)", log)]
    if faults:
        raise UnfitError(faults[0])


def _read_netlist(dut: Dut, steps: str, folder: Path) -> None:
    reader = "read_verilog -nosynthesis -noautowire -defer -DSSPU_ONE_EDGE design.v"
    done = tools.yosys(f"{reader}{_SURVEY.format(top=dut.top)}{steps}", folder, check=False)
    if (folder / "flat.json").exists():
        _require_synchronous(folder, dut.top)
        (folder / "flat.json").unlink()
    if done.returncode:
        raise UnfitError(f"Yosys cannot read it: {tools.first_error(done.stdout)}")


def from_verilog(dut: Dut, folder: Path) -> str:
    (folder / "design.v").write_text(dut.verilog)
    lowering = export.lowering(dut.top, from_verilog=True)
    steps = f"{lowering}; {_TIDY}; splitnets -driver; {_WRITE} design.cpp"
    if dut.is_generated:
        tools.yosys(f"read_verilog design.v; {steps}", folder)
    else:
        dut.write_tables(folder)
        _read_netlist(dut, steps, folder)
    return (folder / "design.cpp").read_text()
