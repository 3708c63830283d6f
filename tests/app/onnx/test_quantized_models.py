"""Models that state their own formats, held to onnxruntime and to the qonnx package."""

import numpy as np
import onnx
import pytest

from sspu.onnx.graph import Graph
from sspu.onnx.runtime import Subgraph
from support.onnx_models import model, normal, qonnx_result, run, stored_model

QONNX = "qonnx.custom_op.general"
MODES = ("ROUND", "FLOOR", "CEIL", "UP", "DOWN", "HALF_UP", "HALF_DOWN")


def every_input(core):
    fmt = core._spec.operand
    codes = np.arange(fmt.min, fmt.max + 1)
    return codes, fmt.values(codes).astype(np.float32)


def assert_equal_for_every_code(import_, made, reference, columns=4):
    (core,) = import_.cores()
    codes, x = every_input(core)
    due = reference(made, x=x.reshape(-1, columns))
    assert np.array_equal(core.dequantize(core.model(codes)).astype(np.float32), np.ravel(due))
    assert np.array_equal(import_.emulate(x=x.reshape(-1, columns))[0].ravel(), np.ravel(due))


@pytest.mark.parametrize(
    ("name", "kind", "formats", "reference"),
    [
        ("four_bits", "tanh", ["4/2", "4/3"], run),
        ("contrib_qdq", "sigmoid", ["int8:0.05000000074505806", "8/7"], run),
        ("qonnx", "sigmoid", ["8/4", "u8/8"], qonnx_result),
    ],
)
def test_the_formats_are_the_models_own(name, kind, formats, reference, import_):
    fields = import_.fields(made := stored_model(name), x=normal(200, 4))
    (core,) = fields["cores"]
    assert (core["core"], list(core["formats"].values()), fields["left"]) == (kind, formats, [])
    assert fields["moved"]["y"]["relative_rms"] == 0
    assert_equal_for_every_code(import_, made, reference)


def test_a_clip_inside_the_formats_range_is_part_of_the_core(import_):
    made = stored_model("four_bits")
    for tensor in made.graph.initializer[-2:]:
        tensor.int32_data[0] = {"lo": -5, "hi": 6}[tensor.name]
    import_.fields(made)
    (core,) = import_.cores()
    assert (core.model(every_input(core)[0]).min(), core.model([7])[0]) == (-5, 6)


@pytest.mark.parametrize(
    ("activation", "settings", "bits"),
    [
        *(("LeakyRelu<alpha = 0.5>", f'narrow = 1, rounding_mode = "{m}"', 6) for m in MODES),
        ("Tanh", 'narrow = 0, rounding_mode = "FLOOR"', 6),
        ("Relu", 'narrow = 0, rounding_mode = "ROUND"', 10),
    ],
)
def test_a_core_rounds_and_saturates_as_quant_does(activation, settings, bits, import_):
    body = f"""
        d = {QONNX}.Quant<signed = 1, narrow = 0, rounding_mode = "ROUND">(x, a, z, wide)
        t = {activation}(d)  y = {QONNX}.Quant<signed = 1, {settings}>(t, b, z, n)
    """
    values = {"a": 1 / 8, "b": 1 / 4, "z": 0, "wide": bits, "n": bits - 3}
    constants = {name: np.float32(value) for name, value in values.items()}
    made = model(body, "(float[N, 4] x) => (float[N, 4] y)", 13, **constants)
    import_.fields(made)
    assert_equal_for_every_code(import_, made, qonnx_result)


def quant_nodes():
    for mode in MODES:
        for signed, narrow in ((0, 0), (0, 1), (1, 0), (1, 1)):
            settings = f'<signed = {signed}, narrow = {narrow}, rounding_mode = "{mode}">'
            yield f"IntQuant{settings}(x, scale, one, three)", 1
        yield f"Trunc{settings}(x, half, one, eight, two, three)", 2
        yield f'Trunc<rounding_mode = "{mode}">(x, half, one, three, two)', 1
    yield f"Quant{settings}(x, scale, one, one)", 1
    yield "BipolarQuant(x, scale)", 1


