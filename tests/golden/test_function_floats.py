import json
import math

import msgspec
import numpy as np
import pytest
from scipy import special

import sspu
from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.formats import BF16, FLOATS
from sspu_golden.formats.ieee import nearest, ulp_error
from sspu_golden.spec.catalogue import make_spec
from support import long

# Each is written so that doubles lose nothing, with its limits at −∞ and +∞.
NAMED = {
    "sigmoid": (special.expit, 0, 1),
    "tanh": (np.tanh, -1, 1),
    "silu": (lambda x: x * special.expit(x), 0, math.inf),
    "gelu": (lambda x: x * special.ndtr(x), 0, math.inf),
    "gelu_tanh": (
        lambda x: x * special.expit(math.sqrt(8 / math.pi) * (x + 0.044715 * x**3)),
        0,
        math.inf,
    ),
    "softplus": (lambda x: np.logaddexp(0, x), 0, math.inf),
    "mish": (lambda x: x * np.tanh(np.logaddexp(0, x)), 0, math.inf),
    "hardswish": (lambda x: x * np.clip(x + 3, 0, 6) / 6, 0, math.inf),
    "elu": (lambda x: np.where(x < 0, np.expm1(x), x), -1, math.inf),
    "exp": (np.exp, 0, math.inf),
    "log": (np.log, math.nan, math.inf),
    "reciprocal": (lambda x: 1 / x, 0, 0),
    "sqrt": (np.sqrt, math.nan, math.inf),
    "rsqrt": (lambda x: 1 / np.sqrt(x), math.nan, 0),
}
QUICK = [("gelu", "bf16"), ("log", "fp16")]


def everything(spec):
    """The job of every bit pattern, and its inputs and results as doubles."""
    job = spec.job(spec.result.from_bits(np.arange(1 << 16)))
    with np.errstate(invalid="ignore"):
        return job, job.operands[0].astype(float) + 0.0, spec.model(job).astype(float)


def assert_keeps_its_promise(spec, function, ends, bound=1.0):
    fmt, (job, x, y) = spec.result, everything(spec)
    with np.errstate(all="ignore"):
        true = np.select([x == -math.inf, x == math.inf], ends, function(x))
    assert np.abs(ulp_error(fmt, spec.model(job), true)).max() < bound
    assert (np.isinf(y) == np.isinf(nearest(fmt, true).astype(float))).all()
    assert (fmt.to_bits(spec.model(job))[np.isnan(true)] == fmt.quiet_nan).all()
    order = np.argsort(x)
    with np.errstate(all="ignore"):
        assert not (np.sign(np.diff(y[order])) * np.sign(np.diff(true[order])) < 0).any()
    return true


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [
        (kind, dtype) if (kind, dtype) in QUICK else long(kind, dtype)
        for kind in NAMED
        for dtype in ("fp16", "bf16")
    ],
)
def test_every_input_of_a_named_core_is_within_a_unit_and_in_order(kind, dtype):
    spec, (function, *ends) = make_spec(kind, in_format=dtype), NAMED[kind]
    true = assert_keeps_its_promise(spec, function, ends)
    job = everything(spec)[0]
    output = spec.model(job)
    assert np.allclose(spec.error(job, output), ulp_error(spec.result, output, true), atol=1e-6)


@pytest.mark.parametrize(
    ("expr", "dtype", "function", "ends"),
    [
        ("exp(x) - 1", "bf16", np.expm1, (-1, math.inf)),
        long("sin(x)", "bf16", np.sin, (math.nan, math.nan)),
        long("cos(x)", "fp16", np.cos, (math.nan, math.nan)),
        long("x / x", "fp16", lambda x: x / x, (math.nan, math.nan)),
        long("1 / (x - 3)", "fp16", lambda x: 1 / (x - 3), (0, 0)),
        long("x * sigmoid(x)", "fp16", lambda x: x * special.expit(x), (math.nan, math.inf)),
        long(
            "x / 100 if x < 0 else 6",
            "bf16",
            lambda x: np.where(x < 0, x / 100, 6 + 0 * x),
            (-math.inf, 6),
        ),
    ],
)
def test_every_input_of_an_expression_is_within_a_unit_and_in_order(expr, dtype, function, ends):
    assert_keeps_its_promise(make_spec("function", expr=expr, in_format=dtype), function, ends)


