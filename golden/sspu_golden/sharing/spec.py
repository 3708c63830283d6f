"""The spec of a core that does the work of several members, with one datapath."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, ClassVar, NoReturn, Self

import msgspec

from sspu_golden.errors import InputError
from sspu_golden.formats import Fixed
from sspu_golden.spec import Examples, LaneSpec, Spec
from sspu_golden.spec.base import Membership
from sspu_golden.spec.ports import Port, context_ports
from sspu_golden.spec.wire import Stream
from sspu_golden.validation import switch, whole

from . import image
from .family import ContextSpan, Geometry, MisfitError, Sharing, sharing_for
from .tables import Column, Contents, TableShape

MAX_CONTEXTS = 1 << image.CONTEXT_BITS
SIGN_TABLE = "sign"
"""Says whether a context's results are signed, where their containers have bits to fill."""


class Shared(Spec[Geometry]):
    """Its plan is the geometry. Member i is context i in ROM, unless the core is `loadable`.

    `hardware_id` is the number by which images name this hardware.
    """

    KINDS: ClassVar[Mapping[str, Examples]] = {"shared": ()}

    members: tuple[LaneSpec, ...]
    loadable: bool
    contexts: int
    hardware_id: int

    def settle(self) -> None:
        whole("the number of members", len(self.members), 1, MAX_CONTEXTS)
        whole("hardware_id", self.hardware_id, 0, (1 << image.HARDWARE_BITS) - 1)
        if switch("loadable", self.loadable):
            whole("contexts", self.contexts, 1, MAX_CONTEXTS)
        elif self.contexts != len(self.members):
            raise InputError("a core that is not loadable has a context for each member")
        require_alike(self.members, [f"member {index}" for index in range(len(self.members))])
        self._fill(target=self.members[0].target)

    @property
    def family(self) -> str:
        return "shared"

    @property
    def sharing(self) -> Sharing[Any, Any]:
        return sharing_for(self.members[0])

    @property
    def span(self) -> ContextSpan:
        return self.sharing.span(self.plan, self.members[0])

    @property
    def id_bits(self) -> int:
        return max((self.contexts - 1).bit_length(), 1)

    @property
    def summary(self) -> str:
        count, kinds = len(self.members), dict.fromkeys(member.kind for member in self.members)
        members = f"{count} member{'s' if count > 1 else ''} ({', '.join(kinds)})"
        if not self.loadable:
            return f"One datapath for {members}; tid chooses one for each {self.span}."
        contexts = f"{self.contexts} loadable context{'s' if self.contexts > 1 else ''}"
        return f"{contexts}, sized for {members}; tid chooses one for each {self.span}."

    @cached_property
    def _chooses_sign(self) -> bool:
        """Whether the context decides what fills the spare bits of a result's container."""
        first = self.members[0]
        if not (isinstance(first.result, Fixed) and (first.container or 0) > first.result.bits):
            return False
        return self.loadable or len({m.output.extends_sign(m.result) for m in self.members}) > 1

    @cached_property
    def input(self) -> Stream:
        return dataclasses.replace(self.members[0].input, id_bits=self.id_bits)

    @cached_property
    def output(self) -> Stream:
        """Its lanes have the members' widths, with a sign above them if the context chooses it."""
        first = self.members[0]
        fields = (Fixed(first.result.bits + 1),) if self._chooses_sign else first.output.fields
        return dataclasses.replace(first.output, fields=fields, id_bits=self.id_bits)

    @cached_property
    def context_ports(self) -> list[Port]:
        return context_ports(loadable=self.loadable)

    @property
    def stream_ports(self) -> list[Port]:
        return self.member(0).stream_ports

    @property
    def ports(self) -> list[Port]:
        return self.member(0).ports

    def as_stream(self) -> Self:
        if self.ports == self.stream_ports:
            return self
        members = tuple(member.as_stream() for member in self.members)
        return dataclasses.replace(self, members=members, stored_plan=self.plan)

    @property
    def options(self) -> dict[str, Any]:
        members = [{"core": member.kind, "options": member.options} for member in self.members]
        return {"members": members, "loadable": self.loadable, "contexts": self.contexts}

    @property
    def flags(self) -> list[str]:
        """For titles. Only its manifest chooses a shared core."""
        return [
            self.kind,
            *(["--loadable", "--contexts", str(self.contexts)] if self.loadable else []),
        ]

    def companion_files(self, name: str) -> dict[str, str]:
        return {}

    def for_jobs(self) -> NoReturn:
        raise InputError(
            f"a shared core runs a job as one of its members: choose one from 0 to "
            f"{len(self.members) - 1}, with --member or core.members[i]"
        )

    def make_plan(self) -> NoReturn:
        raise TypeError("`share` plans a shared core, together with its members")

    def check_plan(self, plan: Geometry) -> None:
        for index, member in enumerate(self.members):
            self.sharing.check(plan, member)
            if cause := plan.misfit(self.sharing.contents(plan, member)):
                raise ValueError(f"member {index} does not fit: {cause}")

    @property
    def tables(self) -> tuple[TableShape, ...]:
        """In the order in which an image fills them."""
        sign = TableShape(SIGN_TABLE, (Column("signed", 0, 1),))
        return (*self.plan.tables, sign) if self._chooses_sign else self.plan.tables

    def contents(self, member: LaneSpec) -> Contents:
        own = self.sharing.contents(self.plan, member)
        if not self._chooses_sign:
            return own
        return {**own, SIGN_TABLE: {"signed": [int(member.output.extends_sign(member.result))]}}

    def member(self, index: int) -> LaneSpec:
        """With this core as its hardware. In a loadable core, its jobs run in context 0."""
        index = whole("member", index, 0, len(self.members) - 1)
        return self.members[index].in_core(Membership(self, 0 if self.loadable else index))

    def fit(self, other: Spec, label: str = "the core") -> LaneSpec:
        """Like `member`, for a core that was none. MisfitError says why it cannot be."""
        if not self.loadable:
            raise InputError("only a loadable core can take another; share it with --loadable")
        spec = require_alike([self.members[0], other], ["the loadable core", label])[1]
        try:
            fitted = spec.with_plan(self.sharing.fit(self.plan, spec))
            if cause := self.plan.misfit(self.sharing.contents(self.plan, fitted)):
                raise MisfitError(cause)
            self.sharing.check(self.plan, fitted)
        except ValueError as cause:
            if isinstance(cause, InputError) and not isinstance(cause, MisfitError):
                raise
            raise MisfitError(
                f"{label} does not fit the loadable core: {cause}; make it a member"
            ) from None
        return fitted.in_core(Membership(self, 0))

    def image(self, member: LaneSpec, context: int) -> bytes:
        """What loads a member, or a core that `fit` gave, into this context."""
        if not self.loadable:
            raise InputError("only a loadable core takes images; share it with --loadable")
        header = image.header(self.hardware_id, whole("context", context, 0, self.contexts - 1))
        return image.image(header, self.tables, self.contents(member))

    @property
    def image_words(self) -> int:
        return image.length(self.tables)

    @property
    def _identity(self) -> tuple[Any, ...]:
        return type(self), self.members, self.loadable, self.contexts, self.hardware_id

    @cached_property
    def _hash(self) -> int:
        return hash(self._identity)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        names = ("members", "loadable", "contexts", "hardware_id", "stored_plan")
        return partial(Shared, **{name: getattr(self, name) for name in names}), ()

    def __repr__(self) -> str:
        return f"<Shared: {self.summary}>"


