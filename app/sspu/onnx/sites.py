"""Places in a model that a core can take: groups of nodes that map one tensor to another."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from onnx import NodeProto, TensorProto

from sspu_golden.formats import Array

from .graph import Graph, attributes, operands

_MOST_NODES = 24
_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)


@dataclass(frozen=True)
class Region:
    """Nodes that make `output` from `input` and constants. Nothing else reads what lies between."""

    nodes: tuple[int, ...]
    input: str
    output: str
    is_smallest: bool = True
    """No tensor inside it carries all that comes before."""


def _takes_part(graph: Graph, node: NodeProto, operators: Collection[str]) -> bool:
    if node.op_type not in operators or (
        node.op_type == "Cast" and attributes(node)["to"] not in _FLOATS
    ):
        return False
    fixed = [graph.constant(name) for name in operands(node) if name and name not in graph.varying]
    # A constant with more axes than the tensor would change its shape.
    shapes = (graph.shape(name) for name in graph.varying.intersection(operands(node)))
    rank = min((len(shape) for shape in shapes if shape), default=math.inf)
    return all(value is not None and value.ndim <= rank for value in fixed)


def regions(graph: Graph, operators: Collection[str]) -> Iterator[Region]:
    """Every region of these operators. Each grows back from its last node, latest node first."""
    usable = {
        at
        for at, node in enumerate(graph.nodes)
        if graph.varying.intersection(node.output) and _takes_part(graph, node, operators)
    }
    for last in sorted(usable):
        inside: set[int] = set()
        needed, is_smallest = {graph.nodes[last].output[0]}, True
        while len(inside) < _MOST_NODES:
            latest = max(needed, key=lambda name: graph.producer.get(name, -1))
            at = graph.producer.get(latest, -1)
            escapes = inside and (latest in graph.outputs or graph.readers[latest] - inside)
            if at not in usable or escapes:
                break
            inside.add(at)
            needed = needed - {latest} | graph.varying.intersection(operands(graph.nodes[at]))
            if len(needed) == 1 and not graph.holds_integers(*needed):
                yield Region(
                    tuple(sorted(inside)), min(needed), graph.nodes[last].output[0], is_smallest
                )
                is_smallest = False


@dataclass(frozen=True)
class RowAxes:
    """Where a tensor's rows lie: along `axis`, or with `onward` along it and all later axes."""

    axis: int = -1
    onward: bool = False

    def gathered(self, tensor: Array) -> Array:
        """The tensor with a row in its last axis."""
        if self.onward:
            return tensor.reshape(
                *tensor.shape[: self.axis], int(np.prod(tensor.shape[self.axis :]))
            )
        return np.moveaxis(tensor, self.axis, -1)

    def restored(self, rows: Array, shape: tuple[int, ...]) -> Array:
        return rows.reshape(shape) if self.onward else np.moveaxis(rows, -1, self.axis)

    def length(self, shape: tuple[int | None, ...] | None) -> int | None:
        """None where the shape leaves it open."""
        if not shape or not -len(shape) <= self.axis < len(shape):
            return None
        sizes = shape[self.axis :] if self.onward else (shape[self.axis],)
        return None if None in sizes else int(np.prod(np.array(sizes)))


@dataclass(frozen=True)
class Site:
    """A region, and the core that computes it, with every option but the formats."""

    region: Region
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    rows: RowAxes | None = None

    TAKES_SHORTER_ROWS: ClassVar[bool] = False
    """Whether the core's `length` is only an upper limit."""

    def defaults(self, bits: int, stated: dict[str, str]) -> dict[str, Any]:
        """Options that samples must not decide. `stated` has the formats that the model gives."""
        return {}
