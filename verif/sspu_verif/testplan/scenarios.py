"""The tests of streaming cores: for any core, for null lanes, and for requests and replies."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job, LaneSpec, RequestReply, Rowwise
from sspu_golden.spec.wire import Packet, interleave

from .base import NotApplicable
from .driver import Scenario, SparsePacket, StreamDriver
from .jobs import job_checks
from .stimulus import Stimulus

PACES = {"steady": (0, 0), "gaps": (0.5, 0), "stalls": (0, 0.5), "both": (0.3, 0.3)}
_CYCLES_TO_FULL_RATE = 8
_STEADY_BEATS = 200
_ROW_RATE = 0.98  # A row that just fills its buffer may pause the input for 1/64 of its time.
_STRETCH = 4  # Beats that stand for a row in the masks of a core that has none.


def _stimulus(bench: StreamDriver) -> Stimulus:
    return Stimulus(bench.spec.for_jobs(), bench.rng)


def _random_jobs(bench: StreamDriver) -> list[Job]:
    return _stimulus(bench).random_jobs(4 if bench.quick else 12)


def random_elements(bench: StreamDriver, count: int) -> list[Array]:
    """This many of each operand's elements."""
    stimulus = _stimulus(bench)
    jobs: list[Job] = []
    drawn = 0
    while drawn <= count:
        jobs += map(bench.admitted, stimulus.random_jobs(1))
        drawn += jobs[-1].operands[0].size
    operands = zip(*(job.operands for job in jobs), strict=True)
    return [np.concatenate([a.ravel() for a in arrays])[:count] for arrays in operands]


async def check_jobs(bench: StreamDriver, jobs: Iterable[Job]) -> None:
    """Run jobs back to back, and hold each result to the model."""
    spec, jobs = bench.spec.for_jobs(), [bench.admitted(job) for job in jobs]
    results = await bench.exchange(interleave([spec.exchange(job) for job in jobs]))
    for job, result in zip(jobs, results, strict=True):
        if mismatches := bench.judge(job, result):
            raise AssertionError(mismatches)
        if bench.hits is not None:
            bench.hits.update(job_checks(spec).count_points(spec, job, result))


def _send_before_reset(bench: StreamDriver, jobs: list[Job]) -> int:
    """Start jobs that a reset will cut short, and count their beats."""
    spec = bench.spec.for_jobs()
    packets = next(interleave([spec.exchange(bench.admitted(job)) for job in jobs]), [])
    for packet in packets:
        bench.send(packet)
    return sum(packet.size for packet in packets) // bench.spec.input.beat_bytes


async def random_data(bench: StreamDriver, pace: str) -> None:
    bench.pace(*PACES[pace])
    await check_jobs(bench, _random_jobs(bench))
    await bench.expect_silence()


async def corner_data(bench: StreamDriver) -> None:
    await check_jobs(bench, _stimulus(bench).corner_jobs())
    await bench.expect_silence()


async def sink_waits_for_valid(bench: StreamDriver) -> None:
    """AXI lets a sink wait for tvalid; it then stalls for long enough to back the core up."""
    bench.hold_sink(500)
    await check_jobs(bench, _random_jobs(bench))


async def _reset_at_full_rate(bench: StreamDriver, stimulus: Stimulus) -> None:
    """The first stages are sure to hold beats, which a reset at a random time may miss."""
    await check_jobs(bench, stimulus.random_jobs(1))
    beats = 0
    while beats < 2 * _CYCLES_TO_FULL_RATE:
        beats += _send_before_reset(bench, stimulus.random_jobs(1))
    await bench.wait(_CYCLES_TO_FULL_RATE)
    await bench.reset()
    await bench.expect_silence(40)


async def reset_mid_packet(bench: StreamDriver) -> None:
    stimulus = _stimulus(bench)
    for _ in range(2):  # With --interface plain, enable is low in one reset, and high in the next.
        await _reset_at_full_rate(bench, stimulus)
    for turn in range(4 if bench.quick else 16):
        bench.pace(*PACES[list(PACES)[turn % len(PACES)]])
        beats = _send_before_reset(bench, stimulus.random_jobs(2))
        await bench.wait(int(bench.rng.integers(2, beats + 20)))
        await bench.reset()
        if turn % 3 == 0:
            await bench.expect_silence(40)
        await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


