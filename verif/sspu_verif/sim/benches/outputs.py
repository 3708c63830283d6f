"""The jobs that a bench ran and what came of them, handed from its process to the runner's."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Elementwise, Job, PerChannel, StreamSpec
from sspu_verif.compare.grading import Grade, grade, merge

FILE = "outputs.pickle"
FIRST_INACCURACY = "inaccuracy.txt"


def append(folder: Path, job: Job, output: Array) -> None:
    with (folder / FILE).open("ab") as file:
        pickle.dump((job, output), file)


def note_inaccuracy(folder: Path, place: str) -> None:
    """Only the first is kept."""
    if not (folder / FIRST_INACCURACY).exists():
        (folder / FIRST_INACCURACY).write_text(place)


@dataclass(frozen=True)
class Graded:
    """`job` and `output` are all that an element-wise core was given, or another's worst job."""

    grade: Grade
    job: Job
    output: Array
    first_beyond: str = ""

    def lines(self) -> list[str]:
        first = [f"the first came in {self.first_beyond}"] if self.first_beyond else []
        return [*self.grade.lines(), *([] if self.grade.passed else first)]


def _distinct(spec: Elementwise, runs: list[tuple[Job, Array]]) -> tuple[Job, Array]:
    each = ([*job.operands, output] for job, output in runs)
    columns = [np.concatenate([a.ravel() for a in arrays]) for arrays in zip(*each, strict=True)]
    formats = (*spec.operands.values(), spec.result)
    bits = [fmt.to_bits(column) for fmt, column in zip(formats, columns, strict=True)]
    channels = np.concatenate([_channels(spec, job) for job, _ in runs])
    first = np.unique(np.column_stack([*bits, channels]), axis=0, return_index=True)[1]
    *operands, output = (column[first] for column in columns)
    return spec.at_places(Job(tuple(operands)), channels[first]), output


def _channels(spec: Elementwise, job: Job) -> Array:
    flat = job.operands[0].reshape(-1)
    if isinstance(spec, PerChannel):
        return spec.channel_of(flat, **job.arguments)
    return np.zeros(flat.size, np.int64)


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
    noted = folder / FIRST_INACCURACY
    job, output = runs[worst]
    return Graded(merge(grades), job, output, noted.read_text() if noted.exists() else "")
