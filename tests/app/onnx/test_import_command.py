import importlib.metadata
import json
import re

import numpy as np
import onnx
import pytest

import sspu
from sspu.cli.common import reporting
from sspu.onnx import planning
from sspu.onnx.layers import Layer, Region
from sspu.onnx.observation import Observed
from support import long, sspu_cli
from support.onnx_models import RNG, model, normal, run, stored_model

QDQ = "f = DequantizeLinear(x, s, z) a = {}(f) y = QuantizeLinear(a, t, u)"
ATTENTION = "n = LayerNormalization(x, weight, bias) a = Add(n, mask) y = Softmax(a)"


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


def test_max_length_limits_a_row_and_names_stay_text(import_, tmp_path):
    made = model("a = Softmax<axis = 0>(x) y = LogSoftmax(a)")
    made.graph.node[0].name, made.graph.node[1].name = "../../up|<b>\n# x", "[a](b)`"
    x = RNG.normal(size=(5, 6))
    assert import_(made, "--bits", 8, "--max-length", 8, x=x).status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.onnx", "out", "samples.npz"]
    report = (tmp_path / "out/report.md").read_text()
    assert r"../../up\|&lt;b&gt;\\n# x" in report and r"operator | \[a\](b)\` |" in report
    assert "rows of 8 along axis 0" in report
    with pytest.raises(sspu.InputError, match="--max-length"):
        sspu.onnx.emulate(tmp_path / "out", {"x": np.zeros((9, 6))})


