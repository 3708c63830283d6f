"""The tests for every core that works through its two streams alone."""

from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Job
from sspu_golden.spec.wire import interleave

from .driver import Driver
from .stimulus import Stimulus, job_checks

Scenario = Callable[[Driver], Coroutine[Any, Any, None]]

_PACES = {"steady": (0, 0), "gaps": (0.5, 0), "stalls": (0, 0.5), "both": (0.3, 0.3)}
_CYCLES_TO_FULL_RATE = 8
_STEADY_BEATS = 200
_ROW_RATE = 0.98  # A row that just fills its buffer may pause the input for 1/64 of its time.


def _stimulus(bench: Driver) -> Stimulus:
    return Stimulus(bench.spec.for_jobs(), bench.rng)


def _random_jobs(bench: Driver) -> list[Job]:
    return _stimulus(bench).random_jobs(4 if bench.quick else 12)


def random_elements(bench: Driver, count: int) -> list[Array]:
    """This many of each operand's elements."""
    stimulus = _stimulus(bench)
    jobs: list[Job] = []
    while sum(job.operands[0].size for job in jobs) <= count:
        jobs += map(bench.admitted, stimulus.random_jobs(1))
    operands = zip(*(job.operands for job in jobs), strict=True)
    return [np.concatenate([a.ravel() for a in arrays])[:count] for arrays in operands]


async def check_jobs(bench: Driver, jobs: Iterable[Job]) -> None:
    """Run jobs back to back, and hold each result to the model."""
    spec, jobs = bench.spec.for_jobs(), [bench.admitted(job) for job in jobs]
    results = await bench.exchange(interleave([spec.exchange(job) for job in jobs]))
    for job, result in zip(jobs, results, strict=True):
        if mismatches := bench.judge(job, result):
            raise AssertionError(mismatches)
        if bench.hits is not None:
            bench.hits.update(job_checks(spec).count_points(spec, job, result))


def _send_doomed(bench: Driver, jobs: list[Job]) -> int:
    """Start jobs that a reset will cut short, and count their beats."""
    spec = bench.spec.for_jobs()
    packets = next(interleave([spec.exchange(bench.admitted(job)) for job in jobs]), [])
    for packet in packets:
        bench.send(packet)
    return sum(packet.size for packet in packets) // bench.spec.input.beat_bytes


async def random_data(bench: Driver, pace: str) -> None:
    bench.pace(*_PACES[pace])
    await check_jobs(bench, _random_jobs(bench))
    await bench.expect_silence()


async def corner_data(bench: Driver) -> None:
    await check_jobs(bench, _stimulus(bench).corner_jobs())
    await bench.expect_silence()


async def sink_waits_for_valid(bench: Driver) -> None:
    """AXI lets a sink wait for tvalid; it then stalls for long enough to back the core up."""
    bench.hold_sink(500)
    await check_jobs(bench, _random_jobs(bench))


async def _reset_at_full_rate(bench: Driver, stimulus: Stimulus) -> None:
    """The first stages are sure to hold beats, which a reset at a random time may miss."""
    await check_jobs(bench, stimulus.random_jobs(1))
    beats = 0
    while beats < 2 * _CYCLES_TO_FULL_RATE:
        beats += _send_doomed(bench, stimulus.random_jobs(1))
    await bench.wait(_CYCLES_TO_FULL_RATE)
    await bench.reset()
    await bench.expect_silence(40)


async def reset_mid_packet(bench: Driver) -> None:
    stimulus = _stimulus(bench)
    for _ in range(2):  # A plain core's enable is low in one reset, and high in the next.
        await _reset_at_full_rate(bench, stimulus)
    for turn in range(4 if bench.quick else 16):
        bench.pace(*_PACES[list(_PACES)[turn % len(_PACES)]])
        beats = _send_doomed(bench, stimulus.random_jobs(2))
        await bench.wait(int(bench.rng.integers(2, beats + 20)))
        await bench.reset()
        if turn % 3 == 0:
            await bench.expect_silence(40)
        await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


async def reset_when_backed_up(bench: Driver) -> None:
    """With the sink stopped, every stage and buffer holds work that the reset must drop."""
    stimulus = _stimulus(bench)
    for _ in range(1 if bench.quick else 3):
        bench.pace(0, 1)
        beats = _send_doomed(bench, stimulus.random_jobs(4))
        await bench.wait(beats + int(bench.rng.integers(200, 300)))
        await bench.reset()
        await bench.expect_silence(40)
        await check_jobs(bench, stimulus.random_jobs(2))


async def short_packets(bench: Driver) -> None:
    """Every length up to three beats, back to back, at exactly one beat a cycle."""
    spec, stimulus = bench.spec.for_jobs(), _stimulus(bench)
    jobs: list[Job] = []
    while len(jobs) < 3 * spec.lanes:
        (job,) = stimulus.random_jobs(1)
        if job.operands[0].size > len(jobs):
            jobs.append(spec.job(*(array.ravel()[: len(jobs) + 1] for array in job.operands)))
    await check_jobs(bench, jobs[:1])
    latency = bench.take_span() - 1
    await check_jobs(bench, jobs)
    beats, cycles = (1 + 2 + 3) * spec.lanes, bench.take_span() - latency
    assert cycles == beats, f"{beats} beats took {cycles} cycles more than the latency"


async def rows_at_full_rate(bench: Driver, length: int) -> None:
    """Twice the rows take a cycle longer for each beat that is added, or very nearly."""
    spec = bench.spec.for_jobs()
    count, spans = max(2, _STEADY_BEATS * spec.lanes // length), []
    for rows in (count, 2 * count):
        operands = random_elements(bench, rows * length)
        await check_jobs(bench, [spec.job(*(array.reshape(rows, length) for array in operands))])
        spans.append(bench.take_span())
    beats, cycles = count * length // spec.lanes, spans[1] - spans[0]
    assert beats >= _ROW_RATE * cycles, f"{beats} more beats took {cycles} more cycles"


async def thorough_data(bench: Driver) -> None:
    for job in _stimulus(bench).thorough_jobs():
        await check_jobs(bench, [job])


async def long_data(bench: Driver) -> None:
    spec = bench.spec.for_jobs()
    for job in job_checks(spec).long_jobs(spec, bench.rng):
        await check_jobs(bench, [job])


def stream_scenarios(
    quick: bool,
    *,
    early: Iterable[Scenario] = (),
    late: Iterable[Scenario] = (),
    thorough: Scenario = thorough_data,
) -> dict[str, Scenario]:
    """The tests that every streaming core gets, with those of its shape around the usual ones."""
    paced: dict[str, Scenario] = {
        f"random_data/pace={pace}": partial(random_data, pace=pace) for pace in _PACES
    }
    usual = [corner_data, sink_waits_for_valid, reset_mid_packet, reset_when_backed_up]
    tests = [*early, *usual, *late, *([] if quick else [thorough])]
    return paced | {test.__name__: test for test in tests}
