"""The roles that a module's ports may play, and how `--port ROLE=NAME` names them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from sspu_golden.errors import InputError
from sspu_golden.spec import LaneSpec, Spec
from sspu_golden.spec.ports import OPERANDS as OPERANDS

T = TypeVar("T")

VALIDS = tuple(f"{operand}_valid" for operand in OPERANDS)
READIES = tuple(f"{operand}_ready" for operand in OPERANDS)
_DRIVEN = (
    *("clock", "reset", "reset_n", "enable", "start", "in_data", "in_valid"),
    *("in_last", "in_keep", "in_user", "out_ready"),
)
_WATCHED = ("in_ready", "out_data", "out_valid", "done", "out_last", "out_keep", "out_user")
DATA_ROLES = ("in_data", "out_data", *OPERANDS)
DRIVEN_ROLES = (*_DRIVEN, *OPERANDS, *VALIDS)
_SLICE = re.compile(r"(.+?) *\[ *(\d{1,6}) *(?:: *(\d{1,6}) *)?\]")


@dataclass(frozen=True)
class Pin:
    """A signal's name, and the left and right index of the slice of it that is meant, if any."""

    name: str
    bits: tuple[int, int] | None = None

    def __str__(self) -> str:
        return self.name if self.bits is None else "{}[{}:{}]".format(self.name, *self.bits)


def parse_pin(text: str) -> Pin:
    found = _SLICE.fullmatch(text.strip())
    return Pin(found[1], (int(found[2]), int(found[3] or found[2]))) if found else Pin(text.strip())


def parse_pins(text: str) -> tuple[Pin, ...]:
    """The parts that a data role names with commas, lowest first.

    Slices of one signal are put in the order of their bits, however they were listed.
    """
    pins = [parse_pin(part) for part in text.split(",")]
    if len({pin.name for pin in pins}) == 1:
        pins.sort(key=lambda pin: pin.bits or (0, 0))
    return tuple(pins)


def role_words(spec: Spec) -> dict[str, str]:
    """Each word that a user may write for a role of this core, and the role that it stands for.

    An operand's word is its name. If that is another role's word, it is `operand_` and the name.
    """
    words = {role: role for role in (*_DRIVEN, *_WATCHED)}
    names = list(spec.operands) if isinstance(spec, LaneSpec) else []
    names = [f"operand_{name}" if name in words else name for name in names]
    if len(names) == 1:
        return words | {names[0]: "in_data"}
    places = dict(zip(names, OPERANDS, strict=False))
    for signal in ("", "_valid", "_ready"):
        for name, role in places.items():
            word = name + signal
            words[f"operand_{word}" if word in words else word] = role + signal
    return words


def by_role(spec: Spec, ports: Mapping[str, T]) -> dict[str, T]:
    """`ports`, whose keys are a user's words, by the roles that those stand for."""
    words, found = role_words(spec), dict[str, T]()
    for word, port in ports.items():
        if word not in words:
            raise InputError(f"there is no role {word!r}: the roles are {', '.join(words)}")
        if words[word] in found:
            raise InputError(f"{word} and {words[word]} cannot both be given")
        found[words[word]] = port
    return found


def parse_ports(words: Iterable[str]) -> dict[str, str]:
    """Each role's NAME, as it was written."""
    ports: dict[str, str] = {}
    for word in words:
        role, _, name = (part.strip() for part in word.partition("="))
        if not name:
            raise InputError(f"--port takes ROLE=NAME, such as out_data=y, not {word!r}")
        if ports.setdefault(role, name) != name:
            raise InputError(f"--port gives {role} to both {ports[role]} and {name}")
    return ports
