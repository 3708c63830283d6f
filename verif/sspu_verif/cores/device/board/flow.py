"""Run Yosys, nextpnr and the packer on a board's top level. Each step is cached by content."""

import json
import re
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from sspu_golden.cache import cached_folder
from sspu_golden.errors import HardwareError, ToolError
from sspu_hdl.cores.device.board import top_name, top_verilog
from sspu_hdl.design import Design

from .... import tools
from ....synthesis.flow import NETLIST, cached_netlist
from .boards import Board

_RESOURCES = {
    "TRELLIS_COMB": "logic cells",
    "TRELLIS_FF": "registers",
    "MULT18X18D": "DSP blocks",
    "DP16KD": "block RAMs",
    "ICESTORM_LC": "logic cells",
    "ICESTORM_DSP": "DSP blocks",
    "ICESTORM_RAM": "block RAMs",
}
_SMALLER = "choose fewer --ops, or a smaller --page, --max-d, --max-n, --banks or --lanes"

Usage = dict[str, tuple[int, int]]
"""For each resource, how many the design uses and how many the part has."""


@dataclass(frozen=True)
class Bitstream:
    """`mhz` is the fastest clock at which the routed design meets timing."""

    data: bytes
    usage: Usage
    mhz: float


def sources(board: Board, design: Design) -> dict[str, str]:
    """The Verilog of the device and of the top level, by file name."""
    top = top_verilog(design, board.hertz, board.pulled_up)
    return {f"{design.name}.v": design.verilog, f"{top_name(design)}.v": top}


def usage_in(log: str) -> Usage:
    """From nextpnr's log, as it writes no report for a design that does not fit."""
    rows = re.findall(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", log, re.MULTILINE)
    return {
        _RESOURCES.get(cell, cell): (int(used), int(available))
        for cell, used, available in rows
        if cell in _RESOURCES or int(used) > int(available)
    }


def _placed(board: Board, netlist: Path, seed: int) -> Path:
    program, *options = board.toolchain.placer(board.platform)
    options += ["--freq", f"{board.hertz / 1e6:g}", "--timing-allow-fail", "--seed", str(seed)]

    def build(folder: Path) -> None:
        shutil.copy(netlist / NETLIST, folder)
        (folder / "pins.txt").write_text(board.constraints)
        files = ("--json", NETLIST, "--report", "report.json")
        done = tools.run([tools.yowasp(program), *options, *files], folder, check=False)
        (folder / "nextpnr.log").write_text(done.stdout)
        (folder / NETLIST).unlink()
        if done.returncode < 0:
            raise ToolError(f"{program} was killed by signal {-done.returncode}")
        if done.returncode:
            _explain_failure(board, program, done.stdout)

    key = [tools.version(f"yowasp-{program}"), netlist.name, board.constraints, *options]
    return cached_folder("boards", key, build)


def _explain_failure(board: Board, program: str, log: str) -> None:
    excess = [
        f"{used:,} {resource}, and the part has {available:,}"
        for resource, (used, available) in usage_in(log).items()
        if used > available
    ]
    if excess:
        raise HardwareError(
            f"the design does not fit {board.name}: it needs {'; '.join(excess)}; {_SMALLER}"
        )
    cause = tools.first_error(log)
    if re.search("legal placement|failed to (place|route)|unable to place", cause, re.IGNORECASE):
        raise HardwareError(f"the design does not fit {board.name} ({cause}); {_SMALLER}")
    raise ToolError(f"{program} failed: {cause}")


def build_bitstream(
    board: Board,
    design: Design,
    verilog: Mapping[str, str],
    seed: int = 1,
    on_step: Callable[[str], object] = lambda step: None,
) -> Bitstream:
    """A HardwareError says that the design does not fit, or that it misses timing."""
    tools.yowasp(board.toolchain.placer(board.platform)[0])  # Better missed now than in minutes.
    on_step("synthesis")
    netlist = cached_netlist(verilog, board.toolchain.synthesis, top_name(design))
    on_step("place and route")
    placed = _placed(board, netlist, seed)
    clocks = json.loads((placed / "report.json").read_text())["fmax"].values()
    mhz = min(clock["achieved"] for clock in clocks)
    if mhz < board.hertz / 1e6:
        raise HardwareError(
            f"the design misses timing on {board.name}: it reaches {mhz:.2f} MHz, and the "
            f"oscillator has {board.hertz / 1e6:g}; try another --seed, or {_SMALLER}"
        )
    on_step("packing")
    packer, *options = board.toolchain.packer

    def pack(folder: Path) -> None:
        shutil.copy(placed / "placed.txt", folder)
        tools.run([f"yowasp-{packer}", *options, "placed.txt", "bitstream"], folder)
        (folder / "placed.txt").unlink()

    packed = cached_folder("boards", [placed.name, packer, *options], pack)
    usage = usage_in((placed / "nextpnr.log").read_text())
    return Bitstream((packed / "bitstream").read_bytes(), usage, mhz)
