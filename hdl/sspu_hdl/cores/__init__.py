"""One module for each family of cores. Each lists its cores in `ENTRIES`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sspu_golden.spec import Spec


@dataclass(frozen=True)
class Entry:
    """Ties a core's name to its specification and its hardware.

    `examples` are the option sets that `sspu verify` runs when it is given none; the first is
    the typical one.
    """

    kind: str
    spec: Callable[..., Spec[Any]]
    engine: Callable[[Any], Any]
    examples: tuple[Mapping[str, Any], ...]
