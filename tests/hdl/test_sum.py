import numpy as np
import pytest

from sspu_golden.cores.sum import TYPES
from sspu_golden.formats import FLOATS, INTEGERS
from sspu_verif.cores.sum.stimulus import (
    corner_jobs,
    hostile_tile,
    malformed_packets,
    ordinary_tile,
    random_job,
)
from sspu_verif.sim.compiled import Simulator
from support import assert_bench_passes, assert_rtl_matches, design, long

RAMP = (0.25 * np.arange(64 * 128) - 8).reshape(64, 128)
SHAPES = [(1, 1), (1, 511), (511, 1), (15, 255), (63, 127), (7, 447), (8, 1024), (40, 2), (41, 3)]

QUICK_INTEGERS = ["int8"]
QUICK = [(dtype, None, 1) for dtype in (*QUICK_INTEGERS, "fp16", "fp32")]
QUICK += [("fp16", "fp32", 2), ("int8", "int64", 4)]
LONG = [(dtype, None, lanes) for dtype in TYPES for lanes in (1, 4, 8)]
LONG += [("bf16", "fp32", 1), ("fp16", None, 16), ("uint8", "uint16", 16), ("uint16", "uint64", 1)]
LONG += [("int32", "int64", 2)]
CORES = [pytest.param(*core) for core in QUICK]
CORES += [pytest.param(*core, marks=pytest.mark.long) for core in LONG if core not in QUICK]
each_core = pytest.mark.parametrize(("dtype", "accumulate", "lanes"), CORES)
each_dim = pytest.mark.parametrize("dim", [0, 1])


def core(dtype, accumulate=None, lanes=1):
    return design("sum", dtype=dtype, accumulate=accumulate, lanes=lanes)


@each_core
def test_shapes_under_stalls(dtype, accumulate, lanes):
    built, rng = core(dtype, accumulate, lanes), np.random.default_rng(1)
    for shape in [*SHAPES, (4, built.spec.framing.accumulators + 3)]:
        tile = ordinary_tile(TYPES[dtype], rng, *shape)
        for dim in (0, 1):
            assert_rtl_matches(built, tile, dim=dim, stalls=True)
    for job in corner_jobs(built.spec):
        assert_rtl_matches(built, *job.operands, **job.arguments, stalls=True)


@pytest.mark.parametrize(("dtype", "accumulate", "lanes"), [c for c in CORES if c.values[2] <= 8])
def test_cycles(dtype, accumulate, lanes):
    tile = ordinary_tile(TYPES[dtype], np.random.default_rng(2), 64, 128)
    for dim in (0, 1):
        run = assert_rtl_matches(core(dtype, accumulate, lanes), tile, dim=dim)
        assert tile.size / lanes < run.cycles <= 1.15 * tile.size / lanes + 150


@each_core
def test_malformed_packets_are_answered_and_spoil_nothing(dtype, accumulate, lanes):
    built, rng = core(dtype, accumulate, lanes), np.random.default_rng(3)
    spec, simulator = built.spec, Simulator(built)
    simulator.stall()
    for packet in malformed_packets(spec, rng):
        simulator.send(packet)
        (reply,) = simulator.receive(patience=2000)
        np.testing.assert_array_equal(reply, spec.answer(packet))
        assert reply[-spec.output.lane_bytes] != 0
        job = random_job(spec, rng)
        assert not spec.differs(spec.model(job), simulator.run(spec.exchange(job)).output).any()


@each_core
def test_a_blocked_sink_overflows_no_queue(dtype, accumulate, lanes):
    built, rng = core(dtype, accumulate, lanes), np.random.default_rng(4)
    spec, simulator = built.spec, Simulator(built)
    for dim, shape in [(0, (70 * lanes, 1)), (0, (70 * lanes, lanes + 1)), (1, (1, 100 * lanes))]:
        request = spec.framing.request(spec.types, dim, ordinary_tile(TYPES[dtype], rng, *shape))
        simulator.stall(source=0, sink=1)
        simulator.send(request)
        simulator.tick(300 * lanes + 300)
        simulator.stall(source=0, sink=0.9)
        np.testing.assert_array_equal(simulator.receive()[0], spec.answer(request))


