"""The check that a core computes what its nodes compute: onnxruntime runs those nodes on probes."""

import itertools
from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from .graph import Graph
from .layers import Layer, Region, RowAxes
from .runtime import Subgraph

ULPS = 16
"""How far the two may differ, in units in the last place of the largest value on the way."""

_SIZES = np.r_[
    np.geomspace(1e-37, 1e-4, 34), np.geomspace(1e-4, 1e6, 121), 10.0 ** np.arange(7, 39)
]
POINTS = np.unique(np.r_[-_SIZES, np.linspace(-24, 24, 769), _SIZES])
"""The probes of an element-wise layer, in order: zero, tiny, huge, and a fine grid between."""

_ROW_SIZES = np.r_[0, 2.0 ** np.array([-60, -40, -20, -14, -10, -7, -5, -3, -1, 2, 6, 12, 30, 56])]
_OPEN_LENGTHS = (7, 12)


def constants_of(graph: Graph, region: Region) -> dict[str, Array]:
    names = (name for at in region.nodes for name in graph.nodes[at].input if name)
    values = {name: graph.constant(name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def precision(graph: Graph, region: Region) -> Any:
    """The `finfo` of the coarsest floating-point type that a region's values pass through."""
    names = (*region.inputs, *(graph.nodes[at].output[0] for at in region.nodes))
    types = (ml_dtypes.finfo(graph.dtype(name)) for name in names if graph.holds_floats(name))
    return max(types, key=lambda info: float(info.eps))


def row_shapes(graph: Graph, region: Region, rows: RowAxes) -> Iterator[tuple[int, ...]]:
    """Small shapes that the nodes accept, with no two axes alike unless the model demands it.

    There are two if the length of a row is open.
    """
    floats = [value for value in constants_of(graph, region).values() if value.dtype.kind != "i"]
    fewest = max(3, rows.axis + 2, -rows.axis, *(value.ndim for value in floats))
    declared = graph.shape(region.inputs[0]) or (None,) * fewest
    along = rows.among(len(declared))
    try:
        least = np.broadcast_shapes((1,) * len(declared), *(value.shape for value in floats))
    except ValueError as error:
        raise InputError("the shapes of its constants do not fit together") from error
    if not along or len(least) > len(declared):
        raise InputError("its axis or its weights do not fit its input")
    fixed = {axis: size for axis, size in enumerate(least) if size > 1}
    fixed |= {axis: n for axis, n in enumerate(declared) if n and (n == 1 or axis in along)}
    is_open = any(axis not in fixed for axis in along)
    for length in _OPEN_LENGTHS if is_open else _OPEN_LENGTHS[:1]:
        sizes = {along[-1]: length} | fixed
        spare = (size for size in itertools.count(2) if size not in sizes.values())
        yield tuple(sizes.get(axis) or next(spare) for axis in range(len(declared)))


def _whole_rows(shape: tuple[int, ...]) -> Array:
    """Rows of small whole numbers with a whole mean, so that even long sums over them are exact."""
    random, pairs = np.random.default_rng(0), (*shape[:-1], shape[-1] // 2)
    swings = random.integers(1, 7, pairs) * random.choice((-1, 1), pairs)
    values = np.zeros(shape)
    values[..., 1::2], values[..., :-1:2] = swings, -swings
    return np.asarray(values + random.integers(1, 3, (*shape[:-1], 1)))


def _probes(graph: Graph, layer: Layer) -> Iterator[list[Array]]:
    """Lists of tensors of one shape."""
    region, rows = layer.region, layer.rows
    if rows is None:
        rank = len(graph.shape(region.inputs[0]) or (None,))
        yield [POINTS.reshape((1,) * (rank - 1) + (-1,))]
        return
    # Below this, squares underflow, and the nodes no longer compute any function well.
    least = float(precision(graph, region).tiny) ** 0.5
    for shape in row_shapes(graph, region, rows):
        tensor = rows.restored(_whole_rows(rows.gathered(np.empty(shape)).shape), shape)
        yield [tensor * size for size in _ROW_SIZES if not 0 < size < least]


def _run(graph: Graph, layer: Layer, probes: list[Array]) -> tuple[Array, Array, Array]:
    """As matrices: the inputs, onnxruntime's results, and the largest value that each row met."""
    region, nodes = layer.region, [graph.nodes[at] for at in layer.region.nodes]
    subgraph = Subgraph(graph.runtime, nodes, [node.output[0] for node in nodes])
    (name,), constants, found = region.inputs, constants_of(graph, region), []
    for probe in probes:
        x = probe.astype(graph.dtype(name))
        tensors = subgraph.run({name: x, **constants})
        if tensors[region.output].shape != x.shape:
            raise InputError("it changes the shape of its input")
        sizes = [np.abs(t.astype(np.float64)) for t in np.broadcast_arrays(x, *tensors.values())]
        largest = layer.matrix(np.max(sizes, axis=0)).max(axis=1, keepdims=True)
        found.append((layer.matrix(x), layer.matrix(tensors[region.output]), largest))
    x, y, largest = (np.concatenate(parts).astype(np.float64) for parts in zip(*found, strict=True))
    return x, y, largest


def _require_agreement(graph: Graph, layer: Layer, probes: list[Array]) -> None:
    x, y, largest = _run(graph, layer, probes)
    finite = np.isfinite(largest[:, 0])
    if not x[finite].any():
        raise InputError("its nodes have no finite result to compare")
    x, y, largest, info = x[finite], y[finite], largest[finite], precision(graph, layer.region)
    least = 1 if len(layer.region.nodes) == 1 else float(info.tiny)
    ulp = float(info.eps) * 2 ** np.floor(np.log2(np.maximum(largest, least)))
    true = layer.true_values(x)
    wrong = ~(np.abs(true - y) <= ULPS * ulp)
    if wrong.any():
        raise InputError(
            f"at a probe of {x[wrong][0]:.6g}, onnxruntime gives {y[wrong][0]:.8g} "
            f"and the core would give {true[wrong][0]:.8g}"
        )


def disagreement(graph: Graph, layer: Layer) -> str | None:
    """Why the layer's core cannot stand for its nodes, or None if it can."""
    try:
        with np.errstate(all="ignore"):
            for probes in _probes(graph, layer):
                _require_agreement(graph, layer, probes)
    except InputError as error:
        return f"as {layer.kind}: {error}"
    return None
