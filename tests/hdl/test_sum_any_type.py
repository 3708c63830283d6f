from functools import cache

import numpy as np
import pytest
from amaranth import ResetInserter

from sspu_golden.cores.sum import Sum, any_type_exchange, any_type_reply
from sspu_golden.cores.sum.packets import any_type_framing
from sspu_golden.cores.sum.types import ALL_SUM_TYPES, SumTypes
from sspu_golden.formats import FLOATS
from sspu_hdl.cores.sum import AnyTypeSum
from sspu_hdl.design import Design
from sspu_verif.compare.mismatch import describe_mismatches
from sspu_verif.cores.sum.stimulus import (
    corner_jobs,
    cycles_for_two_rows,
    damaged_requests,
    ordinary_tile,
)
from sspu_verif.sim.compiled import Simulator
from sspu_verif.testplan.stimulus.floats import addend_pairs

each_lanes = pytest.mark.parametrize("lanes", [1, pytest.param(4, marks=pytest.mark.long)])
each_types = pytest.mark.parametrize(
    "types", ALL_SUM_TYPES, ids=lambda types: f"{types.element.name}-{types.total.name}"
)


class ResetAfterEachReply(AnyTypeSum):
    """As in the device."""

    def elaborate(self, platform):
        replied = self.o.valid & self.o.ready & self.o.payload.last
        return ResetInserter(replied)(super().elaborate(platform))


class AnyTypeDesign(Design):
    def engine(self):
        return ResetAfterEachReply(lanes=self.spec.lanes)


@cache
def any_type_design(lanes):
    return AnyTypeDesign(Sum(dtype="uint32", lanes=lanes))  # It has the same streams.


def assert_matches(simulator, spec, tile, dim, max_words=15_872):
    exchange = any_type_exchange(spec.types, tile, dim, lanes=spec.lanes, max_words=max_words)
    mismatches = describe_mismatches(spec, spec.job(tile, dim=dim), simulator.run(exchange).output)
    assert mismatches is None, mismatches


@each_lanes
@each_types
def test_one_engine_gives_the_bits_of_every_core(types, lanes):
    spec = Sum(dtype=types.element.name, accumulate=types.total.name, lanes=lanes)
    simulator, rng = Simulator(any_type_design(lanes)), np.random.default_rng(1)
    simulator.stall()
    for job in corner_jobs(spec):
        assert_matches(simulator, spec, *job.operands, job.arguments["dim"])
    for dim, shape in [(0, (3, 301)), (1, (9, 29))]:
        assert_matches(
            simulator, spec, ordinary_tile(types.element, rng, *shape), dim, max_words=40
        )


@each_lanes
def test_any_request_draws_the_modelled_reply_as_types_change(lanes):
    simulator, rng = Simulator(any_type_design(lanes)), np.random.default_rng(2)
    simulator.stall(sink=0.6)
    framing, requests = any_type_framing(lanes), []
    for types in ALL_SUM_TYPES:
        requests += damaged_requests(framing, types, rng)
        for dim in (0, 1):
            requests.append(framing.request(types, dim, ordinary_tile(types.element, rng, 70, 3)))
    requests += [rng.integers(0, 256, 4 * words, np.uint8) for words in range(1, 30)]
    requests = [requests[index] for index in rng.permutation(len(requests))]
    for request in requests:
        simulator.send(request)
    for request, reply in zip(requests, simulator.receive(len(requests)), strict=True):
        np.testing.assert_array_equal(reply, any_type_reply(request, lanes=lanes))


@pytest.mark.parametrize("dtype", ["fp16", "bf16"])
def test_short_floats_round_once_and_widen_exactly(dtype):
    fmt, simulator = FLOATS[dtype], Simulator(any_type_design(1))
    pairs = np.stack(addend_pairs(fmt, np.random.default_rng(3), 50_000), axis=1)
    assert_matches(simulator, Sum(dtype=dtype), pairs, 0)
    every_pattern = fmt.from_bits(np.arange(1 << 16)).reshape(-1, 1)
    assert_matches(simulator, Sum(dtype=dtype, accumulate="fp32"), every_pattern, 0)


@pytest.mark.long
@pytest.mark.parametrize("lanes", [2, 8, 16])
def test_rows_of_any_length_keep_their_rate_behind_a_deep_tree_of_lanes(lanes):
    types, simulator = SumTypes.named("int8"), Simulator(any_type_design(lanes))
    for chunks in range(1, 21):
        tile = ordinary_tile(types.element, np.random.default_rng(1), 400, chunks * lanes)
        short, long = (
            simulator.run(any_type_exchange(types, part, 0, lanes=lanes, max_words=1 << 16)).cycles
            for part in (tile[:200], tile)
        )
        assert long - short <= 100 * cycles_for_two_rows(chunks, 0, least=0) + 20, chunks
