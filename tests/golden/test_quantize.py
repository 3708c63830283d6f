import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, FLOATS, FP16, FP32, INTEGERS, Fixed
from sspu_golden.formats.quantize import dequantize, quantize, round_to, to_reals


def clip_warning(values, **options):
    with pytest.warns(UserWarning) as caught:
        codes = quantize(values, **options)
    return codes.tolist(), str(caught[0].message)


def test_ties_go_to_even():
    halves = np.array([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]) / 16
    assert quantize(halves, n=8, b=4).tolist() == [-2, -2, 0, 0, 2, 2]


@given(st.data(), st.integers(2, 32), st.floats(-(2.0**33), 2.0**33))
def test_codes_are_those_of_exact_arithmetic(data, n, steps):
    b = data.draw(st.integers(0, n - 1))
    value = math.ldexp(steps, n - 32 - b)
    with warnings.catch_warnings(record=True, action="always") as caught:
        code = quantize(value, n=n, b=b)
    exact = round(Fraction(value) * 2**b)
    assert code == min(max(exact, -(2 ** (n - 1))), 2 ** (n - 1) - 1)
    assert len(caught) == (code != exact)


@pytest.mark.parametrize("dtype", ["float16", "bf16", ">f4", "int8", "uint64", "longdouble"])
def test_any_real_type_gives_int64_and_is_left_alone(dtype):
    values = np.array([[0, 3], [100, 1]], BF16.dtype if dtype == "bf16" else dtype)
    codes = quantize(values, n=32, b=20)
    assert codes.dtype == np.int64
    assert np.array_equal(dequantize(codes, b=20), values)
    assert values.tolist() == [[0, 3], [100, 1]]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([1.0, 8.0], "1 of 2 values clipped.*reach 8; `sspu calibrate`"),
        ([-16.0, -8.0], "1 of 2 values clipped.*reach -16; `sspu calibrate`"),
        ([15.9999], "reach 15.9999; `sspu calibrate`"),
        ([-43.3, 31.6, 0], "2 of 3 values clipped.*reach -43.3; `sspu calibrate`"),
        ([1e300], r"reach 1e\+300; `sspu calibrate`"),
        ([np.inf, 9.0], "2 of 2 values clipped.*reach 9; 1 infinite; `sspu calibrate`"),
    ],
)
def test_the_warning_counts_the_values_and_points_to_calibration(values, words):
    with pytest.warns(UserWarning, match=words):
        quantize(values, n=16, b=12)


def test_with_mask_only_a_masking_value_takes_the_lowest_code():
    codes, message = clip_warning([-np.inf, -8.0, -4999.0, np.inf], n=8, b=4, mask=True)
    assert codes == [-128, -127, -127, 127]
    assert message.startswith("3 of 4")
    assert to_reals(Fixed(8, 4, masked=True), np.array([-128, -127])).tolist() == [-np.inf, -7.9375]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: quantize([[0, 1], [np.nan, 2]], n=8, b=4), r"values\[1, 0\] is NaN"),
        (lambda: quantize([1j], n=8, b=4), "real numbers"),
        (lambda: quantize(["1"], n=8, b=4), "real numbers"),
        (lambda: quantize([[1], [1, 2]], n=8, b=4), "rectangular"),
        (lambda: quantize([1], n=8, b=8), "b must be"),
        (lambda: quantize([1], n=33, b=8), "n must be"),
        (lambda: dequantize([1.0], b=4), "integers"),
        (lambda: dequantize([1], b=-1), "b must be"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(InputError, match=words):
        call()


@pytest.mark.parametrize("fmt", [FP16, BF16], ids=lambda fmt: fmt.name)
def test_short_floats_round_once_on_both_sides_of_every_tie(fmt):
    infinity = ((1 << fmt.exponent) - 1) << fmt.mantissa
    patterns = np.arange(infinity)
    values = fmt.from_bits(patterns).astype(np.float64)
    ties, below = (values[:-1] + values[1:]) / 2, patterns[:-1]
    for reals, due in [
        (np.nextafter(ties, 0), below),
        (ties, below + below % 2),
        (np.nextafter(ties, np.inf), below + 1),
    ]:
        assert np.array_equal(fmt.to_bits(round_to(fmt, reals)[0]), due)
        assert np.array_equal(fmt.to_bits(round_to(fmt, -reals)[0]), due | 0x8000)


@pytest.mark.parametrize("fmt", FLOATS.values(), ids=FLOATS)
def test_floats_saturate_but_keep_infinity_and_nan(fmt):
    elements, clipped = round_to(fmt, np.array([1.7e308, -1e39, -np.inf, np.nan]))
    infinity = ((1 << fmt.exponent) - 1) << fmt.mantissa
    sign = 1 << (fmt.bits - 1)
    due = [infinity - 1, sign | (infinity - 1), sign | infinity, fmt.quiet_nan]
    assert fmt.to_bits(elements).tolist() == due
    assert clipped.tolist() == [True, True, False, False]


def test_long_integers_do_not_pass_through_doubles():
    just_over_a_tie = 2**60 + 2**36 + 1
    assert round_to(FP32, np.array([just_over_a_tie]))[0] == 2**60 + 2**37
    unsigned = np.array([2**64 - 1, 2**63 - 1, 2**53 + 1], np.uint64)
    elements, clipped = round_to(INTEGERS["int64"], unsigned)
    assert elements.tolist() == [2**63 - 1, 2**63 - 1, 2**53 + 1]
    assert clipped.tolist() == [True, False, False]
    elements, clipped = round_to(INTEGERS["int64"], np.array([2.0**63, -(2.0**63)]))
    assert (elements.tolist(), clipped.tolist()) == ([2**63 - 1, -(2**63)], [True, False])
