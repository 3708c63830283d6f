"""The C and .NET libraries pass the cases of `sspu.SSPUDevice`, with the same statuses and bits."""

import itertools

import numpy as np
import pytest
from app.test_serve_command import serving
from host.test_vendor import PAGE, assert_adds, assert_fails, blank

import sspu
from host import test_vendor as vendor
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command
from support.device import BUILDS, Faulty, free_banks, transport_to
from support.link import served
from support.sdk import (
    DOTNET,
    QUICK_C,
    SANITISED_C,
    Library,
    connected,
    connected_to,
    languages,
    library,
    line,
    random_call,
)

everywhere = languages(QUICK_C, SANITISED_C, DOTNET)


def assert_same_as_python(device, reference, calls, size):
    for index, call in enumerate(calls):
        out, due = blank(size), blank(size)
        assert call(device, out) == call(reference, due), (index, device.last_error)
        assert out == due and bool(device.last_error) == bool(reference.last_error), index


@everywhere
def test_calls_need_a_connection(language):
    with served() as address, library(language, address) as device:
        for _ in range(2):
            assert_fails(device, -1, "not", lambda out: device.SloppyTanh(bytes(3), out, 99, 0))
            assert device.SloppySoftmax(b"", blank(0), 16, 12, 14) == -12
            assert device.Connect() == 0
            assert_adds(device)
            device.close()


@everywhere
@pytest.mark.parametrize(
    ("address", "words"), [(registers.ID.address(), "no SSPU"), (registers.VERSION.address(), "7")]
)
def test_connect_refuses_another_device(language, address, words):
    faulty = Faulty(transport_to("golden"))
    with served(faulty) as server, library(language, server) as device:
        faulty.fault = lambda name, given, call: 7 if given == (address,) else call(*given)
        with pytest.warns(match="could not be freed"), library(language, server) as refused:
            assert refused.Connect() == -1 and words in refused.last_error
            assert device.Connect() == -1 and words in device.last_error
        faulty.fault = None
        assert device.Connect() == 0
        assert_adds(device)


@everywhere
def test_calls_are_cut_to_fit_a_page(language):
    rng = np.random.default_rng(1)
    calls = [random_call(rng, 100) for _ in range(24 if language == "c" else 100)]
    with connected(language, page=259, lanes=4) as device:
        assert_same_as_python(device, vendor.connected(), calls, 4000)
        assert_fails(device, -12, "256", lambda out: device.SloppySoftmax(b"", out, 16, 12, 9))


@languages()
def test_every_packet_length_near_a_frames_end(language):
    rng, sizes = np.random.default_rng(2), [*range(245, 260), *range(500, 516), 1023, 1024, 1025]
    with connected(language) as device:
        for size, x in itertools.product(sizes, (bytes(1025), b"\x55" * 1025, rng.bytes(1025))):
            out = blank(size)
            assert device.IntSubSat(x[:size], bytes(size), out, 8) == 0 and out == x[:size]


@languages()
def test_sspu_serve_and_a_page_is_the_limit(language):
    ones, more = (1).to_bytes(4, "little") * PAGE, bytes(PAGE + 1)
    calls = [
        lambda v, out: v.IntAddSat(ones, ones, out, 32),
        lambda v, out: v.SloppySigmoid(ones, out, 32, 31),
        lambda v, out: v.SloppyGeLU(more, out, 8, 4),
        lambda v, out: v.IntMulSat(more, more, out, 8, 16),
    ]
    for d, extra in itertools.product((2, 9, 13), (0, 1)):
        x = np.random.default_rng(d).bytes(2 * ((PAGE >> d) + extra << d))
        calls.append(lambda v, out, x=x, d=d: v.SloppySoftmax(x, out, 16, 13, d))
    with serving("--backend", "golden") as address, connected_to(language, address) as device:
        assert_same_as_python(device, vendor.connected(), calls, 5 * PAGE)


