"""Running a model a piece at a time, so that a core can compute any of its layers."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.quantize import round_to

from ..cores import Core
from .channels import EndScales, for_core, for_model
from .graph import Graph
from .layers import Region, RowAxes
from .model_file import reads
from .runtime import Subgraph, Value

Values = Mapping[str, Value]
Compute = Callable[[int, Values], Array]
"""Gives the output of the region at an index, from the values that are live before it."""


def core_output(
    core: Core, rows: RowAxes | None, ends: EndScales, tensors: Sequence[Array]
) -> Array:
    """What a core's bit-exact model makes of real tensors, in float64."""
    rows, tensors, operands = rows or RowAxes(), np.broadcast_arrays(*tensors), []
    shape = np.atleast_1d(tensors[0]).shape
    matrices = for_core(ends, [rows.gathered(np.atleast_1d(tensor)) for tensor in tensors])
    for matrix, fmt in zip(matrices, core._spec.for_jobs().operands.values(), strict=True):
        if isinstance(fmt, Fixed) and np.isnan(matrix).any():
            raise InputError(f"the input of {core.name} holds NaN, which {fmt.name} cannot")
        operands.append(round_to(fmt, matrix)[0])
    try:
        results = core.dequantize(core.model(*operands))
    except InputError as error:
        hint = "; import it with a larger --max-length" if core.kind == "softmax" else ""
        raise InputError(f"{core.name}: {error}{hint}") from error
    return rows.restored(for_model(ends, results), shape).reshape(tensors[0].shape)


class Execution:
    """A model cut at some regions, which are in order. onnxruntime runs the nodes between them.

    Only the values that a later node reads are kept, and they may be of any type.
    """

    def __init__(self, graph: Graph, regions: Sequence[Region]) -> None:
        self._graph, self.regions = graph, regions
        inside = {at for region in regions for at in region.nodes}
        ends = [region.nodes[-1] for region in regions]
        self._stretches: list[Subgraph] = []
        """The nodes before each region, and then those after the last."""
        self._live: list[frozenset[str]] = []
        """What is still to be read after each stretch."""
        self._own_nodes: list[Subgraph] = []
        needed = set(graph.outputs)
        for index in reversed(range(len(regions) + 1)):
            start, stop = ends[index - 1] if index else 0, len(graph.nodes)
            if index < len(regions):
                own, stop = [graph.nodes[at] for at in regions[index].nodes], ends[index]
                self._own_nodes.insert(0, Subgraph(graph.runtime, own, [regions[index].output]))
                needed.update(name for node in own for name in reads(node))
            nodes = [graph.nodes[at] for at in range(start, stop) if at not in inside]
            made = [name for node in nodes for name in node.output if name in needed]
            self._stretches.insert(0, Subgraph(graph.runtime, nodes, made))
            self._live.insert(0, frozenset(needed))
            needed.update(name for node in nodes for name in reads(node))

    def exact(self, index: int, known: Values) -> Array:
        """The `Compute` that runs a region's own nodes."""
        return np.asarray(self._own_nodes[index].run(known)[self.regions[index].output])

    def run(self, known: Values, compute: Compute, start: int = 0) -> list[Value]:
        """The model's outputs. `known` has the inputs, or what is live after region `start` − 1."""
        known = dict(known)
        for index in range(start, len(self._stretches)):
            known |= self._stretches[index].run(known)
            known = {name: value for name, value in known.items() if name in self._live[index]}
            if index < len(self.regions):
                known[self.regions[index].output] = compute(index, known)
        graph = self._graph
        return [known[name] if name in known else graph.constant(name) for name in graph.outputs]
