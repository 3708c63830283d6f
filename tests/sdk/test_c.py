"""What only the C library has: the freestanding form, limits on packets, and SGBMV."""

import numpy as np
import pytest
from host.test_vendor import assert_fails, blank

import sspu
from host import test_vendor as vendor
from sspu_golden.cores.gbmv import Gbmv, packets
from sspu_verif.cores.gbmv.stimulus import make_job
from support.device import Faulty, free_banks, transport_to
from support.gbmv_cases import KNOWN, assert_equals_netlib, assert_same_bits, known_job, varied_jobs
from support.sdk import CC, QUICK_C, SANITISED_C, connected, languages, random_call, run, sdk

both = languages(QUICK_C, SANITISED_C)
sanitised = languages(SANITISED_C)
SHAPE = {"trans": "N", "m": 3, "n": 3, "kl": 1, "ku": 1, "lda": 3, "incx": 1, "incy": 1}
CALL = SHAPE | {"alpha": 2, "beta": 3}


def product(device, job):
    a, x, y = (np.array(operand, np.float32) for operand in job.operands)
    assert device.sgbmv(a, x, y, **job.arguments) == 0, (device.last_error, job.arguments)
    return y


def watched(sizes, **options):
    """A build's model, which notes the size of every packet."""

    def note(name, given, call):
        result = call(*given)
        if name in ("send", "receive"):
            sizes.append(len(result or given[0]))
        return result

    faulty = Faulty(sspu.Device("golden", **options).transport)
    faulty.fault = note
    return faulty


def test_the_freestanding_file_needs_no_library_and_no_floating_point(tmp_path):
    own_headers = run(CC[0], "-print-file-name=include").strip()
    alone = ["-ffreestanding", "-nostdinc", "-isystem", own_headers, "-fno-stack-protector"]
    run(*CC, *alone, "-mgeneral-regs-only", "-c", sdk() / "c/sspu.c", cwd=tmp_path)
    assert run("nm", "-u", tmp_path / "sspu.o") == ""
    assert " T sspu_sgbmv" in run("nm", tmp_path / "sspu.o")


@both
def test_the_data_port_needs_only_two_callbacks(language):
    rng, reference = np.random.default_rng(1), vendor.connected()
    with connected(language, data_port=True, lanes=2) as device:
        assert device.call("attach", [0]) == 0
        for call in [random_call(rng, 4) for _ in range(10 if language == "c" else 60)]:
            out, due = blank(200), blank(200)
            assert call(device, out) == call(reference, due) == 0 and out == due
        job = make_job(Gbmv(), rng, trans="T", m=5, n=7, kl=1, ku=2, incx=-2)
        assert_equals_netlib(job, product(device, job))
    with connected(language) as device:
        assert device.call("attach", [0]) == -1 and "--data-port" in device.last_error


@both
@pytest.mark.parametrize(("name", "n", "b"), [("Sigmoid", 8, 7), ("Tanh", 16, 3), ("GeLU", 8, 4)])
def test_without_scratch_results_of_any_width_may_replace_their_operands(language, name, n, b):
    x, method = np.random.default_rng(2).bytes(40), f"Sloppy{name}"
    out, due = bytearray(x * 2), bytearray(x * 2)
    assert getattr(vendor.connected(), method)(x, due, n, b) == 0
    with connected(language, data_port=True) as device:
        assert device.call("attach", [0]) == device.call("max_packet", [14]) == 0
        assert getattr(device, method)("@0:40", out, n, b) == 0 and out == due
        assert_fails(device, -11, "overlaps", lambda out: device.SloppyGeLU("@2:40", out, 8, 4))
        assert device.call("attach", [80]) == device.call("max_packet", [14]) == 0
        out = bytearray(2) + x + bytes(38)
        assert getattr(device, method)("@2:40", out, n, b) == 0 and out[:20] == due[:20]


