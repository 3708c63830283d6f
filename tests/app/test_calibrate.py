import json
import shlex
import warnings

import numpy as np
import pytest
from scipy import special

import sspu
from sspu_golden.formats.quantize import round_to
from sspu_golden.formats.ranges import format_holding, span
from sspu_golden.formats.text import parse_format
from support import EXAMPLES, sspu_cli

PREACTIVATIONS = np.load(EXAMPLES / "mlp_preactivations.npy")[0].astype(np.float64)


def gelu(x):
    return x * special.ndtr(x)


def rms(core, x, truth):
    with warnings.catch_warnings(action="ignore"):
        return np.sqrt(np.mean((core.dequantize(core.model(core.quantize(x))) - truth) ** 2))


def ideal_rms(x, operand, result):
    y = gelu(operand.values(round_to(operand, x)[0]))
    return np.sqrt(np.mean((result.values(round_to(result, y)[0]) - gelu(x)) ** 2))


def test_it_beats_every_plain_format_and_a_grid_of_ranges():
    x = PREACTIVATIONS
    ours = rms(sspu.calibrate("gelu", x, bits=8), x, gelu(x))
    plain = [parse_format(f"8/{b}") for b in range(8)]
    assert ours < min(ideal_rms(x, a, b) for a in plain for b in plain)
    inputs = [format_holding(low, high, 8) for low in (-5.4, -4, -3) for high in (6.1, 5, 4, 3)]
    results = [format_holding(-0.17, high, 8) for high in (6.1, 5, 4, 3)]
    assert ours < min(ideal_rms(x, a, b) for a in inputs for b in results)


@pytest.mark.parametrize(("outliers", "held"), [(1, False), (300, True)])
def test_outliers_are_clipped_only_where_that_wins(outliers, held):
    x = np.random.default_rng(1).normal(size=6000)
    x[:outliers] = 40
    core = sspu.calibrate("gelu", x, bits=5)
    assert (core.dequantize(core.model([15]))[0] > 35) == held


def test_a_format_that_is_given_is_kept():
    core = sspu.calibrate(
        "tanh", PREACTIVATIONS, bits=8, out_format="int8:1/128", lanes=2, name="t"
    )
    assert (core.options["out_format"], core.options["lanes"], core.name) == (
        "int8:0.0078125",
        2,
        "t",
    )


def test_rows_give_their_length_and_their_masks():
    scores = np.load(EXAMPLES / "attention_scores.npy").astype(np.float64)
    core = sspu.calibrate("softmax", scores, bits=12)
    assert core.options["length"] == 32 and core.options["mask"]
    assert rms(core, scores, special.softmax(scores, axis=-1)) < 3e-4


def test_each_of_two_operands_gets_its_own_format():
    a, b = np.random.default_rng(2).uniform(-1, 1, (2, 999)) * [[100], [0.01]]
    core = sspu.calibrate("mul", (a, b), bits=8)
    with warnings.catch_warnings(action="ignore"):
        assert np.abs(core.dequantize(core.model(*core.quantize(a, b))) - a * b).max() < 0.016


@pytest.mark.parametrize(
    ("kind", "values", "bits", "message"),
    [
        ("gbmv", [1], 8, "no formats to choose"),
        ("gelu", [], 8, "some real numbers"),
        ("gelu", [1, np.nan], 8, r"\[1\] is NaN"),
        ("gelu", [1], 33, "bits must be from 2 to 32"),
        ("add", np.ones(2), 8, "values for each of a, b"),
    ],
)
def test_bad_input_is_refused(kind, values, bits, message):
    with pytest.raises(sspu.InputError, match=message):
        sspu.calibrate(kind, values, bits=bits)


def test_the_command_prints_words_that_make_the_core(tmp_path):
    np.save(data := tmp_path / "x.npy", PREACTIVATIONS)
    fields = json.loads(sspu_cli("calibrate", "gelu", data, "--bits", 8, "--json").out)
    core = sspu.core("gelu", **fields["options"])
    assert core == sspu.calibrate("gelu", PREACTIVATIONS, bits=8)
    on_all = rms(core, PREACTIVATIONS, gelu(PREACTIVATIONS))
    assert fields["seen"]["rms_error"] == pytest.approx(on_all)
    assert fields["held_back"] == PREACTIVATIONS.size // 4
    assert shlex.join(core._spec.flags) in sspu_cli("calibrate", "gelu", data, "--bits", 8).out


def test_rare_rows_of_large_data_keep_their_inputs_and_results():
    rows = np.random.default_rng(3).normal(size=(9000, 16))
    rows[1234] -= 30
    rows[1234, 0] += 9
    rows[77:200, 5] = -40
    core = sspu.calibrate("softmax", rows, bits=16)
    with warnings.catch_warnings(action="ignore"):
        ours = core.dequantize(core.model(core.quantize(rows)))
    assert np.abs(ours - special.softmax(rows, axis=-1)).max() < 0.002


