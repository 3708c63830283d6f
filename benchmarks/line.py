"""How much of the wire protocol's traffic is data."""

import subprocess
import sys
from collections.abc import Iterator

import numpy as np

import sspu
from sspu_golden.cores.device import DeviceSpec
from sspu_host.link.client import WireTransport
from sspu_host.link.lines import ByteLine, line_opener
from sspu_verif.cores.device.board.boards import BOARDS

from .rows import Figure, Row


class _CountedLine:
    def __init__(self, line: ByteLine) -> None:
        self._line, self.close, self.bytes = line, line.close, 0

    def write(self, data: bytes) -> None:
        self.bytes += len(data)
        self._line.write(data)

    def read(self, seconds: float) -> bytes:
        data = self._line.read(seconds)
        self.bytes += len(data)
        return data


def _percent_data(page: int) -> float:
    codes = np.random.default_rng(1).integers(-(2**15), 2**15, page)
    words = f"-m sspu serve --backend golden --ops gelu --max-n 16 --page {page}".split()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            line = _CountedLine(line_opener(address)())
            device = sspu.Device(WireTransport(address, lambda: line))
            before = line.bytes
            device.gelu(codes, n=16, b=12)
        finally:
            server.terminate()
    return 100 * 4 * page / (line.bytes - before)


def _pages() -> list[Figure]:
    pages = sorted({DeviceSpec(**board.defaults).page for board in BOARDS.values()})
    return [Figure(f"Data with a page of {n:,}, %", _percent_data(n), at_least=90) for n in pages]


def rows() -> Iterator[Row]:
    yield Row("host", "wire protocol, a page of 16-bit GeLUs", _pages)
