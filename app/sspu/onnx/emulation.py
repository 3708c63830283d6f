"""The stored model, in which a node of our own stands for each layer that has a core."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, helper, numpy_helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.formats.quantize import MASK_LEVEL

from ..cores import Core, load
from .channels import ChannelScales
from .execution import Execution, Values, core_output
from .graph import Graph
from .layers import Region, RowAxes
from .model_file import move_external_data
from .operators import attributes
from .runtime import Value
from .samples import checked_feeds
from .schedule import Placed

FILE, DATA_FILE = "emulation.onnx", "emulation.data"
DOMAIN, VERSION = "sspu", 2
"""The operator set of our node. Its version is that of the file's format.

Version 1 had no `member`, and no scales for each channel.
"""


def _core_node(graph: Graph, placed: Placed) -> NodeProto:
    layer, region = placed.layer, placed.layer.region
    # A Cast inside the layer may have changed the type.
    given: dict[str, Any] = {"core": placed.core.name, "to": graph.element_type(region.output)}
    given |= vars(layer.rows or RowAxes())
    if placed.generated.member is not None:
        given["member"] = placed.generated.member
    for place, end in enumerate(layer.channel_scales):
        if end:
            given[f"scales_{place}"] = numpy_helper.from_array(np.array([end.scales, end.zeros]))
    return helper.make_node("Core", region.inputs, [region.output], domain=DOMAIN, **given)


def _channel_scales(given: Mapping[str, Any], place: int) -> ChannelScales | None:
    if f"scales_{place}" not in given:
        return None
    scales, zeros = numpy_helper.to_array(given[f"scales_{place}"]).tolist()
    return ChannelScales(given["axis"], tuple(scales), tuple(zeros))


def emulation_files(graph: Graph, layers: Sequence[Placed]) -> dict[str, bytes | Iterable[bytes]]:
    """The model with one node in place of each layer's nodes, and its external data, by name."""
    nodes = dict(enumerate(graph.nodes))
    for placed in layers:
        region = placed.layer.region
        for at in region.nodes:
            del nodes[at]
        nodes[region.nodes[-1]] = _core_node(graph, placed)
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


def _core_of(node: NodeProto, hardware: Core) -> Core:
    member = attributes(node).get("member")
    if member is None:
        return hardware
    if member not in range(len(hardware.members)):
        raise InputError(
            f"{FILE} does not belong with {hardware.name}, which has no member {member}"
        )
    return hardware.members[member]


def _warn_of_masked_rows(core: Core, scores: Array, results: Array) -> None:
    """ONNX has a distribution for every row with a finite score, however low that is."""
    peaks = scores.max(axis=-1, initial=-np.inf)
    emptied = np.isfinite(peaks) & (peaks <= MASK_LEVEL) & ~results.any(axis=-1)
    if emptied.any():
        warnings.warn(
            f"{core.name} gives zeros for wholly masked rows, where the model gives a distribution",
            stacklevel=2,
        )


class Emulation:
    """An imported model that runs with its cores' bit-exact models in it."""

    def __init__(self, directory: Path) -> None:
        if not (directory / FILE).is_file():
            raise InputError(f"{directory} has no {FILE}; `sspu import` makes such a folder")
        graph = self._graph = Graph.load(directory / FILE)
        versions = [opset.version for opset in graph.model.opset_import if opset.domain == DOMAIN]
        if len(versions) != 1 or not 1 <= versions[0] <= VERSION:
            raise InputError(f"{directory / FILE} is not of version 1 to {VERSION}; upgrade SSPU")
        ours = {at: node for at, node in enumerate(graph.nodes) if node.domain == DOMAIN}
        self._nodes = list(ours.values())
        names = set(map(_core_name, self._nodes))
        hardware = {name: load(directory / name / f"{name}.json") for name in names}
        self._cores = [_core_of(node, hardware[_core_name(node)]) for node in self._nodes]
        regions = [Region((at,), tuple(node.input), node.output[0]) for at, node in ours.items()]
        self._execution = Execution(graph, regions)

    def compute(self, index: int, known: Values) -> Array:
        """The output of the layer at this place in the schedule."""
        node = self._nodes[index]
        given, tensors = attributes(node), [known[name] for name in node.input]
        rows = RowAxes(given["axis"], bool(given["onward"]))
        dtype = helper.tensor_dtype_to_np_dtype(given["to"]) if given["to"] else tensors[0].dtype
        ends = tuple(_channel_scales(given, place) for place in range(len(tensors) + 1))
        core = self._cores[index]
        output = core_output(core, rows, ends, tensors)
        if core.kind == "softmax":
            _warn_of_masked_rows(core, rows.gathered(tensors[0]), rows.gathered(output))
        return output.astype(dtype)

    def run(self, feeds: Mapping[str, ArrayLike]) -> list[Value]:
        return self._execution.run(checked_feeds(self._graph, feeds), self.compute)
