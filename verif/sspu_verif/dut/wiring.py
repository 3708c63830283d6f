"""A user's description of a module: its sources, its ports by role, and its timing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

import msgspec

from sspu_golden.errors import InputError

from .roles import OPERANDS, READIES, VALIDS

MOST_CYCLES = 1024
"""The longest latency or hold that can be described."""

_OFFERS = ("in_valid", "start", "a_valid")
_READIES = ("in_ready", *READIES)
# The first of a row makes no sense without one of the second.
_NEEDS = (
    *((role, (other,)) for roles in (OPERANDS, VALIDS) for role, other in permutations(roles, 2)),
    ("a_valid", ("a",)),
    *((ready, (valid,)) for ready, valid in zip(READIES, VALIDS, strict=True)),
    ("in_ready", ("in_valid", "start")),
    ("done", _OFFERS),
    ("out_ready", ("out_valid",)),
    ("out_ready", (*_READIES, "start")),
    ("out_last", ("in_last",)),
    ("out_keep", ("in_keep",)),
    ("out_user", ("in_user",)),
    *((role, ("clock",)) for role in ("start", "done", "--hold")),
)
_CLASHES = (
    ("in_data", "a"),
    ("in_valid", "start"),
    ("in_valid", "a_valid"),
    ("start", "a_valid"),
    ("done", "out_valid"),
    ("--latency", "out_ready"),
    *(("--hold", role) for role in (*_READIES, "done")),
)


@dataclass(frozen=True)
class Sources:
    """`folders` hold includes and tables, and `defines` are NAME or NAME=VALUE.

    `standard` is the edition of VHDL, if one was chosen.
    """

    files: tuple[Path, ...] = ()
    folders: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    parameters: dict[str, str] = field(default_factory=dict)
    standard: str | None = None

    @property
    def words(self) -> list[str]:
        pairs = [
            *(("--rtl", str(path)) for path in self.files),
            *(("-I", str(path)) for path in self.folders),
            *(("-D", define) for define in self.defines),
            *(("--param", f"{name}={value}") for name, value in self.parameters.items()),
        ]
        if self.standard:
            pairs.append(("--std", self.standard))
        return [word for pair in pairs for word in pair]


class Rtl(msgspec.Struct, frozen=True):
    """Text that every simulator reads alike, and by name the tables that it loads."""

    text: str
    tables: dict[str, bytes] = {}


class Wiring(msgspec.Struct, frozen=True):
    """`ports` gives a port, a slice or a list of them for each role. With none, they are ours.

    `range` bounds the real values of the inputs that the module is meant for.
    """

    ports: dict[str, str] = {}
    ties: dict[str, int] = {}
    latency: int | None = None
    hold: int | None = None
    sign_magnitude: bool = False
    range: tuple[float, float] | None = None

    @property
    def describes(self) -> bool:
        """Whether the module works in a way of its own, and not as our cores do."""
        return bool(self.ports or self.hold or self.sign_magnitude or self.latency is not None)

    @property
    def has_reset(self) -> bool:
        return not self.ports or "reset" in self.ports or "reset_n" in self.ports

    @property
    def words(self) -> list[str]:
        words = [word for pair in self.ports.items() for word in ("--port", "=".join(pair))]
        words += [
            word for name, value in self.ties.items() for word in ("--tie", f"{name}={value}")
        ]
        if self.latency is not None:
            words += ["--latency", str(self.latency)]
        if self.hold:
            words += ["--hold", str(self.hold)]
        if self.sign_magnitude:
            words.append("--sign-magnitude")
        return words + ([f"--range={self.range[0]!r},{self.range[1]!r}"] if self.range else [])


def require_sense(
    roles: Collection[str], latency: int | None, hold: int | None, words: Mapping[str, str]
) -> None:
    """Refuse roles that leave it open when an input is taken or a result is given.

    `words` are the core's `role_words`.
    """
    given = set(roles)
    word_for = {role: word for word, role in reversed(list(words.items()))}
    word_for |= {flag: flag for flag in ("--latency", "--hold")}
    if latency is not None:
        given.add("--latency")
    if hold:
        given.add("--hold")
    if not given & {"in_data", *OPERANDS}:
        raise InputError("no port has the role in_data")
    if "out_data" not in given:
        raise InputError("no port has the role out_data")
    for one, other in _CLASHES:
        if {one, other} <= given:
            raise InputError(f"{word_for[one]} and {word_for[other]} cannot both be given")
    for role, partners in _NEEDS:
        offered = [word_for[partner] for partner in partners if partner in word_for]
        if role in given and offered and given.isdisjoint(partners):
            raise InputError(f"{word_for[role]} needs the role {' or '.join(offered)}")
    if latency and "clock" not in given:
        raise InputError("a latency above 0 needs the role clock")
    if latency is None and given.isdisjoint(("out_valid", "done")):
        raise InputError("without the role out_valid or done, --latency must say when to look")
    if latency is None and given.isdisjoint(_OFFERS):
        raise InputError("out_valid needs the role in_valid or start, or else --latency")
