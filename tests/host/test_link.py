"""The wire protocol's frames, its client and its server."""

import itertools
import socket
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sspu
from sspu_golden.cores.device import DeviceSpec, protocol, registers
from sspu_golden.cores.device.codes import Command, State
from sspu_golden.cores.device.protocol import ADDRESS, WORD, Frame, FrameReader, Reply, Request
from sspu_host.link.client import WireTransport
from sspu_host.link.lines import host_and_port
from sspu_host.link.server import MAX_CONNECTIONS, Server, listen
from sspu_host.transport import GoldenTransport
from support.device import Faulty, free_banks
from support.link import Noise, lossy_serial, lossy_tcp, repeating, served

BUILD = {"max_n": 16, "ops": "add,gelu"}
HELLO = Frame(7, Request.HELLO, b"once")
CLAIM = Frame(8, Request.WRITE, ADDRESS.pack(registers.COMMAND.address()) + WORD.pack(1))
STATUS = Frame(9, Request.READ, ADDRESS.pack(registers.STATUS.address()))


@pytest.fixture
def model():
    return GoldenTransport(DeviceSpec(**BUILD))


@pytest.fixture
def hasty(monkeypatch):
    for name, ms in {"FIRST_WAIT_MS": 4, "LONGEST_WAIT_MS": 20, "BUSY_PATIENCE_MS": 0}.items():
        monkeypatch.setattr(protocol, name, ms)


class Raw:
    """A client that sends what it is told to."""

    def __init__(self, address):
        self.socket = socket.create_connection(host_and_port(address.removeprefix("tcp://")), 30)
        self._reader = FrameReader()

    def ask(self, frame):
        self.socket.sendall(frame.encode())
        while not (replies := self._reader.feed(self.socket.recv(4096))):
            pass
        (reply,) = replies
        assert reply.sequence == frame.sequence
        return reply


def test_the_bytes_of_a_frame_never_change():
    assert STATUS.encode().hex() == "000409028404b719270100"


runs = st.lists(st.sampled_from([0, 1, 2, 251, 252, 253, 254, 255, 508]), max_size=4)


@given(runs, st.integers(1, 600))
def test_frames_survive_any_runs_and_any_splitting(lengths, step):
    frame = Frame(1, Request.SEND_LAST, b"\0".join(b"x" * length for length in lengths)[:512])
    line, reader = 2 * frame.encode(), FrameReader()
    assert len(frame.encode()) <= protocol.MAX_FRAME + 2
    found = [reader.feed(line[at : at + step]) for at in range(0, len(line), step)]
    assert list(itertools.chain(*found)) == [frame, frame]


def test_no_single_fault_makes_another_frame():
    line = CLAIM.encode()
    for at, byte, cut in itertools.product(range(len(line)), range(256), (0, 1)):
        for put in (b"", bytes([byte])):
            assert set(FrameReader().feed(line[:at] + put + line[at + cut :])) <= {CLAIM}


def test_a_repeated_request_has_its_effect_once(model):
    with served(model) as address:
        client = Raw(address)
        assert client.ask(CLAIM).kind == Reply.NO_SESSION
        assert client.ask(HELLO).payload == b"once\1"
        assert client.ask(CLAIM) == client.ask(CLAIM) == Frame(8, Reply.DONE)
        assert client.ask(STATUS).payload == WORD.pack(State.HELD)
        # A new session's request is new, whatever number the old session ended on.
        assert client.ask(Frame(9, Request.HELLO, b"anew")).payload == b"anew\1"
        assert client.ask(Frame(10, Request.READ, ADDRESS.pack(0xFFFC))).kind == Reply.FAILED


def test_malformed_frames_are_dropped_in_bounded_memory(model):
    reader = FrameReader()
    for _ in range(100):
        assert not reader.feed(b"x" * 4096)
    assert len(reader._unfinished) <= protocol.MAX_FRAME + 1
    malformed = [
        Frame(1, Request.SEND_LAST, bytes(513)),
        Frame(2, Request.SEND, bytes(511)),
        Frame(3, Request.READ),
        Frame(4, 99),
        Frame(5, Reply.DONE),
    ]
    with served(model) as address:
        client = Raw(address)
        client.ask(HELLO)
        client.socket.sendall(b"".join(map(Frame.encode, malformed)) + b"x" * 1_000_000)
        assert client.ask(STATUS).payload == WORD.pack(State.FREE)


def test_an_endless_packet_is_too_long_for_the_device():
    with served(ops="add", page=256) as address:
        transport = WireTransport(address)
        for command in (Command.CLAIM, Command.LOAD):
            transport.write(registers.COMMAND.address(), command)
        transport.send(bytes(20_000))
        assert transport.read(registers.STATUS.address()) == 0x508


