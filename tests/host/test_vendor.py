"""The SSPU library's calls: buffers, limits, status codes and threads."""

import array
import ctypes
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sspu
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, State
from sspu_golden.formats import Fixed
from sspu_golden.spec.wire import pack
from support.device import BUILDS, Faulty, free_banks, rtl, transport_to
from support.softmax_cases import VENDOR_FORMATS

PAGE = 15_872
FILLER = 0xEE
COMMAND, STATUS = registers.COMMAND.address(), registers.STATUS.address()
both_backends = pytest.mark.parametrize("backend", ["golden", "rtl"])


def connected(backend="golden", **options):
    device = sspu.SSPUDevice(backend, **options)
    assert device.Connect() == 0, device.last_error
    return device


def blank(size):
    return bytearray([FILLER] * size)


def assert_adds(device):
    out = blank(7)
    a, b = bytes.fromhex("2D0000 B7FF3F"), bytes.fromhex("010000 0000E0")
    assert device.IntAddSat(a, b, out, 22) == 0, device.last_error
    assert out == bytes.fromhex("2E0000 000020 EE") and device.last_error == ""


def assert_fails(device, status, words, call):
    out = blank(4 * PAGE + 4)
    assert call(out) == status, device.last_error
    assert words in device.last_error and "\n" not in device.last_error
    assert len(device.last_error) <= 300 and out == blank(len(out))


def test_the_default_backend_is_the_rtl_and_connect_starts_it():
    device = sspu.SSPUDevice()
    assert_fails(device, -1, "Connect", lambda out: device.SloppyTanh(bytes(3), out, 99, 0))
    assert device.Connect() == 0 and device.Connect() == 0
    assert_adds(device)


def test_connect_fails_when_the_rtl_cannot_be_built(monkeypatch, tmp_path):
    device = sspu.SSPUDevice("rtl", max_n=3, ops="add", banks=1)
    monkeypatch.setenv("SSPU_CACHE", str(tmp_path / "file"))
    (tmp_path / "file").write_text("")
    assert device.Connect() == -1 and "SSPU_CACHE" in device.last_error
    assert device.IntAddSat(b"", b"", bytearray(), 3) == -1


@pytest.mark.parametrize(
    ("address", "words"), [(registers.ID.address(), "no SSPU"), (registers.VERSION.address(), "7")]
)
def test_connect_refuses_another_device(address, words):
    faulty = Faulty(transport_to("golden"))
    faulty.fault = lambda name, given, call: 7 if given == (address,) else call(*given)
    device = sspu.SSPUDevice(faulty)
    assert device.Connect() == -1 and words in device.last_error
    faulty.fault = None
    assert device.Connect() == 0
    assert_adds(device)


@both_backends
def test_each_call_packs_its_results(backend):
    device, arrays = connected(transport_to(backend)), sspu.Device("golden")
    x = np.random.default_rng(1).integers(-(1 << 15), 1 << 15, 64)
    # Sign-extended and zero-filled operands agree.
    for given in (pack(Fixed(22), x), pack(Fixed(24), x)):
        for name, bits in (("Sigmoid", 16), ("Tanh", 15), ("SiLU", 22), ("GeLU", 22)):
            due = pack(Fixed(bits), getattr(arrays, name.lower())(x, n=22, b=14)).tobytes()
            out = blank(len(due))
            assert getattr(device, f"Sloppy{name}")(given, out, 22, 14) == 0 and out == due
    a, b, out = pack(Fixed(16), x), pack(Fixed(16), x[::-1]), blank(192)
    assert device.IntMulSat(a, b, out, 16, 20) == 0
    assert out == pack(Fixed(20), np.clip(x * x[::-1], -(1 << 19), (1 << 19) - 1)).tobytes()
    assert device.IntSubSat(a, b, out, 16) == 0
    assert out[:128] == pack(Fixed(16), np.clip(x - x[::-1], -32768, 32767)).tobytes()
    for mode in (0, 1):
        assert device.SloppySoftmax(a, out, param_n=16, param_b=12, param_d=4, param_mode=mode) == 0
        assert out[:128] == pack(Fixed(16), arrays.softmax(x.reshape(4, 16), n=16, b=12)).tobytes()


