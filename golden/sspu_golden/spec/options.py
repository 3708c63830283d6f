"""Named settings, declared once for Python calls, the command line, help and manifests."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, MISSING, dataclass
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_type_hints

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import as_array, position
from sspu_golden.formats.quantize import is_real
from sspu_golden.target import TARGETS
from sspu_golden.validation import one_of, real, switch, text, whole

T = TypeVar("T")

MAX_LANES = 64
BANKED_LANE_COUNTS = (1, 2, 4, 8, 16)
"""For cores that spread their operands over one memory bank for each lane."""
DERIVED: Any = None
"""The default of an option that `Spec.settle` works out from the others."""


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Option:
    """A keyword in Python, and the flag of the same name on the command line.

    A spec declares one as `name: Annotated[type, Option(...)] = default`. A value must lie from
    `low` to `high`, or be among `choices`, or get through `parse`, which takes the name and the
    value and gives the checked value.
    """

    help: str
    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    choices: tuple[Any, ...] = ()
    parse: Callable[[str, Any], Any] | None = None
    instead: str = ""
    """The shorthand that may be given in place of this option, if it is required."""
    codes_of: str = ""
    """The option that names the format whose codes this one counts in."""
    metavar: str | None = None
    name: str = ""
    type: type = str
    """What the command line turns its word into."""
    default: Any = None
    required: bool = False
    repeats: ClassVar[bool] = False
    """Whether the command line may give the flag several times."""

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    @property
    def values(self) -> str:
        """What the option takes and what it defaults to, as far as the declaration says."""
        facts = [", ".join(map(str, self.choices))]
        if self.low is not None:
            facts.append(
                f"{self.low} or more" if self.high is None else f"{self.low} to {self.high}"
            )
        if self.required and not self.instead:
            facts.append("required")
        elif self.default not in (None, False):
            facts.append(f"default {self.default}")
        return "; ".join(filter(None, facts))

    def check(self, value: Any) -> Any:
        """`value` as a plain Python value. None stands for "not given" where it is the default."""
        if value is None and self.default is None and not self.required:
            return None
        if self.parse:
            return self.parse(self.name, value)
        if self.choices:
            return one_of(self.name, value, self.choices)
        if self.type is bool:
            return switch(self.name, value)
        if self.type is float:
            return real(self.name, value, self.low, self.high)
        if self.type is str:
            return text(self.name, value)
        return whole(self.name, value, self.low, self.high)

    def to_json(self, value: Any) -> Any:
        """A checked value as `core.options` and the manifest give it."""
        return value

    def words(self, value: Any) -> list[str]:
        """The command-line words that give the option this value. Its default needs none."""
        if value == self.default:
            return []
        if value is True:
            return [self.flag]
        return [self.flag, ",".join(map(str, value)) if isinstance(value, tuple) else str(value)]


@cache
def declared_options(struct: type) -> dict[str, Option]:
    """The options among a dataclass's fields, each with its name, type and default filled in."""
    hints, found = get_type_hints(struct, include_extras=True), {}
    for field in dataclasses.fields(struct):
        match get_args(hints[field.name]):
            case (annotation, Option() as option):
                first = (get_args(annotation) or (annotation,))[0]
                found[field.name] = dataclasses.replace(
                    option,
                    name=field.name,
                    type=first if first in (bool, int, float) else str,
                    default=None if field.default is MISSING else field.default,
                    required=field.default is MISSING,
                )
    return found


LaneCount = Annotated[int, Option("Elements in a beat.", 1, MAX_LANES)]
BankedLaneCount = Annotated[int, Option("Elements in a beat.", choices=BANKED_LANE_COUNTS)]
Container = Annotated[
    int | None,
    Option("Give every element this many bits on the streams.", choices=(8, 16, 32, 64)),
]
UserBits = Annotated[
    int | None,
    Option("Carry this many bits of tuser from each beat to its results.", 1, 256),
]
Interface = Annotated[
    str,
    Option(
        "One AXI4-Stream in, a plain pipeline with no handshake, or a stream for each operand.",
        choices=("axis", "plain", "split"),
    ),
]
TargetName = Annotated[
    str,
    Option(
        "The FPGA family whose multipliers and memories the core is planned for.",
        choices=tuple(TARGETS),
    ),
]


