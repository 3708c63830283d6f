"""`--plot`, for the commands that choose their own inputs."""

from pathlib import Path

import click

from sspu_golden.formats import Array
from sspu_golden.spec import Job, StreamSpec

from ... import plot
from ...files.saving import save_together

plot_option = click.option(
    "--plot", metavar="FILE", type=Path, help="Draw the results and their error: .png, .svg, .pdf."
)


class Picture:
    """Make it before the work, as the name may be refused. With no path it does nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._drawn = path, False
        self._kind = plot.picture_kind(path) if path else ""

    def draw(self, spec: StreamSpec, job: Job, output: Array, within: float | None) -> None:
        if self._path:
            error, bound = spec.error(job, output), within or spec.error_bound
            save_together({self._path: plot.draw(spec, job, output, error, self._kind, bound)})
            self._drawn = True

    def lines(self) -> list[str]:
        return [f"{'wrote' if self._drawn else 'did not write'} {self._path}"] * bool(self._path)
