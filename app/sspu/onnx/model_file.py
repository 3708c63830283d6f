"""Reading and writing ONNX files. Weights in external data stay on disk."""

import itertools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError
from onnx import ModelProto, NodeProto, TensorProto, external_data_helper
from onnx.checker import ValidationError

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

MAX_BYTES = 2**31 - 1
"""The most that one ONNX file can hold. Its external data has no limit."""

_MOST_SMALL_ELEMENTS = 8192
_ALIGNMENT = 64


def is_large(tensor: TensorProto) -> bool:
    """Whether a tensor can only be a weight, and no shape or list of axes."""
    return math.prod(tensor.dims) > _MOST_SMALL_ELEMENTS


def inner_nodes(node: NodeProto) -> Iterator[NodeProto]:
    """The nodes in the bodies of an If, a Loop or a Scan, at any depth."""
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield inner
            yield from inner_nodes(inner)


def reads(node: NodeProto) -> list[str]:
    """The tensors that a node may read. Its bodies read some without listing them."""
    return [name for reader in (node, *inner_nodes(node)) for name in reader.input if name]


def _external(model: ModelProto) -> list[TensorProto]:
    return list(filter(external_data_helper.uses_external_data, model.graph.initializer))


def external_files(model: ModelProto, folder: Path) -> set[Path]:
    places = map(external_data_helper.ExternalDataInfo, _external(model))
    return {folder / place.location for place in places}


def _external_bytes(tensor: TensorProto, folder: Path) -> int:
    place = external_data_helper.ExternalDataInfo(tensor)
    available = (folder / place.location).stat().st_size - (place.offset or 0)
    if available < (place.length or 1):
        raise InputError(f"{folder / place.location} ends before the data of {tensor.name!r}")
    return int(place.length or available)


def _loaded(tensor: TensorProto, folder: Path) -> TensorProto:
    if not external_data_helper.uses_external_data(tensor):
        return tensor
    copy = TensorProto()
    copy.CopyFrom(tensor)
    try:
        external_data_helper.load_external_data_for_tensor(copy, str(folder))
    except ValidationError as error:
        raise InputError(f"cannot read the data of {tensor.name!r}: {error}") from error
    copy.data_location = TensorProto.DEFAULT
    return copy


def tensor_value(tensor: TensorProto, folder: Path) -> Array:
    try:
        return onnx.numpy_helper.to_array(_loaded(tensor, folder))
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"the model's tensor {tensor.name!r} is damaged: {error}") from error


def _load_small_tensors(model: ModelProto, folder: Path) -> None:
    weights = list(filter(is_large, _external(model)))
    for tensor in weights:
        _external_bytes(tensor, folder)
        tensor.data_location = TensorProto.DEFAULT  # So that onnx passes over it.
    onnx.load_external_data_for_model(model, str(folder))
    for tensor in weights:
        tensor.data_location = TensorProto.EXTERNAL


def _inlined(model: ModelProto) -> ModelProto:
    """onnx's inliner drops a function's default attributes and its operator sets."""
    functions = {(f.domain, f.name, f.overload): f for f in model.functions}
    outer = [*model.graph.node, *(node for f in model.functions for node in f.node)]
    for node in (*outer, *itertools.chain.from_iterable(map(inner_nodes, outer))):
        if called := functions.get((node.domain, node.op_type, node.overload)):
            given = {attribute.name for attribute in node.attribute}
            node.attribute.extend(a for a in called.attribute_proto if a.name not in given)
    for opset in (opset for f in model.functions for opset in f.opset_import):
        if all(opset.domain != known.domain for known in model.opset_import):
            model.opset_import.append(opset)
    return onnx.inliner.inline_local_functions(model, convert_version=True)


def _remove_unused_nodes(model: ModelProto) -> None:
    nodes, needed = model.graph.node, {value.name for value in model.graph.output}
    passed: set[str] = set()
    for at in reversed(range(len(nodes))):
        passed.update(filter(None, nodes[at].output))
        if late := passed.intersection(nodes[at].input):
            raise InputError(f"the model's nodes are out of order: {min(late)!r} is read too soon")
        if needed.isdisjoint(nodes[at].output):
            del nodes[at]
        else:
            needed.update(reads(nodes[at]))


def _check_nodes(model: ModelProto) -> None:
    """ONNX's own nodes, one by one. Its check of a whole model refuses what runtimes accept."""
    context = onnx.checker.C.CheckerContext()
    context.ir_version = model.ir_version
    context.opset_imports = {opset.domain: opset.version for opset in model.opset_import}
    version = context.opset_imports.get("", 0)
    for node in model.graph.node:
        has_body = any(attribute.HasField("g") for attribute in node.attribute)
        if not node.domain and not has_body and onnx.defs.has(node.op_type, version):
            onnx.checker.check_node(node, context)


def load_model(path: Path) -> ModelProto:
    """The model, with its own functions inlined, and without nodes that no output needs."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is no ONNX model: it has more than 2 GiB")
        model = onnx.load(path, format="protobuf", load_external_data=False)
        if not model.graph.output or not model.opset_import:
            raise InputError(f"{path} is no ONNX model: it holds no graph")
        _load_small_tensors(model, path.parent)
        model = _inlined(model) if model.functions else model
        _remove_unused_nodes(model)
        _check_nodes(model)
        return model
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from error
    except (DecodeError, ValidationError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is no ONNX model that can be read: {error}") from error


def move_external_data(model: ModelProto, folder: Path, name: str) -> Iterable[bytes] | None:
    """Point the model's external tensors, which lie in `folder`, at one new file called `name`.

    Returns that file's bytes, which are read a tensor at a time, or None if it needs no file.
    """
    sources, offset = [], 0
    for tensor in _external(model):
        source, length = TensorProto(), _external_bytes(tensor, folder)
        source.CopyFrom(tensor)
        sources.append(source)
        del tensor.external_data[:]
        for key, value in {"location": name, "offset": offset, "length": length}.items():
            tensor.external_data.add(key=key, value=str(value))
        offset += length + -length % _ALIGNMENT

    def blocks() -> Iterator[bytes]:
        for source in sources:
            data = _loaded(source, folder).raw_data
            yield data
            yield bytes(-len(data) % _ALIGNMENT)

    return blocks() if sources else None
