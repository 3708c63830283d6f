"""The fitter, held to mpmath."""

import math

import mpmath
import msgspec
import numpy as np
import pytest

from sspu_golden.cores.function import ACTIVATIONS
from sspu_golden.expression import parse
from sspu_golden.polynomial import (
    EXP,
    EXP2,
    RECIPROCAL,
    Curve,
    Polynomial,
    Resources,
    ToleranceBand,
    cached_plan,
    evaluate,
    fit,
    fit_band,
)
from sspu_golden.polynomial.blocks import sample
from sspu_golden.polynomial.curve import Effort
from sspu_golden.polynomial.plan import wide_product

TRUTH = {
    "exp": (EXP, mpmath.exp),
    "exp2": (EXP2, lambda x: 2**x),
    "reciprocal": (RECIPROCAL, lambda x: 1 / x),
    "sigmoid": (ACTIVATIONS["sigmoid"].expression, mpmath.sigmoid),
    "tanh": (ACTIVATIONS["tanh"].expression, mpmath.tanh),
    "silu": (ACTIVATIONS["silu"].expression, lambda x: x * mpmath.sigmoid(x)),
    "gelu": (ACTIVATIONS["gelu"].expression, lambda x: x * mpmath.ncdf(x)),
}
SMALL = Curve(EXP2, 0.0, -(2.0**-12), 2.0**12)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workprec(120):
        yield


def worst_error(plan, curve, true, codes, first=0):
    ideal = (curve.scale * true(curve.start + mpmath.mpf(curve.step) * int(x)) for x in codes)
    return max(abs(int(y) - v) for y, v in zip(evaluate(plan, first + codes), ideal, strict=True))


@pytest.mark.parametrize("name", TRUTH)
def test_samples_are_within_their_stated_doubt(name):
    function, true = TRUTH[name]
    curve = Curve(function, 0.001 if function is RECIPROCAL else -9, 0.003, 2.0**28, 5)
    values, doubt = sample(curve, 12, (-(2.0**40), 2.0**40), Effort())
    assert doubt.max() < 2.0**-9
    for code in range(0, 1 << 12, 37):
        ideal = curve.scale * true(curve.start + mpmath.mpf(curve.step) * code) + 5
        assert abs(values[code] - ideal) <= doubt[code]


ROUGH = {
    "a pole": ("1 / (x + 0.001)", lambda x: 1 / (x + 0.001)),
    "a kink": ("abs(x - 0.3) * 3", lambda x: np.abs(x - 0.3) * 3),
    "a jump": ("x if x < 0.3 else exp(x)", lambda x: np.where(x < 0.3, x, np.exp(x))),
    "a spike": ("exp(-1e9 * (x - 0.3) ** 2)", lambda x: np.exp(-1e9 * (x - 0.3) ** 2)),
}


@pytest.mark.parametrize("case", ROUGH)
def test_unequal_zones_follow_what_is_not_smooth(case):
    text, true = ROUGH[case]
    plan = fit([Curve(parse(text), 0, 2.0**-19, 2.0**17)], input_bits=19, error=0.95)
    x = np.arange(1 << 19)
    assert np.abs(evaluate(plan, x) - true(x / 2**19) * 2**17).max() <= plan.error <= 0.95
    assert plan.spans
    assert sum(plan.zone_rows) <= 1024


@pytest.mark.parametrize("seed", range(28))
def test_the_stated_error_is_a_bound(seed):
    rng = np.random.default_rng(seed)
    function, true = TRUTH[list(TRUTH)[seed % len(TRUTH)]]
    bits, result_bits = int(rng.integers(1, 44)), int(rng.integers(1, 34))
    error = float(rng.choice([0.6, 0.99, 2.5, 40]))
    step = math.ldexp(1 if function is RECIPROCAL else -1, int(rng.integers(0, 4)) - bits)
    curve = Curve(
        function, float(rng.uniform(1, 2)), step, float(rng.uniform(1, 2) * 2**result_bits)
    )
    no_dsp, no_bram = (bool(flag) for flag in rng.integers(0, 2, 2))
    plan = fit([curve], input_bits=bits, error=error, no_dsp=no_dsp, no_bram=no_bram)

    # Segment ends, where errors are largest.
    codes = rng.integers(0, 1 << bits, 150)
    offsets = (1 << plan.offset_bits) - 1
    codes = np.r_[codes, codes | offsets, codes & ~offsets]
    assert worst_error(plan, curve, true, codes) <= plan.error <= error
    low, high = plan.result_range
    assert low <= evaluate(plan, codes).min() <= evaluate(plan, codes).max() <= high
    assert not (no_bram and plan.block_ram)
    assert not (no_dsp and any(step.dsp for step in plan.steps))


@pytest.mark.parametrize("error", [0.75, 1.5, 6])
@pytest.mark.parametrize("options", [{}, {"no_bram": True}])
def test_the_bound_holds_on_every_input_and_is_not_slack(error, options):
    curve = Curve(EXP, 0.0, -(2.0**-17), 2.0**26)
    plan = fit([curve], input_bits=20, error=error, **options)
    x = np.arange(1 << 20)
    worst = np.abs(evaluate(plan, x) - curve.scale * np.exp(curve.step * x)).max()
    assert plan.error / 2 < worst <= plan.error


