"""A job under one reading: its output, where it first fails, and how another reading differs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.compare.chunks import widened
from sspu_verif.compare.failure import Failure, RtlError, beats_of, input_at, shown, wrong_results

from .compiled import Simulator
from .compiled.build import Recording
from .compiled.simulator import UNKNOWN_RESULT
from .readings import RtlReading

CALM, BUSY = "in order", "under disturbance"
"""The two tests of `run` and `sweep`."""
_EXAMPLES = 5
_CYCLES_BEFORE, _CYCLES_AFTER = 2000, 8  # What a waveform shows around a failure.


@dataclass(frozen=True)
class Outcome:
    """What a reading made of a job: its output, or the fault that cut it short."""

    reading: str
    output: Array | HardwareError


def under(reading: RtlReading, failure: Failure) -> Failure:
    return replace(failure, reading=reading.name, fill=reading.fill, variant=reading.variant)


def first_wrong(
    simulator: Simulator, spec: StreamSpec, job: Job, output: Array, within: float | None
) -> Failure | None:
    """The first wrong result of the job that `simulator` has just run."""
    output = widened(output, spec.result)
    for index in wrong_results(spec, job, output, within)[:1].tolist():
        actual, expected = (shown(spec.result, a.flat[index]) for a in (output, spec.model(job)))
        cause = f"expected {expected}, actual {actual}"
        if within is not None or actual == expected:
            error = spec.error(job, output).flat[index]
            cause = (
                f"the result {actual} is {error:+.4g} {spec.result.error_unit} from the true value"
            )
        return Failure(CALM, cause, simulator.cycle_of(job, index), input_at(spec, job, index))
    return None


def differences(spec: StreamSpec, job: Job, one: Outcome, other: Outcome) -> list[str]:
    """The first inputs at which two readings differ, each with both results."""
    if isinstance(one.output, HardwareError):
        one, other = other, one
    known, theirs = one.output, other.output
    if isinstance(known, HardwareError) or one.reading == other.reading:
        return []
    if not isinstance(theirs, HardwareError):
        indices = np.flatnonzero(spec.differs(known, theirs))[:_EXAMPLES].tolist()
        results = {index: shown(spec.result, theirs.flat[index]) for index in indices}
    elif isinstance(theirs, RtlError) and str(theirs) == UNKNOWN_RESULT:
        beats = beats_of(spec, job)
        indices = [] if beats is None else np.flatnonzero(beats == theirs.beat)[:_EXAMPLES].tolist()
        results = dict.fromkeys(indices, "X" if spec.lanes == 1 else "a beat with X")
    else:
        return []
    return [
        f"at {input_at(spec, job, index) or f'element {index}'}, {other.reading} gives {result} "
        f"and {one.reading} gives {shown(spec.result, known.flat[index])}"
        for index, result in results.items()
    ]


def record_waves(
    readings: list[RtlReading],
    failure: Failure,
    test: Callable[[RtlReading, Simulator], object],
    path: Path,
) -> Path | None:
    """Run the `test` that failed again, as far as its failure, and keep the last cycles."""
    reading = next(reading for reading in readings if under(reading, failure) == failure)
    recording = Recording(path)
    if failure.cycle is not None:
        first = max(0, failure.cycle - _CYCLES_BEFORE)
        recording = Recording(path, first, failure.cycle + _CYCLES_AFTER)
    path.unlink(missing_ok=True)
    with suppress(HardwareError), reading.recorder(recording) as simulator:
        with suppress(HardwareError):
            test(reading, simulator)
        simulator.tick(_CYCLES_AFTER)
    return path if path.exists() else None
