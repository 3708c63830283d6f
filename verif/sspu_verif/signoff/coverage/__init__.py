"""What the bench reaches: cover points from the promises, and Verilator's lines and toggles."""

import json
import re
from pathlib import Path

from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.sim.benches import BenchResult, run_bench
from sspu_verif.sim.benches.settings import HITS_FILE

from .code import code_checks

__all__ = ["code_checks", "functional_check", "measure"]

_TOP_BIT = re.compile(r"\b(?:input|output|wire|reg)\s+(?:signed\s+)?\[\s*(\d+)\s*:")


def functional_check(folder: Path) -> Check:
    """The cover points of the bench that ran in `folder`. Every one is due."""
    saved = folder / HITS_FILE
    hits: dict[str, int] = json.loads(saved.read_text()) if saved.exists() else {}
    missed = [name for name, count in hits.items() if not count]
    summary = f"{len(hits) - len(missed)} of {len(hits)} hit"
    if missed:
        summary += f"; never: {'; '.join(missed)}"
    lines = [f"{count:9,}  {name}" for name, count in hits.items()]
    return Check("functional cover points", bool(hits) and not missed, summary, "\n".join(lines))


def measure(design: Design, folder: Path, seed: int) -> BenchResult:
    """Run the whole bench under Verilator, leaving its counts in `folder`."""
    # Left alone, Verilator passes over any signal of more than 256 bits.
    widest = max([255, *map(int, _TOP_BIT.findall(design.verilog))]) + 1
    counting = ("--coverage-line", "--coverage-toggle", "--coverage-max-width", str(widest))
    return run_bench(design, folder, sim="verilator", seed=seed, build_arguments=counting)
