"""Grade an output against the true function, whatever the model says."""

import math
from collections.abc import Iterable, Mapping

import msgspec
import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Float, Format
from sspu_golden.formats.quantize import to_reals
from sspu_golden.spec import Elementwise, Job, StreamSpec

from .chunks import chunks

EXAMPLES = 5
_LARGEST = float(np.finfo(np.float64).max)
_MOST_ENDS = 8
"""A shard has two runs of inputs at most. A scattered sample has none that are worth joining."""


class Point(msgspec.Struct, frozen=True, array_like=True):
    """An input at the end of a shard's run, kept until the shard beside it is merged."""

    rank: int
    true: float
    result: float
    name: str


class Grade(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What some results are worth. Errors are in `unit`, and JSON can hold every field."""

    within: float
    results: int = 0
    beyond: int = 0
    """Results that are `within` or more from the truth, or not finite where it is."""
    not_finite: int = 0
    worst_error: float = 0.0
    worst_at: str = ""
    total_error: float = 0.0
    pairs: int = 0
    """Neighbouring inputs whose order was checked. Only a function of one input has any."""
    steps: int = 0
    first_step: str = ""
    examples: tuple[str, ...] = ()
    ends: tuple[Point, ...] = ()
    unit: str = "LSB"

    @property
    def passed(self) -> bool:
        """Steps against the order are reported, and fail nothing."""
        return not self.beyond

    @property
    def mean_error(self) -> float:
        return self.total_error / max(self.results - self.not_finite, 1)

    def fields(self) -> dict[str, float | str | None]:
        return {
            "within_lsb": self.within,
            "beyond_within": self.beyond,
            "max_error_lsb": self.worst_error,
            "worst_at": self.worst_at,
            "mean_error_lsb": self.mean_error,
            "errors_not_finite": self.not_finite,
            "steps_against_order": self.steps if self.pairs else None,
        }

    def lines(self) -> list[str]:
        lines = [
            f"{self.beyond} of {self.results} results are not within {self.within:g} {self.unit} "
            "of the true function",
            *(f"  {example}" for example in self.examples),
        ]
        if self.results > self.not_finite:
            worst, mean = shown_error(self.worst_error), shown_error(self.mean_error)
            lines.append(f"worst error {worst} {self.unit}, at {self.worst_at}; mean {mean}")
        if self.not_finite:
            lines.append(f"{self.not_finite} errors cannot be measured, being infinite or NaN")
        if self.pairs:
            steps = (
                f"{self.steps} step{'' if self.steps == 1 else 's'} against the function's order"
            )
            lines.append(f"{steps}, first {self.first_step}" if self.steps else steps)
        return lines


def require_bound(within: float, name: str = "--within") -> float:
    if not 0 < within < math.inf:
        raise InputError(f"{name} must be a number of LSB or ulp above 0, not {within:g}")
    return float(within)


def shown_error(error: float) -> str:
    """Truncated, as rounding could show an error that is under its bound as equal to it."""
    return f"{math.floor(error * 1000) / 1000:.3f}" if error < 1e6 else f"{error:.3g}"


def rank(fmt: Format, elements: Array) -> Array:
    """Integers that order the elements by value, and are one apart for neighbours."""
    if not isinstance(fmt, Float):
        return elements
    sign, magnitude = np.divmod(fmt.to_bits(elements).astype(np.int64), 1 << (fmt.bits - 1))
    return np.where(sign, -magnitude, magnitude)


def _named(inputs: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in inputs.items())


def grade_errors(spec: StreamSpec, job: Job, errors: Array, within: float) -> Grade:
    """The grade of results that have these errors. It says nothing of their order."""
    errors = errors.reshape(-1)
    sizes = np.abs(errors)
    finite = np.isfinite(sizes)
    beyond = np.flatnonzero(~(sizes < within))  # Written so that a NaN fails.
    sizes[~finite] = 0

    def place(index: int) -> str:
        inputs = spec.inputs_at(job, index)
        where = [] if isinstance(spec, Elementwise) else [f"element {index}"]
        return ", ".join([*where, f"input {_named(inputs)}"] if inputs else where)

    worst = int(np.where(finite, sizes, -1).argmax()) if sizes.size else None
    return Grade(
        within,
        unit=spec.result.error_unit,
        results=sizes.size,
        beyond=beyond.size,
        not_finite=sizes.size - int(np.count_nonzero(finite)),
        worst_error=float(sizes.max(initial=0)),
        worst_at="" if worst is None else place(worst),
        total_error=min(float(sizes.sum()), _LARGEST),
        examples=tuple(
            f"{place(index)}: {errors[index]:+.4g} {spec.result.error_unit} from the true value"
            for index in beyond[:EXAMPLES].tolist()
        ),
    )


def _doubles(fmt: Format, elements: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return to_reals(fmt, elements).astype(np.float64)


def _against(true: Array, results: Array) -> Array:
    """For each pair of neighbours, whether the results move one way and the truth the other."""
    return np.asarray(np.sign(np.diff(true)) * np.sign(np.diff(results)) < 0)


def is_function_of_one_input(spec: StreamSpec) -> bool:
    """Whether a result depends on one element of one operand, and on nothing else."""
    return isinstance(spec, Elementwise) and len(spec.operands) == 1 and spec.channels == 1


def grade_order(
    spec: StreamSpec, job: Job, output: Array, within: float, *, shard: bool = False
) -> Grade:
    """The steps against the function, from each input that was tried to the next higher.

    In a `shard`, only inputs one code apart are neighbours, as others may lie between the rest.
    """
    if not is_function_of_one_input(spec) or not output.size:
        return Grade(within)
    ((name, fmt),) = spec.operands.items()
    ranks, first = np.unique(rank(fmt, job.operands[0].reshape(-1)), return_index=True)
    inputs = job.operands[0].reshape(-1)[first]
    results = output.reshape(-1)[first].astype(spec.result.dtype)
    with np.errstate(all="ignore"):
        true = spec.true_values(_doubles(fmt, inputs), **job.arguments)
    if true is None:
        return Grade(within)
    # JSON has no infinity, and halves of the largest number can be subtracted.
    true, values = (
        np.clip(reals, -_LARGEST / 2, _LARGEST / 2)
        for reals in (true, _doubles(spec.result, results))
    )
    known = ~(np.isnan(true) | np.isnan(values))
    paired = known[1:] & known[:-1]
    if shard:
        paired &= np.diff(ranks) == 1
    steps = np.flatnonzero(_against(true, values) & paired)
    ends = np.flatnonzero(known & ~(np.append(paired, False) & np.append(False, paired)))
    return Grade(
        within,
        pairs=int(np.count_nonzero(paired)),
        steps=steps.size,
        first_step="".join(f"from {name}={inputs[at]} to {inputs[at + 1]}" for at in steps[:1]),
        ends=tuple(
            Point(int(ranks[at]), float(true[at]), float(values[at]), f"{name}={inputs[at]}")
            for at in (ends if shard and ends.size <= _MOST_ENDS else ())
        ),
    )


def grade(
    spec: StreamSpec,
    job: Job,
    output: Array,
    within: float,
    *,
    order: bool = True,
    shard: bool = False,
) -> Grade:
    """Grade a job's whole output. `merge` joins the grades of a sweep's shards."""
    parts = [
        grade_errors(spec, chunk.job, spec.error(chunk.job, chunk.results(output)), within)
        for chunk in chunks(spec, job)
    ]
    if order:
        parts.append(grade_order(spec, job, output, within, shard=shard))
    return merge(parts)


def merge(grades: Iterable[Grade]) -> Grade:
    """One grade for the results of all of these, of which there must be at least one."""
    parts = list(grades)
    worst = max(parts, key=lambda part: (part.results > part.not_finite, part.worst_error))
    ends = {end.rank: (end, source) for source, part in enumerate(parts) for end in part.ends}
    seams = [
        (low, ends[at + 1][0])
        for at, (low, source) in sorted(ends.items())
        if at + 1 in ends and ends[at + 1][1] != source
    ]
    steps = [
        f"from {low.name} to {high.name.partition('=')[2]}"
        for low, high in seams
        if _against(np.array([low.true, high.true]), np.array([low.result, high.result]))[0]
    ]
    return Grade(
        worst.within,
        unit=next((part.unit for part in parts if part.results), worst.unit),
        results=sum(part.results for part in parts),
        beyond=sum(part.beyond for part in parts),
        not_finite=sum(part.not_finite for part in parts),
        worst_error=worst.worst_error,
        worst_at=worst.worst_at,
        total_error=min(sum(part.total_error for part in parts), _LARGEST),
        pairs=sum(part.pairs for part in parts) + len(seams),
        steps=sum(part.steps for part in parts) + len(steps),
        first_step=next(filter(None, [*(part.first_step for part in parts), *steps]), ""),
        examples=tuple(example for part in parts for example in part.examples)[:EXAMPLES],
        ends=tuple(end for end, _ in ends.values()),
    )
