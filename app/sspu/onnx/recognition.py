"""Which nodes of a model a core can take, and why each other non-linear node is left."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from onnx import NodeProto

from .activations import activation_layers
from .formulas import fused, prelu_formulas, with_channel_scales
from .graph import Graph
from .layers import Layer, Region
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


Declined = dict[tuple[Region, str], str]
"""For a formula's region and expression, why it gets no core."""


def with_formulas(
    graph: Graph, layers: Sequence[Layer], declined: Declined, *, fuse: bool, keep_scales: bool
) -> list[Layer]:
    """The layers, with a formula for each activation that is fused or has values for each channel.

    A formula that fails the check against onnxruntime is added to `declined`, and none of those
    is used: its activation stays as it is.
    """

    def is_sound(formula: Layer) -> bool:
        key = formula.region, formula.options["expr"]
        if key not in declined and (reason := disagreement(graph, formula)):
            declined[key] = reason.removeprefix("as formula: ")
        return key not in declined

    found = {layer.region.output: layer for layer in layers}
    activations = {name: layer for name, layer in found.items() if layer.expression and fuse}
    taken = {at for layer in layers for at in layer.region.nodes}
    while activations:
        first = activations.pop(next(iter(activations)))
        if (formula := fused(graph, first, activations, taken)) and is_sound(formula):
            taken.update(formula.region.nodes)
            for at in formula.region.nodes:
                found.pop(graph.nodes[at].output[0], None)
                activations.pop(graph.nodes[at].output[0], None)
            found[formula.region.output] = formula
    found |= {prelu.region.output: prelu for prelu in prelu_formulas(graph) if is_sound(prelu)}
    for name, layer in found.items():
        scaled = keep_scales and layer.is_elementwise and with_channel_scales(graph, layer)
        if scaled and is_sound(scaled):
            found[name] = scaled
    return sorted(found.values(), key=lambda layer: layer.region.nodes[-1])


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
        return "its weights vary or differ by row, or the model reads its statistics too"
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
