"""Recognise softmax and the norms: single nodes by name, and expansions by their values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sspu_golden.formats import Array

from .graph import Graph, attributes, operands
from .operators import REDUCTIONS, ROW_ARITHMETIC, WHOLE_NORMS
from .sites import Region, RowAxes, Site, regions

_PROBE_LENGTH = 12
_PROBE_SIZES = np.array([1, 1, 1, 1, 4, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8])[:, None]
"""Rows with small deviations show where eps is added, and how large it is."""
_TOLERANCE, _NOISE = 1e-6, 1e-12


class _SoftmaxSite(Site):
    TAKES_SHORTER_ROWS = True

    def defaults(self, bits: int, stated: dict[str, str]) -> dict[str, Any]:
        # Other inputs may be padded where the samples are not, and may have any peak.
        return {"mask": "in_format" not in stated, "out_format": f"u{bits}/{bits}"}


def _single_node(graph: Graph, at: int) -> Site | None:
    node, given = graph.nodes[at], attributes(graph.nodes[at])
    region = Region((at,), node.input[0], node.output[0])
    if node.op_type == "Softmax":
        flattens = graph.opset < 13
        return _SoftmaxSite(
            region, "softmax", rows=RowAxes(given.get("axis", 1 if flattens else -1), flattens)
        )
    named = {
        key: name for key, name in zip(("weight", "bias"), node.input[1:], strict=False) if name
    }
    arrays = {key: graph.constant(name) for key, name in named.items()}
    statistics_used = any(graph.readers[name] or name in graph.outputs for name in node.output[1:])
    if statistics_used or any(array is None for array in arrays.values()):
        return None
    options: dict[str, Any] = {key: np.asarray(a, np.float64).ravel() for key, a in arrays.items()}
    options["eps"] = given.get("epsilon", 1e-5)
    return Site(region, WHOLE_NORMS[node.op_type], options, RowAxes(given.get("axis", -1), True))


def _reduces_last_axis(graph: Graph, at: int) -> bool:
    node, given = graph.nodes[at], attributes(graph.nodes[at])
    axes = graph.constant(node.input[1]) if node.input[1:] else given.get("axes")
    last = (-1, len(graph.shape(node.input[0]) or ()) - 1)
    return (
        axes is not None
        and np.size(axes) == 1
        and np.ravel(axes)[0] in last
        and given.get("keepdims", 1)
    )


def _constants(graph: Graph, region: Region) -> dict[str, Array] | None:
    """The scalars and row vectors in a region. None if it has others, or reduces another axis."""
    found = {}
    for at in region.nodes:
        node = graph.nodes[at]
        if node.op_type in REDUCTIONS:
            if not _reduces_last_axis(graph, at):
                return None
            continue
        for name in set(operands(node)) - graph.varying:
            value = np.atleast_1d(np.asarray(graph.constant(name), np.float64))
            if value.size != value.shape[-1]:
                return None
            found[name] = value.ravel()
    return found


def _evaluate(graph: Graph, region: Region, values: dict[str, Array]) -> Array:
    for node in map(graph.nodes.__getitem__, region.nodes):
        if reduce := REDUCTIONS.get(node.op_type):
            values[node.output[0]] = reduce(values[node.input[0]], axis=-1, keepdims=True)
        else:
            values[node.output[0]] = ROW_ARITHMETIC[node.op_type](*map(values.get, operands(node)))
    return values[region.output]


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


def _expansion(graph: Graph, region: Region) -> Site | None:
    constants = _constants(graph, region)
    lengths = {value.size for value in (constants or {}).values()} - {1}
    if constants is None or len(lengths) > 1:
        return None
    known = max(lengths, default=RowAxes().length(graph.shape(region.input)))
    length = known or _PROBE_LENGTH
    x = (np.random.default_rng(0).normal(size=(_PROBE_SIZES.size, length)) + 1) * _PROBE_SIZES
    x[0], x[2] = 0, -x[1]
    y = _evaluate(graph, region, {region.input: x, **constants})
    if y.shape != x.shape:
        return None
    if np.allclose(y, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), _TOLERANCE, 0):
        return _SoftmaxSite(region, "softmax", rows=RowAxes())
    if not known and any(graph.nodes[at].op_type == "ReduceSum" for at in region.nodes):
        return None  # As a norm, its weight would depend on the length.
    scalars = [value.item() for value in constants.values() if value.size == 1 and value > 0]
    for kind in ("layernorm", "rmsnorm"):
        for eps in (*scalars, 0.0):
            if options := _as_norm(kind, eps, x, y):
                if not lengths:  # One weight and one bias serve a row of any length.
                    options |= {k: v[:1] for k, v in options.items() if k != "eps"}
                return Site(region, kind, options, RowAxes())
    return None


def row_sites(graph: Graph) -> Iterator[Site]:
    for at, node in enumerate(graph.nodes):
        is_whole = node.op_type == "Softmax" or node.op_type in WHOLE_NORMS
        if is_whole and node.input[0] in graph.varying and (site := _single_node(graph, at)):
            yield site
    for region in regions(graph, ROW_ARITHMETIC | REDUCTIONS):
        if any(graph.nodes[at].op_type in REDUCTIONS for at in region.nodes):
            with np.errstate(all="ignore"):
                site = _expansion(graph, region)
            if site:
                yield site
