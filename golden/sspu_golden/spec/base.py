"""What a core is, apart from its hardware: options, plan, ports, model and packets."""

import dataclasses
import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, dataclass_transform

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypeVar

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format
from sspu_golden.target import TARGETS, Target
from sspu_golden.validation import one_of, require_keywords

from .format_options import Shorthands
from .options import Option, RealsOption, TargetName, declared_options
from .ports import Port, axis_ports
from .wire import Exchange, Packet, Stream

Examples = tuple[Mapping[str, Any], ...]
"""Option sets that `sspu verify` runs when it is given none. The first is the typical one."""


class Plan(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Tables, widths and rounding points: all that a model and its RTL share.

    Manifests store plans, so the meaning of a released field never changes. A subclass checks
    itself in `__post_init__`, and raises ValueError for what it could not evaluate.
    """

    KIND: ClassVar[str] = "none"
    """The name under which a manifest stores a plan of this class."""


P = TypeVar("P", bound=Plan, default=Any)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class _Frozen:
    """Every subclass is a frozen dataclass whose fields are keywords."""

    def __init_subclass__(cls, **more: Any) -> None:
        super().__init_subclass__(**more)
        dataclass(cls, frozen=True, kw_only=True, eq=False, repr=False)


@dataclass(frozen=True)
class Membership:
    """The shared core that is a member's hardware, and the context in which its jobs run."""

    shared: "Spec"
    context: int


class Spec(_Frozen, ABC, Generic[P]):
    """One core with its options chosen: a value, equal to any with the same options and plan.

    A family derives its specs from one of the `shapes`. It declares each `Option` as a field, and
    names the cores that it describes in `KINDS`.
    """

    KINDS: ClassVar[Mapping[str, Examples]]
    PLANS: ClassVar[tuple[type[Plan], ...]] = (Plan,)
    """Every class of plan that a manifest of this core may hold."""
    SHORTHANDS: ClassVar[tuple[Option, ...]] = ()
    """Short ways to write options, such as `n` and `b`. See `expand`."""
    ARGUMENTS: ClassVar[tuple[Option, ...]] = ()
    """The run-time settings that the command line offers."""

    kind: str = field(default="", kw_only=False)
    """By default the first of `KINDS`."""
    stored_plan: P | None = None
    membership: Membership | None = None
    target: TargetName = "ecp5"

    if TYPE_CHECKING:

        @property
        def lanes(self) -> int:
            """Every spec declares this option, in the place that suits its help."""

    def __post_init__(self) -> None:
        self._fill(kind=one_of("kind", self.kind or next(iter(self.KINDS)), self.KINDS))
        for name, option in self.declared().items():
            self._fill(**{name: option.check(getattr(self, name))})
        self.settle()
        _ = self.input, self.output  # They refuse a container that is too small.
        if self.stored_plan is not None:
            self.check_plan(self.stored_plan)

    def settle(self) -> None:
        """Check options against each other, and `_fill` those whose default depends on others."""

    def _fill(self, **values: Any) -> None:
        vars(self).update(values)

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """A family's own options, and then those that it has from its shape."""
        options, last = declared_options(cls).items(), ("target", "user_bits", "interface")
        return dict(sorted(options, key=lambda item: item[0] in last))

    @classmethod
    def offered(cls) -> dict[str, Option]:
        """All the options that a user may give: the shorthands, and the declared ones."""
        return {option.name: option for option in cls.SHORTHANDS} | cls.declared()

    @classmethod
    def expand(cls, kind: str, short: Shorthands, options: Mapping[str, Any]) -> dict[str, Any]:
        """The declared options that the shorthands stand for, given the user's other `options`."""
        return {}

    @property
    def fpga(self) -> Target:
        """The hard blocks of the family that `target` names."""
        return TARGETS[self.target]

    @property
    def family(self) -> str:
        """The name of this core's package in each `cores` folder."""
        return type(self).__module__.partition(".cores.")[2].partition(".")[0]

    @property
    @abstractmethod
    def summary(self) -> str:
        """One sentence that says what this core computes, in which formats."""

    @property
    @abstractmethod
    def input(self) -> Stream: ...

    @property
    @abstractmethod
    def output(self) -> Stream: ...

    @property
    def stream_ports(self) -> list[Port]:
        """The pins that the core has behind AXI4-Stream ports, which is how benches see it."""
        return axis_ports(self.input, self.output) + self.context_ports

    @property
    def hardware(self) -> "Spec":
        """The core that the Verilog describes: this one, or a member's shared core."""
        return self.membership.shared if self.membership else self

    @property
    def context_ports(self) -> list[Port]:
        """A shared core's load port and fault."""
        return self.hardware.context_ports if self.membership else []

    @property
    def ports(self) -> list[Port]:
        """The pins of the Verilog module, in order."""
        return self.stream_ports

    @property
    def pins(self) -> dict[str, Port]:
        """`ports` by role."""
        return {port.role: port for port in self.ports}

    @property
    def ends(self) -> dict[str, Format]:
        """The format of each operand and of the `result`, if the core is built for fixed ones."""
        return {}

    @property
    def options(self) -> dict[str, Any]:
        """Every declared option, so that they describe the core whatever the defaults are."""
        return {name: o.to_json(getattr(self, name)) for name, o in self.declared().items()}

    @property
    def flags(self) -> list[str]:
        """The command-line words that choose this core."""
        words = (self.declared()[name].words(value) for name, value in self.options.items())
        return [self.kind, *itertools.chain(*words)]

    @cached_property
    def plan(self) -> P:
        """Made on first use, unless a manifest supplied it."""
        return self.make_plan() if self.stored_plan is None else self.stored_plan

    @abstractmethod
    def make_plan(self) -> P: ...

    def check_plan(self, plan: P) -> None:
        """Raise ValueError if a stored plan contradicts the options."""

    def require_feasible(self) -> None:
        """Refuse now what only planning would find. A spec by itself is cheap to make."""

    def proved_error(self) -> float | None:
        """A bound in LSB that is proved afresh from the plan, if this core has such a proof."""
        return None

    def with_plan(self, plan: P) -> Self:
        return dataclasses.replace(self, stored_plan=plan)

    def in_core(self, membership: Membership | None) -> Self:
        """As a member of a shared core, or as none. Nothing is checked or planned again."""
        spec = object.__new__(type(self))
        kept = {
            name: value for name, value in vars(self).items() if name not in ("input", "output")
        }
        spec._fill(**kept | {"membership": membership})
        return spec

    def as_stream(self) -> Self:
        """The same core behind AXI4-Stream pins."""
        return self

    def for_jobs(self) -> "StreamSpec[P]":
        """This spec, if it computes an array from operands."""
        raise InputError(
            f"{self.kind} takes commands, not one job: name the operation as the core, "
            "or drive it from Python with sspu.Device"
        )

    def companion_files(self, name: str) -> dict[str, str]:
        """Further files that belong beside the Verilog of the core called `name`.

        By default, they are the lists of values that the command in its header reads.
        """
        return {
            file: text
            for option in self.declared().values()
            if isinstance(option, RealsOption)
            for file, text in option.files(getattr(self, option.name)).items()
        }

    @property
    def _identity(self) -> tuple[Any, ...]:
        return type(self), self.kind, self.membership, *self.options.items()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spec) or self._identity != other._identity:
            return False
        # Equal options make equal plans, so only a stored one is worth fitting for.
        return self.stored_plan is other.stored_plan or bool(self.plan == other.plan)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        stored: dict[str, Any] = {"stored_plan": self.plan, "membership": self.membership}
        return partial(type(self), self.kind, **stored, **self.options), ()

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"{type(self).__name__}({self.kind!r}{options})"


