import importlib.metadata
import json

import numpy as np
import onnx
import pytest

import sspu
from support import sspu_cli
from support.onnx_models import RNG, model, run

QDQ = "f = DequantizeLinear(x, s, z) a = {}(f) y = QuantizeLinear(a, t, u)"
ATTENTION = "n = LayerNormalization(x, weight, bias) a = Add(n, mask) y = Softmax(a)"


@pytest.fixture
def import_(tmp_path):
    def import_(made, *words, **samples):
        onnx.save(made, tmp_path / "model.onnx")
        if samples:
            np.savez(tmp_path / "samples.npz", **samples)
            words += ("--samples", tmp_path / "samples.npz")
        return sspu_cli("import", tmp_path / "model.onnx", "-o", tmp_path / "out", *words)

    return import_


@pytest.mark.parametrize(("operator", "dtype"), [("Gelu", np.int8), ("Sigmoid", np.uint8)])
def test_an_8_bit_activation_equals_onnxruntime_for_every_input(operator, dtype, import_, tmp_path):
    name, least = dtype.__name__, np.iinfo(dtype).min
    formats = {
        "s": np.float32(0.047),
        "z": dtype(least + 125),
        "t": np.float32(0.0213),
        "u": dtype(least + 9),
    }
    made = model(QDQ.format(operator), f"({name}[N] x) => ({name}[N] y)", **formats)
    assert import_(made, "--target", "ice40").status == 0
    x = np.arange(least, least + 256).astype(dtype)
    (due,), (manifest,) = run(made, x=x), (tmp_path / "out").glob("*/*.json")
    assert np.array_equal(sspu.onnx.emulate(tmp_path / "out", {"x": x})[0], due)
    assert np.array_equal(sspu.load(manifest).simulate(x).output, due)
    assert sspu.load(manifest).options["target"] == "ice40"


def test_samples_choose_the_formats_and_unseen_masks_still_work(import_, tmp_path):
    made = model(ATTENTION, "(float[N, 6] x, float[N, 6] mask) => (float[N, 6] y)")
    x, other = RNG.normal(size=(2, 300, 6)).astype(np.float32)
    outcome = import_(made, "--json", x=x, mask=0 * x)
    fields = json.loads(outcome.out)
    assert [core["core"] for core in fields["cores"]] == ["layernorm", "softmax"]
    assert 0 < fields["moved"]["y"]["relative_rms"] < 1e-3
    feeds = {"x": other, "mask": np.where(np.arange(6) < 4, 0 * x, np.finfo(np.float32).min)}
    (ours,), (due,) = sspu.onnx.emulate(tmp_path / "out", feeds), run(made, **feeds)
    assert ours.dtype == due.dtype and 0 < np.abs(ours - due).max() < 2e-3 and not ours[:, 4:].any()


def test_an_open_length_is_rounded_up_and_names_stay_text(import_, tmp_path):
    made = model("a = Softmax<axis = 0>(x) y = LogSoftmax(a)")
    made.graph.node[0].name, made.graph.node[1].name = "../../up|<b>\n# x", "[a](b)`"
    x = RNG.normal(size=(5, 6))
    assert import_(made, "--bits", 8, x=x).status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.onnx", "out", "samples.npz"]
    report = (tmp_path / "out/report.md").read_text()
    assert r"../../up\|&lt;b&gt;\\n# x" in report and r"\[a\](b)\` | LogSoftmax" in report
    assert "rows of 8 along axis 0" in report
    with pytest.raises(sspu.InputError, match="--max-length"):
        sspu.onnx.emulate(tmp_path / "out", {"x": np.zeros((9, 6))})


@pytest.mark.parametrize(
    ("words", "samples", "message"),
    [
        ((), {}, "--samples"),
        ((), {"input": np.ones((2, 6))}, "inputs are ['x'], not ['input']"),
        ((), {"x": np.ones((2, 5))}, "shape [2, 5], not ['N', 6]"),
        ((), {"x": np.full((2, 6), np.nan)}, "holds NaN"),
        ((), {"x": np.ones((0, 6))}, "is empty"),
        ((), {"x": np.full((2, 6), "a")}, "not float32"),
        ((), {"x": np.full((2, 6), None)}, "no .npz file"),
        (("--max-length", 2), {"x": np.ones((3, 6))}, "rows of 3"),
    ],
)
def test_bad_samples_are_refused_and_leave_nothing(words, samples, message, import_, tmp_path):
    import_(model("y = Softmax<axis = 0>(x)"), *words, **samples).assert_refused(message)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("content", [b"", b"not a model", b"PK\x03\x04" + bytes(40)])
def test_a_file_that_is_no_model_is_refused(content, tmp_path):
    (tmp_path / "m.onnx").write_bytes(content)
    sspu_cli("import", tmp_path / "m.onnx", "-o", tmp_path / "out").assert_refused("no ONNX model")
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_is_named(import_, monkeypatch):
    def absent(name):
        raise importlib.metadata.PackageNotFoundError(name)

    monkeypatch.setattr(importlib.metadata, "version", absent)
    import_(model("y = Tanh(x)")).assert_refused("[onnx] extra")


def test_an_output_of_words_is_not_measured(import_):
    body = "s = Sigmoid(x) a = ArgMax<axis = 1>(s) y = Gather(names, a)"
    made = model(
        body, "(float[N, 6] x) => (string[N, 1] y)", names=np.array(list("abcdef"), object)
    )
    outcome = import_(made, "--bits", 4, "--json", x=RNG.normal(size=(9, 6)))
    assert json.loads(outcome.out)["moved"] == {}
