"""How Icarus is to read a design."""

import re
from collections.abc import Callable
from pathlib import Path

from sspu_golden.cache import cached_folder, source_digest
from sspu_golden.errors import ToolError
from sspu_verif import tools
from sspu_verif.dut.toplevel import Dut

_PROGRAM, _REFUSAL = "design.vvp", "refusal.txt"
# It comes first, so that its time scale holds for a text that states none.
_WAVES = """`timescale 1ns/1ps
module {top}_waves;
  time start;
  initial if ($value$plusargs("waves_from=%d", start)) begin
    #(start) $dumpfile("waves.vcd");
    $dumpvars(0, {top});
    forever #10 $dumpflush;
  end
endmodule
"""


class UnreadableError(ToolError):
    """A simulator cannot build this Verilog."""


def compile_as_meant(dut: Dut, attempt: Callable[[list[str]], str]) -> None:
    """As Verilog, or else SystemVerilog. `attempt` takes the flags, and gives Icarus's log."""
    try:
        attempt(["-g2005", "-gno-xtypes"] if dut.old_keywords else ["-g2005"])
    except UnreadableError:
        if dut.is_generated or dut.old_keywords:
            raise
        # Icarus takes an `input var` for a driver, and the module then sees only X.
        if found := re.search(r"input port .* coerced.*", attempt(["-g2012"])):
            raise UnreadableError(f"icarus misreads {dut.design.name}: {found[0]}") from None


def program(dut: Dut) -> Path:
    """The design as `vvp` runs it. `+waves_from=NS` makes it write waves.vcd."""

    def build(folder: Path) -> None:
        def attempt(language: list[str]) -> str:
            tops = ["-s", dut.top, "-s", f"{dut.top}_waves"]
            words = [*language, *tops, "-o", _PROGRAM, "waves.v", "design.v"]
            done = tools.run([tools.require("iverilog"), *words], folder, check=False)
            if done.returncode:
                cause = tools.first_error(done.stdout)
                raise UnreadableError(f"icarus cannot build {dut.design.name}: {cause}")
            return done.stdout

        (folder / "waves.v").write_text(_WAVES.format(top=dut.top))
        (folder / "design.v").write_text(dut.verilog)
        try:
            compile_as_meant(dut, attempt)
        except UnreadableError as refusal:
            (folder / _REFUSAL).write_text(str(refusal))

    icarus = [str(tools.require("iverilog")), tools.version("iverilog")]
    key = [dut.verilog, dut.top, *icarus, source_digest(Path(__file__))]
    folder = cached_folder("compiled", key, build)
    if (folder / _REFUSAL).exists():
        raise UnreadableError((folder / _REFUSAL).read_text())
    return folder / _PROGRAM


def vpi_headers() -> Path:
    found = tools.require("iverilog").resolve().parents[1] / "include/iverilog"
    if not (found / "vpi_user.h").is_file():
        raise ToolError(f"Icarus has no vpi_user.h in {found}; run `sspu tools install`")
    return found


def command(library: Path, compiled: Path, top: str) -> list[str]:
    """With -n, $stop ends the simulation, which would otherwise wait at a prompt."""
    vvp = tools.require("iverilog").with_name("vvp")
    module = ["-M", str(library.parent), "-m", library.stem]
    return [str(vvp), "-n", *module, str(compiled), f"+top={top}"]
