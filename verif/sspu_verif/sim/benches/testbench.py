"""A clock, a reset, and cocotbext-axi's stream models around a core."""

import logging
import random
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Self

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.handle import HierarchyObject
from cocotb.simtime import get_sim_time
from cocotb.task import Task
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from sspu_golden.spec.wire import Packet
from sspu_verif.dut.roles import Pin
from sspu_verif.testplan.driver import PATIENCE, SparsePacket, StreamDriver, pauses, seeded

from .. import watchdog
from ..monitor import InstancePins
from .checker import StreamChecker, check_power_up
from .settings import settings, spec_under_test

_HITS: Counter[str] = Counter()

if (_seconds := settings().watchdog_seconds) is not None:
    watchdog.start(_seconds, get_sim_time)  # On loading, as Verilog can loop before any test.


class Testbench(StreamDriver):
    """Make one with `start`. Whatever a core must ignore in its input is filled with noise."""

    hits: Counter[str] = _HITS  # One count for all the tests of a run.

    def __init__(self, dut: HierarchyObject, test: str) -> None:
        super().__init__(spec_under_test(), seeded(settings().seed, test), settings().quick)
        self.dut = dut
        self.pins = {port.role: getattr(dut, port.name) for port in self.spec.ports}
        self._gap_filler: Task[None] | None = None
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        clock, reset = self.pins["clock"], self.pins["reset_n"]
        # The source has a reset of its own, so that it can wake before the core.
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), clock)
        self.sink = AxiStreamSink(
            AxiStreamBus.from_prefix(dut, "m_axis"), clock, reset, reset_active_level=False
        )

    @classmethod
    async def start(cls, dut: HierarchyObject, test: str) -> Self:
        """The bench for the test with this name, after one cycle of reset."""
        for port, value in settings().ties.items():
            getattr(dut, port).value = value
        getattr(dut, spec_under_test().pins["reset_n"].name).value = 1
        bench = cls(dut, test)
        bench.source.assert_reset(True)
        bench.sink.assert_reset(True)
        Clock(bench.pins["clock"], 10, "ns").start(start_high=False)
        own_ports = not settings().wiring.describes  # Only they promise a low tready in reset.
        streams = ("clock", "reset_n", "in_", "out_")
        pins = {p.role: Pin(p.name) for p in bench.spec.ports if p.role.startswith(streams)}
        watched = InstancePins(dut, pins, required=pins)
        if own_ports and not get_sim_time():
            cocotb.start_soon(check_power_up(watched))
        await bench.reset()
        bench.sink.assert_reset(False)
        bench.checker = StreamChecker(watched, bench.hits, own_ports)
        return bench

    checker: StreamChecker

    @classmethod
    def as_test(cls, name: str, scenario: Callable[[Self], Awaitable[None]]) -> object:
        """A cocotb test, whose failure says when it was found."""

        @cocotb.test(name=name)
        async def test(dut: HierarchyObject) -> None:
            bench = await cls.start(dut, name)
            try:
                await scenario(bench)
                await bench.finish()
            except AssertionError as fault:
                if "in cycle " in str(fault):
                    raise
                when = bench.checker.when(bench.checker.cycle)
                raise AssertionError(f"{fault}\n  found {when}") from fault

        return test

    async def finish(self) -> None:
        """Any checks that follow every scenario."""

    async def _begin_reset(self) -> None:
        await FallingEdge(self.pins["clock"])
        self.pins["reset_n"].value = 0
        self._hold_sources(True)
        await FallingEdge(self.pins["clock"])
        self.sink.clear()
        self._hold_sources(False)

    def _hold_sources(self, held: bool) -> None:
        """Put them in reset or take them out. Either way, they drop their packets."""
        self.source.clear()
        self.source.assert_reset(held)

    async def reset(self) -> None:
        await self._begin_reset()
        self.pins["reset_n"].value = 1

    async def reset_core_for_longer(self, cycles: int) -> None:
        async def release() -> None:
            await ClockCycles(self.pins["clock"], cycles, FallingEdge)
            self.pins["reset_n"].value = 1

        await self._begin_reset()
        cocotb.start_soon(release())

    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        for end, chance in ((self.source, gaps), (self.sink, stalls)):
            end.set_pause_generator(pauses(self._noise.spawn(1)[0], chance) if chance else None)
            end.pause = False
        if self._gap_filler is not None:
            self._gap_filler.cancel()
        self._gap_filler = cocotb.start_soon(self._fill_gaps_with_noise()) if gaps else None

    async def _fill_gaps_with_noise(self) -> None:
        """In a gap, a beat's signals mean nothing, so fill them with noise."""
        noise = random.Random(int(self._noise.spawn(1)[0].integers(1 << 62)))
        pins = [self.pins[f"in_{signal}"] for signal in self.spec.input.payload]
        while True:
            await FallingEdge(self.pins["clock"])
            if str(self.pins["in_valid"].value) == "0":
                for pin in pins:
                    pin.value = noise.getrandbits(len(pin))

    def hold_sink(self, cycles: int) -> None:
        async def release() -> None:
            await RisingEdge(self.pins["out_valid"])
            await self.wait(cycles)
            self.sink.pause = False

        self.sink.pause = True
        cocotb.start_soon(release())

    def send(self, packet: Packet) -> None:
        beats = self.dirtied(packet)
        self.send_beats(SparsePacket(beats, np.arange(beats.size) < packet.size))

    def send_beats(self, beats: SparsePacket) -> None:
        self.source.send_nowait(self._frame(beats))

    def _frame(self, beats: SparsePacket) -> AxiStreamFrame:
        stream = self.spec.input
        frame = AxiStreamFrame(beats.data.tobytes(), beats.keep.astype(int).tolist())
        if stream.user_bits:
            # A frame has a value for each byte, and a beat takes that of its last.
            noise = random.Random(int(self._noise.integers(1 << 62)))
            frame.tuser = [noise.getrandbits(stream.user_bits) for _ in beats.data]
        return frame

    async def receive_beats(self, patience: int = PATIENCE) -> SparsePacket:
        self.checker.patience = patience
        frame = await self.sink.recv(compact=False)
        self.checker.patience = None
        data = np.frombuffer(bytes(frame.tdata), np.uint8)
        keep = frame.tkeep if self.spec.output.has_keep else [1] * data.size
        return SparsePacket(data, np.array(keep, bool))

    async def receive(self, patience: int = PATIENCE) -> Packet:
        data, keep = await self.receive_beats(patience)
        kept = int(keep.sum())
        whole = keep[:kept].all() and data.size - kept < self.spec.output.beat_bytes
        assert whole, f"tkeep has a hole or an empty beat: it ends {(1 * keep[-32:]).tolist()}"
        return data[:kept]

    async def wait(self, cycles: int) -> None:
        await ClockCycles(self.pins["clock"], cycles)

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
