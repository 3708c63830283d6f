"""A plot of a core's output, and of its error in LSB or ulp."""

import io
from pathlib import Path

import numpy as np

from sspu_golden.errors import InputError
from sspu_golden.formats import Array, Format
from sspu_golden.formats.quantize import to_reals
from sspu_golden.spec import Job, StreamSpec
from sspu_verif import tools
from sspu_verif.compare.grading import is_function_of_one_input

from .checking.report import Report

KINDS = ("png", "svg", "pdf")
_COLUMNS = 20_000
"""More points than twice this are thinned to the lowest and highest of each run of neighbours."""
_OUTPUT, _ERROR, _BOUND = "#1f5fa8", "#c8641e", "#555555"


def image_format(path: Path) -> str:
    """The format that a name asks for. Call it before the work, as it may refuse."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in KINDS:
        raise InputError(f"{path}: a plot's name must end in .{', .'.join(KINDS)}")
    tools.version("matplotlib")
    return kind


def _reals(fmt: Format, elements: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return to_reals(fmt, elements).astype(np.float64).reshape(-1)


def abscissa(spec: StreamSpec, job: Job, output: Array) -> tuple[str, Array, Array]:
    """A label, the positions, and the elements to draw there.

    The positions are the input's values if each output follows from its own input alone.
    """
    every = np.arange(output.size)
    if not is_function_of_one_input(spec):
        return "element", every, every
    (fmt,) = spec.operands.values()
    # Faulty hardware may give one input several results, and each must show.
    inputs = job.operands[0].reshape(-1)
    words = (fmt.to_bits(inputs), spec.result.to_bits(output.reshape(-1)))
    pairs = words[0].astype(np.uint64) << np.uint64(32) | words[1]
    first = np.unique(pairs, return_index=True)[1]
    x = _reals(fmt, inputs[first])
    order = np.argsort(x, kind="stable")
    return f"input ({fmt.name})", x[order], first[order]


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The finite points, or enough of them to show every extreme."""
    finite = np.isfinite(x) & np.isfinite(y)
    x, y = x[finite], y[finite]
    if y.size <= 2 * _COLUMNS:
        return x, y
    run = -(-y.size // _COLUMNS)
    runs = np.pad(y, (0, -y.size % run), mode="edge").reshape(-1, run)
    starts = run * np.arange(len(runs))
    chosen = np.union1d(starts + runs.argmin(axis=1), starts + runs.argmax(axis=1))
    return x[chosen], y[chosen]


def draw_report(report: Report, kind: str) -> bytes:
    """The plot of a report, whether it passed or not. Results with no value are left out."""
    found, job = report.comparison, report.job
    spec, have = found.spec, found.overlap
    output = found.expected.astype(spec.result.dtype)
    known = np.flatnonzero(~(found.unknown | found.outside)[:have])
    output.reshape(-1)[known] = found.actual[known]
    error = np.full(output.size, np.nan)
    error[known] = spec.error(job, output).reshape(-1)[known] + found.excess[known]
    source = "the capture" if report.cycles is None else "the RTL"
    return draw(spec, job, output, error, kind, report.bound, source)


def draw(
    spec: StreamSpec,
    job: Job,
    output: Array,
    error: Array,
    kind: str,
    bound: float | None = None,
    source: str = "the RTL",
) -> bytes:
    """An element whose `error` is NaN has no result."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.8), dpi=110, layout="constrained")
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    label, x, chosen = abscissa(spec, job, output)
    size = float(np.clip(300 / np.sqrt(x.size), 2.5, 8))
    error = error.reshape(-1)
    values = np.where(np.isnan(error), np.nan, _reals(spec.result, output))
    panels = (
        (upper, values, f"output ({spec.result.name})", _OUTPUT),
        (lower, error, f"error ({spec.result.error_unit})", _ERROR),
    )
    for axes, y, name, colour in panels:
        axes.plot(*thinned(x, y[chosen]), ".", color=colour, ms=size, mew=0, rasterized=True)
        axes.set_ylabel(name)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    if bound is not None:
        for sign in (1, -1):
            lower.axhline(sign * bound, color=_BOUND, linestyle="--", linewidth=1)
        reach = 1.25 * np.abs(error[np.isfinite(error)]).max(initial=bound)
        lower.set_ylim(-reach, reach)
    lower.set_xlabel(label)
    upper.set_title(" ".join(spec.flags), loc="left", fontsize=11)
    dashes = f", dashed at the bound of ±{bound:g} {spec.result.error_unit}" if bound else ""
    count = np.count_nonzero(~np.isnan(error))
    caption = f"{count:,} results from {source} against the true function{dashes}"
    lower.set_title(caption, loc="left", fontsize=9, color=_BOUND)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind)
    return buffer.getvalue()
