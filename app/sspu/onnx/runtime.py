"""Running some of a model's nodes in onnxruntime."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, ValueInfoProto, helper

from sspu_golden.errors import InputError

from .model_file import reads
from .operators import QONNX, operator
from .qonnx_nodes import in_standard_operators

Value = Any
"""An array, a list for a sequence, a dict for a map, or None for an optional that is empty."""

_ONLY_FATAL = 4
_AS_FLOAT = "{}/sspu/float"
_NUMPY_TYPES = frozenset(range(TensorProto.FLOAT, TensorProto.BFLOAT16))
"""onnxruntime exchanges no others with Python, so those cross as float32, which holds them all."""


class RuntimeFailure(InputError):
    """onnxruntime cannot load some nodes, or cannot run them on these inputs."""


def _element_type(name: str) -> int:
    return int(TensorProto.DataType.Value(name.upper()))


def _parsed_type(text: str) -> TypeProto:
    """From onnxruntime's text, such as seq(map(int64,tensor(float)))."""
    kind, _, inner = text.removesuffix(")").partition("(")
    if kind == "seq":
        return helper.make_sequence_type_proto(_parsed_type(inner))
    if kind == "optional":
        return helper.make_optional_type_proto(_parsed_type(inner))
    if kind == "map":
        key, _, value = inner.partition(",")
        return helper.make_map_type_proto(_element_type(key), _parsed_type(value))
    return helper.make_tensor_type_proto(_element_type(inner or kind), None)


def _is_foreign(type_: TypeProto) -> bool:
    """Whether it is a tensor of a type that numpy itself lacks, such as int4 or bfloat16."""
    return type_.HasField("tensor_type") and type_.tensor_type.elem_type not in _NUMPY_TYPES


def _cast(source: str, target: str, to: int) -> NodeProto:
    node = helper.make_node("Cast", [source], [target], to=to)
    if TensorProto.DataType.Name(to).startswith("FLOAT8"):
        node.attribute.append(helper.make_attribute("saturate", 0))
    return node


class Runtime:
    """What any part of one model needs in order to run. `folder` holds its external data."""

    def __init__(self, model: ModelProto, folder: Path) -> None:
        self.model, self.folder = model, folder
        self.initializers = {tensor.name: tensor for tensor in model.graph.initializer}
        self.containers: dict[str, TypeProto] = {}
        """The type of each sequence, map and optional, which its value does not always show."""

    def as_model(self, graph: GraphProto) -> ModelProto:
        opsets = list(self.model.opset_import)
        if not any(opset.domain in ("", "ai.onnx") for opset in opsets):
            opsets.append(helper.make_opsetid("", 13))
        return helper.make_model(
            graph,
            ir_version=max(self.model.ir_version, 4),
            opset_imports=opsets,
            functions=self.model.functions,
        )

    def session(
        self, nodes: Sequence[NodeProto], inputs: Mapping[str, TypeProto], outputs: Iterable[str]
    ) -> onnxruntime.InferenceSession:
        read = {name for node in nodes for name in reads(node)} - inputs.keys()
        graph = helper.make_graph(
            list(in_standard_operators(nodes)),
            "part",
            [helper.make_value_info(name, type_) for name, type_ in inputs.items()],
            [ValueInfoProto(name=name) for name in outputs],
            [self.initializers[name] for name in sorted(read & self.initializers.keys())],
        )
        settings = onnxruntime.SessionOptions()
        settings.log_severity_level = _ONLY_FATAL
        # Fusions would change the arithmetic around QuantizeLinear.
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # A model has hundreds of sessions, and each would keep the most memory that it ever used.
        settings.enable_cpu_mem_arena = settings.enable_mem_pattern = False
        settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
        settings.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(self.folder.absolute())
        )
        try:
            return onnxruntime.InferenceSession(
                self.as_model(graph).SerializeToString(), settings, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors share no base class.
            for name in map(operator, nodes):
                if name.startswith("qonnx.") and name not in QONNX:
                    raise RuntimeFailure(f"QONNX's {name[6:]} cannot be run") from error
            raise RuntimeFailure(f"onnxruntime cannot load the nodes: {error}") from error

    def inferred(self, nodes: Sequence[NodeProto], names: Iterable[str]) -> list[ValueInfoProto]:
        """The types and shapes that onnxruntime gives these tensors of the whole model."""
        values = self.model.graph.input
        inputs = {v.name: v.type for v in values if v.name not in self.initializers}
        found = []
        for output in self.session(nodes, inputs, names).get_outputs():
            type_ = _parsed_type(output.type)
            if output.shape and type_.HasField("tensor_type"):
                type_ = helper.make_tensor_type_proto(type_.tensor_type.elem_type, output.shape)
            found.append(helper.make_value_info(output.name, type_))
        return found


class Subgraph:
    """Nodes that make `outputs`. They are loaded on first use, for the types that they then get."""

    def __init__(self, runtime: Runtime, nodes: Sequence[NodeProto], outputs: Sequence[str]):
        self._runtime, self._nodes, self._outputs = runtime, list(nodes), list(outputs)
        self._reads = {name for node in nodes for name in reads(node)}
        self._session: onnxruntime.InferenceSession | None = None
        self._foreign: dict[str, np.dtype[Any]] = {}

    def _load(self, feeds: Mapping[str, Value]) -> onnxruntime.InferenceSession:
        runtime, nodes, inputs = self._runtime, list(self._nodes), {}
        for name, value in feeds.items():
            if name in runtime.containers:
                inputs[name] = runtime.containers[name]
                continue
            element = helper.np_dtype_to_tensor_dtype(value.dtype)
            if element not in _NUMPY_TYPES:
                self._foreign[name] = value.dtype
                nodes.insert(0, _cast(_AS_FLOAT.format(name), name, element))
                element = TensorProto.FLOAT
            inputs[self._outside(name)] = helper.make_tensor_type_proto(element, None)
        session = runtime.session(nodes, inputs, self._outputs)
        for output in session.get_outputs():
            name, type_ = output.name, _parsed_type(output.type)
            if _is_foreign(type_):
                self._foreign[name] = helper.tensor_dtype_to_np_dtype(type_.tensor_type.elem_type)
                nodes.append(_cast(name, _AS_FLOAT.format(name), TensorProto.FLOAT))
            elif not type_.HasField("tensor_type"):
                runtime.containers[name] = type_
        if self._foreign.keys().isdisjoint(self._outputs):
            return session
        return runtime.session(nodes, inputs, map(self._outside, self._outputs))

    def _outside(self, name: str) -> str:
        return _AS_FLOAT.format(name) if name in self._foreign else name

    def run(self, known: Mapping[str, Value]) -> dict[str, Value]:
        """The outputs. What the nodes read comes from `known`, or else from the initializers."""
        if not self._outputs:
            return {}
        feeds = {name: value for name, value in known.items() if name in self._reads}
        session = self._session = self._session or self._load(feeds)
        for name in self._foreign.keys() & feeds.keys():
            feeds[self._outside(name)] = feeds.pop(name).astype(np.float32)
        try:
            results = dict(zip(self._outputs, session.run(None, feeds), strict=True))
        except Exception as error:
            raise RuntimeFailure(f"onnxruntime cannot run on these inputs: {error}") from error
        for name in self._foreign.keys() & results.keys():
            results[name] = results[name].astype(self._foreign[name])
        return results
