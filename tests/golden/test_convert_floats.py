"""Conversion between floats equals ml_dtypes, and beside any scale it is under 1 LSB off."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

import sspu
from sspu_golden.cores.alu.gain import Gain
from sspu_golden.cores.alu.plan import AluPlan, Term
from sspu_golden.formats import ALL_FLOATS, FP8_E4M3, FP8_E5M2, Float
from sspu_golden.formats.ieee import largest_finite, last_place, ulp_error
from sspu_golden.formats.quantize import to_elements
from sspu_golden.spec.catalogue import make_spec
from support.conversions import SCALED_PAIRS, assert_equals_ml_dtypes, many_inputs


@pytest.mark.parametrize(("operand", "result"), [*itertools.product(ALL_FLOATS, repeat=2)])
def test_floats_convert_as_in_ml_dtypes(operand, result):
    spec = make_spec("convert", in_format=operand, out_format=result)
    job = spec.job(many_inputs(spec))
    output = spec.model(job)
    assert_equals_ml_dtypes(spec, job.operands[0], output)
    assert np.abs(spec.error(job, output)).max() <= 0.5


@pytest.mark.parametrize(("fmt", "largest", "nan"), [(FP8_E4M3, 448, 127), (FP8_E5M2, 57344, 126)])
def test_fp8_saturates(fmt, largest, nan):
    assert (largest_finite(fmt), fmt.quiet_nan) == (largest, nan)
    with pytest.warns(UserWarning, match="2 of 4 values clipped"):
        elements = to_elements(fmt, [1e9, -np.inf, np.nan, 0.3])
    np.testing.assert_equal(elements.astype(float), [largest, -largest, np.nan, 0.3125])
    assert ulp_error(fmt, elements[:3], np.array([1e9, -np.inf, np.nan])).tolist() == [0, 0, 0]


def test_an_infinity_is_no_right_result_in_fp8():
    assert ulp_error(FP8_E5M2, np.array([np.inf], FP8_E5M2.dtype), np.array([np.inf])) == 1


@pytest.mark.parametrize(("operand", "result"), SCALED_PAIRS)
def test_beside_a_scale_the_error_is_under_one_lsb(operand, result):
    spec = make_spec("convert", in_format=operand, out_format=result)
    job, fixed = spec.job(many_inputs(spec)), spec.fixed
    (x,), output = job.operands, spec.model(job)
    errors = np.abs(spec.error(job, output))
    assert errors.max() < 1
    for at in np.argsort(errors)[-50:]:
        if isinstance(spec.result, Float):
            true, given = (int(x[at]) - fixed.zero) * fixed.step, float(output[at])
            if abs(true) <= largest_finite(spec.result):
                assert abs(Fraction(given) - true) < last_place(spec.result, np.float64(true))
        elif np.isfinite(float(x[at])):
            true = Fraction(float(x[at])) / fixed.step + fixed.zero
            assert abs(int(output[at]) - min(max(true, fixed.min), fixed.max)) < 1


def test_nan_gives_the_code_of_zero_and_infinity_saturates():
    core = sspu.core("convert", in_format="fp32", out_format="int8:0.047:-3")
    assert core.model(np.float32([np.nan, np.inf, -np.inf, 0.47])).tolist() == [-3, 127, -128, 7]


def test_a_long_product_is_not_rounded_twice():
    just_past_a_tie = (1 << 60) + (1 << 36) + 1
    products = Gain(1, 0).times(np.array([just_past_a_tie, -just_past_a_tie]))
    assert np.abs(products.astype(np.float32)).tolist() == [(1 << 60) + (1 << 37)] * 2


@pytest.mark.parametrize("terms", [(), (Term(3),), (Term(-681),), (Term(681, cut=1),)])
def test_a_wrong_gain_is_refused(terms):
    spec = make_spec("convert", in_format="fp16", out_format="int8:0.047:-3")
    spec.check_plan(AluPlan((Term(681),)))
    with pytest.raises(ValueError, match="gain"):
        spec.check_plan(AluPlan(terms))
