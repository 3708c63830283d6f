"""Layers: the groups of a model's nodes that a core can take."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import NodeProto

from sspu_golden.formats import Array
from sspu_golden.spec.catalogue import make_spec

from .channels import EndScales, for_core, for_model
from .graph import Graph, Shape
from .operators import COMPARISONS, operator

_MOST_NODES = 24
_STAND_IN_FORMATS = {"in_format": "u8/0", "out_format": "8/0"}  # True values do not need formats.


@dataclass(frozen=True)
class Region:
    """Nodes that make `output` from `inputs` and constants. No other node reads what is between."""

    nodes: tuple[int, ...]
    inputs: tuple[str, ...]
    output: str


def _takes_part(graph: Graph, node: NodeProto, operators: Collection[str]) -> bool:
    if operator(node) not in operators or node.output[0] not in graph.varying:
        return False
    if operator(node) not in COMPARISONS and not graph.holds_floats(node.output[0]):
        return False
    # A constant with more axes than the tensor would change its shape.
    shapes = (graph.shape(name) for name in graph.varying.intersection(node.input))
    rank = max((len(shape) for shape in shapes if shape is not None), default=1)
    fixed = (graph.constant(name) for name in node.input if name and name not in graph.varying)
    return all(value is not None and value.ndim <= rank for value in fixed)


def regions(graph: Graph, operators: Collection[str]) -> Iterator[list[Region]]:
    """Every region of these operators with one input. Each list has those that end at one node.

    A list begins with the smallest, and each region in it holds the one before.
    """
    usable = {at for at, node in enumerate(graph.nodes) if _takes_part(graph, node, operators)}
    for last in sorted(usable):
        output, found = graph.nodes[last].output[0], []
        inside: set[int] = set()
        needed = {output}
        while len(inside) < _MOST_NODES and graph.holds_floats(output):
            latest = max(needed, key=lambda name: graph.producer.get(name, -1))
            at = graph.producer.get(latest, -1)
            escapes = inside and (latest in graph.outputs or graph.readers[latest] - inside)
            if at not in usable or escapes:
                break
            inside.add(at)
            needed = needed - {latest} | graph.varying.intersection(graph.nodes[at].input)
            if len(needed) == 1 and graph.holds_floats(*needed):
                found.append(Region(tuple(sorted(inside)), tuple(needed), output))
        yield found


@dataclass(frozen=True)
class RowAxes:
    """Where a tensor's rows lie: along `axis`, or with `onward` along it and all later axes."""

    axis: int = -1
    onward: bool = False

    def among(self, rank: int) -> range:
        """The axes themselves, in a tensor that has so many. There are none if it has too few."""
        if not -rank <= self.axis < rank:
            return range(0)
        return range(self.axis % rank, rank if self.onward else self.axis % rank + 1)

    def gathered(self, tensor: Array) -> Array:
        """The tensor with a row in its last axis."""
        if self.onward:
            return tensor.reshape(*tensor.shape[: self.axis], math.prod(tensor.shape[self.axis :]))
        return np.moveaxis(tensor, self.axis, -1)

    def restored(self, rows: Array, shape: tuple[int, ...]) -> Array:
        return rows.reshape(shape) if self.onward else np.moveaxis(rows, -1, self.axis)

    def length(self, shape: Shape | None) -> int | None:
        """None where the shape leaves it open."""
        if not shape or not self.among(len(shape)):
            return None
        return math.prod(shape[axis] or 0 for axis in self.among(len(shape))) or None


@dataclass(frozen=True)
class Layer:
    """A region, and the kind of core that computes it, with the options that the nodes decide.

    An activation has no `rows`. It has the exact `expression` of its nodes, even where its core
    has a name. A formula's rows hold its channels, if it has any. An array of one element among
    the options serves every place of a row.
    """

    region: Region
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    rows: RowAxes | None = None
    expression: str | None = None
    channel_scales: EndScales = ()

    @property
    def is_elementwise(self) -> bool:
        return self.rows is None or self.kind == "formula"

    @property
    def channels(self) -> int:
        constants = self.options.get("constant") or {}
        return max((int(values.size) for values in constants.values()), default=1)

    @property
    def takes_shorter_rows(self) -> bool:
        """Whether the core's `length` is only an upper limit."""
        return self.kind == "softmax"

    def fixed_length(self, graph: Graph) -> int | None:
        """The length of a row, if the model's shapes or the layer's weights give it."""
        if self.rows is None:
            return None
        if self.is_elementwise:
            return self.channels
        sizes = [a.size for a in self.options.values() if isinstance(a, np.ndarray) and a.size > 1]
        return self.rows.length(graph.shape(self.region.output)) or max(sizes, default=None)

    def matrix(self, tensor: Array) -> Array:
        """A tensor with one of the layer's rows, or else one element, in each row."""
        rows = self.rows.gathered(np.atleast_1d(tensor)) if self.rows else tensor.reshape(-1, 1)
        return rows.reshape(math.prod(rows.shape[:-1]), rows.shape[-1])

    def options_for(self, length: int) -> dict[str, Any]:
        """The core's options for rows of this length."""
        if self.is_elementwise:
            return dict(self.options)
        arrays = {key: a for key, a in self.options.items() if isinstance(a, np.ndarray)}
        repeated = {key: a.repeat(length) for key, a in arrays.items() if a.size == 1}
        return self.options | repeated | {"length": length}

    def true_values(self, *matrices: Array) -> Array:
        """The core's true function, of a matrix for each input, in the model's values."""
        options, ends = self.options_for(matrices[0].shape[-1]), self.channel_scales
        return for_model(ends, true_values(self.kind, options, *for_core(ends, matrices)))


def true_values(kind: str, options: dict[str, Any], *reals: Array) -> Array:
    with np.errstate(all="ignore"):
        spec = make_spec(kind, **options | _STAND_IN_FORMATS).for_jobs()
        return np.asarray(spec.true_values(*(x.astype(np.float64) for x in reals)))