def test_a_value_that_cancellation_leaves_vague_is_worked_out_again():
    spec = make_spec("function", expr="(1 - cos(x)) / x**2", in_format="bf16", domain="0,1")
    job = spec.job(BF16.from_bits(np.arange(1, 1024)))
    result = spec.model(job)
    # Up to some x, 256 bits cannot tell the difference from zero.
    assert set(result.astype(float)) == {0, 0.5} and (result[100:] == 0.5).all()
    assert np.abs(spec.error(job, result)).max() < 1
    assert (np.abs(spec.error(job, np.full_like(result, 0.578))) > 1).all()


def test_the_least_max_error_gives_ieee_754s_own_result():
    spec = make_spec("function", expr="x * 1.5", in_format="fp16", max_error=0.5)
    job, x, _ = everything(spec)
    with np.errstate(all="ignore"):
        wanted = np.where(np.isnan(x), np.nan, job.operands[0] * np.float16(1.5)).astype("f2")
    assert spec.model(job).tobytes() == wanted.tobytes()
    assert np.abs(spec.error(job, wanted)).max() == 0.5 < spec.error_bound


@pytest.mark.long
def test_a_near_tie_that_doubles_miss_is_rounded_rightly():
    core = sspu.core("gelu", in_format="bf16", max_error=0.5)
    results = core.model(BF16.from_bits(np.array([1, 0x8001, 0x8003])))
    assert BF16.to_bits(results).tolist() == [1, 0x8000, 0x8001]


@pytest.mark.parametrize("max_error", [long(0.75), 8, long(1000)])
def test_a_larger_max_error_is_kept_and_saves_the_multiplier(max_error):
    spec = make_spec("log", in_format="fp16", max_error=max_error)
    assert_keeps_its_promise(spec, np.log, (math.nan, math.inf), max_error)
    assert any(spec.plan.rows.rise) == (max_error < 1)


@pytest.mark.long
@pytest.mark.parametrize("dtype", ["fp16", "bf16"])
def test_a_domain_moves_every_input_but_nan(dtype):
    spec = make_spec("log", in_format=dtype, domain="0.25,100", no_dsp=True, no_bram=True)
    ends = math.log(0.25), math.log(100)
    assert_keeps_its_promise(spec, lambda x: np.log(np.clip(x, 0.25, 100)), ends)
    assert not (spec.plan.dsp or spec.plan.zones.block_ram or spec.plan.rows.block_ram)
    assert spec.result == FLOATS[dtype]


def test_an_underflow_keeps_its_sign():
    x = np.array([-20, -1e30, -math.inf, -0.0], BF16.dtype)
    assert (BF16.to_bits(sspu.core("gelu", in_format="bf16").model(x)) == 0x8000).all()


def test_error_shows_a_damaged_row():
    spec = make_spec("log", in_format="fp16")
    plan = spec.plan
    row = plan.zones.first[0x4400 >> plan.zone_bits]
    start = tuple(s + (i == row) * (4 << plan.guard_bits) for i, s in enumerate(plan.rows.start))
    rows = msgspec.structs.replace(plan.rows, start=start)
    damaged = spec.with_plan(msgspec.structs.replace(plan, rows=rows))
    job = spec.job(np.array([4], np.float16))
    assert damaged.error(job, damaged.model(job))[0] > 1


def test_a_manifest_keeps_the_plan_and_a_broken_one_is_refused(tmp_path):
    core = sspu.core("gelu", in_format="bf16")
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core
    fields = json.loads(core.manifest())["plan"]
    assert fields.pop("kind") == "float"
    fields["zones"]["first"][0] = len(fields["rows"]["start"])
    with pytest.raises(msgspec.ValidationError, match="first rows"):
        msgspec.convert(fields, FloatPlan)
