"""The Python side of the harness."""

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.formats import Array
from sspu_golden.sharing import Shared
from sspu_golden.spec import Job, LaneSpec, RegisterMapped
from sspu_golden.spec.wire import Exchange, Packet, carry_out
from sspu_hdl.design import Design
from sspu_verif.compare.failure import RtlError, beats_of, input_of_beat
from sspu_verif.dut import faults
from sspu_verif.dut.toplevel import Dut

from .build import Library, Recording, build_library
from .harness import Harness
from .isolated import IsolatedHarness

T = TypeVar("T")

PATIENCE = 1 << 20
"""Cycles with no beat taken and no packet finished, after which a core counts as hung."""
CYCLE_NS = 10
"""In a waveform, cycle N starts at N times this."""
WATCH = 256
"""Cycles after a job's last beat in which any further beat fails it."""
_LAST_WORD_CYCLES = 1  # From taking the last word of an image to writing it.
_SLICE = 1 << 16  # Cycles between returns to Python, for Ctrl-C and progress.
_DONE, _MORE, _HUNG, _FAULTY = range(4)
_FAULTS = (
    _BAD_KEEP := "the RTL sent a beat with a hole in tkeep, or a short one mid-packet",
    _UNASKED := "the RTL sent a beat that nothing asked for",
    "the RTL changed or withdrew a beat that had not been taken",
    "the RTL sent a beat whose tuser is not that of its input",
    "a handshake signal is X",
    UNKNOWN_RESULT := "a result, or its last, keep or user signal, is X",
    "the waveform is complete",
    "the RTL sent a beat whose tid is not that of its input",
    "the RTL raised fault, although its tid and its image were good",
)
_DATA, _IDS, _IMAGES = range(3)  # The harness's queues.

