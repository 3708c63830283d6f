"""Recognise softmax and the norms: single nodes by name, and expansions by their values."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from onnx import helper

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from .graph import Graph
from .layers import Layer, Region, RowAxes, regions
from .operators import REDUCTIONS, ROW_ARITHMETIC, WHOLE_NORMS, attributes, operator
from .probes import constants_of, row_shapes
from .runtime import Subgraph

_FITTING_SIZES = np.array([1, 1, 1, 1, 4, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8])[:, None]
"""Rows with small deviations show where eps is added, and how large it is."""
_TOLERANCE, _NOISE = 1e-6, 1e-12


def _whole_softmax(graph: Graph, at: int) -> Layer:
    node, flattens = graph.nodes[at], graph.opset < 13
    rows = RowAxes(attributes(node).get("axis", 1 if flattens else -1), flattens)
    return Layer(Region((at,), (node.input[0],), node.output[0]), "softmax", rows=rows)


def _whole_norm(graph: Graph, at: int) -> Layer | None:
    node, given = graph.nodes[at], attributes(graph.nodes[at])
    if any(graph.readers[name] or name in graph.outputs for name in node.output[1:]):
        return None
    rows, shape = RowAxes(given.get("axis", -1), True), graph.shape(node.input[0]) or ()
    options: dict[str, Any] = {"eps": given.get("epsilon", 1e-5)}
    for key, name in zip(("weight", "bias"), node.input[1:], strict=False):
        if not name:
            continue
        if (value := graph.constant(name)) is None:
            return None
        # In a narrow type, the probes could miss a weight that differs only a little by row.
        row_rank = len(rows.among(len(shape))) or -rows.axis
        if row_rank > 0 and math.prod(value.shape[:-row_rank]) > 1:
            return None
        if rows.length(shape) and 1 < value.size < (rows.length(shape) or 0):
            with contextlib.suppress(ValueError):  # The probes refuse weights that do not fit.
                value = np.broadcast_to(value, [size or 1 for size in shape[rows.axis :]])
        options[key] = value.astype(np.float64).ravel()
    region = Region((at,), (node.input[0],), node.output[0])
    return Layer(region, WHOLE_NORMS[operator(node)], options, rows)


def _reduced_axes(graph: Graph, at: int) -> RowAxes | None:
    """The rows that a node reduces, if they lie along one axis or along the last few."""
    node, given = graph.nodes[at], attributes(graph.nodes[at])
    listed = graph.constant(node.input[1]) if node.input[1:] else given.get("axes")
    if listed is None or not np.size(listed) or not given.get("keepdims", 1):
        return None
    shape = graph.shape(node.input[0])
    rank = len(shape or ())
    axes = sorted(axis - rank if axis >= 0 else axis for axis in np.ravel(listed).tolist())
    if axes == list(range(-len(axes), 0)):
        return RowAxes(axes[0], len(axes) > 1)
    # An open axis that is not the last is most likely the batch.
    return RowAxes(axes[0]) if len(axes) == 1 and RowAxes(axes[0]).length(shape) else None


def _in_doubles(graph: Graph, region: Region, rows: RowAxes) -> tuple[Array, Array]:
    """Rows to fit a core to, and what the nodes make of them in float64, which hides no digit."""
    nodes = [graph.nodes[at] for at in region.nodes]
    nodes = [
        helper.make_node("Identity", node.input, node.output) if operator(node) == "Cast" else node
        for node in nodes
    ]
    known = {
        name: value if value.dtype.kind == "i" else value.astype(np.float64)
        for name, value in constants_of(graph, region).items()
    }
    subgraph = Subgraph(graph.runtime, nodes, [region.output])
    shape = next(row_shapes(graph, region, rows))
    gathered = rows.gathered(np.empty(shape)).shape
    x = np.random.default_rng(0).normal(size=(_FITTING_SIZES.size, gathered[-1]))
    x = (x + 1) * _FITTING_SIZES
    x[0], x[2] = 0, -x[1]
    y = np.empty_like(x)
    for index, row in enumerate(x):
        tensor = np.ascontiguousarray(rows.restored(np.broadcast_to(row, gathered), shape))
        result = subgraph.run({region.inputs[0]: tensor, **known})[region.output]
        if result.shape != shape:
            raise InputError("it changes the shape of its input")
        first, *others = rows.gathered(result).reshape(-1, row.size)
        if not np.allclose(others or first, first, _TOLERANCE, 0, equal_nan=True):
            raise InputError("it does not treat all rows alike")
        y[index] = first
    return x, y


def _as_norm(kind: str, eps: float, x: Array, y: Array) -> dict[str, Any] | None:
    """The options with which this norm gives y from x, if there are any. Row 0 of x is zeros."""
    centred = x - x.mean(axis=1, keepdims=True) if kind == "layernorm" else x
    normal = (centred / np.sqrt(np.mean(centred**2, axis=1, keepdims=True) + eps))[1:]
    bias = y[0] if eps else np.mean(y[1:3], axis=0)  # Rows 1 and 2 are each other's negatives.
    weight = np.sum(normal * (y[1:] - bias), axis=0) / np.sum(normal**2, axis=0)
    if not np.allclose(
        normal * weight + bias, y[1:], _TOLERANCE, _TOLERANCE * np.abs(weight).max()
    ):
        return None
    # The model holds float32 at best, so this undoes the rounding of the sums above.
    found = {"weight": weight, **({"bias": bias} if np.abs(bias).max() > _NOISE else {})}
    return {"eps": eps} | {key: np.float32(a).astype(np.float64) for key, a in found.items()}


def _expansion(graph: Graph, region: Region) -> Layer | None:
    reductions = (at for at in region.nodes if operator(graph.nodes[at]) in REDUCTIONS)
    axes = {_reduced_axes(graph, at) for at in reductions}
    if len(axes) != 1 or (rows := axes.pop()) is None:
        return None
    try:
        x, y = _in_doubles(graph, region, rows)
    except InputError:
        return None
    if np.allclose(y, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), _TOLERANCE, 0):
        return Layer(region, "softmax", rows=rows)
    floats = [value for value in constants_of(graph, region).values() if value.dtype.kind != "i"]
    scalars = [float(value.item()) for value in floats if value.size == 1 and value > 0]
    # An eps that is added to a sum of squares is so much smaller beside their mean.
    for eps in (*scalars, *(scalar / x.shape[1] for scalar in scalars), 0.0):
        for kind in ("layernorm", "rmsnorm"):
            if options := _as_norm(kind, eps, x, y):
                if all(
                    value.size == 1 for value in floats
                ):  # One weight serves a row of any length.
                    options |= {k: v[:1] for k, v in options.items() if k != "eps"}
                return Layer(region, kind, options, rows)
    return None


def _candidates(graph: Graph) -> Iterator[Layer | None]:
    for at, node in enumerate(graph.nodes):
        if operator(node) == "Softmax" and node.input[0] in graph.varying:
            yield _whole_softmax(graph, at)
        elif operator(node) in WHOLE_NORMS and node.input[0] in graph.varying:
            yield _whole_norm(graph, at)
    for nested in regions(graph, ROW_ARITHMETIC | REDUCTIONS):
        for region in nested:
            yield _expansion(graph, region)


def row_layers(graph: Graph) -> list[Layer]:
    """Every layer that a softmax or a norm might take, with the largest first. They overlap."""
    with np.errstate(all="ignore"):
        found = list(filter(None, _candidates(graph)))
    return sorted(found, key=lambda layer: -len(layer.region.nodes))
