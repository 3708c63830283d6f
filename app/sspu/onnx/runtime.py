"""Running a model, or a stretch of its nodes, in onnxruntime."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import onnx
import onnxruntime
from numpy.typing import ArrayLike
from onnx import NodeProto, helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, as_array
from sspu_golden.formats.quantize import is_real

from .graph import Graph, reads

_ONLY_FATAL = 4


def load_samples(path: Path) -> dict[str, Array]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return dict(archive)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    except (BadZipFile, ValueError) as error:
        raise InputError(f"{path} is no .npz file of arrays by input name: {error}") from error


def _fits(shape: tuple[int, ...], due: Sequence[int | str]) -> bool:
    sizes = zip(shape, due, strict=False)
    return len(shape) == len(due) and all(isinstance(d, str) or d == size for size, d in sizes)


def checked_feeds(graph: Graph, feeds: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """An array for each input of the model, in that input's type."""
    if feeds.keys() != graph.inputs.keys():
        raise InputError(f"the model's inputs are {list(graph.inputs)}, not {list(feeds)}")
    found = {}
    for name, value in graph.inputs.items():
        array, declared = as_array(repr(name), feeds[name]), value.type.tensor_type
        if not declared.elem_type:
            raise InputError(f"the model's input {name!r} is no tensor")
        due = [
            size.dim_value if size.dim_value > 0 else size.dim_param or "?"
            for size in declared.shape.dim
        ]
        if declared.HasField("shape") and not _fits(array.shape, due):
            raise InputError(f"input {name!r} has the shape {list(array.shape)}, not {due}")
        dtype = helper.tensor_dtype_to_np_dtype(declared.elem_type)
        with np.errstate(all="ignore"):
            found[name] = array.astype(dtype) if is_real(array.dtype) else array
        if found[name].dtype != dtype or (dtype.kind != "f" and (found[name] != array).any()):
            raise InputError(f"input {name!r} holds {array.dtype} values that are not {dtype}")
    return found


def run_nodes(
    graph: Graph, nodes: Sequence[NodeProto], known: Mapping[str, Array], wanted: Sequence[str]
) -> dict[str, Array]:
    """The `wanted` tensors, which these nodes make from those that are `known`."""
    if not wanted:
        return {}
    read = {name for node in nodes for name in reads(node)} | set(wanted)
    feeds = {name: np.asarray(value, order="C") for name, value in known.items() if name in read}
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
        for name, v in feeds.items()
    ]
    outputs = [onnx.ValueInfoProto(name=name) for name in wanted]
    constants = [tensor for name, tensor in graph.initializers.items() if name in read]
    part = helper.make_model(
        helper.make_graph(nodes, "part", inputs, outputs, constants),
        ir_version=max(graph.model.ir_version, 4),
        opset_imports=graph.model.opset_import,
        functions=graph.model.functions,
    )
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level = _ONLY_FATAL
    # Fusions would change the arithmetic around QuantizeLinear.
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(
            part.SerializeToString(), settings, ["CPUExecutionProvider"]
        )
        return dict(zip(wanted, session.run(None, feeds), strict=True))
    except Exception as error:  # onnxruntime's errors share no base class.
        raise InputError(f"onnxruntime cannot run the model on these inputs: {error}") from error
