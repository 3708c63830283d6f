"""The checks of `fadd` and `fmul`."""

from pathlib import Path

from sspu_golden.cores.floating import FloatArithmetic
from sspu_hdl.design import Design
from sspu_verif.compare.verdict import Check
from sspu_verif.testplan.shapes import ElementwiseChecks

from ... import tools
from . import stimulus


class FloatingChecks(ElementwiseChecks[FloatArithmetic]):
    signoff_cores = ("fadd --dtype fp16",)

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)

    def prove_results(self, design: Design, folder: Path) -> list[Check]:
        tools.version("z3-solver")  # Only a sign-off needs it, so it may be missing.
        from .proofs import prove_ieee

        return [prove_ieee(design, folder)]


CHECKS = FloatingChecks()