async def reset_when_backed_up(bench: StreamDriver) -> None:
    """With the sink stopped, every stage and buffer holds work that the reset must drop."""
    stimulus = _stimulus(bench)
    for _ in range(1 if bench.quick else 3):
        bench.pace(0, 1)
        beats = _send_before_reset(bench, stimulus.random_jobs(4))
        await bench.wait(beats + int(bench.rng.integers(200, 300)))
        await bench.reset()
        await bench.expect_silence(40)
        await check_jobs(bench, stimulus.random_jobs(2))


async def short_packets(bench: StreamDriver) -> None:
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


async def every_channel(bench: StreamDriver) -> None:
    """The channels come round again within a packet, and begin afresh with the next."""
    spec = cast(Elementwise, bench.spec)
    sizes = 2 * spec.channels + 1, spec.channels - 1, spec.lanes + 1
    await check_jobs(bench, [spec.job(*random_elements(bench, size)) for size in sizes])


async def rows_at_full_rate(bench: StreamDriver) -> None:
    """Twice the rows take a cycle longer for each beat that is added, or very nearly."""
    spec = cast(Rowwise, bench.spec)
    length = spec.length
    count, spans = max(2, _STEADY_BEATS * spec.lanes // length), []
    for rows in (count, 2 * count):
        operands = random_elements(bench, rows * length)
        await check_jobs(bench, [spec.job(*(array.reshape(rows, length) for array in operands))])
        spans.append(bench.take_span())
    beats, cycles = count * length // spec.lanes, spans[1] - spans[0]
    assert beats >= _ROW_RATE * cycles, f"{beats} more beats took {cycles} more cycles"


async def thorough_data(bench: StreamDriver) -> None:
    for job in _stimulus(bench).thorough_jobs():
        await check_jobs(bench, [job])


async def long_data(bench: StreamDriver) -> None:
    spec = bench.spec.for_jobs()
    for job in job_checks(spec).long_jobs(spec, bench.rng):
        await check_jobs(bench, [job])


async def source_wakes_first(bench: StreamDriver) -> None:
    stimulus = _stimulus(bench)
    for cycles in (2,) if bench.quick else (1, 2, 7):
        await bench.reset_core_for_longer(cycles)
        await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


def _masks(bench: StreamDriver, row_beats: int) -> Iterator[Array]:
    """Which lanes of each beat hold an element, for one packet after another."""
    lanes, rng = bench.spec.lanes, bench.rng
    row, empty = np.ones((row_beats, lanes), bool), np.zeros((1, lanes), bool)
    yield empty
    yield np.vstack([row[: -(-row_beats // 2)], empty])
    yield np.vstack([row & (np.arange(lanes) > 0), row, empty])
    yield np.vstack([~row, row[:1]])
    for share in (0.5,) if bench.quick else (0.1, 0.3, 0.5, 0.5, 0.7, 0.9):
        yield rng.random((rng.integers(row_beats, 2 * row_beats + 2), lanes)) < share


def _spread(bench: StreamDriver, packet: Packet, mask: Array) -> SparsePacket:
    """The packet's lanes in the places that `mask` gives, with noise in all others."""
    keep = np.repeat(mask.ravel(), bench.spec.input.lane_bytes)
    data = bench.rng.integers(0, 256, keep.size, np.uint8)
    data[keep] = bench.dirtied(packet)[: packet.size]
    return SparsePacket(data, keep)


def _judge_rows(
    bench: StreamDriver, operands: list[Array], results: Array, mask: Array, row_beats: int
) -> None:
    """Null lanes must have changed no result."""
    counts = np.add.reduceat(mask.sum(axis=1), np.arange(0, len(mask), row_beats))
    spec, ends, places = cast(LaneSpec, bench.spec), np.cumsum(counts), np.flatnonzero(mask)
    for start, end in zip(ends - counts, ends, strict=True):
        if end - start >= spec.shortest_row:
            job = spec.job(*(array[start:end] for array in operands))
            wrong = bench.judge(spec.at_places(job, places[start:end]), results[start:end])
            assert not wrong, f"beside null lanes: {wrong}"


async def null_lanes(bench: StreamDriver) -> None:
    """A null lane keeps its place in the beat and in its row, and comes out null."""
    spec = cast(LaneSpec, bench.spec)
    row_beats = spec.row_beats if isinstance(spec, Rowwise) else _STRETCH
    bench.pace(0.2, 0.2)
    beats = -(-spec.packet_multiple // spec.lanes)
    masks = (np.pad(mask, ((0, -len(mask) % beats), (0, 0))) for mask in _masks(bench, row_beats))
    packets = [(mask, random_elements(bench, int(mask.sum()))) for mask in masks]
    for mask, operands in packets:
        bench.send_beats(_spread(bench, spec.input.encode(*operands), mask))
    for mask, operands in packets:
        data, keep = await bench.receive_beats(bench.patience_for(len(mask)))
        due = np.repeat(mask.ravel(), spec.output.lane_bytes)
        assert keep.size == due.size, (
            f"{len(mask)} beats with null lanes drew {keep.size // spec.output.beat_bytes}"
        )
        assert np.array_equal(keep, due), (
            f"tkeep is wrong in beat {np.argmax(keep != due) // spec.output.beat_bytes} of a "
            "packet with null lanes"
        )
        results = spec.output.decode(data[keep], int(mask.sum()))
        _judge_rows(bench, operands, results, mask, row_beats)
    await bench.expect_silence()


async def null_lanes_in_requests(bench: StreamDriver) -> None:
    """A request is answered as if it ended at its first null lane. An empty beat is a beat."""
    spec, rng = bench.spec.for_jobs(), bench.rng
    stimulus, stream = Stimulus(spec, rng), spec.input
    bench.pace(0.1, 0.1)
    requests = (next(spec.exchange(job), []) for job in stimulus.random_jobs(8))
    request = min((packets[0] for packets in requests if packets), key=len)
    data, size = bench.dirtied(request), stream.lane_bytes
    at, lanes = np.arange(data.size), request.size // size
    kept = at < request.size
    drawn = rng.integers(0, lanes, 1 if bench.quick else 8)
    for lane in dict.fromkeys(
        [0, 1, lanes - 1, (lanes - 1) // stream.lanes * stream.lanes, *drawn]
    ):
        bench.send_beats(SparsePacket(data, kept & (at // size != lane)))
        await check_reply(bench, request[: lane * size])
    longer = np.pad(data, (0, stream.beat_bytes))
    bench.send_beats(SparsePacket(longer, np.arange(longer.size) < request.size))
    await check_reply(bench, longer)
    bench.send_beats(SparsePacket(data[: stream.beat_bytes], np.zeros(stream.beat_bytes, bool)))
    await check_reply(bench, request[:0])
    await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


class RateTrial(NamedTuple):
    """Two jobs that differ only in size, so that the cycles to start and end them cancel."""

    name: str
    short: Job
    long: Job
    most_added_cycles: int


async def check_reply(bench: StreamDriver, packet: Packet) -> None:
    """The next reply must be the model's to this packet."""
    reply = await bench.receive(bench.patience([packet]))
    expected, actual = cast(RequestReply, bench.spec).answer(packet).tobytes(), reply.tobytes()
    assert actual == expected, (
        f"the packet that starts {packet[:48].tobytes().hex()} drew {len(actual)} bytes "
        f"({actual[:16].hex()}...), which are not the {len(expected)} due "
        f"({expected[:16].hex()}...)"
    )


async def malformed_packets(
    bench: StreamDriver, packets: Callable[[Generator], Iterable[Packet]]
) -> None:
    bench.pace(0.1, 0.1)
    for packet in packets(bench.rng):
        bench.send(packet)
        await check_reply(bench, packet)
        await check_jobs(bench, _stimulus(bench).random_jobs(1))
    await bench.expect_silence()


async def thorough_requests(
    bench: StreamDriver, packets: Callable[[Generator], Iterable[Packet] | NotApplicable]
) -> None:
    await thorough_data(bench)
    further = packets(bench.rng)
    for packet in () if isinstance(further, NotApplicable) else further:
        bench.send(packet)
        await check_reply(bench, packet)


async def thorough_data_with_stalls(bench: StreamDriver) -> None:
    """Only a long reply stops and restarts the work behind it many times."""
    bench.pace(0.1, 0.75)
    await thorough_data(bench)


async def keeps_its_rate(
    bench: StreamDriver, trials: Callable[[Generator], Iterable[RateTrial]]
) -> None:
    for trial in trials(bench.rng):
        spans = []
        for job in (trial.short, trial.long):
            await check_jobs(bench, [job])
            spans.append(bench.take_span())
        added, most = spans[1] - spans[0], trial.most_added_cycles
        assert added <= most, f"{trial.name} took {added} more cycles, where {most} are allowed"


def by_name(*scenarios: Scenario) -> dict[str, Scenario]:
    return {scenario.__name__: scenario for scenario in scenarios}


PACED: dict[str, Scenario] = {
    f"random_data/pace={pace}": partial(random_data, pace=pace) for pace in PACES
}
CORNERS_AND_RESETS = by_name(
    corner_data, sink_waits_for_valid, reset_mid_packet, reset_when_backed_up
)
