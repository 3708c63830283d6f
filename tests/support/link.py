"""Servers and bad lines for the tests of every client. All of them listen on 127.0.0.1 only."""

import os
import pty
import random
import select
import socket
import threading
import tty
from contextlib import ExitStack, contextmanager, suppress

from sspu_golden.cores.device import DeviceSpec
from sspu_host.link.lines import host_and_port
from sspu_host.link.server import Server, listen
from sspu_host.transport import GoldenTransport

_TICK = 0.02


@contextmanager
def repeating(step):
    """Call `step` over and over in a thread. What it raises is raised here at the end."""
    stop, failures = threading.Event(), []

    def work():
        try:
            while not stop.is_set():
                step()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    if failures:
        raise failures[0]


@contextmanager
def served(transport=None, **options):
    """The address of a server in this process, for a transport or else for a build's model."""
    transport = transport or GoldenTransport(DeviceSpec(**options))
    with listen("127.0.0.1", 0) as listener, Server(transport, listener) as server:
        with repeating(lambda: server.step(_TICK)):
            yield server.address


class Noise:
    """Loses, adds or damages a byte with the chance `rate`, which a test may change as it goes.

    `carried` counts the bytes that were given to it, and `faults` those that it spoiled.
    """

    def __init__(self, rate=0.0, seed=1):
        self.rate, self.carried, self.faults, self._random = rate, 0, 0, random.Random(seed)

    def __call__(self, data):
        self.carried += len(data)
        if not self.rate:
            return data
        spoiled = bytearray()
        for byte in data:
            if self._random.random() >= self.rate:
                spoiled.append(byte)
                continue
            self.faults += 1
            other = self._random.choice([0, 0xFF, self._random.randrange(256)])
            flipped = byte ^ 1 << self._random.randrange(8)
            spoiled += bytes(self._random.choice([[], [byte, other], [other], [flipped]]))
        return bytes(spoiled)


def _connect(address):
    upstream = socket.create_connection(host_and_port(address.removeprefix("tcp://")))
    upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return upstream


@contextmanager
def lossy_tcp(address, noise):
    """Another address for the server at `address`, with `noise` on the bytes in both directions."""
    other_end = {}

    def step():
        for end in select.select([listener, *other_end], [], [], _TICK)[0]:
            if end is listener:
                client, server = listener.accept()[0], _connect(address)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                other_end.update({client: server, server: client})
            elif end in other_end:
                with suppress(OSError):
                    if data := end.recv(4096):
                        other_end[end].sendall(noise(data))
                        continue
                for closing in (other_end[end], end):
                    other_end.pop(closing)
                    closing.close()

    with listen("127.0.0.1", 0) as listener, repeating(step):
        yield f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    for end in other_end:
        end.close()


@contextmanager
def terminal():
    """A pty, as the descriptor of the board's end and the path that a client opens."""
    with ExitStack() as stack:
        board, client = pty.openpty()
        for end in (board, client):
            stack.callback(os.close, end)
        tty.setraw(client)
        yield board, os.ttyname(client)


@contextmanager
def lossy_serial(address, noise):
    """Likewise as a serial device's path. As on a board, nothing shows that a client has left."""

    def step():
        for end in select.select([board, server], [], [], _TICK)[0]:
            if end is server:
                os.write(board, noise(server.recv(4096)))
            else:
                server.sendall(noise(os.read(board, 4096)))

    with terminal() as (board, path), _connect(address) as server, repeating(step):
        yield path