def test_qonnx_nodes_run_in_onnxruntime_with_qonnxs_own_bits():
    from qonnx.custom_op.registry import getCustomOp

    x = np.r_[np.arange(-60, 60) / 8, 3 * normal(120)].astype(np.float32).reshape(6, -1).T.copy()
    for text, version in quant_nodes():
        scale = np.float32([0.25, 0.5, 1, 0.3, 0.07, 2])
        made = model(f"y = {QONNX}.{text}", opset=9, scale=scale, eight=np.float32(8))
        known = {t.name: onnx.numpy_helper.to_array(t) for t in made.graph.initializer} | {"x": x}
        getCustomOp(made.graph.node[0], version).execute_node(known, made.graph)
        graph = Graph(made)
        ours = Subgraph(graph.runtime, graph.nodes, ["y"]).run({"x": x})["y"]
        assert np.array_equal(ours, known["y"]), text


def test_a_qonnx_node_that_cannot_be_run_is_named(import_):
    made = model(f"t = Tanh(x) y = {QONNX}.MultiThreshold(t, weight)")
    import_(made, x=normal(4, 6)).assert_refused("QONNX's MultiThreshold")


@pytest.mark.integration
@pytest.mark.filterwarnings("ignore")
def test_a_brevitas_export_needs_no_samples_and_equals_qonnx(import_, tmp_path):
    import brevitas.nn as qnn
    import torch
    from brevitas.export import export_qonnx
    from brevitas.quant import Int8ActPerTensorFixedPoint, Int8ActPerTensorFloat
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.util.cleanup import cleanup_model

    torch.manual_seed(0)
    network = torch.nn.Sequential(
        qnn.QuantLinear(8, 16, weight_bit_width=4),
        qnn.QuantReLU(input_quant=Int8ActPerTensorFixedPoint, bit_width=4),
        qnn.QuantLinear(16, 16, weight_bit_width=4),
        qnn.QuantTanh(input_quant=Int8ActPerTensorFloat, bit_width=6, narrow_range=True),
        qnn.QuantLinear(16, 4, weight_bit_width=4),
        qnn.QuantSigmoid(input_quant=Int8ActPerTensorFloat),
    )
    for _ in range(10):  # Brevitas learns its scales from these.
        network(3 * torch.randn(64, 8))
    export_qonnx(network.eval(), torch.randn(1, 8), str(tmp_path / "exported.onnx"), dynamo=False)
    made = onnx.load(tmp_path / "exported.onnx")
    assert not import_.fields(made)["left"]

    graph = Graph(made)
    activations = [node for node in graph.nodes if node.op_type in ("Relu", "Tanh", "Sigmoid")]
    assert len(activations) == 3
    for node, core in zip(activations, import_.cores(), strict=True):
        (quant,), (codes, x) = graph.reader_nodes(node.output[0]), every_input(core)
        x_info, y_info = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, x.shape)
            for name in (node.input[0], quant.output[0])
        )
        stored = [onnx.numpy_helper.from_array(graph.constant(n), n) for n in quant.input[1:]]
        part = onnx.helper.make_graph([node, quant], "part", [x_info], [y_info], stored)
        due = qonnx_result(graph.runtime.as_model(part), **{node.input[0]: x})
        assert len(np.unique(due)) > 8
        assert np.array_equal(core.dequantize(core.model(codes)).astype(np.float32), due)

    cleaned, (name,) = cleanup_model(ModelWrapper(made, make_deepcopy=True)).model, graph.inputs
    for x in 3 * normal(10, 1, 8):
        due = qonnx_result(cleaned, **{cleaned.graph.input[0].name: x})
        assert np.array_equal(import_.emulate(**{name: x})[0], due)
