"""Addresses, and the byte streams that they name."""

import os
import re
import socket
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol
from urllib.parse import urlsplit

import serial

from sspu_golden.cores.device.protocol import BAUD, HELLO_PATIENCE_MS
from sspu_golden.errors import InputError

_TCP = "tcp://"
_STUCK_SECONDS = HELLO_PATIENCE_MS / 1000


class ByteLine(Protocol):
    """Bytes in order, any of which may be lost or damaged. A line that is gone raises OSError."""

    def write(self, data: bytes) -> None: ...

    def read(self, seconds: float) -> bytes:
        """Whatever has come, as soon as anything has. Empty after that long a silence."""

    def close(self) -> None: ...


class TcpLine:
    def __init__(self, host: str, port: int) -> None:
        self._socket = socket.create_connection((host, port), _STUCK_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A device that a program has let go of must not keep the server from the next client.
        weakref.finalize(self, self._socket.close)

    def write(self, data: bytes) -> None:
        self._socket.settimeout(_STUCK_SECONDS)
        self._socket.sendall(data)

    def read(self, seconds: float) -> bytes:
        self._socket.settimeout(seconds)
        try:
            data = self._socket.recv(4096)
        except TimeoutError:
            return b""
        if not data:
            raise ConnectionError("the server closed the connection")
        return data

    def close(self) -> None:
        self._socket.close()


class SerialLine:
    def __init__(self, path: str) -> None:
        self._port = serial.Serial(path, BAUD, write_timeout=_STUCK_SECONDS, exclusive=True)
        # An FTDI chip otherwise holds each short reply for 16 ms. Only Linux has the setting.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._port.set_low_latency_mode(True)

    def write(self, data: bytes) -> None:
        self._port.write(data)

    def read(self, seconds: float) -> bytes:
        if self._port.timeout != seconds:  # Setting it configures the whole port again.
            self._port.timeout = seconds
        return self._port.read(max(self._port.in_waiting, 1))

    def close(self) -> None:
        self._port.close()


def host_and_port(text: str) -> tuple[str, int]:
    """HOST:PORT, where an IPv6 host stands in brackets."""
    with suppress(ValueError):
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.port is not None and parts.netloc == text and "@" not in text:
            parts.hostname.encode("idna")
            return parts.hostname, parts.port
    raise InputError(f"{text!r} is not HOST:PORT, with a port of at most 65535")


def tcp_address(host: str, port: int) -> str:
    return f"{_TCP}[{host}]:{port}" if ":" in host else f"{_TCP}{host}:{port}"


def is_address(text: object) -> bool:
    """Whether this is meant as an address, and not as a backend's name."""
    if isinstance(text, str):
        return bool(re.search(r"[/\\]|^COM\d+$", text, re.IGNORECASE))
    return isinstance(text, os.PathLike)


def line_opener(address: str) -> Callable[[], ByteLine]:
    """Check the address now; open nothing until the result is called."""
    if address.startswith(_TCP):
        return partial(TcpLine, *host_and_port(address.removeprefix(_TCP)))
    if "://" in address or not is_address(address):
        raise InputError(
            f"an address is tcp://HOST:PORT or a serial device's path, not {address!r}"
        )
    return partial(SerialLine, address)
