"""An ONNX model, and what can be known of its tensors without any samples."""

import contextlib
from collections import defaultdict
from pathlib import Path
from typing import Any, Self

import numpy as np
from onnx import ModelProto, NodeProto, TypeProto, helper, shape_inference

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from .model_file import external_files, is_large, load_model, reads, tensor_value
from .operators import RANDOM, attributes, operator
from .qonnx_nodes import in_standard_operators
from .runtime import Runtime, RuntimeFailure, Subgraph

Shape = tuple[int | None, ...]
"""None stands for a size that the model leaves open."""

_OPEN = -1


def node_name(node: NodeProto) -> str:
    return str(node.name or next(filter(None, node.output), node.op_type))


class Graph:
    """`nodes` are in an order in which they can run, as ONNX requires, and go by their places."""

    def __init__(self, model: ModelProto, folder: Path = Path()) -> None:
        self.model, self.nodes = model, list(model.graph.node)
        self.runtime = Runtime(model, folder)
        self.data_files = external_files(model, folder)
        self.outputs = [value.name for value in model.graph.output]
        stored = self.runtime.initializers
        self.inputs = {value.name: value for value in model.graph.input if value.name not in stored}
        self.opset = max(
            (o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), default=0
        )
        self.producer = {name: at for at, node in enumerate(self.nodes) for name in node.output}
        self.readers: dict[str, set[int]] = defaultdict(set)
        self.varying = set(self.inputs)
        """The tensors that depend on the inputs' values, and not only on their shapes."""
        self._constants: dict[str, Array | None] = {}
        self._known_types: dict[str, TypeProto.Tensor] | None = None
        for at, node in enumerate(self.nodes):
            if operator(node) == "CastLike" and (to := self.element_type(node.input[1])):
                node.op_type = "Cast"  # Which no longer reads a tensor for its type alone.
                node.attribute.append(helper.make_attribute("to", to))
                del node.input[1]
            for name in reads(node):
                self.readers[name].add(at)
            reads_values = operator(node) not in ("Shape", "Size")
            if operator(node) in RANDOM or (
                reads_values and self.varying.intersection(reads(node))
            ):
                self.varying.update(filter(None, node.output))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(load_model(path), path.parent)

    def maker(self, name: str) -> NodeProto | None:
        """The node that makes a tensor, unless it is an input or an initializer."""
        return self.nodes[self.producer[name]] if name in self.producer else None

    def reader_nodes(self, name: str) -> list[NodeProto]:
        return [self.nodes[at] for at in sorted(self.readers[name])]

    def constant(self, name: str) -> Array | None:
        """A tensor's value, if it is the same for all inputs. onnxruntime does the arithmetic."""
        if name not in self._constants:
            self._constants[name] = None if name in self.varying else self._folded(name)
        return self._constants[name]

    def _folded(self, name: str) -> Array | None:
        node = self.maker(name)
        if node is None:
            stored = self.runtime.initializers.get(name)
            return None if stored is None else tensor_value(stored, self.runtime.folder)
        if operator(node) == "Constant" and "value" in attributes(node):
            return tensor_value(attributes(node)["value"], self.runtime.folder)
        if (sizes := self._sizes(name)) is not None:
            return None if (sizes == _OPEN).any() else sizes
        return self._result(node, name, {read: self.constant(read) for read in reads(node)})

    def _result(self, node: NodeProto, name: str, known: dict[str, Array | None]) -> Array | None:
        if any(value is None for value in known.values()):
            return None
        try:
            value = Subgraph(self.runtime, [node], [name]).run(known)[name]
        except RuntimeFailure:
            return None
        return value if isinstance(value, np.ndarray) else None

    def _sizes(self, name: str) -> Array | None:
        """A tensor that only holds sizes from another's shape, with `_OPEN` for each open one."""
        node = self.maker(name)
        if node is None:
            return None
        if operator(node) in ("Gather", "Slice"):
            if (sizes := self._sizes(node.input[0])) is None:
                return None
            indices = {read: self.constant(read) for read in reads(node)[1:]}
            return self._result(node, name, {node.input[0]: sizes, **indices})
        if operator(node) not in ("Shape", "Size") or (shape := self.shape(node.input[0])) is None:
            return None
        sizes, given = np.array([size or _OPEN for size in shape], np.int64), attributes(node)
        if operator(node) == "Size":
            return np.array(_OPEN if None in shape else sizes.prod(), np.int64)
        return sizes[given.get("start", 0) : given.get("end")]

    def _infer_types(self) -> dict[str, TypeProto.Tensor]:
        graph, stored = self.model.graph, self.runtime.initializers.values()
        described = [helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in stored]
        without_weights = helper.make_graph(
            list(in_standard_operators(self.nodes)),
            "types",
            [*self.inputs.values(), *described],
            graph.output,
            [tensor for tensor in stored if not is_large(tensor)],
            value_info=graph.value_info,
        )
        try:
            model = self.runtime.as_model(without_weights)
            graph = shape_inference.infer_shapes(model, data_prop=True).graph
        except shape_inference.InferenceError as error:
            raise InputError(f"the model is not valid: {error}") from error
        values = [*graph.input, *graph.value_info, *graph.output]
        typed = {value.name for value in values if value.type.WhichOneof("value")}
        # onnxruntime has operators of its own, and only it knows what they give.
        if untyped := sorted(self.producer.keys() - typed - {""}):
            with contextlib.suppress(RuntimeFailure):
                values += self.runtime.inferred(self.nodes, untyped)
        return {value.name: value.type.tensor_type for value in values}

    def _type(self, name: str) -> TypeProto.Tensor:
        if self._known_types is None:
            self._known_types = self._infer_types()
        return self._known_types.get(name, TypeProto.Tensor())

    def shape(self, name: str) -> Shape | None:
        """None where even the number of axes is not known."""
        known = self._type(name)
        if not known.HasField("shape"):
            return None
        return tuple(size.dim_value if size.dim_value > 0 else None for size in known.shape.dim)

    def axis_names(self, name: str) -> tuple[str, ...]:
        """The symbol of each axis whose size is open, and an empty text for each other."""
        return tuple(size.dim_param for size in self._type(name).shape.dim)

    def element_type(self, name: str) -> int:
        """ONNX's number for a tensor's type, or 0 if it is not known."""
        return int(self._type(name).elem_type)

    def dtype(self, name: str) -> np.dtype[Any]:
        """A tensor's type. One that is not known is taken for float32."""
        known = self.element_type(name)
        return helper.tensor_dtype_to_np_dtype(known) if known else np.dtype(np.float32)

    def holds_floats(self, name: str) -> bool:
        return self.dtype(name).name in ("float16", "bfloat16", "float32", "float64")
