"""The bench's tests on the compiled simulator, for one seed or for many."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from sspu_golden.errors import ToolError
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.replay import replays

MOST_SEEDS = 64
ENOUGH_CYCLES = 1 << 24
"""A large core's bench is long, so it gets fewer seeds."""


@dataclass(frozen=True)
class Failure:
    test: str
    seed: int
    cause: str
    cycle: int


@dataclass(frozen=True)
class Soak:
    seeds: int
    cycles: int
    failure: Failure | None


def first_failure(
    design: Design, simulator: Simulator, seed: int, *, long: bool = False
) -> Failure | None:
    for name, test in replays(design.spec, seed, long=long).items():
        start = simulator.cycle
        try:
            test(simulator)
        except (ToolError, OSError, MemoryError):
            raise
        except Exception as error:  # As in cocotb: a garbled reply may upset any step of a test.
            return Failure(name, seed, str(error), simulator.cycle - start)
    return None


def soak(design: Design, simulator: Simulator, seed: int) -> Soak:
    """The seeds that follow this one, until a test fails or there have been enough."""
    seeds, failure = 0, None
    while not failure and seeds < MOST_SEEDS and simulator.cycle < ENOUGH_CYCLES:
        seeds += 1
        failure = first_failure(design, simulator, seed + seeds, long=True)
    return Soak(seeds, simulator.cycle, failure)


def check_soak(design: Design, seed: int, words: Sequence[str] = ()) -> Check:
    """`words` name the design in the command that replays a failure."""
    name, found = "testbench on further seeds", soak(design, Simulator(design), seed)
    if failure := found.failure:
        again = ["--only", "soak", "--seed", str(failure.seed - 1)]
        replay = shlex.join(["sspu", "signoff", *(words or design.spec.flags), *again])
        when = f"Found by cycle {failure.cycle:,} of the test."
        detail = f"{failure.cause}\n{when}\nReplay: {replay}"
        return Check(name, False, f"{failure.test} fails on seed {failure.seed}", detail)
    seeds = f"seeds {seed + 1} to {seed + found.seeds}" if found.seeds > 1 else f"seed {seed + 1}"
    return Check(name, True, f"every test passes on {seeds}, in {found.cycles:,} cycles")