def test_a_client_that_vanishes_at_any_point_leaves_no_bank_held(model):
    codes = np.arange(600)
    with served(model) as address:
        for last in itertools.count():
            faulty, calls = Faulty(WireTransport(address)), itertools.count()
            device = sspu.Device(faulty)
            faulty.fault = lambda name, arguments, call, calls=calls, last=last: (
                call(*arguments) if next(calls) < last else 1 / 0
            )
            try:
                assert np.array_equal(device.add(codes, codes, n=16), 2 * codes)
                break
            except sspu.DeviceError:
                faulty.inner.close()
            look = WireTransport(address)
            assert free_banks(look) == 0b11 and not look.read(registers.STREAMS.address())
            look.close()
        assert last > 15


def test_a_second_client_is_refused_until_the_first_lets_go(model, hasty):
    with served(model) as address:
        idle = [Raw(address) for _ in range(3)]
        second = sspu.SSPUDevice(address)
        with sspu.Device(address) as first:
            idle += [Raw(address) for _ in range(MAX_CONNECTIONS + 1)]
            assert second.Connect() == -1 and "another client" in second.last_error
            assert first.add([1], [2], n=8) == 3
        assert second.Connect() == 0
        del second
        assert sspu.Device(address).add([1], [2], n=8) == 3


@pytest.mark.parametrize("line", [lossy_tcp, lossy_serial])
def test_a_bad_line_never_gives_a_wrong_result(model, hasty, monkeypatch, line):
    noise, rng, statuses = Noise(), np.random.default_rng(1), []
    with served(model) as address, line(address, noise) as far:
        device = sspu.SSPUDevice(far)
        assert device.Connect() == 0
        for rate, patience in [(1e-3, 10_000), (0.03, 30), (0, 10_000)] * 4:
            noise.rate = rate
            monkeypatch.setattr(protocol, "PATIENCE_MS", patience)
            (a, b), out = rng.integers(0, 9999, (2, 700), "<i2"), np.zeros(700, "<i2")
            statuses.append(device.IntAddSat(a, b, out, 16))
            assert np.array_equal(out, (a + b) * (statuses[-1] == 0))
            assert rate or free_banks(model) == 0b11
    assert not any(statuses[::3] + statuses[2::3]) and all(statuses[1::3]) and noise.faults > 30


def test_nine_tenths_of_the_line_are_data(monkeypatch):
    monkeypatch.setattr(protocol, "FIRST_WAIT_MS", 5000)
    noise, codes = Noise(), np.random.default_rng(2).integers(-32768, 32768, 4096)
    with served(**BUILD, page=4096) as address, lossy_tcp(address, noise) as far:
        device = sspu.Device(far)
        noise.carried = 0
        device.gelu(codes, n=16, b=12)
    assert 0.9 < 4 * codes.size / noise.carried < 1


def test_the_call_after_a_server_restarts_works(model):
    with served(model) as address:
        device = sspu.Device(address)
    with pytest.raises(sspu.DeviceError, match=address):
        device.add([1], [2], n=8)
    with listen(*host_and_port(address.removeprefix("tcp://"))) as listener:
        with Server(model, listener) as server, repeating(lambda: server.step(0.02)):
            assert device.add([1], [2], n=8) == 3


class Scripted:
    """A line whose other end gives these bytes for each request."""

    def __init__(self, answer):
        self._answer, self._due = answer, b""

    def write(self, data):
        self._due += self._answer(*FrameReader().feed(data))

    def read(self, seconds):
        data, self._due = self._due, b""
        time.sleep(0 if data else seconds)
        return data


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda asked: b"", "did not answer"),
        (Frame.encode, "did not answer"),
        (lambda asked: Frame(asked.sequence, Reply.DONE, b"old!\1").encode(), "did not answer"),
        (
            lambda asked: Frame(asked.sequence, Reply.DONE, asked.payload + b"\2").encode(),
            "version 2",
        ),
    ],
    ids=["silence", "an echo", "an older session's reply", "another version"],
)
def test_only_a_true_greeting_starts_a_session(hasty, monkeypatch, answer, words):
    monkeypatch.setattr(protocol, "HELLO_PATIENCE_MS", 100)
    with pytest.raises(sspu.DeviceError, match=words):
        sspu.Device(WireTransport("a line", lambda: Scripted(answer)))


@pytest.mark.parametrize(
    "address",
    ["tcp://", "tcp://127.0.0.1", "tcp://127.0.0.1:65536", "tcp://127.0.0.1:1/x", "udp://x:1"],
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(sspu.InputError, match="HOST:PORT"):
        sspu.SSPUDevice(address)


def test_a_serial_port_that_is_missing_or_taken_is_named(model, tmp_path):
    device = sspu.SSPUDevice(tmp_path / "ttyUSB0")
    assert device.Connect() == -1 and "No such file" in device.last_error
    with served(model) as address, lossy_serial(address, Noise()) as path, sspu.Device(path):
        device = sspu.SSPUDevice(path)
        assert device.Connect() == -1 and "lock" in device.last_error
