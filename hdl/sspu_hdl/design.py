"""A core under a name: its hardware, and the Verilog that stands for it."""

import hashlib
import importlib.metadata
from functools import cached_property
from typing import Any

from amaranth import Fragment

from sspu_golden.ports import ports
from sspu_golden.spec import Spec

from . import export
from .axi import AxiCore
from .catalogue import entry
from .identifiers import module_name

VERSION = importlib.metadata.version("sspu")


class Design:
    """With `own_verilog`, that text is the hardware, and the spec says what it should do."""

    def __init__(
        self, spec: Spec[Any], name: str | None = None, own_verilog: str | None = None
    ) -> None:
        self.spec = spec
        default = f"sspu_{spec.kind}"
        self.name = module_name(default if name is None else name, [p.name for p in ports(spec)])
        self.own_verilog = own_verilog
        self.shipped_sha256: str | None = None  # What a manifest recorded, if one was loaded.

    def engine(self) -> Any:
        """A new Amaranth component, with the streams `i` and `o`."""
        return entry(self.spec.kind).engine(self.spec)

    def netlist(self, *, sources: bool = False) -> str:
        return export.to_rtlil(AxiCore(self.spec, self.engine()), self.name, sources=sources)

    @cached_property
    def rtlil(self) -> str:
        return self.netlist()

    @cached_property
    def latency(self) -> int | None:
        engine = self.engine()
        Fragment.get(engine, None)  # Amaranth warns of a component that is never elaborated.
        return engine.latency

    @property
    def command(self) -> str:
        return " ".join(["sspu generate", *self.spec.flags, "--name", self.name])

    @cached_property
    def verilog(self) -> str:
        if self.own_verilog is not None:
            return self.own_verilog
        header = [
            f"{self.name}: {self.spec.summary}",
            f"Made by SSPU {VERSION} with: {self.command}",
            "SPDX-License-Identifier: Apache-2.0",
        ]
        body = export.to_verilog(self.rtlil, self.name, [port.name for port in ports(self.spec)])
        return "".join(f"// {line}\n" for line in header) + "\n" + body

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.verilog.encode()).hexdigest()
