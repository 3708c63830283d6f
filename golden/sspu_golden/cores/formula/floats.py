"""A formula in fp16 or bf16: a list of steps, each of which rounds."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import Literal, cast

import numpy as np
from msgspec.structs import replace

from sspu_golden.cores.function import FUNCTIONS, Activation, ExpressionFunction
from sspu_golden.cores.function.floats import FloatPlan
from sspu_golden.cores.function.inputs import fill_in_limits
from sspu_golden.errors import InputError
from sspu_golden.expression import parse
from sspu_golden.expression.definitions import DEFINITIONS
from sspu_golden.expression.ieee import IEEE_RULES, ieee_values
from sspu_golden.formats import Array, Float
from sspu_golden.formats.ieee import canonical, nearest, ulp_error
from sspu_golden.formats.quantize import round_to
from sspu_golden.spec import Job, Plan
from sspu_golden.target import Target

from .implementation import Implementation
from .statement import PartError, Statement, require_few

Kind = Literal[
    "operand", "constant", "neg", "abs", "add", "mul", "div", "min", "max", "below", "function"
]
_ARITHMETIC = {"add": np.add, "mul": np.multiply, "div": np.divide}
_OWN_STEPS = ("neg", "abs", *_ARITHMETIC, "min", "max", "below")


class Step(Plan, frozen=True):
    """An operation on the steps at `inputs`.

    `below` is the third if the first is below the second, and otherwise the fourth.
    `index` says which operand one is. A constant has a bit pattern for each channel, or one for
    them all. A `function` is the name of a core, or an expression in x.
    """

    kind: Kind
    inputs: tuple[int, ...] = ()
    index: int = 0
    patterns: tuple[int, ...] = ()
    function: str = ""
    table: FloatPlan | None = None


class StepsPlan(Plan, frozen=True, dict=True):
    """The last step gives the result, in which every NaN is the positive quiet one."""

    KIND = "steps"

    steps: tuple[Step, ...]

    @cached_property
    def listed(self) -> dict[int, Array]:
        """For the model to keep each constant's values in, and all of each function's results."""
        return {}


def function_core(step: Step, fmt: Float, target: Target) -> Activation:
    """The core that does the work of a function's step."""
    if step.function in FUNCTIONS:
        return Activation(step.function, in_format=fmt, target=target.name, stored_plan=step.table)
    return ExpressionFunction(
        expr=step.function, in_format=fmt, target=target.name, stored_plan=step.table
    )


def _every_input(fmt: Float) -> Job:
    return Job((fmt.from_bits(np.arange(1 << fmt.bits)),))


def _operation(kind: str, fmt: Float, inputs: list[Array]) -> Array:
    """Any step but an operand, a constant or a function."""
    if kind in _ARITHMETIC:
        # numpy works in fp32 and rounds again, which has more than twice the precision.
        return np.asarray(_ARITHMETIC[kind](*inputs))
    patterns, sign = [fmt.to_bits(values) for values in inputs], 1 << fmt.bits - 1
    if kind in ("neg", "abs"):
        return fmt.from_bits(patterns[0] ^ sign if kind == "neg" else patterns[0] & sign - 1)
    a, b = (values.astype(np.float32) for values in inputs[:2])
    if kind == "below":
        chosen = np.where(a < b, *patterns[2:])
    else:
        # −0 counts as less than +0.
        is_less = (a < b) | ((a == b) & np.signbit(a))
        chosen = np.where(is_less == (kind == "min"), *patterns)
    return fmt.from_bits(np.where(np.isnan(a) | np.isnan(b), fmt.quiet_nan, chosen))


def _with_limits(name: str, x: Array) -> Array:
    expression, x = parse(DEFINITIONS[name]), np.atleast_1d(x)
    values = ieee_values(expression, x)
    fill_in_limits(expression, x, values)
    return values


_WITH_LIMITS = IEEE_RULES | {name: partial(_with_limits, name) for name in DEFINITIONS}


