"""What the runner tells a bench, which lives in the simulator's process."""

import os
import zlib
from functools import cache
from typing import Any

import msgspec
import numpy as np

from sspu_golden.spec import Spec
from sspu_hdl import manifest

VARIABLE = "SSPU_BENCH"


class Settings(msgspec.Struct, frozen=True):
    manifest: str
    seed: int
    quick: bool
    ties: dict[str, int]
    """Further input ports, and the values to hold them at."""

    def rng(self, test: str) -> np.random.Generator:
        """Each test has its own sequence, so it replays alone as it ran with the others."""
        return np.random.default_rng([self.seed, zlib.crc32(test.encode())])


@cache
def settings() -> Settings:
    return msgspec.json.decode(os.environ[VARIABLE], type=Settings)


@cache
def spec_under_test() -> Spec[Any]:
    return manifest.load(settings().manifest).spec
