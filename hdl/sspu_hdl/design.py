"""A core under a name: its hardware, and the Verilog that stands for it."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Self

from amaranth import Fragment

from sspu_golden import manifest
from sspu_golden.manifest import Manifest
from sspu_golden.spec import Spec
from sspu_golden.spec.catalogue import family_export
from sspu_golden.spec.identifiers import module_name

from .export import core_file
from .export import verilog as export
from .export.wrapper import Wrapper
from .parts.streams import BufferSize, Engine


class Design:
    """A named core, which gives its Amaranth component, its Verilog and its manifest.

    With `own_verilog`, that text is the hardware, and the spec says what it should do.
    `shipped_sha256` is the hash of the Verilog that a manifest recorded, if one was loaded.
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
        engine: Engine = family_export(__package__, self.spec.family, "build_engine")(self.spec)
        return engine

    def netlist(self, *, sources: bool = False) -> str:
        engine = self.engine()
        text = export.to_rtlil(Wrapper(self.spec, engine), self.name, sources=sources)
        # Saves whoever asks a second elaboration.
        self.latency, self.buffers = engine.latency, engine.buffers
        return text

    @cached_property
    def rtlil(self) -> str:
        return self.netlist()

    def _elaborated(self) -> Engine:
        engine = self.engine()
        Fragment.get(engine, None)
        return engine

    @cached_property
    def latency(self) -> int | None:
        return self._elaborated().latency

    @cached_property
    def buffers(self) -> Sequence[BufferSize]:
        return self._elaborated().buffers

    def manifest(self) -> str:
        # The hash comes first: the elaboration that it needs gives the latency too.
        described = Manifest(self.spec, self.name, self.sha256)
        return manifest.dumps(described, self.latency)

    @property
    def command(self) -> str:
        return core_file.command(self.spec, self.name)

    @cached_property
    def verilog(self) -> str:
        if self.own_verilog is not None:
            return self.own_verilog
        return core_file.core_verilog(self.spec, self.name, self.rtlil, self.latency)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.verilog.encode()).hexdigest()
