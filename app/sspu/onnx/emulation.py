"""The stored model, in which a node of our own stands for each layer that has a core."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from ..cores import Core, load
from .execution import Execution, Values, core_output
from .graph import Graph
from .layers import Layer, Region, RowAxes
from .model_file import move_external_data
from .operators import attributes
from .runtime import Value
from .samples import checked_feeds

FILE, DATA_FILE = "emulation.onnx", "emulation.data"
DOMAIN, VERSION = "sspu", 1
"""The operator set of our node. Its version is that of the file's format."""


def emulation_files(
    graph: Graph, placed: Sequence[tuple[Layer, Core]]
) -> dict[str, bytes | Iterable[bytes]]:
    """The model with one node in place of each layer's nodes, and its external data, by name."""
    nodes = dict(enumerate(graph.nodes))
    for layer, core in placed:
        region = layer.region
        for at in region.nodes:
            del nodes[at]
        # A Cast inside the layer may have changed the type.
        given: dict[str, Any] = {"core": core.name, "to": graph.element_type(region.output)}
        given |= vars(layer.rows or RowAxes())
        nodes[region.nodes[-1]] = helper.make_node(
            "Core", region.inputs, [region.output], domain=DOMAIN, **given
        )
    model = ModelProto()
    model.CopyFrom(graph.model)
    del model.graph.node[:]
    model.graph.node.extend(nodes[at] for at in sorted(nodes))
    model.opset_import.append(helper.make_opsetid(DOMAIN, VERSION))
    data = move_external_data(model, graph.runtime.folder, DATA_FILE)
    return {FILE: model.SerializeToString(), **({DATA_FILE: data} if data else {})}


def _core_name(node: NodeProto) -> str:
    name = attributes(node).get("core", b"").decode(errors="replace")
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise InputError(f"{FILE} is damaged: {name!r} is no name of a core")
    return str(name)


class Emulation:
    """An imported model that runs with its cores' bit-exact models in it."""

    def __init__(self, directory: Path) -> None:
        if not (directory / FILE).is_file():
            raise InputError(f"{directory} has no {FILE}; `sspu import` makes such a folder")
        graph = self._graph = Graph.load(directory / FILE)
        versions = [opset.version for opset in graph.model.opset_import if opset.domain == DOMAIN]
        if versions != [VERSION]:
            raise InputError(f"{directory / FILE} is not of version {VERSION}; upgrade SSPU")
        ours = {at: node for at, node in enumerate(graph.nodes) if node.domain == DOMAIN}
        self._nodes = list(ours.values())
        names = set(map(_core_name, self._nodes))
        self._cores = {name: load(directory / name / f"{name}.json") for name in names}
        regions = [Region((at,), tuple(node.input), node.output[0]) for at, node in ours.items()]
        self._execution = Execution(graph, regions)

    def _compute(self, index: int, known: Values) -> Array:
        node = self._nodes[index]
        given, tensors = attributes(node), [known[name] for name in node.input]
        rows = RowAxes(given["axis"], bool(given["onward"]))
        dtype = helper.tensor_dtype_to_np_dtype(given["to"]) if given["to"] else tensors[0].dtype
        return core_output(self._cores[_core_name(node)], rows, tensors).astype(dtype)

    def run(self, feeds: Mapping[str, ArrayLike]) -> list[Value]:
        return self._execution.run(checked_feeds(self._graph, feeds), self._compute)
