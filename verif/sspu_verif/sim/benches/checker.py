"""Watches a core's streams on every clock edge, and fails the test on a protocol fault."""

import json
from collections import Counter, deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import RisingEdge

from .settings import HITS_FILE

_KNOWN = frozenset("01")
_POINTS = (
    _GAP := "the source pauses inside a packet",
    _HELD_OFF := "the core holds the source off",
    _STALL := "the sink stalls a beat",
    _LAST_STALL := "the sink stalls a last beat",
    _NO_GAP := "a packet is offered straight after another",
    _RESET_IN := "reset while a packet is part way in",
    _RESET_OUT := "reset while a beat is stalled",
)


async def check_power_up(pins: Mapping[str, Any]) -> None:
    await RisingEdge(pins["clock"])
    ready = pins["in_ready"]
    assert str(ready.value) == "0", f"{ready._name} is {ready.value} at power-up"


class StreamChecker:
    """Outputs are never X when they count, and a stalled beat stays as it is.

    Each beat has the tuser of the beat that it answers. With `own_ports`,
    the core is not ready in any cycle that follows an edge of reset.

    While `patience` is set, that many cycles with no beat taken and no packet finished is a hang.
    Create this just after a reset, with the core's pins by role. It counts the protocol's cover
    points in `hits`, and saves them when the test ends.
    """

    def __init__(self, pins: Mapping[str, Any], hits: Counter[str], own_ports: bool) -> None:
        self._pins, self._hits, self._own_ports = pins, hits, own_ports
        self._users: deque[str] = deque()
        hits.update(dict.fromkeys(_POINTS, 0))
        roles = ("out_data", "out_last", "out_keep", "out_user")
        self._roles = [role for role in roles if role in pins]
        self._payload = [pins[role] for role in self._roles]
        self.patience: int | None = None
        self.cycle = self.beats_in = self.beats_out = 0
        self.first_in: int | None = None
        self.last_out = 0
        cocotb.start_soon(self._run())

    async def _run(self) -> None:
        try:
            await self._watch()
        finally:
            Path(HITS_FILE).write_text(json.dumps(self._hits))

    async def _watch(self) -> None:
        pins, edge = self._pins, RisingEdge(self._pins["clock"])
        reset, s_valid, s_ready = pins["reset_n"], pins["in_valid"], pins["in_ready"]
        m_valid, m_ready = pins["out_valid"], pins["out_ready"]
        stalled: list[str] | None = None
        hits, idle, inside, just_ended = self._hits, 0, False, False
        was_reset, has_user = True, "in_user" in pins
        while True:
            await edge
            self.cycle += 1
            if was_reset and self._own_ports:
                assert str(s_ready.value) == "0", (
                    f"{s_ready._name} is {s_ready.value} in cycle {self.cycle}, after an edge of "
                    "reset, so a source that wakes first can lose beats"
                )
            if was_reset := str(reset.value) != "1":
                self._users.clear()
                hits[_RESET_IN] += inside
                hits[_RESET_OUT] += stalled is not None
                stalled, idle, inside = None, 0, False
                continue
            taking, offering = str(s_ready.value), str(m_valid.value)
            assert taking in _KNOWN, f"{s_ready._name} is {taking} in cycle {self.cycle}"
            assert offering in _KNOWN, f"{m_valid._name} is {offering} in cycle {self.cycle}"

            beat = [str(signal.value) for signal in self._payload] if offering == "1" else None
            assert stalled is None or beat == stalled, (
                f"a beat that tready had not taken changed in cycle {self.cycle}: "
                f"{self._show(stalled)} became {self._show(beat)}"
            )
            stalled, idle = None, idle + 1
            if beat is not None:
                assert _KNOWN.issuperset("".join(beat)), f"{self._show(beat)} is valid but unknown"
                if str(m_ready.value) == "1":
                    self.beats_out, self.last_out = self.beats_out + 1, self.cycle
                    idle = 0 if beat[1] == "1" else idle
                    if has_user:
                        self._check_user(beat[-1])
                else:
                    stalled = beat
                    hits[_LAST_STALL if beat[1] == "1" else _STALL] += 1

            if str(s_valid.value) != "1":
                hits[_GAP] += inside
                just_ended = False
            elif taking != "1":
                hits[_HELD_OFF] += 1
            else:
                hits[_NO_GAP] += just_ended
                just_ended = str(pins["in_last"].value) == "1"
                inside = not just_ended
                self.beats_in, idle = self.beats_in + 1, 0
                self.first_in = self.first_in or self.cycle
                if has_user:
                    self._users.append(str(pins["in_user"].value))
            if self.patience is None:
                idle = 0
            else:
                assert idle <= self.patience, f"the core hung: no progress in {idle} cycles"

    def _check_user(self, user: str) -> None:
        assert self._users, "the core sent a beat that nothing asked for"
        due = self._users.popleft()
        assert user == due, (
            f"tuser is {int(user, 2):#x} in cycle {self.cycle}, "
            f"but this beat came in with {int(due, 2):#x}"
        )

    def _show(self, beat: list[str] | None) -> str:
        if beat is None:
            return "no beat"
        data = f"{int(beat[0], 2):#x}" if _KNOWN.issuperset(beat[0]) else beat[0]
        values = zip(self._roles, [data, *beat[1:]], strict=True)
        return " ".join(f"t{role.removeprefix('out_')}={value}" for role, value in values)
