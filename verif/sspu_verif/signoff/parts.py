"""The parts of a sign-off. Each takes the design and an empty folder, and returns its checks."""

import os
import shlex
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from sspu_golden.errors import HardwareError
from sspu_golden.formats import Array
from sspu_golden.sharing import Shared
from sspu_golden.spec import Job
from sspu_hdl.design import Design
from sspu_verif.compare.failure import Failure
from sspu_verif.compare.verdict import Check
from sspu_verif.dut.design import ForeignDesign, wiring_of
from sspu_verif.dut.wiring import Wiring
from sspu_verif.formal import described, prove
from sspu_verif.sim import SYNTHESIS
from sspu_verif.sim.benches.readings import run_benches
from sspu_verif.sim.readings import explained, readings_of
from sspu_verif.testplan import NotApplicable, checks_for

from . import coverage
from .lint import check_lint
from .mutation import Mutants, judge_faults, score
from .netlist import check_netlist
from .proofs import check_formal
from .soak import check_soak
from .sweep import MOST_BITS, Sweep, can_be_sampled, input_bits, run_sweep, swept_designs
from .workers import Workers

USUAL_SWEEP_BITS = 24
_SAMPLE = 1 << 22
_DRAWN = 1 << 16
PLOT = "error.png"


@dataclass(frozen=True)
class Choices:
    """How a sign-off is run: the options of `sspu signoff`.

    `draw` gives the PNG of a job's results.
    """

    seed: int = 1
    reading: str | None = None
    faults: int = 200
    full_sweep: bool = False
    fresh: bool = False
    within: float | None = None
    draw: Callable[[Job, Array], bytes] | None = None
    workers: Workers = Workers()
    on_progress: Callable[[float], object] = lambda fraction: None


Found = list[Check] | NotApplicable


def is_described(design: Design, choices: Choices) -> bool:
    """Whether it is other than one file with our ports and our bits, which every part can judge."""
    if not isinstance(design, ForeignDesign):
        return False
    return not _is_one_file(design) or choices.within is not None


def _is_one_file(design: ForeignDesign) -> bool:
    sources = design.sources
    settings = sources and (sources.defines or sources.parameters)
    return len(design.files) <= 1 and not settings and wiring_of(design) == Wiring()


def _words(design: Design, folder: Path) -> list[str]:
    """What names the design in a command that is run in the report's folder."""
    evidence = folder.parent
    words = [f"{evidence.name}/{design.name}.json"]  # It stands for the Verilog beside it.
    if not isinstance(design, ForeignDesign) or not design.sources or _is_one_file(design):
        return words

    def moved(*paths: Path) -> tuple[Path, ...]:
        # The evidence is in a scratch folder, inside the report's.
        return tuple(
            Path(os.path.relpath(p.resolve(), evidence.resolve().parents[1])) for p in paths
        )

    given = design.sources
    sources = replace(given, files=moved(*given.files), folders=moved(Path(), *given.folders))
    return [*words, *sources.words, *design.wiring.words, "--name", design.name]


def _bench(design: Design, folder: Path, choices: Choices) -> Found:
    if skipped := checks_for(design.spec).skips_icarus:
        return skipped
    readings = readings_of(design, choices.reading, bench=True)
    sims = {reading.name: (reading.sim or "icarus").capitalize() for reading in readings}
    checks = []
    settings = {"within": choices.within, "every_input": is_described(design, choices)}
    results = run_benches(readings, folder, _words(design, folder), seed=choices.seed, **settings)
    for name, result in results.items():
        title = "testbench on the synthesis reading" if name == SYNTHESIS else "testbench"
        checks.append(result.as_check(f"{title} under {sims[name]}"))
    return checks


def _soak(design: Design, folder: Path, choices: Choices) -> Found:
    quickest = readings_of(design, choices.reading)[0]
    if quickest.is_slow:
        return NotApplicable("The simulation reading alone is too slow for it.")
    return [check_soak(quickest.design, choices.seed, _words(design, folder))]


