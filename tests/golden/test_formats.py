import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sspu
from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, Fixed, Scaled
from sspu_golden.formats.quantize import round_to, to_elements, to_reals
from sspu_golden.formats.ranges import format_holding
from sspu_golden.formats.text import parse_format


@pytest.mark.parametrize(
    ("text", "fmt"),
    [
        ("16/12", Fixed(16, 12)),
        (" U8/8", Fixed(8, 8, signed=False)),
        ("2/-32", Fixed(2, -32)),
        ("32/64", Fixed(32, 64)),
        ("int8:0.047:-3", Scaled(8, scale=0.047, zero_point=-3)),
        ("uint8:1/256", Scaled(8, signed=False, scale=2**-8)),
        ("int32:3E-6", Scaled(32, scale=3e-6)),
        ("int8:0.1/0.3", Scaled(8, scale=1 / 3)),
        ("bf16", BF16),
    ],
)
def test_a_format_reads_as_written_and_its_text_reads_back(text, fmt):
    assert parse_format(text) == fmt == parse_format(fmt.text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("16", "write one like"),
        ("fp64", "write one like"),
        ("int8", "write one like"),
        ("33/0", "width must be from 2 to 32"),
        ("8/65", "fraction bits must be from -32 to 64"),
        ("int8:0", "positive"),
        ("int8:-1", "positive"),
        ("int8:1/0", "number or a ratio"),
        ("int8:nan", "number or a ratio"),
        ("int8:1e999", "from 1e-100"),
        ("int8:1:128", "zero point must be from -128 to 127"),
        ("uint8:1:-1", "zero point must be from 0 to 255"),
        ("int8:1:0.5", "zero point must be an integer"),
        (16, "must be text"),
    ],
)
def test_a_bad_format_is_refused_with_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse_format(text)


def test_n_and_b_are_the_same_as_their_format():
    assert sspu.core("gelu", in_format="16/12") == sspu.core("gelu", n=16, b=12)
    assert sspu.core("gelu", n=16, b=12).options["in_format"] == "16/12"
    with pytest.raises(InputError, match="one or the other"):
        sspu.core("gelu", n=8, in_format="8/4")


@given(st.floats(1e-9, 1e3), st.integers(-128, 127), st.integers(-300, 300))
def test_a_scaled_value_near_a_tie_takes_its_exactly_nearest_code(scale, zero, steps):
    fmt, tie = Scaled(8, scale=scale, zero_point=zero), (steps + 0.5) * scale
    values = np.array([np.nextafter(tie, -np.inf), tie, np.nextafter(tie, np.inf)])
    due = [round(Fraction(value) / Fraction(scale)) + zero for value in values]
    assert round_to(fmt, values)[0].tolist() == np.clip(due, -128, 127).tolist()


def test_digits_as_written_decide_a_scaled_tie():
    digits = Decimal("0.1250000000000000000001")
    assert round_to(Scaled(8, scale=0.25), np.array([0.125]), lambda index: digits)[0] == 1


@pytest.mark.parametrize("text", ["int8:0.047:-3", "uint8:1/3:200", "8/-5", "u8/40"])
def test_every_code_survives_its_value(text):
    fmt = parse_format(text)
    codes = np.arange(fmt.min, fmt.max + 1)
    assert np.array_equal(to_elements(fmt, to_reals(fmt, codes)), codes)


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9), st.integers(2, 32))
def test_a_suggested_format_holds_the_range(low, span, bits):
    fmt = parse_format(format_holding(low, low + span, bits).text)
    assert not round_to(fmt, np.array([low, low + span]))[1].any()


def test_a_finite_mask_is_masked_only_where_no_code_holds_it():
    least = np.finfo(np.float32).min
    core = sspu.core("softmax", n=16, b=12, d=2, mask=True)
    with warnings.catch_warnings(action="error"):
        weights = core.dequantize(core.model(core.quantize([-6, -7, least, -1e4])))
    assert np.round(weights, 3).tolist() == [0.731, 0.269, 0, 0]
    assert sspu.quantize([-1e4, -1e9], n=16, b=0, mask=True).tolist() == [-10000, -32768]
    with pytest.warns(UserWarning, match="clipped"):
        assert core.quantize([-4999.0]).tolist() == [-32767]


def test_a_core_of_two_operands_quantizes_a_pair():
    core = sspu.core("add", n=8)
    for pair in (core.quantize([1.4], [2.5]), core.quantize(([1.4], [2.5]))):
        assert core.dequantize(core.model(*pair)).tolist() == [3.0]
    with pytest.raises(InputError, match="takes the operands a, b"):
        core.quantize(np.ones(2))
