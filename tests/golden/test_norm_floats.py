"""The norms on floats against mpmath, and their budgets."""

import itertools
from fractions import Fraction

import mpmath
import msgspec
import numpy as np
import pytest

import sspu
from sspu_golden.cores.norm.floats import budget_of
from sspu_golden.errors import InputError
from sspu_golden.formats import FLOATS
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.cores.norm.floats import each_binade
from support.norm_cases import BIAS, STREAM, WEIGHT, WILD, hard_rows, learned

FORMS = {
    "rmsnorm": ("rmsnorm", ("weight",)),
    "rmsnorm with a bias": ("rmsnorm", ("weight", "bias")),
    "layernorm": ("layernorm", ("weight", "bias")),
    "bare rmsnorm": ("rmsnorm", ()),
    "bare layernorm": ("layernorm", ()),
}


def spec_of(form, columns, **options):
    kind, names = FORMS[form]
    given = {name: columns[name] for name in names}
    return make_spec(kind, length=len(columns["weight"]), **given, **options)


def precise_errors(spec, row, results, places):
    """The promise as the manual words it, from exact sums and 400 bits."""
    fmt, x = spec.result, row.astype(np.float64)
    results = results.astype(np.float64)
    if not np.isfinite(x).all():
        return [0 if np.isnan(results[place]) else np.inf for place in places]
    whole, step = [int(value) for value in np.ldexp(x, 149)], Fraction(1, 1 << 149)
    mean = Fraction(sum(whole), len(x)) if spec.kind == "layernorm" else 0
    variance = (Fraction(sum(n * n for n in whole), len(x)) - mean**2) * step**2 + Fraction(
        spec.eps
    )
    is_product, errors = spec.kind == "rmsnorm" and not spec.biases.any(), []

    def number(fraction):
        return mpmath.mpf(fraction.numerator) / fraction.denominator

    def ulp(size, highest=np.inf):
        binade = mpmath.frexp(size)[1] - 1 if size else -np.inf
        return mpmath.ldexp(1, min(max(binade, 1 - fmt.bias), highest) - fmt.mantissa)

    def limited(value):
        """Infinity counts as the number after the largest."""
        return min(max(value, -(2.0 ** (fmt.bias + 1))), 2.0 ** (fmt.bias + 1))

    with mpmath.workprec(400):
        root = mpmath.sqrt(number(variance))
        for place in places:
            weight, bias = mpmath.mpf(spec.weights[place]), mpmath.mpf(spec.biases[place])
            true = (number((whole[place] - mean) * step) / root if root else 0) * weight + bias
            unit = ulp(abs(true), fmt.bias)
            if not is_product:
                unit = max(unit, ulp(abs(bias)), ulp(abs(weight) / 256))
            errors.append(float((mpmath.mpf(limited(results[place])) - limited(true)) / unit))
    return errors


def assert_kept(spec, rows, precise_rows=24):
    """Every row by the core's own measure, which mpmath checks on the worst and on some others."""
    job, rng = spec.job(rows), np.random.default_rng(0)
    output = spec.model(job)
    errors, bound = spec.error(job, output), budget_of(spec.floats, spec.plan).total
    assert np.abs(errors).max() <= bound < 1, spec
    for index in [np.abs(errors).max(axis=1).argmax(), *rng.permutation(len(rows))[:precise_rows]]:
        places = [np.abs(errors[index]).argmax(), *rng.permutation(spec.length)[:4]]
        with np.errstate(invalid="ignore"):
            precise = precise_errors(spec, rows[index], output[index], places)
        assert np.abs(precise).max() <= bound, spec
        np.testing.assert_allclose(errors[index, places], precise, atol=1e-3)


