"""The total error on real values: from rounding and clipping them, and from the core."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sspu_golden.formats import Array, Fixed
from sspu_golden.formats.quantize import round_to, to_reals
from sspu_golden.spec import Job, StreamSpec
from sspu_verif.compare.chunks import chunks


@dataclass(frozen=True)
class EndToEnd:
    """The error from real inputs to real results.

    In real units. `not_finite` counts the results whose error is infinite or NaN.
    """

    max_error: float
    mean_error: float
    rms_error: float
    not_finite: int

    def line(self) -> str:
        line = (
            f"end to end, from the real values as given: at most {self.max_error:.3g} off, "
            f"mean {self.mean_error:.3g}, RMS {self.rms_error:.3g}"
        )
        return f"{line}; {self.not_finite} more cannot be measured" if self.not_finite else line


def end_to_end(
    spec: StreamSpec, job: Job, reals: Sequence[Array], output: Array
) -> EndToEnd | None:
    """The values of `output` against the true function of `reals`. None if the core has none."""
    worst, total, norm, measured = 0.0, 0.0, 0.0, 0
    for chunk in chunks(spec, job):
        with np.errstate(all="ignore"):
            given = (chunk.of(values).astype(np.float64) for values in reals)
            true = spec.true_values(*given, **chunk.job.arguments)
            if true is None:
                return None
            results = to_reals(spec.result, chunk.results(output)).astype(np.float64)
            same = (results == true) | (np.isnan(results) & np.isnan(true))
            sizes = np.where(same, 0, np.abs(results - true))
        sizes = sizes[np.isfinite(sizes)]
        # Scaled first, as the errors of an exponential can overflow a sum of squares.
        largest = float(sizes.max(initial=0)) or 1.0
        shares = sizes / largest
        worst, measured = max(worst, float(sizes.max(initial=0))), measured + sizes.size
        total += largest * (float(shares.sum()) / output.size)
        norm = math.hypot(norm, largest * math.sqrt(np.square(shares).sum() / output.size))
    scale = output.size / max(measured, 1)
    return EndToEnd(worst, total * scale, norm * math.sqrt(scale), output.size - measured)


def saturated(spec: StreamSpec, job: Job, output: Array) -> int | None:
    """How many results lie at an end of their format because the true result lies beyond it.

    None if the results are floats, or the core has no true function.
    """
    fmt, count = spec.result, 0
    if not isinstance(fmt, Fixed):
        return None
    for chunk in chunks(spec, job):
        results = chunk.results(output)
        at_an_end = (results == fmt.min) | (results == fmt.max)
        if not at_an_end.any():
            continue
        with np.errstate(all="ignore"):
            given = map(to_reals, spec.operands.values(), chunk.job.operands)
            true = spec.true_values(*(x.astype(np.float64) for x in given), **chunk.job.arguments)
        if true is None:
            return None
        count += int(np.count_nonzero(round_to(fmt, true[at_an_end])[1]))
    return count
