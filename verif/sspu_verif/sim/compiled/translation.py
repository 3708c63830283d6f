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

CPU_SECONDS = 30
"""What Yosys gets to read a small design, which may hold a loop that never ends."""
_BYTES_A_SECOND = 2000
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


FLOATS = "only Icarus simulates faithfully; use `sspu verify`"
"""Ends the refusal of what Verilator would do no better."""


def recipe() -> list[str]:
    return [source_digest(Path(file)) for file in (__file__, clocking.__file__)]


def from_netlist(dut: Dut) -> str:
    lowering = f"{export.lowering(dut.top)}; {_TIDY}; write_rtlil"
    lowered = export.run_yosys(dut.rtlil, lowering)
    return export.run_yosys(rewrites.with_a_wire_for_each_cell(lowered), _WRITE)


def _require_synchronous(folder: Path, top: str) -> None:
    module = read_module(folder / "flat.json", top)
    log = (folder / "check.log").read_text()
    floating = re.findall(r"Wire \S+?\.\\?(.+) is used but has no driver", log)
    faults = [f"{wire} has no driver, which {FLOATS}" for wire in floating]
    faults += clocking.stray_registers(module, "aclk", ("aresetn", STRETCHED_RESET))
    faults += clocking.stray_logic(module, "aclk")
    if "found logic loop" in log:
        faults.append("it has a combinational loop")
    faults += [f"{wire} has two drivers" for wire in re.findall(r"drivers for (\S+)", log)]
    if faults:
        raise UnfitError(faults[0])


def _read_users_verilog(dut: Dut, steps: str, folder: Path) -> None:
    slang = "read_slang -j 1 --ignore-timing --ignore-assertions --allow-use-before-declare"
    slang += " --relax-enum-conversions"  # Ties are bare bits.
    slang += f" --timescale 1ns/1ps --top {dut.top}"
    if dut.old_keywords:
        slang += " --std 1364-2005"
    limit = CPU_SECONDS + len(dut.verilog) // _BYTES_A_SECOND
    limit += sum(table.stat().st_size for table in folder.glob("*.table")) // _BYTES_A_SECOND
    for reader in ("read_verilog -nosynthesis -noautowire -defer", slang):
        script = f"{reader} -DSSPU_ONE_EDGE design.v{_SURVEY.format(top=dut.top)}{steps}"
        done = tools.yosys(script, folder, check=False, cpu_seconds=limit)
        if done.returncode < 0:
            raise UnfitError(f"Yosys did not finish reading it in {limit} s")
        if (folder / "flat.json").exists():
            _require_synchronous(folder, dut.top)
            (folder / "flat.json").unlink()
        if not done.returncode:
            return
    raise UnfitError(f"Yosys cannot read it: {tools.first_error(done.stdout)}")


def from_verilog(dut: Dut, folder: Path) -> str:
    (folder / "design.v").write_text(dut.verilog)
    lowering = export.lowering(dut.top, from_verilog=True)
    steps = f"{lowering}; {_TIDY}; splitnets -driver; {_WRITE} design.cpp"
    if dut.is_generated:
        tools.yosys(f"read_verilog design.v; {steps}", folder)
    else:
        dut.write_tables(folder)
        _read_users_verilog(dut, steps, folder)
    return (folder / "design.cpp").read_text()
