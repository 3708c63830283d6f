"""What every kind of recording offers, and which of its signals plays each role."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_verif.dut.roles import Pin

from .samples import Samples

_LISTED = 24
_REPLACES = {
    "reset": ("reset_n",),
    "reset_n": ("reset",),
    "a": ("in_data",),
    "start": ("in_valid", "in_ready"),
    "done": ("out_valid", "out_ready"),
}
"""Naming one of these roles takes our own names for the others out of the search."""


def _path(name: str) -> list[str]:
    return re.split("[./]", name)


@dataclass(frozen=True)
class Signal:
    """A named signal of a recording.

    Signals with one `key` are one net under several names. `low` numbers the lowest bit.
    """

    name: str
    width: int
    key: Hashable
    low: int = 0

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(_path(self.name)[:-1])


class Recording(ABC):
    """The values of signals over time, from a waveform file or a logic analyser."""

    signals: Sequence[Signal]
    needs_clock: bool
    """If so, call `clock_by` before sampling."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def clock_by(self, candidates: Sequence[Signal]) -> Signal | None:
        """Sample at the rising edges of the first. Gives another whose edges differ, if any."""
        raise NotImplementedError

    @abstractmethod
    def sample(self, signal: Signal) -> Samples:
        """The signal's value in each cycle."""

    @abstractmethod
    def when(self, cycle: int) -> str:
        """Where to look for this cycle: "at 125 ns"."""

    def follows_on(self, cycles: Array) -> Array:
        """Whether each of these cycles comes straight after the one before it."""
        return np.ones(len(cycles), bool)


def pins_by_role(ours: Mapping[str, str], named: Mapping[str, Pin]) -> dict[str, Pin]:
    """The pins that the user named, and our own names for the other roles."""
    replaced = {other for role in named for other in _REPLACES.get(role, ())}
    return {role: Pin(name) for role, name in ours.items() if role not in replaced} | dict(named)


class RoleSignals:
    """A recording's signals by role: those that the user `named`, and else those of `ours`.

    A name is sought first in the scopes that hold the output's data, and then in all. Once the
    user has named that data, our names are sought no further than the scopes around it.
    """

    def __init__(
        self, recording: Recording, ours: Mapping[str, str], named: Mapping[str, Pin]
    ) -> None:
        self.recording, self._pins = recording, pins_by_role(ours, named)
        self._named = set(named)
        self._scopes: set[tuple[str, ...]] = set()
        self._scopes = {signal.scope for signal in self._require("out_data")}
        self._sampled: dict[str, Samples | None] = {}
        for role in named:
            self._require(role)
        if recording.needs_clock:
            clocks = self._require("clock")
            if clocks[0].width != 1 or self._pins["clock"].bits:
                raise InputError(f"{clocks[0].name} is no clock: it must be a signal of one bit")
            if other := recording.clock_by(clocks):
                raise self._two("clock", clocks[0], other)

    def _candidates(self, role: str) -> list[Signal]:
        if role not in self._pins:
            return []
        wanted = _path(self._pins[role].name)
        folded = [part.lower() for part in wanted]
        signals = self.recording.signals
        alike = [s for s in signals if _path(s.name.lower())[-len(folded) :] == folded]
        found = [s for s in alike if _path(s.name)[-len(wanted) :] == wanted] or alike
        found = [s for s in found if _path(s.name) == wanted != wanted[-1:]] or found
        near = [s for s in found if s.scope in self._scopes]
        if role in self._named or "out_data" not in self._named:
            return near or found
        # Beside a module with other names, ours in another instance are that instance's.
        return near or [
            s for s in found if any(s.scope == at[: len(s.scope)] for at in self._scopes)
        ]

    def missing(self, role: str) -> InputError:
        signals = self.recording.signals
        near = [s.name for s in signals if s.scope in self._scopes] or [s.name for s in signals]
        listed = ", ".join(near[:_LISTED])
        if len(near) > _LISTED:
            listed += f" and {len(near) - _LISTED} more"
        name = f" {self._pins[role].name}" if role in self._pins else ""
        return InputError(
            f"has no signal{name} for {role}; name one with --port {role}=NAME. "
            f"It has {listed or 'no signals'}"
        )

    def _require(self, role: str) -> list[Signal]:
        if found := self._candidates(role):
            return found
        raise self.missing(role)

    def _two(self, role: str, one: Signal, other: Signal) -> InputError:
        return InputError(
            f"{one.name} and {other.name} could both be {role}, and they differ; "
            f"choose with --port {role}=NAME"
        )

    def name(self, role: str) -> str:
        return self._require(role)[0].name

    def __contains__(self, role: str) -> bool:
        return bool(self._candidates(role))

    def _sliced(self, role: str, signal: Signal) -> Samples:
        samples, bits = self.recording.sample(signal), self._pins[role].bits
        if bits is None:
            return samples
        if not signal.low <= bits[1] <= bits[0] < signal.low + signal.width:
            raise InputError(
                f"{signal.name} has the bits [{signal.low + signal.width - 1}:{signal.low}], "
                f"so {role} cannot be [{bits[0]}:{bits[1]}] of it"
            )
        return samples.bits(bits[1] - signal.low, bits[0] - bits[1] + 1)

    def get(self, role: str) -> Samples | None:
        if role not in self._sampled:
            distinct = list({s.key: s for s in reversed(self._candidates(role))}.values())[::-1]
            first = self._sliced(role, distinct[0]) if distinct else None
            for other in distinct[1:]:
                if first is not None and not first.equals(self._sliced(role, other)):
                    raise self._two(role, distinct[0], other)
            self._sampled[role] = first
        return self._sampled[role]

    def flag(self, role: str) -> Samples | None:
        found = self.get(role)
        if found is not None and found.width != 1:
            raise InputError(f"{self.name(role)} has {found.width} bits, but {role} has one")
        return found
