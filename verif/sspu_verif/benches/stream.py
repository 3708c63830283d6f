"""The cocotb tests for every core that works through its two streams alone."""

from collections.abc import Iterable
from typing import Any, cast

import cocotb
from cocotb.triggers import ClockCycles, First, RisingEdge

from sspu_golden.spec import Job, StreamSpec
from sspu_golden.wire import interleave

from ..mismatch import describe_mismatches
from ..stimulus import Stimulus
from .settings import settings, spec_under_test
from .testbench import Testbench

SPEC = cast(StreamSpec[Any], spec_under_test())
_FAMILY = Stimulus(SPEC, settings().rng(""))
_RANDOM_JOBS = 4 if settings().quick else 12
_RESETS = 4 if settings().quick else 16
_PACES = {"steady": (0, 0), "gaps": (0.5, 0), "stalls": (0, 0.5), "both": (0.3, 0.3)}


async def _start(dut: Any, test: str) -> tuple[Testbench, Stimulus]:
    bench = await Testbench.start(dut, test)
    return bench, Stimulus(SPEC, bench.rng)


async def _check(bench: Testbench, jobs: Iterable[Job]) -> None:
    """Run jobs back to back, and hold each result to the model."""
    jobs = list(jobs)
    results = await bench.exchange(interleave([SPEC.exchange(job) for job in jobs]))
    for job, result in zip(jobs, results, strict=True):
        if mismatches := describe_mismatches(SPEC, job, result):
            raise AssertionError(mismatches)


@cocotb.test()
@cocotb.parametrize(pace=list(_PACES))
async def random_data(dut: Any, pace: str) -> None:
    bench, stimulus = await _start(dut, pace)
    bench.pace(*_PACES[pace])
    await _check(bench, stimulus.random_jobs(_RANDOM_JOBS))
    await bench.expect_silence()


@cocotb.test()
async def corner_data(dut: Any) -> None:
    bench, stimulus = await _start(dut, "corner_data")
    await _check(bench, stimulus.corner_jobs())
    await bench.expect_silence()


@cocotb.test()
async def sink_waits_for_valid(dut: Any) -> None:
    """AXI lets a sink wait for tvalid; it then stalls for long enough to back the core up."""
    bench, stimulus = await _start(dut, "sink_waits_for_valid")
    bench.sink.pause = True
    checking = cocotb.start_soon(_check(bench, stimulus.random_jobs(_RANDOM_JOBS)))
    await First(RisingEdge(dut.m_axis_tvalid), checking.complete)
    await ClockCycles(dut.aclk, 500)
    bench.sink.pause = False
    await checking


@cocotb.test()
async def reset_mid_packet(dut: Any) -> None:
    bench, stimulus = await _start(dut, "reset_mid_packet")
    for turn in range(_RESETS):
        bench.pace(*_PACES[list(_PACES)[turn % len(_PACES)]])
        doomed = next(interleave([SPEC.exchange(job) for job in stimulus.random_jobs(2)]), [])
        for packet in doomed:
            bench.send(packet)
        beats = sum(packet.size for packet in doomed) // SPEC.input.beat_bytes
        await ClockCycles(dut.aclk, int(bench.rng.integers(2, beats + 20)))
        await bench.reset()
        if turn % 3 == 0:
            await bench.expect_silence(40)
        await _check(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


if _FAMILY.offers("malformed_packets"):

    @cocotb.test()
    async def malformed_packets(dut: Any) -> None:
        bench, stimulus = await _start(dut, "malformed_packets")
        bench.pace(0.1, 0.1)
        for packet in stimulus.malformed_packets():
            bench.send(packet)
            await bench.receive()
            await _check(bench, stimulus.random_jobs(1))
        await bench.expect_silence()


if _FAMILY.offers("thorough_jobs") and not settings().quick:

    @cocotb.test()
    async def thorough_data(dut: Any) -> None:
        bench, stimulus = await _start(dut, "thorough_data")
        for job in stimulus.thorough_jobs():
            await _check(bench, [job])
