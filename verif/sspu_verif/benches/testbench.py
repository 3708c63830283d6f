"""A clock, a reset, and cocotbext-axi's stream models around a core."""

import itertools
import logging
from collections.abc import Iterator
from typing import Any, Self, TypeVar

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

from sspu_golden.wire import Exchange, Packet, Stream

from .checker import StreamChecker
from .settings import settings, spec_under_test

T = TypeVar("T")

_PATIENCE = 5000
_PATIENCE_PER_BEAT = 16  # A core may take a whole packet in before it starts on it.


def pauses(rng: np.random.Generator, chance: float) -> Iterator[bool]:
    """Single pauses at random, and now and then one long enough to fill or drain a pipeline."""
    while True:
        yield from (rng.random(int(rng.integers(20, 200))) < chance).tolist()
        yield from itertools.repeat(True, int(rng.integers(0, 50)))


def _spare_bits(stream: Stream) -> Packet:
    """The bits of one lane that carry nothing."""
    masks = []
    for fmt in stream.fields:
        size = stream.field_bytes(fmt)
        masks.append(((1 << 8 * size) - (1 << fmt.bits)).to_bytes(size, "little"))
    return np.frombuffer(b"".join(masks), np.uint8)


class Testbench:
    """Make one with `start`. Whatever a core must ignore in its input is filled with noise."""

    def __init__(self, dut: Any, test: str) -> None:
        self.dut, self.spec, self.rng = dut, spec_under_test(), settings().rng(test)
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
        bench.checker = StreamChecker(dut)
        return bench

    checker: StreamChecker

    async def reset(self) -> None:
        """Hold reset for exactly one rising edge, and forget the packets in flight."""
        await FallingEdge(self.dut.aclk)
        self.dut.aresetn.value = 0
        await FallingEdge(self.dut.aclk)
        self.source.clear()
        self.sink.clear()
        self.dut.aresetn.value = 1

    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        """Set the chance in each cycle that the source waits, and that the sink does."""
        for end, chance in ((self.source, gaps), (self.sink, stalls)):
            end.set_pause_generator(pauses(self.rng.spawn(1)[0], chance) if chance else None)
            end.pause = False

    def send(self, packet: Packet) -> None:
        stream = self.spec.input
        size = packet.size + -packet.size % stream.beat_bytes
        noise = self.rng.integers(0, 256, size, np.uint8)
        spare = np.resize(_spare_bits(stream), packet.size)
        noise[: packet.size] = packet ^ (noise[: packet.size] & spare)
        keep = [1] * packet.size + [0] * (size - packet.size)
        self.source.send_nowait(AxiStreamFrame(noise.tobytes(), keep))

    async def receive(self, patience: int = _PATIENCE) -> Packet:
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

    async def exchange(self, exchange: Exchange[T]) -> T:
        try:
            requests = next(exchange)
            while True:
                for packet in requests:
                    self.send(packet)
                beats = max((p.size for p in requests), default=0) // self.spec.input.beat_bytes
                patience = _PATIENCE + _PATIENCE_PER_BEAT * beats
                requests = exchange.send([await self.receive(patience) for _ in requests])
        except StopIteration as stop:
            result: T = stop.value
        return result

    async def expect_silence(self, cycles: int = 100) -> None:
        self.pace()
        before = self.checker.beats_out
        await ClockCycles(self.dut.aclk, cycles)
        assert self.checker.beats_out == before and self.sink.empty(), (
            "the core sent a beat that nothing asked for"
        )