@languages()
def test_sspu_serve_with_a_small_rtl_build(language):
    build = "--lanes 2 --banks 1 --max-n 7 --ops tanh,add,softmax --page 301 --max-d 3 --data-port"
    x = np.random.default_rng(3).bytes(1000)
    calls = [
        lambda v, out: v.SloppyTanh(x, out, 7, 4),
        lambda v, out: v.IntAddSat(x[:603], x[-603:], out, 5),
        lambda v, out: v.SloppySoftmax(x, out, 7, 4, 3, 1),
        lambda v, out: v.SloppySoftmax(x[:16], out, 7, 4, 4),
    ]
    reference = vendor.connected(**BUILDS["tiny"])
    with serving(*build.split()) as address, connected_to(language, address) as device:
        assert_same_as_python(device, reference, calls, 1001)
        assert_fails(device, -11, "no gelu", lambda out: device.SloppyGeLU(bytes(4), out, 7, 4))
        assert_fails(device, -11, "3 to 7", lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
        if language != "dotnet":
            assert device.call("attach", [0]) == 0
            assert_same_as_python(device, reference, calls, 1001)


@languages()
def test_every_parameter_is_judged_as_python_judges_it(language):
    widths, reference = [*range(35), 255], vendor.connected()
    cases = [
        *itertools.product(["Sigmoid", "Tanh", "SiLU", "GeLU", "MulSat"], widths, widths),
        *itertools.product(["AddSat", "SubSat"], widths),
        *itertools.product(["Softmax"], widths, widths, [*range(15), 255], range(3)),
    ]
    lines, due = [], []
    for name, *numbers in cases:
        method, inputs = (f"Int{name}", 2) if "Sat" in name else (f"Sloppy{name}", 1)
        lines.append(line(name.lower().removesuffix("sat"), numbers, *[b""] * (inputs + 1)))
        due.append(getattr(reference, method)(*[b""] * inputs, bytearray(), *numbers))
    with connected(language) as device:
        statuses = [status for status, _, _ in device.batch(lines)]
    assert [case for case, a, b in zip(cases, statuses, due, strict=True) if a != b] == []
    assert set(due) == {0, -11, -12}


class _Typed(Library):
    """Tells whether a call can be written in a language with types."""

    def __init__(self):
        pass

    def call(self, name, integers, *buffers):
        *inputs, out = buffers
        return (
            all(type(number) is int for number in integers)
            and all(type(given) is bytes for given in inputs)
            and (
                out is None
                or type(out) is bytearray
                or (type(out) is memoryview and out.contiguous)
            )
        )


@everywhere
def test_bad_arguments_never_reach_the_device(language):
    cases = [case for case in vendor.BAD_CALLS if case[2](_Typed(), blank(9))]
    assert len(cases) >= 15
    cases.append((-11, "an input", lambda v, out: v.IntAddSat(bytes(4), None, out, 8)))
    faulty, accesses = Faulty(transport_to("golden")), []
    with connected(language, faulty) as device:
        faulty.fault = lambda *access: accesses.append(access)
        for status, words, call in cases:
            words = words.removesuffix("Buffer")
            assert_fails(device, status, words, lambda out, call=call: call(device, out))
        assert device.SloppyGeLU(b"", bytearray(), 8, 4) == 0 and not accesses
        faulty.fault = None


@everywhere
def test_no_free_bank(language):
    transport = transport_to("golden")
    with connected(language, transport) as device:
        for bank in (0, 1):
            transport.write(registers.COMMAND.address(bank), Command.CLAIM)
        assert_fails(device, -2, "no bank", lambda out: device.SloppyTanh(bytes(4), out, 8, 4))
        transport.write(registers.COMMAND.address(1), Command.ABORT)
        assert_adds(device)
        assert free_banks(transport) == 0b10


@everywhere
@pytest.mark.parametrize("fault", vendor.FAULTS)
def test_a_fault_gives_its_steps_status_and_leaves_a_working_device(language, fault):
    faulty, x = Faulty(transport_to("golden")), bytes(99)
    with connected(language, faulty) as device:
        status, words, faulty.fault = vendor.FAULTS[fault]
        assert_fails(device, status, words, lambda out: device.IntAddSat(x, x, out, 8))
        faulty.fault = None
        assert free_banks(faulty.inner) == 0b11
        assert_adds(device)


@everywhere
def test_a_failure_in_a_later_page_leaves_the_output_unchanged(language):
    faulty, sent = Faulty(sspu.Device("golden", page=256).transport), itertools.count()
    with connected(language, faulty) as device:
        faulty.fault = vendor.when("send", do=lambda given, call: call(given[0][next(sent) // 2 :]))
        assert_fails(device, -3, "arrived", lambda out: device.SloppyGeLU(bytes(999), out, 8, 4))
        faulty.fault = None


@everywhere
def test_a_buffer_may_be_both_input_and_output(language):
    numbers = np.array([1, -2, 300, 32767] * 200, "<i2")
    with connected(language, page=256) as device:
        assert device.IntAddSat("@0:1600", "@0:1600", numbers, 16) == 0
    assert numbers.tolist() == [2, -4, 600, 32767] * 200


@languages()
def test_eight_threads_share_a_device(language):
    rng, reference, lines, due = np.random.default_rng(4), vendor.connected(), [], []
    for _ in range(240):
        x, n, out = rng.bytes(24 * int(rng.integers(1, 30))), int(rng.integers(3, 40)), blank(700)
        lines.append(line("gelu", (n, 2), x, out))
        due.append((reference.SloppyGeLU(x, out, n, 2), out, reference.last_error))
    with connected(language, page=256) as device:
        answers = device.batch(lines, threads=8)
    # Only .NET has an error text for each thread.
    compared = 3 if language == "dotnet" else 2
    assert [each[:compared] for each in answers] == [each[:compared] for each in due]
    assert {status for status, _, _ in due} == {0, -11}
