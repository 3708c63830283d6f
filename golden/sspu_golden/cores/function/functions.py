"""The named functions. A line here is a core, with its command, model, RTL and checks."""

from collections.abc import Callable
from dataclasses import dataclass

from sspu_golden.expression import Expression, parse
from sspu_golden.formats import Fixed


@dataclass(frozen=True)
class Function:
    """`domain` is the default on fixed inputs. `output` is the default result of signed n/b."""

    title: str
    text: str
    domain: str | None = None
    output: Callable[[int, int], Fixed] = Fixed

    @property
    def expression(self) -> Expression:
        return parse(self.text)


def _unit_interval(n: int, b: int) -> Fixed:
    return Fixed(b + 2, b + 2, signed=False)


FUNCTIONS = {
    "sigmoid": Function("Sigmoid", "sigmoid(x)", output=_unit_interval),
    "tanh": Function("Tanh", "tanh(x)", output=lambda n, b: Fixed(b + 1, b)),
    "silu": Function("SiLU", "silu(x)"),
    "gelu": Function("GeLU", "gelu(x)"),
    "gelu_tanh": Function("Tanh GeLU", "gelu_tanh(x)"),
    "softplus": Function("Softplus", "softplus(x)"),
    "mish": Function("Mish", "mish(x)"),
    "hardswish": Function("Hardswish", "hardswish(x)"),
    "elu": Function("ELU", "elu(x)"),
    "exp": Function("Exponential", "exp(x)"),
    "log": Function("Natural logarithm", "log(x)", "0,inf"),
    "reciprocal": Function("Reciprocal", "reciprocal(x)"),
    "sqrt": Function("Square root", "sqrt(x)", "0,inf"),
    "rsqrt": Function("Reciprocal square root", "rsqrt(x)", "0,inf"),
}

ACTIVATIONS = {name: FUNCTIONS[name] for name in ("sigmoid", "tanh", "silu", "gelu")}
"""The four that the device has too."""
