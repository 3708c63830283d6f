"""The norms' weights, from Python and from files, and what the norms refuse."""

import json
import pickle
import re
import shlex

import numpy as np
import pytest

import sspu
from sspu.cli.common.selection import Selection
from sspu_golden.spec.catalogue import make_spec
from support import EXAMPLES, sspu_cli
from support.norm_cases import BIAS, GPT2, STREAM, WEIGHT

SMALL = ["layernorm", "--n", 8, "--b", 4, "--length", 3]


def chosen(**options):
    return Selection("layernorm", {"n": 8, "b": 4, "length": 3} | options, {}, None)


def test_equal_weights_make_equal_cores_whatever_held_them():
    core, codes = sspu.core("layernorm", **GPT2), sspu.quantize(STREAM, n=16, b=4)
    weight = WEIGHT.astype(np.float64)
    same = sspu.core("layernorm", **GPT2 | {"weight": weight, "bias": BIAS[None].tolist()})
    weight[5] = np.nextafter(weight[5], 9)
    assert len({core, same, pickle.loads(pickle.dumps(core))}) == 1
    assert core != sspu.core("layernorm", **GPT2 | {"weight": weight})
    assert np.array_equal(same.model(codes), core.model(codes))
    assert len(repr(core)) < 250 and "<768 values " in repr(core)


def test_the_manifest_holds_the_weights_and_the_header_names_their_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("mine.npy", WEIGHT[:20])
    words = ["rmsnorm", "--n", 6, "--b", 3, "--length", 20, "--weight", "mine.npy", "--name", "top"]
    words += ["--out-format", "6/3"]
    assert sspu_cli("generate", *words, "-o", "out").status == 0
    verilog, manifest = (tmp_path / "out/top.v").read_text(), tmp_path / "out/top.json"
    assert json.loads(manifest.read_text())["options"]["weight"] == WEIGHT[:20].tolist()
    assert sspu.load(manifest).verilog() == verilog

    command = re.search(r"with: sspu (.*)", verilog)[1]
    assert len(command) < 200
    monkeypatch.chdir("out")
    assert sspu_cli(*shlex.split(command), "-o", "again").status == 0
    assert (tmp_path / "out/again/top.v").read_text() == verilog


@pytest.mark.parametrize(
    "text", ["0.1\n-2\n3e-3\n", "0.1,-2,3e-3", "\ufeffweight\r\n0.1\r\n-2\r\n0.003"]
)
def test_a_file_gives_the_nearest_doubles_and_is_named_in_a_replay(text, tmp_path, recwarn):
    (path := tmp_path / "w, final.csv").write_text(text)
    choice = chosen(weight=str(path), bias="1,2,-3")
    assert (choice.spec.weight, choice.spec.bias) == ((0.1, -2, 0.003), (1, 2, -3))
    assert choice.words[choice.words.index("--weight") + 1] == str(path)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([1, 2], ["weight has 2 values", "length is 3"]),
        ([1, np.nan, 2], ["w.npy", "weight[1] is NaN"]),
        ([1, 2, -np.inf], ["weight[2] is infinite"]),
        (np.ones((3, 3)), ["one list", "(3, 3)"]),
    ],
)
def test_bad_weights_get_one_line_and_leave_no_folder(values, words, tmp_path):
    np.save(tmp_path / "w.npy", values)
    outcome = sspu_cli("generate", *SMALL, "--weight", tmp_path / "w.npy", "-o", tmp_path / "out")
    outcome.assert_refused(*words)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("word", "cause"),
    [("absent.npy", "No such file"), ("1,two,3", "neither a file"), ("w.hex", "no format")],
)
def test_a_word_that_gives_no_values_is_refused(word, cause, tmp_path):
    sspu_cli("generate", *SMALL, "--bias", word, "-o", tmp_path).assert_refused(word, cause)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 1}, "length must be from 2 to 8192"),
        ({"length": 8193}, "length must be from 2 to 8192"),
        ({"lanes": 4}, "4 does not divide 6"),
        ({"eps": -1e-9}, "eps must be at least 0"),
        ({"eps": float("nan")}, "eps must be finite"),
        ({"in_format": "25/4"}, "inputs have at most 24 bits"),
        ({"out_format": "u25/4"}, "results have at most 24 bits"),
        ({"in_format": "fp16", "out_format": "8/4"}, "both must be among fp16, bf16, fp32"),
        ({"weight": "w.npy"}, "array of real numbers, not str"),
        ({"weight": 2.0}, "one list of values"),
        ({"bias": [1j] * 6}, "array of real numbers"),
        ({"out_format": "8/40", "bias": [0, 0.5] * 3}, r"bias\[1\] is 0.5, over 2\^30 LSB"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        sspu.core("layernorm", **{"in_format": "8/4", "length": 6} | options)


def test_an_input_with_a_scale_is_offered_a_format_that_holds_the_results():
    options = {"in_format": "int8:0.1", "length": 3, "weight": [1, -4, 2], "bias": [0, 1, 0]}
    with pytest.raises(ValueError, match="needs out_format") as refusal:
        sspu.core("rmsnorm", **options)
    offered = re.search(r"--out-format (\S+)", str(refusal.value))[1]
    core = sspu.core("rmsnorm", out_format=offered, **options)
    ends = core.dequantize(core.model([[0, 127, 0], [0, -128, 0]]))[:, 1]
    np.testing.assert_allclose(ends, [1 - 4 * 3**0.5, 1 + 4 * 3**0.5], atol=0.06)


def test_only_whole_rows_have_a_model():
    with pytest.raises(ValueError, match="row length is 2, but this core has length = 3"):
        sspu.core("layernorm", n=8, b=4, length=3).model([1, 2])
    spec = make_spec("layernorm", n=8, b=4, length=3)
    assert spec.job_from_files([np.arange(6)]).operands[0].shape == (2, 3)


def test_run_checks_the_real_tensor_on_rtl():
    files = [EXAMPLES / f"layernorm_{name}.npy" for name in ("weight", "bias")]
    words = ["--n", 16, "--b", 4, "--out-format", "16/12", "--length", 768]
    words += ["--weight", files[0], "--bias", files[1]]
    outcome = sspu_cli("run", "layernorm", *words, EXAMPLES / "residual_stream.npy")
    assert outcome.status == 0 and " 0 mismatches" in outcome.out, outcome
    assert len(outcome.out) < 1500
