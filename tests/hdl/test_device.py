"""The device's RTL, through its bus ports alone."""

import numpy as np
import pytest

import sspu
from sspu_golden.cores.device import registers
from sspu_golden.cores.device.codes import Command, State
from sspu_golden.cores.softmax import true_softmax
from sspu_golden.formats import Fixed
from sspu_golden.spec.catalogue import make_spec
from sspu_host.driver import Driver
from sspu_verif.cores.device.stimulus import control, data, programs
from sspu_verif.cores.device.stimulus.pages import check_pages, lively_codes, random_page
from sspu_verif.cores.softmax.stimulus import hostile_rows
from sspu_verif.testplan.stimulus import corner_codes
from support import assert_bench_passes, long
from support.device import BUILDS, LONG_BUILDS, Faulty, built, rtl
from support.softmax_cases import KNOWN_ANSWERS, VENDOR_FORMATS

PAGE = 15_872
each_build = pytest.mark.parametrize(
    "build", [*BUILDS, *(pytest.param(name, marks=pytest.mark.long) for name in LONG_BUILDS)]
)


@pytest.fixture(scope="module")
def device():
    return sspu.Device(rtl())


@pytest.fixture(scope="module")
def golden():
    return sspu.Device("golden")


@each_build
def test_every_scenario_under_stalls(build):
    for scenario in programs(quick=False):
        scenario(built(build).spec, rtl(build, stalls=0.3), np.random.default_rng(1))


@pytest.mark.parametrize("scenario", [data.mixed_jobs, control.random_commands])
def test_scenarios_notice_one_wrong_bit(scenario):
    def flip(name, arguments, call):
        result = call(*arguments)
        return result[:-1] + bytes([result[-1] ^ 1]) if name == "receive" else result

    faulty = Faulty(rtl("tiny"))
    faulty.fault, faulty.irq = flip, False
    with pytest.raises(AssertionError, match=r"expected|received"):
        scenario(built("tiny").spec, faulty, np.random.default_rng(1))


@each_build
def test_the_driver_learns_the_build_from_its_registers(build):
    assert sspu.Device(rtl(build)).options | {"target": "ecp5"} == built(build).spec.options


@pytest.mark.parametrize("build", [*BUILDS, long("wide"), long("wider")])
def test_random_commands_never_hang_or_disturb_a_bank(build):
    spec, rng = built(build).spec, np.random.default_rng(2)
    transport = rtl(build, stalls=0.2)
    control.random_commands(spec, transport, rng, steps=3000)
    check_pages(spec, Driver(transport), [random_page(spec, rng) for _ in range(4)])


@pytest.mark.parametrize("build", ["default", long("wide"), long("wider")])
def test_an_abort_in_any_cycle_of_a_job_spares_the_job_queued_behind_it(build):
    spec, rng, transport = built(build).spec, np.random.default_rng(3), rtl(build)
    both = control.Lockstep(spec, transport)
    for delay in range(160):
        pages = [random_page(spec, rng) for _ in range(2)]
        for bank, page in enumerate(pages):
            both.load(bank, *page.packets)
        for bank, page in enumerate(pages):
            both.describe(page)
            both.command(bank, Command.START)
        transport.simulator.tick(delay)
        both.command(0, Command.ABORT)
        both.command(1, Command.UNLOAD)
        both.receive()
        both.compare()


@pytest.mark.parametrize("delay", range(24))
def test_an_aborted_unload_ends_its_packet(delay):
    transport = rtl("tiny")
    simulator, both = transport.simulator, control.Lockstep(built("tiny").spec, transport)
    both.load(0, bytes([1] * 128), bytes([2] * 128))
    both.write(registers.OPERATION.address(), registers.OPERATION.pack(op=4, n=7))
    both.write(registers.SIZE.address(), 128)
    both.command(0, Command.START, Command.UNLOAD)
    simulator.stall(0, 0)
    simulator.tick(delay)
    both.command(0, Command.ABORT)
    simulator.tick(20)
    assert simulator.packets_waiting == 1 and both.status(0)[0] is State.FREE
    packet = simulator.receive()[0].tobytes()
    assert packet in (bytes([3] * 128), bytes([3] * (len(packet) - 8)) + bytes(8))
    assert transport.read(registers.STREAMS.address()) == 0


@pytest.mark.parametrize("kind", ["sigmoid", "tanh", "silu", "gelu"])
def test_every_activation_format(device, golden, kind):
    rng = np.random.default_rng(4)
    formats = [(n, b) for n in range(3, 33) for b in range(n)]
    assert len(formats) == 525
    for n, b in formats:
        fmt = Fixed(n, b)
        codes = np.r_[fmt.min, fmt.min + 1, -1, 0, 1, fmt.max, lively_codes(fmt, 90, rng)]
        output = getattr(device, kind)(codes, n=n, b=b)
        assert np.array_equal(output, getattr(golden, kind)(codes, n=n, b=b)), (n, b)
        truth = make_spec(kind, n=n, b=b)
        assert np.abs(truth.error(truth.job(codes), output)).max() < 1, (n, b)


