"""The further tests for a core that gives any packet one reply."""

from typing import TYPE_CHECKING, Any, NamedTuple, cast

from sspu_golden.spec import Job
from sspu_golden.spec.wire import Packet

from . import NotApplicable, checks_for, scenarios
from .driver import Driver
from .stimulus import Stimulus

if TYPE_CHECKING:
    from .shapes import RequestChecks


class RateTrial(NamedTuple):
    """Two jobs that differ only in size, so that the cycles to start and end them cancel."""

    name: str
    short: Job
    long: Job
    most_added_cycles: int


def _checks(bench: Driver) -> "RequestChecks[Any]":
    return cast("RequestChecks[Any]", checks_for(bench.spec))


async def check_reply(bench: Driver, packet: Packet) -> None:
    """The next reply must be the model's to this packet."""
    reply = await bench.receive(bench.patience([packet]))
    expected, actual = _checks(bench).answer(bench.spec, packet).tobytes(), reply.tobytes()
    assert actual == expected, (
        f"the packet that starts {packet[:48].tobytes().hex()} drew {len(actual)} bytes "
        f"({actual[:16].hex()}...), which are not the {len(expected)} due "
        f"({expected[:16].hex()}...)"
    )


async def malformed_packets(bench: Driver) -> None:
    stimulus = Stimulus(bench.spec.for_jobs(), bench.rng)
    bench.pace(0.1, 0.1)
    for packet in _checks(bench).malformed_packets(bench.spec, bench.rng):
        bench.send(packet)
        await check_reply(bench, packet)
        await scenarios.check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


async def thorough_data(bench: Driver) -> None:
    await scenarios.thorough_data(bench)
    packets = _checks(bench).thorough_packets(bench.spec, bench.rng)
    for packet in () if isinstance(packets, NotApplicable) else packets:
        bench.send(packet)
        await check_reply(bench, packet)


async def thorough_data_with_stalls(bench: Driver) -> None:
    """Only a long reply stops and restarts the work behind it many times."""
    bench.pace(0.1, 0.75)
    await scenarios.thorough_data(bench)


async def keeps_its_rate(bench: Driver) -> None:
    for trial in _checks(bench).rate_trials(bench.spec, bench.rng):
        spans = []
        for job in (trial.short, trial.long):
            await scenarios.check_jobs(bench, [job])
            spans.append(bench.take_span())
        added, most = spans[1] - spans[0], trial.most_added_cycles
        assert added <= most, f"{trial.name} took {added} more cycles, where {most} are allowed"
