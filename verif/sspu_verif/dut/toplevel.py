"""What a simulator is given: a design, inside an adapter unless it has AXI4-Stream pins."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from sspu_golden.errors import InputError
from sspu_golden.spec.ports import Port
from sspu_hdl.design import Design
from sspu_hdl.export import verilog as export

from .adapter import SETTLER, Adapter, AdapterConfig
from .binding import Binding, bind, own_binding
from .design import VhdlDesign, rtl_of, wiring_of
from .limits import InputLimits
from .vhdl import TOP as VHDL_TOP

_ADAPTER_SETTINGS = "`default_nettype wire\n`timescale 1ns/1ps\n/* verilator coverage_off */\n"


class Dut:
    """The design under test. `passed` names further inputs, which the simulator will set."""

    def __init__(self, design: Design, passed: Collection[str] = ()) -> None:
        self.design, self.wiring = design, wiring_of(design)
        self.is_generated = design.own_verilog is None
        self._binding = own_binding(design.spec) if self.is_generated else self._bind(passed)
        self.limits = InputLimits.of(design.spec, self.wiring)
        self.is_adapted = bool(
            design.spec.ports != design.spec.stream_ports
            or self.wiring.describes
            or self.wiring.ties
        )
        self.top = f"{design.name}_adapter" if self.is_adapted else design.name
        if isinstance(design, VhdlDesign):
            self.top = VHDL_TOP

    def _bind(self, passed: Collection[str]) -> Binding:
        from .elaboration import elaborate  # Only those who bring Verilog wait for its parser.

        design = self.design
        if isinstance(design, VhdlDesign):
            return bind(design.spec, design.name, self.wiring, design.entity.ports, passed)
        self.module = elaborate(rtl_of(design).text, design.name)
        return bind(design.spec, design.name, self.wiring, self.module.ports, passed)

    def require_verilog(self) -> None:
        if isinstance(self.design, VhdlDesign):
            raise InputError(f"{self.design.name} is VHDL, which only run, sweep and verify take")

    @property
    def old_keywords(self) -> bool:
        return not self.is_generated and self.module.parsed.old_keywords

    def require_two_states(self) -> None:
        """CXXRTL and Verilator take Z for 0, which could pass for a right result."""
        self.require_verilog()
        if not self.is_generated and self.module.tri_state:
            raise InputError(
                f"module {self.design.name} has {self.module.tri_state}, which only Icarus "
                "simulates faithfully"
            )

    @cached_property
    def _adapter_config(self) -> AdapterConfig:
        design, latency = self.design, self.wiring.latency
        if "enable" in design.spec.pins and latency is None and not self.wiring.ports:
            latency = design.latency
        return AdapterConfig(design.spec, design.name, self._binding, self.wiring, latency)

    @property
    def ports(self) -> list[Port]:
        if self.is_adapted:
            return self._adapter_config.ports
        return [*self.design.spec.stream_ports, *self._binding.passed]

    @cached_property
    def _adapter(self) -> str:
        return export.to_rtlil(Adapter(self._adapter_config), self.top) if self.is_adapted else ""

    @cached_property
    def rtlil(self) -> str:
        """Of a generated design only."""
        return self.design.rtlil + self._adapter

    @cached_property
    def verilog(self) -> str:
        """The design's own lines come first, and so keep their numbers."""
        self.require_verilog()
        text = rtl_of(self.design).text
        if not self.is_adapted:
            return text
        script = f"{export.lowering(self.top)}; delete t:$meminit*; write_verilog -noattr"
        adapter = export.run_yosys(self._adapter, script) + SETTLER * self.wiring.describes
        return f'{text}\n`line 1 "{self.top}.v" 0\n{_ADAPTER_SETTINGS}{adapter}'

    @cached_property
    def vhdl(self) -> dict[str, str]:
        """By their names, the files that go round a design in VHDL."""
        from .vhdl import netlist

        assert isinstance(self.design, VhdlDesign)
        if self.is_adapted:
            module = netlist.lowered(self._adapter)
        else:
            module = netlist.wired_through(self.design.name, self.ports)
        top = netlist.around(self.design.entity, module)
        return {"sspu_cells.vhd": netlist.CELLS.read_text(), "sspu_top.vhd": top}

    def write_tables(self, folder: Path) -> None:
        """They must be in the working folder of whatever reads or runs the Verilog."""
        if not self.is_generated:
            for name, contents in rtl_of(self.design).tables.items():
                (folder / name).write_bytes(contents)


def require_ports(design: Design) -> None:
    """Refuse a file made for other options, before a tool does so less clearly."""
    Dut(design)
