"""What other code may know of a core's AXI4-Lite registers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class RegisterField(Protocol):
    """So many `bits` of a register, from bit `low` up."""

    @property
    def name(self) -> str: ...

    @property
    def low(self) -> int: ...

    @property
    def bits(self) -> int: ...

    @property
    def meaning(self) -> str: ...


class MappedRegister(NamedTuple):
    """The 32-bit word at one address. `access` holds r, w or both."""

    name: str
    address: int
    access: str
    fields: Sequence[RegisterField]
