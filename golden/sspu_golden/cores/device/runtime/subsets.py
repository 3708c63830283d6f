"""The choice of which operations a datapath is built with."""

from collections.abc import Collection

from sspu_golden.errors import InputError
from sspu_golden.validation import one_of


def subset(name: str, chosen: Collection[str], offered: tuple[str, ...]) -> tuple[str, ...]:
    """The chosen names in the order of `offered`, so that equal choices build equal hardware."""
    if isinstance(chosen, str) or not chosen:
        raise InputError(f"{name} must list at least one of {', '.join(offered)}")
    wanted = {one_of(f"each of {name}", item, offered) for item in chosen}
    return tuple(item for item in offered if item in wanted)
