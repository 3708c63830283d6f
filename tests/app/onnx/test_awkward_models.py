"""Valid models that are easy to import wrongly. Most are in models/, in ONNX's text syntax."""

import numpy as np
import onnx
import pytest

from sspu.onnx.graph import Graph
from sspu.onnx.recognition import find_layers
from support.onnx_models import model, normal, run, stored_model

X, OTHER = normal(200, 4), normal(50, 4, seed=1)


def assert_emulates(import_, made, x=OTHER, within=0.02):
    (ours,), (due,) = import_.emulate(x=x), run(made, x=x)
    assert 0 < np.linalg.norm(ours - due) < within * np.linalg.norm(due)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("own_function", "softmax"),
        ("cast_constant", "function"),
        ("live_float8", "tanh"),
        ("live_sequence", "tanh"),
        ("gelu_with_sum", "gelu"),
        ("elu_with_where", "elu"),
        ("axes_from_shape", "rmsnorm"),
        ("quantised_weight", "layernorm"),
    ],
)
def test_it_gets_one_core_and_keeps_its_results(name, kind, import_):
    fields = import_.fields(made := stored_model(name), "--bits", 10, x=X)
    assert [core["core"] for core in fields["cores"]] == [kind] and not fields["left"]
    assert_emulates(import_, made)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("q = QuantizeLinear<output_dtype = 22>(x, half)", "b = DequantizeLinear(q, half)"),
        ("q = Cast<to = 16>(x)", "b = Cast<to = 1>(q)"),
        ("q = Cast<to = 8>(x)", "b = Cast<to = 1>(q)"),
        ("q = Optional(x)", "b = OptionalGetElement(q)"),
        ("q = Optional<type = float[2]>()", "e = OptionalHasElement(q) b = Cast<to = 1>(e)"),
        ("q = SequenceEmpty()", "s = SequenceInsert(q, x) b = ConcatFromSequence<axis = 0>(s)"),
    ],
)
def test_a_value_of_any_type_stays_live_across_a_core(before, after, import_):
    made = model(f"{before} t = Tanh(x) {after} y = Add(t, b)", opset=21)
    import_.fields(made, "--bits", 8, x=normal(40, 6))
    assert_emulates(import_, made, normal(9, 6))


def test_an_output_that_is_a_sequence_of_maps_is_measured(import_):
    body = "t = Tanh(x) y = ai.onnx.ml.ZipMap<classlabels_int64s = [1, 2, 3, 4, 5, 6]>(t)"
    made = model(body, "(float[N, 6] x) => (seq(map(int64, float)) y)")
    assert import_.fields(made, "--bits", 8, x=normal(40, 6))["moved"]["y"]["relative_rms"] > 0


def test_a_functions_default_attribute_survives_inlining(tmp_path):
    text = """
        <ir_version: 10, opset_import: ["": 17, "mine": 1]>
        g (float[N, 4] x) => (float[N, 4] y) { y = mine.F(x) }
        <domain: "mine", opset_import: ["": 17, "com.microsoft": 1]>
        F <k: float = 0.5> (a) => (c) {
            b = LeakyRelu<alpha: float = @k>(a)  c = com.microsoft.Gelu(b)
        }
    """
    onnx.save(onnx.parser.parse_model(text), tmp_path / "m.onnx")
    (leaky, gelu), _ = find_layers(Graph.load(tmp_path / "m.onnx"))
    assert (leaky.options["expr"], gelu.kind) == ("0.5 * x if x < 0 else x", "gelu")


def test_weights_for_each_row_are_not_taken_for_weights_along_it(import_):
    fields = import_.fields(stored_model("weight_by_row"), x=normal(200, 4, 4))
    assert not fields["cores"] and "differ by row" in fields["left"][0]["reason"]


def with_zeros(x):
    return np.concatenate([np.zeros((8, 4), np.float32), x])


@pytest.mark.parametrize("samples", [X, np.abs(X)], ids=["signed", "positive"])
def test_an_eps_before_a_log_is_kept(samples, import_):
    import_.fields(stored_model("log_eps"), x=with_zeros(samples))
    (y,) = import_.emulate(x=np.float32([[0, 0.5, 1, 2]]))
    assert y[0] == pytest.approx([-16.118, -0.693, 0, 0.693], abs=2e-3)


def test_a_divisor_is_not_rounded_to_zero(import_):
    fields = import_.fields(made := stored_model("l2_norm"), x=with_zeros(X))
    reasons = {left["operator"]: left["reason"] for left in fields["left"]}
    assert "divides by its result" in reasons["Sqrt"] and "divides by its result" in reasons["Max"]
    x = with_zeros(OTHER * 1e-4)
    (y,) = import_.emulate(x=x)
    assert not y[:8].any() and y == pytest.approx(run(made, x=x)[0], abs=1e-3)


def test_sound_cores_that_harm_the_model_fail_and_are_named(import_):
    outcome = import_(stored_model("softmax_log"), x=X)
    worst = outcome.out.partition("the most harm is done by")[2]
    assert outcome.status == 1 and "softmax_0 (" in worst and "log_1 (" in worst
    assert "The import failed" in import_.report() and len(import_.cores()) == 2


def test_the_core_that_does_the_harm_comes_first(import_):
    body = "t = Tanh(x) s = Sigmoid(x) a = Mul(s, big) r = Relu(x) y = Sum(t, a, r)"
    fields = import_.fields(model(body, big=np.float32([99] * 6)), "--bits", 8, x=normal(80, 6))
    harm = {core["name"]: core["harm"] for core in fields["cores"]}
    assert fields["by_harm"][0] == "sigmoid_1" and harm["sigmoid_1"] > 10 * harm["tanh_0"] > 0


def test_an_open_softmax_needs_max_length(import_):
    import_(stored_model("open_length"), x=X).assert_refused("--max-length", "rows of 4")


def test_a_batch_of_one_takes_many_samples(import_):
    made = stored_model("batch_of_one")
    import_(made, "--bits", 8, x=X[:1]).assert_refused("one sample")
    fields = import_.fields(made, "--bits", 8, x=X)
    assert (fields["samples"], fields["held_back"]) == (200, 50)
    assert_emulates(import_, made, np.float32([[-2, -1, 1, 2]]))


@pytest.mark.parametrize("mask", [-1e4, -1e9, np.finfo(np.float32).min])
def test_a_mask_in_an_output_does_not_hide_the_harm(mask, import_):
    made = model("s = Softmax(x) l = Log(s) y = Add(l, m)", m=np.float32([0, 0, 0, 0, 0, mask]))
    assert import_(made, "--bits", 8, x=4 * normal(200, 6)).status == 1


def test_fp16_weights_that_differ_a_little_by_row_are_not_taken_for_weights_along_it(import_):
    signature = "(float16[N, 6, 6] x) => (float16[N, 6, 6] y)"
    weights = np.float16(1 + np.arange(6)[:, None] / 1000)
    made = model("y = LayerNormalization(x, w)", signature, w=weights)
    assert not import_.fields(made, x=normal(20, 6, 6).astype(np.float16))["cores"]