def test_any_buffer_serves_and_may_be_both_input_and_output():
    device = connected()
    numbers = np.array([[1, -2], [300, 32767]], "<i2")
    for out in (array.array("h", [0] * 4), memoryview(bytearray(8)), numbers):
        assert device.IntAddSat(numbers.T.copy().T, memoryview(numbers.tobytes()), out, 16) == 0
        assert np.frombuffer(out, "<i2").tolist() == [2, -4, 600, 32767]


@both_backends
def test_a_page_is_the_limit(backend):
    device = connected(transport_to(backend))
    ones, out = (1).to_bytes(4, "little") * PAGE, blank(5 * PAGE)
    assert device.IntAddSat(ones, ones, out, 32) == 0
    assert out[: 4 * PAGE] == (2).to_bytes(4, "little") * PAGE
    assert device.SloppySigmoid(bytes(4 * PAGE), out, 32, 31) == 0
    assert out == (1 << 32).to_bytes(5, "little") * PAGE
    more = bytes(PAGE + 1)
    assert_fails(device, -12, "15873", lambda out: device.SloppyGeLU(more, out, 8, 4))
    assert_fails(device, -12, "15873", lambda out: device.IntMulSat(more, more, out, 8, 16))


@both_backends
@pytest.mark.parametrize(("d", "groups"), [(2, 3968), (9, 31), (13, 1)])
def test_a_page_of_softmax_groups_is_the_limit(backend, d, groups):
    device, count = connected(transport_to(backend)), groups << d
    out = blank(2 * count)
    assert device.SloppySoftmax(bytes(2 * count), out, 16, 13, d) == 0
    assert out == (1 << 16 - d).to_bytes(2, "little") * count
    more = bytes(2 * (count + (1 << d)))
    assert_fails(device, -12, "page", lambda out: device.SloppySoftmax(more, out, 16, 13, d))


def test_softmax_modes_accept_their_published_ranges():
    device, accepted = connected(), set()
    for n, b, d, mode in itertools.product(range(1, 35), range(-1, 34), range(15), (0, 1)):
        if mode:
            legal = 7 <= n <= 32 and b >= 4 and d >= 1 and 3 <= n - b <= d + 2
        else:
            legal = 3 <= n <= 32 and b >= 0 and d >= 2 and 2 <= n - b <= d + 1
        status = device.SloppySoftmax(b"", bytearray(), n, b, d, mode)
        assert status == (-12 if d == 14 else 0 if legal else -11), (n, b, d, mode)
        accepted |= {(n, b, d)} if status == 0 else set()
    assert accepted == set(VENDOR_FORMATS)


