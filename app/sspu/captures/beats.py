"""The cycles in which each stream moved a beat, and the faults of its handshake."""

from functools import cached_property

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_verif.dut.roles import OPERANDS

from .recording import RoleSignals

PAYLOAD = ("data", "keep", "last", "user", "id")


def cycles_to_hang(longest_wait: int) -> int:
    """How long an input beat may wait for no reason, given the longest other wait."""
    return 256 + 2 * longest_wait


class RecordedBeats:
    """The cycles of a recording in which each stream moved a beat.

    With `latency`, a result comes that many enabled cycles after its input, and needs no valid.

    With `every_cycle`, an output that has no valid has a result in each cycle.
    """

    def __init__(self, probes: RoleSignals, latency: int | None, every_cycle: bool = False) -> None:
        self.probes, self._latency, self._every_cycle = probes, latency, every_cycle
        self.faults: list[str] = []
        self.notes: list[str] = []
        self._count = len(probes.get("out_data") or ())
        self._running = np.ones(self._count, bool)
        if (reset := probes.flag("reset")) is not None:
            self._running &= reset.is_low
        if (reset_n := probes.flag("reset_n")) is not None:
            self._running &= reset_n.is_high
        self.resets = np.cumsum(~self._running)
        """For each cycle, a number that changes only in reset."""
        self._enabled = self._running & self._high("enable", self._running)

    def fault(self, cycles: Array, what: str) -> None:
        if cycles.size:
            more = f", and {cycles.size - 1} more times" if cycles.size > 1 else ""
            self.faults.append(f"{what} {self.probes.recording.when(int(cycles[0]))}{more}")

    def _high(self, role: str, matters: Array) -> Array:
        """An absent signal is always high. X is a fault, but not at power-up."""
        flag = self.probes.flag(role)
        if flag is None:
            return np.ones(self._count, bool)
        settled = np.logical_or.accumulate(~flag.is_unknown) | (self.resets > 0)
        lost = np.flatnonzero(flag.is_unknown & matters & settled)
        self.fault(lost, f"{self.probes.name(role)} is X or Z")
        return flag.is_high

    def _handshake(self, side: str) -> tuple[Array, Array]:
        """The cycles that offer a beat, and those that take one."""
        offered = self._enabled & self._high(f"{side}_valid", self._enabled)
        return offered, offered & self._high(f"{side}_ready", offered)

    @cached_property
    def _taken_in(self) -> Array:
        if "start" in self.probes:
            return np.flatnonzero(self._enabled & self._high("start", self._enabled))
        if "in_valid" not in self.probes and self._latency is None:
            raise self.probes.missing("in_valid")
        taken = np.flatnonzero(self._handshake("in")[1])
        if "in_valid" in self.probes:
            return taken
        # With no valid, the last inputs are only what the pins held while results drained.
        return taken[: max(taken.size - (self._latency or 0), 0)]

    def inputs(self, side: str = "in") -> Array:
        """A side other than "in" is an operand's role, which may have a handshake of its own."""
        if side != "in" and f"{side}_valid" in self.probes:
            return np.flatnonzero(self._handshake(side)[1])
        return self._taken_in

    @cached_property
    def outputs(self) -> Array:
        probes = self.probes
        if "done" in probes:
            done = self._high("done", self._running)
            return np.flatnonzero(self._running & done & ~np.append(True, done[:-1]))
        if "out_valid" in probes and self._latency is not None:
            raise InputError(f"has {probes.name('out_valid')}, so leave out --latency")
        if self._latency is not None:
            enabled = np.flatnonzero(self._enabled)
            taken = self.inputs()
            due = np.searchsorted(enabled, taken) + self._latency
            cycles = enabled[due[due < enabled.size]]
            return np.asarray(cycles[self.resets[cycles] == self.resets[taken[: cycles.size]]])
        if "out_valid" not in probes and not self._every_cycle:
            raise probes.missing("out_valid")
        offered, taken = self._handshake("out")
        self._check_stalls(offered, np.flatnonzero(offered & ~taken))
        return np.flatnonzero(taken)

    def _level(self, role: str) -> Array:
        flag = self.probes.flag(role)
        return np.ones(self._count, bool) if flag is None else flag.is_high

    @cached_property
    def _sink_ready(self) -> Array:
        return self._enabled & self._level("out_ready")

    def ready_until_reset(self, since: int) -> int:
        """The cycles from this one to the next reset in which a result would have been taken."""
        end = np.searchsorted(self.resets, self.resets[since], "right")
        return int(np.count_nonzero(self._sink_ready[since:end]))

    @cached_property
    def unstalled(self) -> Array:
        """For each cycle, a count of the earlier ones in which the sink did not hold a beat up."""
        stalled = self._level("out_valid") & ~self._sink_ready
        return np.cumsum(self._enabled & ~stalled)

    def check_input_is_taken(self, owed: Array, longest_wait: int) -> None:
        """Find an input beat that waits in vain until a reset, or until the recording's end.

        `owed` flags the cycles in which a result is due, when a stalled sink is an excuse.
        """
        probes = self.probes
        sides = [side for side in ("in", *OPERANDS) if f"{side}_valid" in probes]
        if not any(f"{side}_ready" in probes for side in sides):
            return
        offered = np.all([self._level(f"{side}_valid") for side in sides], axis=0)
        taken = np.any([self._level(f"{side}_ready") for side in sides], axis=0) & offered
        moved = taken | ~self._running
        moved[self.outputs] = True
        # A wait is the cycles between two in which anything moves.
        waiting = self._enabled & offered & ~moved & (self._sink_ready | ~owed)
        ends = np.append(np.flatnonzero(moved), self._count)
        waits = np.diff(np.append(0, np.cumsum(waiting))[ends], prepend=0)
        in_vain = np.append(~self._running, True)[ends]
        hung = in_vain & (waits > cycles_to_hang(int(waits[~in_vain].max(initial=longest_wait))))
        starts = np.append(0, ends[:-1] + 1)
        self.fault(starts[hung], "the core stops taking input, for good,")

    def _check_stalls(self, offered: Array, stalled: Array) -> None:
        after = stalled[stalled + 1 < self._count] + 1
        after = after[self._enabled[after] & self.probes.recording.follows_on(after)]
        self.fault(after[~offered[after]], "a beat that was not yet taken is withdrawn")
        after = after[offered[after]]
        for role in (f"out_{name}" for name in PAYLOAD):
            if (signal := self.probes.get(role)) is not None:
                changed = after[signal[after].differs(signal[after - 1])]
                self.fault(changed, f"{self.probes.name(role)} changes while its beat is stalled")
