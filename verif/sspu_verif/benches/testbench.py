"""A clock, a reset, and cocotbext-axi's stream models around a core."""

import itertools
import logging
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any, Self

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.task import Task
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from sspu_golden.wire import Packet

from .checker import StreamChecker
from .driver import PATIENCE, Driver, seeded, spells
from .settings import settings, spec_under_test

_HITS: Counter[str] = Counter()


def pauses(rng: np.random.Generator, chance: float) -> Iterator[bool]:
    for running, paused in spells(rng):
        yield from (rng.random(running) < chance).tolist()
        yield from itertools.repeat(True, paused)


class Testbench(Driver):
    """Make one with `start`. Whatever a core must ignore in its input is filled with noise."""

    hits: Counter[str] = _HITS  # One count for all the tests of a run.

    def __init__(self, dut: Any, test: str) -> None:
        super().__init__(spec_under_test(), seeded(settings().seed, test), settings().quick)
        self.dut = dut
        self._babbling: Task[None] | None = None
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        timing = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), **timing)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), **timing)

    @classmethod
    async def start(cls, dut: Any, test: str) -> Self:
        """The bench for the test with this name, after one cycle of reset."""
        for port, value in settings().ties.items():
            getattr(dut, port).value = value
        dut.aresetn.value = 1
        bench = cls(dut, test)
        bench.source.assert_reset(True)
        bench.sink.assert_reset(True)
        Clock(dut.aclk, 10, "ns").start(start_high=False)
        await bench.reset()
        bench.source.assert_reset(False)
        bench.sink.assert_reset(False)
        bench.checker = StreamChecker(dut, bench.hits)
        return bench

    checker: StreamChecker

    async def reset(self) -> None:
        await FallingEdge(self.dut.aclk)
        self.dut.aresetn.value = 0
        await FallingEdge(self.dut.aclk)
        self.source.clear()
        self.sink.clear()
        self.dut.aresetn.value = 1

    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        for end, chance in ((self.source, gaps), (self.sink, stalls)):
            end.set_pause_generator(pauses(self._noise.spawn(1)[0], chance) if chance else None)
            end.pause = False
        if self._babbling is not None:
            self._babbling.cancel()
        self._babbling = cocotb.start_soon(self._babble()) if gaps else None

    async def _babble(self) -> None:
        """In a gap, tdata, tkeep and tlast mean nothing, so fill them with noise."""
        dut, noise = self.dut, random.Random(int(self._noise.spawn(1)[0].integers(1 << 62)))
        names = ("s_axis_tdata", "s_axis_tkeep", "s_axis_tlast")
        pins = [getattr(dut, name) for name in names if hasattr(dut, name)]
        while True:
            await FallingEdge(dut.aclk)
            if str(dut.s_axis_tvalid.value) == "0":
                for pin in pins:
                    pin.value = noise.getrandbits(len(pin))

    def hold_sink(self, cycles: int) -> None:
        async def release() -> None:
            await RisingEdge(self.dut.m_axis_tvalid)
            await self.wait(cycles)
            self.sink.pause = False

        self.sink.pause = True
        cocotb.start_soon(release())

    def send(self, packet: Packet) -> None:
        beats = self.dirtied(packet)
        keep = [1] * packet.size + [0] * (beats.size - packet.size)
        self.source.send_nowait(AxiStreamFrame(beats.tobytes(), keep))

    async def receive(self, patience: int = PATIENCE) -> Packet:
        self.checker.patience = patience
        frame = await self.sink.recv(compact=False)
        self.checker.patience = None
        data = np.frombuffer(bytes(frame.tdata), np.uint8)
        if not self.spec.output.has_keep:
            return data
        kept = sum(frame.tkeep)
        whole = all(frame.tkeep[:kept]) and data.size - kept < self.spec.output.beat_bytes
        assert whole, f"tkeep has a hole or an empty beat: it ends {frame.tkeep[-32:]}"
        return data[:kept]

    async def wait(self, cycles: int) -> None:
        await ClockCycles(self.dut.aclk, cycles)

    def take_span(self) -> int:
        first, self.checker.first_in = self.checker.first_in, None
        return 0 if first is None else self.checker.last_out - first + 1

    async def expect_silence(self, cycles: int = 100) -> None:
        self.pace()
        before = self.checker.beats_out
        await self.wait(cycles)
        assert self.checker.beats_out == before and self.sink.empty(), (
            "the core sent a beat that nothing asked for"
        )
