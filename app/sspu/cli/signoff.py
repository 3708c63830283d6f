"""`sspu signoff`."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from sspu_golden.errors import ToolError
from sspu_golden.formats import Array
from sspu_golden.spec import Job, Spec
from sspu_verif.signoff.mutation import FAULTS_DUE, MOST_FAULTS
from sspu_verif.signoff.parts import PARTS, PLOT, USUAL_SWEEP_BITS, Choices
from sspu_verif.signoff.report import SignoffReport
from sspu_verif.signoff.session import file_stem, is_complete, require_feasible, sign_off
from sspu_verif.signoff.workers import Workers
from sspu_verif.sim.folders import unshared

from .. import plot
from ..files.folder import require_ours
from .common.data import within_option
from .common.groups import fresh_option, worker_options
from .common.hardware import hardware_options
from .common.output import force_option
from .common.reporting import json_option, progress
from .common.selection import Selection, name_option
from .common.verdicts import CheckCommand, rtl_reading_option, started

_SIGNS = {".html": b": sign-off of ", ".xml": b'name="sspu signoff ', ".json": b'"sspu-signoff"'}


def _replaced_files(stem: Path) -> list[Path]:
    """What a sign-off would replace, less what an earlier one plainly wrote."""
    reports = {stem.with_suffix(suffix): sign for suffix, sign in _SIGNS.items()}
    found = [p for p, sign in reports.items() if p.is_file() and sign not in p.read_bytes()[:1024]]
    evidence = stem.with_name(f"{stem.name}-evidence")
    parts = PARTS.keys() if stem.with_suffix(".json").is_file() else ()
    inside = (p for p in evidence.rglob("*") if p.relative_to(evidence).parts[0] not in parts)
    return [*found, evidence, *inside]


def _painter(core: Spec, within: float | None) -> Callable[[Job, Array], bytes] | None:
    """Without matplotlib, a report has no plot."""
    try:
        kind = plot.image_format(Path(PLOT))
    except ToolError:
        return None

    def draw(job: Job, output: Array) -> bytes:
        spec = core.for_jobs()
        error = spec.error(job, output)
        return plot.draw(spec, job, output, error, kind, within or spec.error_bound)

    return draw


def _print(report: SignoffReport, output: Path, checked: str | None) -> None:
    for part in report.parts:
        if not part.checks:
            click.echo(f"  --   {part.name}: not run. {part.note}")
        for check in part.checks:
            verdict = "pass" if check.passed else "FAIL"
            click.echo(f"  {verdict} {part.name}, {check.name}: {check.summary}")
    click.echo(f"{report.verdict} {report.name}, SHA-256 {report.verilog_sha256}")
    if checked:
        click.echo(f"  {checked}")
    for caution in report.cautions:
        click.echo(f"  {caution}")
    stem = output / file_stem(report.complete)
    click.echo(f"  report: {stem}.html\n  JUnit XML: {stem}.xml")


@click.command(cls=CheckCommand)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the report and its evidence (default: sim_build/signoff/TOP).",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=Choices.seed,
    show_default=True,
    help="Chooses the faults, and the tests' random data.",
)
@click.option(
    "--faults",
    type=click.IntRange(1, MOST_FAULTS),
    default=Choices.faults,
    show_default=True,
    help=f"How many faults to inject. With fewer than {FAULTS_DUE}, the report is partial.",
)
@click.option(
    "--full-sweep",
    is_flag=True,
    help=f"Run every input even if there are more than 2^{USUAL_SWEEP_BITS}, not a sample.",
)
@click.option(
    "--only",
    type=click.Choice(list(PARTS)),
    multiple=True,
    help="Run just this part, and mark the report as partial. May be repeated.",
)
@rtl_reading_option
@force_option
@fresh_option
@worker_options
@within_option
@hardware_options
@name_option
@json_option
def command(
    selection: Selection,
    output: Path | None,
    seed: int,
    faults: int,
    full_sweep: bool,
    only: tuple[str, ...],
    only_reading: str | None,
    force: bool,
    fresh: bool,
    workers: Workers,
    within: float | None,
    as_json: bool,
) -> bool:
    """Run every check on one core, and write an HTML report and JUnit XML.

    The parts are lint, the cocotb testbench (bench), a longer random run (soak), a sweep, formal
    proofs, coverage, mutation testing and a simulation of the synthesised netlist. If any of them
    fails, so does the command. A module that you describe with --port or --within gets the
    testbench, the sweep and a proof of its handshake.
    """
    selection, checked = selection.with_its_verilog()
    design = selection.design
    output = output or Path("sim_build/signoff", design.name)
    with progress(design.name, 1) as update:
        choices = Choices(
            seed=seed,
            reading=only_reading,
            faults=faults,
            full_sweep=full_sweep,
            fresh=fresh,
            within=within,
            draw=_painter(design.spec, within),
            workers=workers,
            on_progress=lambda fraction: update(completed=fraction),
        )
        require_feasible(design, choices)
        with unshared(output, started()) as output:
            stem = output / file_stem(is_complete(choices, only))
            require_ours(_replaced_files(stem), force=force)
            report = sign_off(
                design,
                output,
                choices,
                only,
                lambda part: update(description=part, completed=0),
                checked and checked.replace(f"{Path(selection.core).parent}{os.sep}", ""),
            )
    if as_json:
        click.echo(report.json(), nl=False)
    else:
        _print(report, output, checked)
    return report.passed
