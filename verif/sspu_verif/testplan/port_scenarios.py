"""The tests of what other people's parts do at a core's input: wake first, and leave lanes null."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import LaneSpec, Rowwise
from sspu_golden.spec.wire import Packet

from .driver import Beats, Driver
from .request_scenarios import check_reply
from .scenarios import check_jobs, random_elements
from .stimulus import Stimulus

_STRETCH = 4  # Beats that stand for a row in the masks of a core that has none.


async def source_wakes_first(bench: Driver) -> None:
    stimulus = Stimulus(bench.spec.for_jobs(), bench.rng)
    for cycles in (2,) if bench.quick else (1, 2, 7):
        await bench.reset_core_for_longer(cycles)
        await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()


def _masks(bench: Driver, row_beats: int) -> Iterator[Array]:
    """Which lanes of each beat hold an element, for one packet after another."""
    lanes, rng = bench.spec.lanes, bench.rng
    row, empty = np.ones((row_beats, lanes), bool), np.zeros((1, lanes), bool)
    yield empty
    yield np.vstack([row[: -(-row_beats // 2)], empty])
    yield np.vstack([row & (np.arange(lanes) > 0), row, empty])
    yield np.vstack([~row, row[:1]])
    for share in (0.5,) if bench.quick else (0.1, 0.3, 0.5, 0.5, 0.7, 0.9):
        yield rng.random((rng.integers(row_beats, 2 * row_beats + 2), lanes)) < share


def _spread(bench: Driver, packet: Packet, mask: Array) -> Beats:
    """The packet's lanes in the places that `mask` gives, with noise in all others."""
    keep = np.repeat(mask.ravel(), bench.spec.input.lane_bytes)
    data = bench.rng.integers(0, 256, keep.size, np.uint8)
    data[keep] = bench.dirtied(packet)[: packet.size]
    return Beats(data, keep)


def _judge_rows(bench: Driver, operands: list[Array], results: Array, counts: Array) -> None:
    """`counts` has the elements in each row. Null lanes must have changed none of their results."""
    spec, ends = cast(LaneSpec, bench.spec), np.cumsum(counts)
    for start, end in zip(ends - counts, ends, strict=True):
        if end - start >= spec.shortest_row:
            job = spec.job(*(array[start:end] for array in operands))
            wrong = bench.judge(job, results[start:end])
            assert not wrong, f"beside null lanes: {wrong}"


async def null_lanes(bench: Driver) -> None:
    """A null lane keeps its place in the beat and in its row, and comes out null."""
    spec = bench.spec.for_jobs()
    row_beats = spec.row_beats if isinstance(spec, Rowwise) else _STRETCH
    bench.pace(0.2, 0.2)
    packets = [(mask, random_elements(bench, int(mask.sum()))) for mask in _masks(bench, row_beats)]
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
        counts = np.add.reduceat(mask.sum(axis=1), np.arange(0, len(mask), row_beats))
        _judge_rows(bench, operands, spec.output.decode(data[keep], int(mask.sum())), counts)
    await bench.expect_silence()


async def null_lanes_in_requests(bench: Driver) -> None:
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
        bench.send_beats(Beats(data, kept & (at // size != lane)))
        await check_reply(bench, request[: lane * size])
    longer = np.pad(data, (0, stream.beat_bytes))
    bench.send_beats(Beats(longer, np.arange(longer.size) < request.size))
    await check_reply(bench, longer)
    bench.send_beats(Beats(data[: stream.beat_bytes], np.zeros(stream.beat_bytes, bool)))
    await check_reply(bench, request[:0])
    await check_jobs(bench, stimulus.random_jobs(1))
    await bench.expect_silence()
