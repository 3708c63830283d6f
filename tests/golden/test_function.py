"""The activation models, held to the true functions."""

import hashlib
import math
import os
import subprocess
import sys
from pathlib import Path

import mpmath
import msgspec
import numpy as np
import pytest

from sspu_golden.cores.function import ACTIVATIONS
from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan.stimulus import corner_codes, random_codes
from support.function_cases import assert_keeps_the_promise, codes_to_try

EVERY_FORMAT = [(n, b) for n in range(3, 33) for b in range(n)]
CORNER_FORMATS = [
    *((n, b) for n in (3, 4) for b in range(n)),
    *((n, b) for n in (8, 17, 32) for b in (0, 1)),
    *((8, 4), (8, 7), (9, 5), (16, 0), (16, 12), (32, 26)),
]
LIMITS = [{"no_dsp": True}, {"no_bram": True}, {"no_dsp": True, "no_bram": True}]


@pytest.mark.parametrize(("n", "b"), CORNER_FORMATS)
def test_corner_formats_are_within_one_lsb(n, b):
    for kind in ACTIVATIONS:
        assert_keeps_the_promise(make_spec(kind, n=n, b=b))


@pytest.mark.parametrize(
    ("kind", "n", "b", "limits"),
    [("sigmoid", 32, 31, LIMITS[0]), ("tanh", 16, 12, LIMITS[1]), ("gelu", 12, 9, LIMITS[2])],
)
def test_without_hard_blocks(kind, n, b, limits):
    assert_keeps_the_promise(make_spec(kind, n=n, b=b, **limits))


@pytest.mark.long
@pytest.mark.parametrize(("n", "b"), EVERY_FORMAT)
def test_every_format_is_within_one_lsb(n, b):
    for kind in ACTIVATIONS:
        assert_keeps_the_promise(make_spec(kind, n=n, b=b))


@pytest.mark.long
@pytest.mark.parametrize(("n", "b"), EVERY_FORMAT)
def test_every_format_without_hard_blocks(n, b):
    """The functions and the limits take turns, so that each pair meets formats of every size."""
    turn = EVERY_FORMAT.index((n, b))
    kind = list(ACTIVATIONS)[turn % len(ACTIVATIONS)]
    assert_keeps_the_promise(make_spec(kind, n=n, b=b, **LIMITS[turn % len(LIMITS)]))


def model(kind, n, b, codes):
    spec = make_spec(kind, n=n, b=b)
    return spec.model(spec.job(codes)).tolist()


def test_the_most_negative_code_survives_negation():
    lowest, *rest = model("tanh", 16, 12, [-32768, 32767, 0])
    assert lowest in (-4096, -4095)
    assert rest == [4095, 0]


def test_inputs_beyond_the_table():
    low, high = model("sigmoid", 16, 8, [-5120, 5120])
    assert low in (0, 1)
    assert high == 1023


@pytest.mark.parametrize(("n", "b"), [(8, 1), (12, 4), (32, 26)])
def test_representable_values_are_exact_and_one_is_the_largest_code(n, b):
    codes = [0, (1 << (n - 1)) - 1, -(1 << (n - 1))]
    assert model("sigmoid", n, b, codes) == [2 << b, (4 << b) - 1, 0]
    assert model("tanh", n, b, codes) == [0, (1 << b) - 1, -(1 << b)]
    assert model("silu", n, b, codes) == model("gelu", n, b, codes) == [0, codes[1], 0]


def test_output_formats():
    names = [make_spec(kind, n=32, b=31).result.name for kind in ACTIVATIONS]
    assert names == ["unsigned 33/33", "signed 32/31", "signed 32/31", "signed 32/31"]


@pytest.mark.parametrize("n", [8, 22])
def test_any_shape_is_kept_and_operands_are_not_changed(n):
    spec = make_spec("silu", n=n, b=n - 6 if n > 8 else 4)
    flat = random_codes(spec.operand, 30_000, np.random.default_rng(1))
    before, expected = flat.copy(), spec.model(spec.job(flat))
    turned = flat.reshape(100, 300).T
    assert np.array_equal(spec.model(spec.job(turned)), expected.reshape(100, 300).T)
    assert spec.model(spec.job(flat[7])) == expected[7]
    assert spec.model(spec.job(turned[:0])).shape == (0, 100)
    assert np.array_equal(flat, before)


