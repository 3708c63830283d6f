"""Layers for a `formula`: an activation with its gate, or with values for each channel."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

import numpy as np
from onnx import NodeProto

from sspu_golden.expression.syntax import parse_formula
from sspu_golden.formats import Array

from .graph import Graph, Shape
from .layers import Layer, Region, RowAxes
from .operators import attributes, expression, number, operator
from .quantizers import quantizer_after, quantizer_before

_CONSTANT_NAMES = {"Add": "bias", "Sub": "bias", "Mul": "scale", "Div": "divisor"}
_BATCH_NORM = "BatchNormalization"
_PRELU = "max(x, 0) + slope * min(x, 0)"


def _substituted(text: str, name: str, part: str) -> str:
    return re.sub(rf"\b{name}\b", part if part.isidentifier() else f"({part})", text)


def _applied(activation: Layer, argument: str) -> str:
    """A named function keeps its name. Its expansion would round at each step in a float."""
    if activation.kind != "function":
        return f"{activation.kind}({argument})"
    return _substituted(activation.options["expr"], "x", argument)


def _channel_axis(values: Array, shape: Shape | None) -> int | None:
    """The one axis of a tensor along which a constant's values lie, counted back from the last."""
    if values.size < 2 or values.size not in values.shape:
        return None
    axis = values.shape.index(values.size) - values.ndim
    is_outside = values.ndim > (1 if shape is None else len(shape))
    return None if is_outside or (shape and shape[axis] == 1) else axis


class _Fusion:
    """Grows one activation into a formula, over nodes that no other layer has `taken`.

    A gate's other factor may be a second of the `activations`, which go by their outputs.
    """

    def __init__(
        self, graph: Graph, activations: Mapping[str, Layer], taken: Collection[int]
    ) -> None:
        self._graph, self._activations, self._taken = graph, activations, taken
        self._nodes: set[int] = set()
        self._operands: dict[str, str] = {}
        """Each input's name in the expression, in the order in which they appear there."""
        self._constants: dict[str, Array] = {}
        self._uses: Counter[str] = Counter()
        self._channels: tuple[int, int] | None = None
        """Their axis, and their count."""

    def _varying(self, node: NodeProto) -> list[str]:
        return [name for name in node.input if name in self._graph.varying]

    def _values(self, node: NodeProto, rank: int) -> list[Array] | None:
        """A linear node's constant, or a batch norm's scale and bias, shaped to broadcast."""
        graph = self._graph
        given = [graph.constant(name) for name in node.input if name not in graph.varying]
        values = [value for value in given if value is not None]
        if len(values) != len(node.input) - 1:
            return None
        if operator(node) != _BATCH_NORM:
            return values
        if len(node.output) > 1 or rank < 2 or {value.ndim for value in values} != {1}:
            return None
        shape = (-1,) + (1,) * (rank - 2)
        weight, bias, mean, variance = (v.astype(np.float64).reshape(shape) for v in values)
        scale = weight / np.sqrt(variance + attributes(node).get("epsilon", 1e-5))
        return [scale, bias - mean * scale]

    def _linear(self, at: int) -> list[Array] | None:
        """The constants of a node that scales or shifts one tensor, along our channels."""
        node = self._graph.nodes[at]
        kind, varying = operator(node), self._varying(node)
        if at in self._taken or kind not in (*_CONSTANT_NAMES, _BATCH_NORM) or len(varying) != 1:
            return None
        if kind in ("Div", _BATCH_NORM) and node.input[0] not in varying:
            return None
        shape = self._graph.shape(varying[0])
        values = self._values(node, len(shape or ()))
        if not values or not self._graph.holds_floats(varying[0]):
            return None
        first = values[0]
        if first.ndim > (1 if shape is None else len(shape)) or not np.isfinite(values).all():
            return None
        if first.size == 1:
            return values
        axis = _channel_axis(first, shape)
        if axis is None or self._channels not in (None, (axis, first.size)):
            return None
        self._channels = axis, first.size
        return values

    def _is_gate(self, at: int) -> bool:
        """Whether a node multiplies two tensors, of which neither is known to be broadcast."""
        node = self._graph.nodes[at]
        if at in self._taken or operator(node) != "Mul" or len(set(self._varying(node))) != 2:
            return False
        first, second = map(self._graph.shape, node.input)
        if first is None or second is None:
            return True
        sizes = zip_longest(reversed(first), reversed(second), fillvalue=1)
        return all((a == 1) == (b == 1) for a, b in sizes)

    def _constant(self, name: str, values: Array) -> str:
        if values.size == 1:
            return number(values)
        self._uses[name] += 1
        name += str(self._uses[name]) if self._uses[name] > 1 else ""
        self._constants[name] = values.astype(np.float64).ravel()
        return name

    def _through(self, node: NodeProto, values: list[Array], text: str) -> str:
        """The expression of a linear node, whose varying input is `text`."""
        if operator(node) == _BATCH_NORM:
            scale, bias = self._constant("scale", values[0]), self._constant("bias", values[1])
            return _substituted(f"x * {scale} + {bias}", "x", text)
        constant = self._constant(_CONSTANT_NAMES[operator(node)], values[0])
        operands = ["x" if name in self._graph.varying else constant for name in node.input]
        return _substituted(expression(node, operands) or "", "x", text)

    def _term(self, tensor: str, operand: str, *, may_activate: bool) -> str:
        """The expression of a tensor, back through the nodes that nothing else needs."""
        graph, at = self._graph, self._graph.producer.get(tensor)
        is_needed = tensor in graph.outputs or graph.readers[tensor] - self._nodes
        if at is not None and not is_needed and tensor not in self._operands:
            if may_activate and tensor in self._activations:
                return self._activated(self._activations[tensor], operand)
            if values := self._linear(at):
                self._nodes.add(at)
                (inner,) = self._varying(graph.nodes[at])
                text = self._term(inner, operand, may_activate=may_activate)
                return self._through(graph.nodes[at], values, text)
        return self._operands.setdefault(tensor, operand)

    def _activated(self, activation: Layer, operand: str) -> str:
        self._nodes.update(activation.region.nodes)
        argument = self._term(activation.region.inputs[0], operand, may_activate=False)
        return _applied(activation, argument)

    def around(self, activation: Layer) -> Layer | None:
        """None if there is neither a gate nor a value for each channel to take in."""
        graph, output, is_gated = self._graph, activation.region.output, False
        text = self._activated(activation, "x")
        while len(graph.readers[output]) == 1 and output not in graph.outputs:
            (at,) = graph.readers[output]
            node = graph.nodes[at]
            if values := self._linear(at):
                self._nodes.add(at)
                text = self._through(node, values, text)
            elif not is_gated and self._is_gate(at):
                self._nodes.add(at)
                (other,) = set(node.input) - {output}
                factor = self._term(other, "up", may_activate=True)
                text, is_gated = f"{_as_factor(text)} * {_as_factor(factor)}", True
            else:
                break
            output = node.output[0]
        if not is_gated and not self._constants:
            return None
        if len(self._operands) > 1:
            text = _substituted(text, "x", "gate")
        region = Region(tuple(sorted(self._nodes)), tuple(self._operands), output)
        return _formula(region, text, self._constants, self._channels and self._channels[0])


