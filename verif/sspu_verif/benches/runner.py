"""Build a core for a simulator, run its cocotb bench, and read the verdict."""

import importlib.util
import logging
import os
import shlex
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import msgspec

from sspu_golden.cache import cached_folder
from sspu_golden.errors import InputError, ToolError
from sspu_golden.options import one_of, whole
from sspu_golden.ports import ports
from sspu_hdl import manifest
from sspu_hdl.design import Design

from .. import tools
from ..interface import require_ports
from .settings import HITS_FILE, VARIABLE, Settings

SIMULATORS = {"icarus": "iverilog", "verilator": "verilator"}
"""Each simulator, with the program that builds for it."""
_WAVES = {"icarus": "waves.fst", "verilator": "dump.vcd"}
_ICARUS_DUMP = """module {top}_waves;
  initial begin $dumpfile("{file}"); $dumpvars(0, {top}); end
endmodule
"""


@dataclass(frozen=True)
class Case:
    name: str
    failure: str | None = None
    seconds: float = 0.0
    cycles: int = 0


@dataclass(frozen=True)
class BenchResult:
    cases: tuple[Case, ...]
    replay: str
    junit: Path
    log: Path
    waves: Path | None

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.failure is not None]

    @property
    def passed(self) -> bool:
        return not self.failures


@contextmanager
def _cocotb_runner(sim: str) -> Iterator[Any]:
    """cocotb's runner takes its tools and many settings from this process's environment."""
    tools.version("cocotb")
    tools.version("cocotbext-axi")
    from cocotb_tools.runner import get_runner

    foreign = ("PYTEST_CURRENT_TEST", "COCOTB_", "WAVES", "GUI")
    env = {
        name: value for name, value in tools.environment().items() if not name.startswith(foreign)
    }
    found = str(tools.require(SIMULATORS[sim]).parent)
    if sim == "icarus":
        env["PATH"] = os.pathsep.join([found, env["PATH"]])
    with patch.dict(os.environ, env, clear=True):
        runner = get_runner(sim)
        runner.log.setLevel(logging.CRITICAL)
        if sim == "verilator":
            runner.executable = str(tools.require("verilator"))  # type: ignore[attr-defined]
            runner._simulator_in_path_build_only = lambda: None  # type: ignore[attr-defined]
        yield runner


def _build(
    design: Design,
    sim: str,
    waves: bool,
    sources: Sequence[Path],
    arguments: Sequence[str],
    ties: Sequence[str],
) -> Path:
    def build(folder: Path) -> None:
        files = [folder / f"{design.name}.v", *sources]
        files[0].write_text(design.verilog)
        flags = ["-g2005"]
        if sim == "icarus" and waves:
            # cocotb's own dump module is SystemVerilog.
            files.append(folder / "waves.v")
            files[-1].write_text(_ICARUS_DUMP.format(file=_WAVES[sim], top=design.name))
            flags += ["-s", f"{design.name}_waves"]
        if sim == "verilator":
            # With only the ports visible, Verilator may optimise the rest.
            flags = ["--no-public-flat-rw", "--no-timing", "-Wno-fatal", "-Wno-lint"]
            names = [*(port.name for port in ports(design.spec)), *ties]
            lines = [f'public_flat_rw -module "{design.name}" -var "{name}"\n' for name in names]
            files.insert(0, folder / "ports.vlt")
            files[0].write_text("`verilator_config\n" + "".join(lines))
        log = folder / "build.log"
        try:
            with _cocotb_runner(sim) as runner:
                runner.build(
                    sources=files,
                    hdl_toplevel=design.name,
                    build_args=[*flags, *arguments],
                    build_dir=folder,
                    timescale=("1ns", "1ps"),
                    waves=waves and sim == "verilator",
                    log_file=log,
                )
        except ToolError:
            raise
        except Exception as error:
            cause = tools.first_error(log.read_text() if log.exists() else str(error))
            cause = cause.replace(f"{folder}{os.sep}", "")
            raise ToolError(f"{sim} cannot build {design.name}: {cause}") from error
        for leftover in [*folder.glob("*.[oad]"), *folder.glob("*.gch")]:
            leftover.unlink()

    needed = [SIMULATORS[sim], "cocotb", *(("c++", "make") if sim == "verilator" else ())]
    key = [*map(tools.version, needed), sim, sys.prefix, str(waves), design.name, design.verilog]
    key += [*arguments, *ties, *(path.read_text() for path in sources), Path(__file__).read_text()]
    return cached_folder("benches", key, build)


