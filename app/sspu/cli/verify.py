"""`sspu verify`."""

import re
import textwrap
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from sspu_golden.errors import InputError
from sspu_golden.spec import Elementwise
from sspu_golden.spec.catalogue import catalogue, make_spec
from sspu_hdl.design import Design
from sspu_verif.sim.benches import SIMULATORS, BenchResult, NoSuchTestError
from sspu_verif.sim.benches.readings import in_order, run_benches
from sspu_verif.sim.benches.results import ACCURACY, replay_of
from sspu_verif.sim.folders import LOCK, unshared
from sspu_verif.sim.readings import RtlReading, explained, readings_of, scope

from ..checking.results import OutputFiles
from ..files.folder import require_ours
from .common.data import plot_option, within_option
from .common.hardware import hardware_options
from .common.output import force_option
from .common.reporting import json_option, print_json, progress
from .common.selection import Selection, name_option
from .common.verdicts import CheckCommand, coverage_lines, rtl_reading_option, started


class _VerifyCommand(CheckCommand):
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


def _scope(
    selection: Selection, design: Design, readings: list[RtlReading], result: BenchResult
) -> list[str]:
    """What a verdict does not cover."""
    found = [selection.limits.text] if selection.hardware.words and selection.limits else []
    if design.own_verilog is not None or result.graded:
        complete = any(case.name == "every_input" for case in result.cases)
        if isinstance(design.spec, Elementwise) and not complete:
            found.append("it sampled the inputs, which `sspu sweep` does not")
    return found + scope(readings)


def _print(words: list[str], results: dict[str, BenchResult], scope: list[str]) -> None:
    cases = [case for result in results.values() for case in result.cases]
    good = sum(case.failure is None for case in cases)
    verdict = f"{'PASS' if good == len(cases) else 'FAIL'} {' '.join(words)}"
    click.echo("; ".join([f"{verdict}: {good} of {len(cases)} tests pass", *scope]))
    failed = {name: result for name, result in results.items() if not result.passed}
    for name, result in list(failed.items()) or list(results.items())[:1]:
        if failed and len(results) > 1:
            click.echo(f"  in the {name} reading:")
        failures = [case for case in result.failures if case.name != ACCURACY]
        if result.graded:
            click.echo(textwrap.indent("\n".join(result.graded.lines()), "  "))
            if not result.graded.grade.passed:
                click.echo(f"    replay: {result.replay}")
            click.echo("  faults of the handshake:" if failures else "  no fault of the handshake")
        for case in failures:
            click.echo(textwrap.indent(f"{case.name}: {case.failure}", "  "))
            click.echo(f"    replay: {replay_of(result.replay, case.name)}")
        if result.waves:
            click.echo(f"  waveform: {result.waves}")
    click.echo(f"  JUnit XML: {next(iter(results.values())).junit}")


def _decisive(results: dict[str, BenchResult]) -> BenchResult:
    return min(results.values(), key=lambda result: result.passed)


def _fields(design: Design, results: dict[str, BenchResult]) -> dict[str, Any]:
    tests = [
        {
            "name": case.name,
            "reading": name or None,
            "failure": case.failure,
            "replay": replay_of(result.replay, case.name),
        }
        for name, result in results.items()
        for case in result.cases
    ]
    result = _decisive(results)
    return {
        "core": design.spec.kind,
        "options": design.spec.options,
        "verilog_sha256": design.sha256,
        "passed": result.passed,
        "tests": tests,
        "junit": str(next(iter(results.values())).junit),
        "waves": result.waves and str(result.waves),
        "grade": result.graded and result.graded.grade.fields(),
    }


def _require_bench_folder(folder: Path, top: str, force: bool) -> None:
    """A bench leaves a manifest, which shows that the logs beside it are a bench's too."""
    manifest = folder / f"{top}.json"
    files = [manifest] if manifest.exists() else [p for p in folder.iterdir() if p.name != LOCK]
    require_ours(files, force=force)


@click.command(cls=_VerifyCommand)
@click.option(
    "--sim",
    type=click.Choice(list(SIMULATORS)),
    help="The simulator (default: icarus, or verilator if only it can parse).",
)
@rtl_reading_option
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    help="Seeds the data, gaps and stalls.",
)
@click.option("--waves", is_flag=True, help="Keep a waveform.")
@click.option("--quick", is_flag=True, help="Run fewer random jobs, and not every table row.")
@click.option("--test", metavar="NAME", help="Run only the tests with this in their name.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="sim_build/verify",
    show_default=True,
    help="The folder for JUnit XML, logs and waveforms.",
)
@force_option
@within_option
@plot_option
@hardware_options
@name_option
@json_option
def command(
    selection: Selection,
    sim: str | None,
    only_reading: str | None,
    seed: int,
    waves: bool,
    quick: bool,
    test: str | None,
    output: Path,
    force: bool,
    within: float | None,
    plot: Path | None,
    as_json: bool,
) -> bool:
    """Run the cocotb testbenches on the Verilog.

    If CORE has no options, its typical configurations are checked. With no CORE, every core's are.
    """
    checked = None
    if selection.core:
        selection, checked = selection.with_its_verilog()
    chosen = _choose(selection)
    plot_file = OutputFiles(None, plot, selection.files if selection.core else [])
    if plot and (within is None or len(chosen) > 1):
        raise InputError("--plot needs --within, and one core with its options")
    settings = {"seed": seed, "quick": quick, "waves": waves, "within": within}
    seen: Counter[str] = Counter()
    reports = []
    held = click.get_current_context().with_resource(ExitStack())
    for design, words in chosen:
        seen[design.name] += 1
        repeat = f"-{seen[design.name]}" if seen[design.name] > 1 else ""
        readings = readings_of(design, only_reading, sim, bench=True)
        used = in_order(readings)[0].sim or "icarus"
        folder = held.enter_context(unshared(output / f"{design.name}{repeat}-{used}", started()))
        _require_bench_folder(folder, design.name, force)
        settings["every_input"] = design.own_verilog is not None or within is not None
        try:
            with progress(f"{' '.join(words)} on {used}"):
                results = run_benches(
                    readings, folder, words, test=test and re.escape(test), **settings
                )
        except NoSuchTestError:
            continue  # Another core may have it.
        result, written = _decisive(results), []
        limits = _scope(selection, design, readings, result)
        how = {"scope": limits, "checked": checked, "readings": explained(readings)}
        reports.append(_fields(design, results) | how)
        if graded := result.graded:
            written = plot_file.save_plot(design.spec.for_jobs(), graded.job, graded.output, within)
        if not as_json:
            _print(words, results, limits)
            lines = [f"  {line}" for line in coverage_lines(checked, readings)]
            for line in [*lines, *plot_file.lines(written)]:
                click.echo(line)
    if not reports:
        raise InputError(f"--test: no test has {test!r} in its name")
    passed = all(report["passed"] for report in reports)
    if as_json:
        print_json("verify", {"passed": passed, "sim": used, "seed": seed, "cores": reports})
    return passed
