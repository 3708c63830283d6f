"""Imports in floats, and the formulas of gates, biases and scales for each channel."""

import numpy as np
import pytest

from sspu.onnx import formulas
from sspu.onnx.graph import Graph
from sspu.onnx.recognition import find_layers, with_formulas
from support import long
from support.onnx_models import BIAS, WEIGHT, model, normal, qonnx_result, run

TWO = "(float[N, 6] x, float[N, 6] u) => (float[N, 6] y)"
IMAGE = "(float[N, 6, 6] x) => (float[N, 6, 6] y)"
SWIGLU = "s = Sigmoid(x) g = Mul(x, s) y = Mul(u, g)"
COLUMN = {"column": BIAS[:, None], "variance": np.abs(WEIGHT) + 1}
SCALES = np.float32([0.02, 0.05, 0.03, 0.0625, 0.01, 0.04])
QONNX = "qonnx.custom_op.general"


def survey(made, declined=None):
    graph, declined = Graph(made), {} if declined is None else declined
    layers = with_formulas(graph, find_layers(graph)[0], declined, fuse=True, keep_scales=True)
    return [layer.options.get("expr", layer.kind) for layer in layers]


def relative_error(ours, due):
    return np.linalg.norm(ours - due) / np.linalg.norm(due)


@pytest.mark.parametrize(
    ("body", "signature", "due"),
    [
        (SWIGLU, TWO, ["silu(gate) * up"]),
        ("g = Gelu(x) y = Mul(g, u)", TWO, ["gelu(gate) * up"]),
        ("a = Tanh(x) b = Sigmoid(u) y = Mul(b, a)", TWO, ["tanh(gate) * sigmoid(up)"]),
        (
            "a = Add(x, bias) g = Gelu(a) b = Sub(weight, u) y = Mul(g, b)",
            TWO,
            ["gelu(gate + bias) * (bias2 - up)"],
        ),
        ("a = Mul(x, weight) b = Add(a, half) y = Relu(b)", IMAGE, ["max(((x * scale) + 0.5), 0)"]),
        ("t = Tanh(x) y = Div(t, variance)", IMAGE, ["(tanh(x)) / divisor"]),
        (
            "a = BatchNormalization(x, weight, bias, weight, variance) y = Elu(a)",
            IMAGE,
            ["elu(x * scale + bias)"],
        ),
        # Channels lie along one axis, what another node reads stays, and scalars are not enough.
        ("a = Add(x, bias) b = Add(a, column) y = Tanh(b)", IMAGE, ["tanh(x + bias)"]),
        ("a = Add(x, bias) t = Tanh(a) y = Add(t, a)", IMAGE, ["tanh"]),
        ("t = Tanh(x) g = Mul(t, u) y = Add(g, t)", TWO, ["tanh"]),
        ("a = Mul(x, half) y = Gelu(a)", IMAGE, ["gelu"]),
        ("m = ReduceMean(x, last) s = Sigmoid(m) y = Mul(s, x)", IMAGE, ["sigmoid"]),
        ("n = LayerNormalization(x, weight) y = Gelu(n)", IMAGE, ["layernorm", "gelu"]),
    ],
)
def test_an_activation_takes_in_its_gate_and_its_channels(body, signature, due):
    declined = {}
    assert (survey(model(body, signature, **COLUMN), declined), declined) == (due, {})


@pytest.mark.parametrize("fault", ["axis", "operands"])
def test_the_probes_catch_a_formula_that_is_wired_wrongly(fault, monkeypatch):
    def wrong(region, text, constants, axis, right=formulas._formula):
        if fault == "axis":
            return right(region, text, {name: v[::-1] for name, v in constants.items()}, axis)
        return right(type(region)(region.nodes, region.inputs[::-1], "y"), text, constants, axis)

    monkeypatch.setattr(formulas, "_formula", wrong)
    made, declined = model("a = Add(x, bias) g = Gelu(a) y = Mul(g, u)", TWO), {}
    assert survey(made, declined) == ["gelu"]
    assert "onnxruntime gives" in "".join(declined.values())


