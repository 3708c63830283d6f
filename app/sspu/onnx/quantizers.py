"""The formats that a model states itself, with ONNX's quantising nodes or with QONNX's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from onnx import NodeProto, TensorProto

from sspu_golden.formats import Fixed, Scaled

from .channels import ChannelScales
from .graph import Graph
from .operators import DEQUANTIZE, QONNX_QUANT, QUANTIZE, RESHAPES, attributes, number, operator
from .qonnx_nodes import rounding_mode

_CONTAINERS: dict[int, Fixed] = {
    TensorProto.INT4: Fixed(4),
    TensorProto.UINT4: Fixed(4, signed=False),
    TensorProto.INT8: Fixed(8),
    TensorProto.UINT8: Fixed(8, signed=False),
    TensorProto.INT16: Fixed(16),
    TensorProto.UINT16: Fixed(16, signed=False),
    TensorProto.INT32: Fixed(32),
}

_NUDGE = 2.0**-20
_OFFSETS = {
    "HALF_EVEN": (0, 0),
    "HALF_UP": (-_NUDGE, _NUDGE),
    "HALF_DOWN": (_NUDGE, -_NUDGE),
    "FLOOR": (_NUDGE - 0.5, _NUDGE - 0.5),
    "CEIL": (0.5 - _NUDGE, 0.5 - _NUDGE),
    "UP": (_NUDGE - 0.5, 0.5 - _NUDGE),
    "DOWN": (0.5 - _NUDGE, _NUDGE - 0.5),
}
"""The LSBs to add to a negative and to a positive code, so that the nearest code is the mode's."""


@dataclass(frozen=True)
class Quantizer:
    """A format, the codes from `low` to `high` that the model uses of it, and how it rounds.

    With a scale for each of some `channels`, the format is that of the bare codes.
    """

    format: Fixed
    low: int
    high: int
    rounding: str = "HALF_EVEN"
    channels: ChannelScales | None = None

    @property
    def matches_a_core(self) -> bool:
        """Whether it rounds and saturates just as a core does."""
        ends = self.format.min, self.format.max
        return (self.low, self.high) == ends and self.rounding == "HALF_EVEN"

    @property
    def has_binary_steps(self) -> bool:
        scales = self.channels.scales if self.channels else ()
        return self.format.has_binary_step and all(math.frexp(s)[0] == 0.5 for s in scales)

    def around(self, text: str, least: float, most: float) -> str:
        """An expression whose nearest code is the one that this quantiser gives to `text`.

        The values of `text` lie from `least` to `most`.
        """
        fmt, step = self.format, float(self.format.step)
        below, above = (step * offset for offset in _OFFSETS[self.rounding])
        if below != above:
            zero = number(fmt.values(0))
            text = f"({text}) + ({number(below)} if ({text}) < {zero} else {number(above)})"
        elif above:
            text = f"({text}) + {number(above)}"
        low, high = fmt.values([self.low, self.high])
        if self.low > fmt.min and least + below <= low - step / 2:
            text = f"max({text}, {number(low)})"
        if self.high < fmt.max and most + above >= high + step / 2:
            text = f"min({text}, {number(high)})"
        return text


def _scalar(graph: Graph, node: NodeProto, place: int, default: float | None) -> float | None:
    """The one value that all of a constant input has. `default` is for an input left out."""
    if len(node.input) <= place or not node.input[place]:
        return default
    value = graph.constant(node.input[place])
    values = np.unique([] if value is None else value.astype(np.float64))
    return float(values[0]) if values.size == 1 and np.isfinite(values[0]) else None


def _with_scale(codes: Fixed, scale: float | None, zero: float | None) -> Fixed | None:
    if scale is None or zero is None or scale <= 0 or zero % 1:
        return None
    if not codes.min <= zero <= codes.max:
        return None
    mantissa, exponent = math.frexp(scale)
    if mantissa == 0.5 and not zero and -32 <= 1 - exponent <= 64:
        return Fixed(codes.bits, 1 - exponent, codes.signed)
    return Scaled(codes.bits, 0, codes.signed, scale=scale, zero_point=int(zero))


def _channel_scales(graph: Graph, node: NodeProto) -> ChannelScales | None:
    """A quantising node's scales and zero points, if they differ along one axis of its tensor."""
    scale = graph.constant(node.input[1])
    zero = graph.constant(node.input[2]) if any(node.input[2:3]) else np.zeros(())
    if scale is None or zero is None or attributes(node).get("block_size"):
        return None
    if min(scale.size, zero.size) > 1 and scale.shape != zero.shape:
        return None
    scale, zero = np.broadcast_arrays(scale.astype(np.float64), zero.astype(np.float64))
    is_sound = np.isfinite([scale, zero]).all() and (scale > 0).all() and not (zero % 1).any()
    if not is_sound or scale.size < 2 or scale.size not in scale.shape:
        return None
    shape = graph.shape(node.input[0])
    if operator(node) in QONNX_QUANT:
        axis = scale.shape.index(scale.size) - scale.ndim
    elif (axis := attributes(node).get("axis", 1)) >= 0:
        axis -= len(shape or ())
    if axis >= 0 or (shape is not None and (len(shape) < -axis or shape[axis] == 1)):
        return None
    return ChannelScales(axis, tuple(scale.ravel().tolist()), tuple(zero.ravel().tolist()))


