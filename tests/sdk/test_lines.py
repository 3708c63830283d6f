"""The C and .NET libraries on bad lines, serial ports, and servers that come and go."""

import fcntl
import os
import select
import socket
import termios
from contextlib import contextmanager

import numpy as np
import pytest
from host.test_vendor import assert_adds, assert_fails, blank

from host import test_vendor as vendor
from sspu_golden.cores.device import protocol
from sspu_golden.cores.device.protocol import Frame, FrameReader, Reply, Request
from sspu_golden.cores.gbmv import Gbmv
from sspu_host.driver import Driver
from sspu_host.link.lines import host_and_port
from sspu_host.link.server import Server, listen
from sspu_host.link.session import Session
from support.device import Faulty, free_banks, transport_to
from support.gbmv_cases import assert_equals_netlib, varied_jobs
from support.link import Noise, lossy_serial, lossy_tcp, repeating, served, terminal
from support.sdk import DOTNET, QUICK_C, SANITISED_C, connected_to, languages, library, random_call

everywhere = languages(QUICK_C, SANITISED_C, DOTNET)
lines = pytest.mark.parametrize("lossy", [lossy_tcp, lossy_serial])


def assert_right_results(device, seed, count):
    rng, reference = np.random.default_rng(seed), vendor.connected()
    for call in [random_call(rng) for _ in range(count)]:
        out, due = blank(1600), blank(1600)
        assert call(device, out) == call(reference, due) == 0, device.last_error
        assert out == due


@everywhere
@lines
def test_spoiled_bytes_are_sent_again(language, lossy):
    noise, quick = Noise(0.0005), language == "c"
    with served() as server, lossy(server, noise) as far, connected_to(language, far) as device:
        assert_right_results(device, 1, 5 if quick else 100)
        for job in varied_jobs(Gbmv(), 10, seed=1) if language == "sanitised-c" else ():
            a, x, y = map(np.copy, job.operands)
            assert device.sgbmv(a, x, y, **job.arguments) == 0
            assert_equals_netlib(job, y)
    assert noise.faults >= (2 if quick else 50)


@languages()
@lines
def test_a_hopeless_line_fails_the_call_and_the_next_one_works(language, lossy):
    noise, faulty, x = Noise(), Faulty(transport_to("golden")), bytes(range(256)) * 8

    def spoil(given, call):
        noise.rate = 0.3
        return call(*given)

    with (
        served(faulty) as server,
        lossy(server, noise) as far,
        connected_to(language, far) as device,
    ):
        faulty.fault = vendor.when("receive", do=spoil)
        assert_fails(device, -6, "did not answer", lambda out: device.SloppyTanh(x, out, 8, 4))
        faulty.fault, noise.rate = None, 0
        assert_right_results(device, 2, 3)
        assert free_banks(faulty.inner) == 0b11


@languages(DOTNET)
@pytest.mark.parametrize(
    ("way", "lossy"), [("stream", lossy_tcp), ("stream", lossy_serial), ("address", lossy_tcp)]
)
def test_the_other_constructors(language, way, lossy):
    noise = Noise(0.0005)
    with served() as server, lossy(server, noise) as far, library(language) as device:
        assert device.call(way, [far]) == 0, device.last_error
        assert_right_results(device, 3, 25)
    assert noise.faults >= 10


@everywhere
def test_the_address_may_come_from_the_environment(language):
    with library(language) as device:
        assert device.Connect() == -1 and "SSPU_DEVICE" in device.last_error
    with served() as address, library(language, variable=address) as device:
        assert device.Connect() == 0
        assert_adds(device)


@everywhere
def test_bad_addresses_are_refused(language, tmp_path):
    (tmp_path / "notes").write_text("kept")
    with socket.socket() as deaf, library(language) as device:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        for device.address, words in [
            ("golden", "HOST:PORT"),
            ("tcp://127.0.0.1", "HOST:PORT"),
            (f"tcp://127.0.0.1:{port}/", "HOST:PORT"),
            (f"tcp://127.0.0.1:{port + 65536}", "HOST:PORT"),
            (f"udp://127.0.0.1:{port}", "HOST:PORT"),
            (f"tcp://127.0.0.1:{port}", "refused"),
            (tmp_path / "missing", "No such file"),
            (tmp_path / "notes", "not a serial device"),
            (tmp_path / ("long" * 300), "too long"),
        ]:
            assert device.Connect() == -1 and words in device.last_error, device.last_error
            device.close()
    assert (tmp_path / "notes").read_text() == "kept"