@sanitised
@pytest.mark.parametrize("limit", [32, 101, 1023])
def test_calls_are_cut_to_fit_a_packet(language, limit):
    rng, reference, sizes = np.random.default_rng(limit), vendor.connected(), []
    with connected(language, watched(sizes)) as device:
        device.call("max_packet", [limit])
        for call in [random_call(rng, limit // 8) for _ in range(30)]:
            out, due = blank(5 * limit), blank(5 * limit)
            assert call(device, out) == call(reference, due) == 0 and out == due
        assert_fails(device, -12, "packet", lambda out: device.SloppySoftmax(b"", out, 8, 4, 10))
    assert limit - 5 < max(sizes) <= limit


@both
def test_sgbmv_gives_the_known_bits(language):
    with connected(language) as device:
        for name in KNOWN:
            job, due = known_job(Gbmv(), name)
            assert_same_bits(product(device, job), due, name)


@pytest.mark.parametrize(
    ("language", "count", "limit", "options"),
    [
        ("c", 25, 0, {"page": 256, "lanes": 2}),
        *(
            pytest.param("sanitised-c", *case, marks=pytest.mark.integration)
            for case in [
                (150, 0, {}),
                (100, 0, {"page": 257, "lanes": 4}),
                (20, 0, {"page": 256, "lanes": 16}),
                (20, 40, {}),
                (60, 333, {"lanes": 2}),
            ]
        ),
    ],
)
def test_sgbmv_equals_netlib(language, count, limit, options):
    sizes = []
    with connected(language, watched(sizes, ops="gbmv", **options)) as device:
        device.call("max_packet", [limit])
        for job in varied_jobs(Gbmv(), count, seed=count + limit):
            assert_equals_netlib(job, product(device, job))
    assert not limit or max(sizes) <= limit


@sanitised
@pytest.mark.parametrize("trans", "NT")
@pytest.mark.parametrize(
    ("m", "n", "kl", "ku"),
    [
        (70_000, 66_000, 1, 1),
        (600, 700, 100, 90),
        (1500, 3, 2000, 0),
        (3, 1500, 0, 2000),
        (2000, 20, 3, 500),
        (20, 2000, 500, 3),
    ],
)
def test_sgbmv_takes_any_size(language, trans, m, n, kl, ku):
    shape = {"trans": trans, "m": m, "n": n, "kl": kl, "ku": ku, "lda": kl + ku + 2}
    job = make_job(Gbmv(), np.random.default_rng(m), **shape, incx=-2, incy=3 if m > n else -1)
    with connected(language, ops="gbmv") as device:
        assert_equals_netlib(job, product(device, job))


@both
def test_sgbmv_refuses_bad_arguments(language):
    most, ones = 2**63 - 1, np.ones(9, np.float32)
    changes = [{name: -1} for name in ("m", "n", "kl", "ku", "lda")]
    changes += [{"trans": "X"}, {"lda": 2}, {"incx": 0}, {"incy": 0}, {"m": most}, {"n": most}]
    changes += [{"kl": most, "ku": most, "lda": most}, {"incx": most}, {"incy": -most - 1}]
    with connected(language) as device:
        for change in changes:
            y = ones.copy()
            assert device.sgbmv(ones, ones, y, **CALL | change) == -11, change
            assert (y == 1).all() and device.last_error
        for operands in [(None, ones, y), (ones, None, y), (ones, ones, None)]:
            assert device.sgbmv(*operands, **CALL) == -11 and "NULL" in device.last_error
        assert device.sgbmv(None, None, y, **CALL | {"alpha": 0}) == 0
        assert device.sgbmv(ones, ones, y, **CALL | {"m": 1, "incy": -most - 1}) == 0
        assert y[:4].tolist() == [13, 3, 3, 1]
        device.call("max_packet", [32])
        assert device.sgbmv(ones, ones, y, **CALL) == -12
    with connected(language, ops="add") as device:
        assert device.sgbmv(ones, ones, y, **CALL) == -11 and "no gbmv" in device.last_error


@both
@pytest.mark.parametrize("m", [1, 3])
def test_a_refused_packet_leaves_y_unchanged(language, m):
    def refuse(given, call):
        return call(*given) and packets.refusal(packets.GbmvFault.HEADER).tobytes()

    faulty, ones = Faulty(transport_to("golden")), np.ones(9, np.float32)
    with connected(language, faulty) as device:
        faulty.fault, y = vendor.when("receive", do=refuse), ones.copy()
        assert device.sgbmv(ones, ones, y, **CALL | {"m": m}) == -4
        assert (y == 1).all() and "refused" in device.last_error
        assert free_banks(faulty.inner) == 0b11
