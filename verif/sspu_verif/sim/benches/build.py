"""Build a core for a simulator that cocotb can drive, once for each content."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sspu_golden.cache import cached_folder, source_digest
from sspu_golden.errors import ToolError
from sspu_verif import tools
from sspu_verif.dut.toplevel import Dut

from .. import ghdl
from ..compiled import verilated
from ..icarus import UnreadableError, compile_as_meant

SIMULATORS = {"icarus": "iverilog", "verilator": "verilator"}
"""Each simulator of Verilog, with the program that builds for it."""
WAVES = {"icarus": "waves.fst", "verilator": "dump.vcd", "ghdl": "waves.vcd"}
_ICARUS_DUMP = """module {top}_waves;
  initial begin $dumpfile("{file}"); $dumpvars(0, {top}); end
endmodule
"""


@contextmanager
def cocotb_runner(sim: str, make_flags: str = "") -> Iterator[Any]:
    """cocotb's runner takes its tools and many settings from this process's environment."""
    tools.version("cocotb")
    tools.version("cocotbext-axi")
    from cocotb_tools.runner import get_runner

    foreign = ("PYTEST_CURRENT_TEST", "COCOTB_", "WAVES", "GUI")
    env = {
        name: value for name, value in tools.environment().items() if not name.startswith(foreign)
    }
    found = str(tools.require(SIMULATORS.get(sim, sim)).parent)
    if sim != "verilator":
        env["PATH"] = os.pathsep.join([found, env["PATH"]])
    else:
        # Python sets a bench's pace, so Verilator's library is not worth optimising.
        env["MAKEFLAGS"] += f" OPT_GLOBAL=-O0{make_flags}"
    with patch.dict(os.environ, env, clear=True):
        runner = get_runner(sim)
        runner.log.setLevel(logging.CRITICAL)
        if sim == "verilator":
            runner.executable = str(tools.require("verilator"))  # type: ignore[attr-defined]
            runner._simulator_in_path_build_only = lambda: None  # type: ignore[attr-defined]
        yield runner


def run_under_ghdl(runner: Any, dut: Dut, waves: bool) -> None:
    """cocotb's own command needs a library on disk, and ours compiles in memory."""
    from cocotb_tools.config import lib_entry

    words = [*ghdl.command(dut, waves), f"--vpi={lib_entry('vpi', 'ghdl')}"]
    runner._test_command = lambda: [words]


def _icarus_inputs(dut: Dut, waves: bool, folder: Path) -> tuple[list[Path], list[str]]:
    if not waves:
        return [], []
    # cocotb's own dump module is SystemVerilog.
    (folder / "waves.v").write_text(_ICARUS_DUMP.format(file=WAVES["icarus"], top=dut.top))
    return [folder / "waves.v"], ["-s", f"{dut.top}_waves"]


def _verilator_inputs(dut: Dut, folder: Path) -> tuple[list[Path], list[str]]:
    """With only the ports visible, Verilator may optimise the rest."""
    lines = [f'public_flat_rw -module "{dut.top}" -var "{p.name}"\n' for p in dut.ports]
    (folder / "ports.vlt").write_text("`verilator_config\n" + "".join(lines))
    return [folder / "ports.vlt"], ["--no-public-flat-rw", *verilated.reading_flags(dut, folder)]


def build_bench(
    dut: Dut, sim: str, waves: bool, sources: Sequence[Path], arguments: Sequence[str]
) -> Path:
    name = dut.design.name

    def compile_in(folder: Path, language: Sequence[str] = (), make_flags: str = "") -> str:
        own, log = folder / f"{name}.v", folder / "build.log"
        own.write_text(dut.verilog)
        if sim == "icarus":
            files, flags = _icarus_inputs(dut, waves, folder)
        else:
            files, flags = _verilator_inputs(dut, folder)
        try:
            with cocotb_runner(sim, make_flags) as runner:
                runner.build(
                    sources=[*files, own, *sources],
                    hdl_toplevel=dut.top,
                    build_args=[*language, *flags, *arguments],
                    build_dir=folder,
                    timescale=("1ns", "1ps"),
                    waves=waves and sim == "verilator",
                    log_file=log,
                    always=True,
                )
        except ToolError:
            raise
        except Exception as error:
            cause = tools.first_error(log.read_text() if log.exists() else str(error))
            cause = cause.replace(f"{folder}{os.sep}", "")
            raise UnreadableError(f"{sim} cannot build {name}: {cause}") from error
        for leftover in [*folder.glob("*.[oad]"), *folder.glob("*.gch")]:
            leftover.unlink()
        return log.read_text(errors="replace")

    def build(folder: Path) -> None:
        if sim == "verilator":
            with tools.folder_for_make(folder) as (spaceless, make_flags):
                compile_in(spaceless, make_flags=make_flags)
        else:
            compile_as_meant(dut, lambda language: compile_in(folder, language))

    needed = [SIMULATORS[sim], "cocotb", *(("c++", "make") if sim == "verilator" else ())]
    key = [*map(tools.version, needed), sim, sys.prefix, str(waves), dut.top, dut.verilog]
    key += [*arguments, *(path.read_text() for path in sources), *map(str, dut.ports)]
    key += [source_digest(Path(__file__)), *verilated.recipe(), str(dut.is_generated)]
    return cached_folder("benches", key, build)
