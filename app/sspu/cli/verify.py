"""`sspu verify`."""

import re
import textwrap
import warnings
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import InputError
from sspu_golden.spec.catalogue import catalogue, make_spec
from sspu_hdl.design import Design
from sspu_verif.sim.benches import SIMULATORS, BenchResult, NoSuchTestError, run_bench
from sspu_verif.sim.benches.build import UnreadableError
from sspu_verif.sim.benches.results import ACCURACY, replay_of

from ..checking.results import OutputFiles
from .common.core_command import CoreCommand
from .common.data import plot_option, within_option
from .common.hardware import hardware_options
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, name_option


class _VerifyCommand(CoreCommand):
    needs_core = False


def _choose(selection: Selection) -> list[tuple[Design, list[str]]]:
    """Each design with the words that name it. With no options, the catalogue's examples."""
    particular = bool(selection.options or selection.name or selection.hardware.words)
    if not selection.core and particular:
        raise InputError("options need a CORE to apply to")
    if selection.core and (particular or selection.core not in catalogue()):
        return [(selection.design, selection.words)]
    entries = [catalogue()[selection.core]] if selection.core else catalogue().values()
    specs = [make_spec(entry.kind, **options) for entry in entries for options in entry.examples]
    return [(Design(spec), spec.flags) for spec in specs]


def _scope(selection: Selection) -> list[str]:
    """What a verdict does not cover."""
    return [selection.limits.text] if selection.hardware.words and selection.limits else []


def _print(words: list[str], result: BenchResult, scope: list[str]) -> None:
    good = len(result.cases) - len(result.failures)
    verdict = f"{'PASS' if result.passed else 'FAIL'} {' '.join(words)}"
    click.echo("; ".join([f"{verdict}: {good} of {len(result.cases)} tests pass", *scope]))
    failures = [case for case in result.failures if case.name != ACCURACY]
    if result.graded:
        click.echo(textwrap.indent("\n".join(result.graded.grade.lines()), "  "))
        click.echo("  faults of the handshake:" if failures else "  no fault of the handshake")
    for case in failures:
        click.echo(textwrap.indent(f"{case.name}: {case.failure}", "  "))
        click.echo(f"    replay: {replay_of(result.replay, case.name)}")
    click.echo(f"  JUnit XML: {result.junit}")
    if result.waves:
        click.echo(f"  waveform: {result.waves}")


def _fields(design: Design, result: BenchResult) -> dict[str, Any]:
    tests = [
        {"name": case.name, "failure": case.failure, "replay": replay_of(result.replay, case.name)}
        for case in result.cases
    ]
    return {
        "core": design.spec.kind,
        "options": design.spec.options,
        "verilog_sha256": design.sha256,
        "passed": result.passed,
        "tests": tests,
        "junit": str(result.junit),
        "waves": result.waves and str(result.waves),
        "grade": result.graded and result.graded.grade.fields(),
    }


def _run(
    design: Design, stem: Path, sim: str | None, words: list[str], **settings: Any
) -> tuple[BenchResult, str]:
    """Under `sim`; or else under Icarus, unless it cannot read the user's Verilog."""

    def under(sim: str) -> tuple[BenchResult, str]:
        folder = stem.with_name(f"{stem.name}-{sim}")
        with progress(f"{' '.join(words)} on {sim}"):
            return run_bench(design, folder, sim=sim, core_words=words, **settings), sim

    try:
        return under(sim or "icarus")
    except UnreadableError as refusal:
        if sim or design.own_verilog is None:
            raise
        found = under("verilator")
        warnings.warn(f"{refusal}; so Verilator ran it, which has noise for X", stacklevel=1)
        return found


@click.command(cls=_VerifyCommand)
@click.option(
    "--sim",
    type=click.Choice(list(SIMULATORS)),
    help="The simulator (default: icarus, or verilator for what only it reads).",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    help="Seeds the data, gaps and stalls.",
)
@click.option("--waves", is_flag=True, help="Keep a waveform.")
@click.option("--quick", is_flag=True, help="Fewer random jobs, and no walk of every table row.")
@click.option("--test", metavar="NAME", help="Run only the tests with this in their name.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="sim_build/verify",
    show_default=True,
    help="The folder for JUnit XML, logs and waveforms.",
)
@within_option
@plot_option
@hardware_options
@name_option
@json_option
def command(
    selection: Selection,
    sim: str | None,
    seed: int,
    waves: bool,
    quick: bool,
    test: str | None,
    output: Path,
    within: float | None,
    plot: Path | None,
    as_json: bool,
) -> bool:
    """Run cocotb regressions on the emitted Verilog.

    A CORE with no options stands for its typical configurations, and no CORE for those of all.
    """
    chosen, plot_file = _choose(selection), OutputFiles(None, plot)
    if plot and (within is None or len(chosen) > 1):
        raise InputError("--plot needs --within, and one core with its options")
    pattern = test and re.escape(test)
    run = partial(_run, seed=seed, quick=quick, waves=waves, test=pattern, within=within)
    seen: Counter[str] = Counter()
    reports = []
    for design, words in chosen:
        seen[design.name] += 1
        repeat = f"-{seen[design.name]}" if seen[design.name] > 1 else ""
        try:
            result, sim = run(design, output / f"{design.name}{repeat}", sim, words)
        except NoSuchTestError:
            continue  # Another core may have it.
        scope = _scope(selection)
        reports.append(_fields(design, result) | {"scope": scope})
        written = []
        if graded := result.graded:
            written = plot_file.save_plot(design.spec.for_jobs(), graded.job, graded.output, within)
        if not as_json:
            _print(words, result, scope)
            for line in plot_file.lines(written):
                click.echo(line)
    if not reports:
        raise InputError(f"--test: no test has {test!r} in its name")
    passed = all(report["passed"] for report in reports)
    if as_json:
        print_json("verify", {"passed": passed, "sim": sim, "seed": seed, "cores": reports})
    return passed
