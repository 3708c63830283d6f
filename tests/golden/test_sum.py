from functools import partial

import numpy as np
import pytest

from sspu_golden.cores.sum import Sum, any_type_exchange, any_type_reply, type_name
from sspu_golden.cores.sum.packets import SumStatus
from sspu_golden.cores.sum.spec import SumPlan
from sspu_golden.cores.sum.types import ALL_SUM_TYPES
from sspu_golden.errors import HardwareError, InputError
from sspu_golden.formats import FLOATS
from sspu_golden.formats.ieee import canonical
from sspu_golden.spec.wire import carry_out
from sspu_verif.cores.sum.stimulus import hostile_tile, ordinary_tile

RAMP = (0.25 * np.arange(64 * 128) - 8).reshape(64, 128)
PUBLISHED_FP16 = [63904, 63904, 63904, 64160, 64160, 64160, 64192, 64192]

each_types = pytest.mark.parametrize(
    "types", ALL_SUM_TYPES, ids=lambda types: f"{types.element.name}-{types.total.name}"
)


def spec_of(types):
    return Sum(dtype=types.element.name, accumulate=types.total.name)


def model(spec, tile, dim):
    return spec.model(spec.job(tile, dim=dim))


def tree(terms):
    if len(terms) == 1:
        return terms[0]
    half = 1 << ((len(terms) - 1).bit_length() - 1)
    return tree(terms[:half]) + tree(terms[half:])


def chain_of_pairs(terms):
    total = terms[0]
    for index in range(1, len(terms), 2):
        total = total + tree(terms[index : index + 2])
    return total


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("make", [ordinary_tile, hostile_tile])
def test_floats_are_added_in_the_documented_order(dtype, make):
    spec, rng = Sum(dtype=dtype), np.random.default_rng(1)
    fmt = spec.result
    for shape in [(1, 1), (1, 37), (37, 1), (2, 2), (12, 21), (33, 64)]:
        tile = make(fmt, rng, *shape)
        with np.errstate(all="ignore"):
            rows = np.array([[tree(row)] for row in tile], fmt.dtype)
            columns = np.array([[chain_of_pairs(column) for column in tile.T]], fmt.dtype)
        for dim, expected in enumerate([rows, columns]):
            actual = fmt.to_bits(model(spec, tile, dim))
            np.testing.assert_array_equal(
                actual, fmt.to_bits(canonical(fmt, expected)), strict=True
            )


def test_only_this_order_gives_the_published_fp16_sums():
    tile = RAMP.astype(np.float16)
    assert model(Sum(dtype="fp16"), tile, 1)[0, :8].tolist() == PUBLISHED_FP16
    assert tree(tile[:, :8]).tolist() != PUBLISHED_FP16
    assert sum(tile[:, :8]).tolist() != PUBLISHED_FP16


@each_types
def test_tiling_keeps_the_bits_and_the_packet_limit(types):
    spec, rng = spec_of(types), np.random.default_rng(2)
    for words, lanes in [(8, 1), (23, 2), (100, 8)]:

        def answer(requests, words=words, lanes=lanes):
            replies = [any_type_reply(request, lanes=lanes) for request in requests]
            assert all(p.size % 4 == 0 and p.size <= 4 * words for p in requests + replies)
            return replies

        for shape in [(1, 1), (2, 301), (120, 1), (10, 13)]:
            tile = ordinary_tile(types.element, rng, *shape)
            for dim in (0, 1):
                exchange = any_type_exchange(types, tile, dim, lanes=lanes, max_words=words)
                output, expected = carry_out(exchange, answer), model(spec, tile, dim)
                assert output.shape == expected.shape
                assert not spec.differs(expected, output).any()


def test_replies_follow_a_tiled_job():
    spec = Sum(dtype="uint8")
    job = spec.job(np.ones((5, 1), np.uint8), dim=1, packet_bytes=11)
    assert [reply.tolist() for reply in spec.replies(job)] == [[3, 0], [5, 0]]


def test_the_packet_layout_is_fixed():
    spec = Sum(dtype="int8", accumulate="int16", lanes=2)
    tile, seed = np.array([[1, 2, -3]], np.int8), np.array([[256, 0, 0]], np.int16)
    request = spec.framing.request(spec.types, 1, tile, seed)
    assert request.tobytes().hex(" ") == "02 00 03 00 01 01 00 02 00 01 00 00 00 00 01 02 fd"
    assert spec.answer(request).tobytes().hex(" ") == "01 01 02 00 fd ff 00 00"
    assert spec.answer(request[:-1]).tolist() == [SumStatus.TOO_SHORT, 0]
    assert spec.answer(np.tile(request, 2))[-2] == SumStatus.TOO_LONG
    assert Sum(dtype="uint16").answer(np.tile(request, 2)).tolist() == [SumStatus.BAD_HEADER, 0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [([7, 2], "TOO_SHORT"), ([7, 99], "status 99"), ([0], "0 bytes"), ([256, 0], "spare bits")],
)
def test_a_wrong_reply_is_a_hardware_error(words, cause):
    types, tile = Sum(dtype="uint8").types, np.ones((1, 7), np.uint8)
    exchange = any_type_exchange(types, tile, 0, lanes=1, max_words=64)
    with pytest.raises(HardwareError, match=cause):
        carry_out(exchange, lambda requests: [np.array(words, "<u4").view(np.uint8)])


def test_error_is_in_units_of_the_result():
    spec = Sum(dtype="uint64")
    job = spec.job(np.array([[2**64 - 1, 2]], np.uint64))
    assert spec.error(job, np.array([[0]], np.uint64)).tolist() == [[-1]]
    spec = Sum(dtype="fp16")
    job = spec.job(np.array([[2048], [0.5]], np.float16), dim=1)
    assert spec.error(job, spec.model(job)).tolist() == [[-0.25]]


ONES = np.ones((2, 2), np.float32)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (partial(Sum().job, ONES, dim=2), "dim must be one of 0, 1, not 2"),
        (partial(Sum().job, ONES, dim=-1), "dim must be"),
        (partial(Sum().job, ONES, dim=True), "dim must be"),
        (partial(Sum().job, ONES, axis=0), "no option axis"),
        (partial(Sum().job, ONES, packet_bytes=19), "packet_bytes must be at least 20"),
        (partial(Sum().job, ONES.astype(float)), "tile must have dtype float32, not float64"),
        (partial(Sum().job, ONES[0]), "tile must have 2 dimensions"),
        (partial(Sum().job, ONES[None]), "tile must have 2 dimensions"),
        (partial(Sum().job, ONES[:0]), "tile is empty"),
        (partial(Sum().job, ONES[:, :0]), "tile is empty"),
        (partial(Sum, dtype="fp64"), "dtype must be one of"),
        (partial(Sum, dtype="fp16", accumulate="bf16"), "accumulate for fp16 .* fp16, fp32,"),
        (partial(Sum, dtype="int8", accumulate="uint16"), "accumulate for int8"),
        (partial(Sum, dtype="int32", accumulate="int16"), "accumulate for int32"),
        (partial(Sum, dtype="int8", accumulate="fp32"), "accumulate for int8"),
        (partial(type_name, np.dtype(complex), "src"), "src has dtype complex128"),
        (partial(SumPlan, depth=100), "depth must be"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
