"""Any expression in any fixed format: accuracy, order, nearest codes, options and refusals."""

import pickle

import numpy as np
import pytest

from sspu_golden.cores.function import FUNCTIONS
from sspu_golden.errors import InputError
from sspu_golden.polynomial.cost import Resources, plan_cost
from sspu_golden.polynomial.curve import Effort
from sspu_golden.spec.catalogue import make_spec
from support import long, sspu_cli
from support.function_cases import REFUSED, assert_keeps_the_promise, random_core

GRID = [
    ("int8:0.047:-3", "int8:0.024:-120"),
    ("uint8:0.1:128", "u32/24"),
    ("2/-1", "u2/1"),
    long("12/8", "uint10:0.013:100"),
    long("16/12", "16/12"),
    long("u16/8", "u16/12"),
    long("int16:3e-4:-700", "int16:2e-4"),
    long("16/-4", "32/16"),
    long("14/30", "20/18"),
    long("24/18", "20/14"),
    long("32/16", "int8:1/32:-120"),
    long("32/26", "32/26"),
    long("u32/16", "32/16"),
    long("int32:3e-6:77", "uint32:1e-7:2000000000"),
    long("32/-32", "32/0"),
    long("32/64", "32/30"),
]


def results(spec, codes):
    return spec.model(spec.job(codes)).tolist()


@pytest.mark.parametrize(("in_format", "out_format"), GRID)
@pytest.mark.parametrize("kind", FUNCTIONS)
def test_named_cores_keep_the_promise(kind, in_format, out_format):
    assert_keeps_the_promise(make_spec(kind, in_format=in_format, out_format=out_format))


@pytest.mark.parametrize("seed", [*range(8), *map(long, range(8, 240))])
def test_random_expressions_keep_the_promise(seed):
    spec = random_core(seed)
    try:
        _ = spec.plan
    except InputError as error:
        assert "no value" in str(error) or spec.operand.bits > 16, error
        assert seed in REFUSED, error
    else:
        assert_keeps_the_promise(spec)


DEFINITIONS = {
    "gelu_tanh": lambda x: x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))),
    "softplus": lambda x: np.log1p(np.exp(x)),
    "mish": lambda x: x * np.tanh(np.log1p(np.exp(x))),
    "hardswish": lambda x: np.where(x <= -3, 0, np.where(x >= 3, x, x * (x + 3) / 6)),
    "elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "exp": np.exp,
    "log": lambda x: np.log(np.maximum(x, 0)),
    "reciprocal": lambda x: 1 / x,
    "sqrt": lambda x: np.sqrt(np.maximum(x, 0)),
    "rsqrt": lambda x: np.maximum(x, 0) ** -0.5,
}


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_a_name_means_its_usual_function(kind):
    x = np.linspace(-6, 6, 48).reshape(6, 8)
    with np.errstate(divide="ignore"):
        expected = DEFINITIONS[kind](x)
    spec = make_spec(kind, n=16, b=12, out_format="16/12")
    assert spec.true_values(x) == pytest.approx(expected, abs=1e-12)


def test_tanh_takes_no_step_down():
    before, after = results(make_spec("tanh", n=16, b=12), [5887, 5888])
    assert before <= after


def test_nearest_codes_make_an_odd_function_exactly_odd():
    spec = make_spec("tanh", n=16, b=12, max_error=0.5)
    assert results(spec, [320, -320]) == [319, -319]
    x = np.arange(1 << 14)
    assert results(spec, x) == [-y for y in results(spec, -x)]
    assert spec.plan.round_ups
    assert_keeps_the_promise(spec)


def test_ties_go_to_even():
    spec = make_spec("function", expr="x * 0.1", n=10, b=0, max_error=0.5)
    assert results(spec, [5, 15, 25, -5, -15]) == [0, 2, 2, 0, -2]
    assert_keeps_the_promise(spec)
    spec = make_spec("function", expr="x", in_format="8/1", out_format="int8:1:3")
    assert results(spec, np.arange(-3, 4)) == [1, 2, 3, 3, 3, 4, 5]


def test_a_domain_may_end_where_no_code_does():
    formats = {"in_format": "20/16", "out_format": "10/7"}
    assert_keeps_the_promise(
        make_spec("function", expr="sqrt(x - 0.1)", domain="0.1,inf", **formats)
    )


def test_softplus_saturates():
    assert results(make_spec("softplus", n=16, b=12), [32767]) == [32767]


