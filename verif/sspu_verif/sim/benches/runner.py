"""Run a core's cocotb bench, and read the verdict."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from sspu_golden.errors import InputError
from sspu_golden.validation import one_of, whole
from sspu_hdl.design import Design
from sspu_verif.dut.design import VhdlDesign
from sspu_verif.dut.toplevel import Dut
from sspu_verif.testplan import checks_for

from .. import watchdog
from ..compiled import verilated
from . import outputs
from .build import SIMULATORS, WAVES, build_bench, cocotb_runner, run_under_ghdl
from .results import NO_RESULTS, BenchResult, read_cases
from .settings import HITS_FILE, VARIABLE, BenchSettings

_STREAM_BENCH = f"{__package__}.stream"


class NoSuchTestError(InputError):
    """The pattern that was to pick tests picks none."""


def run_bench(
    design: Design,
    directory: Path,
    *,
    sim: str = "icarus",
    seed: int = 1,
    quick: bool = False,
    waves: bool = False,
    test: str | None = None,
    stop_at_failure: bool = False,
    core_words: Sequence[str] | None = None,
    sources: Sequence[Path] = (),
    build_arguments: Sequence[str] = (),
    ties: Mapping[str, int] | None = None,
    within: float | None = None,
    fill: int = 2,
    every_input: bool = False,
) -> BenchResult:
    """Run the bench in `directory`, which gets results.xml, the log and any waveform.

    `test` is a regular expression that picks tests by name. `core_words` is how the replay
    command names the core; by default, by the copies left in `directory`. `ties` holds further
    input ports at values, without a new build. `within` holds results to the true function.
    `fill` is one of Verilator's `FILLS`. `every_input` adds that test, if there are few enough.
    """
    is_vhdl = isinstance(design, VhdlDesign)
    one_of("sim", sim, ["ghdl"] if is_vhdl else SIMULATORS)
    whole("seed", seed, 0)
    ties = dict(ties or {})
    dut = Dut(design, sorted(ties))
    if within is not None:
        design.spec.for_jobs()
    if sim == "verilator":
        dut.require_two_states()
    built = directory if is_vhdl else build_bench(dut, sim, waves, sources, build_arguments)

    directory = directory.absolute()
    junit, log, dump = directory / "results.xml", directory / "bench.log", directory / WAVES[sim]
    described, copy = (directory / f"{design.name}.{suffix}" for suffix in ("json", "v"))
    named = [str(described)]
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for stale in (HITS_FILE, outputs.FILE, outputs.FIRST_INACCURACY, junit.name, dump.name):
            (directory / stale).unlink(missing_ok=True)
        dut.write_tables(directory)
        described.write_text(design.manifest())
        if core_words is None and design.own_verilog is not None:
            copy.write_bytes(design.own_verilog.encode())
            named += ["--rtl", str(copy)]
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from error
    seconds = None if dut.is_generated else watchdog.SECONDS
    foreign = (dut.is_adapted, dut.wiring, dut.limits, within or None, every_input)
    settings = BenchSettings(str(described), seed, quick, ties, seconds, *foreign)
    env = {
        VARIABLE: msgspec.json.encode(settings).decode(),
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "PYTHONWARNINGS": "ignore::DeprecationWarning",
    }
    if stop_at_failure:
        env["COCOTB_MAX_FAILURES"] = "1"
    death, filled = "", sim == "verilator" and not dut.is_generated
    with cocotb_runner(sim) as runner:
        if is_vhdl:
            run_under_ghdl(runner, dut, waves)
        try:
            runner.test(
                test_module=checks_for(design.spec).bench_module or _STREAM_BENCH,
                hdl_toplevel=dut.top,
                hdl_toplevel_lang="vhdl" if is_vhdl else "verilog",
                build_dir=built,
                test_dir=directory,
                results_xml=str(junit),
                log_file=log,
                seed=seed,
                waves=waves,
                test_filter=test,
                extra_env=env,
                # With -n, $stop and Ctrl-C end Icarus, which would otherwise wait at a prompt.
                test_args=["-n"] if sim == "icarus" else [],
                plusargs=verilated.fill_plusargs(fill) if filled else [],
            )
        except (SystemExit, RuntimeError) as error:
            death = str(error)  # It leaves no results, which `read_cases` reports.
    if test and "No tests left after filtering" in log.read_text(errors="replace"):
        raise NoSuchTestError(f"{design.spec.kind} has no test that matches {test!r}")
    words = [*(core_words or named), *([] if is_vhdl else ["--sim", sim]), "--seed", str(seed)]
    if quick:
        words.append("--quick")
    if within is not None:
        words += ["--within", f"{within!r}"]
    replay = shlex.join(["sspu", "verify", *words])
    graded = outputs.take(directory, design.spec.for_jobs(), within) if within else None
    cases = read_cases(junit, log, replay, death, graded)
    whole_dump = waves and dump.exists() and cases[0].name != NO_RESULTS
    return BenchResult(cases, replay, junit, log, dump if whole_dump else None, graded)
