"""The model of softmax on floats, against mpmath."""

import itertools

import mpmath
import numpy as np
import pytest
from msgspec.structs import replace

from sspu_golden.cores.softmax.floating import Scaling, error_budget, scaling_for
from sspu_golden.errors import InputError
from sspu_golden.formats import FLOATS
from sspu_golden.formats.ieee import nearest
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.cores.softmax.floats import extreme_rows, pairs
from sspu_verif.cores.softmax.stimulus import rows_for
from support import long, reloaded

PAIRINGS = list(itertools.product(FLOATS, repeat=2))
SCALES = (1, 1 / 8, 128**-0.5, 3.7, 1e-36, 1e41, 1e-100, 1e100)


def softmax(operand, result=None, length=16, **options):
    return make_spec("softmax", in_format=operand, out_format=result, length=length, **options)


def doubles(values):
    with np.errstate(invalid="ignore"):
        return values.astype(np.float64)


def worst_error(spec, rows):
    """In ulp. It shares nothing with the core's own measure of error."""
    fmt, worst = spec.result, 0
    for row, results in zip(doubles(rows), doubles(spec.model(spec.job(rows))), strict=True):
        if np.isnan(row).any() or row.max() == np.inf:
            assert np.isnan(results).all()
            continue
        assert not np.signbit(results).any() and not results[row == -np.inf].any()
        values, first, counts = np.unique(row, return_index=True, return_counts=True)
        np.testing.assert_array_equal(results, results[first][np.searchsorted(values, row)])
        assert (np.diff(results[first]) >= 0).all()
        if row.max() == -np.inf:
            continue
        with mpmath.workprec(300):
            terms = [
                mpmath.exp(max((mpmath.mpf(x) - row.max()) * spec.scale, -999)) for x in values
            ]
            total = mpmath.fdot(terms, counts.tolist())
            for term, result in zip(terms, results[first].tolist(), strict=True):
                binade = max(mpmath.frexp(term / total)[1] - 1, 1 - fmt.bias)
                worst = max(worst, mpmath.ldexp(abs(result - term / total), fmt.mantissa - binade))
    return float(worst)


@pytest.mark.parametrize(("operand", "result"), PAIRINGS)
@pytest.mark.parametrize("length", [2, 7, long(1), long(64), long(300)])
def test_hostile_rows_are_within_one_ulp(operand, result, length):
    rng = np.random.default_rng(length)
    for scale in SCALES:
        spec = softmax(operand, result, length, scale=scale)
        assert worst_error(spec, rows_for(spec, length, rng)) < 1, spec


@pytest.mark.parametrize(("operand", "result"), PAIRINGS)
def test_extremes_and_subnormals_are_within_one_ulp(operand, result):
    spec = softmax(operand, result)
    assert worst_error(spec, extreme_rows(spec.codes, 5)) < 1
    assert worst_error(spec, pairs(spec.requirements)) < 1


@pytest.mark.parametrize("name", FLOATS)
@pytest.mark.parametrize("scale", [1, long(1e41), long(1e-36), long(3e6)])
def test_neighbours_in_every_binade_are_within_one_ulp(name, scale):
    fmt = FLOATS[name]
    powers = 2.0 ** np.arange(1 - fmt.bias - fmt.mantissa, fmt.bias + 1)
    edges = fmt.to_bits(nearest(fmt, np.concatenate([powers, -powers]))).astype(np.int64)
    assert worst_error(softmax(name, scale=scale), fmt.from_bits(edges[:, None] + [-1, 0, 1])) < 1


@pytest.mark.parametrize(("operand", "result"), PAIRINGS)
def test_many_rows_stay_within_the_budget(operand, result):
    rng = np.random.default_rng(0)
    for length, max_error in [(3, 1), (1024, 1), (5, 1.5), (40, 3), (9, 1e6)]:
        spec = softmax(operand, result, length, scale=2 ** rng.normal(), max_error=max_error)
        job, budget = spec.job(rows_for(spec, length, rng, 4096 // length)), spec.requirements
        worst = np.abs(spec.error(job, spec.model(job))).max()
        assert 0.4 < worst < sum(error_budget(spec.plan, budget).values()) < max_error


@pytest.mark.parametrize("name", FLOATS)
def test_a_vocabulary_of_terms_too_small_to_show_still_adds_up(name):
    spec = softmax(name, length=1 << 18)
    rows = np.repeat(-np.arange(0, 36, 5.0)[:, None], spec.length, axis=1)
    rows[:, 77] = 0
    assert worst_error(spec, nearest(spec.codes, rows)) < 1


@pytest.mark.parametrize(("operand", "result"), [("16/10", "u24/24"), ("32/26", "u32/32")])
def test_fixed_rows_may_be_as_long(operand, result):
    spec = softmax(operand, result, length=1 << 18)
    job = spec.job(rows_for(spec, spec.length, np.random.default_rng(0)))
    assert np.abs(spec.error(job, reloaded(spec).model(job))).max() < 1


def test_every_nan_is_the_canonical_one():
    spec = softmax("bf16", "fp16")
    rows = spec.codes.from_bits(np.array([[0xFF81, 0], [0x7F80, 0x7F80], [0xFF80, 0xFFFF]]))
    assert (spec.result.to_bits(spec.model(spec.job(rows))) == 0x7E00).all()


@pytest.mark.parametrize("name", FLOATS)
def test_the_scale_decides_two_numbers_and_no_width(name):
    plan = softmax(name).plan
    for scale in SCALES:
        spec = softmax(name, scale=scale)
        assert spec.plan == replace(
            plan, scaling=scaling_for(spec.requirements.rate, plan.factor_bits)
        )


def test_a_stored_plan_is_held_to_its_budget():
    spec = softmax("bf16", length=64)
    plan, scaling = spec.plan, spec.plan.scaling
    assert reloaded(spec).plan == plan
    for wrong in [
        replace(plan, scaling=Scaling(scaling.factor + 2, scaling.exponent)),
        replace(plan, scaling=Scaling(scaling.factor, scaling.exponent + 1)),
        replace(plan, term_fraction=plan.term_fraction - 2),
        replace(plan, shift_bits=7),
        softmax("8/4", "u8/8", 64).plan,
    ]:
        with pytest.raises(ValueError, match="its plan is not for"):
            spec.with_plan(wrong)
    for other in [softmax("bf16", length=4096), softmax("bf16", "fp32"), softmax("8/4", "u8/8")]:
        with pytest.raises(ValueError, match="its plan is not for"):
            other.with_plan(plan)


@pytest.mark.parametrize(("operand", "result"), [("bf16", "u8/8"), ("16/12", "fp16")])
def test_other_formats_are_refused_with_those_that_serve(operand, result):
    with pytest.raises(InputError, match="among fp16, bf16, fp32, or both fixed"):
        softmax(operand, result)


def test_the_result_defaults_to_the_inputs_type_and_a_mask_changes_nothing():
    assert softmax("fp16", mask=True) == softmax("fp16", "fp16")
