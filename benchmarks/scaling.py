"""How the time and memory of model and simulation together grow with the data."""

import multiprocessing
import resource
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import sspu

from .rows import Figure

Work = tuple[sspu.Core, list[Any], dict[str, Any]]
_SMALL = 1_000_000
_ABOUT_TEN = 12


def _codes(count: int) -> Any:
    return np.random.default_rng(1).integers(-(2**15), 2**15, count)


def _gbmv(count: int) -> Work:
    n = count // 5
    arrays = [_codes(size).astype(np.float32) for size in (3 * n, n, n)]
    shape = {"trans": "N", "m": n, "n": n, "kl": 1, "ku": 1, "lda": 3, "incx": 1, "incy": 1}
    return sspu.core("gbmv", lanes=1), arrays, {**shape, "alpha": 2.0, "beta": 3.0}


def _sum(count: int) -> Work:
    tile = _codes(count).astype(np.float32).reshape(-1, 1000)
    return sspu.core("sum", dtype="fp32"), [tile], {"dim": 1}


WORK: dict[str, Callable[[int], Work]] = {
    "gelu": lambda count: (sspu.core("gelu", n=16, b=12), [_codes(count)], {}),
    "softmax": lambda count: (
        sspu.core("softmax", n=16, b=12, d=6),
        [_codes(count).reshape(-1, 64)],
        {},
    ),
    "gbmv": _gbmv,
    "sum": _sum,
}


def _cost(kind: str, count: int) -> tuple[float, int]:
    """Seconds, and the process's peak memory."""
    core, operands, arguments = WORK[kind](count)

    def both() -> None:
        core.model(*operands, **arguments)
        core.simulate(*operands, **arguments)

    seconds = min(timeit.repeat(both, number=1, repeat=3))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(kind: str) -> list[Figure]:
    # A fresh process for each size, so that peak memory is that size's own.
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        sizes = [(kind, count) for count in (8000, 8000, _SMALL, 10 * _SMALL)]
        _build, idle, small, large = pool.starmap(_cost, sizes, chunksize=1)
    return [
        Figure("Time ratio", large[0] / small[0], _ABOUT_TEN),
        Figure("Memory ratio", (large[1] - idle[1]) / (small[1] - idle[1]), _ABOUT_TEN),
    ]