def _read_cases(junit: Path, log: Path, replay: str) -> tuple[Case, ...]:
    """The cases in cocotb's JUnit file, which gains the replay command. No case is a failure."""
    try:
        tree = ET.parse(junit)
    except (OSError, ET.ParseError):
        tree = ET.ElementTree(ET.Element("testsuites"))
    if tree.find(".//testcase") is None:
        suite = ET.SubElement(tree.getroot(), "testsuite", name="bench", tests="1", failures="1")
        cause = tools.first_error(log.read_text(errors="replace"))
        case = ET.SubElement(suite, "testcase", name="start")
        ET.SubElement(case, "failure", message=f"no test ran: {cause}")
    cases = []
    for case in tree.iter("testcase"):
        name, failure = case.get("name", ""), None
        for fault in [*case.findall("failure"), *case.findall("error")]:
            failure = fault.get("message") or fault.get("error_msg") or fault.text or "failed"
            fault.text = f"{fault.text or ''}\nReplay: {replay} --test {shlex.quote(name)}"
        properties = {p.get("name"): p.get("value", "0") for p in case.iter("property")}
        cycles = int(float(properties.get("sim_time_duration", 0)) / 10)
        cases.append(Case(name, failure, float(case.get("time", 0)), cycles))
    tree.write(junit, encoding="unicode")
    return tuple(cases)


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
) -> BenchResult:
    """Run the bench in `directory`, which gets results.xml, the log and any waveform.

    `test` is a regular expression that picks tests by name. `core_words` is how the replay
    command names the core. `ties` holds further input ports at values, without a new build.
    """
    one_of("sim", sim, SIMULATORS)
    whole("seed", seed, 0)
    require_ports(design)
    ties = dict(ties or {})
    built = _build(design, sim, waves, sources, build_arguments, sorted(ties))

    directory = directory.absolute()
    junit, log, dump = directory / "results.xml", directory / "bench.log", directory / _WAVES[sim]
    described = directory / f"{design.name}.json"
    try:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / HITS_FILE).unlink(missing_ok=True)
        described.write_text(manifest.dumps(design))
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from error
    own = f"{__package__}.{design.spec.FAMILY}"
    env = {
        VARIABLE: msgspec.json.encode(Settings(str(described), seed, quick, ties)).decode(),
        "COCOTB_REWRITE_ASSERTION_FILES": "",
        "PYTHONWARNINGS": "ignore::DeprecationWarning",
    }
    if stop_at_failure:
        env["COCOTB_MAX_FAILURES"] = "1"
    # A simulator that dies leaves no results, which `_read_cases` reports.
    with _cocotb_runner(sim) as runner, suppress(SystemExit, RuntimeError):
        runner.test(
            test_module=own if importlib.util.find_spec(own) else f"{__package__}.stream",
            hdl_toplevel=design.name,
            hdl_toplevel_lang="verilog",
            build_dir=built,
            test_dir=directory,
            results_xml=str(junit),
            log_file=log,
            seed=seed,
            waves=waves,
            test_filter=test,
            extra_env=env,
        )
    words = [*(core_words or design.spec.flags), "--sim", sim, "--seed", str(seed)]
    replay = shlex.join(["sspu", "verify", *words, *(["--quick"] if quick else [])])
    return BenchResult(_read_cases(junit, log, replay), replay, junit, log, dump if waves else None)
