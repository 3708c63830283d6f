"""The Python API of a core: its model, its Verilog and its simulation."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sspu_golden import manifest, sharing
from sspu_golden.errors import InputError
from sspu_golden.formats import Array
from sspu_golden.formats.quantize import as_reals, to_elements, to_reals
from sspu_golden.sharing import Shared
from sspu_golden.spec import Elementwise, LaneSpec, Spec
from sspu_golden.spec.catalogue import make_spec
from sspu_golden.spec.identifiers import new_module_name
from sspu_golden.validation import require_names

if TYPE_CHECKING:
    from sspu_hdl.design import Design
    from sspu_hdl.parts.streams import Engine


@dataclass(frozen=True)
class Result:
    """What the RTL gave, and the cycles from its first beat in to its last beat out."""

    output: Array
    cycles: int


@dataclass(frozen=True, repr=False)
class Core:
    """Made by `sspu.core`, `sspu.share` or `sspu.load`. Operands are never changed.

    Cores with equal options, name and plan are equal. They can be hashed and pickled.
    """

    _spec: Spec
    name: str
    """The Verilog module's name."""

    @property
    def _design(self) -> "Design":
        from sspu_hdl.design import (
            design_of,  # Amaranth is loaded only for those who want hardware.
        )

        return design_of(self._spec, self.name)

    @property
    def _shared(self) -> Shared:
        if not isinstance(self._spec, Shared):
            raise InputError(f"this {self.kind} core is not a shared one; sspu.share makes those")
        return self._spec

    def __repr__(self) -> str:
        if isinstance(self._spec, Shared):
            return f"<sspu.Core {self.name}: {self._spec.summary}>"
        options = "".join(f", {name}={value!r}" for name, value in self.options.items())
        return f"sspu.core({self.kind!r}{options})"

    @property
    def kind(self) -> str:
        return self._spec.kind

    @property
    def options(self) -> dict[str, Any]:
        """Every option, with the formats and the defaults written out."""
        return self._spec.options

    @property
    def latency(self) -> int | None:
        """Cycles from a beat in to its beat out, or None where that depends on the job."""
        return self._design.latency

    @cached_property
    def members(self) -> tuple["Core", ...]:
        """A shared core's. Each has its own formats, and this core's hardware and bits."""
        if not isinstance(shared := self._spec, Shared):
            return ()
        return tuple(Core(shared.member(index), self.name) for index in range(len(shared.members)))

    def fit(self, other: "Core") -> "Core":
        """A core that was no member, as one of this loadable core, whose hardware stays as it is.

        ValueError says why, if that hardware cannot keep the other's promise.
        """
        if not isinstance(other, Core):
            raise InputError(f"fit takes a core, not {type(other).__name__}")
        return Core(self._shared.fit(other._spec, other.name), self.name)

    def image(self, context: int = 0) -> bytes:
        """What loads this member into a context: 32-bit words, lowest byte first."""
        shared, member = self._spec.hardware, self._spec
        if not (isinstance(shared, Shared) and isinstance(member, LaneSpec)):
            raise InputError("only a member has an image: take core.members[i] or core.fit(other)")
        return shared.image(member, context)

    def verilog(self) -> str:
        return self._design.verilog

    def manifest(self) -> str:
        """The JSON text that `sspu.load` reads."""
        return self._design.manifest()

    def component(self) -> "Engine":
        """A new Amaranth component in the `sync` domain, with the streams `i` and `o`."""
        return self._design.engine()

    def quantize(self, *values: Any) -> Any:
        """Real values as this core's operands: rounded to nearest even, and saturated.

        A core of several operands takes one array for each, apart or in a tuple, and gives a tuple.
        """
        spec = self._spec.for_jobs()
        operands = spec.operands
        if len(operands) > 1 and len(values) == 1 and isinstance(values[0], tuple | list):
            values = tuple(values[0])
        if len(values) != len(operands):
            names = ", ".join(operands)
            raise InputError(f"{self.kind} takes the operands {names}; it got {len(values)}")
        elements = []
        for (name, fmt), given in zip(operands.items(), values, strict=True):
            reals = as_reals(name, given)
            spec.check_reals(name, reals)
            elements.append(to_elements(fmt, reals, name))
        return tuple(elements) if len(elements) > 1 else elements[0]

    def dequantize(self, output: ArrayLike) -> Array:
        """The values that this core's results stand for, as float64."""
        fmt = self._spec.for_jobs().result
        with np.errstate(invalid="ignore"):
            return to_reals(fmt, fmt.check("output", output)).astype(np.float64)

    def model(self, *operands: ArrayLike, **arguments: Any) -> Array:
        """The bit-exact result, with no simulator."""
        spec = self._spec.for_jobs()
        return spec.model(spec.job(*operands, **arguments))

    def simulate(self, *operands: ArrayLike, sim: str = "cxxrtl", **arguments: Any) -> Result:
        """Run the compiled RTL. `sim="verilator"` compiles the emitted Verilog instead."""
        from sspu_verif.compare.chunks import exchange_in_chunks, widened
        from sspu_verif.sim.compiled import Simulator

        spec = self._spec.for_jobs()
        job = spec.job(*operands, **arguments)
        run = Simulator(self._design, sim).run(exchange_in_chunks(spec, job))
        output = widened(run.output, spec.result) if isinstance(spec, Elementwise) else run.output
        return Result(output, run.cycles)


def core(kind: str, /, *, name: str | None = None, **options: Any) -> Core:
    """The core of this kind. Options are those of the command line; ValueError names a bad one."""
    if isinstance(kind, str) and kind in Shared.KINDS:
        require_names(kind, ("members", "loadable", "contexts"), ("members",), options)
        try:
            members = [core(each["core"], **each["options"]) for each in options.pop("members")]
        except (KeyError, TypeError):
            raise InputError("members must be as a shared core's options have them") from None
        return share(members, name, **options)
    spec = make_spec(kind, **options)
    spec.require_feasible()
    return Core(spec, new_module_name(spec, name))


def share(
    cores: Iterable[Core], name: str | None = None, loadable: bool = False, contexts: int = 2
) -> Core:
    """One core that does the work of all these, its `members`, with one datapath.

    Member i is context i, in ROM. A `loadable` core has `contexts` in RAM, which images fill.
    """
    members = list(cores) if isinstance(cores, Iterable) else [None]
    specs = [member._spec for member in members if isinstance(member, Core)]
    if len(specs) < len(members):
        raise InputError("share takes a list of cores, from sspu.core or sspu.load")
    labels = [f"member {index} ({member.name})" for index, member in enumerate(members) if member]
    spec = sharing.share(specs, labels, loadable=loadable, contexts=contexts)
    return Core(spec, new_module_name(spec, name))


def load(path: str | os.PathLike[str]) -> Core:
    """The core that a manifest describes, with the tables that it was generated with."""
    stored = manifest.load(Path(path))
    return Core(stored.spec, stored.name)
