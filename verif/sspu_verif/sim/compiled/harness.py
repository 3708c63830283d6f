"""The calls of harness.cpp. As a script, `harness.py LIBRARY SECONDS` serves them over pipes.

It imports only the standard library, so that such a process starts at once.
"""

import ctypes
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any

STUCK = 3
"""The exit status of a process whose simulated time stood still."""


@cache
def _load(path: str) -> ctypes.CDLL:
    return ctypes.CDLL(path)


class Harness:
    """One instance of a compiled core."""

    def __init__(self, path: str) -> None:
        self._library = _load(path)
        self._library.sim_new.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(self._library.sim_new())

    def call(self, name: str, *arguments: int) -> int:
        function = getattr(self._library, f"sim_{name}")
        function.restype = ctypes.c_int64
        return int(function(self._handle, *map(ctypes.c_int64, arguments)))

    def send(self, packet: memoryview | bytes) -> None:
        size = len(packet)
        writable = isinstance(packet, memoryview) and not packet.readonly
        kind: Any = ctypes.c_char * size
        data = (kind.from_buffer if writable else kind.from_buffer_copy)(packet)
        self.call("send", ctypes.addressof(data), size)

    def pop(self) -> bytearray:
        packet = bytearray(self.call("next_size"))
        self.call("pop", ctypes.addressof((ctypes.c_char * len(packet)).from_buffer(packet)))
        return packet

    def close(self) -> None:
        self._library.sim_free(self._handle)


def _end_if_stuck(progress: Callable[[], object], seconds: float) -> None:
    """Counts processor time, which neither a busy machine nor an idle caller adds to."""
    seen, since = progress(), time.process_time()
    while time.process_time() - since < seconds:
        time.sleep(0.2)
        if seen != (seen := progress()):
            since = time.process_time()
    os._exit(STUCK)


def _serve(path: str, seconds: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # For the Verilog's own $display.
    harness, busy = None, True

    def progress() -> object:
        return (harness and harness.call("now")) if busy else time.monotonic()

    threading.Thread(target=_end_if_stuck, args=(progress, float(seconds)), daemon=True).start()
    harness = Harness(path)
    while True:
        busy = False
        try:
            method, *arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        busy = True
        pickle.dump(getattr(harness, method)(*arguments), replies)
        replies.flush()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