def test_every_alu_width(device):
    rng = np.random.default_rng(5)
    cases = [(kind, {"n": n}) for kind in ("add", "sub") for n in range(2, 33)]
    cases += [("mul", {"n": n, "k": k}) for n in range(2, 17) for k in range(n, 2 * n + 1)]
    for kind, options in cases:
        fmt = Fixed(options["n"])
        ends = np.meshgrid(*[[fmt.min, -1, 0, 1, fmt.max]] * 2)
        a, b = (
            np.r_[end.flat, rng.choice(corner_codes(fmt), 40), lively_codes(fmt, 40, rng)]
            for end in ends
        )
        exact = {"add": a + b, "sub": a - b, "mul": a * b}[kind]
        limit = 1 << options.get("k", options["n"]) - 1
        output = getattr(device, kind)(a, b, **options)
        assert np.array_equal(output, np.clip(exact, -limit, limit - 1)), (kind, options)


def check_softmax(device, golden, formats, rows_each):
    rng = np.random.default_rng(6)
    for n, b, d in formats:
        rows = rng.permutation(hostile_rows(Fixed(n, b), n, 1 << d, rng))[: rows_each(d)]
        output = device.softmax(rows, n=n, b=b, d=d)
        assert np.array_equal(output, golden.softmax(rows, n=n, b=b, d=d)), (n, b, d)
        truth = true_softmax(rows, n=n, b=b, mask=False, out_bits=n)
        assert np.abs(output - truth).max() < 1, (n, b, d)


def test_a_spread_of_softmax_formats(device, golden):
    formats = [(3, 1, 2), (7, 4, 1), (32, 17, 13), (32, 30, 2), *VENDOR_FORMATS[::29]]
    assert {d for _, _, d in formats} == set(range(1, 14))
    check_softmax(device, golden, formats, lambda d: min(12, max(1, 2048 >> d)))


@pytest.mark.long
def test_every_softmax_format_of_both_modes(device, golden):
    check_softmax(device, golden, VENDOR_FORMATS, lambda d: min(12, max(1, 2048 >> d)))


@pytest.mark.parametrize("case", KNOWN_ANSWERS)
def test_softmax_known_answers(device, case):
    options, rows, allowed = KNOWN_ANSWERS[case]
    output = device.softmax(rows, **options).flat
    assert all(low <= code <= high for code, (low, high) in zip(output, allowed, strict=True))


def test_activation_known_answers(device):
    low, high, zero = device.tanh([-32768, 32767, 0], n=16, b=12)
    assert low in (-4096, -4095) and (high, zero) == (4095, 0)
    low, high = device.sigmoid([-5120, 5120], n=16, b=8)
    assert low in (0, 1) and high == 1023


@pytest.mark.parametrize("length", [1, 2, 3, 5, 197])
@pytest.mark.parametrize("build", ["tiny", long("wide"), long("wider")])
def test_softmax_rows_need_not_fill_the_lanes(build, length):
    spec = built(build).spec
    n, length = min(spec.max_n, 12), min(length, (1 << spec.limits.max_d) - 1)
    codes = np.random.default_rng(7).integers(-1 << n - 1, 1 << n - 1, (2, 4 * length + 3))
    codes[:, ::5] = -1 << n - 1
    settings = {"n": n, "b": n - 4, "length": length, "mask": True, "out_bits": spec.max_n}
    output = sspu.Device(rtl(build)).softmax(codes, **settings)
    one_lane = sspu.Device("golden", **spec.options | {"lanes": 1})
    assert np.array_equal(output, one_lane.softmax(codes, **settings))
    assert not output[:, ::5].any()


@pytest.mark.parametrize("build", ["default", long("wide"), long("wider"), long("16 lanes")])
def test_sixteen_pages_keep_the_engine_busy(build):
    device, spec = sspu.Device(rtl(build)), built(build).spec
    codes = np.random.default_rng(8).integers(-32768, 32768, 16 * PAGE)
    before = device.cycles
    output = device.sigmoid(codes, n=16, b=12)
    assert 0.85 <= codes.size / spec.lanes / (device.cycles - before) < 1
    assert np.array_equal(output, sspu.Device("golden", **spec.options).sigmoid(codes, n=16, b=12))


def test_the_cycle_counter_counts_every_clock():
    transport = rtl("tiny")
    device = sspu.Device(transport)
    first, clock = device.cycles, transport.simulator.cycle
    transport.simulator.tick(70_000)
    assert device.cycles - first == transport.simulator.cycle - clock


@pytest.mark.parametrize(
    ("build", "sim"), [("tiny", "icarus"), long("default", "icarus"), long("tiny", "verilator")]
)
def test_the_quick_bench(build, sim):
    assert_bench_passes(built(build), sim)


@pytest.mark.long
@pytest.mark.parametrize(("build", "sim"), [("default", "verilator"), ("tiny", "icarus")])
def test_the_whole_bench(build, sim):
    assert_bench_passes(built(build), sim, quick=False)
