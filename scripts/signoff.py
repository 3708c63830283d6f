"""Run the long tests, sign off cores of each family, and sweep the formats of the test plan.

python scripts/signoff.py                  the tests, every family, then the sweeps
python scripts/signoff.py softmax sweeps   only these
python scripts/signoff.py --full sweeps    also the sweeps of 2^32 inputs

A step that has passed on the same code is not run again, so a run that was stopped resumes.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import click

from sspu.cli import execute
from sspu_golden.spec.catalogue import families
from sspu_verif import tools
from sspu_verif.testplan import family_checks

ROOT = Path(__file__).resolve().parent.parent
JUDGED = ("app", "golden", "hdl", "host", "verif", "tests", "docs", "examples", "benchmarks")
PROGRAMS = ("c++", "make", "iverilog", "verilator")  # Only `make integration` needs GHDL.
INTERRUPTED, NO_TESTS = 130, 5
ACTIVATIONS = ("sigmoid", "tanh", "silu", "gelu")
FAMILIES = {family: family_checks(family).signoff_cores for family in [*families(), "shared"]}
SWEEPS = [
    *(f"{kind} --n {n} --b {b}" for n, b in ((16, 12), (22, 16), (24, 18)) for kind in ACTIVATIONS),
    *(f"{kind} --n {n}" for kind in ("add", "sub") for n in range(2, 11)),
    *(f"mul --n {n} --k {k}" for n in range(2, 11) for k in range(n, 2 * n + 1)),
]
FULL_SWEEPS = [
    "mul --n 16",
    *(f"{kind} --dtype {dtype}" for kind in ("fadd", "fmul") for dtype in ("fp16", "bf16")),
    *(f"{kind} --n 32 --b 26" for kind in ACTIVATIONS),
]


def steps(name: str, workers: int, output: Path) -> list[list[str]]:
    if name == "tests":
        folders = sorted(
            {path.relative_to(ROOT).parts[1] for path in ROOT.glob("tests/**/test_*.py")}
        )
        options = [f"-n{workers}", "--dist=worksteal", "-m", "long"]
        return [["pytest", *options, f"tests/{folder}"] for folder in folders]
    if name == "sweeps":
        # Workers would take longer to start than these take to run.
        return [["sspu", "sweep", *core.split()] for core in SWEEPS]
    found = []
    for number, core in enumerate(FAMILIES[name], 1):
        folder, words = output / name / str(number), core.split()
        if name == "shared":
            found += sharing_steps(core, folder / "cores")
            words = [str(folder / "cores" / "shared.json")]
        found.append(["sspu", "signoff", *words, f"-j{workers}", f"-o{folder}"])
    return found


def sharing_steps(core: str, folder: Path) -> list[list[str]]:
    """A shared core is made from its members' manifests."""
    share, _, members = core.partition(": ")
    words = {f"member{index}": each.split() for index, each in enumerate(members.split(";"))}
    manifests = [str(folder / f"{name}.json") for name in words]
    return [
        *(["sspu", "generate", *words[name], "--name", name, f"-o{folder}"] for name in words),
        ["sspu", *share.split(), *manifests, "--name", "shared", f"-o{folder}"],
    ]


def run(step: list[str]) -> int:
    if step[0] == "sspu":
        return execute(step[1:])
    status = subprocess.run([sys.executable, "-m", *step], cwd=ROOT, check=False).returncode
    return 0 if status == NO_TESTS else status


def code_digest() -> str:
    """Of every file that a verdict depends on, and the simulators' versions."""
    paths = [ROOT / name for name in ("README.md", "pyproject.toml", "requirements.lock")]
    paths += sorted(path for name in JUDGED for path in (ROOT / name).rglob("*"))
    digest = hashlib.sha256(repr([tools.version(name) for name in PROGRAMS]).encode())
    for path in paths:
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(f"{path.relative_to(ROOT)}\0".encode() + path.read_bytes())
    return digest.hexdigest()


@click.command(help=f"\b\n{__doc__}".replace("\n\n", "\n\n\b\n"))
@click.argument("chosen", nargs=-1, type=click.Choice(["tests", *FAMILIES, "sweeps"]))
@click.option("--full", is_flag=True, help="Add the sweeps that take over an hour of CPU time.")
@click.option("--fresh", is_flag=True, help="Run the steps that have passed before, too.")
@click.option("-j", "--workers", default=os.cpu_count() or 1, help="Processes for a long step.")
@click.option("-o", "--output", type=Path, default="sim_build/signoff", show_default=True)
def main(chosen: tuple[str, ...], full: bool, fresh: bool, workers: int, output: Path) -> None:
    names = chosen or ("tests", *FAMILIES, "sweeps")
    todo = [step for name in names for step in steps(name, workers, output)]
    if full:
        todo += [["sspu", "sweep", *core.split(), f"-j{workers}"] for core in FULL_SWEEPS]
    record = output / "passed" / code_digest()
    record.mkdir(parents=True, exist_ok=True)
    failed = []
    for step in todo:
        line = " ".join(step)
        stamp = record / hashlib.sha256(line.encode()).hexdigest()
        if stamp.exists() and not fresh:
            click.echo(f"passed before: {line}")
            continue
        stamp.unlink(missing_ok=True)
        status = run(step)
        if status == INTERRUPTED:
            sys.exit(status)
        if status:
            failed.append(line)
        else:
            stamp.write_text(line)
    for line in failed:
        click.echo(f"FAIL {line}")
    click.echo(f"{len(todo) - len(failed)} of {len(todo)} steps pass")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