def _coverage(design: Design, folder: Path, choices: Choices) -> list[Check]:
    bench = coverage.measure(design, folder, choices.seed).as_check("testbench under Verilator")
    return [bench, coverage.functional_check(folder), *coverage.code_checks(design, folder)]


def _sweep_replay(
    sweep: Sweep, failure: Failure, shard: int, folder: Path, choices: Choices
) -> str:
    words = ["sspu", "sweep", *_words(sweep.design, folder)]
    if isinstance(shared := sweep.spec.hardware, Shared):
        words += ["--member", str(shared.members.index(sweep.spec.in_core(None)))]
    if not sweep.exhaustive:
        words += ["--sample", str(sweep.size)]
    if choices.within is not None:
        words += ["--within", repr(choices.within)]
    # Unless it is told a reading, `sweep` gives our own Verilog just the quick one.
    alone = choices.reading or (failure.reading if sweep.design.own_verilog is None else None)
    if alone:
        words += ["--reading", alone]
    if alone in (None, sweep.readings[0].name):  # A slow reading alone has other shards.
        words += ["--shard", f"{shard + 1}/{len(sweep.shards)}"]
    return shlex.join([*words, "--fresh", "--waves"])


def _sweep(design: Design, folder: Path, choices: Choices) -> Found:
    shape = checks_for(design.spec).sweep_shape(design.spec)
    if isinstance(shape, NotApplicable):
        return shape
    bits = input_bits(design.spec)
    if not choices.full_sweep and not can_be_sampled(design.spec):
        return NotApplicable(
            "This core's inputs are too many to enumerate, so only its testbenches sample them."
        )
    whole = choices.full_sweep or bits <= USUAL_SWEEP_BITS
    readings = readings_of(design, choices.reading, ours_too=True)
    sweep = Sweep(
        design, readings=readings, sample=None if whole else _SAMPLE, within=choices.within
    )
    if choices.fresh:
        sweep.forget(sweep.shards)
    tally, resumed = run_sweep(sweep, workers=choices.workers, on_progress=choices.on_progress)
    found = tally.decisive
    if choices.draw:
        with suppress(HardwareError):  # The check names the fault, and there is nothing to draw.
            (folder / PLOT).write_bytes(choices.draw(*sweep.sample(_DRAWN)))
    notes = [*(found.grade.lines() if found.grade else ()), *found.examples, *tally.differences]
    if found.failure:
        notes.append(f"First failure: {found.failure}")
        replay = _sweep_replay(sweep, found.failure, found.failed_shard, folder, choices)
        notes.append(f"Replay: {replay}")
    if found.worst_error and not found.grade:
        notes.append(f"Worst at {found.worst_at}.")
    notes += [f"The {name} reading is {how}." for name, how in explained(readings).items()]
    if resumed:
        notes.append(
            f"{resumed} of {len(sweep.shards)} shards were done earlier; --fresh reruns them."
        )
    if not whole and sweep.bits <= MOST_BITS:
        notes.append("--full-sweep runs every input.")
    name = "every input" if sweep.exhaustive else "a sample of the inputs"
    return [Check(name, tally.clean, sweep.describe(tally), "\n".join(notes))]


def _sweep_and_proof(design: Design, folder: Path, choices: Choices) -> Found:
    """A sample leaves most inputs out, so a family that can prove its plan's bound does so."""
    found = _sweep(design, folder, choices)
    if isinstance(found, NotApplicable) or choices.within is not None:
        return found
    name = "the model's error bound"
    try:
        bound = design.spec.proved_error()
    except ValueError as failure:
        return [*found, Check(name, False, str(failure))]
    if bound is None:
        return found
    return [*found, Check(name, True, f"proved for every input: at most {bound:.4g} LSB")]


