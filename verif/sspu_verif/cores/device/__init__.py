"""The checks of the device, which is driven through its registers and not by jobs."""

from collections.abc import Iterable
from functools import partial
from typing import cast

from numpy.random import Generator

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_hdl.design import Design
from sspu_verif.testplan import Checks, NotApplicable
from sspu_verif.testplan.base import TOO_LARGE_FOR_GATES, TOO_MANY_TO_SWEEP, Script
from sspu_verif.testplan.driver import ClockedTransport, HostProgram

from ...formal import Proof, streams
from .proofs import bank_controller, control_port, front_end
from .stimulus import LONG, Program, programs
from .verilog_bench import add_session

_PROTECTION = "AXI4-Lite requires the protection inputs, and the device ignores them."


def _run(program: Program, spec: DeviceSpec, transport: ClockedTransport, rng: Generator) -> None:
    """Run a program, and then hold the device's cycle counter to the simulator's."""
    began = transport.cycle
    program(spec, transport, rng)
    least, counted = transport.cycle - began, transport.read(registers.CYCLES.address())
    assert least <= counted <= transport.cycle - began, f"CYCLES is {counted} after {least} cycles"


def _by_name(programs: Iterable[Program], spec: DeviceSpec) -> dict[str, HostProgram]:
    return {program.__name__: HostProgram(partial(_run, program, spec)) for program in programs}


class DeviceChecks(Checks[DeviceSpec]):
    signoff_cores = ("device",)
    bench_module = f"{__name__}.bench"
    takes_any_keep = True
    skips_icarus = NotApplicable(
        "The device's whole testbench is too long for Icarus. It runs under Verilator in the "
        "coverage part, and its quick form runs under Icarus in the lint part."
    )
    skips_gates = TOO_LARGE_FOR_GATES

    def scenarios(self, spec: DeviceSpec, quick: bool) -> dict[str, HostProgram]:
        return _by_name(programs(quick), spec)

    def long_scenarios(self, spec: DeviceSpec) -> dict[str, HostProgram]:
        return _by_name(LONG, spec)

    def proofs(self, design: Design) -> list[Proof]:
        spec = cast(DeviceSpec, design.spec)
        return [
            control_port(design),
            front_end(spec.address_bits),
            bank_controller(spec.banks),
            streams.register_slice(),
        ]

    def sweep_shape(self, spec: DeviceSpec) -> NotApplicable:
        return TOO_MANY_TO_SWEEP

    def write_verilog_bench(self, spec: DeviceSpec, script: Script, rng: Generator) -> None:
        add_session(script, spec, rng)

    def describe_lanes(self, spec: DeviceSpec) -> NotApplicable:
        return NotApplicable("The registers set the format of each job's elements.")

    def toggle_waivers(self, spec: DeviceSpec) -> dict[str, str]:
        pins = spec.pins
        return {rf"{pins[f'control_{side}prot'].name}\[\d\]": _PROTECTION for side in ("aw", "ar")}


CHECKS = DeviceChecks()
