"""ONNX's operators: which of them a core can take, and each element-wise one as an expression."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, helper

_QONNX_DOMAINS = ("qonnx.custom_op.general", "finn.custom_op.general", "onnx.brevitas")

_GELU = "{0} * (1 + erf({0} / sqrt(2))) / 2"
_GELU_TANH = "{0} * (1 + tanh(sqrt(2 / pi) * ({0} + 0.044715 * {0} ** 3))) / 2"

LINEAR = {
    "Add": "{0} + {1}",
    "Sub": "{0} - {1}",
    "Neg": "-{0}",
    "Identity": "{0}",
    "Cast": "{0}",
}
PRODUCTS = {"Mul": "{0} * {1}", "Div": "{0} / {1}"}
"""Linear, unless both factors vary or the divisor does."""
COMPARISONS = {
    "Greater": "{0} > {1}",
    "GreaterOrEqual": "{0} >= {1}",
    "Less": "{0} < {1}",
    "LessOrEqual": "{0} <= {1}",
}
CURVED: dict[str, tuple[str, dict[str, float]]] = {
    "Abs": ("abs({0})", {}),
    "Atan": ("atan({0})", {}),
    "Celu": ("{alpha} * (exp({0} / {alpha}) - 1) if {0} < 0 else {0}", {"alpha": 1}),
    "Cos": ("cos({0})", {}),
    "Elu": ("{alpha} * (exp({0}) - 1) if {0} < 0 else {0}", {"alpha": 1}),
    "Erf": ("erf({0})", {}),
    "Exp": ("exp({0})", {}),
    "Expm1": ("exp({0}) - 1", {}),
    "Gelu": (_GELU, {}),
    "HardSigmoid": ("min(max({alpha} * {0} + {beta}, 0), 1)", {"alpha": 0.2, "beta": 0.5}),
    "HardSwish": ("{0} * min(max({0} / 6 + 0.5, 0), 1)", {}),
    "LeakyRelu": ("{alpha} * {0} if {0} < 0 else {0}", {"alpha": 0.01}),
    "Log": ("log({0})", {}),
    "Log1p": ("log(1 + {0})", {}),
    "Mish": ("{0} * tanh(log(1 + exp({0})))", {}),
    "Pow": ("{0} ** {1}", {}),
    "PRelu": ("{1} * {0} if {0} < 0 else {0}", {}),
    "Reciprocal": ("1 / {0}", {}),
    "Relu": ("max({0}, 0)", {}),
    "Selu": (
        "{gamma} * {alpha} * (exp({0}) - 1) if {0} < 0 else {gamma} * {0}",
        {"alpha": 1.6732631921768188, "gamma": 1.0507010221481323},
    ),
    "Sigmoid": ("sigmoid({0})", {}),
    "Sin": ("sin({0})", {}),
    "Softplus": ("log(1 + exp({0}))", {}),
    "Softsign": ("{0} / (1 + abs({0}))", {}),
    "Sqrt": ("sqrt({0})", {}),
    "Swish": ("{0} * sigmoid({alpha} * {0})", {"alpha": 1}),
    "Tanh": ("tanh({0})", {}),
    "ThresholdedRelu": ("{0} if {0} > {alpha} else 0", {"alpha": 1}),
    "Where": ("{1} if {0} else {2}", {}),
    "com.microsoft.FastGelu": (_GELU_TANH, {}),
    "com.microsoft.Gelu": (_GELU, {}),
    "com.microsoft.QuickGelu": ("{0} * sigmoid({alpha} * {0})", {"alpha": 1.702}),
}
"""Each operator's expression, and the defaults of the attributes in it."""
LIMITS = ("Clip", "Max", "Min")
ELEMENTWISE = frozenset((*LINEAR, "Sum", *PRODUCTS, *COMPARISONS, *CURVED, *LIMITS))

REDUCTIONS = frozenset(("ReduceMean", "ReduceSum", "ReduceMax", "ReduceSumSquare", "ReduceL2"))
ROW_ARITHMETIC = frozenset((*LINEAR, "Sum", *PRODUCTS, "Pow", "Sqrt", "Exp", "Reciprocal"))
"""What exporters write a norm or a softmax with, beside `REDUCTIONS`."""
WHOLE_NORMS = {
    "LayerNormalization": "layernorm",
    "RMSNormalization": "rmsnorm",
    "SimplifiedLayerNormalization": "rmsnorm",
}