EXACT = {
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "tanh": mpmath.tanh,
    "silu": lambda x: x / (1 + mpmath.exp(-x)),
    "gelu": lambda x: x * (1 + mpmath.erf(x / mpmath.sqrt(2))) / 2,
}


@pytest.mark.parametrize("kind", ACTIVATIONS)
@pytest.mark.parametrize("b", [0, 26, 31])
def test_error_is_the_distance_from_the_clamped_true_value(kind, b):
    spec, rng = make_spec(kind, n=32, b=b), np.random.default_rng(b)
    codes = np.r_[corner_codes(spec.operand), random_codes(spec.operand, 100, rng)]
    output = random_codes(spec.result, len(codes), rng)
    with mpmath.workprec(100):
        true = (EXACT[kind](mpmath.mpf(int(x)) / 2**b) * 2**spec.result.fraction for x in codes)
        clamped = [float(min(max(y, spec.result.min), spec.result.max)) for y in true]
    assert spec.error(spec.job(codes), output) == pytest.approx(output - clamped, abs=1e-4, rel=0)


def test_lanes_and_container_leave_the_plan_alone():
    plain = make_spec("gelu", n=8, b=4)
    assert make_spec("gelu", n=8, b=4, lanes=8, container=32).plan == plain.plan


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 2, "b": 0}, "n must be from 3 to 32"),
        ({"n": 33, "b": 0}, "n must be from 3 to 32"),
        ({"n": 8, "b": 8}, "b must be from 0 to 7"),
        ({"n": 8, "b": -1}, "b must be from 0 to 7"),
        ({"n": 8, "b": 4, "lanes": 65}, "lanes must be from 1 to 64"),
        ({"n": 8, "b": 4, "no_dsp": "yes"}, "no_dsp must be one of"),
        ({"n": 8, "b": 7, "container": 8}, "cannot hold 9-bit"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(InputError, match=message):
        make_spec("sigmoid", **options)


def test_a_stored_plan_must_suit_the_options():
    plan = make_spec("tanh", n=16, b=12).plan
    for options, stored, message in (
        ({"n": 15}, plan, "more than 15-bit"),
        ({"n": 16, "no_dsp": True}, plan, "no_dsp"),
        ({"n": 16, "no_bram": True}, plan, "no_bram"),
        ({"n": 17}, plan, "lacks a tail"),
    ):
        with pytest.raises(ValueError, match=message):
            make_spec("tanh", b=12, **options).with_plan(stored)


def test_the_model_follows_a_stored_plan():
    spec, other = make_spec("tanh", n=16, b=12), make_spec("tanh", n=16, b=12, no_bram=True)
    job = spec.job(codes_to_try(spec))
    assert not np.array_equal(spec.model(job), other.model(job))
    spec = spec.with_plan(other.plan)
    assert np.array_equal(spec.model(job), other.model(job))


PINNED = [("log", 24, 16), ("tanh", 13, 9), ("gelu", 32, 31)]
PINNED_DIGEST = "78387e8805b8ae35"
"""Of those plans. A change to the fitter may change it; a change of machine must not."""


def pinned_digest():
    plans = [make_spec(kind, n=n, b=b).plan for kind, n, b in PINNED]
    return hashlib.sha256(msgspec.json.encode(plans)).hexdigest()[:16]


def test_plans_owe_nothing_to_libm_or_blas(tmp_path, monkeypatch):
    monkeypatch.setenv("SSPU_CACHE", str(tmp_path))
    inexact = ("exp", "exp2", "expm1", "log", "log2", "cos", "tanh", "erf", "pow", "power")
    for module in (np, math):
        for name in (*inexact, "dot", "matmul", "einsum", "linalg", "polyfit"):
            monkeypatch.setattr(module, name, None, raising=False)
    assert pinned_digest() == PINNED_DIGEST


def test_plans_are_the_same_without_vector_instructions_and_need_no_scipy(tmp_path):
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    script = (
        f"import runpy, sys; print(runpy.run_path({__file__!r})['pinned_digest'](), "
        "'scipy.special' in sys.modules)"
    )
    plain = {"NPY_DISABLE_CPU_FEATURES": " ".join(extensions), "SSPU_CACHE": str(tmp_path)}
    command, tests = [sys.executable, "-c", script], Path(__file__).parent.parent
    said = subprocess.check_output(command, env=os.environ | plain, cwd=tests)
    assert said.decode().split() == [PINNED_DIGEST, "False"]
