"""The norms' model against the true function, and their error budget."""

import itertools
from fractions import Fraction

import mpmath
import msgspec
import numpy as np
import pytest

import sspu
from sspu_golden.cores.norm import Budget
from sspu_golden.cores.norm.exact import ROOT_ERROR, root
from sspu_golden.cores.norm.planner import root_curves
from sspu_golden.polynomial import evaluate
from sspu_golden.spec.catalogue import make_spec
from support.norm_cases import BIAS, GPT2, STREAM, WEIGHT, hard_rows, learned

KINDS = ["layernorm", "rmsnorm"]
FORMATS = [
    ("2/0", "2/1"),
    ("8/4", "8/4"),
    ("u8/8", "u8/6"),
    ("int8:0.047:-3", "uint8:0.03:128"),
    ("16/4", "16/12"),
    ("u24/-3", "24/20"),
    ("uint24:3e-7:16777215", "int12:1/300:7"),
]
LENGTHS = [2, 3, 64, 197, 768, 8191, 8192]
EXTREMES = {
    "eps dwarfs the row": {"in_format": "12/40", "out_format": "12/20", "eps": 1e-5},
    "the largest eps": {"in_format": "int8:1e-100", "out_format": "int8:1e-100", "eps": 1e308},
    "the least eps": {"in_format": "int8:1e100", "out_format": "8/4", "eps": 5e-324},
    "all but zero saturates": {"in_format": "24/0", "out_format": "24/64", "eps": 0},
    "every result is zero": {"in_format": "8/4", "out_format": "8/-32"},
    "weights of any size": {
        "in_format": "24/0",
        "out_format": "24/20",
        "weight": (1e300, -1e-300, 0, 1e9, 1),
        "bias": (0.5, 1e300, -3, 0, -1e6),
    },
    "a bias far outside": {
        "in_format": "16/8",
        "out_format": "8/10",
        "weight": (1e5,) * 5,
        "bias": (1e5, -1e5, 3e4, 0, -7),
    },
    "a shared negative weight": {"in_format": "12/4", "out_format": "12/8", "weight": (-0.3,) * 5},
    "no weight at all": {"in_format": "8/4", "weight": (0,) * 5, "bias": (1, 2, 3, -4, 9)},
}


def precise(spec, row):
    """The definition as it is written, in 400 bits, in LSB and clamped."""

    def number(fraction):
        return mpmath.mpf(fraction.numerator) / fraction.denominator

    x = [spec.codes.step * (int(code) - spec.codes.zero) for code in row]
    mean = sum(x) / len(x) if spec.kind == "layernorm" else 0
    variance = sum((value - mean) ** 2 for value in x) / len(x) + Fraction(spec.eps)
    fmt, results = spec.result, []
    with mpmath.workprec(400):
        for value, weight, bias in zip(x, spec.weights, spec.biases, strict=True):
            normal = number(value - mean) / mpmath.sqrt(number(variance)) if variance else 0
            code = (normal * mpmath.mpf(weight) + mpmath.mpf(bias)) / number(fmt.step) + fmt.zero
            results.append(float(min(max(code, fmt.min), fmt.max)))
    return results


def assert_within_budget(spec, rows):
    job = spec.job(rows)
    worst = np.abs(spec.error(job, spec.model(job))).max()
    assert worst <= Budget(spec.exact, spec.plan).total < 1, spec
    return worst


def grid(every):
    cases = itertools.product(KINDS, FORMATS, LENGTHS, (0, 1e-5), (False, True))
    return list(cases)[::every]