QUANTIZE = ("QuantizeLinear", "com.microsoft.QuantizeLinear")
DEQUANTIZE = ("DequantizeLinear", "com.microsoft.DequantizeLinear")
QONNX_QUANT = ("qonnx.Quant", "qonnx.IntQuant")
QONNX = (*QONNX_QUANT, "qonnx.BipolarQuant", "qonnx.Trunc")
RESHAPES = ("Expand", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose", "Unsqueeze")
"""They move the elements of their first input, and change none."""
RANDOM = (
    "Bernoulli",
    "Multinomial",
    "RandomNormal",
    "RandomNormalLike",
    "RandomUniform",
    "RandomUniformLike",
)

_NEEDS_NO_CORE = """
Add And AveragePool BatchNormalization Cast CastLike Compress Concat ConcatFromSequence Constant
ConstantOfShape Conv ConvInteger ConvTranspose CumSum DepthToSpace Dropout DynamicQuantizeLinear
Einsum Equal Gather GatherElements GatherND Gemm GlobalAveragePool MatMul MatMulInteger Mean Mul Neg
Not Optional OptionalGetElement OptionalHasElement Or Pad QLinearConv QLinearMatMul Range ReduceMean
ReduceSum Resize ScatterElements ScatterND SequenceAt SequenceConstruct SequenceEmpty SequenceErase
SequenceInsert SequenceLength Shape Size Slice SpaceToDepth Split SplitToSequence Sub Sum Tile Trilu
Where Xor
"""
NEEDS_NO_CORE = frozenset((*_NEEDS_NO_CORE.split(), *RESHAPES, *QUANTIZE, *DEQUANTIZE, *QONNX))
"""Sums of products, moves and conversions. Any other operator with no core is reported."""


def operator(node: NodeProto) -> str:
    """A node's operator, with its domain in front unless that is ONNX's own."""
    if node.domain in ("", "ai.onnx"):
        return str(node.op_type)
    return f"{'qonnx' if node.domain in _QONNX_DOMAINS else node.domain}.{node.op_type}"


def attributes(node: NodeProto) -> dict[str, Any]:
    return {a.name: helper.get_attribute_value(a) for a in node.attribute}


def number(value: Any) -> str:
    """A scalar as an operand in an expression, in the fewest digits that its own type needs."""
    scalar = np.asarray(value).reshape(())[()]
    text = str(scalar if scalar.dtype == np.float32 else float(scalar)).removesuffix(".0")
    return f"({text})" if text.startswith("-") else text


def _limited(function: str, operands: Sequence[str | None]) -> str:
    """The min or the max of the operands, without those that set no limit."""
    no_limit = number(np.inf if function == "min" else -np.inf)
    kept = [operand for operand in operands if operand and operand != no_limit] or [no_limit]
    return kept[0] if len(kept) == 1 else f"{function}({', '.join(kept)})"


def expression(node: NodeProto, operands: Sequence[str | None]) -> str | None:
    """An `ELEMENTWISE` node's expression, if it has one. An operand that is left out is None."""
    name, given = operator(node), attributes(node)
    if name == "Clip":
        x, low, high = (*operands, None, None)[:3]
        low = number(np.float32(given["min"])) if "min" in given else low
        high = number(np.float32(given["max"])) if "max" in given else high
        return _limited("min", [_limited("max", [x, low]), high])
    if name in LIMITS:
        return _limited(name.lower(), operands)
    if name == "Sum":
        return " + ".join(filter(None, operands))
    template, defaults = CURVED.get(name) or ((LINEAR | PRODUCTS | COMPARISONS)[name], {})
    if name == "Gelu" and given.get("approximate") == b"tanh":
        template = _GELU_TANH
    if len(operands) != sum(f"{{{place}}}" in template for place in range(3)):
        return None
    settings = {key: number(np.float32(given.get(key, value))) for key, value in defaults.items()}
    return template.format(*operands, **settings)
