"""How the time and memory of model and simulation together grow with the data."""

import ctypes
import gc
import multiprocessing
import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np

import sspu

from .rows import Figure
from .usage import cpu_seconds

Work = tuple[sspu.Core, list[Any], dict[str, Any]]
_SMALL = 1_000_000
_ABOUT_TEN = 12
_RUNS = 5
_core = cache(sspu.core)


def _codes(count: int) -> Any:
    return np.random.default_rng(1).integers(-(2**15), 2**15, count)


def _gbmv(count: int) -> Work:
    n = count // 5
    arrays = [_codes(size).astype(np.float32) for size in (3 * n, n, n)]
    shape = {"trans": "N", "m": n, "n": n, "kl": 1, "ku": 1, "lda": 3, "incx": 1, "incy": 1}
    return _core("gbmv", lanes=1), arrays, {**shape, "alpha": 2.0, "beta": 3.0}


def _sum(count: int) -> Work:
    tile = _codes(count).astype(np.float32).reshape(-1, 1000)
    return _core("sum", dtype="fp32"), [tile], {"dim": 1}


WORK: dict[str, Callable[[int], Work]] = {
    "gelu": lambda count: (_core("gelu", n=16, b=12), [_codes(count)], {}),
    "softmax": lambda count: (
        _core("softmax", n=16, b=12, d=6),
        [_codes(count).reshape(-1, 64)],
        {},
    ),
    "gbmv": _gbmv,
    "sum": _sum,
}


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _cost(kind: str, count: int) -> tuple[float, int]:
    """CPU seconds, and how far the data and the work raise this process's peak memory."""
    before = _peak()
    core, operands, arguments = WORK[kind](count)

    def both() -> None:
        core.model(*operands, **arguments)
        core.simulate(*operands, **arguments)

    return cpu_seconds(both), _peak() - before


def _costs(kind: str) -> list[tuple[float, int]]:
    _cost(kind, 8000)
    # Elaboration leaves a large free heap, in which a small job's memory would go unseen.
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    # The sizes take turns, so that a busy spell of the machine slows both.
    jobs = [(kind, _SMALL), (kind, 10 * _SMALL)] * _RUNS
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        return pool.starmap(_cost, jobs, chunksize=1)


def measure(kind: str) -> list[Figure]:
    # A new interpreter, since earlier rows have tuned this one's allocator to large arrays.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        costs = np.array(executor.submit(_costs, kind).result())
    seconds, memory = np.median(costs[1::2] / costs[::2], axis=0)
    return [
        Figure("Time ratio", seconds, _ABOUT_TEN),
        Figure("Memory ratio", memory, _ABOUT_TEN),
    ]
