"""The error of a user's module and of our core, on the same inputs."""

from dataclasses import dataclass

import numpy as np

from sspu_golden.errors import InputError
from sspu_hdl.design import Design
from sspu_verif.signoff.sweep import Sweep
from sspu_verif.sim import SYNTHESIS
from sspu_verif.sim.compiled import Simulator
from sspu_verif.sim.readings import readings_of

MOST_INPUTS = 1 << 16


@dataclass(frozen=True)
class Accuracy:
    """Distances from the true function in LSB, over `inputs` inputs or rows. None is unbounded."""

    worst: float | None
    mean: float | None
    inputs: int
    exhaustive: bool


def accuracies(theirs: Design, ours: Design) -> tuple[Accuracy, Accuracy] | None:
    """Both are simulated. None if the core's inputs are too many to number."""
    readings = readings_of(theirs, SYNTHESIS)
    try:
        sweep = Sweep(theirs, readings=readings, sample=MOST_INPUTS)
    except InputError:
        return None
    job, their_output = sweep.sample(MOST_INPUTS)
    exhaustive = sweep.exhaustive and not (sweep.limits and sweep.limits.bounds)
    found = []
    for output in (their_output, Simulator(ours).run(sweep.spec.exchange(job)).output):
        errors = np.abs(sweep.spec.error(job, output))
        worst, mean = (float(e) if np.isfinite(e) else None for e in (errors.max(), errors.mean()))
        found.append(Accuracy(worst, mean, len(output), exhaustive))
    return found[0], found[1]