@dataclass(frozen=True)
class Job:
    """Checked operands, and the settings that a core takes at run time."""

    operands: tuple[Array, ...]
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Read-only, as numpy may take an array that only we hold for a temporary, and reuse it.
        views = tuple(operand.view() for operand in self.operands)
        for view in views:
            view.flags.writeable = False
        object.__setattr__(self, "operands", views)


class StreamSpec(Spec[P]):
    """A core that computes one array from its operands, through its two streams alone."""

    MATRICES: ClassVar[tuple[str, ...]] = ()
    """The operands that must have rows and columns."""
    SPARSE: ClassVar[tuple[str, ...]] = ()
    """The operands that `job_from_files` also takes as scipy COO arrays."""

    @property
    @abstractmethod
    def operands(self) -> Mapping[str, Format]: ...

    @property
    @abstractmethod
    def result(self) -> Format: ...

    @property
    def error_bound(self) -> float | None:
        """Every `error` is less than this in magnitude. None where there is no such promise."""
        return None

    @property
    def ends(self) -> dict[str, Format]:
        return {**self.operands, "result": self.result}

    def for_jobs(self) -> Self:
        return self

    def job(self, *operands: ArrayLike, **arguments: Any) -> Job:
        """Check a user's call, refusing what is wrong with it by name."""
        if len(operands) != len(self.operands):
            names = ", ".join(self.operands)
            raise InputError(f"{self.kind} takes the operands {names}; it got {len(operands)}")
        require_keywords(self.kind, self.make_job, arguments)
        return self.make_job(operands, **arguments)

    def check_reals(self, name: str, reals: Array) -> None:
        """Refuse an operand's real values, if its format would change what they mean."""

    def job_from_files(self, arrays: Sequence[Any], **arguments: Any) -> Job:
        """The job for arrays read from files, in the operands' formats, and `ARGUMENTS`."""
        return self.job(*arrays, **arguments)

    @abstractmethod
    def make_job(self, operands: Sequence[ArrayLike], *args: Any, **kwargs: Any) -> Job:
        """Check the operands. A subclass declares its run-time settings as keywords."""

    @abstractmethod
    def model(self, job: Job) -> Array:
        """The bit-exact result."""

    @abstractmethod
    def error(self, job: Job, output: Array) -> Array:
        """`output` less the true result, in LSB (for floats, units in the last place)."""

    def true_values(self, *reals: Array, **arguments: Any) -> Array | None:
        """The true result of real, unquantised inputs, in float64. None if the core has none."""
        return None

    @abstractmethod
    def exchange(self, job: Job) -> Exchange[Array]:
        """The packets that make the RTL compute the result."""

    def replies(self, job: Job) -> list[Packet]:
        """What the RTL answers to `exchange`, for a job that needs no tiling."""
        return [self.output.encode(self.model(job))]

    def differs(self, expected: Array, actual: Array) -> Array:
        """Which elements of two results disagree, bit for bit."""
        return np.asarray(self.result.to_bits(expected) != self.result.to_bits(actual))

    def inputs_at(self, job: Job, index: int) -> dict[str, Any]:
        """The input elements to show beside a wrong result at this flat index."""
        return {}

    def figures(self, job: Job, output: Array) -> dict[str, float]:
        """What else a report should say about this output."""
        return {}