@pytest.mark.parametrize(
    ("words", "samples", "message"),
    [
        (("--max-length", 4), {}, "--samples"),
        ((), {"input": np.ones((2, 6))}, "inputs are ['x'], not ['input']"),
        ((), {"x": np.ones((2, 5))}, "shape [2, 5], not ['N', 6]"),
        ((), {"x": np.full((2, 6), np.nan)}, "holds NaN"),
        ((), {"x": np.ones((0, 6))}, "is empty"),
        ((), {"x": np.full((2, 6), "a")}, "not float32"),
        ((), {"x": np.full((2, 6), None)}, "no .npz file"),
        (("--max-length", 10**9), {"x": np.ones((3, 6))}, "--max-length: length must be"),
        (("--headroom", 0.5), {"x": np.ones((3, 6))}, "--headroom must be"),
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


def test_an_earlier_models_cores_go_and_the_users_files_stay(import_):
    x = normal(40, 6)
    assert import_(model("s = Sigmoid(x) y = Tanh(s)"), "--bits", 6, x=x).status == 0
    (import_.out / "notes.txt").write_text("mine")
    verilog = import_.out / "tanh_1/tanh_1.v"
    verilog.write_text(verilog.read_text() + "// mine")
    import_(model("y = Tanh(x)"), "--bits", 6, x=x).assert_refused("tanh_1.v", "--force")
    assert verilog.read_text().endswith("// mine")
    assert import_(model("y = Tanh(x)"), "--bits", 6, "--force", x=x).status == 0
    names = sorted(path.name for path in import_.out.iterdir())
    assert names == ["emulation.onnx", "notes.txt", "report.md", "schedule.json", "tanh_0"]
    again = sspu_cli("import", import_.out / "emulation.onnx", "-o", import_.out)
    again.assert_refused("was made by `sspu import`")


def test_a_report_of_the_users_own_is_not_replaced(import_):
    import_.out.mkdir()
    (import_.out / "report.md").write_text("mine")
    import_(model("y = Tanh(x)"), x=normal(4, 6)).assert_refused("report.md", "--force")
    assert [path.read_text() for path in import_.out.iterdir()] == ["mine"]


def test_the_error_is_measured_on_samples_that_chose_no_format(import_):
    x = normal(40, 6)
    x[1::4] *= 20
    outcome = import_(model("y = Relu(x)"), "--bits", 8, x=x)
    assert outcome.status == 1 and "on 10 of 40 samples, which chose no format" in outcome.out
    (ours,), due = import_.emulate(x=x[1::4]), x[1::4].clip(0)
    fields = import_.fields(model("y = Relu(x)"), "--bits", 8, "--tolerance", 100, x=x)
    moved, (core,) = fields["moved"]["y"]["relative_rms"], fields["cores"]
    assert moved == pytest.approx(np.linalg.norm(ours - due) / np.linalg.norm(due)) == core["harm"]
    assert 0.3 < core["clipped"]["x"] < 0.6


def test_a_relus_negative_inputs_are_not_clipped(import_):
    x = normal(1, 6).repeat(8, axis=0)
    (core,) = import_.fields(model("y = Relu(x)"), "--bits", 8, x=x)["cores"]
    fmt = import_.cores()[0]._spec.operand
    assert x.min() < fmt.values(fmt.min) and core["clipped"] == {"x": 0, "result": 0}


def test_samples_may_be_repeated_and_differ_in_length(import_, tmp_path):
    np.savez(tmp_path / "more.npz", x=normal(5, 3) + 40)
    words = "--samples", tmp_path / "more.npz", "--max-length", 8
    fields = import_.fields(stored_model("open_length"), *words, x=normal(7, 6))
    assert (fields["samples"], fields["held_back"]) == (12, 3)
    assert 0 < fields["moved"]["y"]["relative_rms"] < 0.005


@pytest.mark.parametrize(
    ("body", "signature", "held_back"),
    [
        ("y = Tanh(x)", "(float[4, 6] x) => (float[4, 6] y)", 4),
        ("r = Reshape(x, size) y = Tanh(r)", "(float[N, 6] x) => (float[60] y)", 0),
    ],
)
def test_batches_keep_to_the_size_that_the_model_needs(body, signature, held_back, import_):
    made = model(body, signature, size=np.array([60]))
    fields = import_.fields(made, "--bits", 8, x=normal(10, 6))
    assert (fields["samples"], fields["held_back"]) == (10, held_back)
    assert ("too few to hold any back" in import_.report()) == (not held_back)


def test_an_output_with_no_finite_value_does_not_pass(import_):
    outcome = import_(model("t = Tanh(x) y = Div(t, zero)", zero=np.float32(0)), x=normal(4, 6))
    assert outcome.status == 1 and "cannot be judged" in outcome.out


def test_with_no_core_it_says_so_and_groups_what_is_left(import_):
    body = """
        a = LogSoftmax(x) b = LogSoftmax(a) s = Shape(x) m = Max(s, last) r = Reshape(b, m)
        i = ArgMax(x) k = Mod(i, last) y = GatherElements(r, k)
    """
    outcome = import_(model(body), x=normal(4, 6))
    assert outcome.status == 0 and "no node got a core" in outcome.out and "%" not in outcome.out
    report = import_.report()
    assert "No node of this model got a core" in report and "%" not in report
    assert "| LogSoftmax | 2 | no core computes this operator | a, b |" in report
    assert "| ArgMax | 1 |" in report and "| Max |" not in report and "| Mod |" not in report


@pytest.mark.parametrize(("lanes", "due"), [long(3, [3, 3]), (4, [4, 1])])
def test_lanes_go_to_every_core_whose_length_they_divide(lanes, due, import_):
    made = model("t = Tanh(x) y = Softmax(t)")
    import_.fields(made, "--bits", 6, "--lanes", lanes, "--tolerance", 50, x=normal(8, 6))
    assert [core.options["lanes"] for core in import_.cores()] == due


def test_weights_in_external_data_go_to_the_emulation(import_, tmp_path):
    big = {"up": normal(6, 1501) / 3, "down": normal(1501, 6) / 30}
    made = model("u = MatMul(x, up) t = Tanh(u) d = MatMul(t, down) y = Mul(d, weight)", **big)
    x = normal(8, 6)
    (due,) = run(made, x=x)
    onnx.external_data_helper.convert_model_to_external_data(made, location="w", size_threshold=0)
    import_.fields(made, "--bits", 8, x=x)
    (tmp_path / "w").unlink()
    assert (import_.out / "emulation.onnx").stat().st_size < 1000
    assert np.linalg.norm(import_.emulate(x=x)[0] - due) < 0.02 * np.linalg.norm(due)
    sspu_cli("import", tmp_path / "model.onnx", "-o", import_.out).assert_refused("No such file")


@pytest.mark.parametrize("processes", [1, long(2)])
def test_equal_cores_are_planned_once(processes, monkeypatch):
    formats = {"in_format": "4/2", "out_format": "4/2"}
    kinds = {"a": "tanh", "b": "silu", "c": "tanh"}
    requests = {name: planning.Request(kind, formats) for name, kind in kinds.items()}
    requests["d"] = planning.Request("function", {"expr": "log(x)", **formats})
    monkeypatch.setattr(planning, "_CORES_PER_PROCESS", 1)
    made = planning.generate_all(requests, planning.ImportOptions(), processes, lambda *told: None)
    assert "has no value" in str(made.pop("d")) and made["a"].core._spec is made["c"].core._spec
    for name, kind in kinds.items():
        assert made[name].files[f"{name}.v"] == sspu.core(kind, name=name, **formats).verilog()


def test_few_rows_are_kept_of_many_and_the_extremes_are_among_them():
    observed = Observed(Layer(Region((0,), ("x",), "y"), "tanh"))
    for seed in range(4):
        x = normal(200_000, seed=seed) + seed
        x[seed] = (-50, 60, 0, 0)[seed]
        observed.add([x, np.tanh(x)])
    (kept,), (drawn, _) = observed.inputs(), observed.even_draw()
    assert kept.size < 140_000 and (kept.min(), kept.max()) == (-50, 60)
    assert drawn.mean() == pytest.approx(1.5, abs=0.02)


def test_scales_and_headroom_reach_the_calibration(import_):
    x = normal(40, 6)
    import_.fields(model("y = Relu(x)"), "--bits", 8, "--scales", "pow2", "--headroom", 4, x=x)
    operand, result = import_.cores()[0]._spec.ends.values()
    assert not operand.has_scale and not result.has_scale
    assert operand.values(operand.max) > 3.5 * x[::4].max()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = Tanh(a) a = Abs(x)", "'a' is read too soon"),
        ("y = Softmax()", "input size 0"),
        ('y = Elu<alpha = "one">(x)', "alpha"),
        ("t = Tanh(x) y = Add(t, nothing)", "nothing"),
    ],
)
def test_a_model_that_is_not_valid_is_refused(body, message, import_):
    import_(model(body), x=normal(4, 6)).assert_refused(message)


def test_samples_may_be_stored_in_any_layout(import_, tmp_path):
    made, x = model("y = Tanh(x)"), normal(12, 6)
    clean = import_.fields(made, "--bits", 8, x=x)
    np.savez_compressed(tmp_path / "other.npz", x=np.asfortranarray(x.astype(">f8")))
    assert import_.fields(made, "--bits", 8, "--samples", tmp_path / "other.npz") == clean


def test_a_log_shows_progress(import_, monkeypatch):
    monkeypatch.setattr(reporting, "LOG_SECONDS", 0.01)
    outcome = import_(model("y = Softsign(x)"), "--bits", 5, "--tolerance", 50, x=normal(40, 6))
    assert outcome.status == 0 and re.search(r"^\[\d+ s, \d+%\] \w+", outcome.err, re.M)
