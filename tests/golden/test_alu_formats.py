import json
import pickle
import re
from fractions import Fraction

import msgspec
import numpy as np
import pytest

import sspu
from sspu_golden.cores.alu.plan import AluPlan
from sspu_golden.formats import Float
from sspu_golden.spec.catalogue import make_spec
from sspu_verif.testplan import checks_for
from sspu_verif.testplan.stimulus import Stimulus
from support import long
from support.alu_cases import EXTREMES, corner_operands, random_float_spec, random_spec, true_steps


def assert_keeps_its_promise(spec, most):
    job = spec.job(*corner_operands(spec, most))
    result = spec.model(job)
    steps = (result - spec.result.zero).tolist()
    true = [true_steps(spec, *codes) for codes in zip(*job.operands, strict=True)]
    if all(fmt.has_binary_step for fmt in spec.ends.values()):
        assert steps == [round(value) for value in true], spec
    errors = [got - value for got, value in zip(steps, true, strict=True)]
    assert max(map(abs, errors)) < spec.error_bound <= 1, spec
    assert np.allclose(spec.error(job, result), np.array(errors, float), rtol=0, atol=2**-16), spec
    spec.check_plan(spec.plan)


@pytest.mark.parametrize(("kind", "inputs", "output"), EXTREMES)
def test_extreme_ratios_and_cancellation_keep_the_promise(kind, inputs, output):
    spec = make_spec(kind, in_format=inputs, out_format=output)
    assert_keeps_its_promise(spec, 1500)
    assert max(term.gain.bit_length() for term in spec.plan.terms) < 128


@pytest.mark.parametrize("seeds", [range(80), long(range(80, 2000))], ids=str)
def test_random_formats_keep_the_promise(seeds):
    for seed in seeds:
        assert_keeps_its_promise(random_spec(seed), 300)


@pytest.mark.parametrize("kind", ["add", "sub", "mul"])
def test_every_int8_pair_is_near_the_result_in_doubles(kind):
    core = sspu.core(kind, in_format=("int8:0.047:-3", "uint8:0.02:131"), out_format="int8:0.07:9")
    a, b = np.meshgrid(np.arange(-128, 128), np.arange(256))
    x, y = 0.047 * (a + 3), 0.02 * (b - 131)
    true = np.clip({"add": x + y, "sub": x - y, "mul": x * y}[kind] / 0.07 + 9, -128, 127)
    assert np.abs(core.model(a, b) - true).max() <= 0.625


def test_a_tiny_term_breaks_a_tie():
    core = sspu.core("add", in_format="8/1,32/64", out_format="8/0")
    assert core.model([1, 1, 1, 3, 3], [-1, 0, 1, -1, 0]).tolist() == [0, 0, 1, 1, 2]


def test_a_tie_goes_to_an_even_distance_from_the_zero_point_as_in_quantize():
    core = sspu.core("convert", in_format="8/1", out_format="int8:1:-3")
    back = sspu.core("convert", in_format="int8:1:-3", out_format="8/1")
    assert (
        core.model([1, 3, -1]).tolist() == [-3, -1, -3] == back.quantize([0.5, 1.5, -0.5]).tolist()
    )


def test_error_tells_what_doubles_cannot():
    spec = make_spec("add", in_format="32/0,32/64", out_format="32/0")
    job = spec.job([2**30] * 3, [-1, 0, 1])
    below, at, above = spec.error(job, np.full(3, 2**30 + 1))
    assert below > at == 1 > above
    spec = make_spec("sub", in_format="int32:1.0000000001,int32:1", out_format="int32:1e-9")
    job = spec.job([2**31 - 1], [2**31 - 1])
    true = (Fraction(1.0000000001) - 1) * (2**31 - 1) / Fraction(1e-9)
    assert spec.error(job, np.array([round(true)]))[0] == pytest.approx(
        round(true) - true, abs=1e-9
    )


@pytest.mark.parametrize("seed", range(48))
def test_a_float_end_gives_the_nearest(seed):
    spec = random_float_spec(seed)
    job = spec.job(*corner_operands(spec, 300))
    (x,), result = job.operands, spec.model(job)
    assert np.abs(spec.error(job, result)).max() <= 0.5
    if isinstance(spec.operand, Float):
        with np.errstate(invalid="ignore"):
            reals = x.astype(np.float64)
        wanted = [round(true_steps(spec, v)) for v in np.nan_to_num(reals)]
        assert (result - spec.result.zero).tolist() == wanted
    elif spec.result.name != "bf16":  # Its library rounds twice.
        with np.errstate(over="ignore"):
            assert result.tobytes() == spec.operand.values(x).astype(result.dtype).tobytes()


