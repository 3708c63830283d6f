"""Loaded into a simulator beside its bench: ends the process once simulated time stands still.

Both timers count processor time. The first only runs Python, if the simulator ever lets it, and
puts off the second, whose signal is fatal.
"""

import signal
import time

from cocotb.simtime import get_sim_time

from .settings import settings

_BENCH_SECONDS = 60  # The bench itself may compute for this long between two cycles.
_last = [-1.0, 0.0]  # The simulated time that was seen last, and the processor time then.


def _put_off(*signalled: object) -> None:
    if (now := get_sim_time()) != _last[0]:
        _last[:] = now, time.process_time()
    if time.process_time() - _last[1] < _BENCH_SECONDS:
        signal.setitimer(signal.ITIMER_PROF, settings().timeout_seconds)


signal.signal(signal.SIGVTALRM, _put_off)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.25, 0.25)
signal.setitimer(signal.ITIMER_PROF, settings().timeout_seconds)
