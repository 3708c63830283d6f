"""A family's test plan, which its package in `sspu_verif.cores` exports as `CHECKS`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from numpy.random import Generator

from sspu_golden.spec import Spec
from sspu_golden.spec.catalogue import family_export
from sspu_golden.spec.wire import Packet

from .driver import HostProgram, Scenario

if TYPE_CHECKING:
    from sspu_hdl.design import Design
    from sspu_verif.compare.verdict import Check
    from sspu_verif.formal import Proof

S = TypeVar("S", bound=Spec)


@dataclass(frozen=True)
class NotApplicable:
    """Stands for a check that a family cannot have. `reason` is in whole sentences, for users."""

    reason: str


TOO_LARGE_FOR_GATES = NotApplicable(
    "This core is too large to simulate as gates; that is not checked."
)
TOO_MANY_TO_SWEEP = NotApplicable(
    "This core's inputs are too many to enumerate, so only its testbenches sample them."
)


@dataclass(frozen=True)
class SweepShape:
    """How a core's inputs are numbered, and how often each is run."""

    row_length: int | None = None
    """An input is a row of so many elements, or of fewer if tlast ends it. None for one element."""
    placings: int = 1
    """How many lanes each input must visit, where each lane is separate hardware."""
    channels: int = 1
    """The same operands in another channel are another input."""


class Script(Protocol):
    """Takes the Verilog bench's steps, in the order in which they are to be played."""

    bytes_in: int

    def send(self, packet: Packet, context: int = 0) -> None: ...

    def expect(self, packet: Packet, context: int = 0) -> None: ...

    def load(self, image: bytes) -> None: ...

    def write(self, address: int, value: int) -> None: ...

    def poll(self, address: int, value: int) -> None:
        """Read a register until it has this value."""


class Checks(ABC, Generic[S]):
    """All that shared code knows of a family. A default here never leaves a check out."""

    skips_icarus: NotApplicable | None = None
    """Why a sign-off does not run the whole bench under Icarus, if it does not."""
    skips_gates: NotApplicable | None = None
    """Why a sign-off does not simulate the synthesised gates, if it does not."""
    bench_module: str | None = None
    """The family's own module of cocotb tests. Without one, its `scenarios` are the tests."""

    @property
    @abstractmethod
    def signoff_cores(self) -> tuple[str, ...]:
        """The command-line words for each core that `make signoff` signs off."""

    @property
    @abstractmethod
    def takes_any_keep(self) -> bool:
        """False if only a last beat may be partial, and only by whole lanes from the top."""

    @abstractmethod
    def scenarios(self, spec: S, quick: bool) -> Mapping[str, Scenario | HostProgram]:
        """The bench's tests by name: first those that find the most for their cycles."""

    @abstractmethod
    def proofs(self, design: Design) -> Sequence[Proof] | NotApplicable:
        """The family's own proofs. Those of the shared parts are run for every core."""

    @abstractmethod
    def sweep_shape(self, spec: S) -> SweepShape | NotApplicable: ...

    @abstractmethod
    def write_verilog_bench(self, spec: S, script: Script, rng: Generator) -> None:
        """Add the steps that the generated Verilog bench plays."""

    @abstractmethod
    def describe_lanes(self, spec: S) -> str | NotApplicable:
        """The data sheet's paragraph on how elements lie in a beat, or on why they do not."""

    def long_scenarios(self, spec: S) -> Mapping[str, Scenario | HostProgram]:
        """Further tests, which are too long for cocotb. Only the soak runs them."""
        return {}

    def prove_results(self, design: Design, folder: Path) -> list[Check]:
        """Any further proofs, of arithmetic that `proofs` cuts out. `folder` is not yet made."""
        return []

    def toggle_waivers(self, spec: S) -> dict[str, str]:
        """Patterns for the names of bits that need not toggle, each with its reason."""
        return {}


def family_checks(family: str) -> Checks[Any]:
    checks: Checks[Any] = family_export("sspu_verif", family, "CHECKS")
    return checks


def checks_for(spec: Spec) -> Checks[Any]:
    return family_checks(spec.family)