def _as_factor(text: str) -> str:
    """In brackets, unless it is a name or a single call."""
    depths = np.cumsum([(letter == "(") - (letter == ")") for letter in text])
    outside = "".join(letter for letter, depth in zip(text, depths, strict=True) if not depth)
    return text if outside.removesuffix(")").isidentifier() else f"({text})"


def _formula(region: Region, text: str, constants: dict[str, Array], axis: int | None) -> Layer:
    options = {"expr": text, "constant": constants or None}
    return Layer(region, "formula", options, RowAxes(axis) if axis else None)


def fused(
    graph: Graph, activation: Layer, others: Mapping[str, Layer], taken: Collection[int]
) -> Layer | None:
    """The formula of an activation with its gate and its biases and scales, if it has any."""
    return _Fusion(graph, others, taken).around(activation)


def prelu_formulas(graph: Graph) -> Iterator[Layer]:
    """A formula for each PRelu that has a slope for each channel."""
    for at, node in enumerate(graph.nodes):
        if operator(node) != "PRelu" or node.input[0] not in graph.varying:
            continue
        tensor, slopes = node.input[0], graph.constant(node.input[1])
        if slopes is None or not graph.holds_floats(tensor) or not np.isfinite(slopes).all():
            continue
        if axis := _channel_axis(slopes, graph.shape(tensor)):
            region = Region((at,), (tensor,), node.output[0])
            yield _formula(region, _PRELU, {"slope": slopes.astype(np.float64).ravel()}, axis)


def with_channel_scales(graph: Graph, layer: Layer) -> Layer | None:
    """The layer as a formula on bare codes, if the model gives those a scale for each channel."""
    before = [quantizer_before(graph, name) for name in layer.region.inputs]
    if not all(before):  # The samples then choose every operand's format.
        before = [None for _ in before]
    quantizers = (*before, quantizer_after(graph, layer.region.output))
    ends = tuple(quantizer.channels if quantizer else None for quantizer in quantizers)
    channels = {(scales.axis, len(scales.scales)) for scales in ends if scales}
    if not channels:
        return None
    if layer.rows:
        channels.add((layer.rows.axis, layer.channels))
    if len(channels) > 1:
        return None
    text = layer.options["expr"] if layer.kind == "formula" else _applied(layer, "x")
    constants = dict(layer.options.get("constant") or {})

    def kept(name: str, values: Array) -> str:
        constants[name] = values
        return name

    operands = [name for name in parse_formula(text).variables if name not in constants]
    for name, scales in zip(operands, ends, strict=False):
        if scales:
            zeros = np.array(scales.zeros)
            steps = f"({name} - {kept(f'{name}_zero', zeros)})" if zeros.any() else name
            part = f"{steps} * {kept(f'{name}_scale', np.array(scales.scales))}"
            text = _substituted(text, name, part)
    if scales := ends[-1]:
        text = f"{_as_factor(text)} * {kept('result_gain', 1 / np.array(scales.scales))}"
        if any(scales.zeros):
            text += f" + {kept('result_zero', np.array(scales.zeros))}"
    ((axis, _),) = channels
    return replace(_formula(layer.region, text, constants, axis), channel_scales=ends)
