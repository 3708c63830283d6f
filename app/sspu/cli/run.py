"""sspu run"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import HardwareError, InputError
from sspu_verif.compiled import BACKENDS, Simulator

from .. import files
from .. import plot as plotting
from ..checking.comparison import Comparison
from ..checking.operands import job_spec, read_job
from ..checking.options import FILES_HELP, chosen_reading, data_options, warn_of
from ..checking.report import Report
from ..files.contents import Contents
from ..files.saving import save_together
from . import common


def _protect(sources: Iterable[Path | None], target: Path) -> None:
    for source in sources:
        if source and source.exists() and target.exists() and source.samefile(target):
            raise InputError(f"{target} is also an input; give the output another name")


@click.command(epilog=f"{common.CORE_HELP}\n\n{FILES_HELP}")
@click.argument("core")
@data_options
@click.option("-o", "--output", metavar="FILE", type=Path, help="Write the result, if it passes.")
@click.option("--plot", metavar="FILE", type=Path, help="Draw it, and its error: .png, .svg, .pdf.")
@click.option(
    "--sim",
    type=click.Choice(list(BACKENDS)),
    default="cxxrtl",
    show_default=True,
    help="verilator compiles the emitted Verilog itself.",
)
@common.rtl_option
@common.name_option
@common.json_option
@common.job_arguments
@common.core_options
def command(
    core: str,
    inputs: tuple[Path, ...],
    codes: bool,
    shape: str | None,
    decimal: str | None,
    output: Path | None,
    plot: Path | None,
    sim: str,
    rtl: Path | None,
    name: str | None,
    as_json: bool,
    **flags: Any,
) -> bool:
    """Run data through compiled RTL, and check the result.

    It must equal the model's bit for bit, and keep the accuracy promise.
    """
    design = common.choose_design(core, flags, name, rtl)
    spec, reading = job_spec(design.spec), chosen_reading(codes, shape, decimal)
    render = output and files.renderer(output)
    picture = plot and plotting.picture_kind(plot)
    if output:
        _protect([*inputs, rtl], output)
    job, notes = read_job(spec, inputs, reading, common.chosen_arguments(design, flags))
    warn_of(notes)

    try:
        with common.progress(f"compiling {design.name}") as update:
            simulator = Simulator(design, sim)
            simulator.on_progress = lambda cycle: update(description=f"cycle {cycle:,}")
            run = simulator.run(spec.exchange(job))
    except HardwareError as error:
        if as_json:
            fields = {"core": spec.kind, "options": spec.options, "passed": False}
            common.print_json("run", {**fields, "failure": str(error), "warnings": notes})
        raise
    report = Report(job, Comparison.of(spec, job, Contents(run.output)), run.cycles)

    results: dict[Path, bytes] = {}
    if report.passed and output and render:
        results[output] = render(run.output, reading.meaning(spec, spec.result))
    if report.passed and plot and picture and report.error is not None:
        results[plot] = plotting.draw(spec, job, run.output, report.error, picture)
    save_together(results)

    if as_json:
        extra = {"sim": sim, "warnings": notes, "files": list(map(str, results))}
        common.print_json("run", {**report.fields(), **extra})
    else:
        click.echo("\n".join(report.lines()))
        for path in filter(None, (output, plot)):
            click.echo(f"  {'wrote' if report.passed else 'did not write'} {path}")
    return report.passed
