"""An ONNX model, and what can be known of its tensors without running it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import ModelProto, NodeProto, numpy_helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from .operators import ROW_ARITHMETIC

MAX_BYTES = 2**31 - 1
"""The most that one ONNX file can hold."""

_SHAPE_OPERATORS = ("Shape", "Size")


def load_model(path: Path) -> ModelProto:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is no ONNX model: it has more than 2 GiB")
        model = onnx.load(path, format="protobuf")
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from error
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise InputError(f"{path} is no ONNX model that can be read: {error}") from error
    if not model.graph.output or not model.opset_import:
        raise InputError(f"{path} is no ONNX model: it holds no graph")
    if sum(len(tensor.raw_data) for tensor in model.graph.initializer) > MAX_BYTES:
        raise InputError(f"{path}: with its external data, it passes the limit of 2 GiB")
    return model


def attributes(node: NodeProto) -> dict[str, Any]:
    return {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}


def inner_nodes(node: NodeProto) -> Iterator[NodeProto]:
    """The nodes in the bodies of an If, a Loop or a Scan, at any depth."""
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield inner
            yield from inner_nodes(inner)


def reads(node: NodeProto) -> list[str]:
    """The tensors that a node may read. Its bodies read some without listing them."""
    return [name for reader in (node, *inner_nodes(node)) for name in reader.input if name]


def operands(node: NodeProto) -> list[str]:
    """The inputs whose values a node uses. CastLike takes only a type from its second."""
    return list(node.input[:1] if node.op_type == "CastLike" else node.input)


class Graph:
    """`nodes` are in an order in which they can run, as ONNX requires, and go by their places."""

    def __init__(self, model: ModelProto) -> None:
        self.model, self.nodes = model, list(model.graph.node)
        self.outputs = [value.name for value in model.graph.output]
        self.initializers = {tensor.name: tensor for tensor in model.graph.initializer}
        self.inputs = {v.name: v for v in model.graph.input if v.name not in self.initializers}
        self.opset = max(
            (o.version for o in model.opset_import if o.domain in ("", "ai.onnx")), default=0
        )
        self.producer = {name: at for at, node in enumerate(self.nodes) for name in node.output}
        self.readers: dict[str, set[int]] = defaultdict(set)
        self.varying = set(self.inputs)
        """The tensors that depend on the inputs' values, and not only on their shapes."""
        for at, node in enumerate(self.nodes):
            used = operands(node) if node.op_type == "CastLike" else reads(node)
            for name in used:
                self.readers[name].add(at)
            if late := [name for name in node.input if name and self.producer.get(name, -1) >= at]:
                raise InputError(
                    f"the model's nodes are out of order: {late[0]!r} is read too soon"
                )
            if node.op_type not in _SHAPE_OPERATORS and self.varying.intersection(used):
                self.varying.update(filter(None, node.output))

    def constant(self, name: str) -> Array | None:
        """A tensor's value, if the model states it or simple arithmetic gives it."""
        node = self.nodes[self.producer[name]] if name in self.producer else None
        if node is None:
            stored = self.initializers.get(name)
            return None if stored is None else numpy_helper.to_array(stored)
        if node.op_type == "Constant" and node.attribute:
            value = onnx.helper.get_attribute_value(node.attribute[0])
            return np.asarray(value) if not hasattr(value, "dims") else numpy_helper.to_array(value)
        if node.op_type == "DequantizeLinear":
            codes, scale, zero = (*map(self.constant, node.input), None)[:3]
            if codes is None or scale is None or np.size(scale) != 1:
                return None
            return np.asarray((codes.astype(np.float32) - (0 if zero is None else zero)) * scale)
        if node.op_type not in ROW_ARITHMETIC or name in self.varying:
            return None
        known = [value for value in map(self.constant, operands(node)) if value is not None]
        # Integers divide otherwise in ONNX than in numpy.
        is_whole = node.op_type == "Div" and self.holds_integers(name)
        if is_whole or len(known) < len(operands(node)):
            return None
        with np.errstate(all="ignore"):
            return np.asarray(ROW_ARITHMETIC[node.op_type](*known))

    @cached_property
    def _types(self) -> dict[str, Any]:
        graph = onnx.shape_inference.infer_shapes(self.model, data_prop=True).graph
        values = (*graph.input, *graph.value_info, *graph.output)
        return {value.name: value.type.tensor_type for value in values}

    def shape(self, name: str) -> tuple[int | None, ...] | None:
        """None stands for a size, or a whole shape, that is not fixed."""
        known = self._types.get(name)
        if known is None or not known.HasField("shape"):
            return None
        return tuple(size.dim_value if size.dim_value > 0 else None for size in known.shape.dim)

    def element_type(self, name: str) -> int:
        """ONNX's number for a tensor's type, or 0 if it is not known."""
        return int(self._types[name].elem_type) if name in self._types else 0

    def holds_integers(self, name: str) -> bool:
        known = self.element_type(name)
        return bool(known) and onnx.helper.tensor_dtype_to_np_dtype(known).kind in "biu"
