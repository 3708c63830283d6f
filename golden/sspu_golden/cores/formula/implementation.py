"""The interface behind which a formula keeps all that depends on its kind of format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from sspu_golden.expression import Expression
from sspu_golden.expression.syntax import inlined
from sspu_golden.expression.truth import true_values_of
from sspu_golden.formats import Array
from sspu_golden.spec import Plan
from sspu_golden.target import Target

from .statement import Statement


@dataclass(frozen=True)
class Implementation(ABC):
    """Plans a formula, models the hardware of a plan, and measures results against the truth.

    Arrays are flat, and `channels` has each element's channel.
    """

    statement: Statement
    target: Target

    @abstractmethod
    def make_plan(self) -> Plan: ...

    @abstractmethod
    def prove(self, plan: Plan) -> float | None:
        """Raise ValueError unless the plan keeps the promise. Gives the whole's bound, if any."""

    @abstractmethod
    def model(self, plan: Plan, channels: Array, *operands: Array) -> Array: ...

    @abstractmethod
    def error(self, output: Array, channels: Array, *operands: Array) -> Array: ...

    @abstractmethod
    def true_values(self, channels: Array, *reals: Array) -> Array: ...

    @cached_property
    def expression(self) -> Expression:
        return inlined(self.statement.written)

    @cached_property
    def _constants(self) -> dict[str, Array]:
        return {name: np.array(values) for name, values in self.statement.constants.items()}

    def _variables(self, channels: Array, operands: Sequence[Array]) -> list[Array]:
        """The operands and each element's constants, in the order that the expression takes."""
        values = dict(zip(self.statement.operands, operands, strict=True))
        values |= {name: c.take(channels, mode="clip") for name, c in self._constants.items()}
        return [values[name] for name in self.expression.variables]

    def _truth(
        self,
        channels: Array,
        operands: Sequence[Array],
        steps: Sequence[Fraction] = (),
        *,
        absolute: float,
        relative: float,
        limits: tuple[float, float] = (-np.inf, np.inf),
    ) -> Array:
        """Of the operands times any `steps`. It owes nothing to the planner's arithmetic."""
        units = dict(zip(self.statement.operands, steps, strict=False))
        return true_values_of(
            self.expression,
            self._variables(channels, operands),
            [units.get(name, Fraction(1)) for name in self.expression.variables],
            absolute=absolute,
            relative=relative,
            limits=limits,
        )
