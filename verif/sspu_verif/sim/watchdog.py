"""End a simulation whose Verilog lets no simulated time pass, and say why."""

import atexit
import signal
import time
from collections.abc import Callable

SECONDS = 10.0
"""The processor time that one clock cycle may take, after which a simulation is ended."""
STUCK = "simulated time stood still: the RTL has a combinational loop, or a loop that never ends"
_BENCH_SECONDS = 60  # The bench itself may compute for this long between two cycles.


def explained(log: str) -> str | None:
    """The cause, if this log shows Verilator or GHDL giving up on logic that oscillates."""
    if "not converge" in log or "by --stop-delta" in log:
        return "the RTL has a combinational loop that never settles"
    return None


def start(seconds: float, simulated_time: Callable[[], float]) -> None:
    """Guard this process, which is a simulator with a cocotb bench inside it.

    Both timers count processor time. The first only runs Python, if the simulator ever lets it,
    and puts off the second, whose signal is fatal.
    """
    seen, seen_at = -1.0, 0.0

    def put_off(*signalled: object) -> None:
        nonlocal seen, seen_at
        if (now := simulated_time()) != seen:
            seen, seen_at = now, time.process_time()
        if time.process_time() - seen_at < _BENCH_SECONDS:
            signal.setitimer(signal.ITIMER_PROF, seconds)

    def stop() -> None:
        """Once Python has gone, a signal would end the simulator before it closes its waveform."""
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)

    atexit.register(stop)
    signal.signal(signal.SIGVTALRM, put_off)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.25, 0.25)
    signal.setitimer(signal.ITIMER_PROF, seconds)
