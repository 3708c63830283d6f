"""The checks of `layernorm` and `rmsnorm`."""

from sspu_golden.cores.norm import Norm
from sspu_verif.testplan.shapes import RowChecks

from . import stimulus


class NormChecks(RowChecks[Norm]):
    signoff_cores = (
        "layernorm --n 10 --b 5 --out-format 10/7 --length 6 "
        "--weight 1.7,-0.6,0.93,2.41,-1.15,0.31 --bias 0.4,-1.3,0.07,-0.22,0.9,-0.55",
        "rmsnorm --n 8 --b 4 --length 4 --user-bits 2",
        "rmsnorm --in-format bf16 --length 4 --weight 1.7,-0.006,0.93,241",
    )

    own_scenarios = (stimulus.short_rows,)
    corner_jobs = staticmethod(stimulus.corner_jobs)
    random_job = staticmethod(stimulus.random_job)
    thorough_jobs = staticmethod(stimulus.thorough_jobs)
    cover_points = staticmethod(stimulus.cover_points)


CHECKS = NormChecks()
