"""sspu.Device: shapes, paging, the in-place calls, and what it refuses."""

import numpy as np
import pytest

import sspu
from sspu_golden.cores.gbmv import Gbmv
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_verif.cores.gbmv.stimulus import make_job, moderate, spiced
from sspu_verif.cores.sum.stimulus import ordinary_tile
from support.device import BUILDS, Faulty, rtl, transport_to

PAGE = 15_872


@pytest.fixture(
    scope="module", params=["golden", "rtl", pytest.param("4 lanes", marks=pytest.mark.long)]
)
def device(request):
    return sspu.Device(rtl("4 lanes") if request.param == "4 lanes" else request.param)


@pytest.fixture(scope="module")
def golden():
    return sspu.Device("golden")


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3, 5), (PAGE,), (2, PAGE + 1)])
def test_arrays_of_any_shape(device, shape):
    a, b = np.random.default_rng(1).integers(-2048, 2048, (2, *shape), np.int16)
    kept = a.copy()
    output = device.sub(a.T, b.T, n=12)
    assert output.shape == a.T.shape and output.dtype == np.int64
    assert np.array_equal(output, np.clip(a - b, -2048, 2047).T) and np.array_equal(a, kept)


@pytest.mark.parametrize("kind", ["sigmoid", "tanh", "silu", "gelu"])
def test_within_one_code_of_a_fixed_format_core(golden, kind):
    codes = np.arange(-32768, 32768)
    fixed = sspu.core(kind, n=16, b=12).model(codes)
    assert np.abs(getattr(golden, kind)(codes, n=16, b=12) - fixed).max() <= 1


def test_softmax_pages_end_between_rows(device, golden):
    rows = np.random.default_rng(2).integers(-2000, 2000, (2, 45, 197))
    output = device.softmax(rows, n=16, b=9)
    assert np.array_equal(output[1, -10:], golden.softmax(rows[1, -10:], n=16, b=9, d=8))
    assert np.abs(output - sspu.core("softmax", n=16, b=9, d=8).model(rows)).max() <= 1


def test_softmax_length_cuts_the_last_axis(golden):
    output = golden.softmax(np.zeros((2, 11), int), n=8, b=4, length=4, out_bits=4)
    assert set(output[:, :8].flat) == {4} and set(output[:, 8:].flat) <= {5, 6}
    assert golden.softmax(np.zeros((3, 0), int), n=8, b=4).shape == (3, 0)


def gbmv(device, job, **changes):
    a, x, y = job.operands
    given = {**job.arguments, "a": a, "x": x, "y": y.copy(), **changes}
    order = "trans", "m", "n", "kl", "ku", "alpha", "a", "lda", "x", "incx", "beta", "y", "incy"
    assert device.gbmv(*(given[name] for name in order)) is given["y"]
    return given["y"]


@pytest.mark.parametrize("trans", ["N", "t"])
@pytest.mark.parametrize(
    "shape",
    [
        {"m": 5, "n": 7, "kl": 1, "ku": 2, "lda": 6, "incx": -2, "incy": 3},
        {"m": 4, "n": 0, "kl": 1, "ku": 1},
        {"m": 1100, "n": 1000, "kl": 9, "ku": 8},
        {"m": 150, "n": 140, "kl": 200, "ku": 170},
    ],
)
def test_gbmv_gives_the_stand_alone_cores_bits(device, trans, shape):
    values = spiced if shape["m"] < 10 else moderate
    job = make_job(Gbmv(), np.random.default_rng(3), values, trans=trans, **shape)
    due = sspu.core("gbmv").model(*job.operands, **job.arguments)
    assert gbmv(device, job).tobytes() == due.tobytes()


def test_gbmv_never_writes_the_words_between_strides(golden):
    y, ones = np.zeros(5, np.float32), np.ones(2, np.float32)

    class Shared(np.ndarray):
        """Another thread stores to the other words just before the result lands."""

        def __setitem__(self, words, values):
            y[[1, 3, 4]] = 7
            super().__setitem__(words, values)

    golden.gbmv("N", 2, 2, 0, 0, 3.0, ones, 1, ones, 1, 0.0, y.view(Shared), -2)
    assert y.tolist() == [3, 7, 3, 7, 7]


