"""The readings of a design's text. A PASS says that it is right under each of them.

A reading is a design that the simulators can take, with the simulator that is faithful to it. So
another language or another tool needs only its own way to make them, in `readings_of`.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from sspu_golden.errors import InputError
from sspu_hdl.design import Design
from sspu_verif.dut.design import VhdlDesign, rtl_of
from sspu_verif.dut.toplevel import Dut

from . import READINGS, SIMULATION, SYNTHESIS, ghdl, icarus
from .compiled import Simulator
from .compiled.build import Recording
from .compiled.verilated import FILLS

if TYPE_CHECKING:
    from sspu_verif.dut.synthesised import Synthesised


@dataclass(frozen=True)
class RtlReading:
    """One way to simulate a design. `name` is one of `READINGS`, and `how` explains it.

    With no `sim`, the quickest that is faithful is taken. Under Verilator, `fill` is one of
    `FILLS`, and a reading comes once for each. It also comes once for each `variant` of the
    hardware that synthesis may make.
    """

    name: str
    design: Design
    how: str
    sim: str | None = None
    fill: int = 0
    variant: str = ""

    @classmethod
    def of_ours(cls, design: Design, sim: str | None) -> Self:
        """Our own Verilog has no macro, pragma or race, so one quick reading serves."""
        return cls("", design, "", sim)

    @property
    def is_slow(self) -> bool:
        """Whether a large sweep gives it only a sample."""
        return self.sim in ("icarus", "ghdl") or self.fill > 0

    def simulator(self, *, from_verilog: bool = True) -> Simulator:
        return Simulator(self.design, self.sim, from_verilog=from_verilog, fill=self.fill)

    def recorder(self, recording: Recording) -> Simulator:
        """A simulator that writes a waveform, which CXXRTL as we build it cannot."""
        sim = self.sim if self.sim in ("icarus", "verilator", "ghdl") else recording.quickest
        return Simulator(self.design, sim, fill=self.fill, recording=recording)


def _under_verilator(name: str, design: Design, how: str) -> list[RtlReading]:
    Dut(design).require_two_states()
    how = f"{how}, under Verilator with {len(FILLS)} fills of X"
    return [RtlReading(name, design, how, "verilator", fill) for fill in FILLS]


def _icarus_refusal(design: Design) -> icarus.UnreadableError | None:
    try:
        icarus.program(Dut(design))
    except icarus.UnreadableError as refusal:
        return refusal
    return None


def _simulation(design: Design, sim: str | None, alone: bool) -> list[RtlReading]:
    if alone and sim == "cxxrtl":
        raise InputError("--sim cxxrtl runs only the synthesis reading")
    if alone and sim == "verilator":
        return _under_verilator(SIMULATION, design, "the text")
    refusal = _icarus_refusal(design)
    if refusal is None:
        return [RtlReading(SIMULATION, design, "the text in four states, under Icarus", "icarus")]
    if sim == "icarus":
        raise refusal
    return _under_verilator(SIMULATION, design, "the text, which Icarus cannot read")


def _synthesis(design: Design, sim: str | None, bench: bool) -> list[RtlReading]:
    from sspu_verif.dut.synthesised import variants  # It loads the Verilog parser.

    try:
        found = variants(design)
    except InputError as error:
        raise InputError(
            f"module {design.name} has no synthesis reading: {error}; "
            "--reading simulation checks the other alone"
        ) from None
    return [
        replace(reading, variant=each.variant)
        for each in found
        for reading in _of_synthesised(design, each, sim, bench)
    ]


def _of_synthesised(
    design: Design, found: "Synthesised", sim: str | None, bench: bool
) -> list[RtlReading]:
    text = found.design
    if not found.unread:
        sim = sim or ("icarus" if bench else None)
        return [RtlReading(SYNTHESIS, text, "Yosys's netlist", sim)]
    if sim == "cxxrtl":
        raise InputError(f"cxxrtl cannot simulate {design.name}: {found.unread}")
    how = "the text with SYNTHESIS and without translate_off code, as Yosys cannot read it"
    four_states = sim != "verilator" and (bench or Dut(text).module.tri_state)
    if four_states and not _icarus_refusal(text):
        return [RtlReading(SYNTHESIS, text, how, "icarus")]
    fills = _under_verilator(SYNTHESIS, text, how)
    if rtl_of(text) == rtl_of(design):  # Then the simulation reading finds any X.
        return [RtlReading(SYNTHESIS, text, how, "verilator")]
    return fills


def _of_vhdl(design: VhdlDesign, only: str | None, sim: str | None) -> list[RtlReading]:
    """GHDL's synthesis has got signed shifts wrong, so no netlist of VHDL can be trusted."""
    if only == SYNTHESIS:
        raise InputError(f"{design.name} is VHDL, which has only the simulation reading")
    if sim:
        raise InputError(f"{design.name} is VHDL, which only GHDL simulates; leave out --sim")
    ghdl.command(Dut(design), waves=False)  # Illegal text is refused before any test starts.
    how = f"the text as VHDL-{design.entity.standard}, under GHDL"
    return [RtlReading(SIMULATION, design, how, "ghdl")]


def readings_of(
    design: Design,
    only: str | None = None,
    sim: str | None = None,
    *,
    ours_too: bool = False,
    bench: bool = False,
) -> list[RtlReading]:
    """Both readings or `only` one, with the quickest first. They are for cocotb with `bench`.

    `sim` runs the synthesis reading, or a reading that is alone. A generated design gets its one
    quick reading, unless one is named or `ours_too` is set.
    """
    if design.own_verilog is None and not (only or ours_too):
        return [RtlReading.of_ours(design, sim)]
    if isinstance(design, VhdlDesign):
        return _of_vhdl(design, only, sim)
    Dut(design)  # A wrong description is refused before any tool starts.
    names, found = [only] if only else READINGS, []
    if SYNTHESIS in names:
        found += _synthesis(design, sim, bench)
    if SIMULATION in names:
        found += _simulation(design, sim, alone=bool(only))
    return sorted(found, key=lambda reading: reading.is_slow)


def explained(readings: list[RtlReading]) -> dict[str, str]:
    """How each reading was done, by its name. It is empty for our own quick one."""
    how = {reading.name: reading.how for reading in readings if not reading.variant}
    for variant in dict.fromkeys(reading.variant for reading in readings if reading.variant):
        how[SYNTHESIS] += f"; also {variant}"
    return {name: how[name] for name in READINGS if name in how}


def scope(readings: list[RtlReading]) -> list[str]:
    """What a verdict must add, if it is of one reading alone."""
    names = list(explained(readings))
    return [f"only the {names[0]} reading"] if len(names) == 1 else []
