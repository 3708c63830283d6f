"""cocotb tests of a loadable core with three contexts and one lane, for test_scoreboard.py."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge

import sspu
from sspu.cocotb import Scoreboard

UNIT = sspu.load("unit.json")
LATER = UNIT.fit(sspu.load("later.json"))
FIRST, SECOND = UNIT.members[:2]
rng = random.Random(1)


async def start(dut, core=UNIT, fitted=(LATER,)):
    dut.aresetn.value, dut.m_axis_tready.value = 0, 1
    dut.s_axis_tvalid.value = dut.s_axis_load_tvalid.value = 0
    Clock(dut.aclk, 10, unit="ns").start(start_high=False)
    scoreboard = Scoreboard(dut, core, fitted=fitted)
    await ClockCycles(dut.aclk, 2)
    dut.aresetn.value = 1
    return scoreboard


async def offer(dut, bus, **pins):
    for pin, value in {**pins, "valid": 1}.items():
        getattr(dut, f"{bus}_t{pin}").value = value
    await RisingEdge(dut.aclk)
    while not getattr(dut, f"{bus}_tready").value:
        await RisingEdge(dut.aclk)
    getattr(dut, f"{bus}_tvalid").value = 0


async def load(dut, *images):
    for image in images:
        for at in range(0, len(image), 4):
            word = int.from_bytes(image[at : at + 4], "little")
            await offer(dut, "s_axis_load", data=word, last=at + 4 == len(image))


async def send(dut, ids):
    """Packets of three beats."""
    for tid in ids:
        for beat in range(3):
            await offer(dut, "s_axis", data=rng.getrandbits(8), id=tid, last=beat == 2)


@cocotb.test
async def sound(dut):
    scoreboard = await start(dut)
    sending = cocotb.start_soon(send(dut, [0, 1, 0, 0, 3, 1] * 10))
    await load(dut, FIRST.image(0), SECOND.image(1), FIRST.image(1)[:-4], LATER.image(1))
    await load(dut, SECOND.image(0))
    await sending
    await scoreboard.drain()
    assert scoreboard.checked == 150 and dut.fault.value


@cocotb.test
async def faulty_with_an_unknown_image(dut):
    scoreboard = await start(dut, fitted=())
    await load(dut, LATER.image(2))
    await send(dut, [2])
    await scoreboard.drain()


@cocotb.test
async def faulty_with_a_changed_table(dut):
    scoreboard = await start(dut)
    await load(dut, FIRST.image(0))
    await ClockCycles(dut.aclk, 2)
    for word in dut.datapath_lane0_results_table:
        word.value = 1
    await send(dut, [0])
    await scoreboard.drain()


@cocotb.test
async def faulty_with_a_fault_for_nothing(dut):
    await start(dut)
    await ClockCycles(dut.aclk, 3)
    dut.fault.value = 1
    await ClockCycles(dut.aclk, 3)