def test_poles_saturate_and_a_domain_moves_inputs():
    narrow = {"in_format": "8/4", "out_format": "8/4"}
    assert results(make_spec("reciprocal", **narrow), [0, 1, -1, 16]) == [127, 127, -128, 16]
    assert results(make_spec("function", expr="-1 / x", **narrow), [0]) == [-128]
    assert results(make_spec("log", n=8, b=4), [-5, 0, 16]) == [-128, -128, 0]
    assert results(make_spec("sqrt", n=8, b=4, domain=(1, 4)), [-5, 16, 127]) == [16, 16, 32]


@pytest.mark.parametrize(
    ("expr", "in_format", "found"),
    [
        ("max(x, 0)", "32/16", lambda plan: plan.layout.bits == 1 and plan.layout.above.gain),
        ("exp(-x * x)", "32/8", lambda plan: plan.layout.bits < 12),
        ("1 / (x - 0.3)", "20/12", lambda plan: plan.polynomial.spans),
        ("sin(x) if x < 0.3 else 2 - x", "24/21", lambda plan: plan.polynomial.spans),
        ("sin(x * x * 50)", "11/7", lambda plan: plan.polynomial.zones == (0,)),
    ],
)
def test_the_planner_finds_tails_poles_and_breakpoints(expr, in_format, found):
    spec = make_spec("function", expr=expr, in_format=in_format, out_format=in_format)
    assert found(spec.plan)
    assert_keeps_the_promise(spec)


def test_a_larger_error_buys_a_smaller_core():
    specs = [make_spec("exp", n=12, b=9, out_format="12/9", max_error=error) for error in (1, 32)]
    fine, coarse = (plan_cost(spec.plan.polynomial, Resources()) for spec in specs)
    assert coarse < 0.7 * fine
    assert_keeps_the_promise(specs[1])


def test_equal_choices_make_equal_cores():
    plain = make_spec("gelu", n=8, b=4)
    assert make_spec("gelu", in_format="8/4", out_format="8/4", max_error=1) == plain
    assert make_spec("gelu", **plain.options) == plain
    assert make_spec("tanh", in_format="u8/4").result.text == "u8/4"
    spec = make_spec("function", expr=" x*x ", n=6, b=3, out_format="6/3", domain=[-1.0, "inf"])
    assert (spec.expr, spec.domain) == ("x*x", "-1,inf")
    assert pickle.loads(pickle.dumps(spec)) == spec


def test_a_scaled_input_is_offered_an_output_that_holds_its_results():
    with pytest.raises(InputError, match="needs out_format") as refusal:
        make_spec("gelu", in_format="int8:0.05:-3")
    offered = str(refusal.value).partition("--out-format ")[2].split()[0]
    spec = make_spec("gelu", in_format="int8:0.05:-3", out_format=offered)
    assert spec.result.values(results(spec, [127])) == pytest.approx(6.5, abs=0.015)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"expr": "log(x)"}, "no value at x = -8;"),
        ({"expr": "x / x"}, "no value at x = 0;"),
        ({"expr": "sin(x - 1) / (x - 1)", "n": 32, "b": 28}, "no value at x = 1;"),
        ({"expr": "sin(exp(x + 170))"}, "256 bits are too few"),
        ({"domain": "1"}, "LOW,HIGH"),
        ({"domain": "inf,1"}, "LOW,HIGH"),
        ({"domain": "2,1"}, "must rise"),
        ({"max_error": 0.4}, "from 0.5"),
        ({"max_error": float("nan")}, "from 0.5"),
        ({"max_error": 0.5, "n": 17}, "up to 16 bits"),
        ({"n": None, "b": None, "in_format": "fp32"}, "convert"),
        long({"expr": "sin(x)", "n": 32, "b": 8}, "too rough"),
        long({"expr": "sin(x)", "n": 32, "b": 19, "out_format": "32/30"}, "64 block RAMs"),
    ],
)
def test_what_cannot_be_built_is_refused_by_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        _ = make_spec("function", **{"expr": "x", "n": 8, "b": 4} | options).plan


def test_planning_stops_when_its_effort_is_spent(monkeypatch):
    monkeypatch.setattr(Effort.__init__, "__defaults__", (10_000,))
    with pytest.raises(InputError, match="too rough"):
        make_spec("function", expr="sin(x)", n=32, b=8).implementation.make_plan()


def test_the_command_line_points_at_a_fault(tmp_path):
    words = "generate", "function", "--n", 8, "--b", 4, "-o", tmp_path, "--expr"
    sspu_cli(*words, "x * relu(x)").assert_refused("column 5", "relu")
    assert sspu_cli(*words, "-x*/**/2").status == 2
    assert not list(tmp_path.iterdir())
    assert sspu_cli(*words, "-sqrt(x) / 2", "--domain", "0,4", "--max-error", 2).status == 0
    assert '"expr": "-sqrt(x) / 2"' in next(tmp_path.glob("*.json")).read_text()
