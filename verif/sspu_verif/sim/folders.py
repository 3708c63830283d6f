"""A folder for a run's reports and waveforms, which no run that overlaps it shares."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sspu_golden.errors import InputError

LOCK = ".sspu.lock"


def _written_since(folder: Path, moment: float, now: float) -> bool:
    files = (path for path in folder.iterdir() if path.name != LOCK and path.is_file())
    return any(moment < path.stat().st_mtime <= now for path in files)


@contextmanager
def unshared(folder: Path, started: float) -> Iterator[Path]:
    """`folder`, unless another run has it or has had it since `started`; then run-N inside it."""
    for number in itertools.count(1):
        candidate = folder / f"run-{number}" if number > 1 else folder
        lock = FileLock(candidate / LOCK)
        try:
            candidate.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            continue
        except OSError as error:
            raise InputError(f"{candidate}: {error.strerror}") from error
        try:
            if not _written_since(candidate, started, time.time()):
                yield candidate
                return
        finally:
            lock.release()
