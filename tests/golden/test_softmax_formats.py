"""Softmax between any fixed formats, with a scale and a chosen error: the model and its options."""

import hashlib
from collections import Counter

import mpmath
import msgspec
import numpy as np
import pytest

import sspu
from sspu_golden.cores.softmax import direct, softmax_plan, tailored
from sspu_golden.errors import InputError
from sspu_golden.polynomial import evaluate
from sspu_golden.polynomial.pairs import pair_saving
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.cores.softmax.stimulus import (
    corner_jobs,
    cover_points,
    extreme_rows,
    rows_for,
    thorough_jobs,
)
from support import reloaded, sspu_cli
from support.softmax_cases import (
    DIRECT_CASES,
    FORMAT_CASES,
    named,
    random_direct_spec,
    random_options,
)

INT8 = {"in_format": "int8:0.09:5", "out_format": "int8:1/256:-127", "length": 10}


def check_rows(spec, rows):
    """Hold the model to every promise on these rows, and to its plan's budget."""
    job = spec.job(rows)
    output = spec.result.check("the result", spec.model(job))
    worst = np.abs(spec.error(job, output)).max()
    kind = direct if isinstance(spec.plan, direct.DirectPlan) else tailored
    assert (
        worst <= sum(kind.error_budget(spec.plan, spec.requirements).values()) < spec.max_error
    ), spec

    order = np.argsort(rows, axis=1)
    inputs, outputs = (np.take_along_axis(array, order, axis=1) for array in (rows, output))
    assert not np.diff(outputs)[np.diff(inputs) == 0].any(), "equal inputs, unequal outputs"
    assert (outputs[:, -1] == outputs.max(axis=1)).all(), "an output above the largest input's"
    if spec.mask:
        assert (output[rows == spec.codes.min] == spec.result.zero).all()


