"""The checks of the device, which is driven through its registers and not by jobs."""

from collections.abc import Iterable
from functools import partial
from typing import cast

from numpy.random import Generator

from sspu_golden.cores.device import registers
from sspu_golden.cores.device.spec import DeviceSpec
from sspu_hdl.design import Design
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.transport import RtlTransport
from sspu_verif.testplan import Checks, NotApplicable, Replay
from sspu_verif.testplan.driver import seeded
from sspu_verif.testplan.verilog_bench import Script

from ...formal import Proof, streams
from .proofs import bank_controller, control_port, front_end
from .stimulus import LONG, SCENARIOS, THOROUGH, Scenario
from .verilog_bench import add_session

_PROTECTION = "AXI4-Lite requires the protection inputs, and the device ignores them."


def _replay(simulator: Simulator, *, spec: DeviceSpec, scenario: Scenario, seed: int) -> None:
    simulator.reset()
    began = simulator.cycle
    scenario(spec, RtlTransport(simulator, stalls=0.3), seeded(seed, scenario.__name__))
    # Only the simulator knows the time, so no scenario can check this.
    least, counted = simulator.cycle - began, simulator.read(registers.CYCLES.address())
    assert least <= counted <= simulator.cycle - began, f"CYCLES is {counted} after {least} cycles"


def _replays(scenarios: Iterable[Scenario], spec: DeviceSpec, seed: int) -> dict[str, Replay]:
    return {s.__name__: partial(_replay, spec=spec, scenario=s, seed=seed) for s in scenarios}


class DeviceChecks(Checks[DeviceSpec]):
    signoff_cores = ("device",)
    bench_module = f"{__name__}.bench"
    takes_any_keep = True
    skips_icarus = NotApplicable(
        "The device's whole bench is too long for Icarus. It runs under Verilator in the "
        "coverage part, and its quick form runs under Icarus in the lint part."
    )
    skips_gates = NotApplicable("This core is too large to simulate as gates; that is not checked.")

    def replays(self, spec: DeviceSpec, seed: int, quick: bool) -> dict[str, Replay]:
        chosen = (s for name, s in SCENARIOS.items() if not (quick and name in THOROUGH))
        return _replays(chosen, spec, seed)

    def long_replays(self, spec: DeviceSpec, seed: int) -> dict[str, Replay]:
        return _replays(LONG, spec, seed)

    def proofs(self, design: Design) -> list[Proof]:
        spec = cast(DeviceSpec, design.spec)
        return [
            control_port(design),
            front_end(spec.address_bits),
            bank_controller(spec.banks),
            streams.register_slice(),
        ]

    def sweep_shape(self, spec: DeviceSpec) -> NotApplicable:
        return NotApplicable(
            "This core's jobs are too many to number, so only its benches sample them."
        )

    def write_verilog_bench(self, spec: DeviceSpec, script: Script, rng: Generator) -> None:
        add_session(script, spec, rng)

    def describe_lanes(self, spec: DeviceSpec) -> NotApplicable:
        return NotApplicable("The registers set the format of each job's elements.")

    def toggle_waivers(self, spec: DeviceSpec) -> dict[str, str]:
        pins = spec.pins
        return {rf"{pins[f'control_{side}prot'].name}\[\d\]": _PROTECTION for side in ("aw", "ar")}


CHECKS = DeviceChecks()
