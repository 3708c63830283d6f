"""A formula as its user states it, and the refusal that names one of its parts."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from sspu_golden.errors import InputError
from sspu_golden.expression import Expression
from sspu_golden.expression.program import Program
from sspu_golden.expression.syntax import Written, inlined
from sspu_golden.formats import Format
from sspu_golden.spec.options import Reals

MAX_PARTS = 40
MAX_TABLES = 6
"""With these, planning takes seconds."""
_SHOWN = 80


@dataclass(frozen=True)
class Statement:
    """Each variable of `written` is one of `operands` or one of `constants`."""

    written: Written
    operands: Mapping[str, Format]
    constants: Mapping[str, Reals]
    result: Format


class PartError(InputError):
    """A part of a formula cannot be built, or its error cannot be bounded."""

    def __init__(self, part: str, problem: str) -> None:
        shown = part if len(part) <= _SHOWN else f"{part[:_SHOWN]}..."
        super().__init__(f"the part {shown!r} {problem}")


def require_few(parts: int, tables: int) -> None:
    if parts > MAX_PARTS:
        raise InputError(f"a formula may have {MAX_PARTS} parts, and this one has {parts}")
    if tables > MAX_TABLES:
        raise InputError(
            f"a formula may have {MAX_TABLES} functions, quotients and roots, "
            f"and this one has {tables}"
        )


def reached(expression: Expression, place: int, stop: int | None = None) -> list[int]:
    """In order, the operations that the one at `place` needs, and itself. It ends at `stop`."""
    found = {place}
    for at in range(place, -1, -1):
        if at in found and at != stop:
            found.update(expression.operations[at].operands)
    return sorted(found)


def extracted(
    written: Written, place: int, variables: list[int], numbers: Mapping[int, Fraction]
) -> Expression:
    """The operation at `place` by itself, as a function of those at `variables`.

    The operations at the keys of `numbers` are replaced by those numbers.
    """
    program = Program(len(variables))
    places = {at: index for index, at in enumerate(variables)}
    for at in reached(written, place, variables[0] if len(variables) == 1 else None):
        name, operands, number = written.operations[at]
        if at in numbers:
            places[at] = program.add("number", number=numbers[at])
        elif at not in places:
            places[at] = program.add(name, *(places[p] for p in operands), number=number)
    names = tuple(written.sources[at] for at in variables) or ("x",)
    return inlined(Expression(written.sources[place], program.operations, names))
