import ml_dtypes
import numpy as np
import pytest
import softfloatpy

from sspu_golden.cores.floating import FloatArithmetic
from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, FLOATS, FP16, FP32
from sspu_golden.formats.ieee import canonical, ulp_error
from sspu_verif.cores.floating.stimulus import corner_jobs, hostile_pairs

KINDS = ["fadd", "fmul"]


def flat_corners(spec):
    jobs = list(corner_jobs(spec))
    jobs.append(spec.job(*hostile_pairs(spec, np.random.default_rng(1), 30_000)))
    return [np.concatenate([job.operands[n].ravel() for job in jobs]) for n in (0, 1)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fmt", [FP16, FP32], ids=lambda fmt: fmt.name)
def test_the_model_matches_softfloat(kind, fmt):
    spec = FloatArithmetic(kind, dtype=fmt.name)
    number = getattr(softfloatpy, f"Float{fmt.bits}")
    operation = getattr(softfloatpy, f"f{fmt.bits}_{kind[1:]}")

    def soft(a, b):
        operands = (number.from_bytes(x.to_bytes(fmt.bits // 8, "big")) for x in (a, b))
        return int.from_bytes(operation(*operands).to_bytes(), "big")

    a, b = flat_corners(spec)
    expected = np.array(list(map(soft, fmt.to_bits(a).tolist(), fmt.to_bits(b).tolist())))
    expected[np.isnan(fmt.from_bits(expected))] = {16: 0x7E00, 32: 0x7FC00000}[fmt.bits]
    np.testing.assert_array_equal(fmt.to_bits(spec.model(spec.job(a, b))), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_bf16_is_the_exact_result_rounded_once(kind):
    spec = FloatArithmetic(kind, dtype="bf16")
    a, b = flat_corners(spec)
    with np.errstate(all="ignore"):
        wide = a.astype(np.float64), b.astype(np.float64)
        exact = wide[0] + wide[1] if kind == "fadd" else wide[0] * wide[1]
        last_place = np.maximum(np.frexp(exact)[1], -125) - 8
        nearest = np.ldexp(np.rint(np.ldexp(exact, -last_place)), last_place)
        expected = BF16.to_bits(nearest.astype(ml_dtypes.bfloat16))
    expected[np.isnan(exact)] = 0x7FC0
    np.testing.assert_array_equal(BF16.to_bits(spec.model(spec.job(a, b))), expected)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_the_stimulus_reaches_the_corners_within_half_a_unit(kind, dtype):
    spec, fmt = FloatArithmetic(kind, dtype=dtype), FLOATS[dtype]
    a, b = hostile_pairs(spec, np.random.default_rng(2), 20_000)
    job = spec.job(a, b)
    output = spec.model(job)
    error = abs(spec.error(job, output))
    with np.errstate(invalid="ignore"):
        size, finite = abs(output.astype(np.float64)), np.isfinite(a) & np.isfinite(b)
    assert error.max() == 0.5 < spec.error_bound
    assert (error == 0.5).sum() > 100
    assert ((size > 0) & (size < 2.0 ** (1 - fmt.bias))).sum() > 500
    assert (finite & np.isinf(size)).sum() > 50
    assert (finite & (size == 0)).sum() > 100


@pytest.mark.parametrize(
    ("output", "exact", "error"),
    [
        (1 + 2**-10, 1, 1),
        (1 - 2**-11, 1, -0.5),
        (0, 3 * 2**-24, -3),
        (np.inf, 65520, 0.5),
        (np.inf, 1e9, 0),
        (-65504, -np.inf, 1),
        (np.nan, np.nan, 0),
        (np.nan, 1, np.inf),
        (1, np.nan, np.inf),
    ],
)
def test_error_in_units_of_the_last_place(output, exact, error):
    assert ulp_error(FP16, np.array(output, np.float16), np.array(exact, np.float64)) == error


def test_only_nans_are_made_canonical():
    values = FP16.from_bits(np.array([0xFC01, 0x7FFF, 0xFC00, 0x8000]))
    assert FP16.to_bits(canonical(FP16, values)).tolist() == [0x7E00, 0x7E00, 0xFC00, 0x8000]


def test_bad_options_and_operands_are_refused_by_name():
    with pytest.raises(InputError, match="dtype must be one of fp16, bf16, fp32"):
        FloatArithmetic("fadd", dtype="int8")
    with pytest.raises(InputError, match="b must have dtype float32, not float64"):
        FloatArithmetic("fmul").job(np.ones(2, np.float32), np.ones(2))
