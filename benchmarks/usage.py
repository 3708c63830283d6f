"""The CPU time and the memory that work takes, with those of the tools that it starts."""

import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from sspu_verif import tools

_COMMAND = """
import resource, sys
from sspu import cli
status = cli.execute(sys.argv[1:])
own = next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(max(int(own), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


class Usage(NamedTuple):
    """CPU seconds, and the peak resident bytes of the largest process."""

    seconds: float
    peak: int


def _seconds(*whose: int) -> float:
    return sum(used.ru_utime + used.ru_stime for used in map(resource.getrusage, whose))


def cpu_seconds(work: Callable[[], object]) -> float:
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    before = _seconds(*whose)
    work()
    return _seconds(*whose) - before


def of_call(work: Callable[[], object]) -> Usage:
    """Memory is this process's, or that of the largest tool if `work` starts a larger one."""
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    tools_before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    seconds = cpu_seconds(work)
    of_tools = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    (own,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Usage(seconds, 1024 * max(int(own), of_tools if of_tools > tools_before else 0))


def of_command(folder: Path, *words: str, refusal: str = "") -> Usage:
    """`sspu` with these words, which must pass, or else be refused with `refusal` as the cause."""
    before = _seconds(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-c", _COMMAND, *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = _seconds(resource.RUSAGE_CHILDREN) - before
    if bool(done.returncode) != bool(refusal) or refusal not in done.stderr:
        raise RuntimeError(f"sspu {' '.join(words)} gave {done.returncode}: {done.stderr[-500:]}")
    return Usage(seconds, 1024 * int(done.stdout.split()[-1]))


@contextmanager
def empty_cache() -> Iterator[Path]:
    """No plan or build is cached, while the simulators stay installed."""
    with tempfile.TemporaryDirectory() as folder:
        with patch.dict(os.environ, SSPU_TOOLS=str(tools.prefix()), SSPU_CACHE=folder):
            yield Path(folder)
