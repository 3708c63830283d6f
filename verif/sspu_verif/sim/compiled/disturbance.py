"""Run a job again as a busy system would. Other people's hardware has passed no bench of ours."""

import numpy as np

from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job, LaneSpec, StreamSpec
from sspu_golden.spec.wire import interleave
from sspu_hdl.design import Design
from sspu_verif.compare.chunks import exchange_in_chunks
from sspu_verif.compare.failure import RtlError, input_at, shown
from sspu_verif.compare.grading import grade
from sspu_verif.dut.design import wiring_of

from .simulator import Simulator

LONG_WATCH = 1 << 17
"""Cycles for which the outputs are watched at the end."""
BRIEF_BEATS = 1 << 11
"""The size of a brief disturbance, and the cycles of its watch."""
_LEAST_BUSY_CYCLES = 2000
_BACKING_UP = 300  # Cycles.
_RESETS = (1, 2, 3, 5, 8, 13, 30, _BACKING_UP)  # Cycles into a job.
_FILLING_BEATS = 512  # Enough to fill a pipeline and its buffers.


def _filling(spec: StreamSpec, job: Job) -> list[bytes]:
    """Packets that keep a core busy for a while, whatever the size of the job."""
    if isinstance(spec, Elementwise):
        job = spec.picked(job, slice(37 * spec.lanes))
    packets = next(spec.exchange(job), [])[:_FILLING_BEATS]
    beats = sum(-(-packet.size // spec.input.beat_bytes) for packet in packets)
    repeats = -(-_FILLING_BEATS // max(beats, 1)) if isinstance(spec, LaneSpec) else 1
    return [packet.tobytes() for packet in packets] * repeats


def disturb(
    simulator: Simulator,
    design: Design,
    job: Job,
    calm: Array,
    within: float | None = None,
    watch: int = LONG_WATCH,
    briefly: bool = False,
) -> None:
    """Raise HardwareError unless a job keeps its `calm` output under gaps, stalls and resets.

    With `within`, any other output that is accurate enough will do too. `briefly` is for a slow
    simulator beside a quick one: it takes a sample of a large job, and watches for less long.
    """
    spec, stage = design.spec.for_jobs(), "with gaps and stalls"
    if isinstance(spec, Elementwise):  # No result may depend on the input before it.
        order = np.arange(calm.size)
        whole_beats = order[: calm.size - calm.size % spec.lanes].reshape(-1, spec.lanes)
        np.random.default_rng(1).shuffle(whole_beats)  # Each input keeps its lane.
        if briefly:
            order = order[: BRIEF_BEATS * spec.lanes]
        job = spec.picked(job, order)
        calm, stage = calm.reshape(-1)[order], "with gaps and stalls, and in another order"
    filling = _filling(spec, job)
    size = max(1, calm.size, *(operand.size for operand in job.operands))
    copies = max(1, _FILLING_BEATS * spec.lanes // size)

    def run(held: int = 0) -> int:
        exchanges = [exchange_in_chunks(spec, job) for _ in range(copies)]
        done = simulator.run(interleave(exchanges), held=held)
        for copy, output in enumerate(done.output):
            changed = np.flatnonzero(spec.differs(calm, output))
            if changed.size and not (
                within and grade(spec, job, output, within, order=False).passed
            ):
                at = int(changed[0])
                before, after = (shown(spec.result, a.flat[at]) for a in (calm, output))
                cause = f"{changed.size} of {calm.size} results change, first {before} to {after}"
                cycle = simulator.cycle_of(job, at, copy)
                raise RtlError(cause, cycle, input=input_at(spec, job, at))
        return done.cycles

    def fill(stalled: bool, cycles: int) -> None:
        simulator.stall(0, stalled)
        for packet in filling:
            simulator.send(packet)
        simulator.tick(cycles)
        simulator.stall(0, 0)

    try:
        simulator.stall(0.3, 0.3)
        cycles = 0
        while cycles < _LEAST_BUSY_CYCLES:
            cycles += run() + 1

        stage = "after a long stall"
        simulator.stall(0, 0)
        run(held=_BACKING_UP)

        stage = "after a reset in mid-packet"
        for wait in _RESETS if wiring_of(design).has_reset else ():
            for stalled in (False, True):
                fill(stalled, wait)
                simulator.reset()
                simulator.expect_silence()
        run()

        stage = "long after the last beat"
        simulator.expect_silence(min(watch, BRIEF_BEATS) if briefly else watch)
    except RtlError as fault:
        raise RtlError(f"{stage}, {fault}", fault.cycle, input=fault.input) from fault
    except HardwareError as fault:
        raise HardwareError(f"{stage}, {fault}") from fault
