import numpy as np
import pytest

from sspu.onnx.graph import Graph
from sspu.onnx.layers import RowAxes
from sspu.onnx.operators import CURVED
from sspu.onnx.recognition import find_layers, left_nodes
from support.onnx_models import BIAS, CONSTANTS, WEIGHT, model, normal

CENTRED = "m = ReduceMean(x, last) c = Sub(x, m) p = Pow(c, two) v = ReduceMean(p, last) "
TANH_FORM = """
    a = Pow(x, three) b = Mul(a, cubic) c = Add(x, b) d = Mul(c, slope) t = Tanh(d)
    e = Add(t, one) h = Mul(x, half) y = Mul(h, e)
"""


def survey(body, **more):
    graph = Graph(model(body, **more))
    layers, refused = find_layers(graph)
    return layers, {left.node.op_type: left.reason for left in left_nodes(graph, layers, refused)}


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("y = Gelu(x)", ["gelu"]),
        ('y = Gelu<approximate = "tanh">(x)', ["gelu_tanh"]),
        ("a = Div(x, root2) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(d, half)", ["gelu"]),
        (TANH_FORM, ["gelu_tanh"]),
        ("s = Sigmoid(x) y = Mul(x, s)", ["silu"]),
        ("s = Softplus(x) t = Tanh(s) y = Mul(t, x)", ["mish"]),
        ("h = HardSigmoid<alpha = 0.16666667>(x) y = Mul(x, h)", ["hardswish"]),
        ("a = Neg(x) b = Exp(a) c = Add(b, one) y = Reciprocal(c)", ["sigmoid"]),
        ("s = Sigmoid(x) y = Tanh(s)", ["sigmoid", "tanh"]),
        ("a = Add(x, bias) y = Elu(a)", ["elu"]),
        ("y = Elu<alpha = 0.5>(x)", ["function"]),
        ("y = Relu(x)", ["function"]),
        ("a = Mul(x, quick) s = Sigmoid(a) y = Mul(x, s)", ["function"]),
        ("s = Sigmoid(x) g = Mul(x, s) w = Mul(s, weight) y = Add(g, w)", ["sigmoid"]),
        (
            "c = CastLike(two, x) s = Sqrt(c) d = Div(x, s) e = Erf(d) a = Add(e, one) "
            "h = Mul(x, half) y = Mul(h, a)",
            ["gelu"],
        ),
        ("g = Gelu(x) c = Pow(three, three) y = Min(g, c)", ["gelu", "function"]),
        ("y = com.microsoft.FastGelu(x)", ["gelu_tanh"]),
        ("a = com.microsoft.BiasGelu(x, bias) y = Tanh(a)", ["tanh"]),
        ("y = Softmax(x)", ["softmax"]),
        (
            "m = ReduceMax(x, last) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, last) y = Div(e, s)",
            ["softmax"],
        ),
    ],
)
def test_a_layer_is_known_however_it_is_spelt(body, kinds):
    layers, left = survey(body)
    assert [layer.kind for layer in layers] == kinds
    assert set(left) <= {"BiasGelu"}


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("y = LayerNormalization<epsilon = 0.001>(x, weight, bias)", "layernorm"),
        (
            CENTRED
            + "e = Add(v, eps) s = Sqrt(e) n = Div(c, s) w = Mul(n, weight) y = Add(w, bias)",
            "layernorm",
        ),
        (
            CENTRED + "e = Add(v, eps) s = Sqrt(e) r = Reciprocal(s) g = Mul(r, weight) "
            "a = Mul(x, g) b = Mul(m, g) d = Sub(bias, b) y = Add(a, d)",
            "layernorm",
        ),
        (
            "f = Cast<to = 1>(x) p = Mul(f, f) v = ReduceMean(p, last) e = Add(v, eps) s = Sqrt(e) "
            "r = Div(one, s) n = Mul(f, r) y = Mul(weight, n)",
            "rmsnorm",
        ),
    ],
)
def test_a_norm_gives_its_weights_and_eps(body, kind):
    (layer,), left = survey(body)
    assert (layer.kind, layer.region.output, left) == (kind, "y", {})
    assert layer.options["eps"] == float(np.float32(1e-3))
    assert np.array_equal(layer.options["weight"], WEIGHT)
    assert np.array_equal(layer.options.get("bias", BIAS), BIAS)


@pytest.mark.parametrize(
    "body",
    [
        CENTRED + "s = Sqrt(v) e = Add(s, eps) y = Div(c, e)",
        CENTRED.replace("last", "first") + "e = Add(v, eps) s = Sqrt(e) y = Div(c, s)",
    ],
)
def test_what_only_looks_like_a_norm_is_not_taken_for_one(body):
    layers, left = survey(body, first=np.array([0]))
    assert not any("norm" in layer.kind for layer in layers) and "Div" in left


def test_an_old_softmax_flattens_its_later_axes():
    signature = "(float[2, 3, 4] x) => (float[2, 3, 4] y)"
    (old,), _ = survey("y = Softmax(x)", signature=signature, opset=11)
    (new,), _ = survey("y = Softmax<axis = 1>(x)", signature=signature)
    assert (old.rows, new.rows) == (RowAxes(1, onward=True), RowAxes(1))
    assert (old.rows.length((2, 3, 4)), new.rows.length((2, 3, 4))) == (12, 3)


