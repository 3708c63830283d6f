"""Helpers that tests in every folder share."""

import contextlib
import io
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from sspu import cli
from sspu_golden import manifest
from sspu_golden.spec.catalogue import make_spec
from sspu_hdl.design import Design
from sspu_verif.compare.mismatch import describe_mismatches
from sspu_verif.sim.benches import run_bench
from sspu_verif.sim.compiled import Simulator

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def long(*values):
    """Parameters that repeat a shape which `make test` has already built."""
    return pytest.param(*values, marks=pytest.mark.long)


@cache
def design(kind, /, **options):
    return Design(make_spec(kind, **options))


def assert_rtl_matches(design, /, *operands, stalls=False, **arguments):
    """Run a job through the compiled RTL, and hold it to the model."""
    job = design.spec.job(*operands, **arguments)
    simulator = Simulator(design)
    if stalls:
        simulator.stall()
    run = simulator.run(design.spec.exchange(job))
    assert run.output.shape == design.spec.model(job).shape
    mismatches = describe_mismatches(design.spec, job, run.output)
    assert mismatches is None, mismatches
    return run


def assert_bench_passes(design, sim="icarus", quick=True, **options):
    with tempfile.TemporaryDirectory() as folder:
        result = run_bench(design, Path(folder), sim=sim, quick=quick, **options)
        assert result.passed, f"{result.failures}\n{result.log.read_text()[-3000:]}"
    return result


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def assert_refused(self, *words):
        """Exit status 2, and one line that has each of these words."""
        assert self.status == 2, self
        assert self.err.count("\n") == 1 and self.err.startswith("error: "), self.err
        for word in words:
            assert word in self.err, self.err


def sspu_cli(*words):
    """Run a command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = cli.execute([str(word) for word in words])
    return Outcome(status, out.getvalue(), err.getvalue())


def reloaded(spec):
    """The spec from its own manifest. Loading checks that the plan obeys the options."""
    return manifest.loads(manifest.dumps(manifest.Manifest(spec, "core", ""), None)).spec