def test_a_wide_code_is_rounded_to_bf16_once():
    result = sspu.core("convert", n=32, out_format="bf16").model([2**30 + 2**22 + 1, 2**30 + 2**22])
    assert result.astype(float).tolist() == [2**30 + 2**23, 2**30]


def test_nan_gives_the_zero_point_and_infinities_saturate():
    core = sspu.core("convert", in_format="fp16", out_format="uint8:1/16:100")
    assert core.model(np.array([np.nan, np.inf, -np.inf, 1], "f2")).tolist() == [100, 255, 0, 116]


@pytest.mark.parametrize("make", [random_spec, random_float_spec])
def test_the_bench_reaches_every_cover_point(make):
    for seed in range(48):
        spec, reached = make(seed), set()
        for job in Stimulus(spec, np.random.default_rng(seed)).corner_jobs():
            points = checks_for(spec).cover_points(spec, job, spec.model(job))
            reached |= {name for name, flags in points.items() if np.any(flags)}
        assert reached == set(points), spec


@pytest.mark.parametrize(
    ("kind", "options", "same"),
    [
        ("add", {"in_format": "8/0"}, {"n": 8}),
        ("add", {"n": 8, "b": 0, "out_format": "8/0"}, {"n": 8}),
        ("sub", {"in_format": ["16/12", "16/12"]}, {"n": 16, "b": 12}),
        ("mul", {"in_format": "8/0"}, {"n": 8, "k": 16}),
        ("mul", {"in_format": "8/0", "out_format": "12/0"}, {"n": 8, "k": 12}),
        ("mul", {"n": 24, "b": 0}, {"in_format": "24/0", "out_format": "24/0"}),
        ("mul", {"in_format": "16/12, u8/8"}, {"in_format": "16/12,u8/8", "out_format": "16/12"}),
        ("convert", {"n": 16, "b": -2}, {"in_format": "16/-2", "out_format": "16/-2"}),
    ],
)
def test_equal_formats_make_equal_cores(kind, options, same):
    core = sspu.core(kind, **options)
    assert core == sspu.core(kind, **same) == pickle.loads(pickle.dumps(core))


def test_plain_integers_have_an_empty_plan():
    fields = json.loads(sspu.core("mul", in_format="8/0").manifest())
    assert (fields["options"]["in_format"], fields["options"]["out_format"]) == ("8/0", "16/0")
    assert fields["plan"] == {"kind": "gains", "terms": [], "shift": 0}


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("add", {"in_format": "8/4,8/4,8/4"}, "one format or two"),
        ("add", {"in_format": 8}, "one format or two"),
        ("add", {"in_format": "8/4,"}, "in_format '' is no format"),
        ("add", {"in_format": "8/4,fp16"}, "fixed format"),
        ("add", {"n": 8, "out_format": "fp16"}, "out_format must be a fixed format"),
        ("add", {"n": 8, "in_format": "8/4"}, "one or the other"),
        ("add", {"b": 4}, "needs the option n"),
        ("mul", {"n": 8, "k": 8, "out_format": "8/0"}, "one or the other"),
        ("mul", {"n": 8, "b": 4, "k": 8}, "give out_format instead"),
        ("convert", {"in_format": "8/4,8/4"}, "is no format"),
    ],
)
def test_a_bad_choice_is_refused_by_name(kind, options, words):
    with pytest.raises(ValueError, match=words):
        sspu.core(kind, **options)


@pytest.mark.parametrize("kind", ["add", "sub", "mul", "convert"])
def test_the_suggested_out_format_holds_the_results(kind):
    inputs = "int8:0.047:-3" if kind == "convert" else "8/4,uint8:0.047:3"
    with pytest.raises(ValueError, match="needs out_format") as refusal:
        sspu.core(kind, in_format=inputs)
    suggested = re.search(r"--out-format (\S+)", str(refusal.value))[1]
    ideal = make_spec(kind, in_format=inputs, out_format=suggested).ideal
    (low, high), (least, most) = ideal.limits, ideal.extremes
    assert low <= least < most <= high and most - least > 250


@pytest.mark.parametrize("damage", [{"gain": 1}, {"gain": -1}, {"cut": 20}, {"bits": 4}])
def test_a_damaged_plan_is_refused(damage):
    spec = make_spec("convert", in_format="int32:3e-6", out_format="int8:0.047:-3")
    plan = AluPlan((msgspec.structs.replace(spec.plan.terms[0], **damage),), spec.plan.shift)
    with pytest.raises(ValueError, match=r"gain|clamps"):
        spec.with_plan(plan)


def test_a_manifest_keeps_gains_of_over_64_bits(tmp_path):
    core = sspu.core("sub", in_format="int32:1.0000000001,int32:1", out_format="int32:7e-16")
    assert core._spec.plan.terms[0].gain > 2**64
    (tmp_path / "core.json").write_text(core.manifest())
    assert sspu.load(tmp_path / "core.json") == core