@pytest.mark.parametrize("dim", [0, 1])
def test_sum_gives_the_stand_alone_cores_bits(device, dim):
    rng = np.random.default_rng(4)
    cases = [(types, (7, 13)) for types in ALL_SUM_TYPES]
    named = {(types.element.name, types.total.name): types for types in ALL_SUM_TYPES}
    cases += [(named["fp32", "fp32"], shape) for shape in ((33, 601), (1, PAGE + 9))]
    cases += [(named["int8", "int64"], (PAGE // 2 + 1, 1)), (named["bf16", "bf16"], (PAGE + 3, 2))]
    for types, shape in cases:
        tile = ordinary_tile(types.element, rng, *shape)
        due = sspu.core("sum", dtype=types.element.name, accumulate=types.total.name).model(
            tile, dim=dim
        )
        out = np.zeros_like(due)
        assert device.sum(out, tile, dim=dim, accumulate=types.total.name) is out
        assert out.tobytes() == due.tobytes(), (types, shape)


def test_sum_takes_views_and_gives_the_published_values(device):
    whole = np.full((66, 130), np.nan, np.float16)
    whole[1:-1, 1:-1] = (0.25 * np.arange(64 * 128) - 8).reshape(64, 128)
    out, tmp = np.zeros((2, 128), np.float16), np.ones(3)
    device.sum(out[1:], whole[1:-1, 1:-1], tmp, 1)
    assert out[1, :8].tolist() == [63904, 63904, 63904, 64160, 64160, 64160, 64192, 64192]
    assert not out[0].any() and tmp.all()


def test_a_failure_late_in_a_job_changes_no_array():
    faulty = Faulty(transport_to("golden"))
    device, received = sspu.Device(faulty), []

    def second_result_fails(name, arguments, call):
        received.extend([name] * (name == "receive"))
        if name == "receive" and len(received) == 2:
            raise OSError("no data")
        return call(*arguments)

    faulty.fault = second_result_fails
    out = np.full((PAGE, 1), 7, np.int32)
    with pytest.raises(sspu.DeviceError, match="GetDataDMA failed: no data"):
        device.sum(out, np.ones((PAGE, 2), np.int32))
    assert (out == 7).all()
    assert (device.sum(out, np.ones((PAGE, 2), np.int32)) == 2).all()


TILE, COLUMN = np.ones((2, 3), np.float32), np.zeros((2, 1), np.float32)
SMALL = make_job(Gbmv(), np.random.default_rng(5), trans="N", m=2, n=2, kl=0, ku=0)
REFUSALS = [
    ("integer codes", lambda d: d.gelu([0.5], n=8, b=4)),
    (r"codes\[1\] is 128", lambda d: d.tanh([0, 128], n=8, b=4)),
    ("n must be from 3 to 32", lambda d: d.silu([0], n=33, b=4)),
    ("b must", lambda d: d.sigmoid([0], n=8, b=8)),
    ("differ in shape", lambda d: d.add([1], [1, 2], n=8)),
    ("k must", lambda d: d.mul([1], [1], n=8, k=7)),
    ("n must be an integer", lambda d: d.mul([1], [1], n=None)),
    ("needs d = 3", lambda d: d.softmax([0] * 5, n=8, b=4, d=2)),
    ("largest d is 13", lambda d: d.softmax([0] * 8193, n=8, b=4)),
    ("length must", lambda d: d.softmax([0], n=8, b=4, length=0)),
    ("out_bits must", lambda d: d.softmax([0], n=8, b=4, out_bits=33)),
    ("last axis", lambda d: d.softmax(0, n=8, b=4)),
    ("lda", lambda d: gbmv(d, SMALL, lda=0, incx=0)),
    ("float32", lambda d: gbmv(d, SMALL, y=np.zeros(2))),
    ("writable", lambda d: gbmv(d, SMALL, y=np.frombuffer(bytes(8), np.float32))),
    ("dim", lambda d: d.sum(COLUMN, TILE, dim=2)),
    (r"shape \(1, 3\)", lambda d: d.sum(COLUMN, TILE, dim=1)),
    ("out must have dtype float32", lambda d: d.sum(np.zeros((2, 1)), TILE)),
    ("src has dtype float64", lambda d: d.sum(COLUMN, np.ones((2, 3)))),
    ("src must have 2", lambda d: d.sum(COLUMN, TILE[0])),
    ("empty", lambda d: d.sum(COLUMN, TILE[:, :0])),
    ("writable", lambda d: d.sum([[0], [0]], TILE)),
    ("no gelu", lambda d: sspu.Device("golden", **BUILDS["tiny"]).gelu([0], n=4, b=2)),
    ("no sum", lambda d: sspu.Device("golden", **BUILDS["tiny"]).sum(COLUMN, TILE)),
    ("backend must", lambda d: sspu.Device("fpga")),
    ("backend must", lambda d: sspu.SSPUDevice(None)),
    ("no option n", lambda d: sspu.Device("golden", n=8)),
    ("leave out lanes", lambda d: sspu.Device(d.transport, lanes=2)),
    ("core must be a device", lambda d: sspu.Device("golden", core=sspu.core("add", n=8))),
]


@pytest.mark.parametrize(("words", "call"), REFUSALS)
def test_bad_input_is_refused_by_name(golden, words, call):
    with pytest.raises(ValueError, match=words):
        call(golden)


def test_a_manifest_chooses_the_build(tmp_path):
    (tmp_path / "top.json").write_text(sspu.core("device", **BUILDS["tiny"]).manifest())
    device = sspu.Device("golden", core=sspu.load(tmp_path / "top.json"))
    codes = np.arange(-64, 64)
    assert device.options == BUILDS["tiny"]
    assert np.array_equal(
        device.tanh(codes, n=7, b=5), sspu.Device(rtl("tiny")).tanh(codes, n=7, b=5)
    )
