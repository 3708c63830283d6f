"""An expression as a list of operations, which any kind of arithmetic can work through."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Operation(NamedTuple):
    """`operands` are the places of earlier operations.

    Beside the functions that users write, the names are `x`, `number`, `pi`, `neg`, `add`, `sub`,
    `mul`, `div` and `pow`; `softplus`, for log(1 + exp(a)) with no overflow; `erf1p`, for
    1 + erf(a) with no cancellation; and `below`, for c if a < b else d.
    A variable is an `x`, and all but the first have their place as their number.
    """

    name: str
    operands: tuple[int, ...] = ()
    number: Fraction | None = None


class Program:
    """A list of operations in the making, which holds no operation twice."""

    def __init__(self, variables: int = 1) -> None:
        self._places = {Operation("x"): 0}
        for place in range(1, variables):
            self.add("x", number=Fraction(place))

    def add(self, name: str, *operands: int, number: Fraction | None = None) -> int:
        """The place of this operation."""
        return self._places.setdefault(Operation(name, operands, number), len(self._places))

    def call(self, function: "Expression", argument: int) -> int:
        """The place of a function's value, where its x is the operation at `argument`."""
        places = [argument]
        for name, operands, number in function.operations[1:]:
            places.append(self.add(name, *(places[place] for place in operands), number=number))
        return places[-1]

    @property
    def operations(self) -> tuple[Operation, ...]:
        return tuple(self._places)


@dataclass(frozen=True)
class Expression:
    """The first operations are the variables, and the last gives the value."""

    text: str
    operations: tuple[Operation, ...]
    variables: tuple[str, ...] = ("x",)

    def every_value(self, rules: Mapping[str, Callable[..., T]], *variables: T) -> list[T]:
        """The value of each operation, in the arithmetic that has these rules."""
        values = list(variables)
        for name, operands, number in self.operations[len(values) :]:
            if number is None:
                values.append(rules[name](*[values[place] for place in operands]))
            else:
                values.append(rules[name](number))
        return values

    def value(self, rules: Mapping[str, Callable[..., T]], *variables: T) -> T:
        return self.every_value(rules, *variables)[-1]

    def within(self, low: Fraction | None, high: Fraction | None) -> "Expression":
        """The same function, of the nearest point from `low` to `high`. None is no limit."""
        clamp = [Operation("x")]
        for name, end in (("max", low), ("min", high)):
            if end is not None:
                x = len(clamp) - 1
                clamp += [Operation("number", number=end), Operation(name, (x, x + 1))]
        moved = (
            operation._replace(operands=tuple(p + len(clamp) - 1 for p in operation.operands))
            for operation in self.operations[1:]
        )
        return Expression(self.text, (*clamp, *moved), self.variables)