BAD_CALLS = [
    (-11, "n must", lambda v, out: v.SloppySigmoid(bytes(4), out, 2, 1)),
    (-11, "n must", lambda v, out: v.SloppySigmoid(b"", out, 33, 1)),
    (-11, "b must", lambda v, out: v.SloppyTanh(bytes(4), out, 8, 8)),
    (-11, "integer", lambda v, out: v.SloppySiLU(bytes(4), out, 8.0, 4)),
    (-11, "n must", lambda v, out: v.IntMulSat(bytes(3), bytes(3), out, 17, 20)),
    (-11, "k must", lambda v, out: v.IntMulSat(bytes(4), bytes(4), out, 8, 17)),
    (-11, "mode", lambda v, out: v.SloppySoftmax(bytes(4), out, 8, 5, 2, 2)),
    (-11, "3-byte", lambda v, out: v.SloppyGeLU(bytes(4), out, 22, 4)),
    (-11, "differ", lambda v, out: v.IntSubSat(bytes(4), bytes(5), out, 8)),
    (-11, "differ", lambda v, out: v.IntSubSat(b"", bytes(5), out, 8)),
    (-11, "needs 8", lambda v, out: v.SloppySigmoid(bytes(4), memoryview(out)[:7], 8, 7)),
    (-11, "writable", lambda v, out: v.SloppyTanh(bytes(4), bytes(out), 8, 4)),
    (-11, "contiguous", lambda v, out: v.SloppyTanh(bytes(4), memoryview(out)[::2], 8, 4)),
    (-11, "inBuffer", lambda v, out: v.SloppyTanh("text", out, 8, 4)),
    (-11, "objects", lambda v, out: v.SloppyTanh(bytes(4), (ctypes.py_object * 4)(), 8, 4)),
    (-11, "objects", lambda v, out: v.SloppyTanh(bytes(4), np.zeros(4, [("a", "O")]), 8, 4)),
    (-11, "n must", lambda v, out: v.SloppyTanh(8, 4, np.zeros((9, 9)), out)),
    (-11, "n must", lambda v, out: v.SloppyTanh(8, 4, out, out)),
    (-11, "outBuffer", lambda v, out: v.SloppyTanh(bytes(4), None, 8, 4)),
    (-11, "2-byte", lambda v, out: v.SloppyTanh(bytes(2 * PAGE + 3), out, 16, 4)),
    (-11, "needs", lambda v, out: v.SloppyTanh(bytes(5 * PAGE), out, 8, 4)),
    (-12, "groups of 4", lambda v, out: v.SloppySoftmax(bytes(6), out, 8, 5, 2)),
    (-12, "d must", lambda v, out: v.SloppySoftmax(bytes(3), out, 99, -1, 14, 5)),
]


@pytest.mark.parametrize(("status", "words", "call"), BAD_CALLS)
def test_bad_arguments_never_reach_the_device(status, words, call):
    faulty = Faulty(transport_to("golden"))
    device = connected(faulty)
    faulty.fault = lambda *access: pytest.fail(f"the device was used: {access}")
    assert_fails(device, status, words, lambda out: call(device, out))
    assert device.SloppyGeLU(b"", bytearray(), 8, 4) == 0


