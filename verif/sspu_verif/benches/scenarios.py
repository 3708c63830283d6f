"""The tests for every core that works through its two streams alone."""

from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from typing import Any, cast

from sspu_golden.spec import Elementwise, Job, StreamSpec
from sspu_golden.wire import Packet, interleave

from ..mismatch import describe_mismatches
from ..stimulus import Stimulus
from .cover_points import job_points
from .driver import Driver, seeded

Scenario = Callable[[Driver], Coroutine[Any, Any, None]]

_PACES = {"steady": (0, 0), "gaps": (0.5, 0), "stalls": (0, 0.5), "both": (0.3, 0.3)}


def _spec(bench: Driver) -> StreamSpec[Any]:
    return cast(StreamSpec[Any], bench.spec)


def _stimulus(bench: Driver) -> Stimulus:
    return Stimulus(_spec(bench), bench.rng)


def _random_jobs(bench: Driver) -> list[Job]:
    return _stimulus(bench).random_jobs(4 if bench.quick else 12)


async def _check(bench: Driver, jobs: Iterable[Job]) -> None:
    """Run jobs back to back, and hold each result to the model."""
    spec, jobs = _spec(bench), list(jobs)
    results = await bench.exchange(interleave([spec.exchange(job) for job in jobs]))
    for job, result in zip(jobs, results, strict=True):
        if mismatches := describe_mismatches(spec, job, result):
            raise AssertionError(mismatches)
        if bench.hits is not None:
            bench.hits.update(job_points(spec, job, result))


async def _check_reply(bench: Driver, packet: Packet) -> None:
    """Hold the reply to any one packet to the model's, where that answers for any packet."""
    bench.send(packet)
    reply = await bench.receive(bench.patience([packet]))
    if answer := getattr(bench.spec, "answer", None):
        expected, actual = answer(packet).tobytes(), reply.tobytes()
        assert actual == expected, (
            f"the packet that starts {packet[:48].tobytes().hex()} drew {len(actual)} bytes "
            f"({actual[:16].hex()}...), which are not the {len(expected)} due "
            f"({expected[:16].hex()}...)"
        )


def _send_doomed(bench: Driver, jobs: list[Job]) -> int:
    """Start jobs that a reset will cut short, and count their beats."""
    packets = next(interleave([_spec(bench).exchange(job) for job in jobs]), [])
    for packet in packets:
        bench.send(packet)
    return sum(packet.size for packet in packets) // bench.spec.input.beat_bytes


async def random_data(bench: Driver, pace: str) -> None:
    bench.pace(*_PACES[pace])
    await _check(bench, _random_jobs(bench))
    await bench.expect_silence()


async def corner_data(bench: Driver) -> None:
    await _check(bench, _stimulus(bench).corner_jobs())
    await bench.expect_silence()


async def sink_waits_for_valid(bench: Driver) -> None:
    """AXI lets a sink wait for tvalid; it then stalls for long enough to back the core up."""
    bench.hold_sink(500)
    await _check(bench, _random_jobs(bench))


async def reset_mid_packet(bench: Driver) -> None:
    stimulus = _stimulus(bench)
    for turn in range(4 if bench.quick else 16):
        bench.pace(*_PACES[list(_PACES)[turn % len(_PACES)]])
        beats = _send_doomed(bench, stimulus.random_jobs(2))
        await bench.wait(int(bench.rng.integers(2, beats + 20)))
        await bench.reset()
        if turn % 3 == 0:
            await bench.expect_silence(40)
        await _check(bench, stimulus.random_jobs(1))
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
        await _check(bench, stimulus.random_jobs(2))


async def short_packets(bench: Driver) -> None:
    """Every length up to three beats, back to back, at exactly one beat a cycle."""
    spec, stimulus = _spec(bench), _stimulus(bench)
    jobs: list[Job] = []
    while len(jobs) < 3 * spec.lanes:
        (job,) = stimulus.random_jobs(1)
        if job.operands[0].size > len(jobs):
            jobs.append(spec.job(*(array.ravel()[: len(jobs) + 1] for array in job.operands)))
    await _check(bench, jobs[:1])
    latency = bench.take_span() - 1
    await _check(bench, jobs)
    beats, cycles = (1 + 2 + 3) * spec.lanes, bench.take_span() - latency
    assert cycles == beats, f"{beats} beats took {cycles} cycles more than the latency"


async def malformed_packets(bench: Driver) -> None:
    stimulus = _stimulus(bench)
    bench.pace(0.1, 0.1)
    for packet in stimulus.malformed_packets():
        await _check_reply(bench, packet)
        await _check(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


async def thorough_data(bench: Driver) -> None:
    stimulus = _stimulus(bench)
    for job in stimulus.thorough_jobs():
        await _check(bench, [job])
    for packet in stimulus.thorough_packets():
        await _check_reply(bench, packet)


def scenarios(spec: StreamSpec[Any], quick: bool) -> dict[str, Scenario]:
    """A core's tests by name: first those that find the most for their cycles."""
    family = Stimulus(spec, seeded(0, ""))
    found: dict[str, Scenario] = {
        f"random_data/pace={pace}": partial(random_data, pace=pace) for pace in _PACES
    }
    wanted: dict[Scenario, bool] = {
        short_packets: isinstance(spec, Elementwise),
        corner_data: True,
        sink_waits_for_valid: True,
        reset_mid_packet: True,
        reset_when_backed_up: True,
        malformed_packets: family.offers("malformed_packets"),
        thorough_data: family.offers("thorough_jobs") and not quick,
    }
    return found | {test.__name__: test for test, applies in wanted.items() if applies}
