"""What a family says so that its cores can share hardware. Its package offers it as `SHARING`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed, Format
from sspu_golden.spec import LaneSpec, Plan, Rowwise, Spec
from sspu_golden.spec.catalogue import IncompleteFamilyError, family_export

from .tables import Contents, TableShape


class MisfitError(InputError):
    """Some hardware cannot keep a core's promise. The message is the cause, and starts "it"."""


class Geometry(Plan, frozen=True):
    """All that shared hardware follows from: its tables' shapes, and a subclass's widths.

    A subclass has a `KIND` of its own.
    """

    tables: tuple[TableShape, ...]

    def table(self, name: str) -> TableShape:
        for table in self.tables:
            if table.name == name:
                return table
        raise ValueError(f"it has no table {name}")

    def misfit(self, contents: Contents) -> str | None:
        """Why the tables cannot hold these contents, if they cannot."""
        if set(contents) != {table.name for table in self.tables}:
            return "it needs other tables than there are"
        causes = (table.misfit(contents[table.name]) for table in self.tables)
        return next(filter(None, causes), None)


class ContextSpan(StrEnum):
    """What one `tid` chooses the context for. It comes with the first beat."""

    BEAT = "beat"
    ROW = "row"
    PACKET = "packet"


S = TypeVar("S", bound=LaneSpec)
G = TypeVar("G", bound=Geometry)


def _width(fmt: Format) -> str:
    return f"{fmt.bits}-bit codes" if isinstance(fmt, Fixed) else fmt.name


class Sharing(ABC, Generic[S, G]):
    """A member is an ordinary spec, whose plan gives the bits of the shared hardware.

    So its own `check_plan` checks its bound, and its own `model` is the hardware's.
    """

    GEOMETRIES: ClassVar[tuple[type[Geometry], ...]]
    """Every class of geometry that a manifest may hold."""

    def traits(self, spec: S) -> dict[str, Any]:
        """All in which members must be alike, by the names that a refusal uses."""
        options = spec.options
        common = ("lanes", "container", "user_bits", "interface", "target", "mask", "rounding")
        return {
            "kind": spec.kind,
            **{f"the type of {name}": _width(fmt) for name, fmt in spec.ends.items()},
            **{name: options[name] for name in common if name in options},
        }

    @abstractmethod
    def plan(self, members: Sequence[S], contexts: int | None) -> tuple[G, Sequence[Plan]]:
        """The cheapest geometry in which all members keep their promises, and each one's plan.

        `contexts` are those of a loadable core, which must leave room for later cores. It is None
        for a core in ROM. No two members are equal.
        """

    @abstractmethod
    def fit(self, geometry: G, spec: S) -> Plan:
        """The plan of a later core in a loadable geometry, or else MisfitError.

        The caller sees to it that the traits match, and that the tables can hold the contents.
        """

    @abstractmethod
    def contents(self, geometry: G, member: S) -> Contents:
        """What the member's context holds."""

    @abstractmethod
    def check(self, geometry: G, member: S) -> None:
        """Raise ValueError unless the hardware gives the bits of the member's plan.

        The caller then checks that the tables hold its contents.
        """

    def span(self, geometry: G, member: S) -> ContextSpan:
        return ContextSpan.ROW if isinstance(member, Rowwise) else ContextSpan.BEAT


def sharing_for(spec: Spec) -> Sharing[Any, Any]:
    try:
        sharing: Sharing[Any, Any] = family_export("sspu_golden", spec.family, "SHARING")
    except IncompleteFamilyError:
        raise InputError(f"{spec.kind} cores cannot be members of a shared core") from None
    return sharing
