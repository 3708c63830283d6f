"""Checks of the values that users pass. Each refuses a bad value by its name."""

import inspect
import math
import numbers
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

import numpy as np

from .errors import InputError

T = TypeVar("T")


def _require_range(name: str, number: float, low: float | None, high: float | None) -> None:
    if (low is not None and number < low) or (high is not None and number > high):
        if low is None or high is None:
            limit = f"at most {high}" if low is None else f"at least {low}"
        else:
            limit = f"from {low} to {high}"
        raise InputError(f"{name} must be {limit}, not {number}")


def whole(name: str, value: object, low: float | None = None, high: float | None = None) -> int:
    """`value` as an int, refused unless it is an integer in the inclusive range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be an integer, not {value!r}")
    _require_range(name, int(value), low, high)
    return int(value)


def real(name: str, value: object, low: float | None = None, high: float | None = None) -> float:
    """`value` as a float, refused unless it is a finite real number in the inclusive range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a real number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise InputError(f"{name} must be finite, not {number}")
    _require_range(name, number, low, high)
    return number


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be text, not {value!r}")
    return str(value)


def one_of(name: str, value: object, choices: Collection[T]) -> T:
    """The member of `choices` that `value` is. Neither True nor 1.0 passes for 1."""
    plain = value.item() if isinstance(value, np.generic) else value
    for choice in choices:
        if type(plain) is type(choice) and plain == choice:
            return choice
    listed = ", ".join(str(choice) for choice in choices if choice is not None)
    raise InputError(f"{name} must be one of {listed}, not {value!r}")


def subset(name: str, chosen: Collection[str], offered: tuple[str, ...]) -> tuple[str, ...]:
    """The chosen names in the order of `offered`, so that their own order makes no difference."""
    if isinstance(chosen, str) or not chosen:
        raise InputError(f"{name} must list at least one of {', '.join(offered)}")
    wanted = {one_of(f"each of {name}", item, offered) for item in chosen}
    return tuple(item for item in offered if item in wanted)


def switch(name: str, value: object) -> bool:
    return one_of(name, value, (False, True))


def require_names(
    owner: str, offered: Collection[str], required: Collection[str], given: Collection[str]
) -> None:
    """Refuse an option that is not offered, or the absence of one that is required."""
    for name in given:
        if name not in offered:
            takes = f"it takes {', '.join(offered)}" if offered else "it takes none here"
            raise InputError(f"{owner} has no option {name}; {takes}")
    if missing := [name for name in required if name not in given]:
        raise InputError(f"{owner} needs the option {' and '.join(missing)}")


def require_keywords(
    owner: str, function: Callable[..., object], given: Mapping[str, object]
) -> None:
    """Likewise for the keyword-only parameters of `function`."""
    parameters = inspect.signature(function).parameters.values()
    keywords = {p.name: p.default is p.empty for p in parameters if p.kind is p.KEYWORD_ONLY}
    require_names(owner, keywords, [name for name, needed in keywords.items() if needed], given)
