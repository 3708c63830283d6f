"""The roles that a module's ports may play, and how `--port ROLE=NAME` names them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sspu_golden.errors import InputError

DRIVEN_ROLES = (
    *("clock", "reset", "reset_n", "enable", "start", "in_data", "a", "b", "in_valid"),
    *("a_valid", "b_valid", "in_last", "in_keep", "in_user", "out_ready"),
)
WATCHED_ROLES = (
    *("in_ready", "a_ready", "b_ready", "out_data", "out_valid", "done"),
    *("out_last", "out_keep", "out_user"),
)
_SLICE = re.compile(r"(.+?) *\[ *(\d{1,6}) *(?:: *(\d{1,6}) *)?\]")


@dataclass(frozen=True)
class Pin:
    """A signal's name, and the left and right index of the slice of it that is meant, if any."""

    name: str
    bits: tuple[int, int] | None = None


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


def require_role(role: str) -> str:
    if role not in (*DRIVEN_ROLES, *WATCHED_ROLES):
        known = ", ".join((*DRIVEN_ROLES, *WATCHED_ROLES))
        raise InputError(f"there is no role {role!r}: the roles are {known}")
    return role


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
