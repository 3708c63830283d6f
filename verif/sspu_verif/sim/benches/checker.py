"""The bench's stream monitor, which also finds hangs and counts the handshake's cover points."""

import json
from collections import Counter
from pathlib import Path

from cocotb.simtime import get_sim_time
from cocotb.triggers import RisingEdge

from sspu_verif.compare.failure import input_of_beat

from ..monitor import InstancePins, PinValues, StreamMonitor, is_known, show
from .settings import HITS_FILE, spec_under_test

_POINTS = (
    _GAP := "the source pauses inside a packet",
    _HELD_OFF := "the core holds the source off",
    _STALL := "the sink stalls a beat",
    _LAST_STALL := "the sink stalls a last beat",
    _NO_GAP := "a packet is offered straight after another",
    _RESET_IN := "reset while a packet is part way in",
    _RESET_OUT := "reset while a beat is stalled",
)


async def check_power_up(pins: InstancePins) -> None:
    """Before its first reset a core may be unknown, as tools may ignore its initial values."""
    await RisingEdge(pins.clock)
    ready = pins.read("in_ready")
    assert ready in ("0", "X"), f"{pins.name('in_ready')} is {ready} at power-up"


class StreamChecker(StreamMonitor):
    """Create this just after a reset. It saves `hits` when the test ends.

    A valid beat has no X. With `own_ports`, the core is not ready in any cycle that follows an
    edge of reset. While `patience` is set, that many cycles with no beat taken and no packet
    finished is a hang.
    """

    def __init__(self, pins: InstancePins, hits: Counter[str], own_ports: bool) -> None:
        super().__init__(pins)
        self._settled.add("reset")
        self._hits, self._own_ports = hits, own_ports
        hits.update(dict.fromkeys(_POINTS, 0))
        self._was_reset, self._inside_packet, self._just_ended = True, False, False
        self.patience: int | None = None
        self.cycle = self.beats_out = self.last_out = self._idle = 0
        self.first_in: int | None = None
        # Since the last reset: the data of each beat in, and the cycle of each beat out.
        self._inputs: list[str] = []
        self.output_cycles: list[int] = []
        self._start_ns = get_sim_time("ns")

    def when(self, cycle: int) -> str:
        """A cycle of this test, and its time in the waveform."""
        return f"in cycle {cycle} (at {self._start_ns + 10 * cycle - 5:.0f} ns)"

    def _due(self) -> str:
        """The input whose result comes next, if there is one."""
        waiting = self._inputs[len(self.output_cycles) :][:1]
        if not waiting and self._pins.read("in_valid") == "1":
            waiting = [self._pins.read("in_data")]
        if not waiting or not is_known(waiting[0]):
            return ""
        beat = int(waiting[0], 2).to_bytes(len(waiting[0]) // 8, "little")
        return input_of_beat(spec_under_test(), beat)

    def fail(self, what: str) -> None:
        due = f"; the result of input {found} was due" if (found := self._due()) else ""
        raise AssertionError(f"{self.when(self.cycle)}, {what}{due}")

    def _fail(self, what: str) -> None:
        self.fail(what)

    async def _run(self) -> None:
        try:
            await super()._run()
        finally:
            Path(HITS_FILE).write_text(json.dumps(self._hits))

    def _sample(self) -> None:
        self.cycle += 1
        if self._was_reset and self._own_ports and (ready := self._pins.read("in_ready")) != "0":
            self._fail(
                f"{self._pins.name('in_ready')} is {ready} after an edge of reset, "
                "so a source that wakes first can lose beats"
            )
        self._was_reset = False
        self._idle += 1
        super()._sample()
        if self.patience is None:
            self._idle = 0
        elif self._idle > self.patience:
            self._fail(f"the core hung: no progress in {self._idle} cycles")

    def _on_reset(self) -> None:
        self._hits[_RESET_IN] += self._inside_packet
        self._hits[_RESET_OUT] += self._stalled is not None
        self._was_reset, self._inside_packet, self._idle = True, False, 0
        self._inputs, self.output_cycles = [], []

    def _watch_input(self) -> bool:
        ready, valid = self._high("in_ready"), self._pins.read("in_valid") == "1"
        if not valid:
            self._hits[_GAP] += self._inside_packet
            self._just_ended = False
        elif not ready:
            self._hits[_HELD_OFF] += 1
        else:
            self._inputs.append(self._pins.read("in_data"))
            self._hits[_NO_GAP] += self._just_ended
            self._just_ended = self._pins.read("in_last") == "1"
            self._inside_packet, self._idle = not self._just_ended, 0
            self.first_in = self.first_in or self.cycle
        return valid and ready

    def _on_output(self, beat: PinValues | None, taken: bool) -> None:
        if beat is None:
            return
        if not all(map(is_known, beat.values())):
            self._fail(f"{show(beat)} is valid but unknown")
        is_last = beat["out_last"] == "1"
        if taken:
            self.output_cycles.append(self.cycle)
            self.beats_out, self.last_out = self.beats_out + 1, self.cycle
            self._idle = 0 if is_last else self._idle
        else:
            self._hits[_LAST_STALL if is_last else _STALL] += 1
