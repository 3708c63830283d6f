"""What the runner tells a bench, which lives in the simulator's process."""

import os
from functools import cache

import msgspec

from sspu_golden import manifest
from sspu_golden.spec import Spec
from sspu_verif.dut.limits import InputLimits
from sspu_verif.dut.wiring import Wiring

VARIABLE = "SSPU_BENCH"
HITS_FILE = "cover.json"
"""Where a bench leaves its count for each functional cover point."""


class BenchSettings(msgspec.Struct, frozen=True):
    manifest: str
    seed: int
    quick: bool
    ties: dict[str, int]
    """Further input ports, and the values to hold them at."""
    watchdog_seconds: float | None
    """None for our own Verilog, which needs no watchdog."""
    adapted: bool
    wiring: Wiring
    limits: InputLimits | None
    within: float | None
    every_input: bool
    """Whether to send every input, if there are few enough."""


@cache
def settings() -> BenchSettings:
    return msgspec.json.decode(os.environ[VARIABLE], type=BenchSettings)


@cache
def spec_under_test() -> Spec:
    """As the bench sees it: any other pins are behind an adapter."""
    return manifest.load(settings().manifest).spec.as_stream()
