"""Watches a core's streams on every clock edge, and fails the test on a protocol fault."""

from typing import Any

import cocotb
from cocotb.triggers import RisingEdge

_KNOWN = frozenset("01")


class StreamChecker:
    """Outputs are never X when they count, and a stalled beat stays as it is.

    While `patience` is set, that many cycles with no beat taken and no packet finished is a hang.
    Create this just after a reset.
    """

    def __init__(self, dut: Any) -> None:
        self._dut = dut
        names = ("m_axis_tdata", "m_axis_tlast", "m_axis_tkeep")
        self._payload = [getattr(dut, name) for name in names if hasattr(dut, name)]
        self.patience: int | None = None
        self.cycle = self.beats_in = self.beats_out = 0
        self.first_in: int | None = None
        self.last_out = 0
        cocotb.start_soon(self._watch())

    async def _watch(self) -> None:
        dut, edge = self._dut, RisingEdge(self._dut.aclk)
        reset, s_valid, s_ready = dut.aresetn, dut.s_axis_tvalid, dut.s_axis_tready
        m_valid, m_ready = dut.m_axis_tvalid, dut.m_axis_tready
        stalled: list[str] | None = None
        idle = 0
        while True:
            await edge
            self.cycle += 1
            if str(reset.value) != "1":
                stalled, idle = None, 0
                continue
            taking, offering = str(s_ready.value), str(m_valid.value)
            assert taking in _KNOWN, f"s_axis_tready is {taking} in cycle {self.cycle}"
            assert offering in _KNOWN, f"m_axis_tvalid is {offering} in cycle {self.cycle}"

            beat = [str(signal.value) for signal in self._payload] if offering == "1" else None
            assert stalled is None or beat == stalled, (
                f"a beat that tready had not taken changed in cycle {self.cycle}: "
                f"{_show(stalled)} became {_show(beat)}"
            )
            stalled, idle = None, idle + 1
            if beat is not None:
                assert _KNOWN.issuperset("".join(beat)), f"{_show(beat)} is valid but unknown"
                if str(m_ready.value) == "1":
                    self.beats_out, self.last_out = self.beats_out + 1, self.cycle
                    idle = 0 if beat[1] == "1" else idle
                else:
                    stalled = beat
            if taking == "1" and str(s_valid.value) == "1":
                self.beats_in, idle = self.beats_in + 1, 0
                self.first_in = self.first_in or self.cycle
            if self.patience is None:
                idle = 0
            else:
                assert idle <= self.patience, f"the core hung: no progress in {idle} cycles"


def _show(beat: list[str] | None) -> str:
    if beat is None:
        return "no beat"
    data = f"{int(beat[0], 2):#x}" if _KNOWN.issuperset(beat[0]) else beat[0]
    keep = f" tkeep={beat[2]}" if len(beat) > 2 else ""
    return f"tdata={data} tlast={beat[1]}{keep}"
