"""Small ONNX models, written as exporters write them."""

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

RNG = np.random.default_rng(18)
WEIGHT, BIAS = RNG.normal(size=(2, 6)).astype(np.float32)
CONSTANTS = {
    "weight": WEIGHT,
    "bias": BIAS,
    "last": np.array([-1]),
    **{
        name: np.float32(value)
        for name, value in {
            "one": 1,
            "two": 2,
            "three": 3,
            "half": 0.5,
            "eps": 1e-3,
            "root2": 2**0.5,
            "cubic": 0.044715,
            "slope": 0.7978846,
            "quick": 1.702,
        }.items()
    },
}


def model(body, signature="(float[N, 6] x) => (float[N, 6] y)", opset=20, **constants):
    """`body` is in ONNX's text syntax, and may name any of the constants."""
    made = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}]> test {signature} {{ {body} }}'
    )
    used = {name for node in made.graph.node for name in node.input}
    for name, value in (CONSTANTS | constants).items():
        if name in used:
            made.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return made


def run(made, **feeds):
    return onnxruntime.InferenceSession(made.SerializeToString()).run(None, feeds)
