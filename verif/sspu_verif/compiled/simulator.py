"""The Python side of the harness."""

import ctypes
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from sspu_golden.errors import HardwareError, InputError
from sspu_golden.wire import Exchange, Packet, carry_out
from sspu_hdl.design import Design

from .build import build_library

T = TypeVar("T")

PATIENCE = 1 << 20
"""Cycles with no beat taken and no packet finished, after which a core counts as hung."""
_SLICE = 1 << 20  # Cycles between returns to Python, for Ctrl-C and progress.
_DONE, _MORE, _HUNG, _BAD_KEEP = range(4)

_libraries: weakref.WeakKeyDictionary[Design, dict[Any, ctypes.CDLL]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Run(Generic[T]):
    """What the RTL gave, and the cycles from its first beat in to its last beat out."""

    output: T
    cycles: int


class Simulator:
    """One instance of a core, just out of reset. Not for several threads at once.

    Whenever the clock runs, queued packets go in and whatever comes out is kept.
    """

    def __init__(self, design: Design, backend: str = "cxxrtl", switch: str | None = None) -> None:
        loaded = _libraries.setdefault(design, {})
        if (backend, switch) not in loaded:
            loaded[backend, switch] = ctypes.CDLL(str(build_library(design, backend, switch)))
        self._library = loaded[backend, switch]
        self._library.sim_new.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self._library.sim_new())
        weakref.finalize(self, self._library.sim_free, self._handle)
        self._address_limit = 1 << design.spec.CONTROL_ADDRESS_BITS
        self.on_progress: Callable[[int], object] = lambda cycle: None
        self.reset()

    def _call(self, name: str, *arguments: int) -> int:
        function = getattr(self._library, f"sim_{name}")
        function.restype = ctypes.c_int64
        return int(function(self._handle, *map(ctypes.c_int64, arguments)))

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

    def take_span(self) -> int:
        """Cycles from the first beat in to the last beat out, since this was last asked."""
        return self._call("take_span")

    def reset(self) -> None:
        """One cycle of reset. Packets not yet sent or taken are dropped."""
        self._call("reset")

    def stall(self, source: float = 0.3, sink: float = 0.3, seed: int = 1) -> None:
        """From now on, leave gaps and refuse beats at random, with these chances a cycle."""
        self._call("stall", int(source * 0xFFFFFFFF), int(sink * 0xFFFFFFFF), seed)

    def set_switch(self, value: int) -> None:
        self._call("switch", value)

    def tick(self, cycles: int = 1, *, until_irq: bool = False) -> None:
        self._call("tick", cycles, until_irq)

    def send(self, packet: Packet | bytes) -> None:
        """Queue a packet. The clock does not run."""
        data = np.frombuffer(packet, np.uint8) if isinstance(packet, bytes) else packet
        data = np.ascontiguousarray(data)
        if data.dtype != np.uint8 or not data.size:
            raise InputError("a packet is one or more bytes")
        self._call("send", data.ctypes.data, data.size)

    def discard(self) -> None:
        """Stop both DMA engines where they are, and drop the packets that they hold."""
        self._call("discard")

    def _run(self, packets: int, flush: bool, patience: int) -> None:
        resume = False
        while (status := self._call("run", packets, flush, patience, _SLICE, resume)) == _MORE:
            resume = True
            self.on_progress(self.cycle)
        if status == _HUNG:
            raise HardwareError(
                f"the RTL hung: no progress in {patience} cycles, with "
                f"{self._call('packets_unsent')} packets still to go in and "
                f"{max(packets - self.packets_waiting, 0)} to come out"
            )
        if status == _BAD_KEEP:
            raise HardwareError(
                "the RTL sent a beat with a hole in tkeep, or a short one mid-packet"
            )

    def flush(self, patience: int = PATIENCE) -> None:
        """Run until the core has taken every queued packet."""
        self._run(0, True, patience)

    def receive(self, count: int = 1, patience: int = PATIENCE) -> list[Packet]:
        """Run until `count` packets have come out, and take them."""
        self._run(count, False, patience)
        packets = []
        for _ in range(count):
            packets.append(np.empty(self._call("next_size"), np.uint8))
            self._call("pop", packets[-1].ctypes.data)
        return packets

    def run(self, exchange: Exchange[T], patience: int = PATIENCE) -> Run[T]:
        def answer(requests: list[Packet]) -> list[Packet]:
            for packet in requests:
                self.send(packet)
            return self.receive(len(requests), patience)

        self.take_span()
        return Run(carry_out(exchange, answer), self.take_span())

    def _access(self, write: bool, address: int, value: int) -> int:
        if not 0 <= address < self._address_limit:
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