@pytest.mark.parametrize(("dtype", "most"), [("bf16", 0.01), long("fp16", 0.002)])
def test_a_dtype_needs_no_samples_and_serves_every_core(dtype, most, import_):
    body = SWIGLU.replace("y =", "h =") + " n = LayerNormalization(h, weight) y = Softmax(n)"
    made, feeds = model(body, TWO), {"x": normal(50, 6), "u": normal(50, 6, seed=1)}
    cores = import_.fields(made, "--dtype", dtype, "--fuse")["cores"]
    assert [core["core"] for core in cores] == ["formula", "layernorm", "softmax"]
    assert {fmt for core in cores for fmt in core["formats"].values()} == {dtype}
    assert 0 < relative_error(import_.emulate(**feeds)[0], run(made, **feeds)[0]) < most


def test_with_a_dtype_all_samples_measure_and_a_mask_is_not_clipped(import_):
    mask = np.float32([0, 0, 0, 0, 0, np.finfo(np.float32).min])
    made = model("m = Add(x, mask) y = Softmax(m)", mask=mask)
    fields = import_.fields(made, "--dtype", "bf16", x=normal(8, 6))
    assert fields["held_back"] == 8 and not any(fields["cores"][0]["clipped"].values())
    import_(made, "--dtype", "bf16", "--bits", 8).assert_refused("--bits is for fixed formats")


def test_a_formula_that_overflows_in_its_type_gives_way_to_its_activation(import_):
    made, x = model("a = Mul(x, huge) y = Softsign(a)", huge=1e4 + WEIGHT), normal(9, 6) / 5
    fields = import_.fields(made, "--dtype", "fp16", "--fuse")
    assert [core["core"] for core in fields["cores"]] == ["function"]
    assert "its steps in fp16 give" in import_.report()
    assert relative_error(import_.emulate(x=x)[0], run(made, x=x)[0]) < 0.002


def test_fp16_does_not_round_a_divisor_to_zero(import_):
    body = "s = ReduceSumSquare(x, last) r = Sqrt(s) f = Max(r, tiny) y = Div(x, f)"
    fields = import_.fields(model(body, tiny=np.float32(1e-12)), "--dtype", "fp16")
    assert not fields["cores"] and "divides by its result" in import_.report()


def test_a_gate_and_channels_on_another_axis_are_calibrated(import_):
    signature = "(float[N, 6, 4] x, float[N, 6, 4] u) => (float[N, 6, 4] y)"
    made = model("a = Add(x, column) g = Relu(a) y = Mul(g, u)", signature, **COLUMN)
    samples = {"x": normal(40, 6, 4), "u": normal(40, 6, 4, seed=1)}
    fields = import_.fields(made, "--fuse", "--bits", 12, "--lanes", 3, **samples)
    assert fields["moved"]["y"]["relative_rms"] < 0.005
    assert import_.cores()[0].options["lanes"] == 3
    assert relative_error(import_.emulate(**samples)[0], run(made, **samples)[0]) < 0.005
    import_.fields(model("y = Relu(x)"), "--dtype", "bf16")
    assert [path.name for path in import_.out.glob("*/")] == ["function_0"]


def assert_within_a_code(import_, made, reference, x, step):
    (core,) = import_.fields(made)["cores"]
    assert (core["core"], list(core["formats"].values())) == ("formula", ["8/0", "8/0"])
    assert not core["notes"]
    ours, due = import_.emulate(x=x)[0], np.reshape(reference(made, x=x), x.shape)
    apart = np.abs(ours - due) / step
    assert apart.max() < 1.001 and apart.mean() < 0.2
    return ours / step


