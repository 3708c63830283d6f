"""A default result format holds the results, or is refused with flags that would serve."""

import re

import numpy as np
import pytest

import sspu
from sspu_golden.cores.function.functions import ACTIVATIONS, FUNCTIONS
from sspu_golden.errors import InputError
from sspu_golden.formats.ranges import span
from sspu_golden.spec.catalogue import make_spec

EXPRESSIONS = ["sin(2*pi*x)", "x*x*x", "x/1000", "100*exp(-x*x)", "1/(x-0.3)", "atan(x)", "abs(x)"]


def suggestions(error):
    found = re.findall(r"--(out-format|domain) ([-u\d]\S*|int\S+)", str(error))
    return {flag.replace("-", "_"): value for flag, value in found}


def refused(kind, **options):
    with pytest.raises(InputError) as raised:
        make_spec(kind, **options)
    return suggestions(raised.value)


def random_core(rng):
    bits = int(rng.integers(3, 13))
    options = {"in_format": f"{rng.choice(['', '', 'u'])}{bits}/{rng.integers(-2, bits + 3)}"}
    family = rng.choice(["named", "function", "softmax", "rmsnorm", "layernorm"])
    if family == "named":
        return str(rng.choice(list(FUNCTIONS))), options
    if family == "function":
        return "function", options | {"expr": str(rng.choice(EXPRESSIONS))}
    options["length"] = length = int(rng.choice([2, 4, 16, 100]))
    if family != "softmax" and rng.random() < 0.5:
        options["weight"] = rng.normal(size=length) * 10 ** rng.uniform(-2, 1)
        options["bias"] = rng.normal(size=length)
    return str(family), options


def true_results(spec):
    fmt = spec.operands["x"]
    if spec.family == "function":
        results = spec.true_values(fmt.values(np.arange(fmt.min, fmt.max + 1)))
    else:
        ends = (*span(fmt), 0)
        lone = np.eye(spec.length, dtype=bool)
        results = spec.true_values(np.vstack([np.where(lone, a, b) for a in ends for b in ends]))
    return results[np.isfinite(results)]


def assert_holds(spec):
    (low, high), results = span(spec.result), true_results(spec)
    slack = max(spec.result.step, (high - low) / 100) * (1 + 1e-9)
    assert low - slack <= results.min() and results.max() <= high + slack, spec


def test_no_default_saturates_and_every_suggested_flag_is_accepted():
    rng, accepted, remedies = np.random.default_rng(28), 0, []
    for _ in range(300):
        kind, options = random_core(rng)
        try:
            spec = make_spec(kind, **options)
        except InputError as error:
            flags = suggestions(error)
            assert flags or "--domain" in str(error), (kind, options, error)
            for name, value in flags.items():
                assert_holds(make_spec(kind, **options, **{name: value}))
            remedies += flags
        else:
            assert_holds(spec)
            accepted += 1
    assert accepted > 50 and remedies.count("out_format") > 50 and "domain" in remedies


@pytest.mark.parametrize(
    ("kind", "options", "remedy"),
    [
        ("function", {"expr": "sin(2*pi*x)", "in_format": "u18/18"}, "18/17"),
        ("function", {"expr": "x/1000", "n": 8, "b": 4}, "8/13"),
        ("exp", {"n": 16, "b": 12}, "u16/4"),
        ("sigmoid", {"in_format": "u8/0"}, "u8/8"),
        ("softmax", {"in_format": "u8/0", "length": 4}, "u8/8"),
        ("softmax", {"n": 8, "b": 1, "length": 2048, "mask": True}, "u13/13"),
        ("rmsnorm", {"n": 16, "b": 15, "length": 576}, "16/10"),
        ("layernorm", {"n": 8, "b": 2, "length": 16}, "8/5"),
    ],
)
def test_a_useless_default_is_refused_with_the_format_that_serves(kind, options, remedy):
    assert refused(kind, **options) == {"out_format": remedy}
    make_spec(kind, **options, out_format=remedy).make_plan()


@pytest.mark.parametrize("b", [10, 8, 0])
def test_a_domain_is_offered_where_no_format_is_useful(b):
    domain = refused("exp", n=16, b=b)["domain"]
    assert make_spec("exp", n=16, b=b, domain=domain).plan


def test_a_pole_between_the_sampled_inputs_of_a_wide_format_is_found():
    assert refused("function", expr="0.00001 / (x - 0.3)", n=32, b=28)


def test_exact_results_may_fall_on_few_codes():
    assert make_spec("function", expr="0 if x < 0 else 1", n=8, b=4).result.text == "8/4"


@pytest.mark.parametrize("kind", ACTIVATIONS)
def test_the_four_activations_keep_their_formats(kind):
    for n, b in ((3, 0), (3, 2), (8, 0), (8, 7), (32, 31)):
        assert make_spec(kind, in_format=f"{n}/{b}").result == FUNCTIONS[kind].output(n, b)


@pytest.mark.parametrize("score", [-np.inf, -5000, -1e9])
def test_a_softmax_with_no_mask_refuses_masked_scores(score):
    with pytest.raises(InputError, match=r"x\[0, 1\] is .*--mask"):
        sspu.core("softmax", n=8, b=5, length=4).quantize([[-3, score]])
    wide = sspu.core("softmax", n=16, b=0, length=4)
    assert wide.quantize([-5000, -32768]).tolist() == [-5000, -32768]
