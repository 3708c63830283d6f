"""The core to ask for at a layer. Its formats come from the model, or else from the samples."""

import math
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import FP16, Array, Fixed

from ..cores import Core
from .activations import function_options
from .graph import Graph
from .layers import Layer
from .observation import Observed
from .operators import LIMITS, RESHAPES, operator
from .planning import ImportOptions, Request
from .probes import POINTS
from .quantizers import Quantizer, has_several_scales, quantizer_after, quantizer_before

_MOST_LISTED_BITS, _FEWEST_LISTED = 16, 64
_MOST_NEAREST_BITS = 12
"""Up to this input width, a core between two of the model's formats gives the nearest code."""


class NeedsSamplesError(InputError):
    """The graph alone does not say enough."""


@dataclass(frozen=True)
class Choice:
    """A layer's request, and for the report, where its formats come from."""

    request: Request
    source: str
    uses_samples: bool


def _codes(fmt: Fixed) -> Array:
    """Every code, or an even spread of them that has zero."""
    spread = np.linspace(fmt.min, fmt.max, 1 << min(fmt.bits, _MOST_LISTED_BITS))
    return np.union1d(spread.round().astype(np.int64), [fmt.zero])


def _length(graph: Graph, layer: Layer, observed: Observed | None, longest: int | None) -> int:
    if layer.rows is None:
        return 1
    if length := layer.fixed_length(graph) or (longest if layer.takes_shorter_rows else None):
        return length
    if observed is None or not observed.lengths:
        raise NeedsSamplesError("the model leaves the length of its rows open; give --samples")
    if len(observed.lengths) > 1:
        raise InputError("its rows differ in length")
    return max(observed.lengths)


def _as_quantized(layer: Layer, before: Quantizer | None, after: Quantizer) -> Request:
    """An activation whose core rounds and saturates as the quantiser after it does."""
    assert layer.expression
    values = layer.true_values(before.format.values(_codes(before.format)) if before else POINTS)
    values = values[~np.isnan(values)]
    text = after.around(layer.expression, values.min(initial=0), values.max(initial=0))
    if text == layer.expression:
        return Request(layer.kind, layer.options)
    return Request("function", function_options(text))


def _formula_as_quantized(layer: Layer, after: Quantizer) -> Request:
    """A formula is within 1 LSB and no nearer, so it does not matter how a tie is broken."""
    after = replace(after, rounding="HALF_EVEN") if after.rounding.startswith("HALF") else after
    text = after.around(layer.options["expr"], -math.inf, math.inf)
    return Request("formula", layer.options | {"expr": text})


def _quantizers(graph: Graph, layer: Layer) -> list[Quantizer | None]:
    """Those of the inputs and the output, without any whose scales the layer has not kept."""
    found = [quantizer_before(graph, name) for name in layer.region.inputs]
    found.append(quantizer_after(graph, layer.region.output))
    pairs = zip_longest(found, layer.channel_scales)
    return [q if q and q.channels == kept else None for q, kept in pairs]


def loses_scales(graph: Graph, layer: Layer) -> bool:
    """Whether the model has a scale for each channel at an end where the core has just one."""
    stated = has_several_scales(graph, layer.region.inputs, layer.region.output)
    return any(several and not kept for several, kept in zip_longest(stated, layer.channel_scales))


def _every_input(layer: Layer, fmt: Fixed) -> Array:
    """A column for each channel. With many of those, it is an even spread of the inputs."""
    values = fmt.values(_codes(fmt))
    rows = min(values.size, max((1 << _MOST_LISTED_BITS) // layer.channels, _FEWEST_LISTED))
    spread = values[np.linspace(0, values.size - 1, rows).round().astype(np.int64)]
    return np.repeat(spread[:, None], layer.channels, axis=1)


def choose(
    graph: Graph, layer: Layer, observed: Observed | None, settings: ImportOptions
) -> Choice:
    length = _length(graph, layer, observed, settings.max_length)
    common: dict[str, Any] = {"target": settings.target}
    if layer.rows is None or length % settings.lanes == 0:
        common["lanes"] = settings.lanes
    if settings.dtype:
        typed = layer.options_for(length) | common | {"in_format": settings.dtype}
        return Choice(Request(layer.kind, typed), "--dtype", False)

    *before, after = _quantizers(graph, layer)
    operands = [quantizer.format for quantizer in filter(None, before)] if all(before) else []
    wanted, remark = Request(layer.kind, layer.options_for(length)), ""
    if after and not after.matches_a_core:
        if layer.expression:
            wanted = _as_quantized(layer, before[0], after)
        elif layer.kind == "formula":
            wanted = _formula_as_quantized(layer, after)
        else:
            remark = f"; it wants codes {after.low} to {after.high}, rounded {after.rounding}"

    options = wanted.options | common
    if operands:
        options["in_format"] = ",".join(fmt.text for fmt in operands)
    if layer.kind == "softmax":
        # Other inputs may be padded where the samples are not, and may have any peak.
        options |= {"mask": not operands, "out_format": f"u{settings.bits}/{settings.bits}"}
    if after:
        options["out_format"] = after.format.text
    bits = sum(fmt.bits for fmt in operands)
    if layer.expression and after and 0 < bits <= _MOST_NEAREST_BITS:
        options["max_error"] = 0.5

    if operands and "out_format" in options:
        return Choice(Request(wanted.kind, options), "model" + remark, False)
    if observed is not None:
        source = "model and samples" if operands or after else "samples"
        return Choice(Request(wanted.kind, options, observed.inputs()), source + remark, True)
    if layer.is_elementwise and len(operands) == 1 and bits <= _MOST_LISTED_BITS:
        every_input = _every_input(layer, operands[0])
        return Choice(Request(wanted.kind, options, (every_input,)), "model", False)
    if loses_scales(graph, layer):
        raise NeedsSamplesError(
            "it cannot keep a scale for each channel; give --samples or --dtype"
        )
    raise NeedsSamplesError("the model does not state its formats; give --samples or --dtype")


def _is_divisor(graph: Graph, name: str, lsb: float) -> bool:
    """Whether the model divides by this tensor, with at most an eps or a floor below `lsb`."""
    for node in graph.reader_nodes(name):
        others = [graph.constant(other) for other in node.input if other and other != name]
        if operator(node) == "Div" and node.input[1] == name and node.input[0] in graph.varying:
            return True
        is_moved = operator(node) in (*RESHAPES, "Cast")
        is_barely_guarded = operator(node) in ("Add", *LIMITS) and any(
            value is not None and (np.abs(value) < lsb).any() for value in others
        )
        if (is_moved or is_barely_guarded) and _is_divisor(graph, node.output[0], lsb):
            return True
    return False


def require_no_zero_divisor(graph: Graph, layer: Layer, core: Core) -> None:
    """Refuse a core that rounds a small divisor to zero, where the model's quotient is finite."""
    spec = core._spec.for_jobs()
    operand, result = next(iter(spec.operands.values())), spec.result
    if isinstance(operand, Fixed) and isinstance(result, Fixed):
        lsb, inputs = float(result.step), _codes(operand)
    elif result == FP16:
        lsb, inputs = (
            float(np.finfo(np.float16).smallest_subnormal),
            FP16.from_bits(np.arange(1 << 16)),
        )
    else:
        return  # bf16 has the range of the model's own numbers.
    if not _is_divisor(graph, layer.region.output, lsb):
        return
    if layer.expression is None or (core.dequantize(core.model(inputs)) == 0).any():
        raise InputError(f"the model divides by its result, which {result.text} can round to zero")
