"""A formula in fp16 or bf16 rounds at each step, as the cores of those steps do."""

import numpy as np
import pytest
from msgspec.structs import replace

import sspu
from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, FP16
from sspu_golden.formats.ieee import nearest
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan.stimulus import floats

FORMATS = pytest.mark.parametrize("fmt", [FP16, BF16], ids=lambda fmt: fmt.name)


def operands(fmt, count):
    rng = np.random.default_rng(0)
    draws = floats.hostile_values, floats.moderate_values
    return [np.concatenate([draw(fmt, rng, 4002) for draw in draws]) for _ in range(count)]


def rounded(fmt, operation, *values):
    with np.errstate(all="ignore"):
        return nearest(fmt, operation(*(np.asarray(x).astype(np.float64) for x in values)))


def test_swiglu_is_the_silu_core_and_then_fmul():
    gate, up = operands(BF16, 2)
    silu, multiply = sspu.core("silu", in_format="bf16"), sspu.core("fmul", dtype="bf16")
    core = sspu.core("formula", expr="silu(gate) * up", in_format="bf16")
    assert core.model(gate, up).tobytes() == multiply.model(silu.model(gate), up).tobytes()


@FORMATS
def test_arithmetic_is_ieee_754_and_numbers_and_constants_round_first(fmt):
    (a, b), k = operands(fmt, 2), np.array([0.1, -3.3, 700.7])
    core = sspu.core("formula", expr="(a - 0.3 * k) / b", in_format=fmt.name, constant={"k": k})
    offset = rounded(
        fmt, np.multiply, nearest(fmt, np.array(0.3)), nearest(fmt, np.resize(k, a.size))
    )
    expected = rounded(fmt, np.divide, rounded(fmt, np.subtract, a, offset), b)
    assert core.model(a, b).tobytes() == expected.tobytes()


def test_min_and_max_pass_nan_on_and_order_the_zeros():
    a, b = np.float16([0.0, -0.0, np.nan, 1]), np.float16([-0.0, 0.0, 1, -np.nan])
    for expr, zero in (("min(a, b)", 0x8000), ("max(a, b)", 0)):
        results = sspu.core("formula", expr=expr, in_format="fp16").model(a, b)
        assert results.view(np.uint16).tolist() == [zero, zero, 0x7E00, 0x7E00]


def test_the_error_is_that_of_the_whole():
    spec = make_spec("formula", expr="(a + b) - a", in_format="bf16")
    job = spec.job(*(np.array([x], BF16.dtype) for x in (1024, 1)))
    assert spec.error_bound is None
    assert spec.error(job, spec.model(job)).tolist() == [-128]


def test_a_named_function_s_limit_is_no_error():
    spec = make_spec("formula", expr="silu(g) * u", in_format="bf16")
    job = spec.job(*np.array([[-np.inf, np.inf, np.inf], [2, 2, 0]], BF16.dtype))
    assert spec.error(job, spec.model(job)).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("expr", "message"),
    [("a * 1e6", "'1e6' has no finite fp16 value"), ("a ** b", "'a \\*\\* b' needs a number")],
)
def test_refusals(expr, message):
    with pytest.raises(InputError, match=message):
        sspu.core("formula", expr=expr, in_format="fp16")


def test_loading_checks_each_step_and_table():
    spec = make_spec("formula", expr="silu(g) * u", in_format="bf16")
    *first, table, last = spec.plan.steps
    with pytest.raises(ValueError, match="not those of its expression"):
        spec.with_plan(replace(spec.plan, steps=(*first, table, replace(last, kind="add"))))
    wrong = replace(table, table=make_spec("gelu", in_format="bf16").plan)
    with pytest.raises(ValueError, match="'silu' breaks its bound"):
        spec.with_plan(replace(spec.plan, steps=(*first, wrong, last)))
