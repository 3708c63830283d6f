"""Which steps are cliffs, and which of those are the worst."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sspu_golden.target import TARGETS

from .drawing import Configuration, Step

STEEP = 1.15
"""A step is a cliff if it costs this many times what its growth allows."""
INVERTED = 1.05
"""So is one whose narrow core costs this many times the wide one."""
LEAST_EXCESS = 16
"""In lookup tables. Synthesis alone moves a small core by less."""


class Area(NamedTuple):
    cells: int
    dsp: int
    bram: int

    def cost(self, target: str) -> int:
        """In lookup tables, as the planners weigh the blocks."""
        weights = TARGETS[target]
        return self.cells + self.dsp * weights.dsp_cost + self.bram * weights.block_ram_cost

    def __str__(self) -> str:
        return " / ".join(f"{count:,}" for count in self)


@dataclass(frozen=True)
class Cliff:
    """`dear` costs `ratio` times what it should, to judge by its neighbour `cheap`."""

    step: Step
    dear: Configuration
    cheap: Configuration
    ratio: float

    @property
    def is_inversion(self) -> bool:
        return self.dear is self.step.narrow


def _cliff(step: Step, narrow: float, wide: float) -> Cliff | None:
    if narrow >= max(INVERTED * wide, wide + LEAST_EXCESS):
        return Cliff(step, step.narrow, step.wide, narrow / wide)
    allowed = narrow * step.growth
    if wide >= max(STEEP * allowed, allowed + LEAST_EXCESS):
        return Cliff(step, step.wide, step.narrow, wide / allowed)
    return None


def cliffs(steps: Iterable[Step], areas: Mapping[str, Area]) -> list[Cliff]:
    """The worst first. `areas` has each core under its words, and lacks any that was refused."""
    found = []
    for step in steps:
        ends = [core for core in (step.narrow, step.wide) if str(core) in areas]
        costs = [areas[str(core)].cost(core.target) for core in ends]
        if len(costs) == 2 and (cliff := _cliff(step, *costs)):
            found.append(cliff)
    return sorted(found, key=lambda cliff: -cliff.ratio)