def lane_count(value: Any) -> int:
    return one_of("lanes", value, BANKED_LANE_COUNTS)


_SPELT_OUT = 16


class Reals(tuple[float, ...]):
    """Finite doubles. Where people read them, a long list is named by its digest."""

    @property
    def is_short(self) -> bool:
        return len(self) <= _SPELT_OUT

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(np.array(self, "<f8").tobytes()).hexdigest()[:8]

    def __repr__(self) -> str:
        return super().__repr__() if self.is_short else f"<{len(self)} values {self.digest}>"


class RealsOption(Option):
    """An array in Python. On the command line it is a file, or a list with commas."""

    def check(self, value: Any) -> Reals | None:
        if value is None:
            return None
        array = as_array(self.name, value)
        if not is_real(array.dtype):
            raise InputError(
                f"{self.name} must be an array of real numbers, not {type(value).__name__}"
                + (f" of {array.dtype.name}" if array.ndim else "")
            )
        if not array.ndim or array.size not in array.shape:
            raise InputError(f"{self.name} must be one list of values, not of shape {array.shape}")
        with np.errstate(over="ignore", invalid="ignore"):
            values = array.astype(np.float64).reshape(-1) + 0.0  # Equal lists have no −0.
        if (bad := ~np.isfinite(values)).any():
            cause = "NaN" if np.isnan(values[bad][0]) else "infinite"
            raise InputError(f"{self.name}{position(bad)} is {cause}; every value must be finite")
        return Reals(values.tolist())

    def words(self, value: Reals | None) -> list[str]:
        if value is None or value.is_short:
            return super().words(value)
        return [self.flag, *self.files(value)]

    def files(self, value: Reals | None) -> dict[str, str]:
        """The name and text of the file that `words` refers to, if it refers to one.

        The name comes from the values alone, so the Verilog's header is the same wherever they
        were read from.
        """
        if value is None or value.is_short:
            return {}
        return {f"{self.name}_{value.digest}.txt": "".join(f"{real!r}\n" for real in value)}


class ByName(dict[str, T]):
    """An option's values by name. It can be hashed, and so is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def by_name(option: str, words: Iterable[str], what: str) -> dict[str, str]:
    """Words of the form NAME=VALUE. `what` stands for a value in the message."""
    found = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        if not (name and value):
            raise InputError(f"{option} takes NAME={what}, not {word[:80]!r}")
        if name in found:
            raise InputError(f"{option} gives {name} twice")
        found[name] = value
    return found


class NamedRealsOption(Option):
    """A dict of arrays or numbers in Python. On the command line it is NAME=FILE for each."""

    repeats = True

    def member(self, name: str) -> RealsOption:
        """The option of one array."""
        return RealsOption(self.help, name=name)

    def check(self, value: Any) -> ByName[Reals] | None:
        if value is None:
            return None
        if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
            raise InputError(f"{self.name} must be a dict of arrays by name")
        found: ByName[Reals] = ByName()
        for name, values in sorted(value.items()):
            label = f"{self.name} {name}"
            if not (reals := self.member(label).check(np.atleast_1d(as_array(label, values)))):
                raise InputError(f"{label} has no values")
            found[name] = reals
        return found or None

    def to_json(self, value: ByName[Reals] | None) -> ByName[Reals] | None:
        return value and ByName(value)

    def words(self, value: ByName[Reals] | None) -> list[str]:
        pairs = ((name, self.member(name).words(reals)[1]) for name, reals in (value or {}).items())
        return [word for name, given in pairs for word in (self.flag, f"{name}={given}")]

    def files(self, value: ByName[Reals] | None) -> dict[str, str]:
        each = (self.member(name).files(reals) for name, reals in (value or {}).items())
        return {file: text for files in each for file, text in files.items()}