def _scaling(
    graph: Graph, node: NodeProto
) -> tuple[float | None, float | None, ChannelScales | None]:
    """The scale and the zero point of a node's format, and those of its channels if they differ."""
    scale, zero = _scalar(graph, node, 1, None), _scalar(graph, node, 2, 0)
    if None in (scale, zero) and (channels := _channel_scales(graph, node)):
        return 1, 0, channels
    return scale, zero, None


def _narrowest(low: int, high: int) -> Fixed:
    if low >= 0:
        return Fixed(max(high.bit_length(), 2), signed=False)
    return Fixed(max((-low - 1).bit_length(), max(high, 1).bit_length()) + 1)


def _linear(graph: Graph, node: NodeProto, codes: str, clip: NodeProto | None) -> Quantizer | None:
    """Of a QuantizeLinear or a DequantizeLinear, whose `codes` may pass through a Clip."""
    container = _CONTAINERS.get(graph.element_type(codes))
    scale, zero, channels = _scaling(graph, node)
    if container is None or zero is None:
        return None
    low, high = container.min, container.max
    if clip is not None:
        limits = _scalar(graph, clip, 1, low), _scalar(graph, clip, 2, high)
        if limits[0] is None or limits[1] is None:
            return None
        low, high = int(limits[0]), int(limits[1])
        container = _narrowest(min(low, int(zero)), max(high, int(zero)))
    fmt = _with_scale(container, scale, zero)
    return Quantizer(fmt, low, high, channels=channels) if fmt else None


def _qonnx(graph: Graph, node: NodeProto) -> Quantizer | None:
    (scale, zero, channels), bits = _scaling(graph, node), _scalar(graph, node, 3, None)
    if bits not in range(2, 33) or rounding_mode(node) not in _OFFSETS:
        return None
    signed, narrow = attributes(node).get("signed", 1), attributes(node).get("narrow", 0)
    fmt = _with_scale(Fixed(int(bits or 0), signed=bool(signed)), scale, zero)
    if fmt is None:
        return None
    low, high = (fmt.min + narrow, fmt.max) if signed else (fmt.min, fmt.max - narrow)
    return Quantizer(fmt, low, high, rounding_mode(node), channels)


def _source(graph: Graph, name: str) -> tuple[NodeProto | None, set[str]]:
    """The node that makes a tensor's values, and the operators that have moved them since."""
    node, moves = graph.maker(name), set()
    while node is not None and operator(node) in RESHAPES:
        moves.add(operator(node))
        node = graph.maker(node.input[0])
    return node, moves


def has_several_scales(graph: Graph, inputs: Sequence[str], output: str) -> list[bool]:
    """For each end of a layer, whether it is quantised with several scales or zero points."""

    def has_several(node: NodeProto | None) -> bool:
        if node is None or operator(node) not in (*QUANTIZE, *DEQUANTIZE, *QONNX_QUANT):
            return False
        constants = (graph.constant(name) for name in node.input[1:3] if name)
        return any(value is not None and np.unique(value).size > 1 for value in constants)

    before = [has_several(_source(graph, name)[0]) for name in inputs]
    return [*before, any(map(has_several, graph.reader_nodes(output)))]


def quantizer_before(graph: Graph, name: str) -> Quantizer | None:
    """The quantiser whose values a tensor holds."""
    node, moves = _source(graph, name)
    found = _as_dequantizer(graph, node)
    has_lost_its_channels = found and found.channels and moves - {"Identity"}
    return None if has_lost_its_channels else found


def _as_dequantizer(graph: Graph, node: NodeProto | None) -> Quantizer | None:
    if node is not None and operator(node) in QONNX_QUANT:
        return _qonnx(graph, node)
    if node is None or operator(node) not in DEQUANTIZE:
        return None
    before = graph.maker(node.input[0])
    clip = before if before is not None and operator(before) == "Clip" else None
    return _linear(graph, node, node.input[0], clip)


def _as_quantizer(graph: Graph, node: NodeProto) -> Quantizer | None:
    if operator(node) in QONNX_QUANT:
        found = _qonnx(graph, node)
        # With another step, the node could round a core's result down again, in float32.
        is_stable = found and (found.has_binary_steps or found.rounding.startswith("HALF"))
        return found if is_stable else None
    if operator(node) not in QUANTIZE:
        return None
    codes, after = node.output[0], graph.reader_nodes(node.output[0])
    is_clipped = len(after) == 1 and operator(after[0]) == "Clip" and codes not in graph.outputs
    return _linear(graph, node, codes, after[0] if is_clipped else None)


def quantizer_after(graph: Graph, name: str) -> Quantizer | None:
    """The quantiser through which every use of a tensor passes."""
    found = {_as_quantizer(graph, node) for node in graph.reader_nodes(name)}
    return found.pop() if len(found) == 1 and name not in graph.outputs else None