def check_grid(every, lengths, precise_rows):
    cases = itertools.product(FLOATS, FLOATS, lengths, (0, 1e-5, 3.0), FORMS)
    for operand, result, length, eps, form in list(cases)[::every]:
        spec = spec_of(form, learned(length), in_format=operand, out_format=result, eps=eps)
        binades = each_binade(spec.floats, np.random.default_rng(1), min(300, 60_000 // length))
        rows = np.vstack([hard_rows(spec, each=max(2, 1000 // length)), binades])
        assert_kept(spec, rows, precise_rows)


def test_hostile_rows_are_within_the_budget():
    check_grid(every=22, lengths=(2, 7, 576), precise_rows=12)


@pytest.mark.long
def test_hostile_rows_are_within_the_budget_over_the_whole_grid():
    check_grid(every=1, lengths=(2, 7, 576), precise_rows=24)
    check_grid(every=13, lengths=(8192,), precise_rows=8)


@pytest.mark.parametrize("form", list(FORMS)[:3])
@pytest.mark.parametrize("fmt", ["fp16", "bf16"])
@pytest.mark.parametrize("eps", [0, 5e-324, 1e-80, 1e12, 1.7e308])
def test_any_weights_biases_and_eps_keep_the_promise(form, fmt, eps):
    spec = spec_of(form, WILD, in_format=fmt, eps=eps)
    assert_kept(spec, hard_rows(spec, each=20), precise_rows=10)


@pytest.mark.parametrize("form", list(FORMS)[:3])
def test_every_value_beside_one(form):
    spec = spec_of(form, learned(2), in_format="bf16")
    every = spec.in_format.from_bits(np.arange(1 << 16))
    assert_kept(spec, np.stack([every, np.ones_like(every)], axis=1))


@pytest.mark.parametrize("kind", ["layernorm", "rmsnorm"])
@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_spoils_its_row_and_no_other(kind, special):
    core = sspu.core(kind, in_format="fp16", length=3, weight=[1, 0, -2])
    output = core.model(np.array([[1, 2, 3], [1, special, 3], [1, 2, 3]], np.float16))
    assert (output[1].view(np.uint16) == 0x7E00).all()
    assert np.isfinite(output[0]).all()
    np.testing.assert_array_equal(output[0], output[2])


def test_zeros_keep_their_signs_in_rmsnorm_and_a_constant_row_gives_the_biases():
    rms = sspu.core("rmsnorm", in_format="fp16", length=4, eps=0, weight=[1, 1, -1, -1])
    zeros = rms.model(np.array([0.0, -0.0, 0.0, -0.0], np.float16))
    assert zeros.view(np.uint16).tolist() == [0, 0x8000, 0x8000, 0]
    layer = sspu.core("layernorm", in_format="fp16", length=3, eps=0, bias=[0.25, -3, 0])
    assert layer.model(np.full(3, 65504, np.float16)).tolist() == [0.25, -3, 0]


def test_real_data_mostly_gets_the_nearest_value():
    spec = make_spec("layernorm", in_format="bf16", length=768, weight=WEIGHT, bias=BIAS)
    job = spec.job(STREAM.astype(spec.in_format.dtype))
    assert (np.abs(spec.error(job, spec.model(job))) <= 0.5).mean() > 0.98


def test_a_result_that_is_not_finite_is_no_small_error_beside_a_huge_weight():
    spec = make_spec("layernorm", in_format="fp16", length=2, weight=(1e308, 1e308))
    job = spec.job(np.ones(2, np.float16))
    assert np.isinf(spec.error(job, np.full(2, np.nan, np.float16))).all()


@pytest.mark.parametrize("form", list(FORMS)[:3])
def test_layers_differ_only_in_their_constants(form):
    constants = {"least_exponent", "eps", "gains", "exponents", "biases"}

    def geometry(columns, eps):
        fields = msgspec.structs.asdict(spec_of(form, columns, in_format="bf16", eps=eps).plan)
        return {name: value for name, value in fields.items() if name not in constants}

    assert (
        geometry(learned(9), 1e-5) == geometry(learned(9, 300, seed=1), 1e-12) == geometry(WILD, 7)
    )


CHANGES = {
    "eps": lambda plan: {"eps": plan.eps + plan.eps // 50},
    "least exponent": lambda plan: {"least_exponent": plan.least_exponent + 1},
    "gains": lambda plan: {"gains": (plan.gains[0] + 40, *plan.gains[1:])},
    "exponents": lambda plan: {"exponents": (plan.exponents[0] - 1, *plan.exponents[1:])},
    "length": lambda plan: {"gains": plan.gains[1:]},
    "total": lambda plan: {"total_bits": plan.total_bits - 2},
    "zeros": lambda plan: {"zeros_bits": plan.zeros_bits - 1},
    "root": lambda plan: {"root": msgspec.structs.replace(plan.root, error=30.0)},
    "cut": lambda plan: {"product_cut": plan.product_cut + 1},
}


@pytest.mark.parametrize("form", ["rmsnorm", "layernorm"])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_stored_plan_that_misses_the_promise_is_refused(form, change):
    spec = spec_of(form, learned(7), in_format="bf16")
    spec.with_plan(spec.plan)
    with pytest.raises(ValueError, match="its plan"):
        spec.with_plan(msgspec.structs.replace(spec.plan, **change(spec.plan)))


def test_a_plan_of_another_kind_is_refused():
    options = [{"in_format": "bf16"}, {"in_format": "bf16", "bias": (1, 2)}, {"n": 8, "b": 4}]
    specs = [make_spec("rmsnorm", length=2, **each) for each in options]
    for spec, other in itertools.permutations(specs, 2):
        with pytest.raises(ValueError, match="its plan is for"):
            spec.with_plan(other.plan)


@pytest.mark.parametrize(
    ("operand", "result"),
    [("bf16", "16/8"), ("16/8", "fp32"), ("fp8_e4m3", None), ("fp16", "fp8_e5m2")],
)
def test_other_pairings_get_one_line_that_lists_the_formats(operand, result):
    with pytest.raises(InputError, match=r"^rmsnorm cannot go .* fp16, bf16, fp32, or both fixed"):
        make_spec("rmsnorm", in_format=operand, out_format=result, length=4)
