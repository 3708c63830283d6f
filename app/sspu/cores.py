"""A core as a program sees it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.spec import StreamSpec
from sspu_hdl import manifest
from sspu_hdl.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.compiled import Simulator


@dataclass(frozen=True)
class Result:
    """What the RTL gave, and the cycles from its first beat in to its last beat out."""

    output: Array
    cycles: int


def stream_spec(design: Design) -> StreamSpec[Any]:
    if not isinstance(design.spec, StreamSpec):
        raise InputError(f"{design.spec.kind} takes commands, not one job; use sspu.Device")
    return design.spec


class Core:
    """Made by `sspu.core` or `sspu.load`. Operands are never changed."""

    def __init__(self, design: Design) -> None:
        self._design = design

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"sspu.core({self.kind!r}{options})"

    @property
    def kind(self) -> str:
        return self._design.spec.kind

    @property
    def name(self) -> str:
        """The Verilog module's name."""
        return self._design.name

    @property
    def options(self) -> dict[str, Any]:
        """Every option, with the defaults filled in."""
        return self._design.spec.options

    @property
    def latency(self) -> int | None:
        """Cycles from a beat in to its beat out, or None where that depends on the job."""
        return self._design.latency

    def verilog(self) -> str:
        return self._design.verilog

    def manifest(self) -> str:
        """The JSON text that `sspu.load` reads."""
        return manifest.dumps(self._design)

    def component(self) -> Any:
        """A new Amaranth component in the `sync` domain, with the streams `i` and `o`."""
        return self._design.engine()

    def model(self, *operands: ArrayLike, **arguments: Any) -> Array:
        """The bit-exact result, with no simulator."""
        spec = stream_spec(self._design)
        return spec.model(spec.job(*operands, **arguments))

    def simulate(self, *operands: ArrayLike, sim: str = "cxxrtl", **arguments: Any) -> Result:
        """Run the compiled RTL. `sim="verilator"` compiles the emitted Verilog instead."""
        spec = stream_spec(self._design)
        job = spec.job(*operands, **arguments)
        run = Simulator(self._design, sim).run(spec.exchange(job))
        return Result(run.output, run.cycles)


def core(kind: str, /, *, name: str | None = None, **options: Any) -> Core:
    """The core of this kind. Options are those of the command line; ValueError names a bad one."""
    return Core(Design(make_spec(kind, **options), name))


def load(path: str | os.PathLike[str]) -> Core:
    """The core that a manifest describes, with the tables that it was generated with."""
    return Core(manifest.load(Path(path)))
