"""What the benches feed a core: its family's jobs, and values that several families use."""

from collections.abc import Iterable

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.spec import Job, StreamSpec

from ..jobs import job_checks


class Stimulus:
    """The family's jobs for one core, drawn from one generator."""

    def __init__(self, spec: StreamSpec, rng: np.random.Generator) -> None:
        self._spec, self._rng, self._checks = spec, rng, job_checks(spec)

    def corner_jobs(self) -> list[Job]:
        return list(self._checks.corner_jobs(self._spec))

    def random_jobs(self, count: int) -> list[Job]:
        return [self._checks.random_job(self._spec, self._rng) for _ in range(count)]

    def thorough_jobs(self) -> Iterable[Job]:
        return self._checks.thorough_jobs(self._spec, self._rng)


def corner_codes(fmt: Fixed) -> Array:
    """Both ends of the range, zero, and the powers of two, each with its neighbours."""
    powers = [sign << bit for bit in range(fmt.bits) for sign in (1, -1)]
    near = {code + step for code in (0, fmt.min, fmt.max, *powers) for step in (-1, 0, 1)}
    return np.array(sorted(code for code in near if fmt.min <= code <= fmt.max), fmt.dtype)


def random_codes(fmt: Fixed, count: int, rng: np.random.Generator) -> Array:
    """Half are uniform; the rest are spread over all magnitudes."""
    codes = rng.integers(fmt.min, fmt.max, count, dtype=fmt.dtype, endpoint=True)
    shifts = rng.integers(0, fmt.bits, count) * rng.integers(0, 2, count)
    return codes >> shifts.astype(fmt.dtype)
