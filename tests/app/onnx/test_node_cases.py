"""ONNX's own test cases of the operators that cores replace, generated from the onnx package."""

import importlib
import warnings
from functools import cache

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from onnx.backend.test.case import node as node_cases
from onnxruntime.capi import onnxruntime_pybind11_state as ort_errors

from sspu.onnx.execution import Execution
from sspu.onnx.graph import Graph
from sspu.onnx.recognition import find_layers, left_nodes

MODULES = """
    abs atan celu clip cos elu erf exp gelu hardsigmoid hardswish layernormalization leakyrelu log
    max min mish pow prelu reciprocal relu rmsnormalization selu sigmoid sin softmax softplus
    softsign sqrt swish tanh thresholdedrelu
""".split()  # noqa: SIM905
NEWEST_OPSET = 25  # The onnx package has operator sets that onnxruntime does not have yet.


def as_exported(case):
    """The case with one input and one output. Its other inputs are weights, as in a real model."""
    made, (inputs, _) = onnx.ModelProto(), case.data_sets[0]
    made.CopyFrom(case.model)
    for opset in made.opset_import:
        opset.version = min(opset.version, NEWEST_OPSET)
    arrays = [numpy_helper.to_array(x) if hasattr(x, "dims") else np.asarray(x) for x in inputs]
    for value, array in zip(made.graph.input[1:], arrays[1:], strict=True):
        made.graph.initializer.append(numpy_helper.from_array(array, value.name))
    del made.graph.input[1:], made.graph.output[1:]
    return case.name, made, {made.graph.input[0].name: arrays[0]}


@cache
def cases(module):
    before = len(node_cases._NodeTestCases)
    with warnings.catch_warnings(action="ignore"):
        importlib.import_module(f"{node_cases.__name__}.{module}")
    return [as_exported(case) for case in node_cases._NodeTestCases[before:]]


def onnxruntime_result(made, feeds):
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(made.SerializeToString(), settings).run(None, feeds)[0]
    except (ort_errors.NotImplemented, ort_errors.InvalidGraph):
        return None


def is_true(reason, node, graph, runs):
    constants = [graph.constant(name) for name in node.input if name and name not in graph.varying]
    facts = {
        "onnxruntime cannot load": not runs,
        "it works on integers": graph.dtype(node.input[0]).kind in "iu",
        "no constant scalar": any(np.size(value) > 1 for value in constants),
        "several tensors that vary": len(graph.varying.intersection(node.input)) > 1,
        "it changes no value": not constants and not node.attribute,
        "it gives truth values": graph.dtype(node.output[0]).kind == "b",
        "no core computes this operator": node.op_type == "If",
        "in the body of If": node not in graph.nodes,
        "length must be": 1 in (graph.shape(node.input[0]) or ()),
    }
    return any(words in reason and holds for words, holds in facts.items())


def with_true_functions(graph, layers, feeds):
    def compute(index, known):
        layer = layers[index]
        x = known[layer.region.inputs[0]]
        y = layer.true_values(layer.matrix(x))
        if layer.rows:
            y = layer.rows.restored(y.reshape(layer.rows.gathered(x).shape), x.shape)
        return y.reshape(x.shape).astype(graph.dtype(layer.region.output))

    return Execution(graph, [layer.region for layer in layers]).run(feeds, compute)[0]


@pytest.mark.parametrize("module", MODULES)
def test_each_case_matches_onnxruntime_or_is_listed_with_a_true_reason(module, tmp_path):
    assert cases(module)
    for name, made, feeds in cases(module):
        onnx.save(made, tmp_path / "case.onnx")
        due, graph = onnxruntime_result(made, feeds), Graph.load(tmp_path / "case.onnx")
        layers, refused = find_layers(graph)
        left = list(left_nodes(graph, layers, refused))
        for each in left:
            assert is_true(each.reason, each.node, graph, due is not None), (name, each.reason)
        if "expanded" not in name and graph.dtype(graph.outputs[0]).name not in ("int32", "int64"):
            assert len(layers) + len(left) == 1, name
        if due is not None:
            tolerance = 1e-2 if due.dtype == np.float16 else 2e-5
            ours = with_true_functions(graph, layers, feeds)
            assert np.allclose(ours, due, tolerance, tolerance, equal_nan=True), name


@pytest.mark.long
@pytest.mark.parametrize("module", MODULES)
def test_the_first_case_of_each_operator_emulates(module, import_):
    _, made, feeds = cases(module)[0]
    (name,), due = feeds, onnxruntime_result(made, feeds)
    np.savez(samples := import_.folder / "again.npz", **feeds)
    import_.fields(made, "--bits", 12, "--samples", samples, **feeds)
    (ours,) = import_.emulate(**{name: feeds[name]})
    assert np.linalg.norm(ours - due) <= 0.02 * np.linalg.norm(due)
