"""A cocotb monitor of a core's two streams, on which our benches and users' scoreboards build."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection, Mapping
from typing import Any

import cocotb
from cocotb.handle import ArrayObject
from cocotb.triggers import RisingEdge

from sspu_golden.errors import InputError
from sspu_verif.dut.roles import DATA_ROLES, Pin

PinValues = dict[str, str]
"""The bits of an output beat's pins, by role."""

_PAYLOAD = ("out_data", "out_last", "out_keep", "out_user", "out_id")
_OUT_OF_RESET = {"reset": "0", "reset_n": "1"}
_LISTED = 40
_LEVELS = str.maketrans("LH", "01")


class InstancePins:
    """An instance's pins by role. A role that is not `required` is absent if its pin is.

    A data role may have several pins, lowest first, or an unpacked array.
    """

    def __init__(
        self, dut: Any, wanted: Mapping[str, Pin | tuple[Pin, ...]], required: Collection[str]
    ) -> None:
        self._dut, self.path = dut, dut._path
        self._found: dict[str, list[tuple[Any, slice]]] = {}
        for role, pins in wanted.items():
            for pin in (pins,) if isinstance(pins, Pin) else pins:
                handle = dut
                for part in pin.name.split("."):
                    handle = getattr(handle, part, None)
                if handle is not None and hasattr(handle, "value"):
                    self._found.setdefault(role, []).extend(self._parts(handle, pin))
                elif role in required:
                    raise self._refusal(f"no signal {pin.name} for {role}")
        for role in self._found:
            wide = role in DATA_ROLES or role.endswith(("_data", "_keep", "_user", "_id"))
            if not wide and self.width(role) != 1:
                raise self._refusal(f"{self.width(role)} bits in {self.name(role)}, for {role}")

    def _refusal(self, what: str) -> InputError:
        names = ", ".join(sorted(map(str, self._dut._keys()))[:_LISTED])
        return InputError(f"{self.path} has {what}; name the roles in ports=. It has {names}")

    def _parts(self, handle: Any, pin: Pin) -> list[tuple[Any, slice]]:
        if not isinstance(handle, ArrayObject):
            return [(handle, self._span(handle, pin))]
        ends = pin.bits or (handle.left, handle.right)
        if not set(ends) <= set(handle.range):
            raise self._refusal(f"no elements {pin}")
        return [(handle[index], slice(None)) for index in range(min(ends), max(ends) + 1)]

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
        return self._found["clock"][0][0]

    def name(self, role: str) -> str:
        return ",".join(str(handle._name) for handle, _ in self._found[role])

    def width(self, role: str) -> int:
        return len(self.read(role))

    def read(self, role: str) -> str:
        """The bits, the highest first."""
        parts = [str(handle.value)[span] for handle, span in reversed(self._found[role])]
        return "".join(parts).translate(_LEVELS)


class StreamMonitor(ABC):
    """Samples the pins on every rising edge, and fails the test on a fault of the handshake.

    A handshake signal is never X, a stalled beat stays as it is, and each beat has the tuser of
    the beat that it answers. A subclass judges the rest. It starts as it is made.
    """

    def __init__(self, pins: InstancePins) -> None:
        self._pins, self._edge = pins, RisingEdge(pins.clock)
        self._resets = {role: idle for role, idle in _OUT_OF_RESET.items() if role in pins}
        self._payload = [role for role in _PAYLOAD if role in pins]
        self._has_user = "in_user" in pins and "out_user" in pins
        self._users: deque[str] = deque()
        self._stalled: PinValues | None = None
        self._was_done = True
        self._settled: set[str] = set()  # The roles that are past their X of power-up.
        cocotb.start_soon(self._run())

    @abstractmethod
    def _fail(self, what: str) -> None: ...

    @abstractmethod
    def _on_reset(self) -> None: ...

    @abstractmethod
    def _watch_input(self) -> bool:
        """Whether a beat goes in on this edge."""

    @abstractmethod
    def _on_output(self, beat: PinValues | None, taken: bool) -> None:
        """Called on every edge that is not in reset, with the beat on offer, if any."""

    async def _run(self) -> None:
        while True:
            await self._edge
            self._sample()

    def _high(self, role: str) -> bool:
        """An absent pin is always high. X is a fault, but not at power-up."""
        if role not in self._pins:
            return True
        bit = self._pins.read(role)
        if bit in "01":
            self._settled.add(role)
        elif not self._settled.isdisjoint((role, "reset")):
            self._fail(f"{self._pins.name(role)} is {bit}")
        return bit == "1"

    def _sample(self) -> None:
        pins = self._pins
        if any(pins.read(role) != idle for role, idle in self._resets.items()):
            self._on_reset()
            self._stalled = None
            self._users.clear()
            self._settled.add("reset")
        elif self._high("enable"):
            if self._watch_input() and self._has_user:
                self._users.append(pins.read("in_user"))
            self._watch_output()

    def _watch_output(self) -> None:
        pins = self._pins
        if "done" in pins:
            done = self._high("done")
            offered, self._was_done = done and not self._was_done, done
        else:
            offered = self._high("out_valid")
        beat = {role: pins.read(role) for role in self._payload} if offered else None
        if self._stalled is not None and beat != self._stalled:
            fault = f"changed to {show(beat)}" if beat else "was withdrawn"
            self._fail(f"a beat that was not yet taken {fault}; it was {show(self._stalled)}")
        taken = offered and self._high("out_ready")
        self._stalled = None if taken else beat
        self._on_output(beat, taken)
        if beat and taken and self._has_user:
            if not self._users:
                self._fail("the core sent a beat that nothing asked for")
            if beat["out_user"] != (due := self._users.popleft()):
                self._fail(f"{pins.name('out_user')} is {beat['out_user']} where {due} is due")


def is_known(bits: str) -> bool:
    """Whether no bit is X or Z."""
    return not bits.strip("01")


def show(beat: PinValues) -> str:
    data = beat["out_data"]
    shown = beat | {"out_data": f"{int(data, 2):#x}" if is_known(data) else data}
    return " ".join(f"t{role.removeprefix('out_')}={bits}" for role, bits in shown.items())
