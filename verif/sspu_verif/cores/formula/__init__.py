"""The checks of `formula`."""

from sspu_golden.cores.formula import Formula
from sspu_verif.testplan.shapes import ElementwiseChecks

from . import stimulus


class FormulaChecks(ElementwiseChecks[Formula]):
    signoff_cores = (
        "formula --expr silu(gate+bias)*up --in-format gate=7/3,up=5/2 --out-format 8/3 "
        "--constant bias=0.3,-1.1,0,2.6,-0.5",
    )

    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)


CHECKS = FormulaChecks()