def test_qdq_keeps_a_scale_and_a_zero_point_for_each_channel(import_):
    body = """
        q = QuantizeLinear(x, a, za)  d = DequantizeLinear(q, a, za)  t = Tanh(d)
        r = QuantizeLinear(t, b, zb)  y = DequantizeLinear(r, b, zb)
    """
    zeros = np.int8([0, 5, -20, 3, 100, -1])
    made = model(body, IMAGE, a=SCALES, za=zeros, b=SCALES[::-1] / 4, zb=-zeros)
    codes = np.arange(-128, 128)[:, None, None] + np.zeros((6, 6))
    x = ((codes - zeros[:, None]) * SCALES[:, None]).astype(np.float32)
    assert_within_a_code(import_, made, run, x, SCALES[::-1, None] / 4)


def test_qonnx_keeps_a_scale_for_each_channel_and_its_narrow_range(import_):
    body = f"""
        d = {QONNX}.Quant<signed = 1, narrow = 0, rounding_mode = "ROUND">(x, a, z, n)
        t = LeakyRelu<alpha = 0.5>(d)
        y = {QONNX}.Quant<signed = 1, narrow = 1, rounding_mode = "ROUND">(t, b, z, n)
    """
    made = model(body, opset=13, a=SCALES, b=SCALES / 3.3, z=np.float32(0), n=np.float32(8))
    x = (np.arange(-128, 128)[:, None] * SCALES).astype(np.float32)
    assert_within_a_code(import_, made, qonnx_result, x, SCALES / 3.3)
    assert import_.cores()[0].model(np.full((1, 6), -128)).tolist() == [[-127] * 6]


def test_scales_on_the_input_alone_need_no_samples(import_):
    made = model(
        "d = DequantizeLinear(x, a) y = Relu(d)", "(int8[N, 6] x) => (float[N, 6] y)", a=SCALES
    )
    x = np.arange(-128, 128).astype(np.int8)[:, None].repeat(6, axis=1)
    assert import_.fields(made)["cores"][0]["core"] == "formula"
    assert relative_error(import_.emulate(x=x)[0], run(made, x=x)[0]) < 1e-3


def test_scales_whose_channels_have_moved_are_not_kept():
    body = "q = QuantizeLinear(x, a) d = DequantizeLinear(q, a) m = Transpose<perm = [0, 2, 1]>(d)"
    assert survey(model(body + " y = Tanh(m)", IMAGE, a=SCALES)) == ["tanh"]


@pytest.mark.parametrize("words", [["--bits", 12], ["--dtype", "bf16"]])
def test_prelu_keeps_a_slope_for_each_channel(words, import_):
    made, x = model("y = PRelu(x, column)", IMAGE, **COLUMN), normal(12, 6, 6)
    assert [core["core"] for core in import_.fields(made, *words, x=x)["cores"]] == ["formula"]
    assert relative_error(import_.emulate(x=x)[0], run(made, x=x)[0]) < 0.005


@pytest.mark.parametrize(
    "body",
    [
        "q = QuantizeLinear(x, a) d = DequantizeLinear(q, a) y = Softmax(d)",
        "n = LayerNormalization(x, weight) q = QuantizeLinear(n, a) y = DequantizeLinear(q, a)",
        "q = QuantizeLinear(x, a) d = DequantizeLinear(q, a) m = Transpose(d) y = Tanh(m)",
    ],
)
def test_scales_that_cannot_be_kept_are_not_dropped_in_silence(body, import_):
    made = model(body, "(float[N, 6] x) => (float[A, B] y)", a=SCALES)
    import_(made).assert_refused("cannot keep a scale for each channel")
    outcome = import_(made, "--bits", 8, x=normal(40, 6))
    for text in (outcome.out, import_.report()):
        assert "_0, the model's scale for each channel is not kept" in text


def test_a_prelu_whose_formula_fails_is_listed_with_no_core(import_):
    fields = import_.fields(model("y = PRelu(x, huge)", huge=1e6 + WEIGHT), "--dtype", "fp16")
    assert not fields["cores"] and [left["operator"] for left in fields["left"]] == ["PRelu"]
    assert "Formulas that were not made" in import_.report()
