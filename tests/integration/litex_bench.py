"""The cocotb test of `litex_system`. Its settings come from the environment."""

import json
import os

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles
from cocotbext import axi

import sspu
from sspu_golden import manifest
from sspu_golden.spec import RegisterMapped
from sspu_golden.spec.wire import carry_out, interleave
from sspu_host.transport import Transport
from sspu_verif.compare.mismatch import describe_mismatches
from sspu_verif.testplan.driver import pauses
from sspu_verif.testplan.stimulus import Stimulus

SPEC = manifest.load(os.environ["MANIFEST"]).spec
RELEASES = json.loads(os.environ["RELEASES"])
"""The cycle in which each reset ends."""


class Ends(Transport):
    """The outer ends of the system, for a thread beside the simulation."""

    def __init__(self, dut, rng):
        front, back = (dut.clock, dut.reset_front), (dut.clock, dut.reset_back)
        self.source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "in"), *front)
        self.sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "out"), *back)
        self.sink.set_pause_generator(pauses(rng, 0.3))
        if isinstance(SPEC, RegisterMapped):
            self.bus = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "bus"), *front)

    @resume
    async def read(self, address):
        answer = await self.bus.read(address, 4)
        assert answer.resp == axi.AxiResp.OKAY, f"reading {address:#x}: {answer.resp!r}"
        return int.from_bytes(answer.data, "little")

    @resume
    async def write(self, address, value):
        answer = await self.bus.write(address, value.to_bytes(4, "little"))
        assert answer.resp == axi.AxiResp.OKAY, f"writing {address:#x}: {answer.resp!r}"

    @resume
    async def send(self, data):
        await self.source.send(bytes(data))

    @resume
    async def receive(self, size=None):
        return bytes((await self.sink.recv()).tdata)

    def answer(self, packets):
        for packet in packets:
            self.send(packet.tobytes())
        return [np.frombuffer(self.receive(), np.uint8) for _ in packets]


def run_jobs(ends, rng):
    jobs = Stimulus(SPEC, rng).random_jobs(4)
    results = carry_out(interleave([SPEC.exchange(job) for job in jobs]), ends.answer)
    for job, result in zip(jobs, results, strict=True):
        assert describe_mismatches(SPEC, job, result) is None


def run_device(ends, rng):
    device = sspu.Device(ends)
    for count in (1, 6, 37):
        a, b = rng.integers(-128, 128, (2, count))
        assert device.add(a, b, n=8).tolist() == np.clip(a + b, -128, 127).tolist()


async def release(dut, part):
    await ClockCycles(dut.clock, RELEASES[part])
    getattr(dut, f"reset_{part}").value = 0


@cocotb.test(timeout_time=300, timeout_unit="us")
async def between_litex_parts(dut):
    for part in RELEASES:
        getattr(dut, f"reset_{part}").value = 1
    rng = np.random.default_rng(1)
    ends = Ends(dut, rng.spawn(1)[0])
    Clock(dut.clock, 10, "ns").start(start_high=False)
    waking = {part: cocotb.start_soon(release(dut, part)) for part in RELEASES}
    await waking["front"]
    await bridge(run_device if isinstance(SPEC, RegisterMapped) else run_jobs)(ends, rng)
    await ClockCycles(dut.clock, 200)
    assert ends.sink.empty(), "a packet came that nothing asked for"
