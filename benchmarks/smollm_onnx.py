"""SmolLM2 as an ONNX file, with its norms and gates spelt out as PyTorch exports them."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .smollm import SmolLm

_POSITIONS = 1024


class _Writer:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, model: SmolLm) -> None:
        self._weights, self._config = model.weights, model.config
        self._heads = self._config["num_attention_heads"]
        self._head_size = self._config["hidden_size"] // self._heads
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        length = self._op("Gather", self._op("Shape", "ids"), np.int64(1))
        positions = self._op("Range", np.int64(0), length, np.int64(1))
        angles = np.tile(model.angles(_POSITIONS), 2)
        self._cos = self._op("Gather", np.cos(angles).astype(np.float32), positions)
        self._sin = self._op("Gather", np.sin(angles).astype(np.float32), positions)
        is_later = self._op("Less", self._op("Unsqueeze", positions, [1]), positions)
        self._mask = self._op("Where", is_later, np.finfo(np.float32).min, np.float32(0))

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _op(self, operator: str, *operands: Any, **settings: Any) -> str:
        inputs = [x if isinstance(x, str) else self._constant(x) for x in operands]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **settings))
        return output

    def _project(self, name: str, x: str) -> str:
        return self._op("MatMul", x, self._weights[name].T)

    def _norm(self, name: str, x: str) -> str:
        op, eps = self._op, np.float32(self._config["rms_norm_eps"])
        root = op("Sqrt", op("Add", op("ReduceMean", op("Pow", x, np.float32(2)), [-1]), eps))
        return op("Mul", self._weights[name], op("Mul", x, op("Div", np.float32(1), root)))

    def _by_head(self, name: str, x: str) -> str:
        """Several heads share each key and value."""
        count = len(self._weights[name]) // self._head_size
        split = self._op("Reshape", self._project(name, x), [0, 0, count, self._head_size])
        own = self._op("Transpose", split, perm=[0, 2, 1, 3])
        return self._op("Gather", own, np.arange(self._heads) * count // self._heads, axis=1)

    def _rotated(self, x: str) -> str:
        op, half = self._op, self._head_size // 2
        first, second = (op("Slice", x, [start], [start + half], [3]) for start in (0, half))
        turned = op("Concat", op("Neg", second), first, axis=3)
        return op("Add", op("Mul", x, self._cos), op("Mul", turned, self._sin))

    def _attention(self, name: str, x: str) -> str:
        op = self._op
        query, key = (self._rotated(self._by_head(f"{name}.{part}_proj", x)) for part in "qk")
        products = op("MatMul", query, op("Transpose", key, perm=[0, 1, 3, 2]))
        scores = op("Add", op("Mul", products, np.float32(self._head_size**-0.5)), self._mask)
        mixed = op("MatMul", op("Softmax", scores), self._by_head(f"{name}.v_proj", x))
        by_token = op("Transpose", mixed, perm=[0, 2, 1, 3])
        joined = op("Reshape", by_token, [0, 0, self._config["hidden_size"]])
        return self._project(f"{name}.o_proj", joined)

    def _mlp(self, name: str, x: str) -> str:
        gate, up = (self._project(f"{name}.{part}_proj", x) for part in ("gate", "up"))
        gated = self._op("Mul", self._op("Mul", gate, self._op("Sigmoid", gate)), up)
        return self._project(f"{name}.down_proj", gated)

    def logits(self) -> str:
        x = self._op("Gather", self._weights["embed_tokens"], "ids")
        for block in (f"layers.{index}" for index in range(self._config["num_hidden_layers"])):
            normal = self._norm(f"{block}.input_layernorm", x)
            x = self._op("Add", x, self._attention(f"{block}.self_attn", normal))
            normal = self._norm(f"{block}.post_attention_layernorm", x)
            x = self._op("Add", x, self._mlp(f"{block}.mlp", normal))
        return self._project("embed_tokens", self._norm("norm", x))


def save(model: SmolLm, path: Path) -> None:
    """It takes `ids`, in windows of any length, and gives `logits`. The weights lie beside it."""
    writer, sizes = _Writer(model), ["windows", "tokens"]
    writer.nodes.append(helper.make_node("Identity", [writer.logits()], ["logits"]))
    graph = helper.make_graph(
        writer.nodes,
        "smollm",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, sizes)],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [*sizes, "vocabulary"])],
        writer.tensors,
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    onnx.save(made, path, save_as_external_data=True, location=f"{path.stem}.data")