@languages()
def test_a_second_client_is_refused_until_the_first_leaves(language):
    def take_turns(address):
        with connected_to(language, address) as first, library(language, address) as second:
            assert second.Connect() == -1 and "another client" in second.last_error
            assert_adds(first)
            first.close()
            assert second.Connect() == 0
            assert_adds(second)

    with served() as address:
        take_turns(address)
        with lossy_serial(address, Noise()) as path:
            take_turns(path)


@everywhere
def test_a_serial_port_is_set_up(language):
    with served() as address, lossy_serial(address, Noise()) as path:
        port = os.open(path, os.O_RDWR | os.O_NOCTTY)
        cooked = termios.tcgetattr(port)
        cooked[:4] = (
            termios.ICRNL | termios.IXON,
            termios.OPOST | termios.ONLCR,
            cooked[2] | termios.CRTSCTS | termios.CSTOPB,
            termios.ICANON | termios.ECHO | termios.ISIG,
        )
        termios.tcsetattr(port, termios.TCSANOW, cooked)
        with connected_to(language, path) as device:
            x, out = bytes(range(256)), blank(256)
            assert device.IntAddSat(x, bytes(256), out, 8) == 0 and out == x
            assert not termios.tcgetattr(port)[2] & (termios.CRTSCTS | termios.CSTOPB)
            assert line_speed(port) == protocol.BAUD
        os.close(port)


def line_speed(port):
    """The last word of Linux's termios2, which TCGETS2 reads."""
    return int.from_bytes(fcntl.ioctl(port, 0x802C542A, bytes(44))[-4:], "little")


@contextmanager
def served_at(host, port):
    with listen(host, port) as listener, Server(transport_to("golden"), listener) as server:
        with repeating(lambda: server.step(0.02)):
            yield server.address


@everywhere
def test_a_server_that_restarts_fails_one_call(language):
    with library(language) as device:
        with served() as device.address:
            assert device.Connect() == 0
        for words in ("127.0.0.1", "refused"):
            assert_fails(device, -2, words, lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
        with served_at(*host_and_port(device.address.removeprefix("tcp://"))):
            assert_adds(device)


@contextmanager
def scripted(answer):
    """A serial port whose other end sends `answer(request)`."""
    reader = FrameReader()

    def step():
        if select.select([board], [], [], 0.02)[0]:
            for request in reader.feed(os.read(board, 4096)):
                os.write(board, answer(request))

    with terminal() as (board, path), repeating(step):
        yield path


@everywhere
def test_only_a_sound_reply_to_the_request_is_taken(language):
    session = Session(transport := transport_to("golden"), Driver(transport).limits)
    restarts = []

    def answer(request):
        number, wrong = request.sequence, b"\xff" * 4 + bytes([protocol.VERSION + 1])
        right = Frame(number, restarts.pop()) if restarts else session.answer(request)
        decoys = [
            request,
            Frame((number - 1) % 256, Reply.DONE, wrong),
            Frame(number, Reply.DONE, bytes(protocol.MAX_DATA + 1)),
            Frame(number, Reply.DONE, b"\x01" * 1500),
            *[Frame(number, Reply.DONE, wrong)] * (request.kind == Request.HELLO),
        ]
        return b"\xfe\x01\0\x01\0" + b"".join(frame.encode() for frame in [*decoys, right])

    with scripted(answer) as path, connected_to(language, path) as device:
        assert_adds(device)
        restarts.append(Reply.NO_SESSION)
        assert_fails(device, -2, "restarted", lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
        assert_adds(device)


@everywhere
def test_another_version_of_the_protocol_is_refused(language):
    def answer(request):
        return Frame(request.sequence, Reply.DONE, request.payload + b"\x09").encode()

    with scripted(answer) as path, library(language, path) as device:
        assert device.Connect() == -1 and "version 9" in device.last_error
