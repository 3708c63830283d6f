"""Functions with a float at one end only, or a different one at each, against numpy and scipy."""

import numpy as np
import pytest
from scipy import special

import sspu
from sspu_golden.cores.function.inputs import every_input
from sspu_golden.errors import InputError
from sspu_golden.formats import BF16, FP8_E5M2, Float
from sspu_golden.formats.ieee import ulp_error
from sspu_golden.formats.quantize import to_reals
from sspu_golden.spec.catalogue import make_spec
from support import long

REFERENCES = {
    "gelu": lambda x: np.where(x == -np.inf, 0, x * special.ndtr(x)),
    "silu": lambda x: np.where(x == -np.inf, 0, x * special.expit(x)),
    "sigmoid": special.expit,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "reciprocal": lambda x: 1 / (x + 0.0),
}


@pytest.mark.parametrize(
    ("kind", "operand", "result", "max_error"),
    [
        ("gelu", "fp16", "16/12", 1),
        ("gelu", "12/8", "bf16", 1),
        ("silu", "fp8_e4m3", "fp8_e4m3", 1),
        ("exp", "fp8_e5m2", "fp8_e5m2", 1),
        ("exp", "fp8_e4m3", "fp16", 1),
        ("log", "fp8_e5m2", "int8:0.1:7", 1),
        ("tanh", "int8:0.047:-3", "fp16", 1),
        ("reciprocal", "u10/12", "fp8_e4m3", 1),
        long("gelu", "bf16", "int8:0.047:-100", 1),
        long("sigmoid", "fp16", "u32/31", 1),
        long("log", "bf16", "16/8", 8),
        long("reciprocal", "fp16", "12/4", 0.5),
        long("tanh", "bf16", "8/7", 0.5),
        long("exp", "int16:3e-4:100", "fp16", 0.5),
        long("exp", "bf16", "fp16", 1),
        long("silu", "fp16", "bf16", 1),
        long("gelu", "bf16", "fp8_e5m2", 1),
    ],
)
def test_every_input_keeps_the_bound_and_the_order(kind, operand, result, max_error):
    spec = make_spec(kind, in_format=operand, out_format=result, max_error=max_error)
    fmt, job = spec.result, spec.job(every_input(spec.operand))
    output = spec.model(job)
    with np.errstate(all="ignore"):
        x = to_reals(spec.operand, job.operands[0]).astype(np.float64)
        true, given = REFERENCES[kind](x), to_reals(fmt, output).astype(np.float64)
        if isinstance(fmt, Float):
            error = ulp_error(fmt, output, true)
        else:
            true = np.nan_to_num(true)
            error = (given - true.clip(*fmt.values([fmt.min, fmt.max]))) / float(fmt.step)
        order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
        assert not (np.sign(np.diff(true[order])) * np.diff(given[order]) < 0).any()
    is_nearest = max_error == 0.5 or spec.operand.bits <= 8
    assert np.abs(error).max() < (0.5 + 1e-6 if is_nearest else max_error)
    np.testing.assert_allclose(spec.error(job, output), error, atol=1e-3)
    assert np.abs(spec.error(job, output)).max() < spec.error_bound


def test_no_value_gives_the_code_of_zero():
    core = sspu.core("log", in_format="fp8_e5m2", out_format="int8:0.1:7")
    x = np.array([np.nan, -1, 0, np.inf], FP8_E5M2.dtype)
    assert core.model(x).tolist() == [7, 7, -128, 127]


@pytest.mark.parametrize(("operand", "result"), [("fp8_e4m3", "8/4"), ("10/6", "bf16")])
def test_a_manifest_keeps_the_plan(operand, result, tmp_path):
    core = sspu.core("gelu", in_format=operand, out_format=result)
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core


def test_a_plan_for_another_width_is_refused():
    narrow, wide = (make_spec("gelu", in_format=f"{n}/4", out_format=BF16) for n in (8, 10))
    with pytest.raises(ValueError, match="zones do not cover"):
        wide.check_plan(narrow.plan)


@pytest.mark.parametrize("formats", [("fp32", "16/8"), ("16/8", "fp32"), ("17/8", "bf16")])
def test_a_wide_format_is_refused_with_those_that_serve(formats):
    with pytest.raises(InputError, match="fp16, bf16, fp8_e4m3, fp8_e5m2 at either end"):
        sspu.core("gelu", in_format=formats[0], out_format=formats[1])