@pytest.mark.parametrize("options", [long(("fp32", None, 4)), ("int8", "int64", 4)])
def test_reset_in_any_cycle_leaves_a_working_core(options):
    built = core(*options)
    spec, simulator = built.spec, Simulator(built)
    tile = ordinary_tile(spec.types.element, np.random.default_rng(5), 3, 18)
    requests = [spec.framing.request(spec.types, dim, tile) for dim in (0, 1)]
    for cycles in range(200):
        for request in requests:
            simulator.send(request)
        simulator.tick(cycles)
        simulator.reset()
        request = requests[cycles % 2]
        simulator.send(request)
        np.testing.assert_array_equal(simulator.receive(patience=500)[0], spec.answer(request))


@pytest.mark.parametrize(
    ("dtype", "dim", "start"),
    [
        ("fp32", 0, [1008, 5104, 9200, 13296]),
        ("fp32", 1, [64000, 64016, 64032, 64048, 64064, 64080, 64096, 64112]),
        ("fp16", 1, [63904, 63904, 63904, 64160, 64160, 64160, 64192, 64192]),
    ],
)
def test_published_results(dtype, dim, start):
    output = assert_rtl_matches(core(dtype), RAMP.astype(TYPES[dtype].dtype), dim=dim).output
    assert output.shape == ((1, 128) if dim else (64, 1))
    assert output.ravel()[: len(start)].tolist() == start


def test_what_accumulating_in_fp32_gains():
    tile = RAMP.astype(np.float16)
    exact = tile.astype(np.float64).sum(axis=0)
    (short,) = assert_rtl_matches(core("fp16"), tile, dim=1).output
    (wide,) = assert_rtl_matches(core("fp16", "fp32", 2), tile, dim=1).output
    assert np.flatnonzero(np.isinf(short)).tolist() == list(range(94, 128))
    assert abs(short[:94] - exact[:94]).max() == 132.25
    assert wide.dtype == np.float32 and wide.tolist() == exact.tolist()


def test_a_short_float_keeps_growing():
    run = assert_rtl_matches(core("fp16"), np.ones((1, 3000), np.float16), dim=0)
    assert run.output.tolist() == [[3000]]


@each_dim
@pytest.mark.parametrize("dtype", ["fp16", "fp32", long("bf16")])
def test_special_values(dtype, dim):
    fmt = FLOATS[dtype]
    largest = 2.0**fmt.bias * (2 - 2.0**-fmt.mantissa)
    cases = [
        ([1, -np.nan, 1], np.nan),
        ([np.inf, 1, -np.inf], np.nan),
        ([-0.0, -0.0, -0.0], -0.0),
        ([-0.0, 0.0, -0.0], 0.0),
        ([largest, largest, -largest], largest if dim else np.inf),
        ([largest, -largest, -largest], -np.inf if dim else -largest),
    ]
    terms, sums = (np.array(column, fmt.dtype) for column in zip(*cases, strict=True))
    run = assert_rtl_matches(core(dtype), terms.T if dim else terms, dim=dim)
    assert fmt.to_bits(run.output.ravel()).tolist() == fmt.to_bits(sums).tolist()


@pytest.mark.parametrize(
    "dtype",
    [t if t in QUICK_INTEGERS else pytest.param(t, marks=pytest.mark.long) for t in INTEGERS],
)
def test_integers_wrap(dtype):
    fmt = INTEGERS[dtype]
    tile = hostile_tile(fmt, np.random.default_rng(6), 9, 11)
    tile[0], tile[:, 0] = fmt.max, fmt.min
    for dim in (0, 1):
        wrapped = (tile.astype(object).sum(axis=1 - dim) - fmt.min) % 2**fmt.bits + fmt.min
        output = assert_rtl_matches(core(dtype), tile, dim=dim).output
        assert output.dtype == fmt.dtype and output.ravel().tolist() == wrapped.tolist()


@each_dim
def test_a_view_is_summed_alone_and_left_unchanged(dim):
    whole = np.full((9, 20), np.nan, np.float32)
    view = whole[7:1:-1, 3:17:2]
    view[...] = 1
    before = whole.tobytes()
    output = assert_rtl_matches(core("fp32"), view, dim=dim).output
    assert set(output.ravel()) == {view.shape[1 - dim]} and whole.tobytes() == before


@each_dim
@pytest.mark.parametrize("shape", [(1, 70_001), (65_538, 1)])
def test_tiles_beyond_the_header_s_range(shape, dim):
    tile = ordinary_tile(TYPES["fp16"], np.random.default_rng(7), *shape)
    assert_rtl_matches(core("fp16", "fp32", 2), tile, dim=dim)


def test_the_bench_passes():
    assert_bench_passes(core("int8", "int64", 4))
