"""What a stretch of a sweep found."""

from collections.abc import Iterable

import msgspec
import numpy as np

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.compare.failure import Failure, shown
from sspu_verif.compare.grading import Grade, grade, merge

_EXAMPLES = 5


class Tally(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`mismatches` differ from the model; `beyond_bound` break the accuracy promise.

    With a `grade`, it alone judges the results. `not_sent` counts among the `inputs`.
    These figures are of the quickest reading, and `others` has those of the rest by name.
    """

    inputs: int = 0
    mismatches: int = 0
    beyond_bound: int = 0
    faults: int = 0
    worst_error: float = 0.0
    worst_at: str = ""
    examples: tuple[str, ...] = ()
    not_sent: int = 0
    handshake: tuple[str, ...] = ()
    grade: Grade | None = None
    failure: Failure | None = None
    failed_shard: int = 0
    differences: tuple[str, ...] = ()
    others: "dict[str, Tally]" = {}

    @property
    def _clean_itself(self) -> bool:
        if self.grade is not None:
            return self.grade.passed and not self.faults
        return not (self.mismatches or self.beyond_bound or self.faults)

    @property
    def clean(self) -> bool:
        return self.decisive._clean_itself

    @property
    def decisive(self) -> "Tally":
        """That of the first reading that fails, or else of the quickest."""
        return next((t for t in (self, *self.others.values()) if not t._clean_itself), self)

    @property
    def cut_short(self) -> bool:
        return any(tally.faults for tally in (self, *self.others.values()))


def total(tallies: Iterable[Tally]) -> Tally:
    parts = list(tallies)
    worst = max(parts, key=lambda part: part.worst_error, default=Tally())
    grades = [part.grade for part in parts if part.grade]
    failed = next((part for part in parts if part.failure), Tally())
    names = dict.fromkeys(name for part in parts for name in part.others)
    return Tally(
        sum(part.inputs for part in parts),
        sum(part.mismatches for part in parts),
        sum(part.beyond_bound for part in parts),
        sum(part.faults for part in parts),
        worst.worst_error,
        worst.worst_at,
        tuple(example for part in parts for example in part.examples)[:_EXAMPLES],
        sum(part.not_sent for part in parts),
        tuple(fault for part in parts for fault in part.handshake)[:_EXAMPLES],
        merge(grades) if grades else None,
        failed.failure,
        failed.failed_shard,
        tuple(line for part in parts for line in part.differences)[:_EXAMPLES],
        {name: total(p.others[name] for p in parts if name in p.others) for name in names},
    )


def graded(spec: StreamSpec, job: Job, output: Array, within: float, order: bool) -> Tally:
    """Hold what the RTL gave to the true function alone."""
    found = grade(spec, job, output, within, order=order, shard=True)
    wrong = int(np.count_nonzero(spec.differs(spec.model(job), output)))
    return Tally(0, wrong, found.beyond, 0, found.worst_error, found.worst_at, grade=found)


def judge(spec: StreamSpec, job: Job, output: Array, first_lane: int = 0) -> Tally:
    """Hold what the RTL gave to the model, and also to the true function."""

    def inputs_at(index: int) -> str:
        at = index if output.ndim == 1 else index // output.shape[1]
        named = zip(spec.operands, job.operands, strict=True)
        lane = (
            f" in lane {(first_lane + index) % spec.lanes}" if output.ndim == 1 < spec.lanes else ""
        )
        given = " ".join(f"{name}={shown(spec.operands[name], a[at])}" for name, a in named)
        if (channel := spec.inputs_at(job, index).get("in channel")) is not None:
            return f"{given} in channel {channel}"
        return given + lane

    expected = spec.model(job)
    wrong = np.flatnonzero(spec.differs(expected, output))
    examples = [
        f"input {inputs_at(index)}: expected {shown(spec.result, expected.flat[index])}, "
        f"actual {shown(spec.result, output.flat[index])}"
        for index in wrong[:_EXAMPLES]
    ]

    errors = np.abs(spec.error(job, output)).reshape(-1)
    worst, beyond = int(errors.argmax()), 0
    bound = spec.error_bound
    if bound is not None and not errors[worst] < bound:  # Written so that a NaN fails.
        beyond = int(np.count_nonzero(~(errors < bound)))
        error = f"{errors[worst]:.4g} {spec.result.error_unit}"
        examples.append(f"input {inputs_at(worst)}: {error} from the true value")
    most = np.finfo(np.float64).max  # JSON has no infinity.
    size = float(errors[worst]) if errors[worst] < most else float(most)
    return Tally(len(output), wrong.size, beyond, 0, size, inputs_at(worst), tuple(examples))
