"""Run a sweep's shards or a sign-off's faults on local processes, or on a Dask cluster."""

import hashlib
import io
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from sspu_golden import manifest
from sspu_golden.errors import HardwareError, InputError, ToolError
from sspu_golden.spec import Spec

from .. import tools

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_ATTEMPTS = 3
_CONNECT_SECONDS = 10
_ONE_AT_A_TIME = threading.Lock()  # A Dask worker may have threads, and our tasks share state.


@dataclass(frozen=True)
class Workers:
    """So many processes on this machine, or else the Dask cluster whose `scheduler` is given."""

    processes: int = 1
    scheduler: str | None = None

    def require_reachable(self) -> None:
        if self.scheduler:
            with _cluster(self.scheduler):
                pass

    def map(
        self, task: Callable[[Item], Answer], items: Sequence[Item]
    ) -> Generator[Answer, None, None]:
        """The task's answer for each item, in order. Closing the generator stops the workers.

        The task is pickled, so workers need no shared folder. What a dead worker owed is run again.
        """
        processes = min(self.processes, len(items))
        if not items or (processes == 1 and not self.scheduler):
            yield from map(task, items)
            return
        _Pickler(pickled := io.BytesIO()).dump(task)
        message, done = (_release(), pickled.getvalue()), 0
        for _ in range(_ATTEMPTS):
            with _cluster(self.scheduler) if self.scheduler else _pool(processes) as executor:
                try:
                    for future in [executor.submit(_run, *message, item) for item in items[done:]]:
                        yield future.result()
                        done += 1
                    return
                except BrokenExecutor:
                    continue  # Dask does this by itself.
                except (HardwareError, InputError, ToolError):
                    raise
                except Exception as error:
                    cause = f"{type(error).__name__}: {error}".splitlines()[0]
                    raise ToolError(f"a worker failed with {cause}") from error
        raise ToolError(f"a worker died in each of {_ATTEMPTS} attempts; it may lack memory")


@contextmanager
def _pool(processes: int) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    # Our end closes first, so that the pool does not wait for work that nobody wants.
    with theirs, ProcessPoolExecutor(processes, context, _exit_with, (theirs,)) as pool, ours:
        yield pool


def _exit_with(pipe: Connection) -> None:
    """End this worker at Ctrl-C, and when the command closes the pipe or is killed."""

    def watch() -> None:
        wait([pipe])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    tools.version("distributed")
    from distributed import Client
    from distributed.comm import get_address_host_port

    try:
        get_address_host_port(address)  # A Client with a malformed address hangs as it closes.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ToolError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)


class _Pickler(pickle.Pickler):
    """Sends a spec as its manifest, without all that it has computed and cached."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Spec):
            return _load_spec, (manifest.dumps(manifest.Manifest(value, "core", "0" * 64), None),)
        return NotImplemented


def _load_spec(text: str) -> Spec:
    return manifest.loads(text).spec


@cache
def _release() -> str:
    """A hash of all the code that a verdict depends on."""
    digest = hashlib.sha256()
    for package in ("sspu_golden", "sspu_hdl", "sspu_host", "sspu_verif"):
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".cpp", ".h"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


_load_task = lru_cache(maxsize=1)(pickle.loads)


def _run(release: str, task: bytes, item: object) -> Any:
    if release != _release():
        raise ToolError("a worker has another release of SSPU; install this one on all of them")
    with _ONE_AT_A_TIME:
        return _load_task(task)(item)
