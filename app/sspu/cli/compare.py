"""sspu compare"""

from dataclasses import replace
from pathlib import Path

import click

from sspu_golden.errors import InputError
from sspu_verif.dut.roles import parse_pins, parse_ports

from ..checking.capture import Probing, read_capture
from ..checking.comparison import Comparison
from ..checking.operands import Reading
from ..checking.report import Report
from ..checking.results import OutputFiles
from .common.core_command import JobCommand
from .common.data import FILES_HELP, reading_options, within_option
from .common.groups import option_group
from .common.reporting import json_option, print_json, warn_of
from .common.selection import Selection, member_option


def _probing(port: tuple[str, ...], latency: int | None) -> Probing:
    named = parse_ports(port).items()
    return Probing({role: parse_pins(name) for role, name in named}, latency)


_probing_options = option_group(
    "probing",
    _probing,
    click.option(
        "--port",
        metavar="ROLE=NAME",
        multiple=True,
        help="Name a signal of a waveform or ILA export: out_data=tb.dut.y[15:0].",
    ),
    click.option(
        "--latency",
        metavar="N",
        type=click.IntRange(0, 1 << 20),
        help="With no out_valid, a result is there N cycles after its input.",
    ),
)


@click.command(cls=JobCommand, epilog=FILES_HELP)
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=Path)
@member_option
@reading_options
@click.option(
    "--actual",
    metavar="FILE",
    type=Path,
    required=True,
    help="The captured output: a file of results, a VCD or FST dump, or a Vivado ILA export.",
)
@click.option("--actual-codes", is_flag=True, help="Like --codes, for the capture alone.")
@_probing_options
@click.option(
    "--tolerance",
    metavar="LSB",
    type=float,
    default=0,
    help="Accept results this far from the model's (for floats, in units in the last place).",
)
@within_option
@click.option(
    "--plot", metavar="FILE", type=Path, help="Draw the result and its error: .png, .svg, .pdf."
)
@json_option
def command(
    selection: Selection,
    inputs: tuple[Path, ...],
    reading: Reading,
    actual: Path,
    actual_codes: bool,
    probing: Probing,
    tolerance: float,
    within: float | None,
    plot: Path | None,
    as_json: bool,
) -> bool:
    """Check output captured from your own simulator or board.

    It must equal the model's bit for bit, unless you give --tolerance or --within. No simulator
    runs. INPUT may be left out if the capture holds the input stream too.
    """
    if not 0 <= tolerance < float("inf"):
        raise InputError(f"--tolerance must be a number from 0 up, not {tolerance:g}")
    if tolerance and within is not None:
        raise InputError("give --tolerance (from the model) or --within (from the truth), not both")
    spec = selection.spec.for_jobs()
    results = OutputFiles(None, plot, [*inputs, actual, *selection.files])
    reading = replace(reading, actual_codes=actual_codes)
    given, captured = read_capture(spec, inputs, actual, reading, probing, selection.arguments)
    notes = given.notes + captured.notes
    warn_of(notes)

    comparison = Comparison.of(spec, given.job, captured, tolerance)
    report = Report(given.job, comparison, within=within, reals=given.reals)
    written = results.save(report, reading)
    if as_json:
        extra = {"warnings": notes, "files": list(map(str, written))}
        print_json("compare", report.fields() | extra)
    else:
        click.echo("\n".join(report.lines() + results.lines(written)))
    return report.passed
