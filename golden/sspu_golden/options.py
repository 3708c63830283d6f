"""Named settings, described once for Python calls, the command line and manifests."""

import inspect
import numbers
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Option:
    """A keyword in Python, and the flag of the same name on the command line."""

    name: str
    type: type
    help: str

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


N = Option("n", int, "Bits in an input code.")
B = Option("b", int, "Fraction bits in an input code.")
LANES = Option("lanes", int, "Elements in a beat: 1, 2, 4, 8 or 16.")
CONTAINER = Option("container", int, "Give every element 8, 16, 32 or 64 bits on the streams.")
DTYPE = Option("dtype", str, "Element type, such as fp32, bf16 or int16.")


def whole(name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """`value` as an int, refused unless it is an integer in the inclusive range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be an integer, not {value!r}")
    number = int(value)
    if (low is not None and number < low) or (high is not None and number > high):
        if low is None or high is None:
            limit = f"at most {high}" if low is None else f"at least {low}"
        else:
            limit = f"from {low} to {high}"
        raise InputError(f"{name} must be {limit}, not {number}")
    return number


def one_of(name: str, value: Any, choices: Collection[T]) -> T:
    """The member of `choices` that `value` is. Neither True nor 1.0 passes for 1."""
    plain = value.item() if isinstance(value, np.generic) else value
    for choice in choices:
        if type(plain) is type(choice) and plain == choice:
            return choice
    listed = ", ".join(str(choice) for choice in choices if choice is not None)
    raise InputError(f"{name} must be one of {listed}, not {value!r}")


def switch(name: str, value: Any) -> bool:
    return one_of(name, value, (False, True))


def lane_count(value: Any) -> int:
    return one_of("lanes", value, (1, 2, 4, 8, 16))


def require_keywords(owner: str, function: Callable[..., Any], given: Mapping[str, Any]) -> None:
    """Refuse a keyword that `function` lacks, or the absence of one that it needs."""
    parameters = inspect.signature(function).parameters.values()
    keywords = {p.name: p for p in parameters if p.kind is p.KEYWORD_ONLY}
    for name in given:
        if name not in keywords:
            offered = f"it takes {', '.join(keywords)}" if keywords else "it takes none here"
            raise InputError(f"{owner} has no option {name}; {offered}")
    missing = [name for name, p in keywords.items() if p.default is p.empty and name not in given]
    if missing:
        raise InputError(f"{owner} needs the option {' and '.join(missing)}")


def container_bits(value: Any) -> int | None:
    return one_of("container", value, (None, 8, 16, 32, 64))
