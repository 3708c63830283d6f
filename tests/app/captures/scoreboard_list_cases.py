"""cocotb tests of a softmax that takes a row in a beat, for test_scoreboard.py."""

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge

import sspu
from sspu.cocotb import Scoreboard

CORE = sspu.core("softmax", n=4, b=0, length=3, lanes=3, out_bits=8)


async def play(dut, backwards):
    if hasattr(dut, "x0"):
        lanes, given, results = [dut.x0, dut.x1, dut.x2], "x0,x1,x2", ["y0", "y1", "y2"]
        result = ",".join(results[::-1] if backwards else results)
    else:
        lanes, given = [dut.x[lane] for lane in range(3)], "x"
        result = "y[0],y[0],y[1]" if backwards else "y"
    dut.v.value = 0
    Clock(dut.clk, 10, unit="ns").start(start_high=False)
    await RisingEdge(dut.clk)
    await RisingEdge(dut.clk)
    ports = {"clock": "clk", "in_valid": "v", "out_valid": "yv"}
    scoreboard = Scoreboard(dut, CORE, ports | {"in_data": given, "out_data": result}, within=170)
    for row in ([1, 2, 7], [3, 3, 3]):
        dut.v.value = 1
        for lane, code in zip(lanes, row, strict=True):
            lane.value = code
        await RisingEdge(dut.clk)
    dut.v.value = 0
    await scoreboard.drain()
    return scoreboard


@cocotb.test
async def sound(dut):
    scoreboard = await play(dut, backwards=False)
    assert scoreboard.checked == 6 and round(scoreboard.grade.worst_error, 2) == 169.67


@cocotb.test
async def faulty(dut):
    await play(dut, backwards=True)
