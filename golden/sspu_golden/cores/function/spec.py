"""The function cores: their options, and the formats and promise that follow from those."""

import math
import numbers
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.expression import Expression, parse
from sspu_golden.expression.syntax import parse_number
from sspu_golden.formats import ALL_FLOATS, Array, Fixed, Float, Format, ieee
from sspu_golden.polynomial import Resources, cached_plan
from sspu_golden.polynomial.exhaustive import MAX_EXHAUSTIVE_BITS
from sspu_golden.spec import Elementwise, Examples, Job, by_blocks
from sspu_golden.spec.format_options import (
    N_AND_B,
    RESULT_HELP,
    FormatOption,
    InFormat,
    Shorthands,
    expand_n_b,
    is_n_b,
)
from sspu_golden.spec.options import DERIVED, Container, LaneCount, Option

from .default_result import default_result
from .fixed import FixedFunction
from .floats import FloatFunction, FloatPlan
from .from_float import FunctionOfFloat, PatternGoal, patterns_of
from .functions import ACTIVATIONS, FUNCTIONS, Function
from .goal import NEAREST, Goal
from .implementation import Implementation
from .plan import ActivationPlan

_LARGEST_ERROR = 2**32
FunctionPlan = ActivationPlan | FloatPlan

_TYPICAL = {"n": 16, "b": 12}
_TYPICAL_RESULTS = {"exp": "u16/4", "log": "16/11", "reciprocal": "16/3", "rsqrt": "u16/10"}
"""For the functions whose results pass the range of a typical input."""
_SECOND_EXAMPLES: dict[str, dict[str, Any]] = {
    "sigmoid": {"n": 32, "b": 26},
    "tanh": {"n": 8, "b": 4, "lanes": 4},
    "silu": {"n": 14, "b": 10, "no_bram": True},
    "gelu": {"n": 20, "b": 14, "no_dsp": True},
    "gelu_tanh": {"in_format": "int8:0.047:-3", "out_format": "int8:0.024:-120"},
    "softplus": {"in_format": "bf16"},
    "exp": {"in_format": "fp16"},
    "elu": {"in_format": "bf16", "out_format": "int8:0.047:-100"},
    "hardswish": {"in_format": "12/8", "out_format": "fp8_e4m3"},
    "rsqrt": {"in_format": "u24/8", "out_format": "u16/12"},
}


def domain_ends(text: str) -> tuple[Fraction | None, Fraction | None]:
    """None is an end with no limit."""
    low, high = text.split(",")
    return (
        None if low == "-inf" else parse_number(low),
        None if high == "inf" else parse_number(high),
    )


def _domain(name: str, value: object) -> str:
    parts = value.split(",") if isinstance(value, str) else value
    if not isinstance(parts, list | tuple) or len(parts) != 2:
        raise InputError(f"{name} must be LOW,HIGH, such as -4,4 or 0,inf, not {value!r}")
    words = (str(part).strip().lower().replace("−", "-").removeprefix("+") for part in parts)
    text = ",".join(word.removesuffix(".0") or word for word in words)
    try:
        low, high = domain_ends(text)
    except ValueError as error:
        raise InputError(f"{name} {text[:80]!r} is not LOW,HIGH: {error}") from None
    if low is not None and high is not None and low >= high:
        raise InputError(f"{name} must rise from LOW to HIGH, not {text}")
    return text


def _max_error(name: str, value: float) -> float:
    real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not real or not NEAREST <= value <= _LARGEST_ERROR:
        raise InputError(f"{name} must be a number of LSB from 0.5 to 2^32, not {value!r}")
    return float(value)