def check_hostile_rows(spec, elements=20_000):
    rng = np.random.default_rng(spec.length)
    check_rows(spec, extreme_rows(spec.codes, spec.length))
    for length in {min(2, spec.length), spec.length}:
        check_rows(spec, rows_for(spec, length, rng, max(2, elements // (12 * length))))


@pytest.mark.parametrize("options", FORMAT_CASES, ids=named)
def test_formats_of_every_kind_keep_the_promises(options):
    spec = make_spec("softmax", **options)
    check_hostile_rows(spec)
    assert reloaded(spec) == spec


@pytest.mark.parametrize(("seed", "count"), [(1, 6), pytest.param(2, 200, marks=pytest.mark.long)])
def test_random_options_keep_the_promises(seed, count):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        check_hostile_rows(make_spec("softmax", **random_options(rng)))


@pytest.mark.parametrize("options", DIRECT_CASES, ids=named)
def test_direct_plans_keep_the_promises(options):
    spec = make_spec("softmax", **options)
    assert isinstance(spec.plan, direct.DirectPlan)
    check_hostile_rows(spec)
    assert reloaded(spec) == spec


@pytest.mark.parametrize("length", [2, 32, 1024])
@pytest.mark.parametrize("n", range(7, 14))
def test_the_reciprocal_shares_the_terms_block_ram_and_has_at_most_one_product(n, length):
    spec = make_spec("softmax", n=n, b=n - 4, out_bits=n, length=length)
    plan = spec.plan
    assert pair_saving(plan.terms.coarse, plan.reciprocal, spec.fpga) > 0
    assert len(plan.reciprocal.steps) <= (n > 8)
    assert sum(step.dsp for step in plan.reciprocal.steps) <= (n > 10)


def test_low_bits_that_do_not_show_cost_no_product():
    terms = make_spec("softmax", **DIRECT_CASES[-1]).plan.terms
    assert terms.fine_bits and terms.losses is None


@pytest.mark.parametrize("mantissa_bits", [6, 7, 9])
def test_the_bound_for_cutting_the_factors_holds_and_is_nearly_met(mantissa_bits):
    requirements, bits = make_spec("softmax", n=4, b=2, length=2).requirements, 6
    terms, mantissas, shifts = np.ogrid[: 1 << 12, 1 << mantissa_bits - 1 : 1 << mantissa_bits, :3]
    exact = terms * mantissas / 2.0 ** (12 + mantissa_bits + shifts)
    cut = (terms >> 12 - bits) * (mantissas >> mantissa_bits - bits + shifts) / 4**bits
    bound = direct.factors_error(bits, mantissa_bits, 0, requirements) / requirements.gain
    assert 0.9 * bound < (exact - cut).max() < bound


@pytest.mark.parametrize("options", [DIRECT_CASES[0], *DIRECT_CASES[6:]], ids=named)
def test_a_reciprocal_errs_as_its_plan_says(options):
    plan = make_spec("softmax", **options).plan
    kept, bits = plan.reciprocal.input_bits, plan.mantissa_bits
    codes = np.arange(1 << kept)
    true = plan.gain * 2**bits / (1 + (codes + 0.5) / 2**kept)
    assert np.abs(evaluate(plan.reciprocal, codes) - true).max() <= plan.reciprocal.error + 1e-9


@pytest.mark.parametrize("options", [*DIRECT_CASES[:3], *DIRECT_CASES[6:]], ids=named)
def test_a_direct_plan_holds_where_every_other_term_errs_alike(options):
    spec = make_spec("softmax", **options)
    others = np.arange(spec.codes.min, spec.codes.max, 1 + 6 * (spec.codes.bits > 8))
    rows = np.repeat(others[:, None], spec.length, axis=1)
    rows[:, 0] = spec.codes.max
    check_rows(spec, rows)


@pytest.mark.parametrize(("seed", "count"), [(1, 5), pytest.param(2, 300, marks=pytest.mark.long)])
def test_random_direct_plans_keep_the_promises(seed, count):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        check_hostile_rows(random_direct_spec(rng), 5_000)


@pytest.mark.parametrize(
    "options", [{"out_bits": 2}, {"out_bits": 17}, {"n": 24, "b": 19}, {"out_bits": 16, "d": 13}]
)
def test_what_no_direct_plan_serves_takes_the_general_one(options):
    spec = make_spec("softmax", **{"n": 16, "b": 12, "d": 3, "out_bits": 8} | options)
    assert spec.plan == softmax_plan(out_bits=spec.result.bits, d=spec.length_bits)


@pytest.mark.parametrize(
    "change",
    [
        {"b": 3},
        {"scale": 1.01},
        {"d": 7, "out_bits": 8},
        {"out_bits": 9},
        {"out_bits": 7},
        {"out_format": "uint8:1/255"},
        {"out_format": "uint8:1/256:1"},
    ],
)
def test_a_direct_plan_for_other_options_is_refused(change):
    options = DIRECT_CASES[0]
    with pytest.raises(ValueError, match="plan is not for"):
        make_spec("softmax", **options | change).with_plan(make_spec("softmax", **options).plan)


@pytest.mark.parametrize(("row", "move"), [(0, -100), (1, 1 << 13), (100, 8), (255, 8)])
def test_a_direct_plan_with_a_wrong_term_is_refused(row, move):
    spec = make_spec("softmax", **DIRECT_CASES[0])
    fields = msgspec.json.decode(msgspec.json.encode(spec.plan))
    fields["terms"]["coarse"]["coefficients"][0][row] += move
    with pytest.raises(ValueError, match="plan"):
        spec.with_plan(msgspec.convert(fields, type(spec.plan)))


@pytest.mark.parametrize("out_format", ["int8:1/256:-127", "int8:1/256:-128", "uint8:1/255"])
def test_every_row_of_three_int8_codes(out_format):
    spec = make_spec("softmax", **INT8 | {"out_format": out_format})
    check_rows(spec, np.insert(np.indices((256, 256)).reshape(2, -1).T - 128, 0, 127, axis=1))


def test_a_plan_with_too_few_bits_is_refused_and_would_break_the_promise():
    spec = make_spec("softmax", in_format="16/10", out_format="16/15", length=8192)
    narrow = msgspec.structs.replace(spec.plan, term_fraction=spec.plan.term_fraction - 8)
    with pytest.raises(ValueError, match="plan is not for"):
        spec.with_plan(narrow)
    vars(spec)["plan"] = narrow
    job = spec.job(rows_for(spec, 8192, np.random.default_rng(0), 8))
    assert np.abs(spec.error(job, spec.model(job))).max() > 1


@pytest.mark.parametrize(
    "change",
    [{"scale": 1.01}, {"out_format": "uint8:1/255"}, {"length": 100}, {"in_format": "int9:0.02"}],
)
def test_a_plan_for_other_options_is_refused(change):
    with pytest.raises(ValueError, match="plan is not for"):
        make_spec("softmax", **INT8 | change).with_plan(make_spec("softmax", **INT8).plan)


@pytest.mark.parametrize(
    "options",
    [
        {"in_format": "int32:3e-6:77", "out_format": "uint32:2.4e-10:9", "scale": "1/3"},
        {"in_format": "u32/24", "out_format": "32/64"},
    ],
)
def test_the_true_function_agrees_with_arbitrary_precision(options):
    spec = make_spec("softmax", **options, length=5)
    job, out = spec.job(rows_for(spec, 5, np.random.default_rng(0), 3)), spec.result
    with mpmath.workprec(160):
        for row, found in zip(job.operands[0].tolist(), -spec.error(job, 0), strict=True):
            terms = [mpmath.exp(mpmath.mpf(float(spec.codes.step)) * spec.scale * x) for x in row]
            exact = [min(t / sum(terms) / float(out.step) + out.zero, out.max) for t in terms]
            assert np.abs(found - np.array(exact, float)).max() < 1e-4


@pytest.mark.parametrize(
    ("out_format", "quarter", "one", "nothing"),
    [
        ("uint8:1/256", 64, 255, 0),
        ("int8:1/256:-128", -64, 127, -128),
        ("uint8:1/252", 63, 252, 0),
        ("16/15", 8192, 32767, 0),
        ("16/12", 1024, 4096, 0),
        ("u8/12", 255, 255, 0),
    ],
)
def test_known_answers(out_format, quarter, one, nothing):
    spec = make_spec(
        "softmax", in_format="uint8:0.09:5", out_format=out_format, length=4, mask=True
    )
    output = spec.model(spec.job([[9] * 4, [1, 0, 0, 0], [0] * 4]))
    assert output.tolist() == [[quarter] * 4, [one, *[nothing] * 3], [nothing] * 4]


def test_a_finite_mask_counts_as_minus_infinity_in_a_format_with_a_scale():
    core = sspu.core("softmax", **INT8, mask=True, scale=0.5)
    reals = np.array([1.8, 0.0, -1e4, np.finfo(np.float32).min])
    expected = [0.71095, 0.28905, 0, 0]
    assert core.dequantize(core.model(core.quantize(reals))) == pytest.approx(expected, abs=1 / 256)
    assert make_spec("softmax", **core.options).true_values(reals) == pytest.approx(
        expected, abs=1e-5
    )


def test_true_values_follow_rows_masks_and_infinities():
    spec, reals = (
        make_spec("softmax", n=8, b=4, length=3, mask=True),
        [0.0, np.log(3), -1e9, -1e9, np.inf, 50],
    )
    found = spec.true_values(np.array(reals), lengths=[2, 2, 2])
    assert found == pytest.approx([0.25, 0.75, 0, 0, 1, 0])
    assert make_spec("softmax", n=8, b=4, length=3).true_values(np.full(2, -1e9)).tolist() == [
        0.5,
        0.5,
    ]


def test_row_sums_are_real_values():
    spec = make_spec("softmax", **INT8)
    job = spec.job([[3, 3, 3, 3]])
    assert spec.figures(job, spec.model(job)) == {"smallest row sum": 1, "largest row sum": 1}


def test_more_error_buys_narrower_words():
    plans = [
        make_spec("softmax", in_format="16/7", out_format="16/16", d=6, max_error=e).plan
        for e in (1, 64)
    ]
    for width in ("mantissa_bits", "inverse_bits", "term_fraction"):
        assert getattr(plans[0], width) - getattr(plans[1], width) >= 5


@pytest.mark.parametrize(
    ("given", "same"),
    [
        ({"in_format": "16/12", "length": 64}, {"n": 16, "b": 12, "d": 6}),
        ({"n": 8, "b": 4, "d": 2, "scale": "2/2", "max_error": 1}, {"n": 8, "b": 4, "length": 4}),
        ({"n": 8, "b": 4, "d": 2, "out_format": "u9/9"}, {"n": 8, "b": 4, "d": 2, "out_bits": 9}),
        (
            {"in_format": "u8/4", "length": 1},
            {"in_format": "u8/4", "out_format": "u8/4", "d": 1, "length": 1},
        ),
        (INT8 | {"scale": "1/8"}, INT8 | {"scale": np.float32(0.125), "d": 4}),
    ],
)
def test_two_spellings_make_one_core(given, same):
    assert make_spec("softmax", **given).options == make_spec("softmax", **same).options


def test_cores_from_n_and_b_are_those_of_their_formats_and_the_general_plan_keeps_its_bits():
    spec = make_spec("softmax", n=16, b=12, d=6)
    assert spec == make_spec("softmax", in_format="16/12", out_format="u16/16", length=64)
    codes = (np.arange(64 * 64).reshape(64, 64) ** 2 * 40503) % 65536 - 32768
    plain = spec.with_plan(softmax_plan(out_bits=16, d=6)).model(spec.job(codes))
    assert hashlib.sha256(plain.astype("<u2").tobytes()).hexdigest()[:16] == "e0520dc8396fc49f"
    assert np.abs(spec.model(spec.job(codes)) - plain).max() <= 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"out_format": None}, "needs out_format; --out-format u8/8 would hold"),
        ({"out_bits": 8}, "out_format takes the place of out_bits"),
        ({"n": 8}, "in_format takes the place of n and b"),
        ({"in_format": "fp16"}, "cannot go from fp16 to int8"),
        ({"out_format": "bf16"}, "both formats must be among fp16, bf16, fp32"),
        ({"length": None}, "needs the option d, or length"),
        ({"length": 262_145}, "length must be from 1 to 262144"),
        ({"scale": 0}, "scale must be positive"),
        ({"scale": "-1/8"}, "scale must be positive"),
        ({"scale": "1/sqrt(64)"}, "scale must be a number or a ratio"),
        ({"scale": float("nan")}, "scale must be finite"),
        ({"scale": True}, "scale must be a real number"),
        ({"max_error": 0.5}, "max_error must be at least 1"),
        ({"max_error": float("inf")}, "max_error must be finite"),
    ],
)
def test_bad_options_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        make_spec("softmax", **INT8 | change)


def test_the_command_line_takes_a_ratio_and_names_a_bad_one(tmp_path):
    words = ["generate", "softmax", "--in-format", "u8/4", "--length", 5, "--scale", "1/0"]
    sspu_cli(*words, "-o", tmp_path).assert_refused("scale", "ratio")
    assert make_spec("softmax", **INT8, scale="1/8").flags.count("0.125") == 1


@pytest.mark.parametrize("options", [*FORMAT_CASES, *DIRECT_CASES[6:]], ids=named)
def test_the_stimulus_reaches_every_cover_point(options):
    spec, hits = make_spec("softmax", **options), Counter()
    for job in (*corner_jobs(spec), *thorough_jobs(spec, np.random.default_rng(1))):
        points = cover_points(spec, job, spec.model(job))
        hits.update({name: int(np.sum(hit)) for name, hit in points.items()})
    assert [name for name, count in hits.items() if not count] == []
