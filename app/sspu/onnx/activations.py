"""Recognise element-wise functions by their values, however an exporter has spelt them."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec.catalogue import catalogue, make_spec

from .graph import Graph, attributes, operands
from .operators import CURVED, LINEAR, PRODUCTS, expression, number
from .sites import Region, Site, regions

_LONGEST = 1000
_FAR = np.geomspace(24, 1e6, 40)
_PROBES = np.r_[-_FAR, np.linspace(-24, 24, 769) + 2.0**-7, _FAR]
_FORMATS = {"in_format": "u8/0", "out_format": "8/0"}  # True values do not depend on these.
_TOLERANCE = 2e-5
"""Exporters round their constants. GeLU's two forms are twenty times as far apart."""


def _values(kind: str, **options: str) -> Array:
    with np.errstate(all="ignore"):
        spec = make_spec(kind, **options, **_FORMATS).for_jobs()
        return np.asarray(spec.true_values(_PROBES))


@cache
def _named_functions() -> dict[str, Array]:
    family = catalogue()["function"].family
    kinds = (kind for kind, entry in catalogue().items() if entry.family == family)
    return {kind: _values(kind) for kind in kinds if kind != "function"}


def _name_of(text: str) -> str | None:
    """The named core with this expression's values, wherever the expression has any."""
    values = _values("function", expr=text)
    known = np.isfinite(values)
    for kind, named in _named_functions().items():
        if known.any() and np.allclose(values[known], named[known], _TOLERANCE, _TOLERANCE):
            return kind
    return None


def _is_curved(graph: Graph, region: Region) -> bool:
    for node in map(graph.nodes.__getitem__, region.nodes):
        varies = [name in graph.varying for name in node.input]
        curved_product = (
            node.op_type in PRODUCTS and varies[1] and (varies[0] or node.op_type == "Div")
        )
        if node.op_type in CURVED or curved_product:
            return True
    return False


def _expression_of(graph: Graph, region: Region) -> str | None:
    texts: dict[str, str | None] = {region.input: "x", "": None}
    text = None
    for node in map(graph.nodes.__getitem__, region.nodes):
        for name in set(operands(node)) - texts.keys():
            value = np.asarray(graph.constant(name))
            if value.size != 1 or not np.isfinite(value).all():
                return None
            texts[name] = number(value)
        text = expression(node.op_type, [texts[name] for name in operands(node)], attributes(node))
        if text is None or len(text) > _LONGEST:
            return None
        texts[node.output[0]] = text if text == "x" else f"({text})"
    return text


def activation_sites(graph: Graph) -> Iterator[Site]:
    """Each region that is a named function, and each smallest one that is some other curve."""
    for region in regions(graph, LINEAR | PRODUCTS | CURVED):
        text = _expression_of(graph, region) if _is_curved(graph, region) else None
        try:
            kind = text and _name_of(text)
        except InputError:
            kind = None  # Making its core will fail likewise, and the report then says why.
        if kind:
            yield Site(region, kind)
        elif text and region.is_smallest:
            yield Site(region, "function", {"expr": text})