def test_each_other_non_linear_node_is_left_with_its_reason():
    layers, left = survey(
        "a = LogSoftmax(x) b = Max(a, weight) r = Sqrt(two) c = Mul(b, r) "
        "g = Greater(c, one) w = Where(g, c, x) y = LayerNormalization(w, x)"
    )
    assert not layers and "Greater" in left
    assert "no core computes" in left["LogSoftmax"] and "no constant scalar" in left["Max"]
    assert "Sqrt" not in left and "weights vary" in left["LayerNormalization"]


def test_a_sum_over_an_open_length_is_not_taken_for_a_mean():
    body = "p = Mul(x, x) m = ReduceSum(p, last) s = Sqrt(m) y = Div(x, s)"
    (known,), _ = survey(body)
    assert known.options["weight"] == pytest.approx(6**-0.5)
    layers, left = survey(body, signature="(float[N, L] x) => (float[N, L] y)")
    assert [layer.kind for layer in layers] == ["function", "sqrt"] and "Div" in left


def test_a_constant_that_adds_an_axis_stays_outside_the_core():
    signature, k = "(float[N, 6] x) => (float[1, N, 6] y)", np.full((1, 1, 1), 2, np.float32)
    layers, _ = survey("s = Mul(x, k) g = Sigmoid(s) y = Mul(x, g)", signature=signature, k=k)
    assert [layer.kind for layer in layers] == ["sigmoid"]


def test_a_node_of_another_domain_is_not_taken_for_its_namesake():
    layers, left = survey("a = mine.Softmax(x) y = mine.Tanh(a)")
    assert not layers and set(left) == {"Softmax", "Tanh"}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "a = Add(x, three) c = Clip(a, half, two) y = Div(c, two)",
            "(min(max((x + 3), 0.5), 2)) / 2",
        ),
        ("c = Clip(x, eps) y = Log(c)", "log((max(x, 0.001)))"),
        ("a = Add(x, eps) s = Sqrt(a) y = Reciprocal(s)", "1 / (sqrt((x + 0.001)))"),
        ("r = Relu(x) y = Min(r, two)", "min((max(x, 0)), 2)"),
        ("y = Clip(x, half, endless)", "max(x, 0.5)"),
        ("y = Min(x, endless, two, half)", "min(x, 2, 0.5)"),
    ],
)
def test_a_curve_with_no_name_has_its_exact_expression(body, text):
    (layer,), left = survey(body, endless=np.float32(np.inf))
    assert (layer.kind, layer.options["expr"], left) == ("function", text, {})


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("a = Div(x, root2) b = Erf(a) c = Add(b, one) d = Mul(x, c) y = Mul(d, half)", "gelu"),
        (TANH_FORM, "gelu_tanh"),
        ("a = Mul(x, quick) s = Sigmoid(a) y = Mul(x, s)", "function"),
    ],
)
def test_fp16_constants_do_not_hide_or_confuse_a_name(body, kind):
    halves = {name: np.float16(value) for name, value in CONSTANTS.items()}
    (layer,), _ = survey(body, signature="(float16[N, 6] x) => (float16[N, 6] y)", **halves)
    assert (layer.kind, layer.region.output) == (kind, "y")


@pytest.mark.parametrize(
    "wrong",
    [
        "{0} / (1 + abs({0})) * 1.00001",
        "{0} / (1 + abs({0})) if abs({0}) > 0 else 0.001",
        "{0} / (1 + abs({0})) if {0} < 1e9 else 3 * {0}",
    ],
)
def test_the_probes_catch_a_wrong_expression(wrong, monkeypatch):
    monkeypatch.setitem(CURVED, "Softsign", (wrong, {}))
    layers, left = survey("y = Softsign(x)")
    assert not layers and "onnxruntime gives" in left["Softsign"]


@pytest.mark.parametrize("length", [2, 768, 8192])
@pytest.mark.parametrize("dtype", ["float", "float16"])
@pytest.mark.parametrize(
    "node", ["LayerNormalization(x, w)", "RMSNormalization(x, w)", "Softmax(x)"]
)
def test_the_probes_pass_sound_rows_of_any_length(node, dtype, length):
    tensor, w = f"{dtype}[N, {length}]", normal(length)
    w = w if dtype == "float" else w.astype(np.float16)
    layers, left = survey(f"y = {node}", signature=f"({tensor} x) => ({tensor} y)", opset=23, w=w)
    assert len(layers) == 1, left


def test_a_norm_along_the_channels_is_found():
    body = CENTRED.replace("last", "second") + "e = Add(v, eps) s = Sqrt(e) n = Div(c, s) "
    (layer,), _ = survey(
        body + "y = Mul(n, w)",
        signature="(float[N, 6, 6, 6] x) => (float[N, 6, 6, 6] y)",
        second=np.array([1]),
        w=WEIGHT.reshape(6, 1, 1),
    )
    assert (layer.kind, layer.rows) == ("layernorm", RowAxes(-3))
    assert np.array_equal(layer.options["weight"], WEIGHT)


def test_a_size_is_a_constant_only_where_the_model_fixes_it():
    body = "s = Shape(x) a = Gather(s, last) b = Gather(s, first) y = RandomNormalLike(weight)"
    graph = Graph(model(body, first=np.array([0])))
    assert graph.constant("a").tolist() == [6]
    assert graph.constant("b") is graph.constant("s") is graph.constant("y") is None
