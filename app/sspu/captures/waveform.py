"""VCD and FST dumps, read by pywellen."""

import itertools
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError, ToolError
from sspu_golden.formats import Array

from ..files.contents import BATCH
from .recording import Recording, Signal
from .samples import Samples

_CHARACTER = re.compile(rb"\$attrbegin misc 02 CHARACTER\b.*?\$var \S+ \S+ \S+ (\S+)", re.DOTALL)
_HEADER_BYTES = 1 << 24


@contextmanager
def _reading() -> Iterator[None]:
    """pywellen panics at some damage, and skips other damage with a warning that it prints."""
    cause = None
    with tempfile.TemporaryFile() as printed:
        with ExitStack() as restore:
            sys.stdout.flush()
            for stream in (1, 2):
                saved = os.dup(stream)
                restore.callback(os.close, saved)
                restore.callback(os.dup2, saved, stream)
                os.dup2(printed.fileno(), stream)
            try:
                yield
            except BaseException as error:
                if type(error).__name__ not in ("RuntimeError", "PanicException"):
                    raise
                cause = str(error)
        printed.seek(0)
        cause = cause or printed.readline().decode(errors="replace")
    if cause:
        raise InputError(f"is damaged or cut short: {' '.join(cause.split())[:200]}")


def _has_character(path: Path) -> InputError:
    """pywellen cannot open a dump that has a signal of VHDL's type character, as NVC writes it."""
    with path.open("rb") as file:
        found = _CHARACTER.search(file.read(_HEADER_BYTES))
    signal = f"the signal {found[1].decode(errors='replace')}" if found else "a signal"
    return InputError(f"has {signal} of type character, which cannot be read; dump without it")


class Waveform(Recording):
    """A recording read from a VCD or FST file.

    A cycle is a rising edge of the clock, and its values are those of the moment before.
    """

    needs_clock = True

    def __init__(self, path: Path) -> None:
        super().__init__()
        if sys.platform == "win32":
            raise ToolError("pywellen, which reads VCD and FST dumps, has no build for Windows")
        import pywellen

        try:
            with _reading():
                self._dump = pywellen.Waveform(str(path))
                variables = [v for v in self._dump.all_vars() if v.is_bit_vector and v.bitwidth]
        except InputError as error:
            if "String Character" in str(error):
                raise _has_character(path) from error
            raise
        self.signals = [Signal(v.full_name, v.bitwidth, str(v.signal_ref)) for v in variables]
        self._variables = {str(var.signal_ref): var for var in variables}
        self._edges: Array = np.empty(0, np.uint64)

    def _changes(self, signal: Signal) -> tuple[Array, Samples]:
        """The times, and the values from each on. One more value, first, is that before any."""
        times, values = [np.empty(0, np.uint64)], [Samples.of(signal.width, ["x" * signal.width])]
        with _reading():
            # Flattened, since a list of pairs would keep the garbage collector busy.
            changes = itertools.chain.from_iterable(self._variables[str(signal.key)].signal)
            while batch := list(itertools.islice(changes, 2 * BATCH)):
                times.append(np.array(batch[::2], np.uint64))
                values.append(Samples.of(signal.width, batch[1::2]))
        return np.concatenate(times), Samples.joined(values)

    def _rising_edges(self, clock: Signal) -> tuple[Array, bool]:
        """Their times, and whether the clock ever goes unknown, as $dumpoff makes it."""
        times, values = self._changes(clock)
        rises = values.is_high[1:] & values.is_low[:-1]
        paused = values.is_unknown[1:] & ~values.is_unknown[:-1]
        edges = times[rises]
        return np.delete(edges, np.flatnonzero(edges[1:] == edges[:-1])), bool(paused.any())

    def clock_by(self, candidates: Sequence[Signal]) -> Signal | None:
        self._edges, paused = self._rising_edges(candidates[0])
        if not self._edges.size:
            raise InputError(f"the clock {candidates[0].name} never rises")
        if paused:
            self.notes.append(
                f"{candidates[0].name} is unknown for a time, so beats may be missing"
            )
        others = {other.key: other for other in candidates if other.key != candidates[0].key}
        for other in others.values():
            if not np.array_equal(self._edges, self._rising_edges(other)[0]):
                return other
        return None

    def sample(self, signal: Signal) -> Samples:
        times, values = self._changes(signal)
        return values[np.searchsorted(times, self._edges, side="left")]

    def when(self, cycle: int) -> str:
        time, scale = int(self._edges[cycle]), self._dump.timescale
        return f"at time {time}" if scale is None else f"at {time * scale.factor} {scale.unit}"