def test_a_small_build_refuses_what_it_lacks():
    device = connected(rtl("tiny"))
    assert_fails(device, -11, "no gelu", lambda out: device.SloppyGeLU(bytes(4), out, 7, 4))
    assert_fails(device, -11, "3 to 7", lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
    assert connected(**BUILDS["tiny"]).SloppyTanh(bytes(4), blank(4), 7, 4) == 0


@both_backends
def test_no_free_bank(backend):
    transport = transport_to(backend)
    device = connected(transport)
    for bank in (0, 1):
        transport.write(registers.COMMAND.address(bank), Command.CLAIM)
    assert_fails(device, -2, "no bank", lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
    transport.write(registers.COMMAND.address(1), Command.ABORT)
    assert_adds(device)
    assert free_banks(transport) == 0b10


def broken(given, call):
    raise OSError("the link\nis down")


def lost(given, call):
    return None


def unacknowledged(given, call):
    call(*given)
    broken(given, call)


def when(name, *arguments, do):
    def fault(called, given, call):
        hit = called == name and given[: len(arguments)] == arguments
        return do(given, call) if hit else call(*given)

    return fault


def once_started(status_read):
    """Take over the STATUS reads that follow START's own. The clock runs 2^20 cycles a poll."""
    reads, clock = None, itertools.count(0xFFF00000, 1 << 20)

    def fault(name, given, call):
        nonlocal reads
        if name == "write" and given[0] == COMMAND:
            reads = itertools.count() if given[1] == Command.START else None
        if name == "read" and given == (STATUS,) and reads and next(reads):
            return status_read(given, call)
        if name == "read" and given == (registers.CYCLES.address(),):
            return next(clock) & 0xFFFFFFFF
        return call(*given)

    return fault


def wrong_n(name, given, call):
    """The OPERATION register takes n = 0 and hides it, so that the hardware's own check fails."""
    if given[:1] != (registers.OPERATION.address(),):
        return call(*given)
    return call(given[0], 4) if name == "write" else registers.OPERATION.pack(op=4, n=8)


FAULTS = {
    "BANKS unreadable": (-2, "link is down", when("read", registers.BANKS.address(), do=broken)),
    "CLAIM unacknowledged": (-2, "down", when("write", COMMAND, Command.CLAIM, do=unacknowledged)),
    "CLAIM lost": (-2, "FREE", when("write", COMMAND, Command.CLAIM, do=lost)),
    "LOAD lost": (-3, "HELD", when("write", COMMAND, Command.LOAD_PAIR, do=lost)),
    "send fails": (-3, "SetDataDMA", when("send", do=broken)),
    "send is cut": (-3, "arrived", when("send", do=lambda given, call: call(given[0][:-1]))),
    "send runs on": (-3, "TOO_LONG", when("send", do=lambda given, call: call(given[0] * 1000))),
    "list fails": (-10, "command list", when("write", registers.OPERATION.address(), do=broken)),
    "list lost": (-10, "holds", when("write", registers.SIZE.address(), do=lost)),
    "START fails": (-4, "StartCalculation", when("write", COMMAND, Command.START, do=broken)),
    "START lost": (-4, "LOADED", when("write", COMMAND, Command.START, do=lost)),
    "job refused": (-4, "BAD_PARAMETER", wrong_n),
    "status fails": (-5, "GetBankStatus", once_started(broken)),
    "status is noise": (-5, "State", once_started(lambda given, call: 0xFFFFFFFF)),
    "never done": (-5, "timed out", once_started(lambda given, call: State.COMPUTING)),
    "UNLOAD lost": (-6, "DONE", when("write", COMMAND, Command.UNLOAD, do=lost)),
    "receive fails": (-6, "GetDataDMA", when("receive", do=broken)),
    "receive is cut": (-6, "arrived", when("receive", do=lambda given, call: call(*given)[:-1])),
}


@both_backends
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_its_steps_status_and_leaves_a_working_device(backend, fault):
    faulty = Faulty(transport_to(backend))
    device = connected(faulty)
    status, words, faulty.fault = FAULTS[fault]
    assert_fails(device, status, words, lambda out: device.IntAddSat(bytes(99), bytes(99), out, 8))
    assert free_banks(faulty.inner) == 0b11
    faulty.fault = None
    assert_adds(device)


@both_backends
def test_eight_threads_share_a_device(backend):
    device, reference = connected(transport_to(backend)), connected()
    calls = [
        lambda v, x, out: v.SloppySigmoid(x, out, 32, 31),
        lambda v, x, out: v.SloppyTanh(x, out, 8, 4),
        lambda v, x, out: v.SloppySiLU(x, out, 22, 16),
        lambda v, x, out: v.SloppyGeLU(x, out, 16, 12),
        lambda v, x, out: v.SloppySoftmax(x, out, 12, 9, 2),
        lambda v, x, out: v.IntAddSat(x, x[::-1], out, 17),
        lambda v, x, out: v.IntSubSat(x, x[::-1], out, 5),
        lambda v, x, out: v.IntMulSat(x, x[::-1], out, 16, 25),
        lambda v, x, out: v.SloppyGeLU(x, out, len(x) + 9, 0),
    ]

    def work(target, seed):
        rng, outcomes = np.random.default_rng(seed), []
        for index in rng.integers(len(calls), size=30):
            out = blank(1000)
            status = calls[index](target, rng.bytes(24 * int(rng.integers(1, 20))), out)
            outcomes.append((status, out, target.last_error))
        return outcomes

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, [device] * 8, range(8)))
    assert results == [work(reference, seed) for seed in range(8)]
    assert {status for outcomes in results for status, _, _ in outcomes} == {0, -11}
