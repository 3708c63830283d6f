"""A shared core's scenarios, as cocotb tests."""

import random
from typing import cast

import cocotb
import numpy as np
from cocotb.handle import HierarchyObject
from cocotb.triggers import FallingEdge, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSource

from sspu_golden.formats import Array
from sspu_golden.sharing import Shared, image
from sspu_verif.sim.benches.settings import settings, spec_under_test
from sspu_verif.sim.benches.testbench import Testbench
from sspu_verif.testplan.contexts import ContextDriver
from sspu_verif.testplan.driver import SparsePacket, pauses

from . import CHECKS

_SPEC = cast(Shared, spec_under_test())
_LOAD_POINTS = (
    _WITH_HEADER := "a beat is taken with the first word of an image for its context",
    _DURING := "a beat is taken later in an image for its context",
    _WAITS := "an image waits",
    _GAP := "the sender pauses inside an image",
    _RESET := "reset while an image is part way in",
)


class SharedBench(Testbench, ContextDriver):
    """On every edge, it also requires that `fault` and the load port's tready are known, that
    `fault` falls only in reset, and that the load port is not ready after an edge of reset.
    """

    def __init__(self, dut: HierarchyObject, test: str) -> None:
        super().__init__(dut, test)
        self._loader: AxiStreamSource | None = None
        if _SPEC.loadable:
            bus = AxiStreamBus.from_prefix(dut, "s_axis_load")
            self._loader = AxiStreamSource(bus, self.pins["clock"])
            self.hits.update(dict.fromkeys(_LOAD_POINTS, 0))
            cocotb.start_soon(self._fill_load_gaps_with_noise())
        self._images_unsent = 0
        self._forget()
        cocotb.start_soon(self._watch())

    def _forget(self) -> None:
        self._ids_out: list[int] = []
        self._image_starts: list[int] = []
        self._beats_in, self._fault = 0, False
        self._loading: int | None = None  # The context that the image under way names.

    def _high(self, role: str) -> bool:
        if (level := str(self.pins[role].value)) not in "01":
            self.checker.fail(f"{self.pins[role]._name} is {level}")
        return level == "1"

    async def _watch(self) -> None:
        edge, was_reset = RisingEdge(self.pins["clock"]), False
        await FallingEdge(self.pins["reset_n"])
        while True:
            await edge
            if was_reset and self._loader and self._high("load_ready"):
                self.checker.fail("the load port is ready after an edge of reset")
            if was_reset := not self._high("reset_n"):
                if self._loading is not None:
                    self.hits[_RESET] += 1
                self._forget()
            else:
                self._sample()

    def _sample(self) -> None:
        was_high, self._fault = self._fault, self._high("context_fault")
        if was_high and not self._fault:
            self.checker.fail("fault fell with no reset")
        if self._high("out_valid") and self._high("out_ready"):
            self._ids_out.append(int(self.pins["out_id"].value))
        tid = None
        if self._high("in_valid") and self._high("in_ready"):
            tid = int(self.pins["in_id"].value)
            self._beats_in += 1
        if self._loader:
            self._sample_load(tid)

    def _sample_load(self, tid: int | None) -> None:
        """`tid` is that of a beat that is taken on the same edge."""
        ready, inside = self._high("load_ready"), self._loading is not None
        self.hits[_DURING] += inside and tid == self._loading
        if not self._high("load_valid"):
            self.hits[_GAP] += inside
        elif not ready:
            self.hits[_WAITS] += 1
        else:
            if not inside:
                self._loading = int(self.pins["load_data"].value) % (1 << image.CONTEXT_BITS)
                self._image_starts.append(self._beats_in)
                self.hits[_WITH_HEADER] += tid == self._loading
            if self._high("load_last"):
                self._loading = None
                self._images_unsent -= 1

    async def _fill_load_gaps_with_noise(self) -> None:
        """Half of the words are good headers."""
        noise = random.Random(int(self._noise.spawn(1)[0].integers(1 << 62)))
        header, edge = image.header(_SPEC.hardware_id, 0), FallingEdge(self.pins["clock"])
        while True:
            await edge
            if str(self.pins["load_valid"].value) == "0":
                self.pins["load_data"].value = noise.choice([header, noise.getrandbits(32)])
                self.pins["load_last"].value = noise.getrandbits(1)

    def _hold_sources(self, held: bool) -> None:
        super()._hold_sources(held)
        if self._loader:
            self._loader.clear()
            self._loader.assert_reset(held)
            self._images_unsent = 0

    def pace(self, gaps: float = 0.0, stalls: float = 0.0) -> None:
        super().pace(gaps, stalls)
        if self._loader:
            self._loader.set_pause_generator(
                pauses(self._noise.spawn(1)[0], gaps) if gaps else None
            )
            self._loader.pause = False

    def _frame(self, beats: SparsePacket) -> AxiStreamFrame:
        frame, size = super()._frame(beats), self.spec.input.beat_bytes
        frame.tid = np.broadcast_to(self.ids, beats.data.size // size).repeat(size).tolist()
        return frame

    def load(self, data: bytes) -> None:
        assert self._loader
        self._loader.send_nowait(data)
        self._images_unsent += 1

    @property
    def images_unsent(self) -> int:
        return self._images_unsent

    @property
    def context_fault(self) -> bool:
        return self._fault

    def take_ids(self) -> Array:
        taken, self._ids_out = self._ids_out, []
        return np.array(taken, np.int64)

    def take_image_starts(self) -> Array:
        taken, self._image_starts = self._image_starts, []
        return np.array(taken, np.int64)


# cocotb finds tests among a module's globals.
globals().update(
    {
        name: SharedBench.as_test(name, scenario)
        for name, scenario in CHECKS.scenarios(_SPEC, settings().quick).items()
    }
)
