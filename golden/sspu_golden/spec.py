"""What a core is, apart from its hardware: options, plan, ports, model and packets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .formats import Array, Format
from .options import Option, require_keywords
from .wire import Exchange, Packet, Stream


class Plan(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Tables, widths and rounding points: all that a model and its RTL share.

    Manifests store plans, so the meaning of a released field never changes. A subclass checks
    itself in `__post_init__`, and raises ValueError for what it could not evaluate.
    """


P = TypeVar("P", bound=Plan)


class Spec(ABC, Generic[P]):
    """One core with its options chosen.

    A subclass takes `kind` and then its `OPTIONS` as keywords, checks each, and keeps it in an
    attribute of the same name.
    """

    FAMILY: ClassVar[str]
    OPTIONS: ClassVar[tuple[Option, ...]]
    PLAN: ClassVar[type[Plan]] = Plan
    CONTROL_ADDRESS_BITS: ClassVar[int] = 0
    """Nonzero for a core with an AXI4-Lite port and an interrupt."""

    kind: str
    lanes: int
    input: Stream
    output: Stream

    @property
    @abstractmethod
    def summary(self) -> str:
        """One sentence that says what this core computes, in which formats."""

    @property
    def options(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in self.OPTIONS}

    @property
    def flags(self) -> list[str]:
        """The command-line words that choose this core."""
        words = [self.kind]
        for option in self.OPTIONS:
            value = getattr(self, option.name)
            if value is True:
                words.append(option.flag)
            elif value is not None and value is not False:
                text = ",".join(value) if isinstance(value, tuple) else str(value)
                words += [option.flag, text]
        return words

    @cached_property
    def plan(self) -> P:
        """Made on first use, unless a manifest supplied it."""
        return self.make_plan()

    @abstractmethod
    def make_plan(self) -> P: ...

    def adopt_plan(self, plan: P) -> None:
        """Use a stored plan. A subclass raises ValueError if it contradicts the options."""
        self.plan = plan

    def companion_files(self, name: str) -> dict[str, str]:
        """Further files that belong beside the Verilog of the core called `name`."""
        return {}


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

    ARGUMENTS: ClassVar[tuple[Option, ...]] = ()
    """The run-time settings that the command line offers."""
    MATRICES: ClassVar[tuple[str, ...]] = ()
    """The operands that must have rows and columns."""
    SPARSE: ClassVar[tuple[str, ...]] = ()
    """The operands that `job_from_files` also takes as scipy COO arrays."""
    ERROR_BOUND: ClassVar[float | None] = None
    """Every `error` is less than this in magnitude. None where there is no such promise."""

    operands: Mapping[str, Format]
    result: Format

    def job(self, *operands: ArrayLike, **arguments: Any) -> Job:
        """Check a user's call, refusing what is wrong with it by name."""
        if len(operands) != len(self.operands):
            names = ", ".join(self.operands)
            raise InputError(f"{self.kind} takes the operands {names}; it got {len(operands)}")
        require_keywords(self.kind, self.make_job, arguments)
        return self.make_job(operands, **arguments)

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


class Elementwise(StreamSpec[P]):
    """A core with one result for each element of its equally shaped operands."""

    def connect(
        self, operands: Mapping[str, Format], result: Format, container: int | None = None
    ) -> None:
        """Set the formats, and the streams that follow from them."""
        self.operands, self.result = operands, result
        self.input = Stream(tuple(operands.values()), self.lanes, container)
        self.output = Stream((result,), self.lanes, container)

    def make_job(self, operands: Sequence[ArrayLike]) -> Job:
        named = zip(self.operands.items(), operands, strict=True)
        arrays = tuple(fmt.check(name, values) for (name, fmt), values in named)
        if len({array.shape for array in arrays}) > 1:
            shapes = " and ".join(str(array.shape) for array in arrays)
            raise InputError(f"{' and '.join(self.operands)} differ in shape: {shapes}")
        return Job(arrays)

    def exchange(self, job: Job) -> Exchange[Array]:
        first = job.operands[0]
        if not first.size:
            return np.empty(first.shape, self.result.dtype)
        (reply,) = yield [self.input.encode(*job.operands)]
        return self.output.decode(reply, first.size).reshape(first.shape)

    def inputs_at(self, job: Job, index: int) -> dict[str, Any]:
        return {name: a.flat[index] for name, a in zip(self.operands, job.operands, strict=True)}
