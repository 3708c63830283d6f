"""A streaming core's scenarios, as cocotb tests."""

from pathlib import Path

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject
from cocotb.triggers import RisingEdge

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job
from sspu_verif.dut import faults
from sspu_verif.testplan.driver import Scenario, StreamDriver
from sspu_verif.testplan.jobs import job_checks
from sspu_verif.testplan.scenarios import check_jobs

from . import outputs
from .settings import settings, spec_under_test
from .testbench import Testbench

_SPEC, _WIRING = spec_under_test().for_jobs(), settings().wiring
_FOR_ANY_MODULE = (
    *("random_data", "corner_data", "sink_waits_for_valid"),
    *("thorough_data", "malformed_packets"),
)
_FOR_ANY_RESET = ("reset_mid_packet", "reset_when_backed_up")
_EVERY_INPUT_BITS = 8
_LONG_SILENCE = 1500


class StreamBench(Testbench):
    """Adds what other people's modules may need: an adapter, a range of inputs, or `--within`."""

    def __init__(self, dut: HierarchyObject, test: str) -> None:
        super().__init__(dut, test)
        self.inaccurate: list[tuple[Job, Array]] = []
        if settings().adapted:
            cocotb.start_soon(self._watch_adapter())

    async def _watch_adapter(self) -> None:
        edge = RisingEdge(self.pins["clock"])
        flags = getattr(self.dut, faults.FAULT_PORT.name)
        handshake = getattr(self.dut, faults.HANDSHAKE_PORT.name)
        await RisingEdge(self.pins["reset_n"])
        while True:
            await edge
            if str(self.pins["reset_n"].value) != "1":
                continue
            for role, level in zip(faults.HANDSHAKE_ROLES, str(handshake.value)[::-1], strict=True):
                assert level in "01", f"the module's {role} is {level}"
            assert flags.value.is_resolvable, "a result, or its last, keep or user signal, is X"
            assert not (found := flags.value.to_unsigned()), faults.describe(found)

    def admitted(self, job: Job) -> Job:
        limits = settings().limits
        return limits.folded(_SPEC, job) if limits else job

    def judge(self, job: Job, result: Array) -> str | None:
        """With `within`, accuracy is judged once, over all the tests, and so fails none of them."""
        within = settings().within
        if within is None:
            return super().judge(job, result)
        if (np.abs(_SPEC.error(job, result)) < within).all():
            outputs.append(Path(), job, result)
        else:
            self.inaccurate.append((job, result))
        return None

    async def require_repeatable(self) -> None:
        """A bad result that a calm run does not repeat is a fault of the handshake."""
        self.pace()
        for job, result in self.inaccurate:
            again = await self.exchange(_SPEC.exchange(job))
            outputs.append(Path(), job, again)
            changed = np.count_nonzero(_SPEC.differs(result, again))
            assert not changed, f"{changed} results change with gaps, stalls, resets or neighbours"


async def every_input(bench: StreamDriver) -> None:
    codes = (fmt.from_bits(np.arange(1 << fmt.bits)) for fmt in _SPEC.operands.values())
    await check_jobs(bench, [_SPEC.job(*(grid.ravel() for grid in np.meshgrid(*codes)))])


async def silence_after_the_last_beat(bench: StreamDriver) -> None:
    await check_jobs(bench, [job_checks(_SPEC).random_job(_SPEC, bench.rng)])
    await bench.expect_silence(_LONG_SILENCE)


def _scenarios() -> dict[str, Scenario]:
    found = job_checks(_SPEC).scenarios(_SPEC, settings().quick)
    if _WIRING.describes:
        # The rest demand what only our own ports promise.
        binding = _FOR_ANY_MODULE + (_FOR_ANY_RESET if _WIRING.has_reset else ())
        found = {name: test for name, test in found.items() if name.startswith(binding)}
        found[silence_after_the_last_beat.__name__] = silence_after_the_last_beat
    if settings().within is not None and isinstance(_SPEC, Elementwise):
        widths = [fmt.bits for fmt in _SPEC.operands.values()]
        if (sum if settings().quick else max)(widths) <= _EVERY_INPUT_BITS:
            found[every_input.__name__] = every_input
    return found


def _as_test(name: str, scenario: Scenario) -> object:
    @cocotb.test(name=name)
    async def test(dut: HierarchyObject) -> None:
        bench = await StreamBench.start(dut, name)
        await scenario(bench)
        await bench.require_repeatable()

    return test


# cocotb finds tests among a module's globals.
globals().update({name: _as_test(name, scenario) for name, scenario in _scenarios().items()})