Result = Annotated[Format, FormatOption(RESULT_HELP, also=(Fixed(1), Fixed(33, 33, signed=False)))]
"""Those two are the default results of tanh with b = 0, and of sigmoid with b = 31."""
Expr = Annotated[
    str,
    Option(
        'The function of x, such as "x * tanh(log(1 + exp(x)))".',
        parse=lambda name, text: parse(text).text,
        metavar="EXPRESSION",
    ),
]
Domain = Annotated[
    str | None,
    Option(
        "An input outside this range of real values counts as its nearer end.",
        parse=_domain,
        metavar="LOW,HIGH",
    ),
]
MaxError = Annotated[
    float,
    Option(
        "The bound on the error, in LSB. 0.5 is the nearest code, and more than 1 saves area.",
        parse=_max_error,
        metavar="LSB",
    ),
]


def _examples(kind: str) -> Examples:
    typical: dict[str, Any] = dict(_TYPICAL)
    if kind in _TYPICAL_RESULTS:
        typical["out_format"] = _TYPICAL_RESULTS[kind]
    return (typical, _SECOND_EXAMPLES[kind]) if kind in _SECOND_EXAMPLES else (typical,)


class Activation(Elementwise[FunctionPlan]):
    """A named function of each element, less than 1 LSB from the clamped true value."""

    KINDS: ClassVar[dict[str, Examples]] = {kind: _examples(kind) for kind in FUNCTIONS}
    PLANS = (ActivationPlan, FloatPlan)
    SHORTHANDS = N_AND_B
    PLANNER_SOURCES: ClassVar[tuple[Path, ...]] = (Path(__file__).parent, Path(ieee.__file__))

    in_format: InFormat
    out_format: Result = DERIVED
    domain: Domain = None
    max_error: MaxError = 1.0
    lanes: LaneCount = 1
    container: Container = None
    no_dsp: Annotated[bool, Option("Use no multiplier blocks.")] = False
    no_bram: Annotated[bool, Option("Use no block RAM.")] = False

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        """Also gives the default domain, since None in a spec means that there is no limit."""
        expanded = expand_n_b(kind, short, options)
        if kind in FUNCTIONS and options.get("domain") is None:
            given = options.get("in_format")
            if not (given and isinstance(cls.declared()["in_format"].check(given), Float)):
                expanded["domain"] = FUNCTIONS[kind].domain
        return expanded

    def settle(self) -> None:
        self._fill(out_format=self.out_format or self._default_result())
        _ = self.implementation

    def _default_result(self) -> Format:
        operand = self.in_format
        if isinstance(operand, Float):
            return operand
        if self.kind in ACTIVATIONS and is_n_b(operand):
            return self.function.output(operand.bits, operand.fraction)
        domain = domain_ends(self.domain) if self.domain else (None, None)
        return default_result(self.expression, operand, domain)

    @property
    def function(self) -> Function:
        return FUNCTIONS[self.kind]

    @property
    def operand(self) -> Format:
        return self.in_format

    @property
    def result(self) -> Format:
        return self.out_format

    @property
    def operands(self) -> dict[str, Format]:
        return {"x": self.operand}

    @cached_property
    def expression(self) -> Expression:
        """With the domain applied."""
        written = self.function.expression
        return written.within(*domain_ends(self.domain)) if self.domain else written

    @property
    def _resources(self) -> Resources:
        return Resources(dsp=not self.no_dsp, block_ram=not self.no_bram, target=self.fpga)

    def _require_narrow_floats(self) -> None:
        """With a float at either end every input is tried, and a float result is tabulated."""
        floats = [fmt for fmt in (self.operand, self.result) if isinstance(fmt, Float)]
        if floats and max(fmt.bits for fmt in (self.operand, *floats)) > MAX_EXHAUSTIVE_BITS:
            narrow = (name for name, fmt in ALL_FLOATS.items() if fmt.bits <= MAX_EXHAUSTIVE_BITS)
            raise InputError(
                f"{self.kind} takes two fixed formats, or {', '.join(narrow)} at either end with "
                f"an input of up to {MAX_EXHAUSTIVE_BITS} bits, not {self.operand.name} to "
                f"{self.result.name}; the core convert goes between any two"
            )

    @cached_property
    def implementation(self) -> Implementation[FunctionPlan]:
        operand, result = self.operand, self.result
        expression, named = self.expression, self.kind in FUNCTIONS
        self._require_narrow_floats()
        if isinstance(result, Float):
            return FloatFunction(
                expression, operand, result, named, self.max_error, self._resources
            )
        if isinstance(operand, Float):
            patterns = patterns_of(operand)
            by_pattern = PatternGoal(expression, patterns, result, self.max_error, operand, named)
            return FunctionOfFloat(by_pattern, self._resources)
        if self.max_error == NEAREST and operand.bits > MAX_EXHAUSTIVE_BITS:
            raise InputError(
                f"max_error 0.5, the nearest code, is for inputs of up to {MAX_EXHAUSTIVE_BITS} "
                f"bits, not {operand.bits}"
            )
        goal = Goal(expression, operand, result, self.max_error)
        return FixedFunction(goal, self._resources)

    @property
    def error_bound(self) -> float:
        """A tie is exactly half an LSB from both of its codes."""
        return math.nextafter(NEAREST, 1) if self.max_error == NEAREST else self.max_error

    @property
    def summary(self) -> str:
        domain = f" on {self.domain.replace(',', ' to ')}" if self.domain else ""
        unit = "LSB" if isinstance(self.result, Fixed) else "ulp"
        bound = f"within {self.max_error:g} {unit}"
        accuracy = "rounded to nearest" if self.max_error == NEAREST else bound
        return (
            f"{self.function.title}{domain}, {self.operand.name} to {self.result.name}, {accuracy}."
        )

    @property
    def planning_key(self) -> tuple[object, ...]:
        """All that a plan depends on, beside the `PLANNER_SOURCES`."""
        ends = self.operand, self.result
        return self.kind, self.expression, *ends, self.max_error, self._resources

    def make_plan(self) -> FunctionPlan:
        plan_type, make = self.implementation.plan_type, self.implementation.make_plan
        return cached_plan(plan_type, repr(self.planning_key), make, self.PLANNER_SOURCES)

    def require_feasible(self) -> None:
        """Only planning finds an input with no value, or a function that is too rough."""
        is_named = self.kind in FUNCTIONS and self.domain == self.function.domain
        if isinstance(self.operand, Fixed) and not is_named:
            _ = self.plan

    def check_plan(self, plan: FunctionPlan) -> None:
        self.implementation.check_plan(plan)

    def proved_error(self) -> float | None:
        """Prove the plan's bound afresh, where the inputs are too many to try.

        Returns a bound on every input's error, or raises ValueError with the reason why not.
        """
        return self.implementation.proved_error(self.plan)

    def _compute(self, x: Array) -> Array:
        return self.implementation.model(self.plan, x)

    @cached_property
    def _every_result(self) -> Array:
        """By bit pattern, so that a negative code indexes it from the end."""
        return self._compute(self.operand.from_bits(np.arange(1 << self.operand.bits)))

    def model(self, job: Job) -> Array:
        (x,) = job.operands
        if self.operand.bits > MAX_EXHAUSTIVE_BITS:
            return by_blocks(self._compute, self.result.dtype, x)
        index = x if isinstance(self.operand, Fixed) else self.operand.to_bits(x)
        return by_blocks(self._every_result.take, self.result.dtype, index)

    def error(self, job: Job, output: Array) -> Array:
        return by_blocks(self.implementation.error, np.float64, *job.operands, output)

    def true_values(self, *reals: Array, **arguments: Any) -> Array:
        return by_blocks(self.implementation.true_values, np.float64, np.asarray(reals[0]))


class ExpressionFunction(Activation):
    """Any expression in x, of each element, less than 1 LSB from the clamped true value."""

    KINDS: ClassVar[dict[str, Examples]] = {
        "function": (
            {"expr": "x * tanh(log(1 + exp(x)))", **_TYPICAL},
            {"expr": "sin(pi * x)", "n": 12, "b": 11, "max_error": 0.5},
        )
    }

    expr: Expr

    @property
    def function(self) -> Function:
        return Function(f"f(x) = {self.expr}", self.expr)
