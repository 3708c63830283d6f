"""Small ONNX models, written as exporters write them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

import sspu
from support import ROOT, sspu_cli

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
    for domain in sorted({node.domain for node in made.graph.node} - {""}):
        made.opset_import.append(onnx.helper.make_opsetid(domain, 1))
    used = {name for node in made.graph.node for name in node.input}
    for name, value in (CONSTANTS | constants).items():
        if name in used:
            made.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return made


def run(made, **feeds):
    return onnxruntime.InferenceSession(made.SerializeToString()).run(None, feeds)


def stored_model(name):
    return onnx.parser.parse_model((ROOT / f"tests/app/onnx/models/{name}.txt").read_text())


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def qonnx_result(made, **feeds):
    """The one output of a model, as the qonnx package computes it."""
    from qonnx.core.modelwrapper import ModelWrapper
    from qonnx.core.onnx_exec import execute_onnx
    from qonnx.transformation.infer_shapes import InferShapes

    wrapped = ModelWrapper(made, make_deepcopy=True)
    for name, array in feeds.items():
        wrapped.set_tensor_shape(name, array.shape)
    wrapped.graph.output[0].type.tensor_type.ClearField("shape")
    (result,) = execute_onnx(wrapped.transform(InferShapes()), feeds).values()
    return result


@dataclass
class Importer:
    """Runs `sspu import` on a model and its samples, in a folder of a test's own."""

    folder: Path

    @property
    def out(self):
        return self.folder / "out"

    def __call__(self, made, *words, **samples):
        onnx.save(made, self.folder / "model.onnx")
        if samples:
            np.savez(self.folder / "samples.npz", **samples)
            words += ("--samples", self.folder / "samples.npz")
        return sspu_cli("import", self.folder / "model.onnx", "-o", self.out, *words)

    def fields(self, made, *words, **samples):
        """The JSON report of an import that must pass."""
        outcome = self(made, "--json", *words, **samples)
        assert outcome.status == 0, outcome
        return json.loads(outcome.out)

    def cores(self):
        """In the model's order."""
        paths = sorted(self.out.glob("*/*.json"), key=lambda path: int(path.stem.split("_")[-1]))
        return [sspu.load(path) for path in paths]

    def emulate(self, **feeds):
        return sspu.onnx.emulate(self.out, feeds)

    def report(self):
        return (self.out / "report.md").read_text()
