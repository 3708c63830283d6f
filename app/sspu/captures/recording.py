"""What every kind of recording offers, and which of its signals plays each role."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_verif.dut.roles import OPERANDS, READIES, VALIDS, Pin

from .samples import Samples

_LISTED = 24
_ELEMENT = re.compile(r"(.+?)\.?\[(\d{1,6})\]")
_REPLACES = {
    "reset": ("reset_n",),
    "reset_n": ("reset",),
    "a": ("in_data",),
    "in_data": (*OPERANDS, *VALIDS, *READIES),
    "in_valid": (*VALIDS, *READIES),
    "start": ("in_valid", "in_ready", *VALIDS, *READIES),
    "done": ("out_valid", "out_ready"),
}
"""Naming one of these roles takes our own names for the others out of the search."""


def _path(name: str) -> list[str]:
    return re.split("[./]", name)


@dataclass(frozen=True)
class Signal:
    """A named signal of a recording.

    Signals with one `key` are one net under several names. `low` numbers the lowest bit.
    A bus that the recording holds in `parts`, lowest first, has no samples of its own.
    """

    name: str
    width: int
    key: Hashable
    low: int = 0
    parts: tuple["Signal", ...] = ()

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(_path(self.name)[:-1])


def _bus(name: str, parts: Sequence[Signal], low: int = 0) -> Signal:
    width, key = sum(part.width for part in parts), tuple(part.key for part in parts)
    return Signal(name, width, key, low, tuple(parts))


def with_buses(signals: Sequence[Signal]) -> list[Signal]:
    """These signals, with the slices of a split bus joined, and each unpacked array as one more."""
    by_name: dict[str, list[Signal]] = defaultdict(list)
    for signal in signals:
        by_name[signal.name].append(signal)
    found: list[Signal] = []
    arrays: dict[str, dict[int, Signal]] = defaultdict(dict)
    for name, slices in by_name.items():
        slices.sort(key=lambda part: part.low)
        if len(slices) > 1 and all(a.low + a.width == b.low for a, b in pairwise(slices)):
            slices = [_bus(name, slices, slices[0].low)]
        found += slices
        if element := _ELEMENT.fullmatch(name):
            arrays[element[1]][int(element[2])] = slices[0]
    for name, elements in arrays.items():
        if name not in by_name and max(elements) - min(elements) + 1 == len(elements):
            found.append(_bus(name, [elements[index] for index in sorted(elements)]))
    return found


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


def default_pins(ours: Mapping[str, str], named: Collection[str]) -> dict[str, Pin]:
    """Our own pins, less those for which the roles that the user `named` stand in."""
    replaced = {other for role in named for other in _REPLACES.get(role, ())}
    return {role: Pin(name) for role, name in ours.items() if role not in replaced}


class RoleSignals:
    """A recording's signals by role: those that the user `named`, and else those of `ours`.

    A name is sought first in the scopes that hold the output's data, and then in all. Once the
    user has named that data, our names are sought no further than the scopes around it.
    """

    def __init__(
        self, recording: Recording, ours: Mapping[str, str], named: Mapping[str, Sequence[Pin]]
    ) -> None:
        self.recording, self._signals = recording, with_buses(recording.signals)
        defaults = {role: [pin] for role, pin in default_pins(ours, named).items()}
        self._pins: dict[str, Sequence[Pin]] = {**defaults, **named}
        self._named = set(named)
        self._scopes: set[tuple[str, ...]] = set()
        self._scopes = {signal.scope for signal in self._require("out_data")}
        self._sampled: dict[str, Samples] = {}
        for role, pins in named.items():
            for part in range(len(pins)):
                self._require(role, part)
        if recording.needs_clock:
            clocks = self._require("clock")
            first, *others = self._pins["clock"]
            if clocks[0].width != 1 or clocks[0].parts or first.bits or others:
                raise InputError(f"{clocks[0].name} is no clock: it must be a signal of one bit")
            if other := recording.clock_by(clocks):
                raise self._two("clock", clocks[0], other)

    def _candidates(self, role: str, part: int = 0) -> list[Signal]:
        if role not in self._pins:
            return []
        wanted = _path(self._pins[role][part].name)
        folded = [part.lower() for part in wanted]
        alike = [s for s in self._signals if _path(s.name.lower())[-len(folded) :] == folded]
        found = [s for s in alike if _path(s.name)[-len(wanted) :] == wanted] or alike
        found = [s for s in found if _path(s.name) == wanted != wanted[-1:]] or found
        near = [s for s in found if s.scope in self._scopes]
        if role in self._named or "out_data" not in self._named:
            return near or found
        # Beside a module with other names, ours in another instance are that instance's.
        return near or [
            s for s in found if any(s.scope == at[: len(s.scope)] for at in self._scopes)
        ]

    def missing(self, role: str, part: int = 0) -> InputError:
        signals = self._signals
        near = [s.name for s in signals if s.scope in self._scopes] or [s.name for s in signals]
        listed = ", ".join(near[:_LISTED])
        if len(near) > _LISTED:
            listed += f" and {len(near) - _LISTED} more"
        name = f" {self._pins[role][part].name}" if role in self._pins else ""
        return InputError(
            f"has no signal{name} for {role}; name one with --port {role}=NAME. "
            f"It has {listed or 'no signals'}"
        )

    def _require(self, role: str, part: int = 0) -> list[Signal]:
        if found := self._candidates(role, part):
            return found
        raise self.missing(role, part)

    def _two(self, role: str, one: Signal, other: Signal) -> InputError:
        return InputError(
            f"{one.name} and {other.name} could both be {role}, and they differ; "
            f"choose with --port {role}=NAME"
        )

    def name(self, role: str) -> str:
        return self._require(role)[0].name

    def __contains__(self, role: str) -> bool:
        return bool(self._candidates(role))

    def _sample(self, signal: Signal) -> Samples:
        if signal.parts:
            return Samples.side_by_side([self._sample(part) for part in signal.parts])
        return self.recording.sample(signal)

    def _sliced(self, role: str, part: int, signal: Signal) -> Samples:
        samples, bits = self._sample(signal), self._pins[role][part].bits
        if bits is None:
            return samples
        if not signal.low <= bits[1] <= bits[0] < signal.low + signal.width:
            raise InputError(
                f"{signal.name} has the bits [{signal.low + signal.width - 1}:{signal.low}], "
                f"so {role} cannot be [{bits[0]}:{bits[1]}] of it"
            )
        return samples.bits(bits[1] - signal.low, bits[0] - bits[1] + 1)

    def _part(self, role: str, part: int) -> Samples:
        first, *others = self._require(role, part)
        samples = self._sliced(role, part, first)
        for other in {s.key: s for s in others if s.key != first.key}.values():
            if not samples.equals(self._sliced(role, part, other)):
                raise self._two(role, first, other)
        return samples

    def get(self, role: str) -> Samples | None:
        if role not in self._sampled and role in self:
            parts = [self._part(role, part) for part in range(len(self._pins[role]))]
            self._sampled[role] = Samples.side_by_side(parts)
        return self._sampled.get(role)

    def flag(self, role: str) -> Samples | None:
        found = self.get(role)
        if found is not None and found.width != 1:
            raise InputError(f"{self.name(role)} has {found.width} bits, but {role} has one")
        return found
