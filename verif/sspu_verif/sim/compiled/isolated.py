"""A harness in a process of its own, for Verilog that may never return or may end its process."""

import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from sspu_golden.errors import HardwareError
from sspu_verif.tools import ghdl

from .. import watchdog

_LAST_WORDS = 2000  # Bytes.
# These three are as in server.h.
_STUCK = 3
_REQUEST = struct.Struct("24s5q")
_REPLY = struct.Struct("q")


def serving(library: Path) -> list[str]:
    """The command for a library that holds its own simulator."""
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).sim_serve()"
    return [sys.executable, "-I", "-S", "-c", script, str(library)]


class IsolatedHarness:
    """Has the methods of `Harness`. It works in a folder of its own, which holds the `tables`.

    On closing, any waveform that it wrote is moved to `waves`.
    """

    def __init__(
        self,
        command: Sequence[str],
        tables: Mapping[str, bytes],
        settings: Mapping[str, int],
        waves: Path | None = None,
    ) -> None:
        self._folder, self._waves = Path(tempfile.mkdtemp(prefix="sspu-")), waves
        for name, contents in tables.items():
            (self._folder / name).write_bytes(contents)
        settings = {**settings, "SSPU_STUCK_TENTHS": int(10 * watchdog.SECONDS)}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts until `close`)
        self._process = subprocess.Popen(
            command,
            cwd=self._folder,
            env={**os.environ, **{name: str(value) for name, value in settings.items()}},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @contextmanager
    def _asking(self, name: str, *arguments: int) -> Iterator[None]:
        try:
            padded = [*map(int, arguments), 0, 0, 0, 0, 0][:5]
            self._requests.write(_REQUEST.pack(f"sim_{name}".encode(), *padded))
            yield
        except (EOFError, BrokenPipeError):
            raise HardwareError(self._cause_of_end()) from None
        except KeyboardInterrupt:
            self._process.kill()
            raise

    def _read(self, size: int) -> bytes:
        self._requests.flush()
        data = self._replies.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def _number(self) -> int:
        return int(_REPLY.unpack(self._read(_REPLY.size))[0])

    def _cause_of_end(self) -> str:
        status = self._process.wait()
        if status == _STUCK:
            return watchdog.STUCK
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS))
        lines = self._log.read().decode(errors="replace").splitlines()
        if status < 0:
            return "; ".join([f"the simulator crashed: {signal.strsignal(-status)}", *lines[-1:]])
        cause = lines[-1] if lines else f"it ended with status {status}"
        cause = ghdl.cause_of_end("\n".join(lines)) or cause
        return watchdog.explained(cause) or f"the simulation stopped: {cause}"

    def call(self, name: str, *arguments: int) -> int:
        with self._asking(name, *arguments):
            return self._number()

    def send(self, packet: memoryview) -> None:
        with self._asking("send", len(packet)):
            self._requests.write(packet)

    def pop(self, count: int) -> list[bytearray]:
        with self._asking("pop", count):
            return [bytearray(self._read(self._number())) for _ in range(count)]

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for file in (self._replies, self._log, self._requests):
            with suppress(BrokenPipeError):
                file.close()
        if self._waves and (written := self._folder / "waves.vcd").exists():
            shutil.move(written, self._waves)
        shutil.rmtree(self._folder, ignore_errors=True)
