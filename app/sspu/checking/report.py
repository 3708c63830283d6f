"""What `sspu run` and `sspu compare` say, as text and as JSON."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sspu_golden.formats import Array, Fixed, Float, Format
from sspu_golden.spec import Job
from sspu_verif.compare.chunks import chunks
from sspu_verif.compare.grading import Grade, grade_errors, grade_order, merge, shown_error

from .comparison import Comparison, Shift
from .end_to_end import EndToEnd, end_to_end, saturated

SHOWN = 8


def _count(number: int, noun: str, plural: str = "s") -> str:
    return f"{number} {noun}{'' if number == 1 else plural}"


def _json_number(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become strings. A row gives its first elements."""
    if np.ndim(value):
        return [_json_number(element) for element in value[:SHOWN]]
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer):
        return int(value)
    return float(value) if math.isfinite(value) else str(float(value))


def _shown(fmt: Format | None, element: Any) -> str:
    """A code with its real value, or a float with its bits."""
    if np.ndim(element):
        more = f", ... {len(element) - SHOWN} more" if len(element) > SHOWN else ""
        return f"[{', '.join(map(str, element[:SHOWN]))}{more}]"
    if isinstance(fmt, Float):
        return f"{float(element):.9g} (0x{int(fmt.to_bits(np.asarray(element))):0{fmt.bits // 4}x})"
    if isinstance(fmt, Fixed) and fmt.masked and element == fmt.min:
        return f"{element} (-inf)"
    if isinstance(fmt, Fixed) and not fmt.is_whole:
        return f"{element} ({float(fmt.values(element)):.{max(6, fmt.bits // 3 + 1)}g})"
    return str(element)