def require_alike(specs: Sequence[Spec], labels: Sequence[str]) -> list[LaneSpec]:
    """The specs as cores by themselves, if they can share hardware."""
    members, first = [], None
    for spec, label in zip(specs, labels, strict=True):
        if isinstance(spec, Shared):
            raise InputError(f"{label} is a shared core already; give its members' own cores")
        try:
            sharing = sharing_for(spec)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
        assert isinstance(spec, LaneSpec)
        if "enable" in spec.pins:
            raise InputError(
                f"{label} has interface plain, which has no tid to choose a context; "
                "generate the members with --interface axis or split"
            )
        traits = sharing.traits(spec)
        first = first or traits
        for name in first:
            if traits.get(name) != first[name]:
                raise InputError(
                    f"{labels[0]} and {label} cannot share a core: {name} is "
                    f"{_shown(first[name])} in one and {_shown(traits.get(name))} in the other"
                )
        members.append(spec.in_core(None))
    return members


def _shown(trait: object) -> str:
    return {"None": "not set", "False": "not set", "True": "set"}.get(str(trait), str(trait))


def share(
    specs: Sequence[Spec], labels: Sequence[str], *, loadable: bool = False, contexts: int = 2
) -> Shared:
    """The cheapest core in which all these keep their promises. Refusals use their `labels`."""
    whole("the number of members", len(specs), 1, MAX_CONTEXTS)
    contexts = whole("contexts", contexts, 1, MAX_CONTEXTS)
    loadable, members = switch("loadable", loadable), require_alike(specs, labels)
    sharing = sharing_for(members[0])
    # Their own plans play no part, so equal options make equal members.
    keys = [(member.kind, *member.options.items()) for member in members]
    distinct = dict(zip(keys, members, strict=True))
    geometry, plans = sharing.plan(list(distinct.values()), contexts if loadable else None)
    planned = {key: distinct[key].with_plan(p) for key, p in zip(distinct, plans, strict=True)}
    contexts = contexts if loadable else len(members)
    hardware = [sharing.traits(members[0]), contexts, geometry.KIND, geometry]
    digest = hashlib.sha256(repr(msgspec.to_builtins(hardware)).encode()).digest()
    return Shared(
        members=tuple(planned[key] for key in keys),
        loadable=loadable,
        contexts=contexts,
        hardware_id=int.from_bytes(digest) % (1 << image.HARDWARE_BITS),
        stored_plan=geometry,
    )
