"""Say how a result differs from the model's."""

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec

from .failure import input_at, shown


def describe_mismatches(spec: StreamSpec, job: Job, actual: Array, most: int = 5) -> str | None:
    """The first wrong elements, with their inputs. None if `actual` is right."""
    expected = spec.model(job)
    wrong = np.flatnonzero(spec.differs(expected, actual))
    if not wrong.size:
        return None
    # Each wrong element is shown with its own channel.
    arguments = {name: value for name, value in job.arguments.items() if name != "channels"}
    settings = "".join(f", {name}={value}" for name, value in arguments.items())
    lines = [f"{wrong.size} of {expected.size} elements differ from the model{settings}"]
    for index in map(int, wrong[:most]):
        inputs = input_at(spec, job, index)
        given = f"input {inputs}, " if inputs else ""
        due, found = (shown(spec.result, array.flat[index]) for array in (expected, actual))
        lines.append(f"  element {index}: {given}expected {due}, actual {found}")
    return "\n".join(lines)
