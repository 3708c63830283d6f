"""Programs from conda-forge, fetched without root."""

import asyncio
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from sspu_golden.errors import ToolError

from .finding import prefix, require_posix, version
from .running import first_error

CONDA_PACKAGES = (
    "iverilog 13.*",
    "verilator 5.052.*",
    "libblas * *netlib",
    "ccache",
    "lz4-c",
    "zlib",
)


def _fetch(folder: str, *packages: str) -> int:
    import rattler

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, Path(folder), show_progress=sys.stderr.isatty())

    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no base class.
        print(error, flush=True)
        return 1
    return 0


def provide(folder: Path, packages: Sequence[str]) -> bool:
    """Install these packages into `folder`. False if they are already there."""
    stamp, wanted = folder / "sspu-packages.txt", "\n".join(packages)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "sspu.lock"):
        if stamp.is_file() and stamp.read_text() == wanted:
            return False
        # rattler's threads can crash Python while it shuts down, and a fork would wait for ever
        # on those of its parent. So it gets a new interpreter, which ends with no shutdown.
        code = f"import os, sys, {__name__} as conda; os._exit(conda._fetch(*sys.argv[1:]))"
        command = [sys.executable, "-c", code, str(folder), *packages]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise ToolError(done.stdout.strip() or f"it ended with status {done.returncode}")
        stamp.write_text(wanted)
    return True


def install() -> bool:
    """Fetch the simulators and the reference BLAS from conda-forge. False if already there."""
    require_posix()
    version("py-rattler")
    try:
        return provide(prefix(), CONDA_PACKAGES)
    except (OSError, ToolError) as error:
        raise ToolError(f"cannot fetch the simulators: {first_error(str(error))}") from error
