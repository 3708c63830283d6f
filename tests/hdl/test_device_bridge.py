"""The UART bridge, in front of the least of devices, driven at its pins."""

import numpy as np
import pytest

import sspu
from sspu_golden.cores.device import DeviceSpec, protocol, registers
from sspu_golden.cores.device.codes import State
from sspu_golden.cores.device.protocol import ADDRESS, WORD, Frame, FrameReader, Reply, Request
from sspu_hdl.cores.device.board import top_name
from sspu_hdl.design import Design
from sspu_host.link.client import WireTransport
from sspu_verif.cores.device.board import BOARDS, sources
from support import long
from support.board import Pins, compiled
from support.link import Noise

BOARD = BOARDS["icebreaker"]
HELLO = Frame(7, Request.HELLO, b"\0nce")
CLAIM = Frame(8, Request.WRITE, ADDRESS.pack(registers.COMMAND.address()) + WORD.pack(1))
STATUS = Frame(9, Request.READ, ADDRESS.pack(registers.STATUS.address()))


@pytest.fixture(scope="module", params=[1, long(16)], ids="{} lanes".format)
def power_up(request):
    design = Design(DeviceSpec(ops="add", max_n=16, banks=1, page=2048, lanes=request.param))
    library = compiled(sources(BOARD, design), top_name(design))
    return lambda **line: Pins(library, BOARD.hertz, **line)


@pytest.fixture(autouse=True)
def hasty(monkeypatch):
    """`Pins.read` runs until the board has had its say, so there is nothing to wait for."""
    monkeypatch.setattr(protocol, "FIRST_WAIT_MS", 1)
    monkeypatch.setattr(protocol, "LONGEST_WAIT_MS", 1)


def device_at(pins):
    return sspu.Device(WireTransport("the pins", lambda: pins))


def replies(pins, data):
    pins.write(data if isinstance(data, bytes) else data.encode())
    return FrameReader().feed(b"".join(iter(pins.read, b"")))


@pytest.mark.parametrize("rate", [0.98, 1.02])
def test_packets_of_every_kind_with_the_baud_rate_off(power_up, rate):
    device, rng = device_at(power_up(rate=rate)), np.random.default_rng(1)
    # Sizes around a beat, a COBS run and a frame; bytes with no zeros, with some, and with all.
    cases = [(count, 1) for count in (1, 3, 4, 5)] + [(count, 60) for count in (248, 252, 253)]
    for count, most in (*cases, (512, 0), (512, 60), (513, 1)):
        a = rng.integers(most > 1, most + 1, count)
        assert np.array_equal(device.add(a, a, n=8), 2 * a)


def test_a_baud_rate_that_is_far_off_is_not_understood(power_up):
    assert not replies(power_up(rate=1.1), HELLO)


def test_a_repeated_request_has_its_effect_once(power_up):
    pins = power_up()
    assert replies(pins, CLAIM) == [Frame(8, Reply.NO_SESSION)]
    assert replies(pins, HELLO) == [Frame(7, Reply.DONE, b"\0nce\1")]
    assert replies(pins, CLAIM) == replies(pins, CLAIM) == [Frame(8, Reply.DONE)]
    assert replies(pins, STATUS) == [Frame(9, Reply.DONE, WORD.pack(State.HELD))]
    # A new client, whose first number happens to be the last one's, and who frees the bank.
    assert replies(pins, Frame(9, Request.HELLO, b"anew")) == [Frame(9, Reply.DONE, b"anew\1")]
    assert device_at(pins).add([1], [2], n=8) == 3


def test_malformed_frames_are_dropped(power_up):
    pins = power_up()
    replies(pins, HELLO)
    claim = CLAIM.encode()
    for line in (
        Frame(1, Request.SEND_LAST, b"x" * 513),
        Frame(1, Request.SEND_LAST, b"x" * 1025),
        Frame(2, Request.SEND, bytes(511)),
        Frame(3, Request.WRITE, CLAIM.payload[:-1]),
        Frame(4, 99),
        Frame(5, Reply.DONE),
        b"x" * 2000 + claim[1:],
        *(claim[:at] + claim[at + 1 :] for at in range(1, len(claim) - 1)),
        *(claim[:at] + b"\1" + claim[at:] for at in range(1, len(claim))),
    ):
        assert not replies(pins, line), line
    assert replies(pins, STATUS) == [Frame(9, Reply.DONE, WORD.pack(State.FREE))]


def test_what_the_device_refuses_fails_and_hangs_nothing(power_up):
    device = device_at(power_up())
    transport = device.transport
    for refused in (
        lambda: transport.read(0x7C),
        lambda: transport.read(0x1000),
        lambda: transport.write(registers.ID.address(), 0),
        lambda: transport.send(b"no bank is loading"),
        lambda: transport.receive(4),
    ):
        with pytest.raises(sspu.HardwareError, match="refused"):
            refused()
    assert device.add([1], [2], n=8) == 3


def test_a_new_client_takes_over_in_the_middle_of_either_packet(power_up):
    pins, codes = power_up(), np.arange(600)
    for dies_after in (Request.SEND, Request.RECEIVE):
        transport = WireTransport("the pins", lambda: pins)
        device, ask = sspu.Device(transport), transport._ask

        def dying(kind, payload=b"", ask=ask, transport=transport, dies_after=dies_after):
            if kind == dies_after:
                transport._ask = None
            return ask(kind, payload)

        transport._ask = dying
        with pytest.raises(sspu.DeviceError):
            device.add(codes, codes, n=16)
        assert ask(Request.READ, STATUS.payload).payload != WORD.pack(State.FREE)
        assert np.array_equal(device_at(pins).add(codes, codes, n=16), 2 * codes)


def test_a_bad_line_never_gives_a_wrong_result(power_up):
    noise, rng = Noise(1.5e-3), np.random.default_rng(2)
    device = device_at(power_up(noise=noise))
    for _ in range(2):
        a, b = rng.integers(-9999, 9999, (2, 700))
        assert np.array_equal(device.add(a, b, n=16), a + b)
    assert noise.faults > 15


def test_nine_tenths_of_the_line_are_data(power_up):
    noise, codes = Noise(), np.random.default_rng(3).integers(-9999, 9999, 2048)
    device = device_at(power_up(noise=noise))
    noise.carried = 0
    assert np.array_equal(device.add(codes, codes, n=16), 2 * codes)
    assert 0.9 < 6 * codes.size / noise.carried < 1