class _Lowering:
    """The steps without their tables. Those that need no operand are worked out here."""

    def __init__(self, statement: Statement) -> None:
        self._statement, self._fmt = statement, cast(Float, statement.result)
        self._written = statement.written
        self._steps: dict[Step, int] = {}
        self._places: list[int] = []
        with np.errstate(all="ignore"):
            for place in range(len(self._written.operations)):
                self._places.append(self._lowered(place))

    def _add(self, step: Step) -> int:
        return self._steps.setdefault(step, len(self._steps))

    def _values(self, step: int) -> Array | None:
        patterns = list(self._steps)[step].patterns
        return self._fmt.from_bits(np.array(patterns)) if patterns else None

    def _constant(self, place: int, values: Array) -> int:
        if (bad := ~np.isfinite(values.astype(np.float64))).any():
            where = f" in channel {bad.argmax()}" if values.size > 1 else ""
            raise PartError(
                self._written.sources[place], f"has no finite {self._fmt.name} value{where}"
            )
        return self._add(Step("constant", patterns=tuple(self._fmt.to_bits(values).tolist())))

    def _rounded(self, place: int, doubles: Array, number: Fraction | None = None) -> int:
        values, overflows = round_to(
            self._fmt, doubles, None if number is None else lambda _: number
        )
        values[overflows] = np.inf
        return self._constant(place, values)

    def _step(self, place: int, kind: str, *inputs: int) -> int:
        constants = [values for at in inputs if (values := self._values(at)) is not None]
        if len(constants) == len(inputs):
            return self._constant(
                place, _operation(kind, self._fmt, list(np.broadcast_arrays(*constants)))
            )
        ordered = sorted(inputs) if kind in ("add", "mul", "min", "max") else inputs
        return self._add(Step(cast(Kind, kind), tuple(ordered)))

    def _function(self, place: int, function: str, argument: int) -> int:
        if (values := self._values(argument)) is None:
            return self._add(Step("function", (argument,), function=function))
        expression = parse(f"{function}(x)" if function in FUNCTIONS else function)
        doubles = ieee_values(expression, values.astype(np.float64))
        return self._constant(place, nearest(self._fmt, doubles))

    def _power(self, place: int, inputs: list[int]) -> int:
        base, exponent = (
            None if values is None or values.size > 1 else Decimal(float(values[0]))
            for values in map(self._values, inputs)
        )
        if exponent == 2:
            return self._step(place, "mul", inputs[0], inputs[0])
        if exponent is not None:
            return self._function(place, f"x ** {exponent}", inputs[0])
        if base is not None:
            return self._function(place, f"({base}) ** x", inputs[1])
        raise PartError(self._written.sources[place], "needs a number for its base or its exponent")

    def _lowered(self, place: int) -> int:
        name, operands, number = self._written.operations[place]
        statement, text = self._statement, self._written.sources[place]
        inputs = [self._places[at] for at in operands]
        if name == "x" and text in statement.operands:
            return self._add(Step("operand", index=list(statement.operands).index(text)))
        if name == "x":
            return self._rounded(place, np.array(statement.constants[text]))
        if name in ("number", "pi"):
            return self._rounded(
                place, np.array([math.pi if number is None else float(number)]), number
            )
        if name == "sub":
            return self._step(place, "add", inputs[0], self._step(place, "neg", inputs[1]))
        if name == "pow":
            return self._power(place, inputs)
        if name in _OWN_STEPS:
            return self._step(place, name, *inputs)
        return self._function(place, name if name in FUNCTIONS else f"{name}(x)", *inputs)

    def steps(self) -> tuple[Step, ...]:
        """Only those that the result needs."""
        steps, used = list(self._steps), {self._places[-1]}
        for place in range(self._places[-1], -1, -1):
            if place in used:
                used.update(steps[place].inputs)
        places = {old: new for new, old in enumerate(sorted(used))}
        require_few(len(places), sum(steps[at].kind in ("function", "div") for at in places))
        return tuple(
            replace(steps[at], inputs=tuple(places[old] for old in steps[at].inputs))
            for at in places
        )


@dataclass(frozen=True)
class FloatFormula(Implementation):
    @property
    def _fmt(self) -> Float:
        return cast(Float, self.statement.result)

    @cached_property
    def _steps(self) -> tuple[Step, ...]:
        return _Lowering(self.statement).steps()

    def _with_table(self, step: Step) -> Step:
        try:
            return replace(step, table=function_core(step, self._fmt, self.target).plan)
        except InputError as error:
            raise PartError(step.function, f"has no table: {error}") from None

    def make_plan(self) -> StepsPlan:
        return StepsPlan(tuple(self._with_table(s) if s.function else s for s in self._steps))

    def prove(self, plan: Plan) -> None:
        """Each step is the formula's, and each function is under 1 ulp on every input."""
        if not isinstance(plan, StepsPlan):
            raise ValueError("its plan is not for this kind of format")
        if tuple(replace(step, table=None) for step in plan.steps) != self._steps:
            raise ValueError("its steps are not those of its expression")
        every = _every_input(self._fmt)
        for step in {replace(step, inputs=()) for step in plan.steps if step.function}:
            core = function_core(step, self._fmt, self.target)
            if step.table is None or not (np.abs(core.error(every, core.model(every))) < 1).all():
                raise ValueError(f"the table of {step.function!r} breaks its bound")

    def _listed(self, step: Step) -> Array:
        if step.kind == "constant":
            return self._fmt.from_bits(np.array(step.patterns))
        return function_core(step, self._fmt, self.target).model(_every_input(self._fmt))

    def model(self, plan: Plan, channels: Array, *operands: Array) -> Array:
        plan, fmt = cast(StepsPlan, plan), self._fmt
        values: list[Array] = []
        with np.errstate(all="ignore"):
            for place, step in enumerate(plan.steps):
                inputs = [values[at] for at in step.inputs]
                if step.kind in ("constant", "function"):
                    if place not in plan.listed:
                        plan.listed[place] = self._listed(step)
                    index = fmt.to_bits(inputs[0]) if inputs else channels
                    values.append(plan.listed[place].take(index, mode="clip"))
                elif step.kind == "operand":
                    values.append(operands[step.index])
                else:
                    values.append(_operation(step.kind, fmt, inputs))
        return canonical(fmt, values[-1])

    def true_values(self, channels: Array, *reals: Array) -> Array:
        least = 2.0 ** (1 - self._fmt.bias - self._fmt.mantissa)
        with np.errstate(invalid="ignore"):
            doubles = [np.asarray(values, np.float64) for values in reals]
        values = self._truth(channels, doubles, absolute=least * 2.0**-12, relative=2.0**-24)
        # At ±∞ a named function has its limit, where its definition may have no value.
        if (lost := np.isnan(values) & np.isinf(doubles).any(axis=0)).any():
            variables = self._variables(channels[lost], [x[lost] for x in doubles])
            with np.errstate(all="ignore"):
                values[lost] = self.statement.written.value(_WITH_LIMITS, *variables)
        return values

    def error(self, output: Array, channels: Array, *operands: Array) -> Array:
        return ulp_error(self._fmt, output, self.true_values(channels, *operands))
