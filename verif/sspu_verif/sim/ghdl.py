"""How GHDL is to simulate a design in VHDL."""

from pathlib import Path

from sspu_golden.cache import cached_folder
from sspu_verif.dut.design import VhdlDesign
from sspu_verif.dut.toplevel import Dut
from sspu_verif.tools import ghdl

_SHOWN = "$ version 1.1\n/{top}/dut/**\n{ports}\n"


def command(dut: Dut, waves: bool) -> list[str]:
    """It needs only a VPI module to drive it. With `waves`, it writes waves.vcd."""
    assert isinstance(dut.design, VhdlDesign)
    entity = dut.design.entity
    shown = _SHOWN.format(top=dut.top, ports="\n".join(f"/{dut.top}/{p.name}" for p in dut.ports))
    *ours, options = ghdl.stored({**dut.vhdl, "waves.txt": shown})
    words = ghdl.command([*ghdl.stored(entity.files), *ours], entity.standard, dut.top)

    def check(folder: Path) -> None:
        dut.write_tables(folder)
        ghdl.printed([*words, "--no-run"], folder)

    cached_folder("compiled", words, check)
    recording = ["--vcd=waves.vcd", "--vcd-4states", f"--read-wave-opt={options}"]
    return [*words, *recording] if waves else words
