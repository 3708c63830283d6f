"""A streaming core's scenarios, as cocotb tests."""

from pathlib import Path
from typing import TypeVar

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject
from cocotb.triggers import RisingEdge

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job
from sspu_golden.spec.wire import Exchange
from sspu_verif.compare.failure import beats_of, input_at, wrong_results
from sspu_verif.dut import faults
from sspu_verif.testplan.driver import Scenario, StreamDriver
from sspu_verif.testplan.jobs import job_checks
from sspu_verif.testplan.scenarios import check_jobs

from . import outputs
from .settings import settings, spec_under_test
from .testbench import Testbench

T = TypeVar("T")

_SPEC, _WIRING = spec_under_test().for_jobs(), settings().wiring
_FOR_ANY_MODULE = (
    *("random_data", "corner_data", "sink_waits_for_valid"),
    *("thorough_data", "every_channel", "malformed_packets"),
)
_FOR_ANY_RESET = ("reset_mid_packet", "reset_when_backed_up")
_EVERY_INPUT_BITS, _EVERY_INPUT_BITS_IF_QUICK = 16, 8
_LONG_SILENCE = 1500


class StreamBench(Testbench):
    """Adds what other people's modules may need: an adapter, a range of inputs, or `--within`."""

    def __init__(self, dut: HierarchyObject, test: str) -> None:
        super().__init__(dut, test)
        self._test = test
        self.inaccurate: list[tuple[Job, Array]] = []
        self._beats_judged = 0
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
                if level not in "01":
                    self.checker.fail(f"the module's {role} is {level}")
            if not flags.value.is_resolvable:
                self.checker.fail("a result, or its last, keep or user signal, is X")
            if found := flags.value.to_unsigned():
                self.checker.fail(faults.describe(found))

    async def exchange(self, exchange: Exchange[T]) -> T:
        before = self.checker.beats_out
        result = await super().exchange(exchange)
        self._beats_judged = len(self.checker.output_cycles) - (self.checker.beats_out - before)
        return result

    def _first_wrong(self, job: Job, result: Array, earlier_beats: int) -> str:
        """When the first wrong result came. Jobs are judged in the order that they were sent."""
        index = int(wrong_results(_SPEC, job, result, settings().within)[0])
        beats, cycles = beats_of(_SPEC, job), self.checker.output_cycles
        beat = len(cycles) if beats is None else earlier_beats + int(beats[index])
        return self.checker.when(cycles[beat] if 0 <= beat < len(cycles) else self.checker.last_out)

    def admitted(self, job: Job) -> Job:
        limits = settings().limits
        return limits.folded(_SPEC, job) if limits else job

    def judge(self, job: Job, result: Array) -> str | None:
        """With `within`, accuracy is judged once, over all the tests, and so fails none of them."""
        within, earlier = settings().within, self._beats_judged
        if (beats := beats_of(_SPEC, job)) is not None and beats.size:
            self._beats_judged += int(beats[-1]) + 1
        if within is None:
            fault = super().judge(job, result)
            return fault and f"{fault}\n  the first came {self._first_wrong(job, result, earlier)}"
        if (np.abs(_SPEC.error(job, result)) < within).all():
            outputs.append(Path(), job, result)
        else:
            self.inaccurate.append((job, result))
            index = int(wrong_results(_SPEC, job, result, within)[0])
            when, given = self._first_wrong(job, result, earlier), input_at(_SPEC, job, index)
            outputs.note_inaccuracy(Path(), f"test {self._test}, {when}, at input {given}")
        return None

    async def finish(self) -> None:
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
    if settings().every_input and isinstance(_SPEC, Elementwise):
        most = _EVERY_INPUT_BITS_IF_QUICK if settings().quick else _EVERY_INPUT_BITS
        if sum(fmt.bits for fmt in _SPEC.operands.values()) <= most:
            found[every_input.__name__] = every_input
    return found


# cocotb finds tests among a module's globals.
globals().update(
    {name: StreamBench.as_test(name, scenario) for name, scenario in _scenarios().items()}
)
