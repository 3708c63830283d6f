"""cocotb tests of adder.v, run by test_scoreboard.py."""

import random

import cocotb
import pytest
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

import sspu
from sspu.cocotb import Scoreboard

CORE = sspu.core("add", n=8, lanes=2)
BEATS = 30


async def play(dut, fault=0, *, reset_at=None, drain=True, **options):
    rng = random.Random(1)
    dut.fault.value, dut.aresetn.value, dut.s_axis_tvalid.value = fault, 0, 0
    Clock(dut.aclk, 10, unit="ns").start(start_high=False)
    scoreboard = Scoreboard(dut, CORE, **options)
    await ClockCycles(dut.aclk, 2)
    for beat in range(BEATS):
        dut.aresetn.value = beat != reset_at
        dut.s_axis_tdata.value = rng.getrandbits(32)
        dut.s_axis_tkeep.value = [0b1111, 0b1100, 0b0000][beat % 3]
        dut.s_axis_tlast.value = beat == BEATS - 1
        dut.s_axis_tvalid.value = 1
        while True:
            dut.m_axis_tready.value = rng.random() < 0.6
            await RisingEdge(dut.aclk)
            dut.aresetn.value = 1
            if dut.s_axis_tready.value:
                break
    dut.s_axis_tvalid.value, dut.m_axis_tready.value = 0, 1
    if drain:
        await ClockCycles(dut.aclk, 4)
    return scoreboard


@cocotb.test
async def sound(dut):
    scoreboard = await play(dut)
    await scoreboard.drain()
    assert (scoreboard.checked, scoreboard.pending) == (BEATS, 0)


@cocotb.test
async def sound_through_a_reset(dut):
    assert 0 < (await play(dut, reset_at=10)).checked < BEATS


@cocotb.test
async def sound_to_the_very_last_edge(dut):
    await play(dut, drain=False)
    await RisingEdge(dut.aclk)


@cocotb.test
async def sound_within_a_bound_on_named_pins(dut):
    assert (await play(dut, 1, within=1.5)).grade.worst_error == 1
    assert (await play(dut, 0, ports={"out_data": "held[15:0]"})).checked == BEATS


@cocotb.test
async def sound_refusals(dut):
    for ports, words in [
        ({"out_data": "y"}, "no signal y for out_data.*m_axis_tdata"),
        ({"out_data": "held[11:0]"}, "12 bits where the core has 16"),
        ({"out_data": "held[16:1]"}, "no slice"),
        ({"result": "held"}, "no role"),
    ]:
        with pytest.raises(sspu.InputError, match=words):
            Scoreboard(dut, CORE, ports)


@cocotb.test
@cocotb.parametrize(fault=range(1, 10))
async def faulty(dut, fault):
    await play(dut, fault)


@cocotb.test
async def faulty_at_the_bound(dut):
    await play(dut, 1, within=1)


@cocotb.test
async def faulty_as_it_ends_early(dut):
    await play(dut, drain=False)


@cocotb.test
async def faulty_as_it_hangs_until_a_reset(dut):
    await play(dut, 6)
    await ClockCycles(dut.aclk, 40)
    dut.aresetn.value = 0
    await ClockCycles(dut.aclk, 2)


@cocotb.test
async def faulty_as_it_takes_no_more_input(dut):
    await play(dut)
    dut.fault.value, dut.s_axis_tvalid.value = 10, 1
    await ClockCycles(dut.aclk, 400)


@cocotb.test
async def faulty_as_the_reset_is_taken_upside_down(dut):
    await play(dut, ports={"reset": "aresetn"})
