import numpy as np
import pytest

from sspu.onnx.graph import Graph
from sspu.onnx.recognition import find_sites, left_nodes
from sspu.onnx.sites import RowAxes
from support.onnx_models import BIAS, WEIGHT, model

CENTRED = "m = ReduceMean(x, last) c = Sub(x, m) p = Pow(c, two) v = ReduceMean(p, last) "
TANH_FORM = """
    a = Pow(x, three) b = Mul(a, cubic) c = Add(x, b) d = Mul(c, slope) t = Tanh(d)
    e = Add(t, one) h = Mul(x, half) y = Mul(h, e)
"""


def survey(body, **more):
    graph = Graph(model(body, **more))
    sites = find_sites(graph)
    taken = {at for site in sites for at in site.region.nodes}
    return sites, {left.node.op_type: left.reason for left in left_nodes(graph, taken)}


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
        ("y = Softmax(x)", ["softmax"]),
        (
            "m = ReduceMax(x, last) d = Sub(x, m) e = Exp(d) s = ReduceSum(e, last) y = Div(e, s)",
            ["softmax"],
        ),
    ],
)
def test_a_layer_is_known_however_it_is_spelt(body, kinds):
    sites, left = survey(body)
    assert [site.kind for site in sites] == kinds
    assert all("only on constants" in reason for reason in left.values())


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
    (site,), left = survey(body)
    assert (site.kind, site.region.output, left) == (kind, "y", {})
    assert site.options["eps"] == float(np.float32(1e-3))
    assert np.array_equal(site.options["weight"], WEIGHT)
    assert np.array_equal(site.options.get("bias", BIAS), BIAS)


@pytest.mark.parametrize(
    "body",
    [
        CENTRED + "s = Sqrt(v) e = Add(s, eps) y = Div(c, e)",
        CENTRED.replace("last", "first") + "e = Add(v, eps) s = Sqrt(e) y = Div(c, s)",
    ],
)
def test_what_only_looks_like_a_norm_is_not_taken_for_one(body):
    sites, left = survey(body, first=np.array([0]))
    assert not any("norm" in site.kind for site in sites) and "Div" in left


def test_an_old_softmax_flattens_its_later_axes():
    signature = "(float[2, 3, 4] x) => (float[2, 3, 4] y)"
    (old,), _ = survey("y = Softmax(x)", signature=signature, opset=11)
    (new,), _ = survey("y = Softmax<axis = 1>(x)", signature=signature)
    assert (old.rows, new.rows) == (RowAxes(1, onward=True), RowAxes(1))
    assert (old.rows.length((2, 3, 4)), new.rows.length((2, 3, 4))) == (12, 3)


def test_each_other_non_linear_node_is_left_with_its_reason():
    sites, left = survey(
        "a = LogSoftmax(x) b = PRelu(a, weight) r = Sqrt(two) c = Mul(b, r) "
        "g = Greater(c, one) w = Where(g, c, x) y = LayerNormalization(w, x)"
    )
    assert not sites and "Greater" in left
    assert "no core computes" in left["LogSoftmax"] and "of scalars" in left["PRelu"]
    assert "only on constants" in left["Sqrt"] and "not constants" in left["LayerNormalization"]


def test_a_sum_over_an_open_length_is_not_taken_for_a_mean():
    body = "p = Mul(x, x) m = ReduceSum(p, last) s = Sqrt(m) y = Div(x, s)"
    (known,), _ = survey(body)
    assert known.options["weight"] == pytest.approx(6**-0.5)
    sites, left = survey(body, signature="(float[N, L] x) => (float[N, L] y)")
    assert [site.kind for site in sites] == ["function", "sqrt"] and "Div" in left


def test_a_constant_that_adds_an_axis_stays_outside_the_core():
    signature, k = "(float[N, 6] x) => (float[1, N, 6] y)", np.full((1, 1, 1), 2, np.float32)
    sites, _ = survey("s = Mul(x, k) g = Sigmoid(s) y = Mul(x, g)", signature=signature, k=k)
    assert [site.kind for site in sites] == ["sigmoid"]