def test_headroom_holds_values_beyond_the_data():
    tight, roomy = (sspu.calibrate("convert", [-1, 0.3, 2], bits=12, headroom=h) for h in (1, 1.5))
    tops = [core.dequantize(core.model([2047]))[0] for core in (tight, roomy)]
    assert tops[1] == pytest.approx(1.5 * tops[0], rel=0.01)
    with pytest.raises(sspu.InputError, match="headroom must be"):
        sspu.calibrate("convert", [1], bits=12, headroom=0.5)


def ranges(core):
    return [span(fmt) for fmt in core._spec.ends.values()]


@pytest.mark.parametrize("scales", ["any", "symmetric", "pow2"])
@pytest.mark.parametrize("kind", ["convert", "exp", "rmsnorm", "layernorm", "softmax", "mul"])
def test_wide_formats_hold_twice_what_the_data_need(kind, scales):
    x = np.random.default_rng(4).normal(size=(2, 40, 64)) / 2
    x[0, 7, 3] = 3 if kind in ("exp", "softmax") else 2.5
    data = tuple(x) if kind == "mul" else (x[0],)
    core = sspu.calibrate(kind, data if kind == "mul" else x[0], bits=12, scales=scales)
    results = core._spec.true_values(*data)
    reach = {"softmax": 0.999, "rmsnorm": 7.99, "layernorm": 7.93}.get(kind, np.inf)
    for (low, high), values in zip(ranges(core), (*data, results), strict=True):
        limit = reach if values is results else np.inf
        assert low <= max(2 * min(values.min(), 0), -limit)
        assert min(2 * values.max(), limit) <= high < 5 * np.abs(values).max()


def test_no_bits_go_where_the_function_is_flat_or_cannot_reach():
    x = np.linspace(-100, 100, 999)
    (low, high), results = ranges(sspu.calibrate("sigmoid", x, bits=12))
    assert -13 < low < -9 and 9 < high < 13 and results == pytest.approx((0, 1), abs=0.01)
    assert sspu.calibrate("tanh", x, bits=12, scales="pow2").options["out_format"] == "12/11"
    assert ranges(sspu.calibrate("softmax", x.reshape(-1, 9), bits=12))[1][1] < 1.01


def test_headroom_stops_where_the_function_has_no_value():
    core = sspu.calibrate("function", np.linspace(0, 0.9, 99), bits=12, expr="sqrt(1 - x)")
    assert 0.99 < ranges(core)[0][1] <= 1


def test_a_norm_keeps_an_outlier_and_is_no_worse_than_twice_the_peak():
    seen, unseen = np.random.default_rng(5).normal(0, 5, (2, 300, 64))
    seen[0, 9], unseen[0, 9] = 25_000, 45_000
    truth = unseen / np.sqrt(np.mean(unseen**2, axis=1, keepdims=True) + 1e-5)
    formats = {"in_format": f"int16:{50_000 / 32767}", "out_format": f"int16:{16 / 32767}"}
    plain = sspu.core("rmsnorm", length=64, **formats)
    core = sspu.calibrate("rmsnorm", seen, bits=16)
    assert ranges(core)[0][1] >= 50_000
    assert rms(core, unseen, truth) < rms(plain, unseen, truth)


@pytest.mark.parametrize("bits", [6, 14])
@pytest.mark.parametrize("headroom", [None, 1.5])
def test_scales_limit_the_formats(bits, headroom):
    errors = []
    for scales in ("any", "symmetric", "pow2"):
        x = PREACTIVATIONS[:2000]
        core = sspu.calibrate("gelu", x, bits=bits, scales=scales, headroom=headroom)
        formats = core._spec.ends.values()
        assert scales == "any" or not any(fmt.zero for fmt in formats)
        assert scales != "pow2" or not any(fmt.has_scale for fmt in formats)
        errors.append(rms(core, x, gelu(x)))
    assert errors == sorted(errors) and errors[2] < 5 * errors[0]


def test_the_error_is_that_of_data_which_did_not_choose_the_formats(tmp_path):
    def report(values, *more):
        np.save(tmp_path / "x.npy", values)
        return sspu_cli("calibrate", "convert", tmp_path / "x.npy", "--bits", 12, *more).out

    x = np.random.default_rng(6).uniform(-1, 1, 320)
    x[15] = 10  # In a run that is held back, so that the formats on trial have not seen it.
    fields = json.loads(report(x, "--json"))
    assert fields["worst_error"] == pytest.approx(8, abs=0.1) and not fields["clipped"]["x"]
    assert "80 values held back" in report(x)
    assert "too little data" in report(x[:9])


def test_masked_scores_are_refused_if_the_mask_is_turned_off():
    with pytest.raises(sspu.InputError, match="--mask"):
        sspu.calibrate("softmax", [[1, 2, -np.inf]], bits=8, mask=False)
