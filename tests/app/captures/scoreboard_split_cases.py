"""A cocotb test of a shared `add` whose operands come apart, for test_scoreboard.py."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

import sspu
from sspu.cocotb import Scoreboard

BEATS = 60


async def send(dut, operand, rng):
    """Between beats, tid says something else."""
    bus = {pin: getattr(dut, f"s_axis_{operand}_t{pin}") for pin in ("data", "valid", "ready")}
    for _ in range(BEATS):
        tid = rng.getrandbits(1)
        bus["data"].value, bus["valid"].value = rng.getrandbits(8), 1
        if operand == "a":
            dut.s_axis_a_tid.value = tid
        await RisingEdge(dut.aclk)
        while not bus["ready"].value:
            await RisingEdge(dut.aclk)
        bus["valid"].value = 0
        if operand == "a":
            dut.s_axis_a_tid.value = 1 - tid
        await ClockCycles(dut.aclk, rng.randint(1, 4))


@cocotb.test
async def tid_counts_as_the_first_operand_is_taken(dut):
    dut.aresetn.value, dut.m_axis_tready.value, dut.s_axis_a_tlast.value = 0, 1, 0
    dut.s_axis_a_tvalid.value = dut.s_axis_b_tvalid.value = 0
    Clock(dut.aclk, 10, unit="ns").start(start_high=False)
    scoreboard = Scoreboard(dut, sspu.load("unit.json"))
    await ClockCycles(dut.aclk, 2)
    dut.aresetn.value = 1
    for sending in [cocotb.start_soon(send(dut, name, random.Random(name))) for name in "ab"]:
        await sending
    await scoreboard.drain()
    assert scoreboard.checked == BEATS
