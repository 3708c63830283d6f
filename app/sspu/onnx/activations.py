"""Recognise element-wise functions by their values, however an exporter has spelt them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from onnx import NodeProto

from sspu_golden.errors import InputError
from sspu_golden.expression.syntax import MAX_LENGTH
from sspu_golden.formats import Array
from sspu_golden.spec.catalogue import catalogue

from .graph import Graph
from .layers import Layer, Region, regions, true_values
from .operators import CURVED, ELEMENTWISE, LIMITS, PRODUCTS, expression, number, operator
from .probes import POINTS, constants_of, precision

_NAMING_POINTS = POINTS[(np.abs(POINTS) <= 100) & ((np.abs(POINTS) >= 1e-4) | (POINTS == 0))]
_NAMING_TOLERANCE = 2e-5
"""Exporters round their constants. GeLU's two forms are ten times as far apart."""

_STEEP_AT_ZERO = ("Log", "Sqrt", "Reciprocal", "Div", "Pow")
_GUARDS = ("Add", "Sub", "Sum", *LIMITS)
"""With a constant, these keep a value away from zero, as an eps does."""


def _values(text: str, x: Array) -> Array:
    return true_values("function", {"expr": text}, x)


@lru_cache(maxsize=1)
def _named_functions() -> dict[str, Array]:
    """The values of each named core, with NaN outside its domain."""
    family, found = catalogue()["function"].family, {}
    for kind, entry in catalogue().items():
        if entry.family == family and kind != "function":
            found[kind] = true_values(kind, {"domain": "-inf,inf"}, _NAMING_POINTS)
    return found


@lru_cache(maxsize=256)
def _nearest_name(text: str) -> tuple[str, float]:
    """The named core whose values are nearest to an expression's, and the relative distance."""
    values, distances = _values(text, _NAMING_POINTS), {}
    scale = np.maximum(np.abs(values), np.maximum(np.abs(_NAMING_POINTS), 1))
    for kind, named in _named_functions().items():
        with np.errstate(invalid="ignore"):
            same = (values == named) | (np.isnan(values) & np.isnan(named))
            apart = np.where(same, 0, np.abs(values - named) / scale)
        distances[kind] = float(np.nan_to_num(apart, nan=np.inf).max())
    return min(distances.items(), key=lambda item: item[1])


def _edge(text: str, outside: float, inside: float) -> str:
    """The last x that has a value, on the way from `inside` to `outside`."""
    for _ in range(4):
        x = np.linspace(outside, inside, 65)
        first = int(np.argmax(~np.isnan(_values(text, x))))
        outside, inside = x[first - 1], x[first]
    return repr(float(inside))


@lru_cache(maxsize=256)
def _domain(text: str) -> str | None:
    """The range outside which an expression has no value, if it has such a range."""
    known = np.flatnonzero(~np.isnan(_values(text, POINTS)))
    if known.size in (0, POINTS.size) or np.ptp(known) >= known.size:
        return None
    first, last = known[0], known[-1]
    low = _edge(text, POINTS[first - 1], POINTS[first]) if first else "-inf"
    high = _edge(text, POINTS[last + 1], POINTS[last]) if last + 1 < POINTS.size else "inf"
    return f"{low},{high}"


def function_options(text: str) -> dict[str, str]:
    """The options of the `function` core that has this expression."""
    try:
        domain = _domain(text)
    except InputError:
        domain = None  # The check of the layer fails likewise, and the report then says why.
    return {"expr": text, "domain": domain} if domain else {"expr": text}


def _is_curved(graph: Graph, node: NodeProto) -> bool:
    varies = [name in graph.varying for name in node.input]
    if operator(node) in PRODUCTS:
        return varies[1] and (varies[0] or operator(node) == "Div")
    return operator(node) in CURVED or operator(node) in LIMITS


def _curved_nodes(graph: Graph, region: Region) -> frozenset[int]:
    return frozenset(at for at in region.nodes if _is_curved(graph, graph.nodes[at]))


def _expression_of(graph: Graph, region: Region) -> str | None:
    constants = constants_of(graph, region)
    if any(value.size != 1 for value in constants.values()):
        return None
    texts: dict[str, str | None] = {name: number(value) for name, value in constants.items()}
    texts |= {region.inputs[0]: "x", "": None}
    text = None
    for node in map(graph.nodes.__getitem__, region.nodes):
        text = expression(node, [texts[name] for name in node.input])
        if text is None or len(text) > MAX_LENGTH:
            return None
        is_bare = text == "x" or text in (texts[name] for name in node.input)
        texts[node.output[0]] = text if is_bare else f"({text})"
    return text


def _name_of(graph: Graph, region: Region, text: str) -> str | None:
    try:
        kind, distance = _nearest_name(text)
    except InputError:
        return None
    rounding = 2 * float(precision(graph, region).eps)
    return kind if distance <= max(_NAMING_TOLERANCE, rounding) else None


def _is_guarded(graph: Graph, inner: Region, outer: Region) -> bool:
    """Whether `outer` adds to `inner` a node that keeps its input away from a pole or an edge."""
    added = [graph.nodes[at] for at in outer.nodes if at not in inner.nodes]
    first = [graph.nodes[at] for at in graph.readers[inner.inputs[0]]]
    return (
        len(added) == 1
        and operator(added[0]) in _GUARDS
        and any(operator(node) in _STEEP_AT_ZERO and _is_curved(graph, node) for node in first)
    )


def _candidates(graph: Graph, nested: Sequence[Region]) -> Iterator[tuple[Layer, bool]]:
    """The layers among regions that end at one node, and whether each begins with a guard."""
    first_curve: frozenset[int] = frozenset()
    inner = None
    for region in nested:
        curved, text = _curved_nodes(graph, region), _expression_of(graph, region)
        if text is None:
            return
        if not curved or text == "x":
            continue
        first_curve = first_curve or curved
        guarded = inner is not None and _is_guarded(graph, inner, region)
        inner = None
        if kind := _name_of(graph, region, text):
            inner = region
            yield Layer(region, kind, expression=text), guarded
        is_clamp = all(operator(graph.nodes[at]) in (*LIMITS, "Relu") for at in curved)
        if guarded or is_clamp or curved == first_curve:
            inner = region
            yield Layer(region, "function", function_options(text), expression=text), guarded


def activation_layers(graph: Graph) -> list[Layer]:
    """Every layer that a function core might take, with the most wanted first. They overlap.

    A layer is a named function, or one other curve with the linear nodes around it. Either takes
    in an eps or a floor before it, which a fixed format between the two would round away.
    """
    found = [pair for nested in regions(graph, ELEMENTWISE) for pair in _candidates(graph, nested)]

    def rank(pair: tuple[Layer, bool]) -> tuple[int, bool, bool, int]:
        layer, guarded = pair
        curves = len(_curved_nodes(graph, layer.region))
        return curves, guarded, layer.kind != "function", len(layer.region.nodes)

    return [layer for layer, _ in sorted(found, key=rank, reverse=True)]
