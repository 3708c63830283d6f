"""Scenarios, and what they can do to a core, whichever simulator runs them."""

import itertools
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Job, Spec
from sspu_golden.spec.wire import Exchange, Packet, Stream
from sspu_host.transport import Transport
from sspu_verif.compare.mismatch import describe_mismatches

T = TypeVar("T")

PATIENCE = 5000
"""Cycles without progress after which a core has hung."""
_PATIENCE_PER_BEAT = 16  # A core may take a whole packet in before it starts on it.


def seeded(seed: int, test: str) -> np.random.Generator:
    """Each test has its own sequence, so it replays alone as it ran with the others."""
    return np.random.default_rng([seed, zlib.crc32(test.encode())])


def long_pauses(rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """The cycles before each pause that can fill or drain a pipeline, and the cycles in it."""
    while True:
        yield int(rng.integers(20, 200)), int(rng.integers(0, 50))


def pauses(rng: np.random.Generator, chance: float) -> Iterator[bool]:
    """Whether to pause in each cycle: by `chance`, and in the long pauses."""
    for running, paused in long_pauses(rng):
        yield from (rng.random(running) < chance).tolist()
        yield from itertools.repeat(True, paused)


def _spare_bits(stream: Stream) -> Packet:
    """The bits of one lane that carry nothing."""
    masks = []
    for fmt in stream.fields:
        size = stream.field_bytes(fmt)
        masks.append(((1 << 8 * size) - (1 << fmt.bits)).to_bytes(size, "little"))
    return np.frombuffer(b"".join(masks), np.uint8)


class SparsePacket(NamedTuple):
    """A packet in whole beats, with its null lanes. `keep` has a flag for each byte of `data`."""

    data: Packet
    keep: Array


class StreamDriver(ABC):
    """Both ends of a core's streams. `hits` counts cover points, where they are wanted."""

    hits: Counter[str] | None = None

    def __init__(self, spec: Spec, rng: np.random.Generator, quick: bool) -> None:
        self.spec, self.rng, self.quick = spec, rng, quick
        # Its own sequence, so that scenarios draw the same jobs on every simulator.
        (self._noise,) = rng.spawn(1)

    def admitted(self, job: Job) -> Job:
        """The job with only such inputs as the hardware is meant for."""
        return job

    def judge(self, job: Job, result: Array) -> str | None:
        """What is wrong with a result, if anything."""
        return describe_mismatches(self.spec.for_jobs(), job, result)

    def dirtied(self, packet: Packet) -> Packet:
        """The packet with noise in its spare bits, and padded to whole beats with noise."""
        stream = self.spec.input
        noise = self._noise.integers(
            0, 256, packet.size + -packet.size % stream.beat_bytes, np.uint8
        )
        spare = np.resize(_spare_bits(stream), packet.size)
        noise[: packet.size] = packet ^ (noise[: packet.size] & spare)
        return noise

    def patience(self, requests: list[Packet]) -> int:
        beats = max((packet.size for packet in requests), default=0) // self.spec.input.beat_bytes
        return self.patience_for(beats)

    def patience_for(self, beats: int) -> int:
        return PATIENCE + _PATIENCE_PER_BEAT * beats

    async def exchange(self, exchange: Exchange[T]) -> T:
        try:
            requests = next(exchange)
            while True:
                for packet in requests:
                    self.send(packet)
                patience = self.patience(requests)
                requests = exchange.send([await self.receive(patience) for _ in requests])
        except StopIteration as stop:
            result: T = stop.value
        return result

    @abstractmethod
    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        """Set the chance in each cycle that the source waits, and that the sink does."""

    @abstractmethod
    def hold_sink(self, cycles: int) -> None:
        """Take nothing until a beat has been on offer for this long."""

    @abstractmethod
    def send(self, packet: Packet) -> None:
        """Queue a packet, with noise in every bit that the core must ignore."""

    @abstractmethod
    async def receive(self, patience: int = PATIENCE) -> Packet: ...

    @abstractmethod
    def send_beats(self, beats: SparsePacket) -> None:
        """Queue a packet just as it is."""

    @abstractmethod
    async def receive_beats(self, patience: int = PATIENCE) -> SparsePacket: ...

    @abstractmethod
    async def wait(self, cycles: int) -> None: ...

    @abstractmethod
    async def reset(self) -> None:
        """Hold reset for exactly one rising edge, and forget the packets in flight."""

    @abstractmethod
    async def reset_core_for_longer(self, cycles: int) -> None:
        """Like `reset`, but the core stays in it for this long after the source has left it."""

    @abstractmethod
    async def expect_silence(self, cycles: int = 100) -> None: ...

    @abstractmethod
    def take_span(self) -> int:
        """Cycles from the first beat in to the last beat out, since this was last asked."""


Scenario = Callable[[StreamDriver], Coroutine[object, None, None]]
"""A test of a streaming core. It raises if the core fails."""


class ClockedTransport(Transport):
    """A transport to a simulated device, which knows the simulated time."""

    @property
    @abstractmethod
    def cycle(self) -> int: ...


@dataclass(frozen=True)
class HostProgram:
    """A test of a register-mapped core: blocking code that drives it as a host would."""

    run: Callable[[ClockedTransport, np.random.Generator], None]
