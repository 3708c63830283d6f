"""The files that a check leaves behind."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec

from .. import files, plot
from ..files.folder import require_unread
from ..files.saving import save_together
from .operands import Reading
from .report import Report


@dataclass(frozen=True)
class OutputFiles:
    """Where the output and the plot go. Make it before the work, as a name may be refused."""

    output: Path | None
    plot: Path | None
    sources: Iterable[Path | None] = ()
    """The files that must not be written over."""

    def __post_init__(self) -> None:
        if self.output:
            files.writer(self.output)
        if self.plot:
            plot.image_format(self.plot)
        require_unread(filter(None, (self.output, self.plot)), self.sources)

    def save(self, report: Report, reading: Reading) -> list[Path]:
        """Write the plot, and the output if it passed. Gives the files that were written."""
        spec = report.comparison.spec
        contents: dict[Path, bytes | Iterable[bytes]] = {}
        if self.output and report.passed and report.output is not None:
            write = files.writer(self.output)
            contents[self.output] = write(report.output, reading.encoding(spec, spec.result))
        if self.plot:
            contents[self.plot] = plot.draw_report(report, plot.image_format(self.plot))
        save_together(contents)
        return list(contents)

    def save_plot(
        self, spec: StreamSpec, job: Job, output: Array, within: float | None
    ) -> list[Path]:
        """Likewise for a command that chose its own inputs, and so has only a plot to write."""
        if not self.plot:
            return []
        error, bound = spec.error(job, output), within or spec.error_bound
        image = plot.draw(spec, job, output, error, plot.image_format(self.plot), bound)
        save_together({self.plot: image})
        return [self.plot]

    def lines(self, written: list[Path]) -> list[str]:
        named = filter(None, (self.output, self.plot))
        return [f"  {'wrote' if path in written else 'did not write'} {path}" for path in named]
