"""Compile Verilog and the harness with Verilator."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from sspu_golden.cache import source_digest
from sspu_verif import tools
from sspu_verif.dut.toplevel import Dut

_OWN_ENDINGS = ("-DVL_USER_FATAL", "-DVL_USER_FINISH", "-DVL_USER_STOP")


def recipe() -> list[str]:
    return [source_digest(Path(__file__))]


def reading_flags(dut: Dut) -> list[str]:
    """How Verilator is to take a design. In other people's, an X in the text is noise."""
    unknowns = "fast" if dut.is_generated else "unique"
    flags = ["--no-timing", "-Wno-fatal", "-Wno-lint", "--no-assert", "--no-MMD"]
    if not dut.is_generated:
        flags.append("-Wno-ENUMVALUE")  # Ties are bare bits.
    flags += ["--x-assign", unknowns, "--x-initial", "fast" if dut.is_generated else "0"]
    return [*flags, "--default-language", "1364-2005"] if dut.old_keywords else flags


def build(
    dut: Dut, config: str, sources: Sequence[Path], flags: Sequence[str], library: Path
) -> None:
    flags = [*flags, *(() if dut.is_generated else _OWN_ENDINGS)]
    with tools.folder_for_make(library.parent) as (folder, make_flags):
        (folder / "design.v").write_text(dut.verilog)
        (folder / "config.h").write_text(config + '#include "Vtop.h"\n')
        dut.write_tables(folder)
        for source in sources:
            shutil.copy(source, folder)
        command: list[str | Path] = [
            *(tools.require("verilator"), "--cc", "--exe", "--build", "-O3"),
            *(*reading_flags(dut), "--top-module", dut.top, "--prefix", "Vtop"),
            *("-MAKEFLAGS", "OPT_FAST=-O2", "-CFLAGS", " ".join(flags), "-LDFLAGS", "-shared"),
            *("-o", f"../{library.name}", "design.v"),
            *(source.name for source in sources if source.suffix == ".cpp"),
        ]
        tools.run(command, folder, env={"MAKEFLAGS": tools.environment()["MAKEFLAGS"] + make_flags})
        shutil.rmtree(folder / "obj_dir")
