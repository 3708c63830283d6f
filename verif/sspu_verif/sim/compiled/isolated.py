"""A harness in a process of its own, for Verilog that may never return or may end its process."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from sspu_golden.errors import HardwareError

from .. import watchdog
from . import harness

_LAST_WORDS = 2000  # Bytes.


class IsolatedHarness:
    """Has the methods of `Harness`. It works in the library's folder, which holds any tables."""

    def __init__(self, path: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts until `close`)
        self._process: Any = subprocess.Popen(
            [sys.executable, "-I", "-S", harness.__file__, path, str(watchdog.SECONDS)],
            cwd=Path(path).parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    def _ask(self, *request: Any) -> Any:
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            raise HardwareError(self._cause_of_end()) from None
        except KeyboardInterrupt:
            self._process.kill()
            raise

    def _cause_of_end(self) -> str:
        status = self._process.wait()
        if status == harness.STUCK:
            return watchdog.STUCK
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS))
        lines = self._log.read().decode(errors="replace").splitlines()
        cause = lines[-1] if lines else f"it ended with status {status}"
        return watchdog.explained(cause) or f"the simulation stopped: {cause}"

    def call(self, name: str, *arguments: int) -> int:
        return int(self._ask("call", name, *map(int, arguments)))

    def send(self, packet: memoryview) -> None:
        self._ask("send", bytes(packet))

    def pop(self) -> bytearray:
        packet: bytearray = self._ask("pop")
        return packet

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._process.stdout, self._log, self._process.stdin):
            with suppress(BrokenPipeError):
                file.close()