def check_grid(cases):
    for kind, (codes, result), length, eps, weighted in cases:
        options = learned(length) if weighted else {"length": length}
        spec = make_spec(kind, in_format=codes, out_format=result, eps=eps, **options)
        assert_within_budget(spec, hard_rows(spec, each=max(2, 2000 // length)))


def test_hostile_rows_are_within_the_budget():
    # Planning takes a second or two for 8,192 weights, so here the longest rows have none.
    check_grid(case for case in grid(every=19) if case[2] < 8000 or not case[-1])


@pytest.mark.long
def test_hostile_rows_are_within_the_budget_over_the_whole_grid():
    check_grid(grid(every=1))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", EXTREMES.values(), ids=EXTREMES)
def test_extreme_options_keep_the_promise_against_400_bits(kind, options):
    spec = make_spec(kind, length=5, **{"out_format": "8/4"} | options)
    rows = hard_rows(spec, each=6)
    job, true = spec.job(rows), np.array([precise(spec, row) for row in rows])
    output = spec.model(job)
    assert np.abs(output - true).max() <= Budget(spec.exact, spec.plan).total
    np.testing.assert_allclose(spec.error(job, output), output - true, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_the_truth_loses_nothing_in_a_long_row_that_is_all_but_constant(kind):
    spec = make_spec(kind, in_format="u24/0", out_format="24/28", length=1001, eps=0)
    rows = hard_rows(spec)[3:7]
    true = -spec.error(spec.job(rows), np.zeros_like(rows))
    np.testing.assert_allclose(true, [precise(spec, row) for row in rows], atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("eps", [0, 0.3])
def test_every_row_of_a_small_core(kind, eps):
    spec = make_spec(kind, in_format="int5:0.1:3", out_format="12/9", eps=eps, **learned(3))
    assert_within_budget(spec, np.array(list(itertools.product(range(-16, 16), repeat=3))))


@pytest.mark.parametrize("kind", KINDS)
def test_the_real_tensor_is_within_one_lsb(kind):
    core = sspu.core(kind, **GPT2)
    codes = core.quantize(STREAM)
    x = codes / 16
    x = x - x.mean(axis=1, keepdims=True) if kind == "layernorm" else x
    true = x / np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-5) * WEIGHT + BIAS
    assert np.abs(core.model(codes) - np.clip(true * 4096, -32768, 32767)).max() < 1
    np.testing.assert_allclose(make_spec(kind, **GPT2).true_values(codes / 16), true, atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "row", "results"),
    [
        ("layernorm", [1, 1, 3, 3], [-16, -16, 16, 16]),
        ("layernorm", [-128, -128, -128, -127], [-9, -9, -9, 28]),
        ("rmsnorm", [6, 0, -8, 0], [19, 0, -26, 0]),
        ("rmsnorm", [0, 0, 1, 0], [0, 0, 32, 0]),
    ],
)
def test_known_answers(kind, row, results):
    assert sspu.core(kind, n=8, b=4, length=4, eps=0).model(row).tolist() == results


@pytest.mark.parametrize(("kind", "code"), [("layernorm", 77), ("rmsnorm", 5)])
@pytest.mark.parametrize("eps", [0, 1e-5])
def test_a_row_with_no_deviation_gives_the_nearest_code_to_the_bias(kind, code, eps):
    bias = np.array([0.5, 1.5, -0.5, 2.499, 2.501, -1.47, 1e3]) / 8
    options = {"in_format": "int8:0.1:5", "out_format": "int8:1/8:3", "length": 7, "bias": bias}
    output = sspu.core(kind, eps=eps, **options).model([code] * 7)
    assert output.tolist() == [3, 5, 3, 5, 6, 2, 127]


def test_the_inverse_root_is_within_its_stated_error_for_every_input():
    plan = make_spec("layernorm", **GPT2).plan
    codes = np.arange(1 << plan.mantissa_bits)
    for half, curve in enumerate(root_curves(plan.mantissa_bits, plan.root_scale)):
        true = plan.root_scale / np.sqrt((2 - half) * (1 + (codes + 0.5) / codes.size))
        np.testing.assert_allclose(curve.at(codes), true, rtol=1e-14)
        assert np.abs(evaluate(plan.root, codes + half * codes.size) - true).max() < plan.root.error


@pytest.mark.parametrize("value", [Fraction(2), Fraction(8191), Fraction(4), Fraction(3, 10**301)])
def test_a_root_is_rounded_up_by_less_than_its_error(value):
    assert value <= root(value) ** 2 < value * (1 + ROOT_ERROR) ** 2


@pytest.mark.parametrize(
    "change",
    [
        lambda plan: {"eps": 2 * plan.eps},
        lambda plan: {"root_scale": plan.root_scale * 1.0001},
        lambda plan: {"gains": (plan.gains[0] + 200, *plan.gains[1:])},
        lambda plan: {"biases": (plan.biases[0] + 16, *plan.biases[1:])},
        lambda plan: {"aligned_cut": plan.aligned_cut + 5, "normal_cut": plan.normal_cut - 5},
        lambda plan: {"normal_cut": plan.normal_cut + 5, "product_cut": plan.product_cut - 5},
        lambda plan: {"aligned_bits": plan.aligned_bits - 1},
        lambda plan: {"normal_bits": plan.normal_bits - 1},
        lambda plan: {"gains": plan.gains[1:]},
    ],
)
def test_the_budget_refuses_a_plan_that_breaks_the_promise(change):
    spec = make_spec("layernorm", n=16, b=8, out_format="16/12", **learned(24))
    with pytest.raises(ValueError, match="its plan is"):
        spec.with_plan(msgspec.structs.replace(spec.plan, **change(spec.plan)))


def test_a_weight_that_all_places_share_needs_no_multiplier():
    spec = make_spec("rmsnorm", n=8, b=4, out_format="8/4", length=5, weight=[-0.3] * 5)
    assert spec.plan.gains == (-1,)


def test_any_leading_axes_and_no_rows_at_all():
    core = sspu.core("rmsnorm", n=8, b=4, length=64)
    codes = np.random.default_rng(0).integers(-128, 128, (3, 400, 64))
    assert np.array_equal(core.model(codes)[2, 399], core.model(codes[2, 399]))
    assert core.model(codes[:0]).shape == (0, 400, 64)
