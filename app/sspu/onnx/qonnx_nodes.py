"""QONNX's quantising nodes in ONNX's own operators, since onnxruntime does not know them.

The arithmetic is in float32 and in the order of the qonnx package, so the bits are the same. It
needs only opset 9, which many QONNX models still have.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from sspu_golden.errors import InputError

from .operators import QONNX, QONNX_QUANT, attributes, operator

Operand = str | float
"""A tensor's name, or a constant."""


def rounding_mode(node: NodeProto) -> str:
    default = b"ROUND" if operator(node) in QONNX_QUANT else b"FLOOR"
    mode = str(attributes(node).get("rounding_mode", default).decode(errors="replace")).upper()
    return "HALF_EVEN" if mode == "ROUND" else mode


class _Expansion:
    """Collects the nodes that stand for one QONNX node."""

    def __init__(self, node: NodeProto) -> None:
        self._node, self._given = node, attributes(node)
        self.nodes: list[NodeProto] = []
        inputs = [self._op("Cast", name, to=TensorProto.FLOAT) for name in node.input]
        if operator(node) in QONNX_QUANT and len(inputs) == 4:
            result = self._quant(*inputs)
        elif operator(node) == "qonnx.BipolarQuant" and len(inputs) == 2:
            result = self._op("Mul", self._bipolar(inputs[0]), inputs[1])
        elif operator(node) == "qonnx.Trunc" and len(inputs) == 5:
            result = self._trunc_by_widths(*inputs)
        elif operator(node) == "qonnx.Trunc" and len(inputs) == 6:
            result = self._trunc_by_scales(*inputs[:3], *inputs[4:])
        else:
            raise InputError(f"the model has a {node.op_type} with {len(inputs)} inputs")
        self.nodes.append(helper.make_node("Identity", [result], node.output))

    def _op(self, name: str, *operands: Operand, **settings: Any) -> str:
        inputs = [x if isinstance(x, str) else self._constant(x) for x in operands]
        output = f"{self._node.output[0]}/sspu/{len(self.nodes)}"
        self.nodes.append(helper.make_node(name, inputs, [output], **settings))
        return output

    def _constant(self, value: float) -> str:
        return self._op("Constant", value=numpy_helper.from_array(np.array(value, np.float32)))

    def _if_less(self, a: Operand, b: Operand, then: Operand, otherwise: Operand) -> str:
        return self._op("Where", self._op("Less", a, b), then, otherwise)

    def _bipolar(self, x: str) -> str:
        return self._if_less(x, 0, -1, 1)

    def _rounded(self, x: str, mode: str) -> str:
        op = self._op
        if mode in ("FLOOR", "CEIL"):
            return op(mode.title(), x)
        if mode == "HALF_EVEN":
            below = op("Floor", x)
            rest, odd = op("Sub", x, below), op("Sub", below, op("Mul", self._half(below), 2))
            return op("Add", below, self._if_less(rest, 0.5, 0, self._if_less(0.5, rest, 1, odd)))
        by_size = {
            "UP": ("Ceil", 0.0),
            "DOWN": ("Floor", 0.0),
            "HALF_UP": ("Floor", 0.5),
            "HALF_DOWN": ("Ceil", -0.5),
        }
        if mode not in by_size:
            raise InputError(f"the model's {self._node.op_type} has the unknown rounding {mode!r}")
        direction, offset = by_size[mode]
        return op("Mul", op("Sign", x), op(direction, op("Add", op("Abs", x), offset)))

    def _half(self, x: str) -> str:
        return self._op("Floor", self._op("Div", x, 2))

    def _clamped(self, x: str, bits: str) -> str:
        op, narrow = self._op, self._given.get("narrow", 0)
        if self._given.get("signed", 1):
            half = op("Pow", 2, op("Sub", bits, 1))
            return op("Max", op("Min", x, op("Sub", half, 1)), op("Sub", narrow, half))
        return op("Max", op("Min", x, op("Sub", op("Pow", 2, bits), 1 + narrow)), 0)

    def _quant(self, x: str, scale: str, zero: str, bits: str) -> str:
        op = self._op
        steps = op("Add", op("Div", x, scale), zero)
        codes = self._rounded(self._clamped(steps, bits), rounding_mode(self._node))
        if self._given.get("signed", 1):
            codes = self._if_less(bits, 2, self._bipolar(steps), codes)
        return op("Mul", op("Sub", codes, zero), scale)

    def _codes(self, x: str, scale: str, zero: str) -> str:
        return self._rounded(self._op("Add", self._op("Div", x, scale), zero), "HALF_EVEN")

    def _trunc_by_widths(self, x: str, scale: str, zero: str, bits: str, kept_bits: str) -> str:
        op = self._op
        shifted = op("Div", self._codes(x, scale, zero), op("Pow", 2, op("Sub", bits, kept_bits)))
        return op("Mul", op("Sub", self._rounded(shifted, rounding_mode(self._node)), zero), scale)

    def _trunc_by_scales(self, x: str, scale: str, zero: str, new_scale: str, bits: str) -> str:
        op = self._op
        shift = op("Div", op("Log", op("Div", new_scale, scale)), float(np.log(2)))
        divisor = op("Pow", 2, self._rounded(shift, "HALF_EVEN"))
        shifted = self._clamped(op("Div", self._codes(x, scale, zero), divisor), bits)
        codes = self._rounded(shifted, rounding_mode(self._node))
        return op("Mul", op("Sub", codes, op("Div", zero, divisor)), new_scale)


def in_standard_operators(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    for node in nodes:
        yield from _Expansion(node).nodes if operator(node) in QONNX else [node]
