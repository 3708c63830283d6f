"""The pins of an instance in a running cocotb simulation, by role."""

from collections.abc import Collection, Mapping
from typing import Any

from sspu_golden.errors import InputError
from sspu_verif.dut.roles import Pin

from .samples import Samples

_LISTED = 40
_LEVELS = str.maketrans("LH", "01")


class Pins:
    """The pins of a simulated instance, by role.

    A role that is not among the `required` is absent if `dut` lacks its pin.
    """

    def __init__(self, dut: Any, wanted: Mapping[str, Pin], required: Collection[str]) -> None:
        self._dut, self.path = dut, dut._path
        self._found: dict[str, tuple[Any, slice]] = {}
        for role, pin in wanted.items():
            handle = dut
            for part in pin.name.split("."):
                handle = getattr(handle, part, None)
            if handle is not None and hasattr(handle, "value"):
                self._found[role] = handle, self._span(handle, pin)
            elif role in required:
                raise self._refusal(f"no signal {pin.name} for {role}")
        for role in self._found:
            wide = role in ("a", "b") or role.endswith(("_data", "_keep", "_user"))
            if not wide and self.width(role) != 1:
                raise self._refusal(f"{self.width(role)} bits in {self.name(role)}, for {role}")

    def _refusal(self, what: str) -> InputError:
        names = ", ".join(sorted(map(str, self._dut._keys()))[:_LISTED])
        return InputError(f"{self.path} has {what}; name the roles in ports=. It has {names}")

    def _span(self, handle: Any, pin: Pin) -> slice:
        """The characters of the signal's text that the pin means."""
        if pin.bits is None:
            return slice(None)
        indices = list(getattr(handle, "range", [0]))
        left, right = (indices.index(bit) if bit in indices else None for bit in pin.bits)
        if left is None or right is None or left > right:
            raise self._refusal(f"no slice [{pin.bits[0]}:{pin.bits[1]}] of {pin.name}")
        return slice(left, right + 1)

    def __contains__(self, role: str) -> bool:
        return role in self._found

    def require(self, *roles: str) -> None:
        """One of these must be there."""
        if self._found.keys().isdisjoint(roles):
            raise self._refusal(f"no signal for {' or '.join(roles)}")

    @property
    def clock(self) -> Any:
        return self._found["clock"][0]

    def name(self, role: str) -> str:
        return str(self._found[role][0]._name)

    def width(self, role: str) -> int:
        return len(self.read(role))

    def read(self, role: str) -> str:
        """The bits, the highest first."""
        handle, span = self._found[role]
        return str(handle.value)[span].translate(_LEVELS)

    def sample(self, role: str) -> Samples:
        bits = self.read(role)
        return Samples.of(len(bits), [bits])
