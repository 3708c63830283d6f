"""The check that a core computes what its nodes compute: onnxruntime runs those nodes on probes."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array

from ..cores import Core
from .graph import Graph
from .layers import Layer, Region, RowAxes
from .runtime import Subgraph

Probe = list[Array]
"""A tensor for each input of a layer."""

ULPS = 16
"""How far the two may differ, in units in the last place of the largest value on the way."""

_SIZES = np.r_[
    np.geomspace(1e-37, 1e-4, 34), np.geomspace(1e-4, 1e6, 121), 10.0 ** np.arange(7, 39)
]
POINTS = np.unique(np.r_[-_SIZES, np.linspace(-24, 24, 769), _SIZES])
"""The probes of an element-wise layer, in order: zero, tiny, huge, and a fine grid between."""

_ROW_SIZES = np.r_[0, 2.0 ** np.array([-60, -40, -20, -14, -10, -7, -5, -3, -1, 2, 6, 12, 30, 56])]
_OPEN_LENGTHS = (7, 12)
_FORMULA_PROBES, _FEWEST_FOR_A_CHANNEL = 1 << 13, 16
_EVERYDAY = 24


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


def _formula_probes(graph: Graph, layer: Layer) -> Iterator[Probe]:
    """Each operand in turn takes the points, spread over the channels. The others are small."""
    random, inputs = np.random.default_rng(0), layer.region.inputs
    axis = layer.rows.axis if layer.rows else -1
    shape = [1] * max(len(graph.shape(layer.region.output) or ()), 1 - axis)
    shape[0] = max(_FORMULA_PROBES // layer.channels, _FEWEST_FOR_A_CHANNEL)
    shape[axis] = layer.channels
    for swept in inputs:
        points = random.permutation(np.resize(POINTS, math.prod(shape))).reshape(shape)
        yield [points if name == swept else random.uniform(-1, 1, shape) for name in inputs]


def _probes(graph: Graph, layer: Layer) -> Iterator[list[Probe]]:
    """Lists of probes of one shape."""
    region, rows = layer.region, layer.rows
    if layer.kind == "formula":
        yield list(_formula_probes(graph, layer))
        return
    if rows is None:
        rank = len(graph.shape(region.inputs[0]) or (None,))
        yield [[POINTS.reshape((1,) * (rank - 1) + (-1,))]]
        return
    # Below this, squares underflow, and the nodes no longer compute any function well.
    least = float(precision(graph, region).tiny) ** 0.5
    for shape in row_shapes(graph, region, rows):
        tensor = rows.restored(_whole_rows(rows.gathered(np.empty(shape)).shape), shape)
        yield [[tensor * size] for size in _ROW_SIZES if not 0 < size < least]


def _run(graph: Graph, layer: Layer, probes: list[Probe]) -> list[Array]:
    """As matrices: each input, onnxruntime's results, and the largest value that each one met."""
    region, nodes = layer.region, [graph.nodes[at] for at in layer.region.nodes]
    subgraph = Subgraph(graph.runtime, nodes, [node.output[0] for node in nodes])
    constants, found = constants_of(graph, region), []
    for probe in probes:
        feeds = {n: x.astype(graph.dtype(n)) for n, x in zip(region.inputs, probe, strict=True)}
        tensors = subgraph.run(feeds | constants)
        if tensors[region.output].shape != probe[0].shape:
            raise InputError("it changes the shape of its input")
        every = np.broadcast_arrays(*feeds.values(), *tensors.values())
        largest = layer.matrix(np.max([np.abs(t.astype(np.float64)) for t in every], axis=0))
        if not layer.is_elementwise:
            largest[:] = largest.max(axis=1, keepdims=True)
        found.append([*map(layer.matrix, (*feeds.values(), tensors[region.output])), largest])
    return [np.concatenate(parts).astype(np.float64) for parts in zip(*found, strict=True)]


def _ulps(info: Any, sizes: Array) -> Array:
    return np.asarray(ULPS * float(info.eps) * 2 ** np.floor(np.log2(sizes)))


def _first(wrong: Array, inputs: list[Array]) -> str:
    return " and ".join(f"{x[wrong][0]:.6g}" for x in inputs)


def _require_agreement(graph: Graph, layer: Layer, probes: list[Probe]) -> None:
    *inputs, y, largest = _run(graph, layer, probes)
    finite, info = np.isfinite(largest), precision(graph, layer.region)
    if not inputs[0][finite].any():
        raise InputError("its nodes have no finite result to compare")
    # A formula's activation has passed by itself already, and may be a single node.
    least = 1 if len(layer.region.nodes) == 1 or layer.kind == "formula" else float(info.tiny)
    true = layer.true_values(*(np.where(finite, x, 1) for x in inputs))
    wrong = finite & ~(np.abs(true - y) <= _ulps(info, np.maximum(largest, least)))
    if wrong.any():
        raise InputError(
            f"at a probe of {_first(wrong, inputs)}, onnxruntime gives {y[wrong][0]:.8g} "
            f"and the core would give {true[wrong][0]:.8g}"
        )


def require_sound_steps(graph: Graph, layer: Layer, core: Core) -> None:
    """Refuse a formula in floats that loses its value on the way, as one that overflows does."""
    fmt = core._spec.for_jobs().result
    info = ml_dtypes.finfo(fmt.dtype)
    for probe in _formula_probes(graph, layer):
        operands = [layer.matrix(x).clip(-_EVERYDAY, _EVERYDAY).astype(fmt.dtype) for x in probe]
        inputs = [x.astype(np.float64) for x in operands]
        true, results = layer.true_values(*inputs), core.dequantize(core.model(*operands))
        with np.errstate(all="ignore"):
            limit = _ulps(info, np.abs([*inputs, true]).max(axis=0, initial=1))
            wrong = (np.abs(true) < float(info.max) / 2) & ~(np.abs(results - true) <= limit)
        if wrong.any():
            raise InputError(
                f"at a probe of {_first(wrong, inputs)}, its steps in {fmt.name} give "
                f"{results[wrong][0]:.6g} in place of {true[wrong][0]:.6g}"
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
