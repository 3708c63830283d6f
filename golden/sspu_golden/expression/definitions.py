"""The functions that an expression may call and that are themselves expressions in x."""

DEFINITIONS = {
    "silu": "x * sigmoid(x)",
    "gelu": "x * (1 + erf(x / sqrt(2))) / 2",
    "gelu_tanh": "x * sigmoid(sqrt(8 / pi) * (x + 0.044715 * x**3))",
    "softplus": "log(1 + exp(x))",
    "mish": "x * tanh(log(1 + exp(x)))",
    "hardswish": "x * min(max(x + 3, 0), 6) / 6",
    "elu": "exp(x) - 1 if x < 0 else x",
    "reciprocal": "1 / x",
    "rsqrt": "1 / sqrt(x)",
    "exp2": "2 ** x",
    "log2": "log(x) / log(2)",
    "log10": "log(x) / log(10)",
}
