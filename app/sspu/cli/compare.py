"""sspu compare"""

from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import InputError

from .. import files
from ..checking.comparison import Comparison
from ..checking.operands import job_spec, read_job
from ..checking.options import FILES_HELP, chosen_reading, data_options, warn_of
from ..checking.report import Report
from . import common


@click.command(epilog=f"{common.CORE_HELP}\n\n{FILES_HELP}")
@click.argument("core")
@data_options
@click.option("--actual", metavar="FILE", type=Path, required=True, help="The captured output.")
@click.option(
    "--tolerance",
    metavar="LSB",
    type=float,
    default=0,
    help="Accept results this far from the model's (for floats, in units in the last place).",
)
@common.json_option
@common.job_arguments
@common.core_options
def command(
    core: str,
    inputs: tuple[Path, ...],
    codes: bool,
    shape: str | None,
    decimal: str | None,
    actual: Path,
    tolerance: float,
    as_json: bool,
    **flags: Any,
) -> bool:
    """Check output captured from your own simulator or board.

    It must equal the model's bit for bit, or lie within --tolerance of it. No simulator runs.
    """
    if not 0 <= tolerance < float("inf"):
        raise InputError(f"--tolerance must be a number from 0 up, not {tolerance:g}")
    # Under a name of its own, a manifest's Verilog is not rebuilt: only the model is needed.
    design = common.choose_design(core, flags, name="captured_core")
    spec, reading = job_spec(design.spec), chosen_reading(codes, shape, decimal)
    job, notes = read_job(spec, inputs, reading, common.chosen_arguments(design, flags))
    captured = files.read(actual, reading.meaning(spec, spec.result, capture=True))
    notes += captured.notes
    warn_of(notes)

    report = Report(job, Comparison.of(spec, job, captured, tolerance))
    if as_json:
        common.print_json("compare", {**report.fields(), "warnings": notes})
    else:
        click.echo("\n".join(report.lines()))
    return report.passed