@pytest.mark.parametrize(("name", "start", "sign"), [("exp2", 0.0, -1), ("reciprocal", 1.0, 1)])
def test_48_bit_results(name, start, sign):
    function, true = TRUTH[name]
    curve = Curve(function, start, sign * 2.0**-48, 2.0**48)
    plan = fit([curve], input_bits=48, error=0.99)
    codes = np.r_[0, (1 << 48) - 1, np.random.default_rng(2).integers(0, 1 << 48, 2000)]
    assert worst_error(plan, curve, true, codes) <= plan.error <= 0.99
    assert evaluate(plan, np.array([0])) == 1 << 48


def test_top_bits_choose_among_curves():
    names = ("sigmoid", "silu", "gelu")
    curves = [Curve(TRUTH[name][0], 0.0, -(2.0**-31), 2.0**35) for name in names]
    plan = fit(curves, input_bits=36, error=1.5)
    assert plan.input_bits == 38
    codes = np.random.default_rng(3).integers(0, 1 << 36, 300) >> np.arange(300) % 6
    for index, (name, curve) in enumerate(zip(names, curves, strict=True)):
        assert worst_error(plan, curve, TRUTH[name][1], codes, index << 36) <= plan.error


def test_a_table_can_follow_a_clamp():
    x = np.arange(1 << 13)
    ideal = np.minimum(np.tanh(x / 1024) * 1024, 1023)
    band = ToleranceBand.between(
        ideal, np.ceil(ideal - 0.98).astype(int), np.floor(ideal + 0.98).astype(int)
    )
    plan = fit_band(band, error=0.98, resources=Resources(block_ram=False))
    assert plan.steps
    assert np.abs(evaluate(plan, x) - ideal).max() == plan.error <= 0.98
    assert evaluate(plan, x).max() == 1023


def test_wide_products_are_exact():
    rng = np.random.default_rng(4)
    for a_bits, b_bits, shift in ((54, 56, 50), (60, 50, 60), (40, 30, 10), (33, 33, 33)):
        a, b = (
            np.r_[-half, half - 1, -1, rng.integers(-half, half, 60)]
            for half in (1 << (a_bits - 1), 1 << (b_bits - 1))
        )
        a, b = (grid.reshape(-1) for grid in np.meshgrid(a, b))
        exact = a.astype(object) * b.astype(object) >> shift
        assert wide_product(a, b, shift).tolist() == exact.tolist()


def test_impossible_requests_are_refused():
    with pytest.raises(ValueError, match="whole number"):
        fit([SMALL], input_bits=12, error=0.5)
    with pytest.raises(ValueError, match="no table"):
        fit([Curve(EXP2, 0.0, 2.0**-40, 2.0**54)], input_bits=40, error=0.9)
    with pytest.raises(ValueError, match=r"no value at x = -0\.0625"):
        fit([Curve(parse("sqrt(x)"), 1.0, -(2.0**-4), 16.0)], input_bits=5, error=1)


DAMAGE = {
    "input_bits are out": lambda plan: plan.update(input_bits=10**9),
    "power of two": lambda plan: plan.update(zones=[4, 4, 4]),
    "zones exceed": lambda plan: plan.update(zones=[13]),
    "spans do not tile": lambda plan: plan.update(zones=[4, 4, 4], spans=[10, 11, 10]),
    "do not match": lambda plan: plan["steps"].pop(),
    "rows each": lambda plan: plan["coefficients"][0].pop(),
    "offset_bits": lambda plan: plan["steps"][0].update(offset_bits=0),
    "shifts": lambda plan: plan.update(guard_bits=-1),
    "coefficients are too wide": lambda plan: plan["coefficients"][0].__setitem__(0, 1 << 62),
    "products are too wide": lambda plan: (
        plan["coefficients"][0].__setitem__(0, 1 << 58),
        plan["steps"][0].update(shift=0),
    ),
}


@pytest.mark.parametrize("problem", DAMAGE)
def test_a_damaged_plan_is_refused(problem):
    plan = fit([SMALL], input_bits=12, error=0.9)
    stored = msgspec.json.decode(msgspec.json.encode(plan))
    assert msgspec.convert(stored, Polynomial) == plan
    DAMAGE[problem](stored)
    with pytest.raises(msgspec.ValidationError, match=problem):
        msgspec.convert(stored, Polynomial)


def test_plans_are_cached_by_key_and_source_and_survive_a_bad_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SSPU_CACHE", str(tmp_path / "cache"))
    plan, fits = fit([SMALL], input_bits=12, error=0.9), []

    def fits_after(key, *sources):
        assert cached_plan(Polynomial, key, lambda: fits.append(key) or plan, sources) == plan
        return len(fits)

    assert [fits_after("one"), fits_after("one"), fits_after("two")] == [1, 1, 2]
    for version in ("old", "new"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "planner.py").write_text(version)
    assert [fits_after("one", tmp_path / name) for name in ("old", "old", "new")] == [3, 3, 4]

    for stored in tmp_path.glob("cache/plans/*/plan.json"):
        stored.write_text("{")
    assert fits_after("one") == 5
    monkeypatch.setenv("SSPU_CACHE", str(tmp_path / "old" / "planner.py"))
    assert fits_after("one") == 6
