"""The queues of the row buffers, of `sum` and of the device's readers."""

import random
from collections import deque

import pytest
from amaranth import Module, Signal
from amaranth.sim import Simulator

from sspu_hdl.parts.queue import MemoryQueue, RunOnQueue, SpreadQueue, next_address


def simulate(hardware, bench):
    simulator = Simulator(hardware)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


@pytest.mark.parametrize("bits", range(1, 15))
def test_a_pointer_visits_every_address_once(bits):
    m, address, seen = Module(), Signal(bits), set()
    m.d.sync += address.eq(next_address(address))

    async def bench(ctx):
        for _ in range(1 << bits):
            seen.add(ctx.get(address))
            await ctx.tick()
        assert ctx.get(address) == 0

    simulate(m, bench)
    assert len(seen) == 1 << bits


def levels_reached(queue, *, delay, pushing):
    """Checks the order, for a source that acts on `has_room` some cycles late."""
    inside, levels, rng = deque(), set(), random.Random(1)
    had_room = deque([False] * delay)
    period = max(200, 10 * delay)  # Each stall must outlast the source's run-on.

    async def bench(ctx):
        for cycle in range(2000):
            push = had_room.popleft() and rng.random() < pushing
            ready = rng.random() < 2 * (cycle % period) / period - 0.5
            ctx.set(queue.push, push)
            ctx.set(queue.entry, cycle)
            ctx.set(queue.o.ready, ready)
            if ready and ctx.get(queue.o.valid):
                assert ctx.get(queue.o.payload) == inside.popleft()
            inside.extend([cycle] * push)
            levels.add(len(inside))
            had_room.append(ctx.get(queue.has_room))
            await ctx.tick()

    simulate(queue, bench)
    return levels


@pytest.mark.parametrize(("read_stages", "bank_words"), [(1, None), (2, None), (2, 2)])
def test_entries_keep_their_order_when_room_is_seen_a_cycle_late(read_stages, bank_words):
    queue = MemoryQueue(16, depth=8, read_stages=read_stages, bank_words=bank_words)
    most = 8 + read_stages + bool(bank_words)
    assert levels_reached(queue, delay=1, pushing=0.7) == set(range(most + 1))


def test_a_spread_queue_loses_none_of_the_entries_in_flight():
    queue = SpreadQueue(16, depth=8, read_stages=2, bank_words=2)
    assert max(levels_reached(queue, delay=1, pushing=1)) == 8 + 14


@pytest.mark.parametrize(
    ("in_flight", "most"), [(0, 11), (5, 16), (6, 25), (13, 32), (14, 25), (22, 67), (53, 131)]
)
def test_a_source_that_is_slow_to_stop_loses_nothing(in_flight, most):
    queue = RunOnQueue(16, in_flight=in_flight)
    assert max(levels_reached(queue, delay=in_flight + 1, pushing=1)) == most