_libraries: weakref.WeakKeyDictionary[Design, dict[Hashable, Library]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Run(Generic[T]):
    """What the RTL gave, and the cycles from its first beat in to its last beat out."""

    output: T
    cycles: int


def _start(library: Library, fill: int, recording: Recording | None) -> Harness | IsolatedHarness:
    if library.command is None:
        return Harness(str(library.path))
    if recording is None:
        return IsolatedHarness(library.command, library.tables, {"SSPU_FILL": fill})
    command = [*library.command, f"+waves_from={CYCLE_NS * recording.first}"]
    cycles = {"SSPU_WAVES_FROM": recording.first, "SSPU_WAVES_TO": recording.last}
    return IsolatedHarness(command, library.tables, {"SSPU_FILL": fill, **cycles}, recording.path)


class Simulator:
    """One instance of a core, just out of reset. Not for several threads at once.

    Whenever the clock runs, queued packets go in and whatever comes out is kept. With no
    `backend`, the quickest that is faithful to the design is taken. `switch` names one more input
    of its Verilog. `from_verilog` is as for `build_library`, and `fill` is one of Verilator's
    `FILLS`. A `recording` is written once the simulator is closed.

    A member of a shared core behaves as a core of its own: its beats get its `tid`, and in a
    loadable core its image follows every reset. A whole shared core takes `ids` and `load`.
    """

    def __init__(
        self,
        design: Design,
        backend: str | None = None,
        switch: str | None = None,
        *,
        from_verilog: bool = False,
        fill: int = 2,
        recording: Recording | None = None,
    ) -> None:
        waves = recording is not None
        built, key = _libraries.setdefault(design, {}), (backend, switch, from_verilog, waves)
        if key not in built:
            dut = Dut(design, [switch] if switch else [])
            built[key] = build_library(dut, backend, from_verilog, waves)
        self.backend, self._spec = built[key].backend, design.spec
        self._harness = _start(built[key], fill, recording)
        self._close = weakref.finalize(self, self._harness.close)
        self._call = self._harness.call
        self.on_progress: Callable[[int], object] = lambda cycle: None
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self._close()

    @property
    def cycle(self) -> int:
        return self._call("now")

    @property
    def irq(self) -> bool:
        return bool(self._call("irq"))

    @property
    def packets_waiting(self) -> int:
        """Whole packets that have come out and not been taken by `receive`."""
        return self._call("packets_received")

    @property
    def anything_waiting(self) -> bool:
        """Whether any beat has come out and not been taken by `receive`."""
        return bool(self.packets_waiting or self._call("bytes_arriving"))

    @property
    def ready_in_reset(self) -> bool:
        """Whether the core has ever been ready for a beat in the cycle after a reset."""
        return bool(self._call("ready_in_reset"))

    def take_span(self) -> int:
        """Cycles from the first beat in to the last beat out, since this was last asked."""
        return self._call("take_span")

    def reset(self) -> None:
        """One cycle of reset. Packets not yet sent or taken are dropped."""
        self._call("reset")
        self._sparse = False
        # The packets of the latest `run`, and how many beats had come out before it.
        self._requests: list[Packet] = []
        self._earlier_beats = 0
        member, shared = self._spec, self._spec.hardware
        if member.membership and isinstance(shared, Shared) and isinstance(member, LaneSpec):
            self._call("use_context", member.membership.context)
            if shared.loadable:
                self.load(shared.image(member, member.membership.context))
                self._load_at_once()

    def _load_at_once(self) -> None:
        """A fault is left for the job to meet, as is one of an ordinary core's first cycles."""
        resume = False
        while self._call("run", 0, True, PATIENCE, _SLICE, resume) == _MORE:
            resume = True
        self.tick(_LAST_WORD_CYCLES)

    def _send_to(self, queue: int, data: Array) -> None:
        self._call("use_queue", queue)
        self._harness.send(np.ascontiguousarray(data, np.uint8).data)
        self._call("use_queue", _DATA)

    def _take_log(self, queue: int) -> bytearray:
        self._call("use_queue", queue)
        self._call("close_log")
        (log,) = self._harness.pop(1)
        self._call("use_queue", _DATA)
        return log

    def load(self, image: bytes) -> None:
        """Queue a packet for the load port. The clock does not run."""
        if "load_data" not in self._spec.pins or not image or len(image) % 4:
            raise InputError("an image is one or more 32-bit words, for a loadable core")
        self._send_to(_IMAGES, np.frombuffer(image, np.uint8))

    @property
    def images_unsent(self) -> int:
        return self._call("images_unsent")

    @property
    def context_fault(self) -> bool:
        """A shared core's output `fault`."""
        return bool(self._call("context_fault"))

    def take_ids(self) -> Array:
        """The `tid` of each beat that has come out since this was last asked, or since reset."""
        return np.frombuffer(self._take_log(_IDS), np.uint8)

    def take_image_starts(self) -> Array:
        """Likewise for each image begun: the beats since reset taken no later than its header."""
        return np.frombuffer(self._take_log(_IMAGES), np.int64)

    def stall(self, source: float = 0.3, sink: float = 0.3, seed: int = 1) -> None:
        """From now on, leave gaps and refuse beats at random, with these chances a cycle."""
        self._call("stall", int(source * 0xFFFFFFFF), int(sink * 0xFFFFFFFF), seed)

    def set_switch(self, value: int) -> None:
        self._call("switch", value)

    def tick(self, cycles: int = 1, *, until_irq: bool = False) -> None:
        for start in range(0, cycles, _SLICE):
            self._call("tick", min(cycles - start, _SLICE), until_irq)
            if until_irq and self.irq:
                return

    def send(self, packet: Packet | bytes, keep: Array | None = None, ids: ArrayLike = 0) -> None:
        """Queue a packet. The clock does not run.

        With `keep`, a flag for each byte, the packet is whole beats and any lane may be null. The
        first such packet after a reset must find nothing on its way. A whole shared core takes
        `ids`: one `tid` for all the beats, or one for each.
        """
        data = np.frombuffer(packet, np.uint8) if isinstance(packet, bytes) else packet
        if data.dtype != np.uint8 or not data.size:
            raise InputError("a packet is one or more bytes")
        if isinstance(self._spec, Shared):
            beats = -(-data.size // self._spec.input.beat_bytes)
            self._send_to(_IDS, np.broadcast_to(ids, beats))
        if keep is not None and not self._sparse and self._spec.input.has_keep:
            self._call("go_sparse")
            self._sparse = True
        if self._sparse:
            size = self._spec.input.beat_bytes
            flags = np.ones_like(data) if keep is None else np.asarray(keep, np.uint8)
            padded = (np.pad(part, (0, -data.size % size)) for part in (data, flags))
            data = np.hstack([part.reshape(-1, size) for part in padded])
        self._harness.send(np.ascontiguousarray(data).reshape(-1).data)

    def discard(self) -> None:
        """Stop both DMA engines where they are, and drop the packets that they hold."""
        self._call("discard")
        self._sparse = False

    def cycle_of(self, job: Job, index: int, earlier_jobs: int = 0) -> int:
        """When this result of the latest `run` came out, after so many copies of its job."""
        beats = beats_of(self._spec.for_jobs(), job)
        if beats is None:
            return self._call("cycle_of", -1)
        beat = earlier_jobs * (beats[-1] + 1) + beats[index]
        return self._call("cycle_of", self._earlier_beats + int(beat))

    def _error(self, cause: str, cycle: int, beats_out: int) -> RtlError:
        """It names the input whose result was due, if any was."""
        beat = left = beats_out - self._earlier_beats
        size = self._spec.input.beat_bytes
        for packet in self._requests:
            if data := packet[size * left :][:size].tobytes():
                return RtlError(cause, cycle, beat, input_of_beat(self._spec, data))
            left -= -(-packet.size // size)
        return RtlError(cause, cycle)

    def require_no_fault(self) -> None:
        """Raise the first fault of the handshake since the last reset."""
        if code := self._call("fault"):
            flags = code - len(_FAULTS) - 1
            cause = faults.describe(flags) if flags > 0 else _FAULTS[code - 1]
            raise self._error(cause, self._call("fault_cycle"), self._call("fault_beat"))

    def _run(self, packets: int, flush: bool, patience: int) -> None:
        resume = False
        while (status := self._call("run", packets, flush, patience, _SLICE, resume)) == _MORE:
            resume = True
            self.on_progress(self.cycle)
        if status == _HUNG:
            raise self._error(
                f"the RTL hung: no progress in {patience} cycles, with "
                f"{self._call('packets_unsent')} packets still to go in and "
                f"{max(packets - self.packets_waiting, 0)} to come out; it took "
                f"{self._call('beats_in')} beats and gave {self._call('beats_out')}",
                self.cycle - patience,
                self._call("beats_out"),
            )
        if status == _FAULTY:
            self.require_no_fault()

    def flush(self, patience: int = PATIENCE) -> None:
        """Run until the core has taken every queued packet and image."""
        self._run(0, True, patience)

    def receive(self, count: int = 1, patience: int = PATIENCE) -> list[Packet]:
        """Run until `count` packets have come out, and take them."""
        self._run(count, False, patience)
        if not self._sparse:
            return [np.frombuffer(packet, np.uint8) for packet in self._harness.pop(count)]
        packets = []
        for data, keep in (self.receive_beats() for _ in range(count)):
            kept = int(keep.sum())
            if not keep[:kept].all() or keep.size - kept >= self._spec.output.beat_bytes:
                raise HardwareError(_BAD_KEEP)
            packets.append(data[:kept])
        return packets

    def receive_beats(self, patience: int = PATIENCE) -> tuple[Packet, Array]:
        """The answer to a packet that was sent with `keep`: its whole beats, and their flags."""
        self._run(1, False, patience)
        packet = np.frombuffer(self._harness.pop(1)[0], np.uint8)
        if not self._sparse:
            return packet, np.ones(packet.size, bool)
        data, keep = packet.reshape(-1, 2, self._spec.output.beat_bytes).swapaxes(0, 1)
        return data.reshape(-1), keep.reshape(-1) != 0

    def expect_silence(self, cycles: int = WATCH) -> None:
        """Run on, and fail a core that has more to say than was taken from it."""
        self.tick(cycles)
        self.require_no_fault()
        if self.anything_waiting:
            raise RtlError(_UNASKED, self._call("cycle_of", -1))

    def _wait_for_valid(self, held: int, patience: int) -> None:
        self.stall(0, 1)
        first = self.cycle
        for _ in range(0, patience, held):
            self.tick(held)
            self.require_no_fault()
            if self._call("stalled"):
                return self.stall(0, 0)
        cause = "the RTL offers no beat until the sink is ready, which may be never"
        raise self._error(cause, first, self._call("beats_out"))

    def run(self, exchange: Exchange[T], patience: int = PATIENCE, held: int = 0) -> Run[T]:
        """With `held`, the sink waits that long after each batch, and until a beat is offered."""

        def answer(requests: list[Packet]) -> list[Packet]:
            self._requests += requests
            for packet in requests:
                self.send(packet)
            if held:
                self._wait_for_valid(held, patience)
            return self.receive(len(requests), patience)

        self.take_span()
        self._requests, self._earlier_beats = [], self._call("start_timing")
        output = carry_out(exchange, answer)
        cycles = self.take_span()
        self.flush(patience)
        self.expect_silence()
        return Run(output, cycles)

    def _access(self, write: bool, address: int, value: int) -> int:
        spec = self._spec
        if not (isinstance(spec, RegisterMapped) and 0 <= address < 1 << spec.address_bits):
            raise InputError(f"address {address:#x} is outside the control port")
        answer = self._call("access", write, address, value & 0xFFFFFFFF, 1 << 12)
        if answer < 0 or answer >> 32:
            outcome = "no response" if answer < 0 else "an error response"
            raise HardwareError(f"register {address:#x} gave {outcome}")
        return answer

    def read(self, address: int) -> int:
        return self._access(False, address, 0)

    def write(self, address: int, value: int) -> None:
        self._access(True, address, value)
