"""The bench's scenarios on the compiled simulator, which is some thousand times faster.

The jobs and the checks of results are cocotb's. Pauses have the same odds, but fall on other
cycles, and nothing here can see an X.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.sharing import Shared
from sspu_golden.spec import Spec
from sspu_golden.spec.wire import Packet
from sspu_verif.testplan import checks_for
from sspu_verif.testplan.contexts import ContextDriver
from sspu_verif.testplan.driver import (
    PATIENCE,
    HostProgram,
    SparsePacket,
    StreamDriver,
    long_pauses,
    seeded,
)

from .compiled import Simulator
from .transport import RtlTransport

_MOST_LONG_PAUSES = 100  # For a packet. Then only single pauses come, until it ends or hangs.


class CompiledDriver(StreamDriver):
    """None of its coroutines ever suspends, so they need no event loop."""

    def __init__(
        self, simulator: Simulator, spec: Spec, rng: np.random.Generator, quick: bool
    ) -> None:
        super().__init__(spec, rng, quick)
        self._simulator, self._held = simulator, 0
        self._timing = self._noise.spawn(1)[0]
        self._long_pauses = long_pauses(self._timing)
        self.pace()
        simulator.reset()
        simulator.take_span()

    def _stall(self, gaps: float, stalls: float) -> None:
        self._simulator.stall(gaps, stalls, int(self._timing.integers(1 << 62)))

    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        self._pace = (gaps, stalls)
        self._stall(gaps, stalls)

    def hold_sink(self, cycles: int) -> None:
        self._held = cycles

    def send(self, packet: Packet) -> None:
        self._simulator.send(self.dirtied(packet)[: packet.size])

    def _run_with_pauses(self) -> None:
        """Until a packet has come out, or the long pauses are used up."""
        simulator, (gaps, stalls) = self._simulator, self._pace
        if self._held:
            self._stall(gaps, 1)
            simulator.tick(2 * self._held)  # The harness cannot wait for tvalid, so allow for it.
            self._held = 0
            self._stall(gaps, stalls)
        for _ in range(_MOST_LONG_PAUSES if gaps or stalls else 0):
            if simulator.packets_waiting:
                break
            running, paused = next(self._long_pauses)
            simulator.tick(running)
            source_pauses = not stalls or (gaps and self._timing.integers(2))
            self._stall(*((1, stalls) if source_pauses else (gaps, 1)))
            simulator.tick(paused)
            self._stall(gaps, stalls)

    async def receive(self, patience: int = PATIENCE) -> Packet:
        self._run_with_pauses()
        return self._simulator.receive(1, patience)[0]

    def send_beats(self, beats: SparsePacket) -> None:
        self._simulator.send(*beats)

    async def receive_beats(self, patience: int = PATIENCE) -> SparsePacket:
        self._run_with_pauses()
        return SparsePacket(*self._simulator.receive_beats(patience))

    async def wait(self, cycles: int) -> None:
        self._simulator.tick(cycles)

    async def reset(self) -> None:
        self._simulator.reset()

    async def reset_core_for_longer(self, cycles: int) -> None:
        """The harness's source is awake in the first cycle after a reset, and no sooner."""
        self._simulator.reset()
        assert not self._simulator.ready_in_reset, "the core is ready after an edge of reset"

    async def expect_silence(self, cycles: int = 100) -> None:
        self.pace()
        self._simulator.expect_silence(cycles)

    def take_span(self) -> int:
        return self._simulator.take_span()


class CompiledContextDriver(CompiledDriver, ContextDriver):
    """For a whole shared core."""

    def send(self, packet: Packet) -> None:
        self._simulator.send(self.dirtied(packet)[: packet.size], ids=self.ids)

    def send_beats(self, beats: SparsePacket) -> None:
        self._simulator.send(*beats, ids=self.ids)

    def load(self, data: bytes) -> None:
        self._simulator.load(data)

    @property
    def images_unsent(self) -> int:
        return self._simulator.images_unsent

    @property
    def context_fault(self) -> bool:
        return self._simulator.context_fault

    def take_ids(self) -> Array:
        return self._simulator.take_ids()

    def take_image_starts(self) -> Array:
        return self._simulator.take_image_starts()


Replay = Callable[[Simulator], None]
"""One of the bench's tests, on the compiled simulator. It raises if the core fails."""


def replays(spec: Spec, seed: int, *, quick: bool = False, long: bool = False) -> dict[str, Replay]:
    """The bench's tests by name, in its order. `long` adds those that are too long for cocotb."""
    checks = checks_for(spec)
    tests = {**checks.scenarios(spec, quick), **(checks.long_scenarios(spec) if long else {})}
    driver = CompiledContextDriver if isinstance(spec, Shared) else CompiledDriver

    def replay(name: str, simulator: Simulator) -> None:
        test, rng = tests[name], seeded(seed, name)
        if isinstance(test, HostProgram):
            simulator.reset()
            test.run(RtlTransport(simulator, stalls=0.3), rng)
        else:
            with suppress(StopIteration):
                test(driver(simulator, spec, rng, quick)).send(None)

    return {name: partial(replay, name) for name in tests}
