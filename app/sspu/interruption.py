"""Ctrl-C and SIGTERM. This module loads in an instant, so that it can guard the start-up too."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@contextmanager
def _handled_by(handler: Callable[[int, object], object]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    heard = [n for n in _SIGNALS if is_main and signal.getsignal(n) not in (signal.SIG_IGN, None)]
    before = {number: signal.signal(number, handler) for number in heard}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes during this short step takes effect after it."""
    held: list[int] = []
    try:
        with _handled_by(lambda number, frame: held.append(number)):
            yield
    finally:
        for number in held[:1]:
            signal.raise_signal(number)


def exit_with(program: Callable[[], int]) -> None:
    """Run a program and exit with its status. A signal unwinds it, so that it clears up."""
    owner, received = os.getpid(), []

    def stop(number: int, frame: object) -> None:
        if os.getpid() != owner:  # A forked worker has nothing to clear up.
            os._exit(128 + number)
        received.append(number)
        raise KeyboardInterrupt

    with _handled_by(stop):
        try:
            status = program()
        except BaseException:
            # A library that is interrupted as it loads may raise anything.
            if not received:
                raise
    sys.exit(128 + received[0] if received else status)
