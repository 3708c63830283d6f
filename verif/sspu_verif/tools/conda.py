"""Programs from conda-forge, fetched without root."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from sspu_golden.errors import ToolError


def _fetch(prefix: Path, packages: Sequence[str]) -> int:
    import rattler

    async def fetch() -> None:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=sys.stderr.isatty())

    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors share no base class.
        print(error, flush=True)
        return 1
    return 0


def provide(prefix: Path, packages: Sequence[str]) -> bool:
    """Install these packages into `prefix`. False if they are already there."""
    stamp, wanted = prefix / "sspu-packages.txt", "\n".join(packages)
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix / "sspu.lock"):
        if stamp.is_file() and stamp.read_text() == wanted:
            return False
        # rattler's threads can crash Python while it shuts down, and a fork would wait for ever
        # on those of its parent. So it gets a new interpreter, which ends with no shutdown.
        command = [sys.executable, "-m", __name__, str(prefix), *packages]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise ToolError(done.stdout.strip() or f"it ended with status {done.returncode}")
        stamp.write_text(wanted)
    return True


if __name__ == "__main__":
    os._exit(_fetch(Path(sys.argv[1]), sys.argv[2:]))
