"""A cocotb test, run by test_split.py: cocotbext-axi's sources, each at its own pace."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

import sspu
from sspu.cocotb import Scoreboard

CORE = sspu.core("sub", n=8, lanes=2, user_bits=3, interface="split")
SIZES = (7, 1, 40, 2, 33)


def pauses(rng):
    while True:
        chance = rng.choice((0, 0.3, 0.9))
        yield from (rng.random() < chance for _ in range(12))


@cocotb.test
async def each_source_at_its_own_pace(dut):
    rng = random.Random(1)
    dut.aresetn.value = 0
    Clock(dut.aclk, 10, unit="ns").start(start_high=False)
    await ClockCycles(dut.aclk, 2)
    scoreboard = Scoreboard(dut, CORE)
    a, b = (AxiStreamSource(AxiStreamBus.from_prefix(dut, f"s_axis_{n}"), dut.aclk) for n in "ab")
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.aclk)
    for end in (a, b, sink):
        end.set_pause_generator(pauses(rng))
    dut.aresetn.value = 1
    for size in SIZES:
        a.send_nowait(
            AxiStreamFrame(rng.randbytes(size), tuser=list(rng.choices(range(8), k=size)))
        )
        b.send_nowait(rng.randbytes(size + size % 2))
    assert [len((await sink.recv()).tdata) for _ in SIZES] == list(SIZES)
    await scoreboard.drain()
    assert scoreboard.checked == sum(SIZES)
