"""The jobs that a bench ran and what came of them, handed from its process to the runner's."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job, StreamSpec
from sspu_verif.compare.grading import Grade, grade, merge

FILE = "outputs.pickle"


def append(folder: Path, job: Job, output: Array) -> None:
    with (folder / FILE).open("ab") as file:
        pickle.dump((job, output), file)


@dataclass(frozen=True)
class Graded:
    """`job` and `output` are all that an element-wise core was given, or another's worst job."""

    grade: Grade
    job: Job
    output: Array


def _distinct(spec: StreamSpec, runs: list[tuple[Job, Array]]) -> tuple[Job, Array]:
    each = ([*job.operands, output] for job, output in runs)
    columns = [np.concatenate([a.ravel() for a in arrays]) for arrays in zip(*each, strict=True)]
    formats = (*spec.operands.values(), spec.result)
    bits = [fmt.to_bits(column) for fmt, column in zip(formats, columns, strict=True)]
    first = np.unique(np.column_stack(bits), axis=0, return_index=True)[1]
    *operands, output = (column[first] for column in columns)
    return Job(tuple(operands), runs[0][0].arguments), output


def take(folder: Path, spec: StreamSpec, within: float) -> Graded | None:
    """Grade what the bench left, if anything, and remove it."""
    path, runs = folder / FILE, []
    if not path.exists():
        return None
    with path.open("rb") as file:
        while file.peek(1):
            runs.append(pickle.load(file))
    path.unlink()
    if isinstance(spec, Elementwise):
        runs = [_distinct(spec, runs)]
    grades = [grade(spec, job, output, within) for job, output in runs]
    worst = max(range(len(runs)), key=lambda at: grades[at].worst_error)
    return Graded(merge(grades), *runs[worst])
