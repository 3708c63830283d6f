"""Which nodes of a model a core can take, and why each other non-linear node is left."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from onnx import NodeProto

from .activations import activation_layers
from .graph import Graph
from .layers import Layer
from .model_file import inner_nodes
from .operators import COMPARISONS, ELEMENTWISE, NEEDS_NO_CORE, QUANTIZE, WHOLE_NORMS, operator
from .probes import disagreement
from .row_layers import row_layers

_INDEX_TYPES = ("bool", "int32", "int64")


@dataclass(frozen=True)
class Left:
    """A non-linear node that gets no core."""

    node: NodeProto
    reason: str


def find_layers(graph: Graph) -> tuple[list[Layer], dict[int, str]]:
    """The layers in the order in which they run, each checked against onnxruntime.

    Also gives, by its place, why each node of a layer that failed the check has no core.
    """
    taken: set[int] = set()
    chosen: list[Layer] = []
    refused: dict[int, str] = {}
    for layer in (*row_layers(graph), *activation_layers(graph)):
        if not taken.isdisjoint(layer.region.nodes):
            continue
        if reason := disagreement(graph, layer):
            refused |= dict.fromkeys(layer.region.nodes, reason)
        else:
            taken.update(layer.region.nodes)
            chosen.append(layer)
    chosen.sort(key=lambda layer: layer.region.nodes[-1])
    return chosen, {at: reason for at, reason in refused.items() if at not in taken}


def _needs_a_core(graph: Graph, node: NodeProto) -> bool:
    name, varying = operator(node), graph.varying.intersection(node.input)
    if name in NEEDS_NO_CORE or graph.varying.isdisjoint(node.output):
        return False
    if name == "Div":
        return node.input[1] in varying and graph.holds_floats(node.input[1])
    if name == "Clip" and (before := graph.maker(node.input[0])) and operator(before) in QUANTIZE:
        return False  # It is part of the format.
    if name in COMPARISONS:
        return any(map(graph.holds_floats, varying))
    only_indices = all(graph.dtype(x).name in _INDEX_TYPES for x in (*varying, *node.output) if x)
    return not only_indices


def _reason(graph: Graph, node: NodeProto) -> str:
    name = operator(node)
    if name in WHOLE_NORMS:
        return "its weights are not constants, or the model reads its statistics too"
    if name not in ELEMENTWISE:
        return "no core computes this operator"
    if not graph.holds_floats(node.input[0]):
        return "it works on integers"
    if len(graph.varying.intersection(node.input)) > 1:
        return "it reads several tensors that vary"
    if name in COMPARISONS:
        return "it gives truth values"
    constants = [graph.constant(x) for x in node.input if x and x not in graph.varying]
    if any(value is None or value.size != 1 for value in constants):
        return "it reads a tensor that is no constant scalar"
    return "it changes no value, or it changes its input's shape"


def left_nodes(graph: Graph, layers: list[Layer], refused: Mapping[int, str]) -> Iterator[Left]:
    """The non-linear nodes outside these layers, without those that handle shapes and indices."""
    taken = {at for layer in layers for at in layer.region.nodes}
    for at, node in enumerate(graph.nodes):
        if at not in taken and _needs_a_core(graph, node):
            yield Left(node, refused.get(at) or _reason(graph, node))
        if not graph.varying.isdisjoint(node.output):
            for inner in inner_nodes(node):
                if operator(inner) not in NEEDS_NO_CORE:
                    yield Left(inner, f"it is in the body of {node.op_type}, which is not searched")
