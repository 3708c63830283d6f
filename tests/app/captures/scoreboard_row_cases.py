"""cocotb tests of a core with rows or channels, on two 8-bit lanes, for test_scoreboard.py."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

import sspu
from sspu.cocotb import Scoreboard

# Each beat's tkeep and tlast: a full row, one with null lanes, a short one, and a full one.
BEATS = [(3, 0), (3, 0), (1, 0), (2, 0), (3, 1), (3, 0), (3, 1)]


async def play(dut, core):
    rng = random.Random(1)
    dut.aresetn.value, dut.s_axis_tvalid.value, dut.m_axis_tready.value = 0, 0, 1
    Clock(dut.aclk, 10, unit="ns").start(start_high=False)
    scoreboard = Scoreboard(dut, core)
    await ClockCycles(dut.aclk, 2)
    dut.aresetn.value, dut.s_axis_tvalid.value = 1, 1
    for dut.s_axis_tkeep.value, dut.s_axis_tlast.value in BEATS:
        dut.s_axis_tdata.value = rng.getrandbits(16)
        await RisingEdge(dut.aclk)
        while not dut.s_axis_tready.value:
            await RisingEdge(dut.aclk)
    dut.s_axis_tvalid.value = 0
    await scoreboard.drain()
    return scoreboard


@cocotb.test
async def sound(dut):
    core = sspu.load("rows.json")
    assert (await play(dut, core)).checked == (8 if core.kind == "rmsnorm" else 12)


@cocotb.test
async def faulty(dut):
    await play(dut, sspu.core("softmax", n=8, b=2, length=4, lanes=2))
