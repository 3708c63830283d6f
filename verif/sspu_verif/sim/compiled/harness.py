"""The calls of harness.cpp, in this process."""

import ctypes
from functools import cache
from typing import Any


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

    def pop(self, count: int) -> list[bytearray]:
        packets = []
        for _ in range(count):
            packet = bytearray(self.call("next_size"))
            self.call("pop", ctypes.addressof((ctypes.c_char * len(packet)).from_buffer(packet)))
            packets.append(packet)
        return packets

    def close(self) -> None:
        self._library.sim_free(self._handle)
