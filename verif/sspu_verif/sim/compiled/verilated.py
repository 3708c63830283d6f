"""Compile Verilog and the harness with Verilator."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from sspu_golden.cache import source_digest
from sspu_verif import tools
from sspu_verif.dut.toplevel import Dut

_OWN_ENDINGS = ("-DVL_USER_FATAL", "-DVL_USER_FINISH", "-DVL_USER_STOP")
FILLS = range(4)
"""What stands for X and for a missing initial value: zeros, ones, and two draws of noise."""
# Verilator gives an X in the text noise in any fill, which a single bit could survive.
_FILL_EVERY_X = '#include "verilated.h"\n' + "".join(
    f"#define VL_{scoped}RAND_RESET_ASSIGN_{width} VL_{scoped}RAND_RESET_{width}\n"
    for scoped in ("", "SCOPED_")
    for width in "IQW"
)


def recipe() -> list[str]:
    return [source_digest(Path(__file__))]


def fill_plusargs(fill: int) -> list[str]:
    """What harness.cpp does for itself."""
    return [f"+verilator+rand+reset+{min(fill, 2)}", f"+verilator+seed+{1 + 7919 * fill}"]


def reading_flags(dut: Dut, folder: Path) -> list[str]:
    """How Verilator is to take a design in `folder`. In other people's, each X is filled."""
    unknowns = "fast" if dut.is_generated else "unique"
    flags = ["--no-timing", "-Wno-fatal", "-Wno-lint", "--no-assert", "--no-MMD"]
    if not dut.is_generated:
        flags.append("-Wno-ENUMVALUE")  # Ties are bare bits.
        (folder / "fill.h").write_text(_FILL_EVERY_X)
        flags += ["--compiler-include", str(folder.absolute() / "fill.h")]
    flags += ["--x-assign", unknowns, "--x-initial", unknowns]
    return [*flags, "--default-language", "1364-2005"] if dut.old_keywords else flags


def build(
    dut: Dut, config: str, sources: Sequence[Path], flags: Sequence[str], library: Path, waves: bool
) -> None:
    flags = [*flags, *(() if dut.is_generated else _OWN_ENDINGS)]
    with tools.folder_for_make(library.parent) as (folder, make_flags):
        (folder / "design.v").write_text(dut.verilog)
        headers = ["Vtop.h", "verilated_vcd_c.h"] if waves else ["Vtop.h"]
        includes = "".join(f'#include "{header}"\n' for header in headers)
        (folder / "config.h").write_text(f"{config}#define VERILATED\n{includes}")
        dut.write_tables(folder)
        for source in sources:
            shutil.copy(source, folder)
        command: list[str | Path] = [
            *(tools.require("verilator"), "--cc", "--exe", "--build", "-O3"),
            *(["--trace", "--timescale-override", "/1ps"] if waves else []),
            *(*reading_flags(dut, folder), "--top-module", dut.top, "--prefix", "Vtop"),
            *("-MAKEFLAGS", "OPT_FAST=-O2", "-CFLAGS", " ".join(flags), "-LDFLAGS", "-shared"),
            *("-o", f"../{library.name}", "design.v"),
            *(source.name for source in sources if source.suffix == ".cpp"),
        ]
        tools.run(command, folder, env={"MAKEFLAGS": tools.environment()["MAKEFLAGS"] + make_flags})
        shutil.rmtree(folder / "obj_dir")