def _sweep_each_member(design: Design, folder: Path, choices: Choices) -> Found:
    if not isinstance(design.spec, Shared):
        return _sweep_and_proof(design, folder, choices)
    checks = []
    for index, member in enumerate(swept_designs(design)):
        found = _sweep_and_proof(member, folder, replace(choices, draw=None))
        if isinstance(found, NotApplicable):  # Members are alike in that.
            return found
        checks += [structs.replace(check, name=f"member {index}: {check.name}") for check in found]
    return checks


def _formal(design: Design, folder: Path, choices: Choices) -> Found:
    if not is_described(design, choices):
        return check_formal(design, folder)
    if reason := described.why_not_proved(design):
        return NotApplicable(reason)
    return [prove(described.handshake(design), folder / "handshake")]


def _mutation(design: Design, folder: Path, choices: Choices) -> list[Check]:
    mutants, done = Mutants(design, choices.faults, choices.seed), []
    (folder / "faults.ys").write_text("".join(f"{fault.command}\n" for fault in mutants.faults))
    with closing(judge_faults(mutants, folder, choices.seed, choices.workers)) as judgements:
        for judgement in judgements:
            done.append(judgement)
            choices.on_progress(len(done) / len(mutants.faults))
    return [score(done)]


def _netlist(design: Design, folder: Path, choices: Choices) -> Found:
    if choices.reading not in (None, SYNTHESIS):
        return NotApplicable("It belongs to the synthesis reading, which was left out on request.")
    return checks_for(design.spec).skips_gates or check_netlist(design, folder, seed=choices.seed)


@dataclass(frozen=True)
class Part:
    """`method` tells a report's reader what is done.

    `only_ours` says why the part cannot judge a described module, if it cannot.
    """

    run: Callable[[Design, Path, Choices], Found]
    method: str
    only_ours: str = ""


PARTS = {
    "lint": Part(
        lambda design, folder, choices: check_lint(design, folder, choices.seed),
        "Static checks, and the quick testbench under Icarus: as Verilog-2005, as SystemVerilog, "
        "and with every initial statement removed.",
        "Its rules are for the Verilog that SSPU writes.",
    ),
    "bench": Part(
        _bench,
        "The whole cocotb testbench, in four-state simulation. It sends corner-case and random "
        "jobs with gaps, stalls and resets, and checks them against the model or --within. This "
        "is a sample, not a proof.",
    ),
    "soak": Part(
        _soak,
        "The testbench's tests with further seeds, on the compiled simulator. Results are checked "
        "in the same way, but the pauses fall on other cycles and an X cannot be detected. This "
        "is a sample, not a proof.",
        "Its tests need SSPU's ports and the model's exact bits.",
    ),
    "sweep": Part(
        _sweep_each_member,
        "Inputs run through the Verilog, both as a simulator and as a synthesis tool reads it. "
        "Results are compared with the model and the true function. If a function has too many "
        "inputs to try, its model's error bound is also proved.",
    ),
    "formal": Part(
        _formal,
        "Unbounded proofs with SymbiYosys and ABC. Cover statements show that none is vacuous.",
    ),
    "coverage": Part(
        _coverage,
        "The coverage of the whole cocotb testbench under Verilator. A point that is not reached "
        "lowers the score, unless a waiver gives a reason. Verilator counts no toggles for large "
        "memories, or for wires whose names start with an underscore.",
        "Its cover points and waivers are for SSPU's own cores.",
    ),
    "mutation": Part(
        _mutation,
        "Yosys mutate injects faults, one at a time. The testbench's tests first run on the "
        "compiled simulator. A fault that survives goes to a prover, then to the soak, and then "
        "to the quick cocotb testbench under Icarus. It counts as missed unless a test fails or "
        "it is proved to change no output.",
        "Its tests need SSPU's ports and the model's exact bits.",
    ),
    "netlist": Part(
        _netlist,
        "The quick testbench, on the netlist from synthesis for iCE40.",
        "It needs SSPU's ports and the model's exact bits. The synthesis reading checks a netlist.",
    ),
}
