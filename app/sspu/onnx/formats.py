"""The core for a site: its formats come from the nodes around it, or else from samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Scaled
from sspu_golden.formats.text import parse_fixed

from ..calibration import calibration
from ..cores import Core, core
from .graph import Graph, attributes
from .sites import Site

_CODES: dict[int, tuple[int, bool]] = {
    TensorProto.INT4: (4, True),
    TensorProto.UINT4: (4, False),
    TensorProto.INT8: (8, True),
    TensorProto.UINT8: (8, False),
    TensorProto.INT16: (16, True),
    TensorProto.UINT16: (16, False),
    TensorProto.INT32: (32, True),
}
_HEADROOM, _HEADROOM_BITS = 1.5, 12
"""Other inputs will pass the samples' extremes, and wide formats can afford to allow for that."""


class NeedsSamplesError(InputError):
    """The graph alone does not say enough."""


@dataclass(frozen=True)
class ImportOptions:
    """The options of `sspu import` that shape its cores."""

    bits: int = 16
    max_length: int | None = None
    target: str = "ecp5"


@dataclass(frozen=True)
class Placed:
    """A site and the core that was chosen for it.

    `clipped` has the share of the samples' inputs and results that saturate.
    """

    site: Site
    core: Core
    source: str
    clipped: dict[str, float] | None


def _format(graph: Graph, node: NodeProto, codes: str) -> str | None:
    """The format of the tensor `codes`, beside a QuantizeLinear or a DequantizeLinear."""
    scale = graph.constant(node.input[1])
    zero = graph.constant(node.input[2]) if node.input[2:] and node.input[2] else np.zeros(1)
    kind = _CODES.get(graph.element_type(codes) or attributes(node).get("output_dtype", 0))
    if scale is None or zero is None or scale.size != 1 or kind is None:
        return None
    return Scaled(kind[0], 0, kind[1], scale=float(scale.item()), zero_point=int(zero.item())).text


def stated_formats(graph: Graph, site: Site) -> dict[str, str]:
    found = {}
    before = (
        graph.nodes[graph.producer[site.region.input]]
        if site.region.input in graph.producer
        else None
    )
    if before is not None and before.op_type == "DequantizeLinear":
        found["in_format"] = _format(graph, before, before.input[0])
    after = [graph.nodes[at] for at in graph.readers[site.region.output]]
    formats = {
        _format(graph, n, n.output[0]) if n.op_type == "QuantizeLinear" else None for n in after
    }
    if len(formats) == 1 and site.region.output not in graph.outputs:
        found["out_format"] = formats.pop()
    return {option: text for option, text in found.items() if text}


def _row_options(
    graph: Graph, site: Site, rows: Array | None, settings: ImportOptions
) -> dict[str, Any]:
    if site.rows is None:
        return {}
    arrays = {key: value for key, value in site.options.items() if isinstance(value, np.ndarray)}
    length = site.rows.length(graph.shape(site.region.input))
    length = length or max((a.size for a in arrays.values() if a.size > 1), default=None)
    seen = None if rows is None else rows.shape[-1]
    if length is None and site.TAKES_SHORTER_ROWS:
        length = settings.max_length or (seen and 1 << (seen - 1).bit_length())
    length = length or seen
    if length is None:
        option = "--max-length or --samples" if site.TAKES_SHORTER_ROWS else "--samples"
        raise NeedsSamplesError(f"the model leaves the length of its rows open; give {option}")
    return {"length": length} | {k: a.repeat(length) for k, a in arrays.items() if a.size == 1}


def place(
    graph: Graph, site: Site, name: str, tensor: Array | None, settings: ImportOptions
) -> Placed:
    """`tensor` is what the samples give the site."""
    values = site.rows.gathered(tensor) if site.rows and tensor is not None else tensor
    stated = stated_formats(graph, site)
    options = site.defaults(settings.bits, stated) | site.options | stated
    options |= _row_options(graph, site, values, settings)
    options |= {"name": name, "target": settings.target}
    source = ("samples", "model and samples", "model")[len(stated)]
    if values is not None:
        headroom = _HEADROOM if settings.bits >= _HEADROOM_BITS else 1
        found = calibration(site.kind, values, settings.bits, options, headroom=headroom)
        return Placed(site, found.core, source, found.clipped_shares())
    if "in_format" in options and "out_format" in options:
        return Placed(site, core(site.kind, **options), "model", None)
    fmt = parse_fixed(options["in_format"]) if "in_format" in options else None
    if fmt and site.rows is None and fmt.bits <= 16:
        every_input = fmt.values(np.arange(fmt.min, fmt.max + 1))
        return Placed(
            site, calibration(site.kind, every_input, settings.bits, options).core, "model", None
        )
    raise NeedsSamplesError(
        "no QuantizeLinear and DequantizeLinear give its formats; give --samples"
    )