@dataclass(frozen=True)
class Report:
    """The verdict on one output, with its mismatches and its error.

    `cycles` is given for an output of the RTL, and None for a capture.

    With `within`, the true function gives the verdict, and the model none. `reals` are the
    inputs as they were given, before they were rounded.
    """

    job: Job
    comparison: Comparison
    cycles: int | None = None
    within: float | None = None
    reals: tuple[Array, ...] | None = None

    @cached_property
    def output(self) -> Array | None:
        """The actual result in its due shape, if it is all there."""
        found = self.comparison
        return found.actual.reshape(found.expected.shape) if found.is_complete else None

    @property
    def bound(self) -> float | None:
        """What every error must be under. A tolerance takes the place of the accuracy promise."""
        if self.within is not None:
            return self.within
        return None if self.comparison.tolerance else self.comparison.spec.error_bound

    @cached_property
    def grade(self) -> Grade | None:
        if self.output is None:
            return None
        found, output = self.comparison, self.output
        spec, bound = found.spec, self.bound or math.inf
        excess, parts = found.excess.reshape(output.shape), []
        for chunk in chunks(spec, self.job):
            errors = spec.error(chunk.job, chunk.results(output)) + chunk.of(excess)
            parts.append(grade_errors(spec, chunk.job, errors, bound))
        if self.within is not None:
            parts.append(grade_order(spec, self.job, output, bound))
        return merge(parts)

    @cached_property
    def end_to_end(self) -> EndToEnd | None:
        if self.output is None or self.reals is None:
            return None
        return end_to_end(self.comparison.spec, self.job, self.reals, self.output)

    @cached_property
    def saturated(self) -> int | None:
        if self.output is None:
            return None
        return saturated(self.comparison.spec, self.job, self.output)

    @property
    def keeps_promise(self) -> bool:
        return self.bound is None or self.grade is None or self.grade.passed

    @property
    def passed(self) -> bool:
        found = self.comparison
        whole = found.is_complete and not found.faults
        return (found.agrees if self.within is None else whole) and self.keeps_promise

    @cached_property
    def _figures(self) -> dict[str, float]:
        return {} if self.output is None else self.comparison.spec.figures(self.job, self.output)

    @property
    def _unit(self) -> str:
        return self.comparison.spec.result.error_unit

    def _position(self, index: int) -> list[int]:
        return [int(i) for i in np.unravel_index(index, self.comparison.expected.shape)]

    def _no_value(self, index: int) -> str | None:
        found = self.comparison
        return "X" if found.unknown[index] else "out of range" if found.outside[index] else None

    def _mismatch_fields(self, index: int) -> dict[str, Any]:
        found = self.comparison
        inputs = found.spec.inputs_at(self.job, index)
        return {
            "index": index,
            "position": self._position(index),
            "inputs": {name: _json_number(value) for name, value in inputs.items()},
            "expected": _json_number(found.expected.flat[index]),
            "actual": self._no_value(index) or _json_number(found.actual[index]),
            **({"excess_lsb": float(found.excess[index])} if found.excess[index] else {}),
        }

    def fields(self) -> dict[str, Any]:
        found, shift = self.comparison, self.comparison.shift()
        grade = self.grade
        fields = {
            "core": found.spec.kind,
            "options": found.spec.options,
            "passed": self.passed,
            "elements": found.expected.size,
            "shape": found.expected.shape,
            "mismatches": found.mismatches.size,
            "first_mismatches": list(map(self._mismatch_fields, found.mismatches[:SHOWN].tolist())),
            "shift": shift and asdict(shift),
            "max_error_lsb": grade and grade.worst_error,
            "mean_error_lsb": grade and grade.mean_error,
            "errors_not_finite": grade.not_finite if grade else 0,
            "error_bound_lsb": found.spec.error_bound,
            "saturated": self.saturated,
            "figures": {name: _json_number(value) for name, value in self._figures.items()},
            "end_to_end": self.end_to_end and asdict(self.end_to_end),
        }
        if self.within is not None:
            fields |= grade.fields() if grade else {"within_lsb": self.within}
        if self.cycles is not None:
            return {**fields, "cycles": self.cycles}
        return {
            **fields,
            "captured": found.actual.size,
            "unknown": int(np.count_nonzero(found.unknown)),
            "faults": found.faults,
            "tolerance_lsb": _json_number(found.tolerance),
            "max_difference_lsb": _json_number(found.largest_distance()),
        }

    def _mismatch_line(self, index: int) -> str:
        found, spec = self.comparison, self.comparison.spec
        inputs = spec.inputs_at(self.job, index).items()
        given = ", ".join(f"{name} = {_shown(spec.operands.get(name), v)}" for name, v in inputs)
        place = f" {self._position(index)}" if found.expected.ndim > 1 else ""
        expected = _shown(spec.result, found.expected.flat[index])
        actual = self._no_value(index) or _shown(spec.result, found.actual[index])
        if found.excess[index]:
            actual = f"a value {found.excess[index]:+.3g} {self._unit} from {actual}"
        given = given and f"input {given}; "
        return f"  element {index}{place}: {given}expected {expected}, actual {actual}"

    def _faults(self) -> list[str]:
        """What is wrong with the output as a whole."""
        found, faults = self.comparison, list(self.comparison.faults)
        subject = "the capture" if self.cycles is None else "the output"
        due, have = found.expected.size, found.actual.size
        if have != due:
            length = "short" if have < due else "too long"
            faults.append(f"{subject} is {length}: {_count(have, 'element')} where {due} are due")
        if unknown := int(np.count_nonzero(found.unknown)):
            first = int(np.argmax(found.unknown))
            faults.append(
                f"{subject} holds X or Z in {_count(unknown, 'element')}, first at {first}"
            )
        if shift := found.shift():
            faults.append(f"{subject} {_describe_shift(shift)}")
        return faults

    def _error_line(self, grade: Grade) -> str:
        worst, mean = shown_error(grade.worst_error), shown_error(grade.mean_error)
        line = f"worst error {worst} {self._unit} from the true result, mean {mean}"
        if grade.not_finite:
            line += f"; {grade.not_finite} more cannot be measured, being infinite or NaN"
        if self.comparison.tolerance:
            return f"{line}; --tolerance is from the model, and --within would bound this"
        return line if self.keeps_promise else f"{line}; it must be under {self.bound:g}"

    def _against_model(self) -> list[str]:
        found = self.comparison
        check = f"within {found.tolerance:g} {self._unit}" if found.tolerance else "bit for bit"
        wrong = found.mismatches.size
        details = [f"{_count(wrong, 'mismatch', 'es')} against the model, {check}"]
        details += map(self._mismatch_line, found.mismatches[:SHOWN].tolist())
        if wrong > SHOWN:
            details.append(f"  and {wrong - SHOWN} more")
        if found.tolerance or (wrong and found.is_complete):
            details.append(
                f"largest difference from the model {found.largest_distance():g} {self._unit}"
            )
        return details + self._faults() + ([self._error_line(self.grade)] if self.grade else [])

    def _against_truth(self) -> list[str]:
        found = self.comparison
        if self.grade is None:
            lost = np.flatnonzero((found.unknown | found.outside)[: found.overlap])[:SHOWN]
            heading = "not graded against the true function, which needs one result for each"
            return [heading, *map(self._mismatch_line, lost.tolist()), *self._faults()]
        faults = list(found.faults) if self.grade.passed else self._faults()
        differing = f"{found.mismatches.size} differ from the model, which --within allows"
        return [*self.grade.lines(), *faults, differing]

    def lines(self) -> list[str]:
        found = self.comparison
        shape = " x ".join(map(str, found.expected.shape))
        size = _count(found.expected.size, "element")
        if found.expected.ndim > 1:
            size += f" ({shape})"
        details = self._against_model() if self.within is None else self._against_truth()
        if self.saturated:
            share = self.saturated / found.expected.size
            details.append(
                f"{_count(self.saturated, 'result')} saturated ({100 * share:.3g}%): the true "
                f"value lies beyond the range of {found.spec.result.name}"
            )
        if self.end_to_end:
            details.append(self.end_to_end.line())
        details += [
            f"{name.replace('_', ' ')} {value:.6g}" for name, value in self._figures.items()
        ]
        if self.cycles is not None:
            details.append(_count(self.cycles, "cycle"))
        verdict = "PASS" if self.passed else "FAIL"
        return [f"{verdict} {' '.join(found.spec.flags)}: {size}", *(f"  {d}" for d in details)]


def _describe_shift(shift: Shift) -> str:
    way, cause = ("late", "extra") if shift.by > 0 else ("early", "missing")
    size = abs(shift.by)
    return f"is shifted {way} by {_count(size, 'element')}: {size} {cause} at element {shift.start}"
