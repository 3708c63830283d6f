"""A core under a name: its hardware, and the Verilog that stands for it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Self

from amaranth import Fragment

from sspu_golden import manifest
from sspu_golden.manifest import Manifest
from sspu_golden.spec import Spec
from sspu_golden.spec.catalogue import family_export
from sspu_golden.spec.identifiers import module_name

from .export import core_file
from .export import verilog as export
from .export.hard_blocks import HardBlocks, estimate
from .export.wrapper import Wrapper, latency_at_pins
from .parts.streams import BufferSize, Engine


class Design:
    """A named core, which gives its Amaranth component, its Verilog and its manifest.

    With `own_verilog`, that text is the hardware, and the spec says what it should do.
    `shipped_sha256` is the hash of the Verilog that a manifest recorded, if one was loaded.
    A member of a shared core gives that core's component, Verilog and manifest.
    """

    def __init__(
        self,
        spec: Spec,
        name: str | None = None,
        own_verilog: str | None = None,
        shipped_sha256: str | None = None,
    ) -> None:
        self.spec, self.name = spec, module_name(spec, name)
        self.own_verilog, self.shipped_sha256 = own_verilog, shipped_sha256

    @classmethod
    def stored(cls, stored: Manifest, own_verilog: str | None = None) -> Self:
        return cls(stored.spec, stored.name, own_verilog, stored.verilog_sha256)

    def engine(self) -> Engine:
        """A new Amaranth component, with the streams `i` and `o`."""
        spec = self.spec.hardware
        engine: Engine = family_export(__package__, spec.family, "build_engine")(spec)
        return engine

    def netlist(self, *, sources: bool = False) -> str:
        engine = self.engine()
        wrapped = Wrapper(self.spec.hardware, engine)
        text = export.to_rtlil(wrapped, self.name, self.spec.fpga, sources=sources)
        # Saves whoever asks a second elaboration.
        self.latency, self.buffers = latency_at_pins(self.spec.hardware, engine), engine.buffers
        return text

    @cached_property
    def rtlil(self) -> str:
        return self._whole.rtlil if self.spec.membership else self.netlist()

    @property
    def _whole(self) -> "Design":
        return design_of(self.spec.hardware, self.name)

    def _elaborated(self) -> Engine:
        engine = self.engine()
        Fragment.get(engine, None)
        return engine

    @cached_property
    def latency(self) -> int | None:
        if self.spec.membership:
            return self._whole.latency
        return latency_at_pins(self.spec, self._elaborated())

    @cached_property
    def buffers(self) -> Sequence[BufferSize]:
        return self._elaborated().buffers

    @cached_property
    def hard_blocks(self) -> HardBlocks:
        """An estimate for the spec's target, which needs no synthesis."""
        return estimate(self.rtlil, self.spec.fpga)

    def manifest(self) -> str:
        # The hash comes first: the elaboration that it needs gives the latency too.
        described = Manifest(self.spec.hardware, self.name, self.sha256)
        return manifest.dumps(described, self.latency)

    @property
    def command(self) -> str:
        return core_file.command(self.spec.hardware, self.name)

    @cached_property
    def verilog(self) -> str:
        if self.own_verilog is not None:
            return self.own_verilog
        if self.spec.membership:
            return self._whole.verilog
        return core_file.core_verilog(self.spec, self.name, self.rtlil, self.latency)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.verilog.encode()).hexdigest()


@lru_cache(maxsize=32)
def design_of(spec: Spec, name: str) -> Design:
    """Kept, so that equal cores share their netlist and their loaded simulator."""
    return Design(spec, name)
