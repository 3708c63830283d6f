"""A board's top level under Verilator, reached through its UART pins alone."""

import ctypes
import os
import select
import shutil
import weakref
from contextlib import contextmanager
from pathlib import Path

from sspu_golden.cache import cached_folder
from sspu_golden.cores.device.protocol import BAUD
from sspu_verif import tools
from support.link import repeating, terminal

_BENCH = Path(__file__).with_name("uart_pins.cpp")
_QUIET_CYCLES = 10_000  # Longer than the bridge takes over any request.


def compiled(verilog, top, *flags):
    """`verilog` has each file's text, by name."""

    def build(folder):
        for name, text in verilog.items():
            (folder / name).write_text(text)
        command = [tools.require("verilator"), "--cc", "--exe", "--build", "-O3", "--no-timing"]
        command += ["-Wno-fatal", "-Wno-lint", "--top-module", top, "--prefix", "Vtop", *flags]
        command += ["-MAKEFLAGS", "OPT_FAST=-O1", "-CFLAGS", "-fPIC -w"]
        tools.run([*command, "-LDFLAGS", "-shared", "-o", "../board.so", *verilog, _BENCH], folder)
        shutil.rmtree(folder / "obj_dir")

    key = [tools.version("verilator"), _BENCH.read_text(), *flags, *verilog.values()]
    return ctypes.CDLL(str(cached_folder("compiled", key, build) / "board.so"))


class Pins:
    """A line to a board that has just powered up, from a host whose baud rate is `rate` times
    the right one. The clock runs during `read`."""

    def __init__(self, library, hertz, rate=1.0, noise=bytes):
        self._library, self._noise = library, noise
        library.bench_new.restype = ctypes.c_void_p
        self._bench = ctypes.c_void_p(library.bench_new(ctypes.c_double(hertz / BAUD / rate)))
        weakref.finalize(self, library.bench_free, self._bench)

    def write(self, data):
        data = self._noise(data)
        self._library.bench_write(self._bench, data, len(data))

    def read(self, seconds=0):
        data = ctypes.create_string_buffer(4096)
        count = self._library.bench_read(self._bench, data, len(data), _QUIET_CYCLES)
        return self._noise(data.raw[:count])

    def close(self):
        pass


@contextmanager
def on_a_terminal(pins):
    """The path of a pty that leads to these pins."""

    def step():
        if select.select([board], [], [], 0.02)[0]:
            pins.write(os.read(board, 4096))
            while data := pins.read():
                os.write(board, data)

    with terminal() as (board, path), repeating(step):
        yield path
