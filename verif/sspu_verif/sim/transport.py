"""The compiled RTL in a board's place."""

import importlib.metadata
from pathlib import Path

import msgspec

from sspu_golden.cache import cached_folder, source_digest
from sspu_hdl.design import Design
from sspu_verif.testplan.driver import ClockedTransport

from .compiled import Simulator

_NAP = 1024  # The most cycles that `wait` runs for.
_PATIENCE = 4096  # The device is ready before a transfer starts, so this long a stall is a hang.


def recall_netlist(design: Design) -> None:
    """Fill in the design's netlist and latency from the cache.

    Compiled simulators are found by their netlist, and elaborating a device takes many seconds.
    """
    sources = map(source_digest, ("sspu_golden", "sspu_hdl"))
    core = msgspec.json.encode([design.name, design.spec.flags, design.spec.plan])
    key: list[str | bytes] = [importlib.metadata.version("amaranth"), core, *sources]

    def elaborate(folder: Path) -> None:
        (folder / "top.json").write_bytes(msgspec.json.encode([design.rtlil, design.latency]))

    folder = cached_folder("elaborations", key, elaborate)
    design.rtlil, design.latency = msgspec.json.decode((folder / "top.json").read_bytes())


class RtlTransport(ClockedTransport):
    """Drives a simulated device through its bus ports alone. The clock runs only during a call.

    Like a DMA engine, it takes output only while it is receiving.
    """

    def __init__(self, simulator: Simulator, *, stalls: float = 0.0) -> None:
        """`stalls` is the chance in each cycle that a transfer pauses."""
        self.simulator, self._stalls = simulator, stalls
        self._set_sink(open=False)

    def _set_sink(self, open: bool) -> None:
        self.simulator.stall(self._stalls, self._stalls if open else 1.0, self.simulator.cycle)

    @property
    def cycle(self) -> int:
        return self.simulator.cycle

    @property
    def irq(self) -> bool:
        self.simulator.tick(2)
        return self.simulator.irq

    def read(self, address: int) -> int:
        return self.simulator.read(address)

    def write(self, address: int, value: int) -> None:
        self.simulator.write(address, value)

    def send(self, data: bytes) -> None:
        self.simulator.send(data)
        self.simulator.flush(_PATIENCE)

    def receive(self, size: int) -> bytes:
        self._set_sink(open=True)
        try:
            return self.simulator.receive(patience=_PATIENCE + 4 * size)[0].tobytes()
        finally:
            self._set_sink(open=False)

    def wait(self) -> None:
        self.simulator.tick(_NAP, until_irq=True)

    def cancel(self) -> None:
        self.simulator.discard()
